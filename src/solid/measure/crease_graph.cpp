#include "solid/measure/crease_graph.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "math/box_tree.h"
#include "support/deadline.h"

namespace kerf {
namespace {

/// One facet's side of an edge. `ends` are vertex indices in ascending order.
struct FacetEdge {
  std::array<std::uint32_t, 2> ends;
  const Facet* facet;
};

FacetEdge make_facet_edge(std::uint32_t a, std::uint32_t b, const Facet* facet) {
  return {{std::min(a, b), std::max(a, b)}, facet};
}

double compute_segment_distance(const Vec3& point, const Vec3& from, const Vec3& to) {
  const double fraction = glm::dot(point - from, to - from) / glm::dot(to - from, to - from);
  return glm::distance(point, glm::mix(from, to, std::clamp(fraction, 0.0, 1.0)));
}

BoxTree build_point_tree(const std::vector<Vec3>& points, const std::vector<std::uint32_t>& indices) {
  std::vector<BoxTree::Item> items;
  items.reserve(indices.size());
  for (const std::uint32_t index : indices) items.push_back({{points[index], points[index]}, index});
  return BoxTree(std::move(items));
}

/// Fills `vertices` with the distinct vertices of `facets`, and returns the edges of all facets.
std::vector<FacetEdge> weld_facets(const Facets& facets, double tolerance, std::vector<Vec3>& vertices) {
  std::vector<Vec3> points;
  for (const Facet& facet : facets) points.insert(points.end(), facet.vertices.begin(), facet.vertices.end());
  std::vector<std::uint32_t> vertex_indices(points.size());
  std::iota(vertex_indices.begin(), vertex_indices.end(), 0);
  const BoxTree tree = build_point_tree(points, vertex_indices);
  std::ranges::fill(vertex_indices, kNoIndex);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (vertex_indices[i] != kNoIndex) continue;
    tree.for_each_overlapping(Box{points[i], points[i]}.expand_by(Vec3(tolerance)), [&](std::uint32_t index) {
      vertex_indices[index] = std::min(vertex_indices[index], static_cast<std::uint32_t>(vertices.size()));
    });
    vertices.push_back(points[i]);
  }
  std::vector<FacetEdge> edges;
  const std::uint32_t* ring = vertex_indices.data();
  for (const Facet& facet : facets) {
    const std::size_t size = facet.vertices.size();
    for (std::size_t k = 0; k < size; ++k) {
      if (ring[k] != ring[(k + 1) % size]) edges.push_back(make_facet_edge(ring[k], ring[(k + 1) % size], &facet));
    }
    ring += size;
  }
  return edges;
}

/// Groups `edges` by their ends, and appends the creases among them to `graph`. Returns the edges that have no twin.
std::vector<FacetEdge> match_edges(std::vector<FacetEdge> edges, CreaseGraph& graph) {
  std::ranges::sort(edges, {}, &FacetEdge::ends);
  std::vector<FacetEdge> unmatched_edges;
  for (auto first = edges.begin(); first != edges.end();) {
    const auto last = std::find_if(first, edges.end(), [&](const FacetEdge& edge) { return edge.ends != first->ends; });
    const auto forms_crease = [&](const FacetEdge& edge) {
      return glm::dot(edge.facet->normal, first->facet->normal) < kCreaseCosine;
    };
    if (std::any_of(first, last, forms_crease)) {
      graph.edges.push_back(first->ends);
    } else if ((last - first) % 2 != 0) {
      unmatched_edges.insert(unmatched_edges.end(), first, last);
    }
    first = last;
  }
  return unmatched_edges;
}

/// Splits each edge at the ends of other edges that lie on it.
std::vector<FacetEdge> split_at_t_junctions(const std::vector<FacetEdge>& edges, const std::vector<Vec3>& vertices,
                                            double tolerance) {
  std::vector<std::uint32_t> ends;
  for (const FacetEdge& edge : edges) ends.insert(ends.end(), edge.ends.begin(), edge.ends.end());
  std::ranges::sort(ends);
  ends.erase(std::ranges::unique(ends).begin(), ends.end());
  const BoxTree tree = build_point_tree(vertices, ends);

  std::vector<FacetEdge> pieces;
  std::vector<std::pair<double, std::uint32_t>> junctions;
  for (const FacetEdge& edge : edges) {
    check_deadline();
    const Vec3& from = vertices[edge.ends[0]];
    const Vec3& to = vertices[edge.ends[1]];
    const Box bounds{glm::min(from, to), glm::max(from, to)};
    junctions.clear();
    tree.for_each_overlapping(bounds.expand_by(Vec3(tolerance)), [&](std::uint32_t index) {
      if (compute_segment_distance(vertices[index], from, to) < tolerance)
        junctions.emplace_back(glm::dot(vertices[index] - from, to - from), index);
    });
    std::ranges::sort(junctions);
    for (std::size_t i = 1; i < junctions.size(); ++i)
      pieces.push_back(make_facet_edge(junctions[i - 1].second, junctions[i].second, edge.facet));
  }
  return pieces;
}

void index_incident_edges(CreaseGraph& graph) {
  graph.incident_edges.assign(graph.vertices.size(), {});
  for (std::uint32_t edge = 0; edge < graph.edges.size(); ++edge) {
    for (const std::uint32_t vertex : graph.edges[edge]) graph.incident_edges[vertex].push_back(edge);
  }
}

/// Joins the two edges of each vertex that only subdivides a straight crease.
void merge_collinear_edges(CreaseGraph& graph, double tolerance) {
  // The joints of a finely divided curve may be within the tolerance of their chords, but turn by more than this.
  constexpr double kMaxTurnRadians = 1e-3;
  for (std::uint32_t vertex = 0; vertex < graph.vertices.size(); ++vertex) {
    if (graph.incident_edges[vertex].size() != 2) continue;
    const std::uint32_t kept_edge = graph.incident_edges[vertex][0];
    const std::uint32_t removed_edge = graph.incident_edges[vertex][1];
    const std::array ends{graph.get_opposite_vertex(kept_edge, vertex),
                          graph.get_opposite_vertex(removed_edge, vertex)};
    const Vec3& point = graph.vertices[vertex];
    const double deviation = compute_segment_distance(point, graph.vertices[ends[0]], graph.vertices[ends[1]]);
    const double min_length =
        std::min(glm::distance(point, graph.vertices[ends[0]]), glm::distance(point, graph.vertices[ends[1]]));
    if (!(deviation < tolerance) || (min_length > 10 * tolerance && deviation > kMaxTurnRadians * min_length)) continue;
    graph.edges[kept_edge] = ends;
    graph.edges[removed_edge] = {kNoIndex, kNoIndex};
    std::ranges::replace(graph.incident_edges[ends[1]], removed_edge, kept_edge);
  }
  std::erase(graph.edges, std::array{kNoIndex, kNoIndex});
}

}  // namespace

CreaseGraph build_crease_graph(const Facets& facets, double tolerance) {
  CreaseGraph graph;
  const std::vector<FacetEdge> unmatched_edges = match_edges(weld_facets(facets, tolerance, graph.vertices), graph);
  match_edges(split_at_t_junctions(unmatched_edges, graph.vertices, tolerance), graph);
  std::ranges::sort(graph.edges);
  graph.edges.erase(std::ranges::unique(graph.edges).begin(), graph.edges.end());
  index_incident_edges(graph);
  merge_collinear_edges(graph, tolerance);
  index_incident_edges(graph);
  return graph;
}

}  // namespace kerf
