#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "math/vectors.h"

namespace kerf {

/// Returns triangles that cover the rings, and whose boundary is exactly the rings' edges. `ring_ends[i]` is the
/// exclusive end of ring i in `points`. Outer rings are counter-clockwise and holes clockwise; they may touch but not
/// cross.
std::vector<Triangle> triangulate_rings(std::span<const Vec2> points, std::span<const std::uint32_t> ring_ends);

}  // namespace kerf
