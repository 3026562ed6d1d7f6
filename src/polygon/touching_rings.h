#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "math/vectors.h"

namespace kerf {

struct SplitRings {
  /// Indices into the input points. `ring_ends[i]` is the exclusive end of ring i in `point_indices`.
  std::vector<std::uint32_t> point_indices;
  std::vector<std::uint32_t> ring_ends;
  /// Degenerate triangles that fill the gaps between the input edges and the new edges.
  std::vector<Triangle> slivers;
};

/// Relinks rings that touch to within `relative_tolerance` times the largest point magnitude. The resulting rings touch
/// only at vertices, and the interior angles at a shared point do not overlap. `points` and `ring_ends` are as for
/// `triangulate_rings`.
SplitRings split_touching_rings(std::span<const Vec2> points, std::span<const std::uint32_t> ring_ends,
                                double relative_tolerance);

}  // namespace kerf
