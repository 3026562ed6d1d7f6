// The color stop lists of CSS gradients, which interpolate with premultiplied alpha.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "kerf/drawing.h"
#include "svg/css/style.h"

namespace kerf::svg {

struct ColorStop {
  double position;  ///< A fraction of the gradient line, which may be outside [0, 1].
  Color color;
};

/// Returns stops with nondecreasing positions, or none if one of the lower-case `arguments` is invalid.
std::vector<ColorStop> parse_color_stops(std::span<const std::string_view> arguments, const Style& style,
                                         const std::function<std::optional<double>(std::string_view)>& parse_position);

/// Maps the range of `stops` from `first` to `last` to [0, 1], and subdivides it for interpolation with straight alpha.
std::vector<Gradient::Stop> to_gradient_stops(std::span<const ColorStop> stops, double first, double last);

/// Approximates the range [0, 1] by intervals of constant color, and returns the start of each. A smooth transition
/// gets up to `max_steps_per_unit`.
std::vector<ColorStop> divide_into_steps(std::span<const ColorStop> stops, bool is_repeating,
                                         double max_steps_per_unit);

}  // namespace kerf::svg
