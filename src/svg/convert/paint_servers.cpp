#include "svg/convert/paint_servers.h"

#include <algorithm>
#include <format>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "support/strings/css_text.h"
#include "svg/convert/href_chain.h"
#include "svg/convert/structure.h"

namespace kerf::svg {
namespace {

constexpr Rectangle kUnitSquare{0, 0, 1, 1};

std::vector<Gradient::Stop> read_gradient_stops(ConversionContext& context, const Element& gradient) {
  context.budget.consume_for_subtree(gradient);
  const Style& parent = context.styles.get_definition_style(gradient);
  std::vector<Gradient::Stop> stops;
  stops.reserve(gradient.descendant_count);
  float offset = 0;
  for (const Element& stop : gradient.get_children()) {
    if (stop.name != "stop") continue;
    const Style& style = context.styles.get_style(stop, parent);
    offset = std::clamp<double>(parse_fraction(stop["offset"]).value_or(0), offset, 1);
    stops.push_back({offset, style.get_color("stop-color")});
    stops.back().color.alpha *= style["stop-opacity"].get_number();
  }
  return stops;
}

PaintServer convert_gradient(ConversionContext& context, const Element& element, const InheritedState& state) {
  const HrefChain chain(context, element);
  Gradient gradient{.stops = read_gradient_stops(context, chain.get_content_owner())};
  if (gradient.stops.empty()) return {.is_valid = false};
  const Paint last_stop_paint{gradient.stops.back().color};
  if (gradient.stops.size() == 1) return {last_stop_paint};

  const bool uses_bbox_units = chain["gradientUnits"] != "userSpaceOnUse";
  const LengthResolver resolver{context.units, state, uses_bbox_units ? std::optional(kUnitSquare) : std::nullopt};
  const auto resolve_length = [&](Name name, Axis axis, std::string_view default_value) {
    const std::optional<double> specified = resolver.resolve_size(chain[name], axis);
    return specified ? *specified : resolver.resolve_size(default_value, axis).value_or(0);
  };
  if (element.name == "linearGradient") {
    gradient.start = {resolve_length("x1", Axis::kHorizontal, "0"), resolve_length("y1", Axis::kVertical, "0")};
    gradient.end = {resolve_length("x2", Axis::kHorizontal, "100%"), resolve_length("y2", Axis::kVertical, "0")};
    if (gradient.start == gradient.end) return {last_stop_paint};
  } else {
    gradient.end = {resolve_length("cx", Axis::kHorizontal, "50%"), resolve_length("cy", Axis::kVertical, "50%")};
    gradient.start = {resolver.resolve_size(chain["fx"], Axis::kHorizontal).value_or(gradient.end.x),
                      resolver.resolve_size(chain["fy"], Axis::kVertical).value_or(gradient.end.y)};
    gradient.radii = {std::max(resolve_length("fr", Axis::kDiagonal, "0"), 0.0),
                      resolve_length("r", Axis::kDiagonal, "50%")};
    if (!(gradient.radii->second > 0)) return {last_stop_paint};
  }
  gradient.spread =
      static_cast<Gradient::Spread>(std::max(0, find_keyword_index("pad reflect repeat", chain["spreadMethod"])));
  return {Paint{std::make_shared<const Gradient>(std::move(gradient)),
                resolve_transform(context, chain.find_attribute_owner("gradientTransform"), state, {},
                                  "gradientTransform")},
          uses_bbox_units};
}

PaintServer convert_pattern(ConversionContext& context, const Element& element, const InheritedState& state,
                            const Rectangle& bbox) {
  const HrefChain chain(context, element);
  const std::optional<Rectangle> view_box = parse_view_box(chain["viewBox"]);
  const bool tile_uses_bbox_units = chain["patternUnits"] != "userSpaceOnUse";
  const bool content_uses_bbox_units = !view_box && chain["patternContentUnits"] == "objectBoundingBox";
  const bool needs_bbox = tile_uses_bbox_units || content_uses_bbox_units;
  if (needs_bbox && !has_area(bbox)) return {.is_valid = false};
  const Rectangle tile =
      LengthResolver{context.units, state, tile_uses_bbox_units ? std::optional(bbox) : std::nullopt}.resolve_region(
          chain, {0, 0, 0, 0});
  const Element& owner = chain.get_content_owner();
  if (!has_area(tile) || context.detect_cycle(owner, element)) return {.is_valid = false};

  const Rectangle viewport{0, 0, tile.width(), tile.height()};
  const Rectangle content_unit_box =
      content_uses_bbox_units ? Rectangle{0, 0, bbox.width(), bbox.height()} : kUnitSquare;
  const Transform content_transform = view_box
                                          ? make_view_box_transform(*view_box, viewport, chain["preserveAspectRatio"])
                                          : make_bbox_transform(content_unit_box);
  // The key omits the position, so that elements of equal size share one pattern.
  const InstanceKey key = *ConversionContext::make_instance_key(
      InstanceKey::kPattern, element, state,
      {tile.width(), tile.height(), content_unit_box.right, content_unit_box.bottom});
  Paint paint = *context.paint_servers
                     .get_or_compute(
                         key,
                         [&] {
                           const Placed content =
                               instantiate_children(context, owner, context.make_definition_state(owner, state)).placed;
                           return PaintServer{Paint{std::make_shared<const Pattern>(Pattern{
                               to_drawing({content.drawing, content_transform * content.transform}), viewport})}};
                         })
                     .paint;
  paint.transform =
      resolve_transform(context, chain.find_attribute_owner("patternTransform"), state, {}, "patternTransform") *
      Transform::translation(tile.left, tile.top);
  return {paint};
}

}  // namespace

PaintServer resolve_paint_server(ConversionContext& context, std::string_view link, const Element& referrer,
                                 const InheritedState& state, const Rectangle& bbox) {
  const Element* element = context.resolve_link(link, referrer);
  if (!element) return {.is_valid = false};
  const InheritedState local_state = context.make_definition_state(*element, state);
  if (element->name == "pattern") return convert_pattern(context, *element, local_state, bbox);
  if (element->name != "linearGradient" && element->name != "radialGradient") {
    context.loader.add_warning(referrer, std::format("'{:.80}' is not a gradient or a pattern", link));
    return {.is_valid = false};
  }
  PaintServer server = context.paint_servers.get_or_compute(
      *ConversionContext::make_instance_key(InstanceKey::kElement, *element, local_state, {}),
      [&] { return convert_gradient(context, *element, local_state); });
  if (!server.uses_bbox_units) return server;
  if (!has_area(bbox)) return {.is_valid = false};
  server.paint->transform = make_bbox_transform(bbox) * server.paint->transform;
  return server;
}

}  // namespace kerf::svg
