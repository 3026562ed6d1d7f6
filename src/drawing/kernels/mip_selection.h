// The choice of a mip level, which the host makes for a `BitmapSource` and the kernels make for other bitmaps.
#pragma once

#include <algorithm>
#include <cmath>

#include "kerf/path.h"

namespace kerf {

/// The maximum number of bilinear taps per pixel along each axis.
inline constexpr int kMaxTapCount = 8;

/// Returns the length in texels of a pixel's x and y sides, in single precision.
template <class LinearTransform>
constexpr Point2 compute_footprint(const LinearTransform& to_texels) {
  const auto get_length = [](double x, double y) {
    return std::sqrt(static_cast<float>(std::min(x * x + y * y, 1e38)));
  };
  return {get_length(to_texels.a, to_texels.b), get_length(to_texels.c, to_texels.d)};
}

/// Returns the smallest mip level that has at least one texel per pixel, or a smaller one if anisotropy would exceed
/// `kMaxTapCount`. `to_texels` transforms from pixels to level 0.
template <class LinearTransform>
constexpr int choose_mip_level(const LinearTransform& to_texels, int level_count) {
  const Point2 footprint = compute_footprint(to_texels);
  int level = 0;
  for (double texels_per_pixel =
           std::max(std::min(footprint.x, footprint.y), std::max(footprint.x, footprint.y) * 2 / kMaxTapCount);
       texels_per_pixel >= 2 && level + 1 < level_count; texels_per_pixel /= 2) {
    ++level;
  }
  return level;
}

}  // namespace kerf
