#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "support/memory/huge_page_allocator.h"

namespace kerf {

/// The index of a leaf, or `kGroupItem` plus the index of a `Group`.
using ItemRef = std::uint32_t;
inline constexpr ItemRef kGroupItem = 1U << 31;

/// A range of items, instanced at an offset. Many groups may share one range.
struct Group {
  std::uint32_t first_item;
  std::uint32_t count;
  double offset_x, offset_y;
};

/// A hierarchy of items with bounding boxes, in flat arrays for traversal. `Bounds` must have `add(const Bounds&)`.
template <class Bounds>
class GroupTree {
 public:
  struct Item {
    Bounds bounds;
    ItemRef ref;
  };

  /// A range of items, with the depth, leaf count and bounds of its subtree.
  struct List {
    std::uint32_t first_item = 0;
    std::uint32_t count = 0;
    std::uint32_t depth = 1;
    double leaf_count = 0;  ///< Each instance counts.
    Bounds bounds;
  };

  explicit GroupTree(std::uint32_t fan_out) : fan_out_(fan_out) {}

  /// Stores `items` in order. A list longer than both `max_flat_count` and the fan-out becomes an order-preserving tree
  /// of groups.
  List add_list(std::vector<Item> items, std::uint32_t max_flat_count = 0) {
    grow_with_huge_pages(bounds_, items.size() + items.size() / 16);
    grow_with_huge_pages(refs_, items.size() + items.size() / 16 + 16);
    while (items.size() > std::max(max_flat_count, fan_out_)) {
      std::vector<Item> parents;
      for (std::size_t first = 0; first < items.size(); first += fan_out_) {
        const List part =
            store_items(std::span(items).subspan(first, std::min<std::size_t>(fan_out_, items.size() - first)));
        parents.push_back({part.bounds, add_group(part, 0, 0)});
      }
      items = std::move(parents);
    }
    return store_items(items);
  }

  /// Adds an instance of `list` at an offset. The bounds of the item that refers to it must include the offset.
  ItemRef add_group(const List& list, double offset_x, double offset_y) {
    return store_group({list.first_item, list.count, offset_x, offset_y}, {list.depth, list.leaf_count});
  }

  /// Adds another instance of the group `ref`, translated by (`x`, `y`).
  ItemRef add_translated_group(ItemRef ref, double x, double y) {
    const Group group = groups_[ref - kGroupItem];
    return store_group({group.first_item, group.count, group.offset_x + x, group.offset_y + y},
                       sizes_[ref - kGroupItem]);
  }

  double get_leaf_count(ItemRef ref) const { return ref >= kGroupItem ? sizes_[ref - kGroupItem].leaf_count : 1; }
  const std::vector<Bounds>& get_bounds() const { return bounds_; }
  const std::vector<ItemRef>& get_refs() const { return refs_; }
  const std::vector<Group>& get_groups() const { return groups_; }

 private:
  struct SubtreeSize {
    std::uint32_t depth;
    double leaf_count;
  };

  ItemRef store_group(const Group& group, SubtreeSize size) {
    groups_.push_back(group);
    sizes_.push_back(size);
    return kGroupItem + static_cast<ItemRef>(groups_.size() - 1);
  }

  List store_items(std::span<const Item> items) {
    List list{static_cast<std::uint32_t>(refs_.size()), static_cast<std::uint32_t>(items.size())};
    for (const Item& item : items) {
      bounds_.push_back(item.bounds);
      refs_.push_back(item.ref);
      list.bounds.add(item.bounds);
      if (item.ref >= kGroupItem) list.depth = std::max(list.depth, sizes_[item.ref - kGroupItem].depth + 1);
      list.leaf_count += get_leaf_count(item.ref);
    }
    return list;
  }

  std::uint32_t fan_out_;
  std::vector<Bounds> bounds_;
  std::vector<ItemRef> refs_;
  std::vector<Group> groups_;
  std::vector<SubtreeSize> sizes_;
};

}  // namespace kerf
