#include "svg/convert/transforms.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "support/strings/css_text.h"
#include "svg/css/number_scanner.h"

namespace kerf::svg {
namespace {

struct Arguments {
  std::array<double, 6> values{};
  std::size_t count = 0;
};

std::optional<Arguments> parse_unitless_arguments(std::string_view text) {
  Arguments arguments;
  for (NumberScanner scanner(text); !scanner.is_done();) {
    if (arguments.count == 6 || !scanner.read(arguments.values[arguments.count])) return std::nullopt;
    ++arguments.count;
  }
  return arguments;
}

std::optional<Arguments> parse_arguments_with_units(const CssFunction& call, const ReferenceBox& reference) {
  Arguments arguments;
  for (const std::string_view token : split_top_level(call.arguments, " \t\n\r,")) {
    std::optional<double> value = call.name.starts_with("scale") ? parse_fraction(token) : parse_angle_degrees(token);
    if (call.name.starts_with("translate")) {
      const bool is_vertical = arguments.count == 1 || call.name == "translatey";
      const std::optional<Length> length = parse_length(token, reference.units);
      if (!length) return std::nullopt;
      value = length->resolve(is_vertical ? reference.box.height() : reference.box.width(), reference.font_size);
    }
    if (!value || arguments.count == 6) return std::nullopt;
    arguments.values[arguments.count++] = *value;
  }
  return arguments;
}

std::optional<Transform> make_function_transform(std::string_view name, const Arguments& arguments) {
  const auto& [a, b, c, d, e, f] = arguments.values;
  const std::size_t count = arguments.count;
  const auto to_slope = [](double degrees) { return std::tan(degrees * std::numbers::pi / 180); };
  if (count == 6 && name == "matrix") return Transform{a, b, c, d, e, f};
  if (count == 3) {
    if (name == "rotate") return Transform::translation(b, c) * Transform::rotation(a) * Transform::translation(-b, -c);
    if (name == "translate3d") return Transform::translation(a, b);
    if (name == "scale3d") return Transform::scaling(a, b);
  }
  if (count == 1 || count == 2) {
    if (name == "translate") return Transform::translation(a, b);
    if (name == "scale") return Transform::scaling(a, count == 2 ? b : a);
    if (name == "skew") return Transform{1, to_slope(b), to_slope(a), 1};
  }
  if (count != 1) return std::nullopt;
  if (name == "rotate" || name == "rotatez") return Transform::rotation(a);
  if (name == "skewx") return Transform{1, 0, to_slope(a), 1};
  if (name == "skewy") return Transform{1, to_slope(a), 0, 1};
  if (name == "translatex") return Transform::translation(a, 0);
  if (name == "translatey") return Transform::translation(0, a);
  if (name == "translatez") return Transform{};
  if (name == "scalex") return Transform::scaling(a, 1);
  if (name == "scaley") return Transform::scaling(1, a);
  return std::nullopt;
}

}  // namespace

std::optional<Transform> parse_transform_list(std::string_view text, const ReferenceBox& reference) {
  Transform product;
  for (text = trim_whitespace(text); !text.empty() && text != "none";) {
    std::optional<CssFunction> call = parse_css_function(text);
    if (!call) return std::nullopt;
    call->name.resize(trim_whitespace(call->name).size());
    std::optional<Arguments> arguments = parse_unitless_arguments(call->arguments);
    if (!arguments) arguments = parse_arguments_with_units(*call, reference);
    const std::optional<Transform> factor = arguments ? make_function_transform(call->name, *arguments) : std::nullopt;
    if (!factor) return std::nullopt;
    product = product * *factor;
    text = call->rest.substr(call->rest.starts_with(','));
  }
  return product;
}

std::optional<Point2> parse_position(std::string_view text, const ReferenceBox& reference) {
  std::vector<std::string_view> tokens = split_top_level(text, kWhitespace);
  if (tokens.empty() || tokens.size() > 3) return std::nullopt;
  tokens.resize(2, "center");
  if (tokens[0] == "top" || tokens[0] == "bottom" || tokens[1] == "left" || tokens[1] == "right") {
    std::swap(tokens[0], tokens[1]);
  }
  const auto parse_component = [&](std::string_view token, std::string_view keywords) {
    const int index = find_keyword_index(keywords, token);
    return index >= 0 ? Length{.fraction = index / 2.0} : parse_length(token, reference.units);
  };
  const std::optional<Length> x = parse_component(tokens[0], "left center right");
  const std::optional<Length> y = parse_component(tokens[1], "top center bottom");
  if (!x || !y) return std::nullopt;
  const Rectangle& box = reference.box;
  return Point2{box.left + x->resolve(box.width(), reference.font_size),
                box.top + y->resolve(box.height(), reference.font_size)};
}

std::optional<Rectangle> parse_view_box(std::string_view text) {
  const std::optional<Arguments> numbers = parse_unitless_arguments(text);
  if (!numbers || numbers->count != 4 || numbers->values[2] < 0 || numbers->values[3] < 0) return std::nullopt;
  return Rectangle::at(numbers->values[0], numbers->values[1], numbers->values[2], numbers->values[3]);
}

Transform make_view_box_transform(const Rectangle& view_box, const Rectangle& viewport,
                                  std::string_view preserve_aspect_ratio) {
  const auto has_keyword = [&](std::string_view token) {
    return preserve_aspect_ratio.find(token) != std::string_view::npos;
  };
  Point2 scale{viewport.width() / view_box.width(), viewport.height() / view_box.height()};
  if (!has_keyword("none"))
    scale.x = scale.y = has_keyword("slice") ? std::max(scale.x, scale.y) : std::min(scale.x, scale.y);
  const double x_alignment = has_keyword("xMin") ? 0 : has_keyword("xMax") ? 1 : 0.5;
  const double y_alignment = has_keyword("YMin") ? 0 : has_keyword("YMax") ? 1 : 0.5;
  return Transform::translation(viewport.left + (viewport.width() - view_box.width() * scale.x) * x_alignment,
                                viewport.top + (viewport.height() - view_box.height() * scale.y) * y_alignment) *
         Transform::scaling(scale.x, scale.y) * Transform::translation(-view_box.left, -view_box.top);
}

}  // namespace kerf::svg
