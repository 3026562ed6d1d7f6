// The edges of 2D Booleans. Endpoints have integer coordinates of magnitude at most 2^40, so every predicate is exact
// in 128 bits.
#pragma once

#include <vector>

#include "math/vectors.h"

namespace kerf {

/// The winding numbers of the subject contours (component 0) and the clip contours (component 1) at a point.
using WindingNumbers = glm::ivec2;

/// An edge whose `start` is lexicographically less than its `end`. A vertical edge is treated as tilted to the right,
/// so its left side counts as above it.
struct GridEdge {
  Vec2 start, end;
  WindingNumbers winding_delta;  ///< The winding numbers above the edge minus those below it.

  /// Returns twice the signed area of the triangle (`start`, `end`, `point`): positive if the grid point `point` is
  /// above the edge's line.
  __int128_t compute_doubled_area(const Vec2& point) const {
    const glm::vec<2, std::int64_t> direction(end - start);
    const glm::vec<2, std::int64_t> point_offset(point - start);
    return __int128_t{direction.x} * point_offset.y - __int128_t{direction.y} * point_offset.x;
  }

  /// Returns 1 if `point` is above the edge's line, -1 if it is below, and 0 if it is on the line.
  int get_side(const Vec2& point) const {
    const __int128_t doubled_area = compute_doubled_area(point);
    return (doubled_area > 0) - (doubled_area < 0);
  }
};

/// Appends the edge `from`-`to`, unless it has zero length. `winding_delta` is the winding numbers on its left minus
/// those on its right.
inline void add_edge(std::vector<GridEdge>& edges, const Vec2& from, const Vec2& to,
                     const WindingNumbers& winding_delta) {
  if (from != to)
    edges.push_back(is_lexicographically_less(from, to) ? GridEdge{from, to, winding_delta}
                                                        : GridEdge{to, from, -winding_delta});
}

}  // namespace kerf
