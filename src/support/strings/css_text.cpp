#include "support/strings/css_text.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "support/strings/numbers.h"

namespace kerf {

std::string_view strip_quotes(std::string_view text) {
  text = trim_whitespace(text);
  const bool is_quoted =
      text.size() >= 2 && (text.front() == '"' || text.front() == '\'') && text.back() == text.front();
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

std::size_t find_top_level(std::string_view text, std::string_view delimiters) {
  static constexpr auto kIsIdentifierByte = [] {
    std::array<bool, 256> is_identifier_byte{};
    for (int c = 0; c < 256; ++c)
      is_identifier_byte[c] = (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '-';
    return is_identifier_byte;
  }();
  int depth = 0;
  char quote = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char c = text[index];
    if (kIsIdentifierByte[static_cast<unsigned char>(c)]) continue;
    if (c == '\\') {
      ++index;
    } else if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (depth == 0 && std::ranges::find(delimiters, c) != delimiters.end()) {
      return index;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == '(' || c == '[' || c == '{') {
      ++depth;
    } else if (depth > 0 && (c == ')' || c == ']' || c == '}')) {
      --depth;
    }
  }
  return text.size();
}

std::vector<std::string_view> split_top_level(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::size_t end = find_top_level(text, separators);
    if (const std::string_view part = trim_whitespace(text.substr(0, end)); !part.empty()) parts.push_back(part);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::optional<CssFunction> parse_css_function(std::string_view text) {
  text = trim_whitespace(text);
  const std::size_t open_index = text.find('(');
  if (open_index == std::string_view::npos) return std::nullopt;
  const std::string_view inner = text.substr(open_index + 1);
  const std::size_t close_index = find_top_level(inner, ")");
  if (close_index == inner.size()) return std::nullopt;
  return CssFunction{to_lower_case(text.substr(0, open_index)), trim_whitespace(inner.substr(0, close_index)),
                     trim_whitespace(inner.substr(close_index + 1))};
}

std::optional<Dimension> parse_dimension(std::string_view text) {
  text = trim_whitespace(text);
  double value = 0;
  const char* end = read_number(text.data(), text.data() + text.size(), value);
  if (!end) return std::nullopt;
  return Dimension{value, text.substr(end - text.data())};
}

std::optional<double> parse_angle_degrees(std::string_view text) {
  const std::optional<Dimension> angle = parse_dimension(text);
  if (!angle) return std::nullopt;
  const std::string unit = to_lower_case(angle->unit);
  if (unit.empty() || unit == "deg") return angle->value;
  if (unit == "grad") return angle->value * 0.9;
  if (unit == "rad") return angle->value * 180 / std::numbers::pi;
  if (unit == "turn") return angle->value * 360;
  return std::nullopt;
}

std::optional<double> parse_fraction(std::string_view text) {
  const std::optional<Dimension> dimension = parse_dimension(text);
  if (!dimension || (!dimension->unit.empty() && dimension->unit != "%")) return std::nullopt;
  return dimension->unit.empty() ? dimension->value : dimension->value / 100;
}

}  // namespace kerf
