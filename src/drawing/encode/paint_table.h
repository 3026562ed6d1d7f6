#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "drawing/encode/records.h"

namespace kerf {

/// Returns `color` times `opacity`, premultiplied.
WideColor to_wide_color(const Color& color, float opacity = 1);

/// The encoded gradients and bitmaps of a scene. The table is append-only, and must not outlive its sources, whose
/// addresses are cache keys.
class PaintTable {
 public:
  // Each returns an index into `paints`. `to_object` transforms from the paint's coordinates.
  std::uint32_t add(const Gradient& gradient, const Transform& to_object);
  std::uint32_t add(const Bitmap& bitmap, const Transform& to_object, bool pixelated);
  std::uint32_t add_offscreen(std::uint32_t target_index);

  std::vector<PaintRecord> paints;
  std::vector<Ramp> ramps;
  std::vector<MipLevel> mip_levels;
  std::vector<std::uint32_t> texels;

 private:
  struct Range {
    std::uint32_t first = 0, count = 0;
  };

  Range add_ramps(const Gradient& gradient);
  Range add_mip_levels(const Bitmap& bitmap);
  std::uint32_t add(const PaintRecord& paint);

  std::unordered_map<const void*, Range> cached_ranges_;
};

}  // namespace kerf
