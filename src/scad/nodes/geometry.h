#pragma once

#include <memory>

#include "polygon/polygon_set.h"
#include "solid/tree/solid_node.h"

namespace kerf::scad {

/// The representations in which a node's parents need its result. A 2D result as a unit prism leaves its Booleans to
/// the renderer, so polygons are clipped only for the operations that require them.
struct RequiredOutputs {
  bool prism = false;
  bool polygons = false;
  /// For a 3D result: false if only its vertices matter, as under a hull.
  bool faces = false;
};

/// What a node evaluates to.
struct Geometry {
  /// 2 or 3, even if the result is empty; 0 if the node has no geometry of either kind. In a preview, 2D shapes that
  /// have left the plane z = 0, or have 3D siblings, count as 3D.
  int dimension = 0;
  /// A 3D result, or a 2D result as a prism from z = -0.5 to 0.5.
  SolidPtr solid;
  std::shared_ptr<const PolygonSet> polygons;
  /// `%` and `#` geometry that is rendered beside the result, but is no operand.
  SolidPtr overlays;
  /// The `#` parts of `solid`. They become overlays where an operation makes a new shape of `solid`.
  SolidPtr highlights;
};

}  // namespace kerf::scad
