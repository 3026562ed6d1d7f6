#include "codecs/dxf/outline_assembly.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "support/deadline.h"
#include "support/index_table.h"

namespace kerf {
namespace {

// Fractions of the drawing's diagonal. Any two vertices are merged within the first, and two loose ends are joined
// within the second.
constexpr double kWeldFraction = 1e-7;
constexpr double kGapFraction = 1e-4;

using VertexPair = std::array<std::uint32_t, 2>;

std::uint64_t get_edge_key(std::uint32_t a, std::uint32_t b) {
  return std::uint64_t{std::min(a, b)} << 32 | std::max(a, b);
}

/// A uniform grid whose cells are twice `radius` wide, so that a disc of that radius overlaps four of them.
struct ProximityGrid {
  Vec2 origin;
  double radius;

  /// Returns the hashes of the cells that the disc about `point` overlaps. The first cell contains `point`.
  std::array<std::uint64_t, 4> hash_nearby_cells(const Vec2& point) const {
    const Vec2 position = (point - origin) / (2 * radius);
    const Vec2 cell = glm::floor(position) + 0.0;
    const Vec2 other = cell + 2.0 * glm::step(0.5, position - cell) - 1.0;
    const auto hash_cell = [](const Vec2& coordinates) { return hash_bytes(std::span(&coordinates, 1)); };
    return {hash_cell(cell), hash_cell({other.x, cell.y}), hash_cell({cell.x, other.y}), hash_cell(other)};
  }
};

/// The open polylines form an undirected graph. Its bridges are lines. A remaining component is filled by the even-odd
/// rule if all its degrees are even; otherwise that is undefined, and the component is filled to its outer boundary.
class OutlineAssembler {
 public:
  explicit OutlineAssembler(const Box& bounds)
      : weld_grid_{Vec2(bounds.low), kWeldFraction * glm::length(bounds.size())},
        gap_grid_{Vec2(bounds.low), kGapFraction * glm::length(bounds.size())} {}

  void add_polyline(const Polyline& polyline) {
    check_deadline();
    std::vector<std::uint32_t> path;
    for (const Vec2& point : polyline.points) {
      if (const std::uint32_t vertex = weld_vertex(point); path.empty() || vertex != path.back())
        path.push_back(vertex);
    }
    const bool has_equal_ends = path.size() > 1 && path.front() == path.back();
    if (has_equal_ends) path.pop_back();

    if ((polyline.is_closed || has_equal_ends) && !is_retraced(path)) return add_contour(path);
    for (std::size_t i = 1; i < path.size(); ++i) add_edge(path[i - 1], path[i]);
  }

  AssembledOutlines assemble() && {
    incident_edges_.resize(edges_.empty() ? 0 : vertices_.size());
    for (std::uint32_t edge = 0; edge < edges_.size(); ++edge) link_edge(edge);
    close_gaps();
    is_traced_.resize(edges_.size());
    remove_bridges();
    for_each_component([&](std::span<const std::uint32_t> component) { trace_component(component); });
    // Only the edges that are on no contour remain in `edge_keys_`.
    for (const std::vector<std::uint32_t>& cycle : cycles_) {
      Contour& contour = result_.contours.emplace_back();
      for (std::size_t i = 0; i < cycle.size(); ++i) {
        contour.push_back(vertices_[cycle[i]]);
        edge_keys_.erase(get_edge_key(cycle[i], cycle[(i + 1) % cycle.size()]));
      }
    }
    for (const auto& [a, b] : edges_) {
      if (edge_keys_.contains(get_edge_key(a, b))) result_.lines.push_back({vertices_[a], vertices_[b]});
    }
    return std::move(result_);
  }

