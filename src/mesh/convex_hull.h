#pragma once

#include <span>

#include "mesh/shape.h"

namespace kerf {

/// Returns the convex hull of `points`, which must be finite, or null if they enclose no volume. The hull's vertices
/// are a subset of `points`. No point lies outside the hull by more than about 1e-8 of its size.
ShapePtr compute_convex_hull(std::span<const Vec3> points);

}  // namespace kerf
