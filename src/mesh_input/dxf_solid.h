#pragma once

#include "codecs/dxf/dxf_drawing.h"
#include "solid/tree/solid_node.h"

namespace kerf {

/// Returns the contours of `drawing` as a slab about z = 0, and its open lines as thin bars, in millimeters. Throws
/// `Error`.
SolidPtr make_dxf_solid(DxfDrawing drawing);

/// Returns whether all faces of `drawing` are in one horizontal plane, so that it is best seen from the top.
bool is_flat_drawing(const DxfDrawing& drawing);

}  // namespace kerf
