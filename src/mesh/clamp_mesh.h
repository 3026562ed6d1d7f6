#pragma once

#include "mesh/shape.h"

namespace kerf {

/// Returns a mesh within `box` that has the same winding number as `mesh` at each point inside `box`. What is outside
/// is projected onto the sides of `box`, so a watertight mesh stays watertight, but may overlap itself there.
Mesh clamp_mesh(Mesh mesh, const Box& box);

}  // namespace kerf
