#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "svg/convert/conversion_context.h"

namespace kerf::svg {

/// Appends `shape`, a `path` or a basic shape, and its markers to `out`. Returns its bounding box.
Rectangle add_shape(ConversionContext& context, const Element& shape, const InheritedState& state, DrawList& out);

enum class PaintPass : std::uint8_t { kFill, kStroke, kMarkers };

std::array<PaintPass, 3> get_paint_order(const Style& style);

/// Resolves `property`, which is `fill` or `stroke`, with its opacity. Returns `nullopt` if there is no paint.
std::optional<Paint> resolve_paint(ConversionContext& context, const Element& element, const InheritedState& state,
                                   Name property, const Rectangle& bbox);

Stroke resolve_stroke(const InheritedState& state);

/// Returns the `context-fill` and `context-stroke` that `element` provides to its markers or its `use` target.
ContextPaints resolve_context_paints(ConversionContext& context, const Element& element, const InheritedState& state,
                                     const Rectangle& bbox);

/// Returns `bbox`, outset by half the stroke width if there is a stroke.
Rectangle compute_stroke_box(const InheritedState& state, const Rectangle& bbox);

}  // namespace kerf::svg
