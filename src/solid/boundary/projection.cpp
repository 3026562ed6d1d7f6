// The projection of a solid onto the plane z = 0, and its cross-section in that plane.
#include <algorithm>
#include <cmath>
#include <iterator>

#include "mesh/clamp_mesh.h"
#include "solid/boundary/cells.h"
#include "solid/boundary/operations.h"
#include "support/parallel.h"

namespace kerf {
namespace {

struct DirectedEdge {
  Vec2 from;
  Vec2 to;
};

/// Returns the area that `edges` enclose. Each point must have equal in-degree and out-degree.
PolygonSet fill_edge_loops(std::vector<DirectedEdge> edges) {
  std::ranges::sort(edges, is_lexicographically_less, &DirectedEdge::from);
  std::vector<bool> visited(edges.size());
  std::vector<Contour> contours;
  for (std::size_t first = 0; first < edges.size(); ++first) {
    if (visited[first]) continue;
    Contour& contour = contours.emplace_back();
    for (std::size_t i = first; i < edges.size() && !visited[i];) {
      visited[i] = true;
      contour.push_back(edges[i].from);
      const Vec2 end = edges[i].to;
      i = std::ranges::lower_bound(edges, end, is_lexicographically_less, &DirectedEdge::from) - edges.begin();
      while (i < edges.size() && visited[i] && edges[i].from == end) ++i;
      if (i < edges.size() && edges[i].from != end) break;
    }
  }
  return fill_contours(std::move(contours), FillRule::kNonZero);
}

/// Projects the upward faces of a closed mesh, or all faces of an open one. Shared edges cancel, which leaves the
/// silhouette.
PolygonSet project_mesh(const Mesh& mesh, bool is_closed) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> forward_edges;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> backward_edges;
  for (auto triangle : mesh.triangles) {
    const auto get_projected_vertex = [&](int k) { return Vec2(mesh.vertices[triangle[k]]); };
    if (cross(get_projected_vertex(1) - get_projected_vertex(0), get_projected_vertex(2) - get_projected_vertex(0)) <
        0) {
      if (is_closed) continue;
      std::swap(triangle[1], triangle[2]);
    }
    for (int k = 0; k < 3; ++k) {
      const std::uint32_t from = triangle[k];
      const std::uint32_t to = triangle[(k + 1) % 3];
      (from < to ? forward_edges : backward_edges).emplace_back(std::minmax(from, to));
    }
  }
  std::ranges::sort(forward_edges);
  std::ranges::sort(backward_edges);
  std::vector<DirectedEdge> edges;
  for (const bool is_forward : {true, false}) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> unmatched;
    std::ranges::set_difference(is_forward ? forward_edges : backward_edges,
                                is_forward ? backward_edges : forward_edges, std::back_inserter(unmatched));
    for (const auto& [low, high] : unmatched) {
      edges.push_back({mesh.vertices[is_forward ? low : high], mesh.vertices[is_forward ? high : low]});
    }
  }
  return fill_edge_loops(std::move(edges));
}

/// Returns the union of the projections of the upward `facets`, each dilated by `margin`.
PolygonSet project_facets(const Facets& facets, double margin) {
  std::vector<PolygonSet> projected_facets;
  for (const Facet& facet : facets) {
    if (facet.normal.z < 1e-9) continue;
    std::vector<Vec2> points;
    for (const Vec3& vertex : facet.vertices) {
      for (const Vec2 direction : {Vec2(1, 0), Vec2(0, 1), Vec2(-1, 0), Vec2(0, -1)})
        points.push_back(Vec2(vertex) + direction * margin);
    }
    projected_facets.push_back(compute_convex_hull(std::move(points)));
  }
  return combine_operands(Boolean::kUnion, std::move(projected_facets));
}

