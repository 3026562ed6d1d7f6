// The CSS flexible box layout algorithm.
#pragma once

#include "svg/html/layout.h"

namespace kerf::svg {

WidthRange compute_flex_widths(ConversionContext& context, Box& container);

/// Positions the children of `container`, and returns their height.
double lay_out_flex_items(ConversionContext& context, Box& container, const ContentSize& size);

}  // namespace kerf::svg
