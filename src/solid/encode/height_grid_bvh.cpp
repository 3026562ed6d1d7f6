#include "solid/encode/height_grid_bvh.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "support/parallel.h"

namespace kerf {
namespace {

/// The dimensions of one level: its leaves, or its nodes.
struct GridSize {
  std::uint32_t column_count, row_count;

  std::uint32_t get_area() const { return column_count * row_count; }
  GridSize divide_by(const GridSize& block) const {
    return {(column_count + block.column_count - 1) / block.column_count,
            (row_count + block.row_count - 1) / block.row_count};
  }
};

/// The children of a node. Leaves are one cell high, so a bottom node covers a square too.
constexpr GridSize kLeafBlock{2, 8};
constexpr GridSize kNodeBlock{4, 4};

struct Child {
  Box bounds;
  BvhRef ref;
};

GridSize get_leaf_grid_size(const HeightField& field) {
  return GridSize{field.column_count - 1, field.row_count - 1}.divide_by({kCellsPerLeaf, 1});
}

Child make_leaf(const HeightField& field, std::uint32_t column, std::uint32_t y) {
  const std::uint32_t first_x = column * kCellsPerLeaf;
  const std::uint32_t cell_count = std::min(kCellsPerLeaf, field.column_count - 1 - first_x);
  Child leaf{{}, (y * field.column_count + first_x) * kBvhRefScale + kPackSize + cell_count};
  for (std::uint32_t x = first_x; x <= first_x + cell_count; ++x) {
    leaf.bounds.add(field.get_vertex(x, y));
    leaf.bounds.add(field.get_vertex(x, y + 1));
  }
  return leaf;
}

void write_child(const Child& child, const Vec3& origin, BvhNode& node, int slot) {
  const Vec3 center = child.bounds.get_center() - origin;
  const Vec3 half_size = child.bounds.size() / 2.0;
  for (int axis = 0; axis < 3; ++axis) {
    node.center[axis][slot] = static_cast<float>(center[axis]);
    node.half_size[axis][slot] =
        static_cast<float>(half_size[axis] + 1e-6 * (half_size[axis] + std::abs(center[axis])));
    node.sweep[axis][slot] = 0;
  }
  node.child[slot] = child.ref;
}

/// Writes a node for each `block` of the children in a grid of `size`, and returns those nodes.
template <class GetChild>
std::vector<Child> write_level(GridSize size, GridSize block, GetChild get_child, const Vec3& origin, BvhNode* nodes,
                               std::uint32_t first_node) {
  const GridSize parent_size = size.divide_by(block);
  std::vector<Child> parents(parent_size.get_area());
  parallel_for_index(parent_size.row_count, [&](std::uint32_t parent_y) {
    for (std::uint32_t parent_x = 0; parent_x < parent_size.column_count; ++parent_x) {
      const std::uint32_t index = parent_y * parent_size.column_count + parent_x;
      BvhNode& node = nodes[first_node + index];
      std::ranges::fill(node.half_size[0], -1.0F);
      parents[index].ref = (first_node + index) * kBvhRefScale;
      const std::uint32_t end_x = std::min((parent_x + 1) * block.column_count, size.column_count);
      const std::uint32_t end_y = std::min((parent_y + 1) * block.row_count, size.row_count);
      int slot = 0;
      for (std::uint32_t y = parent_y * block.row_count; y < end_y; ++y) {
        for (std::uint32_t x = parent_x * block.column_count; x < end_x; ++x) {
          const Child child = get_child(x, y);
          write_child(child, origin, node, slot++);
          parents[index].bounds.add(child.bounds);
        }
      }
    }
  });
  return parents;
}

}  // namespace

std::uint32_t count_height_grid_nodes(const HeightField& field) {
  std::uint32_t node_count = 1;
  for (GridSize size = get_leaf_grid_size(field).divide_by(kLeafBlock);; size = size.divide_by(kNodeBlock)) {
    node_count += size.get_area();
    if (size.get_area() == 1) return node_count;
  }
}

BvhRef write_height_grid_nodes(const HeightField& field, const Box& bounds, const Vec3& origin, BvhRef walls,
                               BvhNode* nodes, std::uint32_t first_node) {
  const auto get_leaf = [&](std::uint32_t x, std::uint32_t y) { return make_leaf(field, x, y); };
  std::vector<Child> level = write_level(get_leaf_grid_size(field), kLeafBlock, get_leaf, origin, nodes, first_node);
  for (GridSize size = get_leaf_grid_size(field).divide_by(kLeafBlock); level.size() > 1;
       size = size.divide_by(kNodeBlock)) {
    first_node += level.size();
    const auto get_node = [&](std::uint32_t x, std::uint32_t y) { return level[y * size.column_count + x]; };
    level = write_level(size, kNodeBlock, get_node, origin, nodes, first_node);
  }
  const auto get_part = [&](std::uint32_t x, std::uint32_t) { return x == 0 ? level.front() : Child{bounds, walls}; };
  return write_level({2, 1}, kNodeBlock, get_part, origin, nodes, first_node + 1).front().ref;
}

}  // namespace kerf
