// Exact bounds. The boundary is evaluated only where it may extend beyond the vertices that nothing cuts.
#include <algorithm>
#include <utility>

#include "mesh/implicit_shapes.h"
#include "solid/boundary/cells.h"
#include "solid/boundary/operations.h"
#include "support/deadline.h"

namespace kerf {
namespace {

/// Returns whether `point` is certainly outside `node`, as far as the bounds of its leaves show.
bool is_clear_of_leaves(const CsgNode& node, const Box& point) {
  if (!boxes_overlap(node.bounds, point)) return true;
  return !node.leaf && is_clear_of_leaves(*node.left, point) && is_clear_of_leaves(*node.right, point);
}

/// Returns conservative bounds of `node`, and adds to `inner_bounds` those of its leaves' vertices that are certainly
/// part of the solid. `subtrahends` are subtracted from `node` by its ancestors.
Box add_uncut_vertices(const CsgNode& node, std::vector<const CsgNode*>& subtrahends, Box& inner_bounds) {
  Box outer_bounds;
  if (node.leaf) {
    check_deadline();
    const Shape& shape = *node.leaf->get_shape();
    const auto add_vertex = [&](const Vec3& vertex) {
      const Vec3 position = node.leaf->get_transform()(vertex);
      const Box point{position, position};
      outer_bounds.add(point);
      const auto is_clear = [&](const CsgNode* subtrahend) {
        return is_clear_of_leaves(*subtrahend, point.expand_by(Vec3(node.get_tolerance())));
      };
      if (!box_contains(inner_bounds, point) && std::ranges::all_of(subtrahends, is_clear)) inner_bounds.add(point);
    };
    std::ranges::for_each(shape.mesh.vertices, add_vertex);
    if (shape.is_implicit())
      std::ranges::for_each(find_extreme_vertices(shape, node.leaf->get_transform().linear), add_vertex);
  } else if (node.operation == Boolean::kIntersection) {
    outer_bounds = node.bounds;
  } else if (node.operation == Boolean::kUnion) {
    outer_bounds = add_uncut_vertices(*node.left, subtrahends, inner_bounds);
    outer_bounds.add(add_uncut_vertices(*node.right, subtrahends, inner_bounds));
  } else {
    subtrahends.push_back(node.right.get());
    outer_bounds = add_uncut_vertices(*node.left, subtrahends, inner_bounds);
    subtrahends.pop_back();
  }
  return outer_bounds;
}

/// Adds the boundary of `node`, which lies within `outer_bounds`, to `bounds`. A best-first search in each of the six
/// directions splits or evaluates the cell that extends farthest, until no cell extends beyond `bounds`.
void add_boundary_extremes(const CsgNode& node, const Box& outer_bounds, Box& bounds) {
  constexpr std::size_t kMaxLeafCount = 24;
  const double tolerance = node.get_tolerance();
  std::vector<BoundaryCell> cells{make_cell(node, outer_bounds.expand_by(Vec3(tolerance / 2)))};
  for (int side = 0; side < 6; ++side) {
    const auto get_extent = [side](const Box& box) { return side < 3 ? -box.low[side] : box.high[side - 3]; };
    // Among cells that end at one face, the search descends first.
    const auto get_priority = [&](const BoundaryCell& cell) {
      return std::pair(get_extent(cell.box), -static_cast<double>(cell.leaf_count));
    };
    std::ranges::make_heap(cells, {}, get_priority);
    while (!cells.empty() && get_extent(cells.front().box) > get_extent(bounds) + tolerance) {
      check_deadline();
      std::ranges::pop_heap(cells, {}, get_priority);
      const BoundaryCell cell = cells.back();
      cells.pop_back();
      // The part of a cell that cannot extend this side is left for the other sides.
      const int axis = side % 3;
      const double limit = (side < 3 ? bounds.low : bounds.high)[axis];
      const std::vector<BoundaryCell> parts = cell.box.low[axis] < limit && limit < cell.box.high[axis]
                                                  ? cut_cell(node, cell, axis, limit)
                                                  : halve_cell(node, cell, kMaxLeafCount);
      for (const BoundaryCell& part : parts) {
        cells.push_back(part);
        std::ranges::push_heap(cells, {}, get_priority);
      }
      if (!parts.empty()) continue;
      for (const Facet& facet : compute_boundary_in_box(node, cell.box)) bounds.add(facet.compute_bounds());
    }
  }
}

}  // namespace

Box compute_boundary_bounds(const SolidPtr& solid) {
  const std::vector<CsgNodePtr> parts = build_union_operands(solid);
  Box bounds;
  std::vector<Box> outer_bounds;
  outer_bounds.reserve(parts.size());
  std::vector<const CsgNode*> subtrahends;
  for (const CsgNodePtr& part : parts) outer_bounds.push_back(add_uncut_vertices(*part, subtrahends, bounds));
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (!box_contains(bounds, outer_bounds[i])) add_boundary_extremes(*parts[i], outer_bounds[i], bounds);
  }
  return bounds;
}

}  // namespace kerf
