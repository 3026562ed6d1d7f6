#pragma once

#include <string_view>

#include "svg/convert/conversion_context.h"

namespace kerf::svg {

/// Returns the gradient or pattern that `link` references, in the user space of `referrer`, whose bounding box is
/// `bbox`.
PaintServer resolve_paint_server(ConversionContext& context, std::string_view link, const Element& referrer,
                                 const InheritedState& state, const Rectangle& bbox);

}  // namespace kerf::svg
