#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

struct spng_ctx;

namespace kerf {

/// Decodes a PNG file. Throws `Error`.
class PngReader {
 public:
  static bool has_signature(std::string_view bytes) { return bytes.starts_with("\x89PNG"); }

  /// Reads the header. `bytes` must outlive the reader.
  explicit PngReader(std::string_view bytes);

  std::uint32_t get_width() const { return width_; }
  std::uint32_t get_height() const { return height_; }
  bool is_gray() const { return is_gray_; }
  /// Returns the ICC profile, or an empty view. It is valid as long as the reader.
  std::string_view get_color_profile() const;
  /// Decodes to RGBA with straight alpha. `channel_bits` is 8 or 16.
  void read_pixels(std::span<std::byte> pixels, int channel_bits);

 private:
  std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> context_;
  std::uint32_t width_ = 0;
  std::uint32_t height_ = 0;
  bool is_gray_ = false;
};

}  // namespace kerf
