#include "polygon/touching_rings.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "math/box_tree.h"

namespace kerf {
namespace {

using Edge = std::pair<std::uint32_t, std::uint32_t>;

class RingSplitter {
 public:
  RingSplitter(std::span<const Vec2> points, std::span<const std::uint32_t> ring_ends, double relative_tolerance)
      : points_(points), representatives_(points.size()), tree_(BoxTree::from_points(points)) {
    for (const Vec2& point : points) tolerance_ = std::max(tolerance_, relative_tolerance * glm::length(point));
    for (std::uint32_t i = 0; i < points.size(); ++i) {
      std::uint32_t lowest_index = representatives_[i] = i;
      tree_.for_each_near_segment(points[i], points[i], tolerance_,
                                  [&](std::uint32_t neighbor) { lowest_index = std::min(lowest_index, neighbor); });
      representatives_[i] = representatives_[lowest_index];
    }
    std::uint32_t first = 0;
    for (const std::uint32_t end : ring_ends) {
      for (std::uint32_t i = first; i < end; ++i) add_split_edge({i, i + 1 == end ? first : i + 1});
      first = end;
    }
  }

  /// Adds `input_edge` between the representatives of its endpoints, split at every representative on it. Opposite
  /// edges cancel.
  void add_split_edge(const Edge& input_edge) {
    const Edge edge(representatives_[input_edge.first], representatives_[input_edge.second]);
    std::uint32_t to = edge.second;
    add_sliver({input_edge.first, input_edge.second, to});
    for (const auto& [distance, from] : find_split_points(edge)) {
      add_sliver({input_edge.first, to, from});
      if (const auto reverse_edge = edges_.find({to, from}); reverse_edge != edges_.end()) {
        edges_.erase(reverse_edge);
      } else {
        edges_.emplace(from, to);
      }
      to = from;
    }
  }

  SplitRings link_rings() && {
    while (!edges_.empty()) {
      // `first_edge` is erased last, so that the vertex where the ring closes has an outgoing edge.
      const auto first_edge = edges_.begin();
      result_.point_indices.push_back(first_edge->first);
      for (auto next = find_leftmost_successor(*first_edge); next != first_edge;) {
        const Edge edge = edges_.extract(next).value();
        result_.point_indices.push_back(edge.first);
        next = find_leftmost_successor(edge);
      }
      edges_.erase(first_edge);
      result_.ring_ends.push_back(result_.point_indices.size());
    }
    return std::move(result_);
  }

 private:
  /// Returns the representatives on `edge`, except its end point, with their distances from that point, nearest first.
  std::vector<std::pair<double, std::uint32_t>> find_split_points(const Edge& edge) const {
    if (edge.first == edge.second) return {};
    const Vec2& end = points_[edge.second];
    const double length = glm::distance(points_[edge.first], end);
    const Vec2 reverse_direction = (points_[edge.first] - end) / length;
    std::vector<std::pair<double, std::uint32_t>> split_points{{length, edge.first}};
    tree_.for_each_near_segment(points_[edge.first], end, tolerance_, [&](std::uint32_t i) {
      if (representatives_[i] != i || i == edge.first ||
          std::abs(cross(reverse_direction, points_[i] - end)) > tolerance_)
        return;
      const double distance = glm::dot(reverse_direction, points_[i] - end);
      if (distance > 0 && distance < length) split_points.emplace_back(distance, i);
    });
    std::ranges::sort(split_points);
    return split_points;
  }

  void add_sliver(const Triangle& t) {
    if (t[0] != t[1] && t[1] != t[2] && t[2] != t[0]) result_.slivers.push_back(t);
  }

  /// Returns the outgoing edge with the largest left turn from `incoming`. One exists, because each point's in-degree
  /// equals its out-degree.
  std::multiset<Edge>::iterator find_leftmost_successor(const Edge& incoming) const {
    const Vec2& vertex = points_[incoming.second];
    const Vec2 incoming_vector = vertex - points_[incoming.first];
    return std::ranges::max_element(edges_.lower_bound({incoming.second, 0}),
                                    edges_.lower_bound({incoming.second + 1, 0}), {}, [&](const Edge& outgoing) {
                                      const Vec2 outgoing_vector = points_[outgoing.second] - vertex;
                                      return std::atan2(cross(incoming_vector, outgoing_vector),
                                                        glm::dot(incoming_vector, outgoing_vector));
                                    });
  }

  std::span<const Vec2> points_;
  /// For each point, the index of the point that represents all those coincident with it.
  std::vector<std::uint32_t> representatives_;
  double tolerance_ = 0;
  BoxTree tree_;
  std::multiset<Edge> edges_;
  SplitRings result_;
};

}  // namespace

SplitRings split_touching_rings(std::span<const Vec2> points, std::span<const std::uint32_t> ring_ends,
                                double relative_tolerance) {
  return RingSplitter(points, ring_ends, relative_tolerance).link_rings();
}

}  // namespace kerf
