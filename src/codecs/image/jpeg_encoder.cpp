// JPEG output, row by row. It has no chroma subsampling, which would blur colored lines and text.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "codecs/image/encoder.h"
#include "codecs/image/libjpeg.h"
#include "kerf/error.h"
#include "support/deadline.h"

namespace kerf {
namespace libjpeg {

KERF_LAZY_FUNCTION(kLibrary, jpeg_CreateCompress);
KERF_LAZY_FUNCTION(kLibrary, jpeg_destroy_compress);
KERF_LAZY_FUNCTION(kLibrary, jpeg_finish_compress);
KERF_LAZY_FUNCTION(kLibrary, jpeg_set_defaults);
KERF_LAZY_FUNCTION(kLibrary, jpeg_set_quality);
KERF_LAZY_FUNCTION(kLibrary, jpeg_start_compress);
KERF_LAZY_FUNCTION(kLibrary, jpeg_write_scanlines);

}  // namespace libjpeg

namespace {

constexpr int kDefaultJpegQuality = 90;

class JpegEncoder : public ImageEncoder {
 public:
  JpegEncoder(const PictureFormat& format, ByteSink sink)
      : sink_(std::move(sink)), row_(std::size_t{3} * format.width) {
    validate_still_image(format, "JPEG", JPEG_MAX_DIMENSION);
    info_.err = libjpeg::jpeg_std_error(&error_manager_);
    error_manager_.error_exit = [](j_common_ptr info) {
      throw Error("cannot encode the JPEG image: " + libjpeg::format_message(info));
    };
    libjpeg::jpeg_CreateCompress(&info_, JPEG_LIB_VERSION, sizeof info_);
    info_.client_data = this;
    info_.dest = &destination_;
    info_.image_width = format.width;
    info_.image_height = format.height;
    info_.input_components = 3;
    info_.in_color_space = JCS_RGB;
    libjpeg::jpeg_set_defaults(&info_);
    libjpeg::jpeg_set_quality(&info_, format.quality.value_or(kDefaultJpegQuality), TRUE);
    info_.comp_info[0].h_samp_factor = info_.comp_info[0].v_samp_factor = 1;
    if (format.dpi > 0) {
      info_.density_unit = 1;  // Dots per inch.
      info_.X_density = info_.Y_density = static_cast<std::uint16_t>(std::clamp(std::round(format.dpi), 1.0, 65535.0));
    }
  }

  void encode_rows(const ImageView<Pixel>& rows, const RowPosition& position) override {
    if (position.starts_frame) libjpeg::jpeg_start_compress(&info_, TRUE);
    for (int y = 0; y < rows.height; ++y) {
      check_deadline();
      JSAMPROW row = row_.data();
      JSAMPLE* out = row;
      for (const Pixel& pixel : std::span(rows.row(y), rows.width)) {
        for (const int channel : {pixel.red, pixel.green, pixel.blue})
          *out++ = static_cast<JSAMPLE>(std::min(channel + 255 - pixel.alpha, 255));
      }
      libjpeg::jpeg_write_scanlines(&info_, &row, 1);
    }
    if (position.ends_file) libjpeg::jpeg_finish_compress(&info_);
  }

 private:
  static constexpr std::size_t kBufferBytes = 1 << 16;

  /// Passes the first `byte_count` bytes of the buffer to the sink, and makes all of it free.
  static void flush_buffer(j_compress_ptr info, std::size_t byte_count) {
    auto& encoder = *static_cast<JpegEncoder*>(info->client_data);
    encoder.sink_({encoder.buffer_.data(), byte_count});
    info->dest->next_output_byte = reinterpret_cast<JOCTET*>(encoder.buffer_.data());
    info->dest->free_in_buffer = kBufferBytes;
  }

  ByteSink sink_;
  std::vector<JSAMPLE> row_;
  std::array<char, kBufferBytes> buffer_{};
  jpeg_error_mgr error_manager_{};
  jpeg_destination_mgr destination_{
      .init_destination = [](j_compress_ptr info) { flush_buffer(info, 0); },
      .empty_output_buffer = [](j_compress_ptr info) -> boolean {
        flush_buffer(info, kBufferBytes);
        return TRUE;
      },
      .term_destination = [](j_compress_ptr info) { flush_buffer(info, kBufferBytes - info->dest->free_in_buffer); }};
  jpeg_compress_struct info_{};
  std::unique_ptr<jpeg_compress_struct, void (*)(j_compress_ptr)> info_guard_{&info_, libjpeg::jpeg_destroy_compress};
};

}  // namespace

std::unique_ptr<ImageEncoder> make_jpeg_encoder(const PictureFormat& format, ByteSink sink) {
  return std::make_unique<JpegEncoder>(format, std::move(sink));
}

}  // namespace kerf
