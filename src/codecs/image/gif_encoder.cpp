// GIF output. Frames are buffered, and each batch is then quantized and compressed in parallel.
#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <vector>

#include <gif_lib.h>

#include "codecs/image/encoder.h"
#include "codecs/image/palette.h"
#include "codecs/image/straight_alpha.h"
#include "kerf/error.h"
#include "support/parallel.h"

namespace kerf {
namespace {

constexpr std::string_view kInfiniteLoopExtension("!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0", 19);
constexpr int kMaxGifSize = 8192;
constexpr std::size_t kBatchPixelCount = std::size_t{1} << 22;

std::string to_little_endian16(long value) {
  return {static_cast<char>(value), static_cast<char>(value >> 8)};
}

/// Returns the descriptor, palette and LZW data of a frame, followed by the one-byte GIF trailer.
std::string compress_gif_frame(IndexedImage image, int width, int height) {
  std::string bytes;
  const auto append_bytes = [](GifFileType* gif, const GifByteType* data, int size) {
    static_cast<std::string*>(gif->UserData)->append(reinterpret_cast<const char*>(data), size);
    return size;
  };
  std::array<GifColorType, 256> colors{};
  std::ranges::transform(image.palette, colors.begin(), [](Pixel p) { return GifColorType{p.red, p.green, p.blue}; });
  const ColorMapObject palette{colors.size(), 8, false, colors.data()};
  GifFileType* gif = EGifOpen(&bytes, append_bytes, nullptr);
  const bool is_written = gif != nullptr && EGifPutImageDesc(gif, 0, 0, width, height, false, &palette) == GIF_OK &&
                          EGifPutLine(gif, image.indices.data(), width * height) == GIF_OK;
  if (EGifCloseFile(gif, nullptr) != GIF_OK || !is_written) throw Error("cannot compress a GIF");
  return bytes;
}

class GifEncoder : public ImageEncoder {
 public:
  GifEncoder(const PictureFormat& format, ByteSink sink) : format_(format), sink_(std::move(sink)) {
    if (std::max(format.width, format.height) > kMaxGifSize) {
      throw Error(std::format("the width and height of a GIF must be at most {}, got {} by {}; write a PNG instead",
                              kMaxGifSize, format.width, format.height));
    }
  }

  void encode_rows(const ImageView<Pixel>& rows, const RowPosition& position) override {
    if (position.frame_index == 0 && position.starts_frame) {
      sink_("GIF89a" + to_little_endian16(format_.width) + to_little_endian16(format_.height) +
            std::string{0x70, 0, 0});
      if (format_.frames > 1) sink_(kInfiniteLoopExtension);
    }
    for (int y = 0; y < rows.height; ++y) {
      pending_pixels_.resize(pending_pixels_.size() + rows.width);
      unpack_row(rows.row(y), rows.width, 4, &(pending_pixels_.end() - rows.width)->red);
    }
    if (position.ends_file || (position.ends_frame && pending_pixels_.size() >= kBatchPixelCount))
      write_pending_frames();
    if (position.ends_file) sink_(";");
  }

 private:
  void write_pending_frames() {
    const std::size_t pixel_count = static_cast<std::size_t>(format_.width) * format_.height;
    std::vector<std::string> frames(pending_pixels_.size() / pixel_count);
    parallel_for_index(frames.size(), [&](std::size_t i) {
      frames[i] = compress_gif_frame(quantize_colors(std::span(pending_pixels_).subspan(i * pixel_count, pixel_count)),
                                     format_.width, format_.height);
    });
    pending_pixels_.clear();
    // In hundredths of a second. Browsers replace a delay below 2 with a longer one.
    const long delay = std::max(std::lround(100 / format_.frames_per_second), 2L);
    const char flags = format_.with_alpha ? DISPOSE_BACKGROUND << 2 | 1 : DISPOSE_DO_NOT << 2;
    const std::string graphic_control_extension = std::string("!\xf9\x04") + flags + to_little_endian16(delay) +
                                                  to_little_endian16(IndexedImage::kTransparentIndex);
    for (const std::string_view frame : frames) {
      sink_(graphic_control_extension);
      sink_(frame.substr(0, frame.size() - 1));
    }
  }

  PictureFormat format_;
  ByteSink sink_;
  std::vector<Pixel> pending_pixels_;
};

}  // namespace

std::unique_ptr<ImageEncoder> make_gif_encoder(const PictureFormat& format, ByteSink sink) {
  return std::make_unique<GifEncoder>(format, std::move(sink));
}

}  // namespace kerf
