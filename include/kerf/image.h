#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kerf/export.h"
#include "kerf/files.h"

namespace kerf {

/// sRGB, premultiplied by alpha.
struct Pixel {
  std::uint8_t red, green, blue, alpha;

  bool operator==(const Pixel&) const = default;
};

/// A unit vector's x, y and z.
using Normal = std::array<float, 3>;

/// A view of an image's rows, from top to bottom. Copies share the pixels.
template <class T>
struct ImageView {
  const T* data = nullptr;
  int width = 0;
  int height = 0;
  std::ptrdiff_t stride = 0;  ///< In pixels.
  /// Keeps the pixels alive and unchanged. If null, the creator of the view is responsible for that.
  std::shared_ptr<const void> owner;

  const T* row(int y) const { return data + y * stride; }
  const T& at(int x, int y) const { return row(y)[x]; }
  ImageView rows(int top, int row_count) const { return {row(top), width, row_count, stride, owner}; }
};

struct PictureFormat {
  int width = 0;
  int height = 0;
  bool with_alpha = true;
  int frames = 1;  ///< More than 1 gives a looping animation.
  double frames_per_second = 20;
  /// If not 0, the resolution that a PNG or JPEG file records, in pixels per inch.
  double dpi = 0;
  /// For PNG: zlib's level, from 0 to 9. By default kerf's own compressor is used, which is many times as fast.
  std::optional<int> compression_level;
  /// From 1 to 100. By default, JPEG has 90 and WebP is lossless.
  std::optional<int> quality;
};

/// Returns whether `file` has the extension of an image format that kerf writes: `.png`, `.apng`, `.gif`, `.jpg`,
/// `.jpeg` or `.webp`.
KERF_API bool is_picture(const std::filesystem::path& file);

/// Returns the RGBA bytes of `image` with straight alpha, as in a PNG file: row after row, without padding.
KERF_API std::vector<std::uint8_t> convert_to_straight_alpha(const ImageView<Pixel>& image);

// The writers below replace their file atomically, and throw `Error`.

/// Writes an image incrementally, from top to bottom and frame by frame. JPEG and WebP hold one frame, which
/// WebP buffers. JPEG has no alpha, so the image is composited over white.
class KERF_API PictureWriter {
 public:
  /// `extension`, by default that of `file`, selects the file format. Any that `is_picture` rejects selects PNG.
  PictureWriter(const std::filesystem::path& file, const PictureFormat& format, std::string_view extension = {});
  /// Passes the bytes that a file with this `extension`, such as ".png", would have to `write_bytes`, in order.
  PictureWriter(std::function<void(std::string_view)> write_bytes, std::string_view extension,
                const PictureFormat& format);
  PictureWriter(PictureWriter&&) noexcept;
  PictureWriter& operator=(PictureWriter&&) noexcept;
  ~PictureWriter();

  /// Appends `rows`, which must belong to one frame. The last row of the last frame commits the file.
  void add(const ImageView<Pixel>& rows);

 private:
  struct KERF_HIDDEN State;
  std::unique_ptr<State> state_;
};

/// Writes a NumPy array of shape (height, width) incrementally. `T` is `float`, `std::int32_t` or `Normal`.
template <class T>
class KERF_API ArrayWriter {
 public:
  ArrayWriter(const std::filesystem::path& file, int width, int height);

  /// Appends `rows`. The last row commits the file.
  void add(const ImageView<T>& rows);

 private:
  FileWriter file_;
  int width_, remaining_row_count_;
};

/// Writes RGBA if `with_alpha`, and otherwise RGB.
KERF_API void write_png(const std::filesystem::path& file, const ImageView<Pixel>& image, bool with_alpha);

/// Returns the bytes that `write_png` would write.
KERF_API std::string encode_png(const ImageView<Pixel>& image, bool with_alpha);

template <class T>
void write_npy(const std::filesystem::path& file, const ImageView<T>& image) {
  ArrayWriter<T>(file, image.width, image.height).add(image);
}

}  // namespace kerf
