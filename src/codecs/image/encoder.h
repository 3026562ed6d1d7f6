#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "kerf/image.h"

namespace kerf {

/// Receives the next bytes of an output file.
using ByteSink = std::function<void(std::string_view)>;

/// The position of a range of rows within its frame and file.
struct RowPosition {
  int frame_index;
  bool starts_frame, ends_frame, ends_file;
};

/// Encodes rows in one file format, and passes the bytes to a `ByteSink`.
class ImageEncoder {
 public:
  virtual ~ImageEncoder() = default;
  virtual void encode_rows(const ImageView<Pixel>& rows, const RowPosition& position) = 0;
};

std::unique_ptr<ImageEncoder> make_png_encoder(const PictureFormat& format, ByteSink sink);
std::unique_ptr<ImageEncoder> make_gif_encoder(const PictureFormat& format, ByteSink sink);
std::unique_ptr<ImageEncoder> make_jpeg_encoder(const PictureFormat& format, ByteSink sink);
std::unique_ptr<ImageEncoder> make_webp_encoder(const PictureFormat& format, ByteSink sink);

/// Throws `Error` unless `format` has one frame of at most `max_size` pixels a side. `name` is that of the file format.
void validate_still_image(const PictureFormat& format, std::string_view name, int max_size);

}  // namespace kerf
