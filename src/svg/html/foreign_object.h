#pragma once

#include "svg/convert/conversion_context.h"

namespace kerf::svg {

/// Lays out the HTML in the `foreignObject` element `object`, appends it to `out`, and returns the element's rectangle.
Rectangle add_foreign_object(ConversionContext& context, const Element& object, const InheritedState& state,
                             DrawList& out);

}  // namespace kerf::svg
