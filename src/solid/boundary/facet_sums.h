#pragma once

#include <optional>
#include <vector>

#include "math/box_tree.h"
#include "solid/boundary/convex_vertices.h"
#include "solid/boundary/facet.h"

namespace kerf {

/// Computes the Minkowski sums of a boundary's facets with convex operands. Thread-safe.
class FacetSums {
 public:
  /// `is_mesh` says that no Boolean has cut `boundary`: it has no T-junctions, and even a short edge has a reliable
  /// direction.
  FacetSums(const Facets& boundary, double tolerance, bool is_mesh);

  /// Returns the part of the sum of `facet`, an element of `boundary`, and `convex_operand` that may be covered neither
  /// by the other facets' parts nor by the solid translated to `convex_operand.center`.
  ShapePtr compute_sum(const Facet& facet, const ConvexVertices& convex_operand) const;

 private:
  /// A facet edge. Directions are unit vectors, or zero if an edge is too short to have a reliable direction.
  struct Edge {
    Vec3 to;
    Vec3 edge_direction;
    /// From the start of this edge, backward along the previous edge of the facet.
    Vec3 previous_edge_direction;
    Vec3 normal;
  };

  Box get_tolerance_box(const Vec3& point) const { return Box{point, point}.expand_by(Vec3(tolerance_)); }
  /// Appends the directions of the edges incident to `point`, without duplicates. Returns the least index of an edge
  /// that starts there.
  std::uint32_t add_incident_directions(const Vec3& point, std::vector<Vec3>& directions) const;
  /// Returns the index of an edge from `to` to `from` that has a direction.
  std::optional<std::uint32_t> find_opposite_edge(const Vec3& from, const Vec3& to) const;

  const Facets& boundary_;
  double tolerance_;
  bool has_t_junctions_;
  std::vector<std::uint32_t> first_edge_indices_;  ///< By facet.
  std::vector<Edge> edges_;
  BoxTree start_point_tree_;
};

}  // namespace kerf
