#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "math/vectors.h"

namespace kerf {

/// Partitions `items` about the median of their box centers, on the axis where the centers have the largest extent.
/// Returns the item count of the lower half.
template <class Item, class GetBox>
std::size_t split_at_median(std::span<Item> items, GetBox get_box) {
  Box centroid_bounds;
  for (const Item& item : items) centroid_bounds.add(get_box(item).get_center());
  const int axis = find_largest_axis(centroid_bounds.size());
  const std::size_t left_count = items.size() / 2;
  std::ranges::nth_element(items, items.begin() + left_count, {},
                           [&](const Item& item) { return get_box(item).low[axis] + get_box(item).high[axis]; });
  return left_count;
}

/// A cheaper `Box::overlaps`. Neither box may be empty.
inline bool boxes_overlap(const Box& a, const Box& b) {
  return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y && b.low.y <= a.high.y &&
         a.low.z <= b.high.z && b.low.z <= a.high.z;
}

inline bool box_contains(const Box& outer, const Box& inner) {
  return glm::all(glm::lessThanEqual(outer.low, inner.low)) && glm::all(glm::lessThanEqual(inner.high, outer.high));
}

/// A bounding volume hierarchy (BVH) over boxes, for overlap queries. Queries may run concurrently.
class BoxTree {
 public:
  struct Item {
    Box box;
    std::uint32_t index;
  };

  BoxTree() = default;
  explicit BoxTree(std::vector<Item> items) : items_(std::move(items)) { build_subtree(1, items_); }

  /// Builds a tree whose item i is `points[i]`, in the plane z = 0.
  static BoxTree from_points(std::span<const Vec2> points) {
    std::vector<Item> items(points.size());
    for (std::uint32_t i = 0; i < points.size(); ++i) items[i] = {{{points[i], 0}, {points[i], 0}}, i};
    return BoxTree(std::move(items));
  }

  /// Calls `visit(index)` for each item whose box satisfies `matches`, which must also hold for every enclosing box.
  template <class Matches, class Visit>
  void for_each_matching(Matches matches, Visit visit) const {
    traverse_subtree(1, items_, matches, visit);
  }

  /// Calls `visit(index)` for each item whose box overlaps or touches `box`.
  template <class Visit>
  void for_each_overlapping(const Box& box, Visit visit) const {
    for_each_matching([&](const Box& other) { return boxes_overlap(other, box); }, visit);
  }

  /// Calls `visit(index)` for each item within `margin`, on each axis, of the segment `from`-`to` in the plane z = 0.
  template <class Visit>
  void for_each_near_segment(const Vec2& from, const Vec2& to, double margin, Visit visit) const {
    const Box segment_bounds{{glm::min(from, to) - margin, 0}, {glm::max(from, to) + margin, 0}};
    const Vec2 normal(from.y - to.y, to.x - from.x);
    const auto is_overlapping = [&](const Box& box) {
      return boxes_overlap(box, segment_bounds) && std::abs(glm::dot(normal, Vec2(box.get_center()) - from)) <=
                                                       glm::dot(glm::abs(normal), Vec2(box.size()) / 2.0 + margin);
    };
    for_each_matching(is_overlapping, visit);
  }

 private:
  static constexpr std::size_t kMaxLeafSize = 8;

  Box build_subtree(std::size_t node_index, std::span<Item> items) {
    Box box;
    if (items.size() <= kMaxLeafSize) {
      for (const Item& item : items) box.add(item.box);
    } else {
      const std::size_t left_count = split_at_median(items, [](const Item& item) -> const Box& { return item.box; });
      box = build_subtree(2 * node_index, items.first(left_count));
      box.add(build_subtree(2 * node_index + 1, items.subspan(left_count)));
    }
    if (node_index >= nodes_.size()) nodes_.resize(2 * node_index);
    return nodes_[node_index] = box;
  }

  template <class IsOverlapping, class Visit>
  void traverse_subtree(std::size_t node_index, std::span<const Item> items, const IsOverlapping& is_overlapping,
                        Visit& visit) const {
    if (!is_overlapping(nodes_[node_index])) return;
    if (items.size() <= kMaxLeafSize) {
      for (const Item& item : items) {
        if (is_overlapping(item.box)) visit(item.index);
      }
    } else {
      traverse_subtree(2 * node_index, items.first(items.size() / 2), is_overlapping, visit);
      traverse_subtree(2 * node_index + 1, items.subspan(items.size() / 2), is_overlapping, visit);
    }
  }

  std::vector<Item> items_;
  /// Node bounds as an implicit binary tree: the root is 1, and the children of node i are 2i and 2i + 1.
  std::vector<Box> nodes_;
};

}  // namespace kerf
