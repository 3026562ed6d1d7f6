// The automatic table layout of CSS.
#pragma once

#include "svg/html/layout.h"

namespace kerf::svg {

WidthRange compute_table_widths(ConversionContext& context, Box& table);

/// Positions the rows and cells of `table`, and returns their height, which is at least that of `size`.
double lay_out_table(ConversionContext& context, Box& table, const ContentSize& size);

}  // namespace kerf::svg
