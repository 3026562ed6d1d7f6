#include "codecs/image/bitmap_decoder.h"

#include <algorithm>
#include <format>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <gif_lib.h>
#include <webp/decode.h>

#include "codecs/image/bitmap_resampling.h"
#include "codecs/image/color_profile.h"
#include "codecs/image/jpeg_reader.h"
#include "codecs/image/png_reader.h"
#include "kerf/error.h"
#include "support/deadline.h"
#include "support/memory/huge_page_allocator.h"

namespace kerf {
namespace {

/// An image with more pixels is sampled through a `BitmapSource`, which saves building and storing all mip levels.
constexpr std::int64_t kMaxPlainPixelCount = 1 << 18;

/// The state of decoding one file.
struct DecodeTask {
  std::string_view bytes;
  const ChooseMipLevel& choose_level;
  std::string& warning;
  int width = 0, height = 0;  ///< Of level 0.
  int level = 0;

  void set_size(std::int64_t image_width, std::int64_t image_height) {
    if (image_width < 1 || image_height < 1)
      throw Error(
          std::format("the image size must be at least 1 by 1 pixels, got {} by {}", image_width, image_height));
    level = choose_level(image_width, image_height);
    width = static_cast<int>(image_width);
    height = static_cast<int>(image_height);
  }

  Bitmap allocate_bitmap(std::int64_t image_width, std::int64_t image_height) {
    set_size(image_width, image_height);
    Bitmap bitmap{width, height};
    reserve_with_huge_pages(bitmap.pixels, image_width * image_height);
    bitmap.pixels.resize(image_width * image_height);
    return bitmap;
  }

