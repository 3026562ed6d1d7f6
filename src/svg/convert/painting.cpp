#include "svg/convert/painting.h"

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>
#include <variant>

#include "path/path_measure.h"
#include "support/strings/css_text.h"
#include "svg/convert/markers.h"
#include "svg/convert/paint_servers.h"
#include "svg/convert/shapes.h"

namespace kerf::svg {
namespace {

/// Resolves `property`, which is `fill` or `stroke`, without its opacity property.
std::optional<Paint> resolve_paint_source(ConversionContext& context, const Element& element,
                                          const InheritedState& state, Name property, const Rectangle& bbox) {
  const Value& value = state[property];
  if (!value.link.empty()) {
    const PaintServer server = resolve_paint_server(context, value.link, element, state, bbox);
    if (server.is_valid) return server.paint;
  }
  if (value.keyword_index < 0 || value.is_keyword("currentcolor")) return Paint{state.style->get_color(property)};
  if (value.is_keyword("none") || !state.context_paints) return std::nullopt;
  std::optional<Paint> paint =
      value.is_keyword("context-fill") ? state.context_paints->fill : state.context_paints->stroke;
  if (paint && !std::holds_alternative<Color>(paint->source))
    paint->transform = state.to_page.inverse() * paint->transform;
  return paint;
}

/// Scales the dashes of `stroke` by the length of `path` divided by the `pathLength` of `shape`.
void scale_dashes(ConversionContext& context, Stroke& stroke, const Element& shape, const Path& path) {
  const double declared_length = parse_unitless_number(shape["pathLength"]).value_or(0);
  if (!(declared_length > 0)) return;
  context.budget.consume(shape, path.points().size() * WorkBudget::kElementCost);
  const double scale = PathMeasure(path).get_length() / declared_length;
  for (double& dash : stroke.dashes) dash *= scale;
  stroke.dash_offset *= scale;
}

/// OpenSCAD strokes an open path even if its stroke width is zero.
Drawing make_imported_shape(const std::shared_ptr<const Path>& path, Stroke stroke) {
  if (!(stroke.width > 0)) stroke.width = 1;
  return Drawing::stroke(path, {}, stroke);
}

}  // namespace

std::array<PaintPass, 3> get_paint_order(const Style& style) {
  constexpr std::array kDefaultOrder{PaintPass::kFill, PaintPass::kStroke, PaintPass::kMarkers};
  if (style["paint-order"].keyword_index == 0) return kDefaultOrder;
  std::array order = kDefaultOrder;
  auto* next = order.begin();
  for (const std::string_view token : split_top_level(style["paint-order"].text, kWhitespace)) {
    auto* match =
        std::find(next, order.end(), static_cast<PaintPass>(find_keyword_index("fill stroke markers", token)));
    if (match == order.end()) return kDefaultOrder;
    std::rotate(next++, match, match + 1);
  }
  return order;
}

std::optional<Paint> resolve_paint(ConversionContext& context, const Element& element, const InheritedState& state,
                                   Name property, const Rectangle& bbox) {
  if (state.is_in_clip_path) return property == "fill" ? std::optional(Paint{}) : std::nullopt;
  std::optional<Paint> paint = resolve_paint_source(context, element, state, property, bbox);
  if (paint) paint->opacity = (property == "fill" ? state["fill-opacity"] : state["stroke-opacity"]).get_number();
  return paint;
}

Stroke resolve_stroke(const InheritedState& state) {
  const double miter_limit = state["stroke-miterlimit"].get_number();
  Stroke stroke{.width = state.resolve(state["stroke-width"].length, Axis::kDiagonal),
                .join = state["stroke-linejoin"].to_enum<Stroke::Join>(),
                .cap = state["stroke-linecap"].to_enum<Stroke::Cap>(),
                .miter_limit = miter_limit < 0 ? 4 : std::max(miter_limit, 1.0),
                .dash_offset = state.resolve(state["stroke-dashoffset"].length, Axis::kDiagonal),
                .in_pixels = state["vector-effect"].keyword_index != 0};
  for (const Length& dash : state["stroke-dasharray"].lengths)
    stroke.dashes.push_back(state.resolve(dash, Axis::kDiagonal));
  return stroke;
}

ContextPaints resolve_context_paints(ConversionContext& context, const Element& element, const InheritedState& state,
                                     const Rectangle& bbox) {
  const auto resolve_in_page_space = [&](Name property) {
    std::optional<Paint> paint = resolve_paint_source(context, element, state, property, bbox);
    if (paint && !std::holds_alternative<Color>(paint->source)) paint->transform = state.to_page * paint->transform;
    return paint;
  };
  return {resolve_in_page_space("fill"), resolve_in_page_space("stroke")};
}

Rectangle compute_stroke_box(const InheritedState& state, const Rectangle& bbox) {
  if (state["stroke"].is_keyword("none") && state["stroke"].link.empty()) return bbox;
  const double margin = std::max(state.resolve(state["stroke-width"].length, Axis::kDiagonal), 0.0) / 2;
  return bbox.grown(margin, margin);
}

Rectangle add_shape(ConversionContext& context, const Element& shape, const InheritedState& state, DrawList& out) {
  const std::shared_ptr<const Path> path = get_shape_path(context, shape, state);
  if (!path) return {};
  context.budget.consume(shape, 4 * path->points().size());
  if (context.import_root) {
    if (context.import_root->is_being_converted) out.push_back({make_imported_shape(path, resolve_stroke(state))});
    return {};
  }
  const bool needs_bbox = state.needs_bbox || !state["fill"].link.empty() || !state["stroke"].link.empty();
  const Rectangle bbox = needs_bbox ? path->bounds() : Rectangle{};
  if (!state.style->is_visible()) return bbox;

  const Edges edges = state["shape-rendering"].keyword_index >= 2 ? Edges::kCrisp : Edges::kSmooth;
  const auto add_if_not_empty = [&](Drawing drawing) {
    if (!drawing.empty()) out.push_back({std::move(drawing)});
  };
  for (const PaintPass pass : get_paint_order(*state.style)) {
    if (pass == PaintPass::kMarkers) {
      if (!state.is_in_clip_path) add_markers(context, shape, *path, state, bbox, out);
    } else if (pass == PaintPass::kFill) {
      // A path of two points has no area to fill.
      const std::optional<Paint> paint =
          path->points().size() > 2 ? resolve_paint(context, shape, state, "fill", bbox) : std::nullopt;
      const FillRule rule = (state.is_in_clip_path ? state["clip-rule"] : state["fill-rule"]).to_enum<FillRule>();
      if (paint) add_if_not_empty(Drawing::fill(path, *paint, rule, edges));
    } else if (const std::optional<Paint> paint = resolve_paint(context, shape, state, "stroke", bbox)) {
      Stroke stroke = resolve_stroke(state);
      if (!stroke.dashes.empty()) scale_dashes(context, stroke, shape, *path);
      add_if_not_empty(Drawing::stroke(path, *paint, stroke, edges));
    }
  }
  return bbox;
}

}  // namespace kerf::svg
