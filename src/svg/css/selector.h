#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "svg/xml/document.h"

namespace kerf::svg {

/// A complex selector, such as `g.axis > text:first-child`.
struct Selector {
  /// A simple selector, such as `.axis` or `:first-child`.
  struct Test {
    enum class Kind : std::uint8_t { kTag, kAttribute, kPosition, kAnyOf, kRoot, kEmpty, kNever };

    Kind kind;
    Name name = "#foreign";
    /// The attribute operator: the character before `=` in CSS, `=` for equality, or 0 to test only for presence.
    char comparison = 0;
    std::string_view value;
    bool is_negated = false;
    /// Matches the 1-based sibling positions `step * n + first`.
    int step = 0, first = 1;
    bool is_from_end = false, is_of_type = false;
    std::vector<Selector> alternatives;
  };

  struct Compound {
    char combinator;  ///< One of ` >+~`: the relation to the previous compound.
    std::vector<Test> tests;
  };

  std::vector<Compound> compounds;
  std::uint32_t specificity = 0;
  /// For `::before` and `::after`. The selector matches the originating element.
  bool selects_generated_content = false;
};

/// Parses a selector list, or returns an empty list if any selector is unsupported. The result holds views of `text`.
std::vector<Selector> parse_selectors(std::string_view text, NameTable& names, Arena& arena);

/// Matches selectors, right to left, against the elements of one document. Throws `Error` after `kMaxSelectorStepCount`
/// steps.
class SelectorMatcher {
 public:
  explicit SelectorMatcher(const Document& document);

  bool matches(const Selector& selector, const Element& element);

 private:
  struct Siblings {
    const Element* previous = nullptr;
    int before_count = 0, after_count = 0, before_of_type_count = 0, after_of_type_count = 0;
  };

  /// `kFailsCompletely` means that no further ancestor or preceding sibling can match, which stops backtracking.
  enum class Outcome : std::uint8_t { kMatch, kFailsLocally, kFailsCompletely };

  Outcome match_compound(const Selector& selector, std::size_t compound_index, const Element& element);
  bool evaluate_test(const Selector::Test& test, const Element& element);
  const Siblings& get_siblings(const Element& element);

  const Document& document_;
  std::vector<Siblings> siblings_;
  std::size_t remaining_step_count_;
};

}  // namespace kerf::svg
