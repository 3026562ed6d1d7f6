// Random inputs and brute-force references for the polygon tests.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "polygon/polygon_set.h"
#include "polygon/snap_rounding.h"

#include "common/model_support.h"

namespace kerf::testing {

/// Calls `visit(from, to)` for each edge of `contours`.
template <class Visit>
void for_each_edge(std::span<const Contour> contours, Visit visit) {
  for (const Contour& contour : contours) {
    for (std::size_t i = 0; i < contour.size(); ++i) visit(contour[i], contour[(i + 1) % contour.size()]);
  }
}

inline int compute_winding_number(std::span<const Contour> contours, const Vec2& p) {
  double angle = 0;
  for_each_edge(contours, [&](Vec2 a, Vec2 b) { angle += std::atan2(cross(a - p, b - p), glm::dot(a - p, b - p)); });
  return static_cast<int>(std::lround(angle / (2 * std::numbers::pi)));
}

inline double compute_segment_distance(const Vec2& a, const Vec2& b, const Vec2& p) {
  return glm::distance(p, glm::mix(a, b, std::clamp(glm::dot(p - a, b - a) / glm::dot(b - a, b - a), 0.0, 1.0)));
}

inline Vec2 make_random_point(Random& random, double max_magnitude) {
  return {random.uniform_real(-max_magnitude, max_magnitude), random.uniform_real(-max_magnitude, max_magnitude)};
}

inline std::vector<GridEdge> make_random_edges(Random& random, int edge_count, int max_coordinate, int max_length) {
  std::vector<GridEdge> edges;
  for (int i = 0; i < edge_count; ++i) {
    const Vec2 from = glm::round(make_random_point(random, max_coordinate));
    add_edge(edges, from, from + glm::round(make_random_point(random, max_length)), {1, 0});
  }
  sort_and_merge_edges(edges);
  return edges;
}

inline bool is_proper_crossing(const GridEdge& a, const GridEdge& b) {
  return a.get_side(b.start) * a.get_side(b.end) < 0 && b.get_side(a.start) * b.get_side(a.end) < 0;
}

}  // namespace kerf::testing
