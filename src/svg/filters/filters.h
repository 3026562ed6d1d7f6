#pragma once

#include <vector>

#include "kerf/filter.h"
#include "svg/convert/conversion_context.h"
#include "svg/filters/color_matrices.h"

namespace kerf::svg {

/// Returns the filters of `element` in order of application. `bbox` is its bounding box, and `painted_bounds` contains
/// everything that it paints.
std::vector<Filter> resolve_filters(ConversionContext& context, const Element& element, const InheritedState& state,
                                    const Rectangle& bbox, Rectangle painted_bounds);

}  // namespace kerf::svg
