#pragma once

#include <functional>
#include <string_view>

#include "scad/runtime/csg_graph.h"

namespace kerf::scad {

/// Passes the graph as `.csg` text to `write`, in pieces. Shared nodes are repeated, so the text may be far larger than
/// the graph. Throws `Error` past the deadline or the size limit.
void write_csg(const CsgGraph& graph, const std::function<void(std::string_view)>& write);

}  // namespace kerf::scad