PolygonSet project_node(const CsgNode& part) {
  if (part.leaf) {
    const Mesh mesh = part.leaf->compute_mesh();
    if (part.leaf->get_shape()->is_convex())
      return compute_convex_hull(std::vector<Vec2>(mesh.vertices.begin(), mesh.vertices.end()));
    return project_mesh(mesh, part.leaf->get_shape()->is_closed);
  }
  // Facets meet only to within the tolerance, so each is dilated by `margin`, and their union is eroded by `margin`.
  const double margin = 2 * part.get_tolerance();
  // Working cell by cell keeps the facets short and few, and the time linear in the number of leaves.
  constexpr std::size_t kMaxLeafCount = 200;
  const std::vector<Box> boxes = subdivide_bounds(part, kMaxLeafCount);
  std::vector<PolygonSet> projections(boxes.size());
  parallel_for_index(boxes.size(), [&](std::size_t i) {
    projections[i] = project_facets(compute_boundary_in_box(part, boxes[i]), margin);
  });
  return remove_collinear_vertices(
      offset_polygons(combine_operands(Boolean::kUnion, std::move(projections)), -margin, JoinStyle::kChamfer, 4),
      2 * margin);
}

/// Returns the cross-section just above z = 0 if `query.side` is 1, and just below it if `query.side` is -1. It is
/// exact only within `box`.
PolygonSet compute_node_section(const CsgNode& node, const Box& box, CoplanarQuery& query) {
  if (node.bounds.low.z > query.tolerance || node.bounds.high.z < -query.tolerance) return {};
  if (!node.leaf) {
    std::vector<PolygonSet> operands;
    operands.push_back(compute_node_section(*node.left, box, query));
    if (node.operation != Boolean::kUnion && operands.front().empty()) return {};
    operands.push_back(compute_node_section(*node.right, box, query));
    return combine_operands(node.operation, std::move(operands));
  }
  Mesh mesh = node.leaf->compute_mesh();
  // A section is rounded to a grid that follows from its size.
  constexpr double kMaxSizeRatio = 1000;
  if (glm::length(node.bounds.size()) > kMaxSizeRatio * glm::length(box.size()))
    mesh = clamp_mesh(std::move(mesh), box);
  for (Vec3& vertex : mesh.vertices) {
    vertex.z = std::abs(vertex.z) <= query.tolerance ? 0 : vertex.z * query.side;
    query.has_coplanar_contact |= vertex.z == 0;
  }
  const auto intersect_edge = [](const Vec3& low, const Vec3& high) {
    return glm::mix(low, high, low.z / (low.z - high.z));
  };
  std::vector<DirectedEdge> edges;
  for (const auto& triangle : mesh.triangles) {
    DirectedEdge edge{};
    for (int k = 0; k < 3; ++k) {
      const Vec3& a = mesh.vertices[triangle[k]];
      const Vec3& b = mesh.vertices[triangle[(k + 1) % 3]];
      if (a.z > 0 && b.z <= 0) edge.from = intersect_edge(b, a);
      if (a.z <= 0 && b.z > 0) edge.to = intersect_edge(a, b);
    }
    if (edge.from != edge.to) edges.push_back(edge);
  }
  return fill_edge_loops(std::move(edges));
}

/// Returns the results of calling `project`, in parallel, on each union operand of `solid`.
template <class Project>
auto transform_union_operands(const SolidPtr& solid, Project project) {
  const std::vector<CsgNodePtr> parts = build_union_operands(solid);
  std::vector<decltype(project(*parts.front()))> results(parts.size());
  parallel_for_index(parts.size(), [&](std::size_t i) { results[i] = project(*parts[i]); });
  return results;
}

}  // namespace

PolygonSet project_to_xy(const SolidPtr& solid) {
  return combine_operands(Boolean::kUnion, transform_union_operands(solid, project_node));
}

PolygonSet compute_section(const SolidPtr& solid) {
  return combine_operands(Boolean::kUnion, transform_union_operands(solid, [](const CsgNode& part) {
                            CoplanarQuery query{1, part.get_tolerance() / 100};
                            const Box box = part.bounds.expand_by(Vec3(glm::length(part.bounds.size())));
                            PolygonSet polygons = compute_node_section(part, box, query);
                            query.side = -1;
                            if (query.has_coplanar_contact) polygons.add(compute_node_section(part, box, query));
                            return polygons;
                          }));
}

}  // namespace kerf
