#include "kerf/color.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>
#include <span>
#include <string>
#include <vector>

#include "color/color_names.h"
#include "color/color_spaces.h"
#include "kerf/error.h"
#include "support/strings/css_text.h"

namespace kerf {
namespace {

/// In bytes. This also bounds the nesting depth of `color-mix()`.
constexpr std::size_t kMaxColorLength = 1000;

/// The color space of a CSS color function, and the scales of its arguments.
struct Notation {
  std::string_view name;
  std::string_view space;
  Channels number_scale;       ///< The channel value of the number 1.
  Channels percent_reference;  ///< The channel value of 100%, or 0 for a hue.
};

constexpr Notation kNotations[] = {
    {"rgb", "srgb", {1 / 255.0, 1 / 255.0, 1 / 255.0}, {1, 1, 1}},
    {"hsl", "hsl", {1, 0.01, 0.01}, {0, 1, 1}},
    {"hwb", "hwb", {1, 0.01, 0.01}, {0, 1, 1}},
    {"lab", "lab", {1, 1, 1}, {100, 125, 125}},
    {"lch", "lch", {1, 1, 1}, {100, 150, 0}},
    {"oklab", "oklab", {1, 1, 1}, {1, 0.4, 0.4}},
    {"oklch", "oklch", {1, 1, 1}, {1, 0.4, 0}},
};

std::optional<Color> to_clamped_color(std::string_view space, const Channels& channels, double alpha) {
  const std::optional<Channels> srgb = to_srgb(space, channels);
  if (!srgb) return std::nullopt;
  const auto clamp_channel = [](double value) { return static_cast<float>(value > 0 ? std::min(value, 1.0) : 0); };
  return Color{clamp_channel((*srgb)[0]), clamp_channel((*srgb)[1]), clamp_channel((*srgb)[2]), clamp_channel(alpha)};
}

std::optional<Color> parse_hex_color(std::string_view digits) {
  std::uint32_t value = 0;
  const char* end = digits.data() + digits.size();
  const std::size_t digits_per_channel = digits.size() > 4 ? 2 : 1;
  const std::size_t channel_count = digits.size() / digits_per_channel;
  if (std::from_chars(digits.data(), end, value, 16).ptr != end || channel_count < 3 || channel_count > 4 ||
      digits.size() % digits_per_channel != 0) {
    return std::nullopt;
  }
  const std::uint32_t max_value = digits_per_channel == 2 ? 255 : 15;
  const auto get_channel = [&](std::size_t i) {
    return static_cast<float>(value >> 4 * digits_per_channel * (channel_count - 1 - i) & max_value) /
           static_cast<float>(max_value);
  };
  return Color{get_channel(0), get_channel(1), get_channel(2), channel_count == 4 ? get_channel(3) : 1};
}

std::optional<Color> parse_channels(const Notation& notation, std::span<const std::string_view> tokens) {
  if (tokens.size() != 3 && tokens.size() != 4) return std::nullopt;
  Channels channels{};
  for (int i = 0; i < 3; ++i) {
    if (tokens[i] == "none") continue;
    const bool is_hue = notation.percent_reference[i] == 0;
    const std::optional<double> value = is_hue ? parse_angle_degrees(tokens[i]) : parse_fraction(tokens[i]);
    if (!value) return std::nullopt;
    channels[i] = *value * (tokens[i].ends_with('%') ? notation.percent_reference[i] : notation.number_scale[i]);
  }
  const std::optional<double> alpha = tokens.size() == 3 ? 1.0 : tokens[3] == "none" ? 0.0 : parse_fraction(tokens[3]);
  return alpha ? to_clamped_color(notation.space, channels, *alpha) : std::nullopt;
}

struct MixOperand {
  Channels channels;
  double alpha;
  std::optional<double> weight;
};

std::optional<MixOperand> parse_mix_operand(std::string_view text, std::string_view space) {
  std::vector<std::string_view> tokens = split_top_level(text, kWhitespace);
  if (tokens.empty() || tokens.size() > 2) return std::nullopt;
  if (tokens.front().ends_with('%')) std::swap(tokens.front(), tokens.back());
  const std::optional<Color> color = Color::try_parse(tokens.front());
  if (!color) return std::nullopt;
  const std::optional<Channels> channels = from_srgb(space, {color->red, color->green, color->blue});
  if (!channels) return std::nullopt;
  return MixOperand{*channels, color->alpha, tokens.size() == 2 ? parse_fraction(tokens.back()) : std::nullopt};
}

std::optional<Color> parse_color_mix(const std::vector<std::string_view>& arguments) {
  if (arguments.size() != 3 || !arguments[0].starts_with("in ")) return std::nullopt;
  const std::string_view space = trim_whitespace(arguments[0].substr(3));
  std::optional<MixOperand> a = parse_mix_operand(arguments[1], space);
  std::optional<MixOperand> b = parse_mix_operand(arguments[2], space);
  if (!a || !b) return std::nullopt;
  const double weight_a = a->weight.value_or(1 - b->weight.value_or(0.5));
  const double weight_b = b->weight.value_or(1 - weight_a);
  const double alpha = weight_a * a->alpha + weight_b * b->alpha;
  Channels mixed{};
  for (int i = 0; i < 3; ++i) mixed[i] = std::lerp(a->channels[i], b->channels[i], weight_b * b->alpha / alpha);
  if (space == "oklch") {
    // An achromatic color takes the other's hue, and hues are interpolated along the shorter arc.
    const double start_hue = (a->channels[1] < 1e-4 ? b : a)->channels[2];
    const double end_hue = (b->channels[1] < 1e-4 ? a : b)->channels[2];
    mixed[2] = start_hue + std::remainder(end_hue - start_hue, 360.0) * weight_b / (weight_a + weight_b);
  }
  return to_clamped_color(space, mixed, alpha / std::max(weight_a + weight_b, 1.0));
}

std::optional<Color> parse_color_function(std::string_view name, std::string_view arguments) {
  if (name == "color-mix") return parse_color_mix(split_top_level(arguments, ","));
  if (name == "light-dark") return Color::try_parse(arguments.substr(0, find_top_level(arguments, ",")));
  const std::vector<std::string_view> tokens = split_top_level(arguments, " \t\n\r,/");
  if (tokens.size() < 3) return std::nullopt;
  if (name == "color") return parse_channels({name, tokens[0], {1, 1, 1}, {1, 1, 1}}, std::span(tokens).subspan(1));
  if (name == "rgba" || name == "hsla") name.remove_suffix(1);
  // With commas, the channels of `rgb()` are all numbers or all percentages.
  const auto percentage_count =
      std::count_if(tokens.begin(), tokens.begin() + 3, [](auto token) { return token.ends_with('%'); });
  if (name == "rgb" && percentage_count % 3 != 0 && arguments.contains(',')) return std::nullopt;
  const auto* notation = std::ranges::find(kNotations, name, &Notation::name);
  return notation == std::end(kNotations) ? std::nullopt : parse_channels(*notation, tokens);
}

}  // namespace

std::optional<Color> Color::try_parse(std::string_view css) {
  css = trim_whitespace(css);
  if (css.starts_with('#')) return parse_hex_color(css.substr(1));
  if (css.size() > kMaxColorLength) return std::nullopt;
  const std::string lower_case = to_lower_case(css);
  if (lower_case == "transparent") return Color{0, 0, 0, 0};
  if (const std::optional<CssFunction> function = parse_css_function(lower_case)) {
    return function->rest.empty() ? parse_color_function(function->name, function->arguments) : std::nullopt;
  }
  const auto* named = std::ranges::lower_bound(kNamedColors, std::string_view(lower_case), {}, &NamedColor::name);
  return named == std::end(kNamedColors) || named->name != lower_case ? std::nullopt
                                                                      : std::optional(from_rgb(named->rgb));
}

Color Color::parse(std::string_view css) {
  if (const std::optional<Color> color = try_parse(css)) return *color;
  throw Error(std::format("\"{}\" is not a CSS color", css));
}

}  // namespace kerf
