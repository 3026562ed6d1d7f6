// ASCII string helpers that are independent of the locale.
#pragma once

#include <string>
#include <string_view>

namespace kerf {

inline constexpr std::string_view kWhitespace = " \t\n\r\f";

/// Returns true for the space and for all control characters below it, a superset of `kWhitespace`.
constexpr bool is_whitespace(char c) {
  return static_cast<unsigned char>(c) <= ' ';
}

constexpr std::string_view trim_whitespace(std::string_view text) {
  while (!text.empty() && is_whitespace(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_whitespace(text.back())) text.remove_suffix(1);
  return text;
}

/// Converts the letters A to Z, and leaves all other bytes unchanged.
std::string to_lower_case(std::string_view text);

}  // namespace kerf
