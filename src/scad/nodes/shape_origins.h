#pragma once

#include <functional>
#include <vector>

#include "scad/nodes/graph_evaluator.h"

namespace kerf::scad {

/// Returns the nodes that enclose the shape with the renderer's id `shape_id`, the outermost first. Empty if there is
/// no such shape.
std::vector<NodeId> find_shape_path(const TaggedSolid& tagged, int shape_id);

/// Returns the renderer's ids of the shapes that a node which satisfies `is_match` encloses, in ascending order.
std::vector<int> find_enclosed_shapes(const TaggedSolid& tagged, const std::function<bool(NodeId)>& is_match);

}  // namespace kerf::scad
