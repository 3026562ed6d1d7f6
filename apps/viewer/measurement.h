// Picked features, and the distances and angles between them.
#pragma once

#include <optional>
#include <vector>

#include "kerf/measure.h"

namespace kerf::viewer {

/// A picked point on a drawing's page, or a picked feature of a model.
struct Pick {
  enum class Kind {
    kPagePoint,
    kRenderedPoint,  ///< A point at a frame's depth, where the exact surface is not available.
    kFace,
    kEdge,
    kVertex,
    kCircle,
  };

  Kind kind = Kind::kPagePoint;
  Point point{};           ///< For a circle, its center.
  double view_extent = 1;  ///< The size of the view at the pick, in the units of `point`. Sets the printed precision.
  Point direction{};       ///< The unit normal of a face, or the unit direction of an edge.
  /// The edge, or the segments of the circle.
  std::vector<FeatureEdge> edges;
  Circle circle;
};

/// How two picks lie relative to each other.
struct Relation {
  /// The shortest segment between a face's plane or an edge's line and a pick that is parallel to it.
  std::optional<FeatureEdge> perpendicular;
  /// Between picks that are not parallel. For two faces, it is measured through the solid; otherwise it is at most 90.
  std::optional<double> angle_degrees;
};

Relation compute_relation(const Pick& first, const Pick& second);

}  // namespace kerf::viewer
