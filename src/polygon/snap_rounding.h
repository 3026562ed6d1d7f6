#pragma once

#include <vector>

#include "polygon/grid_edge.h"

namespace kerf {

/// Sorts `edges` into sweep order (by start point, then from bottom to top), sums the winding deltas of coincident
/// edges, and erases the edges whose sum is zero.
void sort_and_merge_edges(std::vector<GridEdge>& edges);

/// Splits `edges` so that they intersect only at endpoints, and moves each by less than one grid step. `edges` must be
/// in sweep order, and remain so. Throws `Error` if the intersection count exceeds a limit.
void snap_round_edges(std::vector<GridEdge>& edges);

}  // namespace kerf
