#pragma once

#include <vector>

#include "solid/boundary/facet.h"

namespace kerf {

/// Returns the convex shape that `boundary` encloses, or null if it is not convex.
ShapePtr to_convex_shape(const Facets& boundary, double tolerance);

/// Returns convex shapes that fill `boundary`: the interior cells of a BSP tree that splits along its facets.
std::vector<ShapePtr> decompose_into_convex_pieces(Facets boundary, double tolerance);

}  // namespace kerf
