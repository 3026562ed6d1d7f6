#pragma once

#include <vector>

#include "solid/encode/normal_form.h"

namespace kerf {

/// Bounds on a solid that follow from vertices and bounding boxes alone, in model coordinates.
struct Extent {
  Box exact_bounds;  ///< The bounds of vertices that no Boolean removes.
  /// The bounding box of each product that may extend beyond `exact_bounds`.
  std::vector<Box> conservative_bounds;
  bool has_uncertain_translucent_bounds = false;
};

Extent compute_extent(const Formula& formula, const NormalForm& normal_form);

}  // namespace kerf
