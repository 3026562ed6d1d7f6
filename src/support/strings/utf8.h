#pragma once

#include <string>
#include <string_view>

namespace kerf {

void append_utf8(std::string& text, char32_t character);

inline constexpr char32_t kReplacementCharacter = U'\uFFFD';

/// Decodes `utf8`. Each malformed sequence becomes `kReplacementCharacter`.
std::u32string to_utf32(std::string_view utf8);

}  // namespace kerf
