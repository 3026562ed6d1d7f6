#pragma once

#include "kerf/filter.h"
#include "svg/convert/conversion_context.h"

namespace kerf::svg {

/// Converts the `filter` element for `referrer`, whose inherited state is `state` and whose bounding box is `bbox`.
Filter read_filter(ConversionContext& context, const Element& filter, const Element& referrer,
                   const InheritedState& state, const Rectangle& bbox);

}  // namespace kerf::svg
