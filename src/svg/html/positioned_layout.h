// Absolute positioning.
#pragma once

#include "svg/html/layout.h"

namespace kerf::svg {

/// Lays out the absolutely positioned descendants of `box`, after all others. `containing_block` is relative to the
/// border box of `box`.
void lay_out_positioned_boxes(ConversionContext& context, Box& box, Rectangle containing_block);

}  // namespace kerf::svg
