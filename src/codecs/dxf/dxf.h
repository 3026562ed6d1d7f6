#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "polygon/polygon_set.h"

namespace kerf {

struct DxfOptions {
  /// If empty, all layers are read.
  std::string layer;
  /// The point of the drawing that becomes the origin.
  Vec2 origin{0};
  double scale = 1;
  /// Returns the number of segments for a full circle of `radius`.
  std::function<int(double radius)> get_segment_count;
};

/// Returns what OpenSCAD would import from a text DXF file: the even-odd interior of its lines, polylines, circles,
/// arcs, ellipses and inserted blocks. Whatever else the file means is reported in `warnings`. Throws `Error`.
PolygonSet read_dxf(const std::filesystem::path& file, const DxfOptions& options, std::vector<std::string>& warnings);

}  // namespace kerf
