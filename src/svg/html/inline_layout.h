// Line boxes: horizontal and vertical alignment of text, inline boxes and atomic inlines.
#pragma once

#include "svg/html/layout.h"

namespace kerf::svg {

/// Distances above and below a baseline.
struct VerticalExtent {
  double ascent = 0, descent = 0;

  double get_height() const { return ascent + descent; }
};

/// Returns the ascent and descent in whole pixels, as Chromium rounds them.
VerticalExtent compute_font_extent(const FontMetrics& metrics, double font_size);

WidthRange compute_paragraph_widths(ConversionContext& context, Box& box);

/// Positions the clusters, fragments and atomic inlines of the paragraph `box`, and returns the height of its lines.
double lay_out_paragraph(ConversionContext& context, Box& box, const ContentSize& size);

}  // namespace kerf::svg
