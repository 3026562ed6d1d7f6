#pragma once

#include <functional>
#include <span>

#include "polygon/grid_edge.h"

namespace kerf {

using PairVisitor = std::function<void(std::uint32_t, std::uint32_t)>;

/// Calls `visit(i, j)`, with i < j, for every pair of `edges` within one grid step of each other. May also report other
/// pairs, and may report a pair more than once. Throws `Error` if dense clusters of edges need too many pair tests.
void for_each_near_pair(std::span<const GridEdge> edges, const PairVisitor& visit);

}  // namespace kerf
