// Booleans of contours. Each function rounds to a grid whose step is about 1e-12 of the largest coordinate magnitude
// that matters, and throws `Error` if the work exceeds a limit.
#pragma once

#include "polygon/polygon_set.h"

namespace kerf {

/// Applies `operation`, in a single sweep, to the areas where `subject` and `clip` have positive winding numbers. The
/// result is simple.
PolygonSet clip_contours(Boolean operation, std::span<const Contour> subject, std::span<const Contour> clip = {});

/// Returns the interior of `contours` under `rule`, as a simple polygon set.
PolygonSet clip_contours(std::span<const Contour> contours, FillRule rule);

}  // namespace kerf
