// Hertel and Mehlhorn's plane-sweep triangulation. A vertical line moves to the right. In each interval where it is
// inside the polygon, a chain of vertices separates the triangulated area from the rest.
#include "polygon/sweep_triangulation.h"

#include <algorithm>
#include <memory_resource>
#include <set>
#include <tuple>
#include <utility>

#include "polygon/rings.h"
#include "support/deadline.h"

namespace kerf {
namespace {

class SweepTriangulator : LinkedRings {
 public:
  explicit SweepTriangulator(LinkedRings rings) : LinkedRings(std::move(rings)), edge_intervals_(vertices.size()) {}

  std::optional<std::vector<Triangle>> triangulate() && {
    std::vector<std::tuple<double, double, VertexType, std::uint32_t>> events;
    events.reserve(vertices.size());
    for (std::uint32_t i = 0; i < vertices.size(); ++i) {
      if (vertices[i].position == get_next_position(i)) return std::nullopt;
      events.emplace_back(vertices[i].position.x, vertices[i].position.y, classify_vertex(i), i);
    }
    std::ranges::sort(events);
    triangles_.reserve(vertices.size());
    for (const auto& [x, y, type, i] : events) {
      check_deadline();
      if (!add_vertex(i, type)) return std::nullopt;
    }
    return std::move(triangles_);
  }

 private:
  /// Vertices at one position are visited in this order, so that no edge is inserted beside one that ends there.
  enum class VertexType { kClosing, kLower, kUpper, kSplit, kStart };

  struct ChainNode {
    std::uint32_t vertex;
    std::uint32_t below = kNoIndex;
    std::uint32_t above = kNoIndex;
  };

  struct Interval {
    /// The endpoints of the lower edge, from left to right.
    mutable Vec2 start, end;
    /// The chain's end nodes, which are the left endpoints of the lower and the upper edge, and its rightmost node.
    mutable std::uint32_t lowest = 0, highest = 0, rightmost = 0;

    /// Orders from bottom to top, at the start point of the edge that starts later.
    bool operator<(const Interval& other) const {
      if (start == other.start) return orient2d(start, end, other.end) > 0;
      return is_lexicographically_less(start, other.start) ? orient2d(start, end, other.start) > 0
                                                           : orient2d(other.start, other.end, start) < 0;
    }
  };
  using IntervalIterator = std::pmr::multiset<Interval>::iterator;

  VertexType classify_vertex(std::uint32_t i) const {
    const bool is_previous_left = is_lexicographically_less(get_previous_position(i), vertices[i].position);
    if (is_lexicographically_less(get_next_position(i), vertices[i].position))
      return is_previous_left ? VertexType::kClosing : VertexType::kUpper;
    return is_previous_left ? VertexType::kLower : get_orientation(i) > 0 ? VertexType::kStart : VertexType::kSplit;
  }

  std::uint32_t add_node(const ChainNode& node) {
    nodes_.push_back(node);
    return nodes_.size() - 1;
  }

  /// Adds `vertex` to a chain beside `neighbor`, and clips the convex nodes that follow in the direction `inward`, or
  /// all but the last if `is_closing`. Returns the new node.
  std::uint32_t extend_chain(std::uint32_t vertex, std::uint32_t neighbor, std::uint32_t ChainNode::* inward,
                             bool is_closing = false) {
    const bool is_upper_end = inward == &ChainNode::below;
    for (std::uint32_t next = 0; (next = nodes_[neighbor].*inward) != kNoIndex; neighbor = next) {
      Triangle triangle{vertex, nodes_[next].vertex, nodes_[neighbor].vertex};
      if (is_upper_end) std::swap(triangle[1], triangle[2]);
      const auto [a, b, c] = triangle;
      if (!is_closing && orient2d(vertices[a].position, vertices[b].position, vertices[c].position) <= 0) break;
      triangles_.push_back(triangle);
    }
    const std::uint32_t node = add_node({vertex});
    nodes_[node].*inward = neighbor;
    (is_upper_end ? nodes_[neighbor].above : nodes_[neighbor].below) = node;
    return node;
  }

  /// Makes `highest` the upper end of the chain of `interval`, and the ring's edge into its vertex the upper edge.
  void set_upper_end(IntervalIterator interval, std::uint32_t highest) {
    interval->highest = highest;
    edge_intervals_[vertices[nodes_[highest].vertex].previous] = interval;
  }

  /// Ends an interval at vertex `i`, or merges the intervals on both sides of it.
  void close_interval(std::uint32_t i) {
    const IntervalIterator lower = edge_intervals_[i];
    const IntervalIterator upper = edge_intervals_[vertices[i].previous];
    const std::uint32_t node = extend_chain(i, lower->highest, &ChainNode::below, lower == upper);
    if (lower != upper) {
      const std::uint32_t above = nodes_[extend_chain(i, upper->lowest, &ChainNode::above)].above;
      nodes_[node].above = above;
      nodes_[above].below = node;
      lower->rightmost = node;
      set_upper_end(lower, upper->highest);
    }
    intervals_.erase(upper);
  }

  /// Connects vertex `i` to the rightmost node of the interval that contains it. Returns false if there is none.
  bool split_interval(std::uint32_t i) {
    const auto upper = edge_intervals_[i] = intervals_.insert({vertices[i].position, get_next_position(i)});
    if (upper == intervals_.begin()) return false;
    const auto lower = std::prev(upper);
    const std::uint32_t rightmost = lower->rightmost;
    const std::uint32_t copy = add_node({nodes_[rightmost].vertex, kNoIndex, nodes_[rightmost].above});
    if (nodes_[copy].above != kNoIndex) nodes_[nodes_[copy].above].below = copy;
    set_upper_end(upper, lower->highest == rightmost ? copy : lower->highest);
    upper->lowest = upper->rightmost = extend_chain(i, copy, &ChainNode::above);
    lower->rightmost = extend_chain(i, rightmost, &ChainNode::below);
    set_upper_end(lower, lower->rightmost);
    return true;
  }

  bool add_vertex(std::uint32_t i, VertexType type) {
    if (type == VertexType::kSplit) return split_interval(i);
    if (type == VertexType::kClosing) {
      close_interval(i);
    } else if (type == VertexType::kUpper) {
      const IntervalIterator interval = edge_intervals_[i];
      interval->rightmost = extend_chain(i, interval->highest, &ChainNode::below);
      set_upper_end(interval, interval->rightmost);
    } else if (type == VertexType::kLower) {
      const IntervalIterator interval = edge_intervals_[i] = edge_intervals_[vertices[i].previous];
      interval->start = std::exchange(interval->end, get_next_position(i));
      interval->lowest = interval->rightmost = extend_chain(i, interval->lowest, &ChainNode::above);
    } else {
      const std::uint32_t node = add_node({i});
      edge_intervals_[i] = intervals_.insert({vertices[i].position, get_next_position(i), node, node, node});
      set_upper_end(edge_intervals_[i], node);
    }
    return true;
  }

  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::multiset<Interval> intervals_{&memory_};
  /// The interval beside the edge from each vertex to the next, while that edge crosses the sweep line.
  std::vector<IntervalIterator> edge_intervals_;
  std::vector<ChainNode> nodes_;
  std::vector<Triangle> triangles_;
};

}  // namespace

std::optional<std::vector<Triangle>> triangulate_by_sweep(std::span<const Vec2> points,
                                                          std::span<const std::uint32_t> ring_ends) {
  return SweepTriangulator(link_rings(points, ring_ends)).triangulate();
}

}  // namespace kerf
