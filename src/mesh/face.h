#pragma once

#include <cstdint>
#include <span>

#include "mesh/shape.h"

namespace kerf {

/// Triangulates a face, which may be concave, and appends the triangles to `mesh`. `indices` refer to `mesh.vertices`.
/// As in OpenSCAD, a non-planar face gets the Delaunay triangulation of its projection along its dominant axis.
void add_face(Mesh& mesh, std::span<const std::uint32_t> indices);

}  // namespace kerf
