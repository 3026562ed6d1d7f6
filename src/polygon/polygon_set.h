#pragma once

#include <span>
#include <vector>

#include "kerf/drawing.h"
#include "math/boolean.h"
#include "math/vectors.h"

namespace kerf {

/// A closed polygon. An implicit edge connects the last point to the first.
using Contour = std::vector<Vec2>;

/// The area of the plane where `contours` have a positive winding number. The winding number is never negative, so
/// concatenating the contours of two sets gives their union.
struct PolygonSet {
  std::vector<Contour> contours;
  /// True if no contours cross or overlap. Outer rings are then counter-clockwise, and holes clockwise.
  bool is_simple = true;

  bool empty() const { return contours.empty(); }
  /// Returns the bounds, in the plane z = 0.
  Box compute_bounds() const;
  /// Returns whether the set is a single convex contour.
  bool is_convex() const;
  /// Unites with `other` by concatenating contours. `simplify_polygons` resolves the overlaps later.
  void add(PolygonSet other);
};

/// The points of a polygon set in one array. `ring_ends[i]` is the exclusive end index of contour i.
struct RingList {
  std::vector<Vec2> points;
  std::vector<std::uint32_t> ring_ends;
};

RingList to_ring_list(const PolygonSet& polygons);

enum class JoinStyle { kRound, kMiter, kChamfer };

/// Returns the bounds, in the plane z = 0.
Box compute_contour_bounds(const Contour& contour);

/// Returns the area of `contour`: positive if it is counter-clockwise.
double compute_signed_area(const Contour& contour);

/// Returns a counter-clockwise regular polygon about the origin, with a vertex on the +x axis.
Contour make_regular_polygon(int side_count, double radius);

/// Returns the interior of `contours` under `rule`, as a simple set. The contours must be finite, and may intersect.
PolygonSet fill_contours(std::vector<Contour> contours, FillRule rule);
/// Returns the same area as a simple set.
PolygonSet simplify_polygons(PolygonSet polygons);
PolygonSet combine_operands(Boolean operation, std::vector<PolygonSet> operands);
/// Applies the xy part of `transform`, which must be invertible.
PolygonSet apply_transform(const Affine& transform, PolygonSet polygons);
/// Offsets outward by `distance`, or inward if it is negative. Round joins have `segment_count` segments per 360
/// degrees.
PolygonSet offset_polygons(PolygonSet polygons, double distance, JoinStyle join_style, int segment_count);
PolygonSet remove_holes(PolygonSet polygons);
/// Removes the vertices that are within `tolerance` of collinear with their neighbors. `polygons` must be simple.
PolygonSet remove_collinear_vertices(PolygonSet polygons, double tolerance);
/// Returns the convex hull by Andrew's monotone chain, or an empty set if `points` are collinear.
PolygonSet compute_convex_hull(std::vector<Vec2> points);

}  // namespace kerf
