#pragma once

#include <cstdint>

#include "compute/launch.h"
#include "compute/traversal/group_tree.h"

namespace kerf {

struct Rect {
  float left, top, right, bottom;
};

/// The bounds of a group tree's items as a structure of arrays, in pixels, each relative to its group's offset.
struct ItemRects {
  float *left, *top, *right, *bottom;
};

/// A stack entry: the item `index` at which traversal of `group` resumes.
struct TraversalStackEntry {
  Group group;
  std::uint32_t index;
};

/// The parameters of a group tree traversal. Each work item covers one bin group and one range of the root's items.
struct Traversal {
  ItemRects rects;
  const ItemRef* items;
  const Group* groups;
  Group root;
  std::uint32_t depth;
  int subgroup_width;  ///< 32 or 64. A bin group is 8 bins wide and has one bin per lane.
  int column_count, row_count;
  float bin_width, bin_height;
  std::uint32_t range_count;
  /// Indexed by bin, then range. The counting pass stores list lengths here; the writing pass reads list start offsets.
  std::uint32_t* cursors;
  Scratch stacks;

  constexpr int get_bin_group_height() const { return subgroup_width / 8; }
  constexpr std::uint32_t get_bin_group_column_count() const { return (column_count + 7) / 8; }
  constexpr std::uint32_t get_work_item_count() const {
    return get_bin_group_column_count() * ((row_count + get_bin_group_height() - 1) / get_bin_group_height()) *
           range_count;
  }
};

struct ItemInstance {
  ItemRef item;
  double offset_x, offset_y;
};

struct CountItemsJob {
  Launch launch;
  Traversal traversal;
};

}  // namespace kerf
