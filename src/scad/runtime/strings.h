// Strings are UTF-8, and scripts index them by code point. In malformed text, a lead byte alone decides the length.
#pragma once

#include <algorithm>
#include <bit>
#include <string_view>

namespace kerf::scad {

/// Removes the first character from `text`, and returns it. Empty if `text` is.
inline std::string_view take_character(std::string_view& text) {
  const int leading_one_count = text.empty() ? 0 : std::countl_one(static_cast<unsigned char>(text[0]));
  const std::string_view character = text.substr(0, leading_one_count > 6 ? 1 : std::max(leading_one_count, 1));
  text.remove_prefix(character.size());
  return character;
}

}  // namespace kerf::scad
