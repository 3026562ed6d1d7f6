#pragma once

#include <optional>

#include "kerf/measure.h"
#include "solid/boundary/facet.h"

namespace kerf {

struct LocalBoundary {
  Facets facets;
  /// Positions that are closer than this are the same point.
  double tolerance = 0;
  /// If set, `facets` are the boundary of the solid's intersection with this box.
  std::optional<Box> region;
};

/// Evaluates the boundary of the sectioned solid, or as much of it as `options` allows.
LocalBoundary compute_local_boundary(const Solid& solid, const FeatureOptions& options);

}  // namespace kerf
