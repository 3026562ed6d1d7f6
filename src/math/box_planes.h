#pragma once

#include <array>

#include "math/vectors.h"

namespace kerf {

/// Returns the six planes of `box`, with the two that are perpendicular to z last.
inline std::array<Plane, 6> get_box_planes(const Box& box) {
  return {{{{-1, 0, 0}, -box.low.x},
           {{1, 0, 0}, box.high.x},
           {{0, -1, 0}, -box.low.y},
           {{0, 1, 0}, box.high.y},
           {{0, 0, -1}, -box.low.z},
           {{0, 0, 1}, box.high.z}}};
}

}  // namespace kerf
