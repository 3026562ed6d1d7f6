#include "svg/convert/layers.h"

#include <format>
#include <memory>
#include <optional>
#include <utility>

#include "drawing/tree/drawing_node.h"
#include "kerf/filter.h"
#include "svg/convert/basic_shapes.h"
#include "svg/convert/href_chain.h"
#include "svg/convert/structure.h"
#include "svg/filters/filters.h"

namespace kerf::svg {
namespace {

/// Returns the clip of `element`, or `nullopt` if it has none.
std::optional<Drawing> resolve_clip(ConversionContext& context, const Element& element, const InheritedState& state,
                                    const Rectangle& bbox);

bool clip_needs_bbox(const Element& clip, const Style& style) {
  return clip["clipPathUnits"] == "objectBoundingBox" || style["clip-path"].keyword_index != 0;
}

Drawing convert_clip_path(ConversionContext& context, const Element& clip, const InheritedState& state,
                          const Rectangle& bbox) {
  const WorkBudget::ScopedVisit visit(context.budget, clip);
  Transform transform = resolve_transform(context, clip, state);
  if (clip["clipPathUnits"] == "objectBoundingBox") transform = transform * make_bbox_transform(bbox);
  const Placed children = instantiate_children(context, clip, state).placed;
  const Drawing drawing = to_drawing({children.drawing, transform * children.transform});
  std::optional<Drawing> outer_clip = resolve_clip(context, clip, state, bbox);
  return outer_clip ? drawing.layered({.clip = std::move(outer_clip)}) : drawing;
}

std::optional<Drawing> resolve_clip(ConversionContext& context, const Element& element, const InheritedState& state,
                                    const Rectangle& bbox) {
  const Value& value = state["clip-path"];
  if (value.keyword_index == 0) return std::nullopt;
  if (value.link.empty()) return make_basic_shape_clip(context, element, state, bbox);
  const Element* clip = context.resolve_link(value.link, element, "clipPath");
  if (!clip) return std::nullopt;
  InheritedState inner_state = context.make_definition_state(*clip, state);
  inner_state.is_in_clip_path = true;
  const auto convert = [&] { return Instance{{convert_clip_path(context, *clip, inner_state, bbox)}}; };
  return context
      .get_instance(InstanceKey::kClip, *clip, inner_state,
                    clip_needs_bbox(*clip, *inner_state.style) ? bbox : Rectangle{}, convert)
      .placed.drawing;
}

/// Returns a drawing whose alpha is the linearRGB luminance of `drawing` times its alpha.
Drawing convert_linear_luminance_to_alpha(const Drawing& drawing, const Rectangle& region) {
  Filter filter{region,
                {{make_luminance_to_alpha_matrix(), {FilterStep::kSource}, region},
                 {effect::Composite{effect::Composite::Operator::kIn}, {0, FilterStep::kSourceAlpha}, region}}};
  return drawing.layered({.filter = std::make_shared<const Filter>(std::move(filter))});
}

/// Returns a layer with `mask` set for a luminance mask or `clip` for an alpha mask, or `nullopt` if `element` has no
/// mask.
std::optional<Layer> resolve_mask(ConversionContext& context, const Element& element, const InheritedState& state,
                                  const Rectangle& bbox) {
  const Value& value = state["mask"];
  if (value.keyword_index == 0) return std::nullopt;
  if (value.link.empty()) {
    context.loader.add_warning(
        element, std::format("the mask '{:.80}' is ignored: only a reference to a <mask> is supported", value.text));
  }
  const Element* mask = value.link.empty() ? nullptr : context.resolve_link(value.link, element, "mask");
  if (!mask) return std::nullopt;
  const InheritedState inner_state = context.make_definition_state(*mask, state);
  const bool region_uses_bbox_units = (*mask)["maskUnits"] != "userSpaceOnUse";
  const bool content_uses_bbox_units = (*mask)["maskContentUnits"] == "objectBoundingBox";
  const bool is_alpha_mask = inner_state["mask-type"].is_keyword("alpha");
  const bool is_linear = !is_alpha_mask && inner_state["color-interpolation"].is_keyword("linearrgb");
  const auto convert = [&] {
    const WorkBudget::ScopedVisit visit(context.budget, *mask);
    const Rectangle region =
        LengthResolver{context.units, inner_state, region_uses_bbox_units ? std::optional(bbox) : std::nullopt}
            .resolve_region(*mask, kDefaultEffectRegion);
    if (!has_area(region)) return Instance{};
    Placed children = instantiate_children(context, *mask, inner_state).placed;
    if (content_uses_bbox_units) children.transform = make_bbox_transform(bbox) * children.transform;
    Drawing drawing = to_drawing(clip_to_rectangle(std::move(children), region));
    if (is_linear) drawing = convert_linear_luminance_to_alpha(drawing, region);
    std::optional<Layer> outer_mask = resolve_mask(context, *mask, inner_state, bbox);
    return Instance{{outer_mask ? drawing.layered(std::move(*outer_mask)) : drawing}};
  };
  const bool needs_bbox = region_uses_bbox_units || content_uses_bbox_units || inner_state["mask"].keyword_index != 0;
  Drawing drawing =
      context.get_instance(InstanceKey::kMask, *mask, inner_state, needs_bbox ? bbox : Rectangle{}, convert)
          .placed.drawing;
  return is_alpha_mask || is_linear ? Layer{.clip = std::move(drawing)} : Layer{.mask = std::move(drawing)};
}

}  // namespace

bool layer_effects_need_bbox(ConversionContext& context, const Element& element, const InheritedState& state) {
  if (state["mask"].keyword_index != 0 || state["filter"].keyword_index != 0) return true;
  const Value& value = state["clip-path"];
  if (value.link.empty()) return value.keyword_index != 0;
  const Element* clip = context.resolve_link(value.link, element);
  return clip && clip_needs_bbox(*clip, context.styles.get_definition_style(*clip));
}

Placed apply_layer_effects(ConversionContext& context, const Element& element, const InheritedState& state,
                           Placed content, const Rectangle& bbox) {
  Layer layer;
  const auto flush_layer = [&] { content = {to_drawing(content).layered(std::exchange(layer, {}))}; };
  if (!state.is_in_clip_path && state["filter"].keyword_index != 0) {
    const Rectangle painted_bounds = content.drawing.bounds().mapped(content.transform);
    for (Filter& filter : resolve_filters(context, element, state, bbox, painted_bounds)) {
      if (layer.filter) flush_layer();
      layer.filter = std::make_shared<const Filter>(std::move(filter));
    }
  }
  if (content.drawing.empty() && !layer.filter) return {};
  layer.clip = resolve_clip(context, element, state, bbox);
  if (!state.is_in_clip_path) {
    if (std::optional<Layer> mask = resolve_mask(context, element, state, bbox)) {
      if (mask->clip && layer.clip) flush_layer();
      (mask->clip ? layer.clip : layer.mask) = mask->clip ? mask->clip : mask->mask;
    }
    layer.opacity = state["opacity"].get_number();
    layer.blend = state["mix-blend-mode"].to_enum<BlendMode>();
  }
  if (layer.filter || layer.clip || layer.mask) {
    flush_layer();
  } else if (layer.opacity < 1 || layer.blend != BlendMode::kNormal ||
             (state["isolation"].keyword_index != 0 && content.drawing.node()->has_blend_mode)) {
    // Opacity and blending do not depend on coordinates, so the transform of `content` can stay outside the layer.
    content.drawing = content.drawing.layered(std::move(layer));
  }
  return content;
}

}  // namespace kerf::svg
