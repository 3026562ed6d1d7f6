// Bitmaps that are decoded at the scale that is shown.
#pragma once

#include <memory>
#include <string_view>

#include "kerf/drawing.h"

namespace kerf {

/// A mip level of an image: its width and height are divided by 2^`level` and rounded up.
struct ScaledBitmap {
  Bitmap bitmap;
  int level = 0;
  Transform to_texels;  ///< From the pixels of the full image.
};

class BitmapSource {
 public:
  virtual ~BitmapSource() = default;

  /// May be called on any thread. Throws `Error`.
  virtual std::shared_ptr<const ScaledBitmap> decode_level(int level) const = 0;

  /// The level that was decoded when the image was loaded.
  virtual const ScaledBitmap& get_retained_level() const = 0;
  /// The image file that finer levels are decoded from. Empty if the retained level is 0.
  virtual std::string_view get_file_bytes() const = 0;
};

}  // namespace kerf
