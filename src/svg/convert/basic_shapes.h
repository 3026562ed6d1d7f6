#pragma once

#include <optional>

#include "svg/convert/conversion_context.h"

namespace kerf::svg {

/// Returns the clip for a `clip-path` value such as `circle(40%) fill-box`. Warns and returns `nullopt` if the value is
/// invalid or unsupported.
std::optional<Drawing> make_basic_shape_clip(ConversionContext& context, const Element& element,
                                             const InheritedState& state, const Rectangle& bbox);

}  // namespace kerf::svg
