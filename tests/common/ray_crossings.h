#pragma once

#include "polygon/polygon_set.h"

namespace kerf::testing {

/// Counts the edges of `contour` that the ray from `p` along +x crosses.
inline int count_ray_crossings(const Contour& contour, const Vec2& p) {
  int count = 0;
  for (std::size_t i = 0; i < contour.size(); ++i) {
    const Vec2& a = contour[i];
    const Vec2& b = contour[(i + 1) % contour.size()];
    if ((a.y < p.y) != (b.y < p.y) && p.x < a.x + (p.y - a.y) / (b.y - a.y) * (b.x - a.x)) ++count;
  }
  return count;
}

}  // namespace kerf::testing
