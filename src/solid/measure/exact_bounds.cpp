#include "kerf/measure.h"
#include "math/points.h"
#include "solid/boundary/operations.h"

namespace kerf {

std::optional<Bounds> compute_exact_bounds(const Solid& solid) {
  const Box bounds = compute_boundary_bounds(solid.node());
  return bounds.empty() ? std::nullopt : std::optional(Bounds{to_point(bounds.low), to_point(bounds.high)});
}

}  // namespace kerf
