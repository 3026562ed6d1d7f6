#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "math/vectors.h"

namespace kerf {

/// Triangulates in O(n log n) time, with the arguments of `triangulate_rings`. Many of the triangles are long and thin.
/// If rings cross, or touch other than at vertices, the result may be nullopt or have inverted triangles.
std::optional<std::vector<Triangle>> triangulate_by_sweep(std::span<const Vec2> points,
                                                          std::span<const std::uint32_t> ring_ends);

}  // namespace kerf
