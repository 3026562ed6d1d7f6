// Exact geometry of a solid's surface, including the vertices and edges that Booleans create. These queries evaluate
// the boundary on the CPU, so they are much slower than a frame. They ignore background (`%`) geometry, observe the
// caller's `TimeLimit`, and throw `Error`.
#pragma once

#include <optional>
#include <vector>

#include "kerf/export.h"
#include "kerf/renderer.h"
#include "kerf/solid.h"

namespace kerf {

/// A circle, or an arc of one, which the surface approximates with segments of equal length.
struct Circle {
  Point center{};
  Point axis{};        ///< A unit normal of the circle's plane.
  double radius = 0;   ///< The distance from `center` to each vertex, which is OpenSCAD's `r`.
  int side_count = 0;  ///< The segment count of a full turn, which is OpenSCAD's `$fn`.
  bool is_closed = false;
};

/// A straight crease of the surface. Faces whose normals differ by at most 12.5 degrees count as one curved face.
struct FeatureEdge {
  Point from{};
  Point to{};
  /// The index in `Features::circles` of the circle that this edge is a segment of.
  std::optional<int> circle_index;
  /// Whether `Features::region` cuts the edge short, so that an endpoint is not a vertex.
  bool is_clipped = false;
};

/// A convex planar piece of the surface, counter-clockwise as seen from outside.
struct FacePolygon {
  std::vector<Point> vertices;
  Point normal{};  ///< Of unit length. Points outward.
};

struct SurfacePoint {
  Point point{};
  Point normal{};
};

struct KERF_API Features {
  /// The points at which edges meet or turn. The joints within a circle of more than 6 sides are omitted.
  std::vector<Point> vertices;
  std::vector<FeatureEdge> edges;
  /// Regular polygons of at least 5 sides, and arcs of at least 3 segments and 30 degrees.
  std::vector<Circle> circles;
  std::vector<FacePolygon> polygons;
  /// If set, only the features within this box were computed.
  std::optional<Bounds> region;

  /// Returns the orthogonal projection of `point` onto the nearest polygon within `max_distance`, if there is one.
  std::optional<SurfacePoint> project_to_surface(const Point& point, double max_distance) const;
};

struct FeatureOptions {
  std::optional<Section> section;
  /// If the solid's shapes have more than `max_triangle_count` triangles, `Features::region` is a cube about `focus`
  /// that touches about that many.
  Point focus{};
  int max_triangle_count = 30'000;
};

KERF_API Features find_features(const Solid& solid, const FeatureOptions& options = {});

/// Returns the bounding box of `solid`, or `std::nullopt` if it is empty. In contrast, `Renderer::bounds` estimates the
/// sides that a Boolean creates from images.
KERF_API std::optional<Bounds> compute_exact_bounds(const Solid& solid);

}  // namespace kerf
