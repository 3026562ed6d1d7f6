#pragma once

#include <unordered_map>

#include "kerf/error.h"
#include "scad/nodes/node_context.h"

namespace kerf::scad {

struct GraphResult {
  SolidPtr solid;
  std::vector<Warning> warnings;
  /// The files that nodes have read.
  std::vector<std::filesystem::path> dependencies;
};

/// Computes the geometry of a graph in parallel. Throws `Error`: of several, the one of the earliest node.
GraphResult evaluate_graph(const CsgGraph& graph, const GeometryOptions& options);

/// The same shapes in the same order as `evaluate_graph` gives, under extra color nodes that tag their origin.
struct TaggedSolid {
  SolidPtr solid;
  /// Owning the tags keeps their addresses unique.
  std::unordered_map<SolidPtr, NodeId> tags;
};
TaggedSolid evaluate_tagged_graph(const CsgGraph& graph, const GeometryOptions& options);

}  // namespace kerf::scad
