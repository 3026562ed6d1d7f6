// Boundary evaluation. The boundary of a Boolean consists of the parts of each operand's boundary that are inside or
// outside the other operand, as the operation requires. Each facet is classified independently against the CSG tree, so
// an error in one facet does not affect another.
#include <algorithm>
#include <iterator>
#include <utility>

#include "math/box_planes.h"
#include "solid/boundary/csg_node.h"
#include "support/parallel.h"

namespace kerf {
namespace {

void append_facets(Facets& destination, Facets&& source) {
  if (destination.empty()) return destination.swap(source);
  std::ranges::move(source, std::back_inserter(destination));
}

Containment partition_facet(const Facet& facet, const Box& bounds, const CsgNode& node, CoplanarQuery& query,
                            FacetPartition& parts);

/// Moves `facet`, or its parts, to the sides of `result` on which they lie relative to `node`.
void distribute_facet(Facet&& facet, const CsgNode& node, CoplanarQuery& query, FacetPartition& result) {
  FacetPartition parts;
  const Containment containment =
      partition_facet(facet, facet.compute_bounds().expand_by(Vec3(query.tolerance)), node, query, parts);
  if (containment != Containment::kSplit)
    return (containment == Containment::kInside ? result.inside : result.outside).push_back(std::move(facet));
  append_facets(result.inside, std::move(parts.inside));
  append_facets(result.outside, std::move(parts.outside));
}

/// Like `partition_facet`, for a Boolean `node`. The parts may all be on one side.
Containment partition_by_operands(const Facet& facet, const Box& bounds, const CsgNode& node, CoplanarQuery& query,
                                  FacetPartition& parts) {
  const bool is_union = node.operation == Boolean::kUnion;
  const auto complement_if_subtracted = [&] {
    if (node.operation == Boolean::kDifference) std::swap(parts.inside, parts.outside);
  };
  const Containment left = partition_facet(facet, bounds, *node.left, query, parts);
  if (left == (is_union ? Containment::kInside : Containment::kOutside)) return left;
  if (left != Containment::kSplit) {
    const Containment right = partition_facet(facet, bounds, *node.right, query, parts);
    complement_if_subtracted();
    if (right == Containment::kSplit || node.operation != Boolean::kDifference) return right;
    return right == Containment::kInside ? Containment::kOutside : Containment::kInside;
  }
  Facets undecided = std::exchange(is_union ? parts.outside : parts.inside, {});
  complement_if_subtracted();
  for (Facet& part : undecided) distribute_facet(std::move(part), *node.right, query, parts);
  complement_if_subtracted();
  return Containment::kSplit;
}

/// Classifies `facet`, which lies within `bounds`. Fills the empty `parts` only if it has parts on both sides of
/// `node`.
Containment partition_facet(const Facet& facet, const Box& bounds, const CsgNode& node, CoplanarQuery& query,
                            FacetPartition& parts) {
  if (!boxes_overlap(bounds, node.bounds)) return Containment::kOutside;
  const Containment containment = node.leaf ? node.leaf->partition_facet(facet, query, parts)
                                            : partition_by_operands(facet, bounds, node, query, parts);
  if (containment != Containment::kSplit || (!parts.inside.empty() && !parts.outside.empty())) return containment;
  return std::exchange(parts, {}).inside.empty() ? Containment::kOutside : Containment::kInside;
}

/// Returns the parts of `facets` on `selected_side` of `node`. A coplanar part is classified by the space on
/// `initial_query.side` of it. If `require_both_sides` is true, the space on its other side must be selected too, which
/// assigns a surface that two operands share to the first.
Facets filter_facets(Facets facets, const CsgNode& node, Facets FacetPartition::* selected_side,
                     const CoplanarQuery& initial_query, bool require_both_sides) {
  std::vector<Facets> results(facets.size());
  const auto filter_facet = [&](std::size_t i) {
    CoplanarQuery query = initial_query;
    FacetPartition partition;
    distribute_facet(std::move(facets[i]), node, query, partition);
    if (require_both_sides && query.has_coplanar_contact) {
      query.side = -query.side;
      FacetPartition first_partition = std::exchange(partition, {});
      for (Facet& part : first_partition.*selected_side) distribute_facet(std::move(part), node, query, partition);
    }
    results[i] = std::move(partition.*selected_side);
  };
  parallel_for_index(facets.size(), filter_facet, 16);
  Facets selected_facets;
  for (Facets& facet_parts : results) append_facets(selected_facets, std::move(facet_parts));
  return selected_facets;
}

/// Returns the parts of the faces of `shape` that are inside `box`.
Facets extract_clipped_facets(const TransformedShape& shape, const Box& box, double tolerance) {
  Mesh mesh = shape.compute_mesh();
  std::erase_if(mesh.triangles, [&](const Triangle& triangle) {
    Box triangle_bounds;
    for (const std::uint32_t index : triangle) triangle_bounds.add(mesh.vertices[index]);
    return !boxes_overlap(triangle_bounds, box);
  });
  Facets facets = extract_facets(mesh);
  for (const Plane& plane : get_box_planes(box)) {
    std::erase_if(facets,
                  [&](const Facet& facet) { return classify_facet(facet, plane, tolerance) == PlaneSide::kFront; });
    for (Facet& facet : facets) {
      if (classify_facet(facet, plane, tolerance) == PlaneSide::kSpanning) split_facet(facet, plane, tolerance);
    }
  }
  return facets;
}

/// Returns the boundary of `node`, whose leaves have the faces `get_facets(leaf)`. May omit facets that are entirely
/// outside `clip_bounds`.
template <class GetFacets>
Facets evaluate_boundary(const CsgNode& node, Box clip_bounds, double tolerance, const GetFacets& get_facets) {
  clip_bounds = clip_bounds.intersect_with(node.bounds.expand_by(Vec3(tolerance)));
  if (clip_bounds.empty()) return {};
  if (node.leaf) {
    Facets facets = get_facets(*node.leaf);
    std::erase_if(facets, [&](const Facet& facet) { return !boxes_overlap(facet.compute_bounds(), clip_bounds); });
    return facets;
  }
  const bool is_union = node.operation == Boolean::kUnion;
  const bool is_intersection = node.operation == Boolean::kIntersection;
  Facets left;
  Facets right;
  parallel_invoke(
      [&] {
        left = filter_facets(evaluate_boundary(*node.left, clip_bounds, tolerance, get_facets), *node.right,
                             is_intersection ? &FacetPartition::inside : &FacetPartition::outside,
                             {is_union ? 1.0 : -1.0, tolerance}, false);
      },
      [&] {
        right = filter_facets(evaluate_boundary(*node.right, clip_bounds, tolerance, get_facets), *node.left,
                              is_union ? &FacetPartition::outside : &FacetPartition::inside, {1, tolerance}, true);
      });
  if (node.operation == Boolean::kDifference) {
    for (Facet& facet : right) {
      std::ranges::reverse(facet.vertices);
      facet.normal = -facet.normal;
    }
  }
  append_facets(left, std::move(right));
  return left;
}

}  // namespace

Facets compute_boundary(const CsgNode& node) {
  return compute_boundary(node, node.get_tolerance());
}

Facets compute_boundary(const CsgNode& node, double tolerance) {
  return evaluate_boundary(node, Box::make_infinite(), tolerance,
                           [](const TransformedShape& leaf) { return extract_facets(leaf.compute_mesh()); });
}

Facets compute_boundary_in_box(const CsgNode& node, const Box& box) {
  const double tolerance = node.get_tolerance();
  // With this margin, a facet that reaches `box` is not clipped to a sliver that is thinner than the tolerance.
  const Box clip_box = box.expand_by(Vec3(16 * tolerance));
  return evaluate_boundary(node, box.expand_by(Vec3(tolerance)), tolerance, [&](const TransformedShape& leaf) {
    return extract_clipped_facets(leaf, clip_box, tolerance);
  });
}

}  // namespace kerf
