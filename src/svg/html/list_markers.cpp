#include "svg/html/list_markers.h"

#include <cmath>
#include <string_view>
#include <utility>

#include "support/strings/ascii.h"
#include "svg/html/inline_layout.h"
#include "svg/html/layout.h"
#include "svg/html/paragraph_builder.h"

namespace kerf::svg {
namespace {

/// Chromium's distance between a bullet's cell and the item.
constexpr double kBulletPadding = 7;

bool is_bullet(const Style& style) {
  return style["list-style-type"].keyword_index <= 3;
}

std::string format_roman(int number) {
  static constexpr std::pair<int, std::string_view> kNumerals[] = {
      {1000, "M"}, {900, "CM"}, {500, "D"}, {400, "CD"}, {100, "C"}, {90, "XC"}, {50, "L"},
      {40, "XL"},  {10, "X"},   {9, "IX"},  {5, "V"},    {4, "IV"},  {1, "I"}};
  std::string text;
  for (const auto& [value, numeral] : kNumerals) {
    for (; number >= value; number -= value) text += numeral;
  }
  return text;
}

std::string format_alphabetic(int number) {
  std::string text;
  for (; number > 0; number = (number - 1) / 26) text.insert(text.begin(), static_cast<char>('A' + (number - 1) % 26));
  return text;
}

}  // namespace

std::string format_list_marker(const Style& style, int ordinal) {
  const std::string_view type = style["list-style-type"].text;
  if (is_bullet(style)) return type == "disc" ? "\u2022 " : type == "circle" ? "\u25E6 " : "\u25AA ";
  if (type == "decimal" || ordinal < 1 || ordinal > 3999) return std::to_string(ordinal) + ". ";
  const std::string text = (type.ends_with("roman") ? format_roman(ordinal) : format_alphabetic(ordinal)) + ". ";
  return type.starts_with("lower") ? to_lower_case(text) : text;
}

Box make_list_marker(ConversionContext& context, const BoxSource& item, int ordinal) {
  Box marker = make_anonymous_box(context, item, is_bullet(*item.style) ? Box::Kind::kBullet : Box::Kind::kBlock);
  marker.is_list_marker = true;
  if (marker.kind == Box::Kind::kBullet) return marker;
  marker.style = &context.styles.get_modified_style(
      *marker.style, {{"white-space", "pre"}, {"text-indent", "0"}, {"text-transform", "none"}});
  ParagraphBuilder builder(context, marker);
  builder.add_text(format_list_marker(*item.style, ordinal));
  builder.end_paragraph();
  return marker;
}

void position_list_marker(ConversionContext& context, Box& marker, const Box& item) {
  double distance = 0;
  double ascent = 0;
  if (marker.kind == Box::Kind::kBullet) {
    const TextFace& face = context.get_typesetter().get_face(*marker.style, *marker.element);
    ascent = compute_font_extent(face.metrics, marker.style->get_font_size()).ascent;
    const double cell_width = std::floor(ascent * 2 / 3);
    marker.size = Point2{1, 1} * std::floor((cell_width + 1) / 2);
    marker.first_baseline = ascent - std::floor(3 * (ascent - cell_width) / 2);
    distance = cell_width + kBulletPadding - marker.size.x;
  } else {
    lay_out_box(context, marker, {.containing_width = item.size.x, .shrinks_to_fit = true});
    ascent = marker.first_baseline.value_or(0);
  }
  marker.position = {item.is_right_to_left() ? item.size.x + distance : -distance - marker.size.x,
                     item.first_baseline.value_or(item.get_frame().top + ascent) - marker.first_baseline.value_or(0)};
}

}  // namespace kerf::svg
