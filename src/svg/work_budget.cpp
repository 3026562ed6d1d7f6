#include "svg/work_budget.h"

#include <format>

#include "kerf/error.h"
#include "support/deadline.h"

namespace kerf::svg {

WorkBudget::ScopedVisit::ScopedVisit(WorkBudget& budget, const Element& element)
    : budget_(budget), element_(element), was_being_converted_(element.is_being_converted) {
  if (budget.depth_ == kMaxNestingDepth) {
    throw Error(std::format("the nesting depth of elements and references exceeds the limit of {}", kMaxNestingDepth),
                budget.loader_.get_location(element));
  }
  check_deadline();
  budget.consume(element, kElementCost);
  budget.consume_for_attributes(element);
  ++budget.depth_;
  element.is_being_converted = true;
}

void WorkBudget::consume_for_attributes(const Element& element) {
  constexpr std::size_t kLookupCost = 8;
  const bool is_image = element.name == "image" || element.name == "feImage";
  std::size_t cost = kLookupCost;
  for (const Attribute& attribute : element.get_attributes()) {
    const Name name = attribute.name;
    const bool is_parsed_once =
        name == "d" || name == "points" || (is_image && attribute.get_value().starts_with("data:"));
    cost += kLookupCost + (is_parsed_once ? 0 : attribute.size);
  }
  consume(element, cost);
}

void WorkBudget::consume_for_subtree(const Element& element) {
  for (const Element* descendant = &element; descendant != element.get_subtree_end(); ++descendant)
    consume_for_attributes(*descendant);
}

void WorkBudget::throw_limit_exceeded(const Element& element) const {
  throw Error(std::format("the expansion of references and styles exceeds the limit of {} distinct instances",
                          kMaxInstantiatedElementCount),
              loader_.get_location(element));
}

}  // namespace kerf::svg
