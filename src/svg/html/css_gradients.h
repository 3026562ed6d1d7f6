#pragma once

#include <optional>

#include "kerf/drawing.h"
#include "support/strings/css_text.h"
#include "svg/css/style.h"

namespace kerf::svg {

/// Returns the linear, radial or conic gradient `call` over the rectangle from the origin to `size`. Returns `nullopt`
/// if it is invalid or unsupported.
std::optional<Drawing> make_css_gradient(const CssFunction& call, Point2 size, const Style& style,
                                         const UnitSizes& units);

}  // namespace kerf::svg
