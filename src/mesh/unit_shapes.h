#pragma once

#include <compare>

#include "mesh/shape.h"

namespace kerf {

/// The segment count of a round shape that has no quadric, and of the mesh that boundary operations such as `hull` use
/// for an analytic shape.
inline constexpr int kRoundSegmentCount = 96;

/// Identifies a primitive: the cube if `segment_count` is 0, otherwise a sphere if both radii are 0, otherwise a
/// frustum.
struct UnitShape {
  int segment_count = 0;
  double bottom_radius = 0, top_radius = 0;
  bool is_analytic = false;

  auto operator<=>(const UnitShape&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// Returns the shape from a cache of weak references, so all callers share it while any of them owns it. Thread-safe.
ShapePtr get_shared_shape(const UnitShape& unit_shape);

}  // namespace kerf
