#include <algorithm>
#include <cmath>

#include "kerf/measure.h"
#include "math/points.h"
#include "solid/measure/circles.h"
#include "solid/measure/local_boundary.h"

namespace kerf {
namespace {

/// The joints of a circle with more sides are artifacts of its tessellation, whereas a hexagon's are intended.
constexpr int kMaxPolygonSideCount = 6;

/// Returns a bit for each side of the region that `point` lies on.
unsigned find_region_sides(const LocalBoundary& boundary, const Vec3& point) {
  unsigned side_mask = 0;
  for (int axis = 0; boundary.region && axis < 3; ++axis) {
    if (point[axis] < boundary.region->low[axis] + boundary.tolerance) side_mask |= 1U << axis;
    if (point[axis] > boundary.region->high[axis] - boundary.tolerance) side_mask |= 8U << axis;
  }
  return side_mask;
}

/// Returns whether the edges of `vertex` meet at a corner, as opposed to a joint of a tessellated curve.
bool is_corner(const CreaseGraph& graph, std::uint32_t vertex, const std::vector<const CircleChain*>& chains_by_edge) {
  const std::vector<std::uint32_t>& edges = graph.incident_edges[vertex];
  bool is_arc_end = false;
  for (const std::uint32_t edge : edges) {
    const CircleChain* chain = chains_by_edge[edge];
    if (chain == nullptr) continue;
    if (std::ranges::count_if(edges, [&](std::uint32_t other) { return chains_by_edge[other] == chain; }) == 2)
      return chain->circle.side_count <= kMaxPolygonSideCount;
    is_arc_end = true;
  }
  if (is_arc_end || edges.size() != 2) return !edges.empty();
  const auto get_direction = [&](std::uint32_t edge) {
    return glm::normalize(graph.vertices[graph.get_opposite_vertex(edge, vertex)] - graph.vertices[vertex]);
  };
  return -glm::dot(get_direction(edges[0]), get_direction(edges[1])) < kCreaseCosine;
}

void add_crease_features(const LocalBoundary& boundary, Features& features) {
  const CreaseGraph graph = build_crease_graph(boundary.facets, boundary.tolerance);
  const auto get_region_sides = [&](std::uint32_t vertex) {
    return find_region_sides(boundary, graph.vertices[vertex]);
  };
  const auto is_on_region_side = [&](std::uint32_t edge) {
    return (get_region_sides(graph.edges[edge][0]) & get_region_sides(graph.edges[edge][1])) != 0;
  };
  std::vector<CircleChain> chains = find_circles(graph, boundary.tolerance);
  std::erase_if(chains, [&](const CircleChain& chain) { return is_on_region_side(chain.edges.front()); });
  std::vector<const CircleChain*> chains_by_edge(graph.edges.size());
  for (const CircleChain& chain : chains) {
    features.circles.push_back(chain.circle);
    for (const std::uint32_t edge : chain.edges) chains_by_edge[edge] = &chain;
  }
  for (std::uint32_t edge = 0; edge < graph.edges.size(); ++edge) {
    if (is_on_region_side(edge)) continue;
    const auto [from, to] = graph.edges[edge];
    const CircleChain* chain = chains_by_edge[edge];
    features.edges.push_back({to_point(graph.vertices[from]), to_point(graph.vertices[to]),
                              chain != nullptr ? std::optional(static_cast<int>(chain - chains.data())) : std::nullopt,
                              (get_region_sides(from) | get_region_sides(to)) != 0});
  }
  for (std::uint32_t vertex = 0; vertex < graph.vertices.size(); ++vertex) {
    if (get_region_sides(vertex) == 0 && is_corner(graph, vertex, chains_by_edge))
      features.vertices.push_back(to_point(graph.vertices[vertex]));
  }
}

/// Returns whether the orthogonal projection of `point` is within `margin` of every side of `polygon`, or inside it.
bool contains_projection(const FacePolygon& polygon, const Vec3& point, double margin) {
  Vec3 previous = to_vec3(polygon.vertices.back());
  for (const Point& vertex : polygon.vertices) {
    const Vec3 side = to_vec3(vertex) - previous;
    if (glm::dot(glm::cross(side, point - previous), to_vec3(polygon.normal)) < -margin * glm::length(side))
      return false;
    previous = to_vec3(vertex);
  }
  return true;
}

}  // namespace

std::optional<SurfacePoint> Features::project_to_surface(const Point& point, double max_distance) const {
  // Closes the gaps between adjacent polygons.
  const double margin = max_distance / 1000;
  std::optional<SurfacePoint> nearest;
  for (const FacePolygon& polygon : polygons) {
    const Vec3 normal = to_vec3(polygon.normal);
    const double height = glm::dot(normal, to_vec3(point) - to_vec3(polygon.vertices.front()));
    if (std::abs(height) > max_distance || !contains_projection(polygon, to_vec3(point), margin)) continue;
    max_distance = std::abs(height);
    nearest = {to_point(to_vec3(point) - height * normal), polygon.normal};
  }
  return nearest;
}

Features find_features(const Solid& solid, const FeatureOptions& options) {
  const LocalBoundary boundary = compute_local_boundary(solid, options);
  Features features;
  if (boundary.region) features.region = Bounds{to_point(boundary.region->low), to_point(boundary.region->high)};
  add_crease_features(boundary, features);
  for (const Facet& facet : boundary.facets) {
    if (find_region_sides(boundary, facet.compute_centroid()) != 0) continue;
    FacePolygon& polygon = features.polygons.emplace_back(FacePolygon{.normal = to_point(facet.normal)});
    for (const Vec3& vertex : facet.vertices) polygon.vertices.push_back(to_point(vertex));
  }
  return features;
}

}  // namespace kerf
