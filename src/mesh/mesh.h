#pragma once

#include <utility>

#include "mesh/shape.h"

namespace kerf {

/// Returns the normal of `triangle`, with its area as the length.
Vec3 compute_area_vector(const Mesh& mesh, const Triangle& triangle);

inline void flip_triangle(Triangle& triangle) {
  std::swap(triangle[1], triangle[2]);
}

/// Returns the signed volume, which is negative if the faces point inward.
double compute_volume(const Mesh& mesh);
double compute_area(const Mesh& mesh);

/// Merges vertices with equal positions, and removes degenerate triangles and unreferenced vertices.
void weld_vertices(Mesh& mesh);

/// Returns whether each edge is used equally often in both directions, so that `mesh` is closed and consistently
/// oriented.
bool is_watertight(const Mesh& mesh);

/// Returns the shape that `mesh` encloses, with planes if it is convex, or null if there are no triangles. `mesh` must
/// be watertight and face outward. `is_simple` sets `Shape::is_simple`.
ShapePtr make_shape(Mesh mesh, bool is_simple = false);

/// Returns `mesh` as a two-sided surface, or null if there are no triangles.
ShapePtr make_open_shape(Mesh mesh);

}  // namespace kerf
