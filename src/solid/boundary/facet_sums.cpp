// As the convex operand is scaled up about its center, each point of the sum is first covered from a direction in which
// the solid is locally extreme: the normal of a facet, a direction perpendicular to a convex edge, or a direction in
// the normal cone of a convex vertex. Only the operand's support points for those directions are needed. Of the
// facets that share an edge or a vertex, the first one adds its points. At a T-junction some neighbors are unknown, so
// each facet adds the points on its own side instead.
#include "solid/boundary/facet_sums.h"

#include <algorithm>

#include "mesh/convex_hull.h"

namespace kerf {
namespace {

/// Returns true only if no vector points away from all the unit `directions`. If one does, then so does the sum of the
/// extreme rays of their polar cone.
bool is_polar_cone_trivial(std::span<const Vec3> directions) {
  constexpr std::size_t kMaxDirectionCount = 16;
  if (directions.size() < 4 || directions.size() > kMaxDirectionCount) return false;
  const auto compute_max_dot = [&](const Vec3& axis) {
    double max_dot = -1;
    for (const Vec3& direction : directions) max_dot = std::max(max_dot, glm::dot(direction, axis));
    return max_dot;
  };
  Vec3 sum(0);
  for (const Vec3& a : directions) {
    for (const Vec3& b : directions) {
      const Vec3 perpendicular = glm::cross(a, b);
      const double length = glm::length(perpendicular);
      if (length > 1e-7 && compute_max_dot(perpendicular) <= 1e-8 * length) sum += perpendicular / length;
    }
  }
  return compute_max_dot(sum) > -1e-7;
}

}  // namespace

FacetSums::FacetSums(const Facets& boundary, double tolerance, bool is_mesh)
    : boundary_(boundary), tolerance_(is_mesh ? tolerance * 1e-3 : tolerance), has_t_junctions_(!is_mesh) {
  std::vector<BoxTree::Item> start_points;
  for (const Facet& facet : boundary) {
    first_edge_indices_.push_back(edges_.size());
    for (std::size_t i = 0; i < facet.vertices.size(); ++i) {
      const Vec3& from = facet.vertices[i];
      const Vec3& to = facet.vertices[(i + 1) % facet.vertices.size()];
      const auto get_direction = [&](const Vec3& other) {
        return glm::distance(from, other) < tolerance_ / kDirectionToleranceRadians ? Vec3(0)
                                                                                    : glm::normalize(other - from);
      };
      start_points.push_back({{from, from}, static_cast<std::uint32_t>(edges_.size())});
      edges_.push_back({to, get_direction(to),
                        get_direction(facet.vertices[(i + facet.vertices.size() - 1) % facet.vertices.size()]),
                        facet.normal});
    }
  }
  start_point_tree_ = BoxTree(std::move(start_points));
}

std::uint32_t FacetSums::add_incident_directions(const Vec3& point, std::vector<Vec3>& directions) const {
  std::uint32_t first_index = ~0U;
  start_point_tree_.for_each_overlapping(get_tolerance_box(point), [&](std::uint32_t i) {
    first_index = std::min(first_index, i);
    for (const Vec3& direction : {edges_[i].edge_direction, edges_[i].previous_edge_direction}) {
      const auto is_duplicate = [&](const Vec3& existing) { return glm::dot(existing, direction) > 1 - 1e-14; };
      if (direction != Vec3(0) && std::ranges::none_of(directions, is_duplicate)) directions.push_back(direction);
    }
  });
  return first_index;
}

std::optional<std::uint32_t> FacetSums::find_opposite_edge(const Vec3& from, const Vec3& to) const {
  std::optional<std::uint32_t> index;
  start_point_tree_.for_each_overlapping(get_tolerance_box(to), [&](std::uint32_t i) {
    if (edges_[i].edge_direction != Vec3(0) && boxes_overlap(get_tolerance_box(from), get_tolerance_box(edges_[i].to)))
      index = i;
  });
  return index;
}

ShapePtr FacetSums::compute_sum(const Facet& facet, const ConvexVertices& convex_operand) const {
  const Vec3 support_point =
      std::ranges::max(convex_operand.vertices, {}, [&](const Vec3& vertex) { return glm::dot(vertex, facet.normal); });
  std::vector<Vec3> sums;
  std::vector<Vec3> directions;
  const std::size_t n = facet.vertices.size();
  for (std::size_t i = 0; i < n; ++i) {
    const Vec3& current = facet.vertices[i];
    const Vec3& next = facet.vertices[(i + 1) % n];
    const std::size_t edge_index = first_edge_indices_[&facet - boundary_.data()] + i;
    sums.insert(sums.end(), {current + convex_operand.center, current + support_point});
    directions.clear();
    const bool is_first_at_vertex = add_incident_directions(current, directions) == edge_index;
    if (has_t_junctions_) directions.push_back(-facet.normal);
    if ((is_first_at_vertex || has_t_junctions_) && !is_polar_cone_trivial(directions)) {
      convex_operand.for_each_support_candidate(directions,
                                                [&](const Vec3& vertex) { sums.push_back(current + vertex); });
    }

    const std::optional<std::uint32_t> opposite = find_opposite_edge(current, next);
    const bool is_paired = opposite && edges_[edge_index].edge_direction != Vec3(0);
    if (next == current || (is_paired && *opposite < edge_index)) continue;
    const Vec3 edge_direction = glm::normalize(next - current);
    const Vec3 inward = glm::cross(facet.normal, edge_direction);
    const Vec3 adjacent = opposite ? glm::cross(edges_[*opposite].normal, edges_[*opposite].edge_direction) : inward;
    const bool is_flat_or_concave = glm::dot(adjacent, facet.normal) > -1e-9 && glm::dot(adjacent, inward) < 0.999;
    if (is_flat_or_concave) continue;
    // The bisector tells the two sides of a nearly flat edge apart. Without a pair, each facet adds its own side.
    directions = {edge_direction, -edge_direction, inward, adjacent,
                  is_paired ? -(facet.normal + edges_[*opposite].normal) / 2.0 : -facet.normal};
    convex_operand.for_each_support_candidate(
        directions, [&](const Vec3& vertex) { sums.insert(sums.end(), {current + vertex, next + vertex}); });
  }
  return compute_convex_hull(sums);
}

}  // namespace kerf
