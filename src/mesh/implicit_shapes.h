// Queries that hold for every shape, also for an implicit one, whose faces the kernels compute from its parameters.
#pragma once

#include <array>
#include <cstddef>

#include "mesh/shape.h"

namespace kerf {

/// Returns `shape` with all its faces in `mesh`. The first call for an implicit shape builds the mesh, and throws
/// `Error` if it exceeds a size limit. Thread-safe.
ShapePtr get_explicit_shape(const ShapePtr& shape);

/// Counts stored and implicit triangles.
std::size_t count_triangles(const Shape& shape);

/// Returns the vertices of `shape` whose x, y and z are least after the linear map `transform`, and then those whose
/// coordinates are greatest. They are not transformed.
std::array<Vec3, 6> find_extreme_vertices(const Shape& shape, const glm::dmat3& transform);

}  // namespace kerf
