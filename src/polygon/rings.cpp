// Hole elimination for ear clipping, by Eberly's method. Horizontal strips index the edges for its ray casts.
#include "polygon/rings.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace kerf {
namespace {

/// The half-open range of vertex indices of one input ring.
using VertexRange = std::pair<std::uint32_t, std::uint32_t>;

class HoleEliminator : public LinkedRings {
 public:
  HoleEliminator(std::span<const Vec2> points, std::span<const std::uint32_t> ring_ends)
      : LinkedRings(link_rings(points, ring_ends)) {
    std::vector<VertexRange> holes;
    std::vector<VertexRange> outer_rings;
    std::uint32_t first = 0;
    for (const std::uint32_t end : ring_ends) {
      double doubled_area = 0;
      for (std::uint32_t i = first; i < end; ++i)
        doubled_area += orient2d(points[first], points[i], get_next_position(i));
      (doubled_area < 0 && ring_ends.size() > 1 ? holes : outer_rings).emplace_back(first, end);
      first = end;
    }
    if (!holes.empty()) bridge_holes(holes, outer_rings);
  }

 private:
  /// The edge that starts at `vertex_index`.
  struct StripEdge {
    std::uint32_t vertex_index;
    /// The minimum x of this edge and of all earlier edges in its list.
    double prefix_min_x;
  };

  /// The edges that overlap a horizontal strip.
  struct Strip {
    std::vector<StripEdge> outer_edges;
    std::vector<StripEdge> hole_edges;
  };

  /// Returns whether the segment from vertex `i` to `target` starts inside the polygon.
  bool is_locally_inside(std::uint32_t i, const Vec2& target) const {
    const bool is_left_of_outgoing = orient2d(vertices[i].position, get_next_position(i), target) >= 0;
    const bool is_left_of_incoming = orient2d(get_previous_position(i), vertices[i].position, target) >= 0;
    return get_orientation(i) > 0 ? is_left_of_outgoing && is_left_of_incoming
                                  : is_left_of_outgoing || is_left_of_incoming;
  }

  std::size_t get_strip_index(double y) const {
    return static_cast<std::size_t>(std::clamp((y - min_y_) * strips_per_unit_, 0.0, strips_.size() - 1.0));
  }
  void register_edge(std::uint32_t i, std::vector<StripEdge> Strip::* edge_list) {
    const auto [low, high] = std::minmax(vertices[i].position.y, get_next_position(i).y);
    const double min_x = std::min(vertices[i].position.x, get_next_position(i).x);
    for (std::size_t strip = get_strip_index(low); strip <= get_strip_index(high); ++strip) {
      std::vector<StripEdge>& edges = strips_[strip].*edge_list;
      edges.push_back({i, edges.empty() ? min_x : std::min(min_x, edges.back().prefix_min_x)});
    }
  }

  /// Visits at least those edges of `strip` that have a point with x <= `max_x`. `visit` may lower `max_x`.
  template <class Visit>
  void for_each_edge(std::size_t strip, const double& max_x, Visit visit) const {
    for (const std::vector<StripEdge>* edges : {&strips_[strip].hole_edges, &strips_[strip].outer_edges}) {
      for (auto edge = edges->rbegin(); edge != edges->rend() && edge->prefix_min_x <= max_x; ++edge)
        visit(edge->vertex_index);
    }
  }

  /// Bridges holes from right to left, so that every edge to the right of a hole already belongs to an outer ring.
  void bridge_holes(std::span<const VertexRange> holes, std::span<const VertexRange> outer_rings) {
    const auto [lowest, highest] = std::ranges::minmax(vertices, {}, [](const Vertex& c) { return c.position.y; });
    strips_.resize(static_cast<std::size_t>(std::min(std::sqrt(vertices.size()), 1.0 * holes.size())));
    min_y_ = lowest.position.y;
    strips_per_unit_ = strips_.size() / (highest.position.y - min_y_);
    // An outer edge is registered only when the holes reach its right end, so that no ray visits those to its left.
    std::vector<std::pair<double, std::uint32_t>> pending_edges;
    for (const auto& [first, end] : outer_rings) {
      for (std::uint32_t i = first; i < end; ++i)
        pending_edges.emplace_back(std::max(vertices[i].position.x, get_next_position(i).x), i);
    }
    std::ranges::sort(pending_edges);
    std::vector<std::tuple<double, std::uint32_t, std::uint32_t, std::uint32_t>> sorted_holes;
    for (const auto& [first, end] : holes) {
      std::uint32_t rightmost = first;
      const auto get_rank = [&](std::uint32_t i) { return std::pair(vertices[i].position.x, get_orientation(i) < 0); };
      for (std::uint32_t i = first; i < end; ++i) rightmost = get_rank(i) > get_rank(rightmost) ? i : rightmost;
      sorted_holes.emplace_back(-vertices[rightmost].position.x, rightmost, first, end);
    }
    std::ranges::sort(sorted_holes);
    for (const auto& [key, rightmost, first, end] : sorted_holes) {
      for (; !pending_edges.empty() && pending_edges.back().first >= -key; pending_edges.pop_back())
        register_edge(pending_edges.back().second, &Strip::outer_edges);
      const std::uint32_t target = find_bridge_target(rightmost);
      if (target == kNoIndex) continue;
      // The duplicated vertices take the incoming edges, so every registered edge keeps its start vertex.
      for (const auto& [from, to] : {std::pair(target, rightmost), std::pair(rightmost, target)}) {
        const auto copy_index = static_cast<std::uint32_t>(vertices.size());
        vertices.push_back(Vertex(vertices[from]));
        vertices[vertices[copy_index].previous].next = copy_index;
        vertices[copy_index].next = to;
      }
      for (std::uint32_t copy_index = vertices.size() - 2; copy_index < vertices.size(); ++copy_index) {
        vertices[vertices[copy_index].next].previous = copy_index;
        register_edge(copy_index, &Strip::hole_edges);
      }
      for (std::uint32_t i = first; i < end; ++i) register_edge(i, &Strip::hole_edges);
    }
  }

