// The `width` and `height` properties and their limits. Sizes are of the border box, whose padding must be resolved.
#pragma once

#include <optional>

#include "svg/html/box.h"

namespace kerf::svg {

/// Sets the margins and the padding of `box`.
void resolve_edges(Box& box, double containing_width);

/// Resolves the length `name` along `axis`. Returns `nullopt` for a keyword or an indefinite percentage.
std::optional<double> resolve_box_size(const Box& box, Name name, Axis axis, std::optional<double> containing_size);

/// Applies the minimum and maximum of `box` along `axis` to `size`.
double clamp_box_size(const Box& box, double size, Axis axis, std::optional<double> containing_size);

/// Returns the content width of a replaced `box` whose width is `auto`.
double compute_replaced_width(const Box& box, std::optional<double> containing_height);

/// Returns the offset of a margin box in `free_space` if `start_margin` or `end_margin` is `auto`.
std::optional<double> resolve_auto_margins(const Box& box, Name start_margin, Name end_margin, double free_space);

inline double get_component(Point2 point, Axis axis) {
  return axis == Axis::kHorizontal ? point.x : point.y;
}

}  // namespace kerf::svg
