#include "svg/html/borders.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <string_view>
#include <utility>

#include "path/path_measure.h"
#include "svg/convert/transforms.h"

namespace kerf::svg {
namespace {

/// Clockwise from the top left, so that side `i` runs from corner `i` to the next.
std::array<Point2, 4> get_corners(const Rectangle& box) {
  return {{{box.left, box.top}, {box.right, box.top}, {box.right, box.bottom}, {box.left, box.bottom}}};
}

/// Returns the corner radii, scaled down so that those of one side do not overlap.
std::array<Point2, 4> resolve_radii(const BoxSource& box, const Rectangle& border_box) {
  std::array<Point2, 4> radii;
  for (int corner = 0; corner < 4; ++corner) {
    const Name name = Name("border-top-left-radius").get_side(corner);
    radii[corner] = {box.resolve_length(name, border_box.width()).value_or(0),
                     box.resolve_length(name, border_box.height()).value_or(0)};
  }
  const double overlap = std::max({1.0, std::max(radii[0].x + radii[1].x, radii[2].x + radii[3].x) / border_box.width(),
                                   std::max(radii[0].y + radii[3].y, radii[1].y + radii[2].y) / border_box.height()});
  for (Point2& radius : radii) radius = radius * (1 / overlap);
  return radii;
}

struct BorderSide {
  std::string_view style;
  Color color;

  bool operator==(const BorderSide&) const = default;
};

BorderSide resolve_side(const BoxSource& box, int side) {
  const std::string_view style = box[Name("border-top-style").get_side(side)].text;
  const Value& color_value = box[Name("border-top-color").get_side(side)];
  Color color = box.style->get_color(color_value);
  if (find_keyword_index("inset outset groove ridge", style) < 0) return {style, color};
  // Chromium's shading of a three-dimensional border.
  if (color_value.is_keyword("currentcolor")) color = Color::from_rgb(0xEEEEEE);
  const float brightness = std::max({color.red, color.green, color.blue});
  if ((side == 0 || side == 3) == (style == "inset" || style == "groove") && brightness > 0) {
    const float factor = std::max(brightness - 0.33F, 0.0F) / brightness;
    color = {color.red * factor, color.green * factor, color.blue * factor, color.alpha};
  }
  return {"solid", color};
}

/// Returns a stroke whose dashes fit `length`: a side that starts and ends with a dash, or a closed outline.
Stroke make_dashed_stroke(bool is_dotted, double width, double length, bool is_closed) {
  const double dash = width * (is_dotted ? 1 : width < 3 ? 3 : 2);
  const double nominal_gap = width * (is_dotted || width >= 3 ? 1 : 2);
  const double count = std::max(std::round((length + (is_closed ? 0 : nominal_gap)) / (dash + nominal_gap)), 2.0);
  const double gap = (length - count * dash) / (is_closed ? count : count - 1);
  if (!is_dotted || width <= 3) return {.width = width, .dashes = {dash, gap}};
  return {.width = width, .cap = Stroke::Cap::kRound, .dashes = {0, dash + gap}, .dash_offset = -width / 2};
}

/// Returns a drawing that is correct within `side`, and also within the other sides unless it is dashed and straight.
Drawing make_border(const BoxSource& box, const Rectangle& border_box, const Insets& widths, int side) {
  const auto [style, color] = resolve_side(box, side);
  if (style == "dashed" || style == "dotted") {
    Path path = make_box_outline(box, border_box, widths * 0.5);
    const bool is_rounded = std::ranges::contains(path.verbs(), Path::Verb::kCubic);
    if (!is_rounded) {
      const std::array corners = get_corners(Insets::generate([&](int other) {
                                               return other == side ? widths[side] / 2 : 0;
                                             }).shrink_rectangle(border_box));
      path = Path().move_to(corners[side]).line_to(corners[(side + 1) % 4]);
    }
    const Stroke stroke =
        make_dashed_stroke(style == "dotted", widths[side], PathMeasure(path).get_length(), is_rounded);
    return Drawing::stroke(std::make_shared<const Path>(std::move(path)), {color}, stroke);
  }
  Path rings = make_box_outline(box, border_box);
  rings.append(make_box_outline(box, border_box, widths));
  if (style == "double" && widths[side] >= 3) {
    for (const double fraction : {1.0 / 3, 2.0 / 3}) rings.append(make_box_outline(box, border_box, widths * fraction));
  }
  return Drawing::fill(std::make_shared<const Path>(std::move(rings)), {color}, FillRule::kEvenOdd);
}

/// Returns the region of `side`, which is mitered at both ends and extends inward to cover rounded corners.
Drawing make_side_clip(const Rectangle& border_box, const Insets& widths, int side) {
  const Point2 total = widths.get_total();
  const double depth = std::min(border_box.width() / total.x, border_box.height() / total.y);
  const std::array outer = get_corners(border_box);
  const std::array inner = get_corners((widths * depth).shrink_rectangle(border_box));
  const int next = (side + 1) % 4;
  Path path;
  path.move_to(outer[side]).line_to(outer[next]).line_to(inner[next]).line_to(inner[side]).close();
  return Drawing::fill(std::make_shared<const Path>(std::move(path)), {});
}

}  // namespace

Path make_box_outline(const BoxSource& box, const Rectangle& border_box, const Insets& insets) {
  const Rectangle bounds = insets.shrink_rectangle(border_box);
  if (!has_area(bounds)) return {};
  const std::array radii = resolve_radii(box, border_box);
  const std::array corners = get_corners(bounds);
  Path path;
  for (int corner = 0; corner < 4; ++corner) {
    const bool is_left = corner == 0 || corner == 3;
    const bool is_top = corner < 2;
    Point2 radius = radii[corner] - Point2{is_left ? insets.left : insets.right, is_top ? insets.top : insets.bottom};
    if (!(radius.x > 0 && radius.y > 0)) radius = {};
    Point2 start = corners[corner] + Point2{0, is_top ? radius.y : -radius.y};
    Point2 end = corners[corner] + Point2{is_left ? radius.x : -radius.x, 0};
    if (corner % 2 != 0) std::swap(start, end);
    corner == 0 ? path.move_to(start) : path.line_to(start);
    if (radius != Point2{}) path.arc_to(radius, 0, false, true, end);
  }
  return path.close();
}

void add_borders(const BoxSource& box, const Rectangle& border_box, const Insets& widths, DrawList& out) {
  if (widths.get_total() == Point2{}) return;
  const auto matches_top = [&](int side) { return resolve_side(box, side) == resolve_side(box, 0); };
  if (resolve_side(box, 0).style == "solid" && std::ranges::all_of(std::array{1, 2, 3}, matches_top))
    return out.push_back({make_border(box, border_box, widths, 0)});
  for (int side = 0; side < 4; ++side) {
    if (widths[side] > 0)
      out.push_back(
          {make_border(box, border_box, widths, side).layered({.clip = make_side_clip(border_box, widths, side)})});
  }
}

}  // namespace kerf::svg
