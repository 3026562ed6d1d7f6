#include "svg/convert/href_chain.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>

#include "kerf/error.h"
#include "svg/limits.h"

namespace kerf::svg {
namespace {

bool is_gradient(Name name) {
  return name == "linearGradient" || name == "radialGradient";
}

}  // namespace

HrefChain::HrefChain(ConversionContext& context, const Element& element) : elements_{&element} {
  while (!elements_.back()->get_href().empty()) {
    const Element* next = context.resolve_link(elements_.back()->get_href(), *elements_.back());
    if (!next || std::ranges::count(elements_, next) > 0) break;
    if (next->name != element.name && !(is_gradient(next->name) && is_gradient(element.name))) break;
    if (elements_.size() == kMaxExpansionDepth) {
      throw Error(std::format("the href chain depth exceeds the limit of {}", kMaxExpansionDepth),
                  context.loader.get_location(element));
    }
    elements_.push_back(next);
  }
  for (const Element* member : elements_) context.budget.consume_for_attributes(*member);
  content_owner_ = find_content_owner(context.budget);
}

const Element& HrefChain::find_attribute_owner(Name attribute) const {
  // Linear and radial gradients inherit only these attributes from each other.
  const bool is_common =
      attribute == "gradientUnits" || attribute == "gradientTransform" || attribute == "spreadMethod";
  const auto owner = std::ranges::find_if(elements_, [&](const Element* member) {
    return (is_common || member->name == elements_.front()->name) && member->find_attribute(attribute).has_value();
  });
  return owner == elements_.end() ? *elements_.front() : **owner;
}

const Element* HrefChain::find_content_owner(WorkBudget& budget) const {
  for (const Element* element : elements_) {
    for (const Element& child : element->get_children()) {
      budget.consume(child, 8);
      const Name name = child.name;
      const bool is_descriptive = name == "title" || name == "desc" || name == "metadata" || name == "#characters";
      if (is_gradient(element->name) ? name == "stop" : !is_descriptive) return element;
    }
  }
  return elements_.front();
}

std::optional<double> LengthResolver::resolve_size(std::string_view text, Axis axis) const {
  const std::optional<Length> length = parse_length(text, units);
  if (!length) return std::nullopt;
  if (!bbox) return state.resolve(*length, axis);
  const double diagonal = std::hypot(bbox->width(), bbox->height()) / std::numbers::sqrt2;
  return length->resolve(1, state.style->get_font_size()) * (axis == Axis::kHorizontal ? bbox->width()
                                                             : axis == Axis::kVertical ? bbox->height()
                                                                                       : diagonal);
}

std::optional<double> LengthResolver::resolve_coordinate(std::string_view text, Axis axis) const {
  const std::optional<double> offset = resolve_size(text, axis);
  return offset && bbox ? *offset + (axis == Axis::kHorizontal ? bbox->left : bbox->top) : offset;
}

}  // namespace kerf::svg
