#pragma once

#include <cstdint>
#include <vector>

#include "kerf/measure.h"
#include "solid/measure/crease_graph.h"

namespace kerf {

/// A circle, and the edges of a `CreaseGraph` that approximate it.
struct CircleChain {
  Circle circle;
  std::vector<std::uint32_t> edges;
};

/// Finds the chains of edges that belong to a regular polygon. `tolerance` is the error of a vertex's position.
std::vector<CircleChain> find_circles(const CreaseGraph& graph, double tolerance);

}  // namespace kerf
