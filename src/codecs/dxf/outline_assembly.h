#pragma once

#include <array>
#include <vector>

#include "polygon/polygon_set.h"

namespace kerf {

struct Polyline {
  std::vector<Vec2> points;
  bool is_closed = false;
};

struct AssembledOutlines {
  /// Distinct closed contours, to be filled by the even-odd rule.
  std::vector<Contour> contours;
  /// The distinct segments that belong to no contour.
  std::vector<std::array<Vec2, 2>> lines;
};

/// Joins `polylines` at shared vertices, and separates contours from open lines. Duplicates count once. Tolerances are
/// relative to `bounds`, which contains every point and has a positive size.
AssembledOutlines assemble_outlines(const std::vector<Polyline>& polylines, const Box& bounds);

}  // namespace kerf