 private:
  std::uint32_t weld_vertex(const Vec2& point) {
    const auto is_near = [&](std::uint32_t vertex) {
      return glm::distance(vertices_[vertex], point) <= weld_grid_.radius;
    };
    const std::array<std::uint64_t, 4> cells = weld_grid_.hash_nearby_cells(point);
    for (const std::uint64_t cell : cells) {
      if (const std::optional<std::uint32_t> vertex = vertex_table_.find(cell, is_near)) return *vertex;
    }
    const std::uint32_t vertex = vertex_table_.find_or_add(cells[0], vertices_.size(), is_near);
    vertices_.push_back(point);
    return vertex;
  }

  /// Returns whether `cycle` traverses each of its edges an even number of times.
  static bool is_retraced(std::span<const std::uint32_t> cycle) { return cycle.size() < 3 || hash_cycle(cycle) == 0; }

  /// Returns a hash of the edges that `cycle` traverses an odd number of times.
  static std::uint64_t hash_cycle(std::span<const std::uint32_t> cycle) {
    std::uint64_t hash = 0;
    for (std::size_t i = 0; i < cycle.size(); ++i) {
      const std::uint64_t key = get_edge_key(cycle[i], cycle[(i + 1) % cycle.size()]);
      hash ^= hash_bytes(std::span(&key, 1));
    }
    return hash;
  }

  void add_contour(const std::vector<std::uint32_t>& cycle) {
    if (cycle_hashes_.insert(hash_cycle(cycle)).second) cycles_.push_back(cycle);
  }

  void add_edge(std::uint32_t a, std::uint32_t b) {
    if (edge_keys_.insert(get_edge_key(a, b)).second) edges_.push_back({a, b});
  }

  void link_edge(std::uint32_t edge) {
    for (const std::uint32_t vertex : edges_[edge]) incident_edges_[vertex].push_back(edge);
  }

  std::uint32_t get_other_end(std::uint32_t edge, std::uint32_t vertex) const {
    return edges_[edge][0] ^ edges_[edge][1] ^ vertex;
  }

  /// Joins pairs of nearby loose ends, such as those of an arc and a line whose numbers were rounded.
  void close_gaps() {
    std::unordered_multimap<std::uint64_t, std::uint32_t> loose_ends;
    for (std::uint32_t vertex = 0; vertex < incident_edges_.size(); ++vertex) {
      if (incident_edges_[vertex].size() != 1) continue;
      const std::array<std::uint64_t, 4> cells = gap_grid_.hash_nearby_cells(vertices_[vertex]);
      auto nearest = loose_ends.end();
      double min_distance = gap_grid_.radius;
      for (const std::uint64_t cell : cells) {
        for (auto [candidate, end] = loose_ends.equal_range(cell); candidate != end; ++candidate) {
          const double distance = glm::distance(vertices_[candidate->second], vertices_[vertex]);
          if (distance >= min_distance || edge_keys_.contains(get_edge_key(candidate->second, vertex))) continue;
          min_distance = distance;
          nearest = candidate;
        }
      }
      if (nearest == loose_ends.end()) {
        loose_ends.emplace(cells[0], vertex);
      } else {
        add_edge(vertex, nearest->second);
        link_edge(edges_.size() - 1);
        loose_ends.erase(nearest);
      }
    }
  }

  /// Calls `visit` with the vertices of each connected component in breadth-first order, and sets `parent_edges_`.
  template <class Visit>
  void for_each_component(Visit visit) {
    std::vector<bool> is_visited(incident_edges_.size());
    parent_edges_.assign(incident_edges_.size(), kNoIndex);
    std::vector<std::uint32_t> component;
    for (std::uint32_t root = 0; root < incident_edges_.size(); ++root) {
      if (is_visited[root] || incident_edges_[root].empty()) continue;
      is_visited[root] = true;
      component = {root};
      for (std::size_t i = 0; i < component.size(); ++i) {
        for (const std::uint32_t edge : incident_edges_[component[i]]) {
          const std::uint32_t neighbor = get_other_end(edge, component[i]);
          if (is_visited[neighbor]) continue;
          is_visited[neighbor] = true;
          parent_edges_[neighbor] = edge;
          component.push_back(neighbor);
        }
      }
      visit(component);
    }
  }