  /// Returns whether `profile` was applied.
  bool apply_color_profile(Bitmap& bitmap, ColorModel model, std::string_view profile) {
    if (profile.empty()) return false;
    if (convert_to_srgb(bitmap.pixels, model, profile)) return true;
    warning = "its color profile is invalid for the image, and is ignored";
    return false;
  }
};

void premultiply_alpha(Bitmap& bitmap) {
  for (Pixel& pixel : bitmap.pixels) {
    if (pixel.alpha == 255) continue;
    const auto multiply_by_alpha = [&](int channel) {
      return static_cast<std::uint8_t>((channel * pixel.alpha + 127) / 255);
    };
    pixel = {multiply_by_alpha(pixel.red), multiply_by_alpha(pixel.green), multiply_by_alpha(pixel.blue), pixel.alpha};
  }
}

Bitmap decode_png(DecodeTask& task) {
  PngReader reader(task.bytes);
  Bitmap bitmap = task.allocate_bitmap(reader.get_width(), reader.get_height());
  reader.read_pixels(std::as_writable_bytes(std::span(bitmap.pixels)), 8);
  task.apply_color_profile(bitmap, reader.is_gray() ? ColorModel::kGrayAlpha : ColorModel::kRgba,
                           reader.get_color_profile());
  premultiply_alpha(bitmap);
  return bitmap;
}

ScaledBitmap decode_jpeg(DecodeTask& task) {
  JpegReader reader(task.bytes);
  const unsigned orientation = reader.read_orientation();
  const std::string profile = reader.read_color_profile();
  const int width = reader.get_width();
  const int height = reader.get_height();
  is_transposed_orientation(orientation) ? task.set_size(height, width) : task.set_size(width, height);
  const int level = std::min(task.level, reader.get_max_level());
  Bitmap bitmap = reader.read_pixels(level);
  if (!task.apply_color_profile(bitmap, reader.get_color_model(), profile) &&
      reader.get_color_model() == ColorModel::kCmyk) {
    // CMYK is stored inverted, so K scales the other channels as alpha would.
    premultiply_alpha(bitmap);
    for (Pixel& pixel : bitmap.pixels) pixel.alpha = 255;
  }
  if (!reader.get_warning().empty()) task.warning = reader.get_warning();
  const double scale = 1.0 / (1 << level);
  return apply_exif_orientation({std::move(bitmap), level, Transform::scaling(scale, scale)},
                                {1.0 * width, 1.0 * height}, orientation);
}

void check_gif(bool succeeded) {
  if (!succeeded) throw Error("bad GIF");
}

/// Reads up to the pixel data of the first frame, and returns the palette index of its transparent color.
int seek_first_gif_frame(GifFileType* gif) {
  GraphicsControlBlock control{.TransparentColor = NO_TRANSPARENT_COLOR};
  for (GifRecordType record{}; check_gif(DGifGetRecordType(gif, &record) == GIF_OK), record == EXTENSION_RECORD_TYPE;) {
    int code = 0;
    GifByteType* block = nullptr;
    check_gif(DGifGetExtension(gif, &code, &block) == GIF_OK);
    if (block && code == GRAPHICS_EXT_FUNC_CODE) DGifExtensionToGCB(block[0], block + 1, &control);
    while (block) check_gif(DGifGetExtensionNext(gif, &block) == GIF_OK);
  }
  check_gif(DGifGetImageDesc(gif) == GIF_OK);
  return control.TransparentColor;
}

Bitmap decode_gif(DecodeTask& task) {
  std::string_view bytes = task.bytes;
  const auto read_bytes = [](GifFileType* gif, GifByteType* out, int requested_count) {
    auto& rest = *static_cast<std::string_view*>(gif->UserData);
    const std::size_t count = rest.copy(reinterpret_cast<char*>(out), requested_count);
    rest.remove_prefix(count);
    return static_cast<int>(count);
  };
  const std::unique_ptr<GifFileType, void (*)(GifFileType*)> gif(
      DGifOpen(&bytes, read_bytes, nullptr), [](GifFileType* file) { DGifCloseFile(file, nullptr); });
  check_gif(gif != nullptr);
  const int transparent_index = seek_first_gif_frame(gif.get());
  const GifImageDesc& frame = gif->Image;
  const ColorMapObject* palette = frame.ColorMap ? frame.ColorMap : gif->SColorMap;
  check_gif(palette != nullptr && frame.Width > 0);
  Bitmap bitmap = task.allocate_bitmap(std::max(gif->SWidth, frame.Left + frame.Width),
                                       std::max(gif->SHeight, frame.Top + frame.Height));
  std::vector<GifPixelType> row(frame.Width);
  const auto read_rows = [&](int first, int step) {
    for (int y = first; y < frame.Height; y += step) {
      check_gif(DGifGetLine(gif.get(), row.data(), frame.Width) == GIF_OK);
      Pixel* out = &bitmap.pixels[static_cast<std::size_t>(frame.Top + y) * bitmap.width + frame.Left];
      for (int x = 0; x < frame.Width; ++x) {
        if (row[x] == transparent_index || row[x] >= palette->ColorCount) continue;
        const GifColorType& color = palette->Colors[row[x]];
        out[x] = {color.Red, color.Green, color.Blue, 255};
      }
    }
  };
  read_rows(0, frame.Interlace ? 8 : 1);
  for (int first = 4; frame.Interlace && first > 0; first /= 2) read_rows(first, 2 * first);
  return bitmap;
}

/// Returns the ICC profile, which directly follows the extended header, or an empty view.
std::string_view find_webp_color_profile(std::string_view bytes) {
  constexpr std::size_t kChunkOffset = 30;
  if (bytes.size() < kChunkOffset + 8 || bytes.substr(12, 4) != "VP8X" || bytes.substr(kChunkOffset, 4) != "ICCP")
    return {};
  std::size_t size = 0;
  for (std::size_t i = 0; i < 4; ++i)
    size |= std::size_t{static_cast<unsigned char>(bytes[kChunkOffset + 4 + i])} << 8 * i;
  return bytes.substr(kChunkOffset + 8, size);
}

Bitmap decode_webp(DecodeTask& task) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(task.bytes.data());
  int width = 0, height = 0;
  if (WebPGetInfo(data, task.bytes.size(), &width, &height) == 0) throw Error("bad WebP");
  Bitmap bitmap = task.allocate_bitmap(width, height);
  if (!WebPDecodeRGBAInto(data, task.bytes.size(), &bitmap.pixels[0].red, 4 * bitmap.pixels.size(), 4 * width)) {
    throw Error("bad WebP: the data is damaged or animated");
  }
  task.apply_color_profile(bitmap, ColorModel::kRgba, find_webp_color_profile(task.bytes));
  premultiply_alpha(bitmap);
  return bitmap;
}

/// Returns nullopt for an unknown format.
std::optional<ScaledBitmap> decode_scaled_bitmap(DecodeTask& task) {
  check_deadline();
  ScaledBitmap decoded;
  if (JpegReader::has_signature(task.bytes)) {
    decoded = decode_jpeg(task);
  } else if (PngReader::has_signature(task.bytes)) {
    decoded.bitmap = decode_png(task);
  } else if (task.bytes.starts_with("GIF8")) {
    decoded.bitmap = decode_gif(task);
  } else if (task.bytes.starts_with("RIFF")) {
    decoded.bitmap = decode_webp(task);
  } else {
    return std::nullopt;
  }
  return decoded.level < task.level ? downsample_bitmap(decoded, task.level) : std::move(decoded);
}

/// An image file with one decoded level, from which the coarser levels are computed.
class EncodedBitmap final : public BitmapSource {
 public:
  EncodedBitmap(std::string bytes, ScaledBitmap decoded)
      : bytes_(std::move(bytes)), decoded_(std::make_shared<const ScaledBitmap>(std::move(decoded))) {}

