// Layer effects, which apply to an element as a group: filters, clips, masks, opacity and blending.
#pragma once

#include "svg/convert/conversion_context.h"

namespace kerf::svg {

inline bool has_layer_effects(const Style& style) {
  return style["clip-path"].keyword_index != 0 || style["mask"].keyword_index != 0 ||
         style["filter"].keyword_index != 0 || style["opacity"].get_number() < 1 ||
         style["mix-blend-mode"].keyword_index != 0 || style["isolation"].keyword_index != 0;
}

/// Returns whether `apply_layer_effects` reads its `bbox` for `element`.
bool layer_effects_need_bbox(ConversionContext& context, const Element& element, const InheritedState& state);

/// Wraps `content` in the layers that the style of `element` requires. `bbox` is the element's bounding box.
Placed apply_layer_effects(ConversionContext& context, const Element& element, const InheritedState& state,
                           Placed content, const Rectangle& bbox);

}  // namespace kerf::svg
