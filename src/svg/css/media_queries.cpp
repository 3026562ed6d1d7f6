#include "svg/css/media_queries.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "support/strings/css_text.h"
#include "svg/limits.h"

namespace kerf::svg {
namespace {

/// Evaluates a feature's name, a length or a ratio.
std::optional<double> evaluate_operand(std::string_view text, const UnitSizes& units) {
  text = trim_whitespace(text);
  if (text == "width") return units.page_size.x;
  if (text == "height") return units.page_size.y;
  if (text == "aspect-ratio") return units.page_size.x / units.page_size.y;
  const std::size_t slash = find_top_level(text, "/");
  const std::optional<Length> length = parse_length(text.substr(0, slash), units);
  const std::optional<double> divisor = slash < text.size() ? parse_unitless_number(text.substr(slash + 1)) : 1.0;
  return length && divisor ? std::optional(length->resolve(0, units.root_font_size) / *divisor) : std::nullopt;
}

bool compare_operands(std::string_view left, std::string_view relation, std::string_view right,
                      const UnitSizes& units) {
  const std::optional<double> a = evaluate_operand(left, units);
  const std::optional<double> b = evaluate_operand(right, units);
  return a && b && relation.contains(*a < *b ? '<' : *a > *b ? '>' : '=');
}

/// Evaluates `min-width: 1px`, or a range such as `1px < width <= 2px`.
bool matches_feature(std::string_view text, const UnitSizes& units) {
  if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
    const std::string_view name = trim_whitespace(text.substr(0, colon));
    const std::string_view value = trim_whitespace(text.substr(colon + 1));
    if (name == "prefers-color-scheme") return value == "light";
    if (name == "orientation") return value == (units.page_size.x > units.page_size.y ? "landscape" : "portrait");
    const std::string_view relation = name.starts_with("min-") ? ">=" : name.starts_with("max-") ? "<=" : "=";
    return compare_operands(name.substr(relation == "=" ? 0 : 4), relation, value, units);
  }
  const std::vector<std::string_view> operands = split_top_level(text, "<>=");
  for (std::size_t i = 1; i < operands.size(); ++i) {
    const std::string_view relation(operands[i - 1].end(), operands[i].begin());
    if (!compare_operands(operands[i - 1], relation, operands[i], units)) return false;
  }
  return operands.size() > 1 || evaluate_operand(text, units).value_or(0) != 0;
}

bool matches_condition(std::string_view condition, const UnitSizes& units, int depth) {
  std::vector<std::string_view> terms = split_top_level(condition, kWhitespace);
  const bool is_negated = std::erase(terms, "not") > 0;
  const bool is_disjunction = std::erase(terms, "or") > 0;
  const auto matches_term = [&](std::string_view term) {
    const std::optional<CssFunction> group = parse_css_function(term);
    if (!group) return find_keyword_index("all screen only and", term) >= 0;
    if (!group->arguments.starts_with('(') && !group->arguments.starts_with("not "))
      return matches_feature(group->arguments, units);
    return depth < kMaxExpansionDepth && matches_condition(group->arguments, units, depth + 1);
  };
  return is_negated !=
         (is_disjunction ? std::ranges::any_of(terms, matches_term) : std::ranges::all_of(terms, matches_term));
}

}  // namespace

bool matches_media(std::string_view queries, const UnitSizes& units) {
  const std::string lower_case = to_lower_case(trim_whitespace(queries));
  return lower_case.empty() || std::ranges::any_of(split_top_level(lower_case, ","), [&](std::string_view query) {
           return matches_condition(query, units, 0);
         });
}

}  // namespace kerf::svg
