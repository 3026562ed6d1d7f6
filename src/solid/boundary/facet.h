#pragma once

#include <vector>

#include "mesh/shape.h"

namespace kerf {

/// A convex planar polygon of a boundary, counter-clockwise as seen from outside. Facets may meet in T-junctions.
struct Facet {
  std::vector<Vec3> vertices;
  Vec3 normal;

  Plane get_plane() const { return {normal, glm::dot(normal, vertices.front())}; }
  Box compute_bounds() const;
  /// Returns the mean of the vertices.
  Vec3 compute_centroid() const;
  double compute_area() const;
};

using Facets = std::vector<Facet>;

/// The position of a facet relative to a plane. A vertex within the tolerance counts as on the plane.
enum class PlaneSide { kCoplanar = 0, kFront = 1, kBack = 2, kSpanning = 3 };

inline PlaneSide classify_facet(const Facet& facet, const Plane& plane, double tolerance) {
  int side_mask = 0;
  for (const Vec3& vertex : facet.vertices) {
    const double distance = plane.get_signed_distance(vertex);
    side_mask |= (distance > tolerance ? 1 : 0) | (distance < -tolerance ? 2 : 0);
  }
  return static_cast<PlaneSide>(side_mask);
}

/// Splits `facet`, which must span `plane`. `facet` becomes the back part, and `*front` the front part if `front` is
/// not null.
void split_facet(Facet& facet, const Plane& plane, double tolerance, Facet* front = nullptr);

/// Returns the faces of `mesh`. Adjacent coplanar triangles are merged as long as the facet stays convex.
Facets extract_facets(const Mesh& mesh);

}  // namespace kerf
