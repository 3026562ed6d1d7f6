#include "svg/html/color_stops.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/strings/css_text.h"

namespace kerf::svg {
namespace {

constexpr double kUnspecified = std::numeric_limits<double>::quiet_NaN();
/// The number of linear pieces for an interval whose alpha varies.
constexpr int kTranslucentPieceCount = 8;

Color mix_premultiplied(const Color& a, const Color& b, double fraction) {
  // The limit at a transparent end is the color of the other end.
  const auto weight = static_cast<float>(std::clamp(fraction, 1e-4, 1 - 1e-4));
  const float alpha = std::lerp(a.alpha, b.alpha, weight);
  const float color_weight = alpha > 0 ? b.alpha * weight / alpha : weight;
  return {std::lerp(a.red, b.red, color_weight), std::lerp(a.green, b.green, color_weight),
          std::lerp(a.blue, b.blue, color_weight), alpha};
}

/// Spreads the stops without a position evenly between their neighbors.
void fix_up_positions(std::vector<ColorStop>& stops) {
  if (std::isnan(stops.front().position)) stops.front().position = 0;
  if (std::isnan(stops.back().position)) stops.back().position = 1;
  for (std::size_t previous = 0, i = 1; i < stops.size(); ++i) {
    if (std::isnan(stops[i].position)) continue;
    stops[i].position = std::max(stops[i].position, stops[previous].position);
    for (std::size_t k = previous + 1; k < i; ++k) {
      stops[k].position = std::lerp(stops[previous].position, stops[i].position,
                                    static_cast<double>(k - previous) / static_cast<double>(i - previous));
    }
    previous = i;
  }
}

}  // namespace

std::vector<ColorStop> parse_color_stops(std::span<const std::string_view> arguments, const Style& style,
                                         const std::function<std::optional<double>(std::string_view)>& parse_position) {
  std::vector<ColorStop> stops;
  for (const std::string_view argument : arguments) {
    const std::vector<std::string_view> tokens = split_top_level(argument, kWhitespace);
    const std::optional<Color> color = tokens[0] == "currentcolor" ? style["color"].color : Color::try_parse(tokens[0]);
    if (!color) return {};
    if (tokens.size() == 1) stops.push_back({kUnspecified, *color});
    for (const std::string_view token : std::span(tokens).subspan(1)) {
      const std::optional<double> position = parse_position(token);
      if (!position || !std::isfinite(*position)) return {};
      stops.push_back({*position, *color});
    }
  }
  if (!stops.empty()) fix_up_positions(stops);
  return stops;
}

std::vector<Gradient::Stop> to_gradient_stops(std::span<const ColorStop> stops, double first, double last) {
  std::vector<Gradient::Stop> result;
  const auto add_stop = [&](double position, const Color& color) {
    result.push_back({static_cast<float>((position - first) / (last - first)), color});
  };
  for (std::size_t i = 1; i < stops.size(); ++i) {
    const ColorStop& a = stops[i - 1];
    const ColorStop& b = stops[i];
    if (b.position < first) continue;
    const double start = a.position < first ? (first - a.position) / (b.position - a.position) : 0;
    const int piece_count = a.color.alpha == b.color.alpha ? 1 : kTranslucentPieceCount;
    for (int piece = 0; piece <= piece_count; ++piece) {
      const double fraction = std::lerp(start, 1.0, 1.0 * piece / piece_count);
      add_stop(std::max(std::lerp(a.position, b.position, fraction), first),
               mix_premultiplied(a.color, b.color, fraction));
    }
  }
  add_stop(last, stops.back().color);
  return result;
}

std::vector<ColorStop> divide_into_steps(std::span<const ColorStop> stops, bool is_repeating,
                                         double max_steps_per_unit) {
  std::vector<ColorStop> steps{{0, stops.front().color}};
  const auto add_step = [&](double position, const Color& color) {
    if (position <= steps.back().position) steps.back().color = color;
    if (position < 1 && color != steps.back().color) steps.push_back({position, color});
  };
  const double period = stops.back().position - stops.front().position;
  const bool repeats = is_repeating && period * max_steps_per_unit >= static_cast<double>(stops.size());
  const double first_shift = repeats ? -std::ceil(stops.front().position / period) * period : 0;
  for (int repetition = 0; repetition < (repeats ? std::ceil(1 / period) + 1 : 1); ++repetition) {
    for (std::size_t i = 1; i < stops.size(); ++i) {
      const auto& [start, a] = stops[i - 1];
      const auto& [end, b] = stops[i];
      const double level_count = 255 * std::max({std::abs(a.red - b.red), std::abs(a.green - b.green),
                                                 std::abs(a.blue - b.blue), std::abs(a.alpha - b.alpha)});
      const int count = static_cast<int>(std::ceil(std::min(level_count + 1, (end - start) * max_steps_per_unit)));
      for (int k = 0; k < count; ++k) {
        add_step(first_shift + repetition * period + std::lerp(start, end, 1.0 * k / count),
                 mix_premultiplied(a, b, (k + 0.5) / count));
      }
    }
  }
  if (!repeats) add_step(stops.back().position, stops.back().color);
  return steps;
}

}  // namespace kerf::svg
