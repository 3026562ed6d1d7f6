#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <vector>

#include "kerf/drawing.h"
#include "svg/css/style.h"

namespace kerf::svg {

/// The drawings converted so far, in paint order.
using DrawList = std::vector<Placed>;

/// Removes the entries from `start_index` to the end of `draw_list`, and returns them as one group.
Placed pop_group(DrawList& draw_list, std::size_t start_index);

inline Drawing to_drawing(const Placed& placed) {
  return placed.transform == Transform{} ? placed.drawing : placed.drawing.transformed(placed.transform);
}

/// The values of `context-fill` and `context-stroke`. Their transforms map to page space.
struct ContextPaints {
  std::optional<Paint> fill, stroke;
};

/// One level of the stack of open containers that a filter's `BackgroundImage` reads. The container's content is
/// `draw_list` from `start_index` on.
struct Backdrop {
  const Backdrop* outer;
  const DrawList& draw_list;
  std::size_t start_index;
  Transform to_page;
};

/// The dimension that a percentage refers to. `kDiagonal` is the diagonal divided by the square root of 2.
enum class Axis : std::uint8_t { kHorizontal, kVertical, kDiagonal };

/// The state that an element inherits during conversion.
struct InheritedState {
  /// The parent's style on entry to an element, and then the element's.
  const Style* style;
  /// The viewport size, which percentages refer to.
  Point2 viewport;
  Transform to_page;
  const ContextPaints* context_paints = nullptr;
  const Backdrop* backdrop = nullptr;
  /// The text decorations that containers propagate. See `get_decoration_mask`.
  unsigned decoration_mask = 0;
  /// In a clip path, only the geometry of shapes is used.
  bool is_in_clip_path = false;
  /// If false, conversion functions may return empty bounding boxes.
  bool needs_bbox = false;

  const Value& operator[](Name property) const { return (*style)[property]; }

  InheritedState with_transform(const Transform& transform) const {
    InheritedState inner_state = *this;
    inner_state.to_page = to_page * transform;
    return inner_state;
  }

  InheritedState with_style(const Style& other) const {
    InheritedState inner_state = *this;
    inner_state.style = &other;
    return inner_state;
  }

  double resolve(const Length& length, Axis axis) const {
    if (length.fraction == 0 && length.ems == 0) return length.pixels;
    const double diagonal = std::hypot(viewport.x, viewport.y) / std::numbers::sqrt2;
    return length.resolve(axis == Axis::kHorizontal ? viewport.x
                          : axis == Axis::kVertical ? viewport.y
                                                    : diagonal,
                          style->get_font_size());
  }
};

}  // namespace kerf::svg
