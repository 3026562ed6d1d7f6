// Minkowski sums distribute over unions, and the sum of two convex sets is the convex hull of the sums of their
// vertices. The sum of a non-convex solid and a convex operand is the union of one translated copy of the solid and the
// sum of the operand with each facet.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <format>
#include <utility>

#include "mesh/convex_hull.h"
#include "mesh/mesh.h"
#include "solid/boundary/convex_pieces.h"
#include "solid/boundary/convex_vertices.h"
#include "solid/boundary/csg_node.h"
#include "solid/boundary/facet_sums.h"
#include "solid/boundary/operations.h"
#include "support/memory/memory_budget.h"
#include "support/parallel.h"
#include "support/size_limits.h"

namespace kerf {
namespace {

void check_sum_size(double pair_count, double vertex_count) {
  check_pair_count(pair_count);
  check_element_count(vertex_count, kBytesPerVertex, "vertices of convex pieces");
}

SolidPtr compute_convex_sum(const ConvexVertices& a, const ConvexVertices& b) {
  if (a.vertices.size() > b.vertices.size()) return compute_convex_sum(b, a);
  std::vector<Vec3> sums;
  for (std::size_t i = 0; i < a.vertices.size(); ++i) {
    b.for_each_support_candidate(a.get_edge_directions(i),
                                 [&](const Vec3& vertex) { sums.push_back(a.vertices[i] + vertex); });
  }
  return make_solid(compute_convex_hull(sums));
}

/// An operand of a sum, as a union of convex and concave parts.
struct Operand {
  struct ConcavePart {
    SolidPtr solid;
    Facets facets;
    double tolerance;
    bool is_mesh;
  };

  explicit Operand(const SolidPtr& solid) {
    for (const CsgNodePtr& part : build_union_operands(solid)) {
      if (part->leaf && part->leaf->get_shape()->is_convex()) {
        Mesh mesh = part->leaf->compute_mesh();
        weld_vertices(mesh);
        if (!mesh.triangles.empty()) convex_parts.emplace_back(mesh);
        continue;
      }
      Facets facets = compute_boundary(*part);
      if (const ShapePtr hull = to_convex_shape(facets, part->get_tolerance())) {
        convex_parts.emplace_back(hull->mesh);
      } else if (!facets.empty()) {
        concave_parts.push_back({part->to_solid(), std::move(facets), part->get_tolerance(), part->leaf != nullptr});
      }
    }
  }

  void decompose_concave_parts() {
    for (ConcavePart& part : std::exchange(concave_parts, {})) {
      for (const ShapePtr& piece : decompose_into_convex_pieces(std::move(part.facets), part.tolerance)) {
        convex_parts.emplace_back(piece->mesh);
      }
    }
  }
  bool empty() const { return convex_parts.empty() && concave_parts.empty(); }
  double count_facets() const {
    double count = 0;
    for (const ConcavePart& part : concave_parts) count += part.facets.size();
    return count;
  }
  double count_vertices() const {
    double count = 0;
    for (const ConvexVertices& part : convex_parts) count += part.vertices.size();
    return count;
  }

  std::vector<ConvexVertices> convex_parts;
  std::vector<ConcavePart> concave_parts;
};

}  // namespace

void check_pair_count(double pair_count) {
  constexpr int kMaxPairCount = 200'000;
  check_limit(pair_count, kMaxPairCount, "pairs of convex pieces");
}

SolidPtr compute_minkowski_sum(const SolidPtr& first, const SolidPtr& second) {
  Operand base_operand(first);
  Operand decomposed_operand(second);
  if (base_operand.empty() || decomposed_operand.empty())
    return strip_attributes(base_operand.empty() ? second : first);
  if (base_operand.count_facets() < decomposed_operand.count_facets()) std::swap(base_operand, decomposed_operand);
  check_sum_size(base_operand.count_facets() * decomposed_operand.count_facets() / 10, 0);
  decomposed_operand.decompose_concave_parts();
  const double piece_count = base_operand.convex_parts.size() + base_operand.count_facets();
  check_sum_size(piece_count * decomposed_operand.convex_parts.size(),
                 base_operand.convex_parts.size() * decomposed_operand.count_vertices() +
                     base_operand.count_vertices() * decomposed_operand.convex_parts.size());

  std::vector<SolidPtr> sums;
  // A facet needs only a part of the convex operand, which is not known in advance.
  std::atomic<std::size_t> facet_vertex_count = 0;
  const auto add_pairwise_sums = [&](const auto& items, auto compute_pair_sum) {
    const std::size_t first_index = sums.size();
    sums.resize(first_index + items.size() * decomposed_operand.convex_parts.size());
    parallel_for_index(sums.size() - first_index, [&](std::size_t i) {
      sums[first_index + i] =
          compute_pair_sum(items[i % items.size()], decomposed_operand.convex_parts[i / items.size()]);
    });
  };
  add_pairwise_sums(base_operand.convex_parts, compute_convex_sum);
  for (const Operand::ConcavePart& part : base_operand.concave_parts) {
    const FacetSums facet_sums(part.facets, part.tolerance, part.is_mesh);
    add_pairwise_sums(part.facets, [&](const Facet& facet, const ConvexVertices& piece) {
      const ShapePtr sum = facet_sums.compute_sum(facet, piece);
      if (sum) check_sum_size(0, facet_vertex_count += sum->mesh.vertices.size());
      return make_solid(sum);
    });
    for (const ConvexVertices& piece : decomposed_operand.convex_parts)
      sums.push_back(apply_transform({.translation = piece.center}, part.solid));
  }
  return combine_operands(Boolean::kUnion, std::move(sums));
}

}  // namespace kerf
