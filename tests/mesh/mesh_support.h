// Brute-force references for the mesh tests.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "mesh/shape.h"

namespace kerf::testing {

/// Returns whether each edge of `mesh` is used equally often in both directions. Independent of `is_watertight`.
inline bool has_balanced_edges(const Mesh& mesh) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, int> balance;
  for (const Triangle& t : mesh.triangles) {
    for (int k = 0; k < 3; ++k) balance[std::minmax(t[k], t[(k + 1) % 3])] += t[k] < t[(k + 1) % 3] ? 1 : -1;
  }
  return std::ranges::all_of(balance, [](const auto& edge) { return edge.second == 0; });
}

}  // namespace kerf::testing
