#include "svg/convert/page.h"

#include <cmath>
#include <format>
#include <optional>
#include <utility>

#include "drawing/tree/drawing_node.h"
#include "kerf/error.h"
#include "svg/convert/layers.h"
#include "svg/convert/page_size.h"
#include "svg/convert/structure.h"
#include "svg/html/backgrounds.h"
#include "svg/limits.h"
#include "svg/text/typesetter.h"

namespace kerf::svg {
namespace {

/// The viewport of a document without a size, until the bounds of its content are known.
constexpr double kDefaultPageSide = 100;

}  // namespace

DecodedImage convert_page(ConversionContext& context) {
  const Element& root = context.main_document->get_root();
  const Style& style = context.styles.get_definition_style(root);
  const BoxStyle& box_style = context.styles.get_box_style(root, style, context.styles.get_initial_box_style());
  const std::optional<Rectangle> view_box = parse_root_view_box(root);
  Point2 size = resolve_page_size(root, context.units, style.get_font_size(), &box_style);
  context.units.root_font_size = style.get_font_size();

  InheritedState state{.style = &style, .needs_bbox = has_layer_effects(style)};
  Rectangle bbox;
  const auto convert_content = [&](Point2 viewport) {
    context.units.page_size = viewport;
    state.viewport = view_box ? Point2{view_box->width(), view_box->height()} : viewport;
    if (view_box)
      state.to_page = make_view_box_transform(*view_box, {0, 0, viewport.x, viewport.y}, root["preserveAspectRatio"]);
    DrawList draw_list;
    if (style.is_displayed() && evaluate_conditions(context, root)) {
      const WorkBudget::ScopedVisit visit(context.budget, root);
      bbox = add_children(context, root, state, draw_list);
    }
    return pop_group(draw_list, 0);
  };
  const Point2 initial_viewport{size.x < 0 ? kDefaultPageSide : size.x, size.y < 0 ? kDefaultPageSide : size.y};
  Placed content = convert_content(initial_viewport);
  if (size != initial_viewport) {
    // The page extends to the right and bottom bounds of the content, and percentages then refer to that size.
    const Rectangle painted_bounds = content.drawing.bounds().mapped(content.transform);
    if (size.x < 0) size.x = painted_bounds.right > 0 ? painted_bounds.right : kDefaultPageSide;
    if (size.y < 0) size.y = painted_bounds.bottom > 0 ? painted_bounds.bottom : kDefaultPageSide;
    if (context.main_document->text.contains('%')) content = convert_content(size);
  }
  if (!(size.x > 0 && size.y > 0 && std::isfinite(size.x * size.y))) {
    throw Error(std::format("the SVG width and height must be positive and finite, got {} by {}", size.x, size.y),
                context.loader.get_location(root));
  }
  if (has_layer_effects(style) && !context.exported_element)
    content = apply_layer_effects(context, root, state, std::move(content), bbox);
  if (!content.drawing.empty() && content.drawing.node()->leaf_count > kMaxShapeCount) {
    throw Error(std::format("the expanded shape count of {:.0f} exceeds the limit of {:.0f}",
                            content.drawing.node()->leaf_count, kMaxShapeCount),
                context.loader.get_location(root));
  }

  context.get_typesetter().warn_about_missing_characters();

  state.viewport = size;
  const Rectangle page{0, 0, size.x, size.y};
  DrawList layers;
  if (!context.exported_element) add_background(context, {&root, &style, &box_style}, page, {}, layers);
  layers.push_back(
      {content.drawing, resolve_transform(context, root, state, page) * state.to_page * content.transform});
  return {.drawing = Drawing::group(std::move(layers)), .size = size};
}

}  // namespace kerf::svg
