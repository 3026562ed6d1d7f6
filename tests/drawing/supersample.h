// Reference coverage by supersampling in double precision. It shares no code with the renderer.
#pragma once

#include <vector>

#include "kerf/drawing.h"

namespace kerf::testing {

using Polygon = std::vector<Point2>;

struct PixelCoverage {
  double coverage = 0;
  /// Whether the winding numbers within the pixel differ by more than one, so that a sum of signed areas is inexact.
  bool is_ambiguous = false;
};

Path make_path(const Polygon& points, bool closed);

/// Returns the coverage of a `size` by `size` image, in row-major order.
std::vector<PixelCoverage> supersample(const std::vector<Polygon>& polygons, FillRule rule, int size);

/// Appends `step_count` points of the cubic that starts at the last point of `polygon`.
void append_cubic(Polygon& polygon, Point2 control1, Point2 control2, Point2 end, int step_count);

/// Returns convex polygons of one orientation, whose union is the stroke of `polyline`.
std::vector<Polygon> make_stroke_polygons(Polygon polyline, bool closed, const Stroke& stroke);

}  // namespace kerf::testing
