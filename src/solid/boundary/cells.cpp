#include "solid/boundary/cells.h"

#include <utility>

#include "support/deadline.h"

namespace kerf {

BoundaryCell make_cell(const CsgNode& node, const Box& box) {
  const Box overlap = box.intersect_with(node.bounds);
  if (overlap.empty()) return {};
  if (node.leaf) return node.leaf->may_overlap(box) ? BoundaryCell{overlap, 1} : BoundaryCell{};
  BoundaryCell cell = make_cell(*node.left, box);
  if (node.operation != Boolean::kUnion && cell.box.empty()) return {};
  const BoundaryCell right = make_cell(*node.right, node.operation == Boolean::kUnion ? box : cell.box);
  if (node.operation == Boolean::kUnion) cell.box.add(right.box);
  if (node.operation == Boolean::kIntersection) cell.box = right.box;
  cell.leaf_count += right.leaf_count;
  return cell.box.empty() ? BoundaryCell{} : cell;
}

std::vector<BoundaryCell> cut_cell(const CsgNode& node, const BoundaryCell& cell, int axis, double position) {
  check_deadline();
  Box lower = cell.box;
  Box upper = cell.box;
  lower.high[axis] = upper.low[axis] = position;
  return {make_cell(node, lower), make_cell(node, upper)};
}

std::vector<BoundaryCell> halve_cell(const CsgNode& node, const BoundaryCell& cell, std::size_t max_leaf_count) {
  if (cell.leaf_count <= max_leaf_count) return {};
  std::vector<BoundaryCell> best_halves;
  // Boundary evaluation in a crowded cell takes about quadratic time.
  const auto estimate_cost = [](const BoundaryCell& part) { return 1.0 * part.leaf_count * part.leaf_count; };
  double best_cost = 1.1 * estimate_cost(cell);
  for (int axis = 0; axis < 3; ++axis) {
    if (cell.box.size()[axis] <= 64 * node.get_tolerance()) continue;
    std::vector<BoundaryCell> halves = cut_cell(node, cell, axis, cell.box.get_center()[axis]);
    if (const double cost = estimate_cost(halves[0]) + estimate_cost(halves[1]); cost < best_cost) {
      best_cost = cost;
      best_halves = std::move(halves);
    }
  }
  return best_halves;
}

std::vector<Box> subdivide_bounds(const CsgNode& node, std::size_t max_leaf_count) {
  std::vector<Box> boxes;
  for (std::vector<BoundaryCell> pending{make_cell(node, node.bounds.expand_by(Vec3(node.get_tolerance())))};
       !pending.empty();) {
    const BoundaryCell cell = pending.back();
    pending.pop_back();
    const std::vector<BoundaryCell> halves = halve_cell(node, cell, max_leaf_count);
    pending.insert(pending.end(), halves.begin(), halves.end());
    if (halves.empty() && !cell.box.empty()) boxes.push_back(cell.box);
  }
  return boxes;
}

}  // namespace kerf
