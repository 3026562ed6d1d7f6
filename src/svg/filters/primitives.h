#pragma once

#include "kerf/filter.h"
#include "svg/convert/conversion_context.h"
#include "svg/convert/href_chain.h"

namespace kerf::svg {

using Effect = decltype(FilterStep::effect);

/// A filter primitive element, with the context for resolving its attributes.
struct Primitive {
  ConversionContext& context;
  const Element& element;
  const Style& style;
  const LengthResolver& resolver;
  Rectangle region;

  double get_number(Name attribute, double default_value) const {
    return parse_unitless_number(element[attribute]).value_or(default_value);
  }
  /// Parses `attribute` as one number for both components, or as two. Both are `default_value` if it is invalid.
  Point2 get_number_pair(Name attribute, double default_value) const;
  /// Converts `lengths` from `primitiveUnits` to user space.
  Point2 to_user_units(Point2 lengths) const {
    return resolver.bbox ? Point2{lengths.x * resolver.bbox->width(), lengths.y * resolver.bbox->height()} : lengths;
  }
  Color get_flood_color() const;
};

/// Returns the number of inputs that `primitive` takes by `in` and `in2`, or -1 if it is not a filter primitive.
int get_input_count(Name primitive);

/// Converts any primitive except `feDropShadow`.
Effect make_effect(const Primitive& primitive);

/// Appends the steps that composite `input` over its drop shadow. They use the region and color space of `base_step`.
void add_drop_shadow(Filter& filter, const FilterStep& base_step, int input, Point2 offset, Point2 deviation,
                     Color color);

}  // namespace kerf::svg
