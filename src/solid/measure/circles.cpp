#include "solid/measure/circles.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numbers>
#include <optional>

#include "math/points.h"
#include "support/deadline.h"

namespace kerf {
namespace {

/// A pentagon, which is OpenSCAD's coarsest default circle, turns by 72 degrees.
constexpr double kMinTurnCosine = 0.3;
constexpr double kMinArcRadians = 0.999 * std::numbers::pi / 6;
constexpr std::size_t kMinArcEdgeCount = 3;
/// The allowed error of a vertex, as a fraction of the edge length.
constexpr double kRelativeTolerance = 1e-3;

/// A path in the graph. If it is closed, its first vertex is also its last.
struct EdgePath {
  std::deque<std::uint32_t> vertices;
  std::vector<std::uint32_t> edges;

  bool is_closed() const { return vertices.front() == vertices.back(); }
};

Circle compute_circumcircle(const Vec3& a, const Vec3& b, const Vec3& c) {
  const Vec3 u = b - a;
  const Vec3 v = c - a;
  const Vec3 normal = glm::cross(u, v);
  const Vec3 offset = glm::cross(glm::dot(u, u) * v - glm::dot(v, v) * u, normal) / (2 * glm::dot(normal, normal));
  return {to_point(a + offset), to_point(glm::normalize(normal)), glm::length(offset)};
}

class CircleFinder {
 public:
  CircleFinder(const CreaseGraph& graph, double tolerance)
      : graph_(graph), tolerance_(tolerance), is_used_(graph.edges.size()) {}

  std::vector<CircleChain> find_chains() {
    std::vector<CircleChain> chains;
    for (std::uint32_t vertex = 0; vertex < graph_.vertices.size(); ++vertex) {
      check_deadline();
      const std::vector<std::uint32_t>& edges = graph_.incident_edges[vertex];
      for (std::size_t i = 0; i < edges.size(); ++i) {
        for (std::size_t j = 0; j < i && !is_used_[edges[i]]; ++j) {
          if (std::optional<CircleChain> chain = grow_chain(vertex, edges[i], edges[j]))
            chains.push_back(std::move(*chain));
        }
      }
    }
    return chains;
  }

 private:
  /// Returns the circle that continues two edges at `vertex`, if there is one.
  std::optional<CircleChain> grow_chain(std::uint32_t vertex, std::uint32_t first_edge, std::uint32_t second_edge) {
    if (is_used_[second_edge]) return std::nullopt;
    const std::uint32_t before = graph_.get_opposite_vertex(first_edge, vertex);
    const std::uint32_t after = graph_.get_opposite_vertex(second_edge, vertex);
    const Vec3 incoming = graph_.vertices[vertex] - graph_.vertices[before];
    const Vec3 outgoing = graph_.vertices[after] - graph_.vertices[vertex];
    const double length = glm::length(incoming);
    const double max_error = kRelativeTolerance * length + tolerance_;
    const double turn_cosine = glm::dot(incoming, outgoing) / (length * glm::length(outgoing));
    if (std::abs(glm::length(outgoing) - length) > max_error || turn_cosine < kMinTurnCosine ||
        glm::distance(incoming, outgoing) < 2 * max_error)
      return std::nullopt;

    EdgePath path{{before, vertex, after}, {first_edge, second_edge}};
    is_used_[first_edge] = is_used_[second_edge] = true;
    extend_path(path, turn_cosine, max_error);
    std::ranges::reverse(path.vertices);
    extend_path(path, turn_cosine, max_error);
    // A longer path that is no circle stays used, so that it is not traced again from each of its vertices.
    if (path.edges.size() < kMinArcEdgeCount) {
      is_used_[first_edge] = is_used_[second_edge] = false;
      return std::nullopt;
    }
    const std::optional<Circle> circle = fit_circle(path, length, max_error);
    return circle ? std::optional(CircleChain{*circle, std::move(path.edges)}) : std::nullopt;
  }

  /// Appends edges to `path` while they lead to the next vertex of the regular polygon.
  void extend_path(EdgePath& path, double turn_cosine, double max_error) {
    while (!path.is_closed()) {
      const auto get_position = [&](int age) { return graph_.vertices[path.vertices.rbegin()[age]]; };
      const Vec3 expected = get_position(2) + (1 + 2 * turn_cosine) * (get_position(0) - get_position(1));
      const std::uint32_t last = path.vertices.back();
      const auto edge = std::ranges::find_if(graph_.incident_edges[last], [&](std::uint32_t candidate) {
        const Vec3& next = graph_.vertices[graph_.get_opposite_vertex(candidate, last)];
        return !is_used_[candidate] && glm::distance(next, expected) < 3 * max_error;
      });
      if (edge == graph_.incident_edges[last].end()) return;
      is_used_[*edge] = true;
      path.edges.push_back(*edge);
      path.vertices.push_back(graph_.get_opposite_vertex(*edge, last));
    }
  }

  std::optional<Circle> fit_circle(const EdgePath& path, double edge_length, double max_error) const {
    const std::size_t edge_count = path.edges.size();
    const auto get_position = [&](std::size_t index) { return graph_.vertices[path.vertices[index]]; };
    // Three vertices that are far apart, whether the path is short or nearly closed.
    Circle circle =
        compute_circumcircle(get_position(0), get_position(edge_count / 3), get_position(2 * edge_count / 3));
    const auto is_on_circle = [&](std::uint32_t vertex) {
      const Vec3 offset = graph_.vertices[vertex] - to_vec3(circle.center);
      return std::abs(glm::length(offset) - circle.radius) < 2 * max_error &&
             std::abs(glm::dot(offset, to_vec3(circle.axis))) < 2 * max_error;
    };
    const double step_radians = 2 * std::asin(edge_length / (2 * circle.radius));
    if (!std::ranges::all_of(path.vertices, is_on_circle) || !(step_radians * edge_count >= kMinArcRadians))
      return std::nullopt;
    circle.is_closed = path.is_closed();
    circle.side_count =
        static_cast<int>(circle.is_closed ? edge_count : std::round(2 * std::numbers::pi / step_radians));
    return circle;
  }

  const CreaseGraph& graph_;
  double tolerance_;
  std::vector<bool> is_used_;
};

}  // namespace

std::vector<CircleChain> find_circles(const CreaseGraph& graph, double tolerance) {
  return CircleFinder(graph, tolerance).find_chains();
}

}  // namespace kerf
