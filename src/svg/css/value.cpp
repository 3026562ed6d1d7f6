#include "svg/css/value.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "support/strings/css_text.h"

namespace kerf::svg {
namespace {

template <class T>
bool assign_if_present(T& target, const std::optional<T>& source) {
  if (source) target = *source;
  return source.has_value();
}

/// The system colors of CSS, with Chromium's values in the light color scheme.
constexpr std::pair<std::string_view, std::string_view> kSystemColors[] = {
    {"canvas field", "white"}, {"canvastext fieldtext buttontext buttonborder marktext", "black"},
    {"linktext", "#00e"},      {"visitedtext", "#551a8b"},
    {"activetext", "red"},     {"buttonface", "#efefef"},
    {"graytext", "gray"},      {"mark", "yellow"}};

/// Ignores the `icc-color()` that SVG 1.1 allows after an sRGB color.
std::optional<Color> parse_color(std::string_view lower_case) {
  if (const std::optional<Color> color = Color::try_parse(lower_case.substr(0, lower_case.find("icc-color("))))
    return color;
  for (const auto& [names, color] : kSystemColors) {
    if (find_keyword_index(names, lower_case) >= 0) return Color::try_parse(color);
  }
  return std::nullopt;
}

}  // namespace

const Value* ValueTable::intern(Name property, std::string_view text) {
  const std::uint32_t index = table_.find_or_add(
      hash_bytes<char>(text, property.get_index()), entries_.size(),
      [&](std::uint32_t i) { return entries_[i].property == property && entries_[i].source == text; });
  if (index == entries_.size()) {
    Entry& entry = entries_.emplace_back(Entry{property, arena_.copy(text)});
    entry.is_valid = parse(property.get_property(), trim_whitespace(entry.source), entry.value);
  }
  return entries_[index].is_valid ? &entries_[index].value : nullptr;
}

bool ValueTable::parse(const Property& property, std::string_view text, Value& value) {
  const std::string lower_case = to_lower_case(text);
  value.keyword_index = find_keyword_index(property.keywords, lower_case);
  value.text = lower_case == text || (property.type == Property::kText && value.keyword_index < 0)
                   ? text
                   : arena_.copy(lower_case);
  if (value.keyword_index >= 0) return true;
  if (const std::optional<CssFunction> url = lower_case.starts_with("url(") ? parse_css_function(text) : std::nullopt) {
    value.link = trim_whitespace(strip_quotes(url->arguments));
    if (property.type == Property::kPaint) {
      const std::string_view link = value.link;
      const bool has_url_fallback = to_lower_case(url->rest.substr(0, 4)) == "url(";
      value = {};
      if (has_url_fallback || !parse(property, url->rest.empty() ? "none" : url->rest, value)) return false;
      value.link = link;
      return true;
    }
  }
  switch (property.type) {
    case Property::kKeyword:
      return false;
    case Property::kPaint:
    case Property::kColor:
      return assign_if_present(value.color, parse_color(lower_case));
    case Property::kFraction:
      if (!assign_if_present(value.length.pixels, parse_fraction(lower_case))) return false;
      value.length.pixels = std::clamp(value.length.pixels, 0.0, 1.0);
      return true;
    case Property::kNumber:
      return assign_if_present(value.length.pixels, parse_unitless_number(lower_case));
    case Property::kLength:
      return assign_if_present(value.length, parse_length(lower_case, units_));
    case Property::kLengthList:
      value.lengths = arena_.copy<Length>(parse_length_list(lower_case, units_));
      return !value.lengths.empty();
    case Property::kTokens:
    case Property::kText:
      break;
  }
  return !text.empty();
}

}  // namespace kerf::svg
