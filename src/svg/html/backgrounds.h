#pragma once

#include "svg/convert/conversion_context.h"
#include "svg/html/box_source.h"

namespace kerf::svg {

/// Appends the background color and images of `box` to `out`. `border` has the widths of its borders.
void add_background(ConversionContext& context, const BoxSource& box, const Rectangle& border_box, const Insets& border,
                    DrawList& out);

/// Returns the largest size with the aspect ratio of `size` that fits in `area`, or the smallest that covers it.
Point2 scale_to_area(Point2 size, const Rectangle& area, bool covers);

}  // namespace kerf::svg
