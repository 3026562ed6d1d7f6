#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "solid/boundary/facet.h"

namespace kerf {

/// The cosine of 12.5 degrees. OpenSCAD's default `$fa` gives a curved surface steps of up to 12 degrees.
inline constexpr double kCreaseCosine = 0.976296;

/// The creases of a surface, as maximal straight edges between junctions and turns.
struct CreaseGraph {
  std::vector<Vec3> vertices;
  std::vector<std::array<std::uint32_t, 2>> edges;
  /// For each vertex, the indices of its edges. A vertex that is on no crease has none.
  std::vector<std::vector<std::uint32_t>> incident_edges;

  std::uint32_t get_opposite_vertex(std::uint32_t edge, std::uint32_t vertex) const {
    return edges[edge][edges[edge][0] == vertex ? 1 : 0];
  }
};

/// `facets` must cover a closed surface once, and may meet in T-junctions. Positions within `tolerance` are merged.
CreaseGraph build_crease_graph(const Facets& facets, double tolerance);

}  // namespace kerf