  /// Cycle space sampling: each edge outside a spanning tree gets a random label, and each tree edge the XOR of the
  /// labels of the cycles through it, which is 0 only for a bridge.
  void remove_bridges() {
    std::mt19937_64 generator;  // NOLINT(bugprone-random-generator-seed): results must be reproducible.
    std::vector<std::uint64_t> labels(edges_.size());
    std::ranges::generate(labels, std::ref(generator));
    for_each_component([&](std::span<const std::uint32_t> component) {
      for (std::size_t i = component.size(); --i > 0;) {
        const std::uint32_t parent_edge = parent_edges_[component[i]];
        std::uint64_t label = 0;
        for (const std::uint32_t edge : incident_edges_[component[i]]) label ^= edge == parent_edge ? 0 : labels[edge];
        labels[parent_edge] = label;
      }
    });
    for (auto& edges : incident_edges_) std::erase_if(edges, [&](std::uint32_t edge) { return labels[edge] == 0; });
  }

  void trace_component(std::span<const std::uint32_t> component) {
    if (std::ranges::any_of(component, [&](std::uint32_t vertex) { return incident_edges_[vertex].size() % 2 == 1; }))
      return trace_outer_boundary(std::ranges::min(component, is_lexicographically_less,
                                                   [&](std::uint32_t vertex) { return vertices_[vertex]; }));
    for (const std::uint32_t start : component) {
      std::vector<std::uint32_t> cycle;
      for (std::uint32_t vertex = start; !incident_edges_[vertex].empty();) {
        const std::uint32_t edge = incident_edges_[vertex].back();
        incident_edges_[vertex].pop_back();
        if (is_traced_[edge]) continue;
        is_traced_[edge] = true;
        cycle.push_back(vertex);
        vertex = get_other_end(edge, vertex);
      }
      if (!cycle.empty()) add_contour(cycle);
    }
  }

  /// Walks counter-clockwise from the leftmost vertex `start`, and takes the rightmost edge at each vertex.
  void trace_outer_boundary(std::uint32_t start) {
    std::vector<std::uint32_t> cycle;
    std::uint32_t vertex = start;
    for (Vec2 backward(-1, 0);;) {
      check_deadline();
      const auto get_direction = [&](std::uint32_t edge) {
        return vertices_[get_other_end(edge, vertex)] - vertices_[vertex];
      };
      const std::uint32_t edge = std::ranges::min(incident_edges_[vertex], {}, [&](std::uint32_t candidate) {
        const Vec2 direction = get_direction(candidate);
        const double angle = std::atan2(cross(backward, direction), glm::dot(backward, direction));
        // An edge that overlaps the last one comes last.
        return angle < 1e-6 ? angle + 2 * std::numbers::pi : angle;
      });
      if (is_traced_[edge]) break;
      is_traced_[edge] = true;
      cycle.push_back(vertex);
      backward = -get_direction(edge);
      vertex = get_other_end(edge, vertex);
    }
    // Edges that cross between vertices can lead the walk elsewhere. They then remain lines.
    if (vertex == start) add_contour(cycle);
  }

  ProximityGrid weld_grid_;
  ProximityGrid gap_grid_;
  std::vector<Vec2> vertices_;
  IndexTable vertex_table_;
  std::vector<VertexPair> edges_;
  std::unordered_set<std::uint64_t> edge_keys_;
  std::vector<std::vector<std::uint32_t>> incident_edges_;
  std::vector<std::uint32_t> parent_edges_;
  std::vector<bool> is_traced_;
  std::vector<std::vector<std::uint32_t>> cycles_;
  std::unordered_set<std::uint64_t> cycle_hashes_;
  AssembledOutlines result_;
};

}  // namespace

AssembledOutlines assemble_outlines(const std::vector<Polyline>& polylines, const Box& bounds) {
  OutlineAssembler assembler(bounds);
  for (const Polyline& polyline : polylines) assembler.add_polyline(polyline);
  return std::move(assembler).assemble();
}

}  // namespace kerf
