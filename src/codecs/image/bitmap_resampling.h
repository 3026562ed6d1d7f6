// Exact changes to the pixel grid of a `ScaledBitmap`.
#pragma once

#include "drawing/tree/bitmap_source.h"

namespace kerf {

/// Returns the mip level `level`, which must be greater than that of `source`, with a box filter.
ScaledBitmap downsample_bitmap(const ScaledBitmap& source, int level);

/// Mirrors and transposes `stored` as the Exif tag `orientation` specifies. `size` is that of level 0 as stored.
ScaledBitmap apply_exif_orientation(ScaledBitmap stored, Point2 size, unsigned orientation);

constexpr bool is_transposed_orientation(unsigned orientation) {
  return orientation > 4 && orientation <= 8;
}

}  // namespace kerf
