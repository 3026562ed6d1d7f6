// A process-wide cache of the geometry that nodes have computed, for later evaluations, frames and inputs. A reused
// shape keeps its identity, so a renderer also reuses what it has built for that shape.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scad/nodes/geometry.h"
#include "scad/runtime/csg_graph.h"

namespace kerf::scad {

struct CachedGeometry {
  Geometry geometry;
  /// Those of the node itself. A node is not cached if a descendant has warned.
  std::vector<std::string> warnings;
};

/// Any thread may call these.
std::optional<CachedGeometry> find_cached_geometry(const ContentHash& key);
void add_cached_geometry(const ContentHash& key, CachedGeometry value);

}  // namespace kerf::scad
