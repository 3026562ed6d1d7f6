#include "svg/filters/filters.h"

#include <algorithm>
#include <format>
#include <optional>
#include <string_view>
#include <utility>

#include "support/strings/css_text.h"
#include "svg/filters/graph.h"
#include "svg/filters/primitives.h"

namespace kerf::svg {
namespace {

/// The step is in sRGB, as CSS filter functions require.
Filter make_single_step_filter(Effect effect, const Rectangle& region) {
  return {region, {{std::move(effect), {FilterStep::kSource}, region, false}}};
}

std::optional<effect::ColorMatrix> parse_color_function(const CssFunction& call) {
  if (call.name == "hue-rotate") {
    const std::optional<double> degrees = call.arguments.empty() ? 0.0 : parse_angle_degrees(call.arguments);
    if (!degrees || parse_unitless_number(call.arguments).value_or(0) != 0) return std::nullopt;
    return make_hue_rotation_matrix(*degrees);
  }
  const double amount = call.arguments.empty() ? 1 : parse_fraction(call.arguments).value_or(-1);
  const double clamped_amount = std::min(amount, 1.0);
  if (amount < 0) return std::nullopt;
  if (call.name == "brightness") return make_linear_matrix(amount, 0);
  if (call.name == "contrast") return make_linear_matrix(amount, (1 - amount) / 2);
  if (call.name == "grayscale") return make_saturation_matrix(1 - clamped_amount);
  if (call.name == "invert") return make_linear_matrix(1 - 2 * clamped_amount, clamped_amount);
  if (call.name == "opacity") return make_linear_matrix(1, 0, clamped_amount);
  if (call.name == "saturate") return make_saturation_matrix(amount);
  if (call.name == "sepia") return make_sepia_matrix(clamped_amount);
  return std::nullopt;
}

std::optional<Filter> parse_filter_function(const CssFunction& call, const UnitSizes& units, const Style& style,
                                            const Rectangle& painted_bounds) {
  if (call.name != "blur" && call.name != "drop-shadow") {
    const std::optional<effect::ColorMatrix> matrix = parse_color_function(call);
    return matrix ? std::optional(make_single_step_filter(*matrix, painted_bounds)) : std::nullopt;
  }
  std::vector<double> lengths;
  std::optional<Color> color;
  for (const std::string_view token : split_top_level(call.arguments, kWhitespace)) {
    if (const std::optional<Length> length = parse_length(token, units); length && length->fraction == 0) {
      lengths.push_back(length->resolve(0, style.get_font_size()));
    } else if (color ||
               !(color = to_lower_case(token) == "currentcolor" ? style["color"].color : Color::try_parse(token))) {
      return std::nullopt;
    }
  }
  const bool is_blur = call.name == "blur";
  if (is_blur ? lengths.size() > 1 || color : lengths.size() < 2 || lengths.size() > 3) return std::nullopt;
  lengths.resize(is_blur ? 1 : 3);
  const double deviation = lengths.back();
  if (deviation < 0) return std::nullopt;
  const Rectangle blurred_bounds =
      painted_bounds.grown(effect::Blur::kReach * deviation, effect::Blur::kReach * deviation);
  if (is_blur) return make_single_step_filter(effect::Blur{{deviation, deviation}}, blurred_bounds);
  Filter filter{blurred_bounds};
  filter.region.add(blurred_bounds.moved({lengths[0], lengths[1]}));
  add_drop_shadow(filter, {.region = filter.region, .linear_rgb = false}, FilterStep::kSource, {lengths[0], lengths[1]},
                  {deviation, deviation}, color.value_or(style["color"].color));
  return filter;
}

}  // namespace

std::vector<Filter> resolve_filters(ConversionContext& context, const Element& element, const InheritedState& state,
                                    const Rectangle& bbox, Rectangle painted_bounds) {
  std::vector<Filter> filters;
  for (std::string_view remaining = state["filter"].text; !remaining.empty();) {
    context.budget.consume(element, 4 * WorkBudget::kElementCost);
    const std::optional<CssFunction> call = parse_css_function(remaining);
    std::optional<Filter> filter;
    if (call && call->name == "url") {
      const Element* target = context.resolve_link(strip_quotes(call->arguments), element, "filter");
      if (target) filter = read_filter(context, *target, element, state, bbox);
      // In SVG 1.1, where `filter` is a single reference, a broken reference hides the element.
      if (!target && filters.empty() && call->rest.empty()) filter.emplace();
    } else if (!call || !(filter = parse_filter_function(*call, context.units, *state.style, painted_bounds))) {
      context.loader.add_warning(element, std::format("'{:.80}' is an invalid or unsupported filter", remaining));
      return {};
    }
    if (filter) painted_bounds = filters.emplace_back(std::move(*filter)).region;
    remaining = call->rest;
  }
  return filters;
}

}  // namespace kerf::svg
