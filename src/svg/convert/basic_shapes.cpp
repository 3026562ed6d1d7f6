#include "svg/convert/basic_shapes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <memory>
#include <numbers>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "support/strings/css_text.h"
#include "svg/convert/painting.h"
#include "svg/convert/path_data.h"
#include "svg/convert/shapes.h"

namespace kerf::svg {
namespace {

/// Returns the text before and after `keyword`. The second part is empty if `keyword` is absent.
std::pair<std::string_view, std::string_view> split_at_keyword(std::string_view text, std::string_view keyword) {
  const std::size_t offset = std::min(text.find(keyword), text.size());
  return {text.substr(0, offset), text.substr(std::min(offset + keyword.size(), text.size()))};
}

std::optional<Path> parse_circle_or_ellipse(bool is_circle, std::string_view arguments, const ReferenceBox& reference) {
  const auto [sizes, position] = split_at_keyword(arguments, "at ");
  const std::optional<Point2> center = parse_position(position.empty() ? "center" : position, reference);
  std::vector<std::string_view> tokens = split_top_level(sizes, kWhitespace);
  if (!center) return std::nullopt;
  tokens.resize(2, "closest-side");
  const Rectangle& box = reference.box;
  const std::array side_distances{std::abs(center->x - box.left), std::abs(center->x - box.right),
                                  std::abs(center->y - box.top), std::abs(center->y - box.bottom)};
  const auto resolve_radius = [&](std::string_view token, std::span<const double> distances, double percent_reference) {
    if (const std::optional<Length> length = parse_length(token, reference.units))
      return length->resolve(percent_reference, reference.font_size);
    return token == "farthest-side" ? std::ranges::max(distances) : std::ranges::min(distances);
  };
  if (is_circle) {
    return Path::ellipse(*center,
                         Point2{1, 1} * resolve_radius(tokens[0], side_distances,
                                                       std::hypot(box.width(), box.height()) / std::numbers::sqrt2));
  }
  return Path::ellipse(*center, {resolve_radius(tokens[0], std::span(side_distances).first(2), box.width()),
                                 resolve_radius(tokens[1], std::span(side_distances).last(2), box.height())});
}

std::optional<Path> parse_inset(std::string_view arguments, const ReferenceBox& reference) {
  const auto [margins, rounding] = split_at_keyword(arguments, "round");
  std::vector<Length> offsets = parse_length_list(margins, reference.units);
  const std::optional<Length> radius = rounding.empty() ? Length{} : parse_length(rounding, reference.units);
  if (offsets.empty() || !radius) return std::nullopt;
  while (offsets.size() < 4) offsets.push_back(Length(offsets[offsets.size() == 3 ? 1 : 0]));
  const Rectangle& box = reference.box;
  const auto resolve_x = [&](const Length& length) { return length.resolve(box.width(), reference.font_size); };
  const auto resolve_y = [&](const Length& length) { return length.resolve(box.height(), reference.font_size); };
  const Rectangle inset_box{box.left + resolve_x(offsets[3]), box.top + resolve_y(offsets[0]),
                            box.right - resolve_x(offsets[1]), box.bottom - resolve_y(offsets[2])};
  return has_area(inset_box) ? make_rounded_rectangle(inset_box, {resolve_x(*radius), resolve_y(*radius)}) : Path();
}

std::optional<Path> parse_shape_function(const CssFunction& call, const ReferenceBox& reference) {
  std::string_view arguments = call.arguments;
  if (arguments.starts_with("evenodd") || arguments.starts_with("nonzero"))
    arguments = split_at_keyword(arguments, ",").second;
  if (call.name == "circle" || call.name == "ellipse")
    return parse_circle_or_ellipse(call.name == "circle", arguments, reference);
  if (call.name == "inset") return parse_inset(arguments, reference);
  Path path;
  if (call.name == "path" && parse_path_data(strip_quotes(arguments), path)) {
    return Path().append(path, Transform::translation(reference.box.left, reference.box.top));
  }
  if (call.name != "polygon") return std::nullopt;
  for (const std::string_view vertex : split_top_level(arguments, ",")) {
    const std::optional<Point2> point = parse_position(vertex, reference);
    if (!point) return std::nullopt;
    path.verbs().empty() ? path.move_to(*point) : path.line_to(*point);
  }
  return path;
}

}  // namespace

std::optional<Drawing> make_basic_shape_clip(ConversionContext& context, const Element& element,
                                             const InheritedState& state, const Rectangle& bbox) {
  const std::string_view text = state["clip-path"].text;

  ReferenceBox reference{context.units, compute_stroke_box(state, bbox), state.style->get_font_size()};
  std::optional<CssFunction> call;
  bool is_supported = true;
  for (const std::string_view token : split_top_level(text, kWhitespace)) {
    if (token == "view-box") {
      reference.box = {0, 0, state.viewport.x, state.viewport.y};
    } else if (find_keyword_index("fill-box content-box padding-box", token) >= 0) {
      reference.box = bbox;
    } else if (find_keyword_index("stroke-box border-box margin-box", token) < 0) {
      is_supported &= (call = parse_css_function(token)).has_value();
    }
  }
  std::optional<Path> path = call ? parse_shape_function(*call, reference) : Path::rectangle(reference.box);
  if (!is_supported || !path) {
    context.loader.add_warning(element, std::format("'{:.80}' is an invalid or unsupported value of clip-path", text));
    return std::nullopt;
  }
  const FillRule rule = call && call->arguments.starts_with("evenodd") ? FillRule::kEvenOdd : FillRule::kNonZero;
  return Drawing::fill(std::make_shared<const Path>(std::move(*path)), {}, rule);
}

}  // namespace kerf::svg
