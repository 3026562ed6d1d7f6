#pragma once

#include "math/vectors.h"

namespace kerf {

/// Returns (cos, sin) of `degrees`. Exact at multiples of 90 degrees.
Vec2 compute_cos_sin(double degrees);

}  // namespace kerf
