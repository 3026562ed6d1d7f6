// Keeps huge contours, such as a square that stands for a half-plane, from coarsening the grid of a 2D Boolean.
#pragma once

#include <span>
#include <vector>

#include "polygon/polygon_set.h"

namespace kerf {

/// Returns contours within `box` that have the same winding number as `contours` at each point inside `box`.
std::vector<Contour> crop_contours(std::span<const Contour> contours, const Box& box);

/// Whether an edge of `contours` may touch `box`.
bool may_cross_box(std::span<const Contour> contours, const Box& box);

/// Returns what the edge from `a` to `b` adds to the winding number at the origin.
inline int count_ray_crossing(const Vec2& a, const Vec2& b) {
  return (a.y <= 0 && b.y > 0 && cross(a, b) > 0 ? 1 : 0) - (b.y <= 0 && a.y > 0 && cross(a, b) < 0 ? 1 : 0);
}

int compute_winding_number(std::span<const Contour> contours, const Vec2& point);

}  // namespace kerf
