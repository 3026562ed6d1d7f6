#pragma once

#include <cmath>

#include "mesh/shape.h"
#include "polygon/polygon_set.h"

namespace kerf {

/// The parameters of a linear extrusion, which twists and scales the profile about the origin.
struct Sweep {
  Vec3 translation{0, 0, 1};
  /// Clockwise as seen from above.
  double twist_degrees = 0;
  /// The scale of the last layer. Must not be negative.
  Vec2 scale{1};
  int slice_count = 1;

  /// Applies the twist and scale at `fraction`, in [0, 1], of the extrusion to `point`. Does not apply `translation`.
  Vec2 transform_point(const Vec2& point, double fraction) const;
};

/// Extrudes `polygons`, which must be simple, from z = -0.5 to 0.5. Disconnected components stay in one shape.
ShapePtr make_unit_prism(const PolygonSet& polygons);

/// Extrudes `polygons`, which must be simple. `sweep.translation.z` must be positive.
ShapePtr extrude_polygons(const PolygonSet& polygons, const Sweep& sweep);

/// Returns the minimum `segment_count` for `revolve`. A segment of 180 degrees would have no volume.
inline double compute_min_segment_count(double angle_degrees) {
  return std::floor(std::abs(angle_degrees) / 180) + 1;
}

/// Revolves `polygons` about the y axis, which becomes z. `polygons` must be simple and lie on one side of that axis.
ShapePtr revolve_polygons(const PolygonSet& polygons, double start_degrees, double angle_degrees, int segment_count);

}  // namespace kerf
