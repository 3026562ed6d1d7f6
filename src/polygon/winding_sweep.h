#pragma once

#include <functional>
#include <optional>
#include <span>

#include "polygon/grid_edge.h"
#include "polygon/polygon_set.h"

namespace kerf {

/// Returns whether points with the given winding numbers are inside the result. Must return false for (0, 0).
using InsidePredicate = std::function<bool(const WindingNumbers&)>;

/// Returns the contours of the simple polygon set that `is_inside` selects, split at vertices where it only touches
/// itself. Returns nullopt if two edges intersect anywhere except at a shared endpoint. `edges` must be in the order of
/// `sort_and_merge_edges`. Exact, and O(n log n).
std::optional<std::vector<Contour>> extract_contours(std::span<const GridEdge> edges, const InsidePredicate& is_inside);

}  // namespace kerf
