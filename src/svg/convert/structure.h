// Traverses the element tree. Each `add_` function appends drawings to `out`, and returns their bounding box.
#pragma once

#include <optional>

#include "svg/convert/conversion_context.h"

namespace kerf::svg {

/// `state` is that of the parent. `size` comes from a `use`: each non-negative component overrides the size of an `svg`
/// or `symbol`.
Rectangle add_element(ConversionContext& context, const Element& element, const InheritedState& state, DrawList& out,
                      std::optional<Point2> size = std::nullopt);

/// `state` is that of `container`.
Rectangle add_children(ConversionContext& context, const Element& container, const InheritedState& state,
                       DrawList& out);

/// Converts the children of `definition`. References with an equal `InstanceKey` share the result.
Instance instantiate_children(ConversionContext& context, const Element& definition, const InheritedState& state);

/// Converts `target` for a `use`. References with an equal `InstanceKey` share the result.
Instance instantiate_element(ConversionContext& context, const Element& target, const InheritedState& state,
                             Point2 size = {-1, -1});

/// Returns whether the conditional processing attributes of `element`, such as `systemLanguage`, are satisfied.
bool evaluate_conditions(const ConversionContext& context, const Element& element);

/// Returns the transform of `element`, from `attribute` or CSS, about its `transform-origin`. `bbox` is needed only for
/// `transform-box`.
Transform resolve_transform(ConversionContext& context, const Element& element, const InheritedState& state,
                            const Rectangle& bbox = {}, Name attribute = "transform");

void warn_if_unknown(ConversionContext& context, const Element& element);

/// Clips `content` to `clip_bounds`. Adds no layer if `content` is already inside.
Placed clip_to_rectangle(Placed content, const Rectangle& clip_bounds);

}  // namespace kerf::svg
