#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kerf/image.h"

namespace kerf {

struct IndexedImage {
  /// The index of pixels whose alpha is below 128.
  static constexpr std::uint8_t kTransparentIndex = 255;

  std::vector<Pixel> palette;
  std::vector<std::uint8_t> indices;
};

/// Quantizes `pixels`, which have straight alpha, to at most 255 colors. Large flat areas retain their exact color.
/// There is no dithering, so animations do not flicker.
IndexedImage quantize_colors(std::span<const Pixel> pixels);

}  // namespace kerf
