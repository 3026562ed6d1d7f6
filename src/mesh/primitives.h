#pragma once

#include <vector>

#include "mesh/shape.h"

namespace kerf {

/// Returns the shared cube from (0, 0, 0) to (1, 1, 1).
ShapePtr get_unit_cube();

/// Returns OpenSCAD's sphere of radius 1, which has (`segment_count` + 1) / 2 rings between flat caps. A finely
/// divided one is implicit.
ShapePtr make_unit_sphere(int segment_count);

/// Returns the direction in the xy plane that the faces of each sector of a round shape face.
std::vector<Vec2> compute_face_directions(int segment_count);

/// Returns the planes of one sector of the unit sphere, from the bottom cap to the top one, rotated to face +x.
std::vector<Plane> compute_sphere_sector_planes(int segment_count);

/// Returns the vertex of the unit sphere whose dot product with `direction` is greatest.
Vec3 find_sphere_support_vertex(int segment_count, const Vec3& direction);

/// Returns a frustum from z = 0 to 1, with a vertex on +x. One radius may be zero. If both are 1, the shape has a
/// cylinder quadric.
ShapePtr make_frustum(int segment_count, double bottom_radius, double top_radius);

/// Returns a copy of `shape` that is rendered as its quadric, or `shape` itself if it has no quadric.
ShapePtr make_analytic(ShapePtr shape);

}  // namespace kerf
