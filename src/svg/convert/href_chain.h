#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "svg/convert/conversion_context.h"

namespace kerf::svg {

/// A gradient, pattern or filter, followed by the templates that it inherits attributes and content from by `href`.
class HrefChain {
 public:
  HrefChain(ConversionContext& context, const Element& element);

  /// Returns the first element of the chain that has `attribute`, or the head if none has.
  const Element& find_attribute_owner(Name attribute) const;
  std::string_view operator[](Name attribute) const { return find_attribute_owner(attribute)[attribute]; }
  /// Returns the first element of the chain that has content (for a gradient, a `stop`), or the head if none has.
  const Element& get_content_owner() const { return *content_owner_; }

 private:
  const Element* find_content_owner(WorkBudget& budget) const;

  std::vector<const Element*> elements_;
  const Element* content_owner_;
};

/// Resolves the lengths of a definition, in `userSpaceOnUse` or `objectBoundingBox` units.
struct LengthResolver {
  const UnitSizes& units;
  const InheritedState& state;
  /// `nullopt` selects `userSpaceOnUse`.
  std::optional<Rectangle> bbox;

  std::optional<double> resolve_size(std::string_view text, Axis axis) const;
  std::optional<double> resolve_coordinate(std::string_view text, Axis axis) const;

  /// Resolves `x`, `y`, `width` and `height` of `source`, an `Element` or an `HrefChain`. `default_fractions` is
  /// relative to `bbox`, or to the viewport.
  template <class Source>
  Rectangle resolve_region(const Source& source, const Rectangle& default_fractions) const {
    const Rectangle default_region = default_fractions.mapped(
        make_bbox_transform(bbox.value_or(Rectangle{0, 0, state.viewport.x, state.viewport.y})));
    return resolve_region_or(source, default_region);
  }

  template <class Source>
  Rectangle resolve_region_or(const Source& source, const Rectangle& default_region) const {
    return Rectangle::at(resolve_coordinate(source["x"], Axis::kHorizontal).value_or(default_region.left),
                         resolve_coordinate(source["y"], Axis::kVertical).value_or(default_region.top),
                         resolve_size(source["width"], Axis::kHorizontal).value_or(default_region.width()),
                         resolve_size(source["height"], Axis::kVertical).value_or(default_region.height()));
  }
};

/// The default region of a mask or filter, in fractions of the bounding box.
inline constexpr Rectangle kDefaultEffectRegion{-0.1, -0.1, 1.1, 1.1};

}  // namespace kerf::svg
