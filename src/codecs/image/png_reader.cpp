#include "codecs/image/png_reader.h"

#include <format>

#include <spng.h>

#include "kerf/error.h"
#include "support/lazy_function.h"

namespace kerf {
namespace {

constexpr const char* kSpng = "libspng.so.0";
KERF_LAZY_FUNCTION(kSpng, spng_ctx_free);
KERF_LAZY_FUNCTION(kSpng, spng_ctx_new);
KERF_LAZY_FUNCTION(kSpng, spng_decode_image);
KERF_LAZY_FUNCTION(kSpng, spng_get_iccp);
KERF_LAZY_FUNCTION(kSpng, spng_get_ihdr);
KERF_LAZY_FUNCTION(kSpng, spng_set_chunk_limits);
KERF_LAZY_FUNCTION(kSpng, spng_set_png_buffer);
KERF_LAZY_FUNCTION(kSpng, spng_strerror);

/// Limits the decompressed size of text and color profile chunks.
constexpr std::size_t kMaxChunkBytes = std::size_t{64} << 20;
/// The decoder buffers a few rows, at up to 8 bytes per pixel.
constexpr std::uint32_t kMaxPngWidth = 1'000'000;

void check_spng_status(int status) {
  if (status != 0) throw Error(std::format("bad PNG: {}", spng_strerror(status)));
}

}  // namespace

// The CRC of each chunk already covers the pixel data.
PngReader::PngReader(std::string_view bytes) : context_(spng_ctx_new(SPNG_CTX_IGNORE_ADLER32), spng_ctx_free) {
  if (!context_) throw std::bad_alloc();
  check_spng_status(spng_set_chunk_limits(context_.get(), kMaxChunkBytes, kMaxChunkBytes));
  check_spng_status(spng_set_png_buffer(context_.get(), bytes.data(), bytes.size()));
  spng_ihdr header{};
  check_spng_status(spng_get_ihdr(context_.get(), &header));
  width_ = header.width;
  height_ = header.height;
  is_gray_ = header.color_type == SPNG_COLOR_TYPE_GRAYSCALE || header.color_type == SPNG_COLOR_TYPE_GRAYSCALE_ALPHA;
  if (width_ > kMaxPngWidth) {
    throw Error(std::format("the PNG's rows are over the limit of {} pixels: its width is {}", kMaxPngWidth, width_));
  }
}

std::string_view PngReader::get_color_profile() const {
  spng_iccp chunk{};
  return spng_get_iccp(context_.get(), &chunk) == 0 ? std::string_view(chunk.profile, chunk.profile_len) : "";
}

void PngReader::read_pixels(std::span<std::byte> pixels, int channel_bits) {
  check_spng_status(spng_decode_image(context_.get(), pixels.data(), pixels.size(),
                                      channel_bits == 16 ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8, SPNG_DECODE_TRNS));
}

}  // namespace kerf
