#pragma once

#include <functional>

#include "svg/convert/conversion_context.h"

namespace kerf::svg {

struct ShapedContent;
struct TextContent;

/// Appends the `text` element to `out`, and returns its bounding box.
Rectangle add_text(ConversionContext& context, const Element& text, const InheritedState& state, DrawList& out);

/// Appends the glyphs and decorations of `shaped` to `out`, and returns their bounding box. The clusters must be
/// positioned, and in logical order.
/// `paint_background`, if set, appends the background of a span, to which the span's opacity then applies.
Rectangle paint_text(ConversionContext& context, const TextContent& content, const ShapedContent& shaped,
                     const InheritedState& state, DrawList& out,
                     const std::function<void(int span)>& paint_background = {});

/// Returns the lines that the `text-decoration` of `style` selects, as a bit mask.
unsigned get_decoration_mask(const Style& style);

}  // namespace kerf::svg
