// Common subexpression elimination: the nodes of a graph that have equal geometry, wherever their statements are.
#pragma once

#include "scad/nodes/node_context.h"

namespace kerf::scad {

struct DistinctNode {
  /// The first node with this geometry.
  NodeId id = 0;
  /// Whether the subtree has colors or highlights, which an extrusion does not preserve.
  bool has_colors = false;
  bool reads_files = false;
  /// Whether the subtree names a file that is missing, may not be read or was changed a moment ago. `hash` then does
  /// not identify its geometry in another evaluation.
  bool is_volatile = false;
  /// Of the type, `%`, `#`, the arguments, the version of the imported file and the children.
  ContentHash hash;
};

struct DistinctNodes {
  /// Children precede their parents.
  std::vector<DistinctNode> nodes;
  /// For each node of the graph, its index in `nodes`.
  std::vector<std::uint32_t> indices;
};

/// Unless `merges_nodes`, every node counts as distinct.
DistinctNodes find_distinct_nodes(const CsgGraph& graph, const GeometryOptions& options, bool merges_nodes);

}  // namespace kerf::scad
