#include "svg/convert/page_size.h"

#include "svg/convert/transforms.h"

namespace kerf::svg {

std::optional<Rectangle> parse_root_view_box(const Element& root) {
  const std::optional<Rectangle> view_box = parse_view_box(root["viewBox"]);
  return view_box && has_area(*view_box) ? view_box : std::nullopt;
}

Point2 resolve_page_size(const Element& root, const UnitSizes& units, double font_size, const BoxStyle* box_style) {
  const std::optional<Rectangle> view_box = parse_root_view_box(root);
  const auto resolve_side = [&](Name name, double percent_reference) {
    Length length = parse_length(root[name], units).value_or(Length{.fraction = 1});
    if (box_style && (*box_style)[name].keyword_index < 0 && (*box_style)[name].length.fraction == 0)
      length = (*box_style)[name].length;
    // There is no containing block, so 100% is treated as unspecified.
    if (length.fraction == 1 || (length.fraction != 0 && !view_box)) return -1.0;
    return length.resolve(percent_reference, font_size);
  };
  if (!view_box) return {resolve_side("width", 0), resolve_side("height", 0)};
  const Point2 size{resolve_side("width", view_box->width()), resolve_side("height", view_box->height())};
  const double scale = size.x >= 0 ? size.x / view_box->width() : size.y >= 0 ? size.y / view_box->height() : 1;
  return {size.x >= 0 ? size.x : view_box->width() * scale, size.y >= 0 ? size.y : view_box->height() * scale};
}

Point2 get_media_size(const Element& root, const UnitSizes& units) {
  const Point2 size = resolve_page_size(root, units, units.root_font_size, nullptr);
  return {size.x < 0 ? units.page_size.x : size.x, size.y < 0 ? units.page_size.y : size.y};
}

}  // namespace kerf::svg
