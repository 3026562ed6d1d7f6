// The 2D Minkowski sum, as the union of the pairwise sums of the operands' convex pieces.
#include <algorithm>

#include "polygon/triangulate.h"
#include "solid/boundary/facet.h"
#include "solid/boundary/operations.h"
#include "support/parallel.h"

namespace kerf {
namespace {

std::vector<Contour> decompose_into_convex_pieces(const PolygonSet& polygons) {
  if (polygons.is_convex()) return polygons.contours;
  const auto [points, ring_ends] = to_ring_list(polygons);
  Mesh mesh{.triangles = triangulate_rings(points, ring_ends)};
  for (const Vec2& point : points) mesh.vertices.emplace_back(point, 0);
  std::vector<Contour> pieces;
  for (const Facet& facet : extract_facets(mesh)) pieces.emplace_back(facet.vertices.begin(), facet.vertices.end());
  return pieces;
}

}  // namespace

PolygonSet compute_minkowski_sum(PolygonSet first, PolygonSet second) {
  const std::vector<Contour> first_pieces = decompose_into_convex_pieces(simplify_polygons(std::move(first)));
  const std::vector<Contour> second_pieces = decompose_into_convex_pieces(simplify_polygons(std::move(second)));
  check_pair_count(static_cast<double>(first_pieces.size() * second_pieces.size()));
  std::vector<PolygonSet> sums(first_pieces.size() * second_pieces.size());
  parallel_for_index(sums.size(), [&](std::size_t i) {
    // Merges the edges of both polygons in order of polar angle, starting from their lowest vertices.
    const Contour& a = first_pieces[i % first_pieces.size()];
    const Contour& b = second_pieces[i / first_pieces.size()];
    const auto find_lowest_vertex = [](const Contour& contour) {
      return std::ranges::min_element(contour, {}, [](const Vec2& p) { return std::pair(p.y, p.x); }) - contour.begin();
    };
    const std::size_t start_a = find_lowest_vertex(a);
    const std::size_t start_b = find_lowest_vertex(b);
    const auto get_vertex_a = [&](std::size_t k) { return a[(start_a + k) % a.size()]; };
    const auto get_vertex_b = [&](std::size_t k) { return b[(start_b + k) % b.size()]; };
    std::vector<Vec2> points;
    for (std::size_t j = 0, k = 0; j < a.size() || k < b.size();) {
      points.push_back(get_vertex_a(j) + get_vertex_b(k));
      const bool is_next_edge_from_a =
          k == b.size() ||
          (j < a.size() && cross(get_vertex_a(j + 1) - get_vertex_a(j), get_vertex_b(k + 1) - get_vertex_b(k)) >= 0);
      ++(is_next_edge_from_a ? j : k);
    }
    sums[i] = compute_convex_hull(std::move(points));
  });
  return combine_operands(Boolean::kUnion, std::move(sums));
}

}  // namespace kerf
