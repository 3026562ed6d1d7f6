// WebP output, which is lossless unless a quality is given.
#include <cstdint>
#include <exception>
#include <memory>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include <webp/encode.h>

#include "codecs/image/encoder.h"
#include "codecs/image/straight_alpha.h"
#include "kerf/error.h"
#include "support/deadline.h"
#include "support/memory/memory_budget.h"

namespace kerf {
namespace {

/// The peak of the lossless encoder, with both copies of the image.
constexpr double kWebpBytesPerPixel = 28;

class WebpEncoder : public ImageEncoder {
 public:
  WebpEncoder(const PictureFormat& format, ByteSink sink) : format_(format), sink_(std::move(sink)) {
    validate_still_image(format, "WebP", WEBP_MAX_DIMENSION);
    check_memory(kWebpBytesPerPixel * format.width * format.height, "a WebP image");
    pixel_bytes_.resize(get_row_bytes() * format.height + 1);
  }

  void encode_rows(const ImageView<Pixel>& rows, const RowPosition& position) override {
    for (int y = 0; y < rows.height; ++y)
      unpack_row(rows.row(y), rows.width, get_channel_count(), &pixel_bytes_[row_count_++ * get_row_bytes()]);
    if (position.ends_file) compress_image();
  }

 private:
  int get_channel_count() const { return format_.with_alpha ? 4 : 3; }
  std::size_t get_row_bytes() const { return static_cast<std::size_t>(format_.width) * get_channel_count(); }

  /// Calls `action` for a callback of the library, which no exception may cross. Returns whether it succeeded.
  template <class Action>
  static int run_callback(const WebPPicture* picture, Action action) {
    auto& encoder = *static_cast<WebpEncoder*>(picture->custom_ptr);
    try {
      action(encoder);
    } catch (...) {
      encoder.failure_ = std::current_exception();
    }
    return encoder.failure_ ? 0 : 1;
  }

  void compress_image() {
    constexpr int kLosslessEffort = 3;  // Of 9. More takes several times as long, and saves a few percent.
    WebPConfig config;
    WebPPicture picture;
    if (WebPConfigInit(&config) == 0 || WebPPictureInit(&picture) == 0 ||
        (!format_.quality && WebPConfigLosslessPreset(&config, kLosslessEffort) == 0))
      throw Error("cannot initialize the WebP encoder");
    const std::unique_ptr<WebPPicture, void (*)(WebPPicture*)> picture_guard(&picture, WebPPictureFree);
    if (format_.quality) config.quality = static_cast<float>(*format_.quality);
    picture.use_argb = 1;
    picture.width = format_.width;
    picture.height = format_.height;
    picture.custom_ptr = this;
    picture.writer = [](const std::uint8_t* bytes, std::size_t size, const WebPPicture* self) {
      return run_callback(self,
                          [&](WebpEncoder& encoder) { encoder.sink_({reinterpret_cast<const char*>(bytes), size}); });
    };
    picture.progress_hook = [](int /*percent*/, const WebPPicture* self) {
      return run_callback(self, [](WebpEncoder& /*encoder*/) { check_deadline(); });
    };
    const auto import_pixels = format_.with_alpha ? WebPPictureImportRGBA : WebPPictureImportRGB;
    if (import_pixels(&picture, pixel_bytes_.data(), static_cast<int>(get_row_bytes())) == 0) throw std::bad_alloc();
    pixel_bytes_ = std::vector<std::uint8_t>();
    const bool succeeded = WebPEncode(&config, &picture) != 0;
    if (failure_) std::rethrow_exception(failure_);
    if (!succeeded) throw Error("cannot encode the WebP image: libwebp error " + std::to_string(picture.error_code));
  }

  PictureFormat format_;
  ByteSink sink_;
  std::vector<std::uint8_t> pixel_bytes_;
  std::size_t row_count_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<ImageEncoder> make_webp_encoder(const PictureFormat& format, ByteSink sink) {
  return std::make_unique<WebpEncoder>(format, std::move(sink));
}

}  // namespace kerf
