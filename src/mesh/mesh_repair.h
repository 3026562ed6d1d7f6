#pragma once

#include <string_view>

#include "mesh/shape.h"

namespace kerf {

struct RepairedMesh {
  /// Null if no triangles remain.
  ShapePtr shape;
  /// Describes a repair, as the predicate of a sentence whose subject is the mesh. Empty if there was none.
  std::string_view warning;
  /// If holes were patched, the mesh without the patches. Otherwise empty.
  Mesh open_mesh;
};

enum class RepairWarnings {
  kAmbiguous,  ///< Only the repairs that have to guess the shape.
  kAll,        ///< Also the unambiguous repairs of defects that stop OpenSCAD's export.
};

/// Converts an imported mesh to a solid. Its vertices must be finite, but it may be unwelded, partly or fully inverted,
/// or have duplicate faces, cracks and holes. A mostly open mesh stays an open surface.
RepairedMesh repair_mesh(Mesh mesh, RepairWarnings warnings = RepairWarnings::kAmbiguous);

}  // namespace kerf
