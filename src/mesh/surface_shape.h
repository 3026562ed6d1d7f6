// Meshes that are drawn as given, and are repaired only for the operations that need an interior.
#pragma once

#include <vector>

#include "mesh/shape.h"

namespace kerf {

/// Returns `mesh` as a two-sided surface, or null if there are no triangles. The vertices must be finite.
/// `triangle_colors` is empty, or has one element for each triangle.
std::shared_ptr<Shape> make_surface_shape(Mesh mesh, std::vector<TriangleColors> triangle_colors = {});

/// Returns the solid that a shape from `make_surface_shape` encloses, which the first call computes with `repair_mesh`.
/// Returns any other `shape` itself, and also a surface that encloses nothing. Thread-safe.
ShapePtr get_enclosed_shape(const ShapePtr& shape);

}  // namespace kerf
