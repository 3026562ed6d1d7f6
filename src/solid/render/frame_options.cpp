

// Validation of `FrameOptions`, and the division of a large image into bands.
#include <algorithm>
#include <format>
#include <vector>

#include "kerf/error.h"
#include "solid/render/pipeline.h"

namespace kerf {

static_assert(FrameOptions::kMaxSamples == kMaxSampleCount);

void FrameOptions::validate() const {
  if (std::min(width, height) < 1 || std::max(width, height) > kMaxSize) {
    throw Error(std::format("width and height must be in [1, {}], got {}x{}", kMaxSize, width, height));
  }
  if (samples < 0 || samples > kMaxSamples) {
    throw Error(std::format("samples must be in [0, {}], got {}", kMaxSamples, samples));
  }
  if (band && (band->top < 0 || band->height < 1 || band->height > height - band->top)) {
    throw Error(std::format("band must be a nonempty range within rows [0, {}), got top {} and height {}", height,
                            band->top, band->height));
  }
}

std::vector<Band> FrameOptions::bands() const {
  constexpr int kMaxBandPixelCount = 1 << 24;
  validate();
  const int band_height =
      std::max(kMaxBandPixelCount / width / kMaxRootTileSize * kMaxRootTileSize, 4 * get_band_overlap(*this));
  if (height <= kMaxBandPixelCount / width) return {{0, height}};
  std::vector<Band> result;
  for (int top = 0; top < height; top += band_height) result.push_back({top, std::min(band_height, height - top)});
  return result;
}

}  // namespace kerf
