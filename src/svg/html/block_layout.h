// Block flow, with collapsing margins.
#pragma once

#include "svg/html/layout.h"

namespace kerf::svg {

WidthRange compute_block_widths(ConversionContext& context, Box& container);

/// Stacks the children of `container`, and returns their height. For `is_in_block_flow`, see `Constraints`.
double lay_out_blocks(ConversionContext& context, Box& container, const ContentSize& size, bool is_in_block_flow);

}  // namespace kerf::svg
