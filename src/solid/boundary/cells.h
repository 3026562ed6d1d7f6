// Spatial subdivision of a solid, so that `compute_boundary_in_box` meets few leaves at a time.
#pragma once

#include <cstddef>
#include <vector>

#include "solid/boundary/csg_node.h"

namespace kerf {

/// A box in which a solid may have boundary.
struct BoundaryCell {
  Box box;
  /// The leaves that may overlap the box.
  std::size_t leaf_count = 0;
};

/// Returns conservative bounds of the part of `node` in `box`. They may be empty.
BoundaryCell make_cell(const CsgNode& node, const Box& box);

/// Returns the two parts of `cell` below and above `position` on `axis`.
std::vector<BoundaryCell> cut_cell(const CsgNode& node, const BoundaryCell& cell, int axis, double position);

/// Returns the halves of `cell` on the axis that gives them the fewest leaves. Returns none if no axis helps, or if
/// `cell` has at most `max_leaf_count` leaves.
std::vector<BoundaryCell> halve_cell(const CsgNode& node, const BoundaryCell& cell, std::size_t max_leaf_count);

/// Returns boxes that cover `node`, from halving its bounds as long as `halve_cell` does.
std::vector<Box> subdivide_bounds(const CsgNode& node, std::size_t max_leaf_count);

}  // namespace kerf