  std::shared_ptr<const ScaledBitmap> decode_level(int level) const override {
    if (level == decoded_->level) return decoded_;
    if (level > decoded_->level) return std::make_shared<const ScaledBitmap>(downsample_bitmap(*decoded_, level));
    std::string reported_warning;
    const ChooseMipLevel choose_level = [&](std::int64_t, std::int64_t) { return level; };
    DecodeTask task{bytes_, choose_level, reported_warning};
    return std::make_shared<const ScaledBitmap>(decode_scaled_bitmap(task).value_or(ScaledBitmap{}));
  }

  const ScaledBitmap& get_retained_level() const override { return *decoded_; }
  std::string_view get_file_bytes() const override { return bytes_; }

 private:
  std::string bytes_;
  std::shared_ptr<const ScaledBitmap> decoded_;
};

}  // namespace

void consume_pixel_budget(std::int64_t width, std::int64_t height, std::size_t& pixel_budget) {
  if (static_cast<std::size_t>(width * height) > pixel_budget)
    throw Error(std::format("{} by {} pixels are over the limit of {} remaining pixels", width, height, pixel_budget));
  pixel_budget -= width * height;
}

std::optional<Bitmap> decode_bitmap(std::string_view bytes, std::size_t& pixel_budget, std::string& decode_warning) {
  const ChooseMipLevel choose_level = [&](std::int64_t width, std::int64_t height) {
    consume_pixel_budget(width, height, pixel_budget);
    return 0;
  };
  DecodeTask task{bytes, choose_level, decode_warning};
  return decode_scaled_bitmap(task).transform([](ScaledBitmap&& decoded) { return std::move(decoded.bitmap); });
}

std::shared_ptr<const BitmapSource> make_bitmap_source(std::string file_bytes, ScaledBitmap retained_level) {
  return std::make_shared<const EncodedBitmap>(std::move(file_bytes), std::move(retained_level));
}

std::shared_ptr<const Bitmap> load_bitmap(std::string& bytes, const ChooseMipLevel& choose_level,
                                          std::string& decode_warning) {
  DecodeTask task{bytes, choose_level, decode_warning};
  std::optional<ScaledBitmap> decoded = decode_scaled_bitmap(task);
  if (!decoded) return nullptr;
  if (task.level == 0 && std::ssize(decoded->bitmap.pixels) <= kMaxPlainPixelCount)
    return std::make_shared<const Bitmap>(std::move(decoded->bitmap));
  auto source = make_bitmap_source(task.level > 0 ? std::move(bytes) : std::string(), std::move(*decoded));
  return std::make_shared<const Bitmap>(
      Bitmap{.width = task.width, .height = task.height, .source = std::move(source)});
}

}  // namespace kerf
