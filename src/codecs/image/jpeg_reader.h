#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "codecs/image/color_profile.h"
#include "kerf/drawing.h"

namespace kerf {

/// Decodes a JPEG file. Throws `Error`.
class JpegReader {
 public:
  static bool has_signature(std::string_view bytes) { return bytes.starts_with("\xFF\xD8\xFF"); }

  /// Reads the header. `bytes` must outlive the reader.
  explicit JpegReader(std::string_view bytes);
  ~JpegReader();

  // The size as stored, before the orientation applies.
  int get_width() const;
  int get_height() const;
  ColorModel get_color_model() const;
  /// Returns the largest `level` that `read_pixels` accepts.
  int get_max_level() const;
  /// Returns the ICC profile, or an empty string.
  std::string read_color_profile();
  /// Returns the Exif orientation tag, which is in [1, 8] in a valid file. The default is 1.
  unsigned read_orientation() const;

  /// Decodes with the width and height divided by 2^`level` and rounded up.
  Bitmap read_pixels(int level);
  /// Returns the first recoverable error, or an empty string.
  const std::string& get_warning() const;

 private:
  struct Decoder;
  std::unique_ptr<Decoder> decoder_;
};

}  // namespace kerf
