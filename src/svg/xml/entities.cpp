#include "svg/xml/entities.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <format>
#include <utility>

#include "kerf/error.h"
#include "support/strings/css_text.h"
#include "support/strings/utf8.h"
#include "svg/limits.h"

namespace kerf::svg {

std::size_t EntityTable::read_doctype(std::string_view text) {
  bool is_in_internal_subset = false;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const std::string_view remaining = text.substr(offset);
    if (remaining[0] == '>' && !is_in_internal_subset) return offset + 1;
    if (remaining[0] == '[' || remaining[0] == ']') is_in_internal_subset = remaining[0] == '[';
    if (remaining.starts_with("<!--")) offset = std::min(text.find("-->", offset), text.size());
    if (remaining[0] == '"' || remaining[0] == '\'')
      offset = std::min(text.find(remaining[0], offset + 1), text.size());
    if (remaining.starts_with("<!ATTLIST")) {
      const std::string_view declaration = remaining.substr(0, find_top_level(remaining, ">"));
      read_attribute_list(declaration.substr(9));
      offset += declaration.size();
    }
    if (!remaining.starts_with("<!ENTITY")) continue;
    const std::size_t quote = remaining.find_first_of("\"'<>", 1);
    if (quote == std::string_view::npos) break;
    // An external or parameter entity has a second token in this key, so no reference matches it.
    definitions_.try_emplace(trim_whitespace(remaining.substr(8, quote - 8)),
                             remaining.substr(quote + 1, remaining.find(remaining[quote], quote + 1) - quote - 1));
  }
  throw Error("the DOCTYPE is not closed");
}

void EntityTable::read_attribute_list(std::string_view text) {
  std::vector<std::string_view> tokens = split_top_level(text, kWhitespace);
  std::erase(tokens, "#FIXED");
  std::erase(tokens, "NOTATION");
  for (std::size_t i = 1; i + 2 < tokens.size(); i += 3) {
    if (!tokens[i + 2].starts_with('#'))
      attribute_defaults[tokens[0]].emplace_back(tokens[i], strip_quotes(tokens[i + 2]));
  }
}

void EntityTable::count_expanded_bytes(std::size_t byte_count) {
  if ((expanded_bytes_ += byte_count) > kMaxExpandedBytes) {
    throw Error(std::format("entity expansion exceeds the limit of {} MiB", kMaxExpandedBytes >> 20));
  }
}

std::string_view EntityTable::parse_reference_name(std::string_view text) {
  const std::size_t end = text.find_first_of("; \t\r\n&<", 1);
  if (end == std::string_view::npos || text[end] != ';') throw Error("an unescaped '&' must be written as '&amp;'");
  return text.substr(1, end - 1);
}

bool EntityTable::append_character(std::string& out, std::string_view name) {
  // `nbsp` belongs to HTML, but diagram tools emit it in SVG.
  static constexpr std::pair<std::string_view, char32_t> kPredefined[] = {
      {"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}, {"nbsp", 0xA0}};
  for (const auto& [predefined_name, character] : kPredefined) {
    if (name != predefined_name) continue;
    append_utf8(out, character);
    return true;
  }
  if (!name.starts_with('#')) return false;
  const bool is_hexadecimal = name.starts_with("#x");
  const char* end = name.data() + name.size();
  std::uint32_t character = 0;
  if (std::from_chars(name.data() + (is_hexadecimal ? 2 : 1), end, character, is_hexadecimal ? 16 : 10).ptr != end ||
      character == 0 || character > 0x10FFFF) {
    throw Error(std::format("'&{:.40};' is not a valid character reference", name));
  }
  append_utf8(out, character);
  return true;
}

std::string_view EntityTable::expand_entity(std::string_view name, int depth) {
  const auto entity = definitions_.find(name);
  if (entity == definitions_.end()) throw Error(std::format("the entity '&{:.40};' is not defined in this file", name));
  if (depth >= kMaxExpansionDepth) {
    throw Error(std::format("the entity nesting depth exceeds the limit of {}", kMaxExpansionDepth));
  }
  count_expanded_bytes(entity->second.size());
  return entity->second;
}

void EntityTable::append_expanded(std::string& out, std::string_view text, int depth) {
  for (std::size_t ampersand = 0; (ampersand = text.find('&')) != std::string_view::npos;) {
    out += text.substr(0, ampersand);
    const std::string_view name = parse_reference_name(text.substr(ampersand));
    if (!append_character(out, name)) append_expanded(out, expand_entity(name, depth), depth + 1);
    text.remove_prefix(ampersand + name.size() + 2);
  }
  out += text;
}

}  // namespace kerf::svg
