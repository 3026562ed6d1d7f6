#include "svg/css/length.h"

#include <algorithm>
#include <string>
#include <utility>

#include "support/strings/css_text.h"
#include "svg/css/number_scanner.h"
#include "svg/limits.h"

namespace kerf::svg {
namespace {

std::optional<Length> make_length(double value, std::string_view unit_text, const UnitSizes& units) {
  if (unit_text.empty()) return Length{value};
  const std::string unit = to_lower_case(unit_text);
  if (unit == "%") return Length{.fraction = value / 100};
  if (unit == "em") return Length{.ems = value};
  // CSS allows 0.5em for `ex` and `ch` when font metrics are unavailable. See `StyleResolver::convert_font_unit`.
  if (unit == "ex" || unit == "ch") return Length{.ems = value / 2};
  const auto [min_side, max_side] = std::minmax(units.page_size.x, units.page_size.y);
  const std::pair<std::string_view, double> unit_sizes[] = {
      {"px", 1},
      {"pt", units.pixels_per_inch / 72},
      {"pc", units.pixels_per_inch / 6},
      {"in", units.pixels_per_inch},
      {"cm", units.pixels_per_inch / 2.54},
      {"mm", units.pixels_per_inch / 25.4},
      {"q", units.pixels_per_inch / 101.6},
      {"rem", units.root_font_size},
      {"vw", units.page_size.x / 100},
      {"vh", units.page_size.y / 100},
      {"vmin", min_side / 100},
      {"vmax", max_side / 100},
  };
  for (const auto& [name, size] : unit_sizes) {
    if (name == unit) return Length{value * size};
  }
  return std::nullopt;
}

Length scale_length(const Length& length, double factor) {
  return {length.pixels * factor, length.fraction * factor, length.ems * factor};
}

std::optional<Length> parse_calc_sum(std::string_view text, const UnitSizes& units, int depth);

std::optional<Length> parse_operand(std::string_view text, const UnitSizes& units, int depth) {
  if (const std::optional<Dimension> number = parse_dimension(text))
    return make_length(number->value, number->unit, units);
  const std::optional<CssFunction> call = parse_css_function(text);
  if (!call || !call->rest.empty() || depth == kMaxExpansionDepth) return std::nullopt;
  return call->name == "calc" || (depth > 0 && call->name.empty()) ? parse_calc_sum(call->arguments, units, depth + 1)
                                                                   : std::nullopt;
}

std::optional<Length> parse_calc_sum(std::string_view text, const UnitSizes& units, int depth) {
  Length sum;
  Length term{1};
  const auto add_term = [&] { sum = {sum.pixels + term.pixels, sum.fraction + term.fraction, sum.ems + term.ems}; };
  for (char operation = '*';; operation = text[0], text.remove_prefix(1)) {
    text = trim_whitespace(text);
    const std::size_t end = find_top_level(text, " \t\n\r*/");
    const std::optional<Length> operand = parse_operand(text.substr(0, end), units, depth);
    if (!operand) return std::nullopt;
    if (operation == '+' || operation == '-') {
      add_term();
      term = scale_length(*operand, operation == '+' ? 1 : -1);
    } else if (operation == '*') {
      term = term.fraction == 0 && term.ems == 0 ? scale_length(*operand, term.pixels)
                                                 : scale_length(term, operand->pixels);
    } else if (operation == '/' && operand->pixels != 0) {
      term = scale_length(term, 1 / operand->pixels);
    } else {
      return std::nullopt;
    }
    text = trim_whitespace(text.substr(end));
    if (text.empty()) break;
  }
  add_term();
  return sum;
}

}  // namespace

std::optional<Length> parse_length(std::string_view text, const UnitSizes& units) {
  return parse_operand(text, units, 0);
}

std::vector<Length> parse_length_list(std::string_view text, const UnitSizes& units) {
  std::vector<Length> lengths;
  for (const std::string_view token : split_top_level(text, " \t\n\r,")) {
    const std::optional<Length> length = parse_length(token, units);
    if (!length) return {};
    lengths.push_back(*length);
  }
  return lengths;
}

std::vector<double> parse_number_list(std::string_view text) {
  std::vector<double> numbers;
  for (NumberScanner scanner(text); !scanner.is_done();) {
    if (!scanner.read(numbers.emplace_back())) return {};
  }
  return numbers;
}

std::optional<double> parse_unitless_number(std::string_view text) {
  const std::optional<Dimension> number = parse_dimension(text);
  return number && number->unit.empty() ? std::optional(number->value) : std::nullopt;
}

int find_keyword_index(std::string_view keywords, std::string_view token) {
  for (int index = 0; !keywords.empty(); ++index) {
    const std::string_view keyword = keywords.substr(0, keywords.find(' '));
    if (keyword == token) return index;
    keywords.remove_prefix(std::min(keyword.size() + 1, keywords.size()));
  }
  return -1;
}

}  // namespace kerf::svg
