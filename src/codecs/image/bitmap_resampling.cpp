#include "codecs/image/bitmap_resampling.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/parallel.h"

namespace kerf {
namespace {

/// Returns the channels of `pixel` in 16 bits each.
std::uint64_t widen_channels(Pixel pixel) {
  const std::uint64_t bytes = std::bit_cast<std::uint32_t>(pixel);
  return (bytes | bytes << 24) & 0x00ff00ff00ff00ff;
}

/// The last row or column of an odd size counts twice.
ScaledBitmap halve_bitmap(const ScaledBitmap& source) {
  const Bitmap& input = source.bitmap;
  Bitmap output{(input.width + 1) / 2, (input.height + 1) / 2};
  output.pixels.resize(static_cast<std::size_t>(output.width) * output.height);
  // Ties round up and down on alternate levels, so that the image does not brighten.
  const std::uint64_t rounding = std::uint64_t{0x0001000100010001} * (2 - source.level % 2);
  const auto halve_row = [&](std::size_t y) {
    const Pixel* upper = &input.pixels[2 * y * input.width];
    const Pixel* lower = std::cmp_less(2 * y + 1, input.height) ? upper + input.width : upper;
    Pixel* row = &output.pixels[y * output.width];
    for (int x = 0, width = output.width, last = input.width - 1; x < width; ++x) {
      const int left = 2 * x;
      const int right = std::min(left + 1, last);
      const std::uint64_t sums = widen_channels(upper[left]) + widen_channels(upper[right]) +
                                 widen_channels(lower[left]) + widen_channels(lower[right]) + rounding;
      const std::uint64_t means = sums >> 2 & 0x00ff00ff00ff00ff;
      row[x] = std::bit_cast<Pixel>(static_cast<std::uint32_t>(means | means >> 24));
    }
  };
  constexpr int kMinPixelsPerTask = 1 << 15;
  parallel_for_index(output.height, halve_row, kMinPixelsPerTask / output.width + 1);
  return {std::move(output), source.level + 1, Transform::scaling(0.5, 0.5) * source.to_texels};
}

}  // namespace

ScaledBitmap downsample_bitmap(const ScaledBitmap& source, int level) {
  ScaledBitmap result = halve_bitmap(source);
  while (result.level < level) result = halve_bitmap(result);
  return result;
}

ScaledBitmap apply_exif_orientation(ScaledBitmap stored, Point2 size, unsigned orientation) {
  if (orientation < 2 || orientation > 8) return stored;
  const bool is_transposed = is_transposed_orientation(orientation);
  const bool flips_x = orientation == 2 || orientation == 3 || orientation > 6;
  const bool flips_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const Bitmap& input = stored.bitmap;
  ScaledBitmap oriented = stored;
  // Mirroring moves the partial texel at the end of a row or a column to its start.
  const Point2 covered_size = stored.to_texels(size);
  oriented.to_texels.e = flips_x ? input.width - covered_size.x : 0;
  oriented.to_texels.f = flips_y ? input.height - covered_size.y : 0;
  if (is_transposed) {
    std::swap(oriented.bitmap.width, oriented.bitmap.height);
    std::swap(oriented.to_texels.e, oriented.to_texels.f);
  }
  const Pixel* next_pixel = input.pixels.data();
  for (int row = 0; row < input.height; ++row) {
    const std::size_t y = flips_y ? input.height - 1 - row : row;
    for (int column = 0; column < input.width; ++column) {
      const std::size_t x = flips_x ? input.width - 1 - column : column;
      oriented.bitmap.pixels[is_transposed ? x * input.height + y : y * input.width + x] = *next_pixel++;
    }
  }
  return oriented;
}

}  // namespace kerf
