#include "svg/convert/structure.h"

#include <algorithm>
#include <cstdint>
#include <format>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "support/memory/huge_page_allocator.h"
#include "support/strings/css_text.h"
#include "svg/convert/images.h"
#include "svg/convert/layers.h"
#include "svg/convert/painting.h"
#include "svg/convert/shapes.h"
#include "svg/html/foreign_object.h"
#include "svg/text/text.h"

namespace kerf::svg {
namespace {

/// A container with more descendants than this collects its drawings in a separate list, which becomes one group.
constexpr std::uint32_t kMaxInlineDescendantCount = 64;
constexpr std::size_t kSkipCost = WorkBudget::kElementCost / 4;

bool is_renderable(Name name) {
  return name == "use" || is_shape(name) || name == "g" || name == "text" || name == "a" || name == "svg" ||
         name == "image" || name == "switch" || name == "foreignObject";
}

bool isolates_backdrop(const Style& style) {
  const std::string_view text = style["enable-background"].text;
  if (text == "new" || style["isolation"].keyword_index != 0) return true;
  return text.starts_with("new ") && has_area(parse_view_box(text.substr(4)).value_or(Rectangle{}));
}

/// Appends a nested `svg` or a `symbol`. `size` is in the parent's user space. A negative component selects the
/// attribute of `element`.
Rectangle add_viewport(ConversionContext& context, const Element& element, const InheritedState& state, Point2 size,
                       DrawList& out) {
  const Point2 origin = context.get_point(element, state, "x", "y");
  if (size.x < 0) size.x = context.get_length(element, state, "width", Axis::kHorizontal).value_or(state.viewport.x);
  if (size.y < 0) size.y = context.get_length(element, state, "height", Axis::kVertical).value_or(state.viewport.y);
  const Rectangle viewport = Rectangle::at(origin.x, origin.y, size.x, size.y);
  const std::optional<Rectangle> view_box = parse_view_box(element["viewBox"]);
  if (!has_area(viewport) || (view_box && !has_area(*view_box))) return {};

  const Transform view_transform = view_box
                                       ? make_view_box_transform(*view_box, viewport, element["preserveAspectRatio"])
                                       : Transform::translation(origin.x, origin.y);
  InheritedState inner_state = state.with_transform(view_transform);
  inner_state.viewport = view_box ? Point2{view_box->width(), view_box->height()} : size;
  const std::size_t start_index = out.size();
  const Rectangle bbox = add_children(context, element, inner_state, out);
  Placed content = pop_group(out, start_index);
  content.transform = view_transform * content.transform;
  out.push_back(context.clips_overflow(element, *state.style) ? clip_to_rectangle(std::move(content), viewport)
                                                              : std::move(content));
  return bbox.mapped(view_transform);
}

Rectangle add_use(ConversionContext& context, const Element& use, const InheritedState& state, DrawList& out) {
  const Element* target = context.resolve_link(use.get_href(), use);
  if (!target || context.detect_cycle(*target, use)) return {};
  if (state.is_in_clip_path && !is_shape(target->name) && target->name != "text") return {};
  Point2 size{-1, -1};
  if (target->name == "symbol" || target->name == "svg") {
    size = {context.get_length(use, state, "width", Axis::kHorizontal).value_or(-1),
            context.get_length(use, state, "height", Axis::kVertical).value_or(-1)};
  }
  InheritedState inner_state = state;
  inner_state.context_paints = nullptr;
  ContextPaints paints;
  if (context.cascade.uses_context_paint()) {
    Rectangle bbox;
    if (!state["fill"].link.empty() || !state["stroke"].link.empty()) {
      InheritedState bbox_state = inner_state;
      bbox_state.needs_bbox = true;
      bbox = instantiate_element(context, *target, bbox_state, size).bbox;
    }
    paints = resolve_context_paints(context, use, state, bbox);
    inner_state.context_paints = &paints;
  }
  Instance instance = instantiate_element(context, *target, inner_state, size);
  out.push_back(std::move(instance.placed));
  return instance.bbox;
}

Rectangle add_switch(ConversionContext& context, const Element& element, const InheritedState& state, DrawList& out) {
  for (const Element& child : element.get_children()) {
    context.budget.consume_for_attributes(child);
    // HTML cannot be imported as polygons, so an import takes the fallback.
    if (context.import_root && child.name == "foreignObject") continue;
    if (is_renderable(child.name) && evaluate_conditions(context, child))
      return add_element(context, child, state, out);
  }
  return {};
}

Rectangle add_content(ConversionContext& context, const Element& element, const InheritedState& state,
                      std::optional<Point2> size, DrawList& out) {
  if (context.import_root && (element.name == "text" || element.name == "image" || element.name == "foreignObject")) {
    context.loader.add_warning(element, std::format("<{}> is not imported", context.loader.get_tag_name(element)));
    return {};
  }
  switch (element.name.get_index()) {
    case to_index("use"):
      return add_use(context, element, state, out);
    case to_index("g"):
    case to_index("a"):
      return add_children(context, element, state, out);
    case to_index("svg"):
    case to_index("symbol"):
      return add_viewport(context, element, state, size.value_or(Point2{-1, -1}), out);
    case to_index("switch"):
      return add_switch(context, element, state, out);
    case to_index("image"):
      return add_image(context, element, state, out);
    case to_index("text"):
      return add_text(context, element, state, out);
    case to_index("foreignObject"):
      return add_foreign_object(context, element, state, out);
    default:
      return add_shape(context, element, state, out);
  }
}

/// Returns the transform of `element`, including the offset of a `use`. SVG 1.1 has no `transform` on a `symbol`.
Transform resolve_placement(ConversionContext& context, const Element& element, const InheritedState& state,
                            const Rectangle& bbox) {
  if (element.name == "symbol") return {};
  const Transform transform = resolve_transform(context, element, state, bbox);
  if (element.name != "use") return transform;
  const Point2 offset = context.get_point(element, state, "x", "y");
  return transform * Transform::translation(offset.x, offset.y);
}

}  // namespace

Rectangle add_element(ConversionContext& context, const Element& element, const InheritedState& state, DrawList& out,
                      std::optional<Point2> size) {
  context.budget.consume(element, kSkipCost + element.attribute_count);
  const bool is_outside_export = context.is_outside_export(element);
  if (is_outside_export && !(std::less()(&element, context.exported_element) &&
                             std::less()(context.exported_element, element.get_subtree_end())))
    return {};
  if (!is_renderable(element.name) && !(size && element.name == "symbol")) {
    warn_if_unknown(context, element);
    return {};
  }
  if (state.is_in_clip_path && !is_shape(element.name) && element.name != "text" && element.name != "use") return {};
  InheritedState local_state = state.with_style(context.styles.get_style(element, *state.style));
  if ((!local_state.style->is_displayed() && element.name != "symbol") || !evaluate_conditions(context, element))
    return {};
  const WorkBudget::ScopedVisit visit(context.budget, element);
  context.budget.consume(element, local_state.style->long_value_bytes);

  const bool transform_needs_bbox = local_state["transform-box"].keyword_index != 0;
  Transform transform = resolve_placement(context, element, local_state, {});
  const bool has_transform = transform_needs_bbox || transform != Transform{};
  const bool needs_layer = has_layer_effects(*local_state.style) && !context.import_root && !is_outside_export;
  local_state.needs_bbox |=
      transform_needs_bbox || (needs_layer && layer_effects_need_bbox(context, element, local_state));
  if (has_transform) local_state.to_page = local_state.to_page * transform;

  const std::size_t start_index = out.size();
  const Rectangle bbox = add_content(context, element, local_state, size, out);
  if (!has_transform && !needs_layer) return bbox;
  Placed content = pop_group(out, start_index);
  if (needs_layer) content = apply_layer_effects(context, element, local_state, std::move(content), bbox);
  if (transform_needs_bbox) transform = resolve_placement(context, element, local_state, bbox);
  if (!content.drawing.empty()) out.push_back({std::move(content.drawing), transform * content.transform});
  return bbox.mapped(transform);
}

Rectangle add_children(ConversionContext& context, const Element& container, const InheritedState& state,
                       DrawList& out) {
  DrawList local_list;
  DrawList& draw_list = container.descendant_count > kMaxInlineDescendantCount ? local_list : out;
  if (&draw_list == &local_list) {
    std::size_t child_count = 0;
    for ([[maybe_unused]] const Element& child : container.get_children()) ++child_count;
    reserve_with_huge_pages(local_list, child_count + kMaxInlineDescendantCount);
  }
  const bool starts_backdrop = isolates_backdrop(*state.style);
  const Backdrop backdrop{starts_backdrop ? nullptr : state.backdrop, draw_list, draw_list.size(), state.to_page};
  InheritedState inner_state = state;
  inner_state.decoration_mask |= get_decoration_mask(*state.style);
  if (starts_backdrop || state.backdrop) inner_state.backdrop = &backdrop;

  Rectangle bbox;
  for (const Element& child : container.get_children()) bbox.add(add_element(context, child, inner_state, draw_list));
  if (!local_list.empty())
    out.push_back(local_list.size() == 1 ? local_list[0] : Placed{Drawing::group(std::move(local_list))});
  return bbox;
}

Instance instantiate_children(ConversionContext& context, const Element& definition, const InheritedState& state) {
  return context.get_instance(InstanceKey::kChildren, definition, state, {}, [&] {
    const WorkBudget::ScopedVisit visit(context.budget, definition);
    DrawList draw_list;
    const Rectangle bbox = add_children(context, definition, state, draw_list);
    return Instance{pop_group(draw_list, 0), bbox};
  });
}

Instance instantiate_element(ConversionContext& context, const Element& target, const InheritedState& state,
                             Point2 size) {
  // The key uses the computed style of `target`, which excludes the properties that it does not inherit from the `use`.
  const InheritedState key_state = state.with_style(context.styles.get_style(target, *state.style));
  return context.get_instance(InstanceKey::kElement, target, key_state, {0, 0, size.x, size.y}, [&] {
    InheritedState inner_state = state;
    inner_state.backdrop = nullptr;
    DrawList draw_list;
    const Rectangle bbox = add_element(context, target, inner_state, draw_list, size);
    return Instance{pop_group(draw_list, 0), bbox};
  });
}

bool evaluate_conditions(const ConversionContext& context, const Element& element) {
  const auto matches_language = [&](std::string_view tag) {
    const auto get_primary_subtag = [](std::string_view language_tag) {
      return to_lower_case(language_tag.substr(0, language_tag.find('-')));
    };
    return std::ranges::any_of(context.options.languages, [&](std::string_view user_language) {
      return to_lower_case(tag) == to_lower_case(user_language) ||
             get_primary_subtag(tag) == to_lower_case(user_language) ||
             get_primary_subtag(user_language) == to_lower_case(tag);
    });
  };
  for (const Attribute& attribute : element.get_attributes()) {
    if (attribute.name == "requiredExtensions" && attribute.get_value() != "http://www.w3.org/1999/xhtml") return false;
    if (attribute.name == "systemLanguage" &&
        std::ranges::none_of(split_top_level(attribute.get_value(), ","), matches_language)) {
      return false;
    }
  }
  return true;
}

Transform resolve_transform(ConversionContext& context, const Element& element, const InheritedState& state,
                            const Rectangle& bbox, Name attribute) {
  std::string_view text = state["transform"].keyword_index == 0 ? element[attribute] : state["transform"].text;
  std::string combined;
  for (const Name property : {Name("translate"), Name("rotate"), Name("scale")}) {
    if (state[property].keyword_index != 0)
      combined += std::format("{}({}) ", Name::get_builtin_text(property.get_index()), state[property].text);
  }
  if (!combined.empty()) text = combined += text;
  if (text.empty()) return {};
  const Value& transform_box = state["transform-box"];
  ReferenceBox reference{context.units, {0, 0, state.viewport.x, state.viewport.y}, state.style->get_font_size()};
  if (transform_box.keyword_index != 0 && !bbox.empty()) {
    reference.box = transform_box.is_keyword("stroke-box") || transform_box.is_keyword("border-box")
                        ? compute_stroke_box(state, bbox)
                        : bbox;
  }
  const std::optional<Transform> transform = parse_transform_list(text, reference);
  if (!transform) {
    context.loader.add_warning(element, std::format("'{:.80}' is an invalid or unsupported transform", text));
    return {};
  }
  Point2 origin{reference.box.left, reference.box.top};
  if (const Value& transform_origin = state["transform-origin"]; transform_origin.keyword_index != 0) {
    origin = parse_position(transform_origin.text, reference).value_or(origin);
  }
  if (origin == Point2{}) return *transform;
  return Transform::translation(origin.x, origin.y) * *transform * Transform::translation(-origin.x, -origin.y);
}

void warn_if_unknown(ConversionContext& context, const Element& element) {
  if (element.name.get_index() < Name::kBuiltinCount) return;
  context.loader.add_warning(element, std::format("<{:.80}> is not supported", context.loader.get_tag_name(element)));
}

Placed clip_to_rectangle(Placed content, const Rectangle& clip_bounds) {
  if (content.drawing.empty() || clip_bounds.contains(content.drawing.bounds().mapped(content.transform)))
    return content;
  return {to_drawing(content).layered(
      {.clip = Drawing::fill(std::make_shared<const Path>(Path::rectangle(clip_bounds)), {})})};
}

}  // namespace kerf::svg
