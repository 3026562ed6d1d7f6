#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "drawing/tree/bitmap_source.h"

namespace kerf {

/// Receives an image's size before its pixels are decoded, and returns the mip level to decode. It may throw `Error`.
using ChooseMipLevel = std::function<int(std::int64_t width, std::int64_t height)>;

/// Subtracts `width` * `height` from `pixel_budget`. Throws `Error` if the budget is smaller.
void consume_pixel_budget(std::int64_t width, std::int64_t height, std::size_t& pixel_budget);

/// Decodes PNG, JPEG, WebP or the first frame of a GIF to sRGB. Returns nullopt for any other format. The pixel count
/// is subtracted from `pixel_budget`, even if decoding then fails. `decode_warning` receives a recoverable error that
/// may have corrupted part of the image. Throws `Error` if the data is invalid or exceeds `pixel_budget`.
std::optional<Bitmap> decode_bitmap(std::string_view bytes, std::size_t& pixel_budget, std::string& decode_warning);

/// Decodes the mip level that `choose_level` selects, which reports every error of the file, and returns null for an
/// unknown format. A large image gets a `BitmapSource`, which takes `bytes` if it may have to decode a finer level.
std::shared_ptr<const Bitmap> load_bitmap(std::string& bytes, const ChooseMipLevel& choose_level,
                                          std::string& decode_warning);

/// Returns a source with the given results of `get_file_bytes` and `get_retained_level`.
std::shared_ptr<const BitmapSource> make_bitmap_source(std::string file_bytes, ScaledBitmap retained_level);

}  // namespace kerf
