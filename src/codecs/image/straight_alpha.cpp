#include "codecs/image/straight_alpha.h"

#include <array>
#include <bit>
#include <cstring>

namespace kerf {
namespace {

// GCC's generic vectors, which compile to the baseline SIMD instructions. A lane holds a pixel.
using PixelVector = std::uint32_t __attribute__((vector_size(16)));
using IntVector = std::int32_t __attribute__((vector_size(16)));
using FloatVector = float __attribute__((vector_size(16)));

constexpr int kVectorPixelCount = sizeof(PixelVector) / sizeof(Pixel);

PixelVector load_pixels(const Pixel* pixels) {
  PixelVector vector;
  std::memcpy(&vector, pixels, sizeof vector);
  return vector;
}

PixelVector unpremultiply(PixelVector pixels) {
  const auto get_channel = [&](int shift) {
    return __builtin_convertvector(std::bit_cast<IntVector>(pixels >> shift & 255), FloatVector);
  };
  const FloatVector alpha = get_channel(24);
  const FloatVector scale = alpha > 0 ? 255 / alpha : alpha;
  PixelVector result = pixels & 0xff000000;
  for (const int shift : {0, 8, 16}) {
    // The bias exceeds 0.5 by more than the rounding error, so that a tie rounds up.
    const FloatVector channel = get_channel(shift) * scale + 0.5002F;
    result |= std::bit_cast<PixelVector>(__builtin_convertvector(channel < 255 ? channel : 255, IntVector)) << shift;
  }
  return result;
}

/// Returns a high byte of 0 for each pixel that needs no conversion: one that is opaque or black.
PixelVector mark_translucent_colors(PixelVector pixels) {
  return ~pixels & std::bit_cast<PixelVector>(pixels << 8 != 0);
}

}  // namespace

void unpack_row(const Pixel* row, int width, int channel_count, std::uint8_t* out) {
  if (channel_count == 3) {
    for (int x = 0; x < width; ++x) std::memcpy(out + 3 * x, row + x, 4);
    return;
  }
  const auto store_pixels = [&](int x, PixelVector pixels) { std::memcpy(out + 4 * x, &pixels, sizeof pixels); };
  constexpr int kRunLength = 4 * kVectorPixelCount;
  int first = 0;
  for (; first + kRunLength <= width; first += kRunLength) {
    PixelVector marks{};
#pragma GCC unroll 4
    for (int x = 0; x < kRunLength; x += kVectorPixelCount) {
      const PixelVector pixels = load_pixels(row + first + x);
      store_pixels(first + x, pixels);
      marks |= mark_translucent_colors(pixels);
    }
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(marks);
    if (((halves[0] | halves[1]) & 0xff000000ff000000) == 0) continue;
    for (int x = first; x < first + kRunLength; x += kVectorPixelCount)
      store_pixels(x, unpremultiply(load_pixels(row + x)));
  }
  for (; first < width; ++first) {
    const std::uint32_t pixel = unpremultiply(PixelVector{std::bit_cast<std::uint32_t>(row[first])})[0];
    std::memcpy(out + 4 * first, &pixel, sizeof pixel);
  }
}

}  // namespace kerf
