// Reads a DXF file as its specification means it. `dxf.h` reads it as OpenSCAD does.
#pragma once

#include <string>
#include <string_view>

#include "codecs/common/warning_list.h"
#include "codecs/dxf/outline_assembly.h"
#include "mesh/shape.h"

namespace kerf {

/// The visible entities of model space, in drawing units.
struct DxfDrawing {
  /// The curves, projected onto the xy plane, and their bounds.
  AssembledOutlines outlines;
  Box bounds;
  /// The surfaces in space. Their vertices are finite.
  Mesh faces;
  /// In millimeters.
  double unit_length = 1;
  WarningList warnings;
};

/// `name` is the file name for error messages. Throws `Error`.
DxfDrawing parse_dxf_drawing(std::string_view bytes, const std::string& name);

}  // namespace kerf
