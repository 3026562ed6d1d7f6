#include "svg/css/selector.h"

#include <algorithm>
#include <format>
#include <optional>
#include <unordered_map>
#include <utility>

#include "kerf/error.h"
#include "support/strings/css_text.h"
#include "svg/limits.h"

namespace kerf::svg {
namespace {

constexpr std::size_t kStepAllowancePerElement = 200;

bool contains_token(std::string_view text, std::string_view token) {
  for (std::size_t offset = 0; (offset = text.find(token, offset)) != std::string_view::npos; ++offset) {
    const std::size_t end = offset + token.size();
    if ((offset == 0 || is_whitespace(text[offset - 1])) && (end == text.size() || is_whitespace(text[end])))
      return true;
  }
  return false;
}

bool compare_attribute(char comparison, std::string_view text, std::string_view expected) {
  if (comparison == 0) return true;
  if (comparison == '=') return text == expected;
  if (expected.empty()) return false;
  if (comparison == '~') return contains_token(text, expected);
  if (comparison == '$') return text.ends_with(expected);
  if (comparison == '*') return text.find(expected) != std::string_view::npos;
  return text.starts_with(expected) && (comparison == '^' || text == expected || text[expected.size()] == '-');
}

}  // namespace

SelectorMatcher::SelectorMatcher(const Document& document)
    : document_(document),
      remaining_step_count_(kMaxSelectorStepCount + kStepAllowancePerElement * document.elements.size()) {}

bool SelectorMatcher::matches(const Selector& selector, const Element& element) {
  return match_compound(selector, selector.compounds.size() - 1, element) == Outcome::kMatch;
}

SelectorMatcher::Outcome SelectorMatcher::match_compound(const Selector& selector, std::size_t compound_index,
                                                         const Element& element) {
  const auto& [combinator, tests] = selector.compounds[compound_index];
  if (remaining_step_count_ <= tests.size()) {
    throw Error(std::format("selector matching exceeds the limit of {} steps", kMaxSelectorStepCount),
                document_.get_location(element.source_offset));
  }
  remaining_step_count_ -= tests.size() + 1;
  for (const Selector::Test& test : tests) {
    if (evaluate_test(test, element) == test.is_negated) return Outcome::kFailsLocally;
  }
  if (compound_index == 0) return Outcome::kMatch;
  const bool searches_ancestors = combinator == ' ' || combinator == '>';
  for (const Element* other = &element;
       (other = searches_ancestors ? other->get_parent() : get_siblings(*other).previous);) {
    const Outcome outcome = match_compound(selector, compound_index - 1, *other);
    if (outcome != Outcome::kFailsLocally || combinator == '>' || combinator == '+') return outcome;
  }
  return searches_ancestors ? Outcome::kFailsCompletely : Outcome::kFailsLocally;
}

bool SelectorMatcher::evaluate_test(const Selector::Test& test, const Element& element) {
  using Kind = Selector::Test::Kind;
  switch (test.kind) {
    case Kind::kTag:
      return element.name == test.name;
    case Kind::kAttribute: {
      const std::optional<std::string_view> text = element.find_attribute(test.name);
      remaining_step_count_ -=
          std::min(remaining_step_count_, (element.attribute_count + text.value_or("").size()) / 8);
      return text && compare_attribute(test.comparison, *text, test.value);
    }
    case Kind::kPosition: {
      const Siblings& siblings = get_siblings(element);
      const int preceding_count =
          test.is_of_type ? (test.is_from_end ? siblings.after_of_type_count : siblings.before_of_type_count)
                          : (test.is_from_end ? siblings.after_count : siblings.before_count);
      const int distance_from_first = preceding_count + 1 - test.first;
      return test.step == 0 ? distance_from_first == 0
                            : distance_from_first % test.step == 0 && distance_from_first / test.step >= 0;
    }
    case Kind::kAnyOf:
      return std::ranges::any_of(test.alternatives,
                                 [&](const Selector& alternative) { return matches(alternative, element); });
    case Kind::kRoot:
      return !element.get_parent();
    case Kind::kEmpty:
      return element.descendant_count == 0;
    case Kind::kNever:
      break;
  }
  return false;
}

const SelectorMatcher::Siblings& SelectorMatcher::get_siblings(const Element& element) {
  const auto get_entry = [&](const Element& sibling) -> Siblings& {
    return siblings_[&sibling - &document_.get_root()];
  };
  if (!siblings_.empty()) return get_entry(element);
  siblings_.resize(document_.elements.size());
  for (const Element& parent : document_.elements) {
    std::unordered_map<std::uint32_t, int> counts_by_type;
    const Element* last = nullptr;
    int child_count = 0;
    for (const Element& child : parent.get_children()) {
      if (child.name == "#characters") continue;
      get_entry(child) = {.previous = std::exchange(last, &child),
                          .before_count = child_count++,
                          .before_of_type_count = counts_by_type[child.name.get_index()]++};
    }
    for (; last; last = get_entry(*last).previous) {
      get_entry(*last).after_count = child_count - 1 - get_entry(*last).before_count;
      get_entry(*last).after_of_type_count =
          counts_by_type[last->name.get_index()] - 1 - get_entry(*last).before_of_type_count;
    }
  }
  return get_entry(element);
}

}  // namespace kerf::svg
