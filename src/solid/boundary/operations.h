// Operations that need the boundary of a solid. They ignore colors and background geometry, and throw `Error` if the
// work exceeds a limit.
#pragma once

#include <vector>

#include "polygon/polygon_set.h"
#include "solid/tree/solid_node.h"

namespace kerf {

/// Returns `solid` without colors, modifiers or background geometry.
SolidPtr strip_attributes(const SolidPtr& solid);

/// Returns the least box that contains `solid`.
Box compute_boundary_bounds(const SolidPtr& solid);

/// Returns bounds of `solid` whose diagonal is less than `max_diagonal`. Returns an empty box if there are none, if
/// `solid` is empty, or if it has too many triangles to evaluate.
Box compute_tight_bounds(const SolidPtr& solid, double max_diagonal);

/// Returns the convex hull. The hull of a planar solid is an open surface.
ShapePtr compute_hull(const SolidPtr& solid);

/// Returns the orthographic projection onto the plane z = 0.
PolygonSet project_to_xy(const SolidPtr& solid);

/// Returns the cross-section at z = 0, including faces that only touch that plane.
PolygonSet compute_section(const SolidPtr& solid);

/// Returns the sum as a union of convex shapes and translated copies of non-convex operands. As in OpenSCAD, if one
/// operand is empty, the result is the other.
SolidPtr compute_minkowski_sum(const SolidPtr& first, const SolidPtr& second);
PolygonSet compute_minkowski_sum(PolygonSet first, PolygonSet second);

/// Throws `Error` if `pair_count` exceeds the limit on pairs of convex pieces in a Minkowski sum.
void check_pair_count(double pair_count);

}  // namespace kerf