  /// Returns a registered vertex that is visible from `rightmost`, the rightmost vertex of a hole, or `kNoIndex`.
  std::uint32_t find_bridge_target(std::uint32_t rightmost) const {
    const Vec2 ray_origin = vertices[rightmost].position;
    Vec2 hit(kInfinity, ray_origin.y);
    std::uint32_t target = kNoIndex;
    for_each_edge(get_strip_index(ray_origin.y), hit.x, [&](std::uint32_t i) {
      const Vec2& a = vertices[i].position;
      const Vec2& b = get_next_position(i);
      if (a == ray_origin || b == ray_origin) return;
      if (a.y > ray_origin.y || b.y < ray_origin.y || a.y == b.y || orient2d(a, b, ray_origin) < 0) return;
      const double x =
          std::max(ray_origin.x, b.y == ray_origin.y ? b.x : a.x + (ray_origin.y - a.y) / (b.y - a.y) * (b.x - a.x));
      if (x >= hit.x) return;
      hit.x = x;
      target = b.y == ray_origin.y || (a.y != ray_origin.y && b.x > a.x) ? vertices[i].next : i;
    });
    if (target == kNoIndex) return kNoIndex;

    // Vertices in the triangle (`ray_origin`, `hit`, `endpoint`) may occlude `endpoint`. The one at the smallest angle
    // to the ray is visible.
    const Vec2 endpoint = vertices[target].position;
    const double y_sign = endpoint.y < ray_origin.y ? -1 : 1;
    std::pair best_rank(kInfinity, kInfinity);
    for (std::size_t strip = get_strip_index(std::min(ray_origin.y, endpoint.y));
         strip <= get_strip_index(std::max(ray_origin.y, endpoint.y)); ++strip) {
      for_each_edge(strip, endpoint.x, [&](std::uint32_t i) {
        const Vec2& p = vertices[i].position;
        const bool is_in_triangle = p.x > ray_origin.x && p.x <= endpoint.x && y_sign * (p.y - ray_origin.y) >= 0 &&
                                    y_sign * orient2d(hit, endpoint, p) >= 0 &&
                                    y_sign * orient2d(endpoint, ray_origin, p) >= 0;
        if (!(is_in_triangle || p == endpoint) || !is_locally_inside(i, ray_origin)) return;
        const std::pair rank(std::abs(p.y - ray_origin.y) / (p.x - ray_origin.x), p.x);
        if (rank >= best_rank) return;
        best_rank = rank;
        target = i;
      });
    }
    return target;
  }

  std::vector<Strip> strips_;
  double min_y_ = 0;
  double strips_per_unit_ = 0;
};

}  // namespace

LinkedRings link_rings(std::span<const Vec2> points, std::span<const std::uint32_t> ring_ends) {
  LinkedRings rings;
  // The bridge of each hole adds two vertices.
  rings.vertices.reserve(points.size() + 2 * ring_ends.size());
  for (std::uint32_t first = 0; const std::uint32_t end : ring_ends) {
    for (std::uint32_t i = first; i < end; ++i)
      rings.vertices.push_back({points[i], i, i == first ? end - 1 : i - 1, i + 1 == end ? first : i + 1});
    first = end;
  }
  return rings;
}

LinkedRings eliminate_holes(std::span<const Vec2> points, std::span<const std::uint32_t> ring_ends) {
  return {HoleEliminator(points, ring_ends).vertices};
}

}  // namespace kerf
