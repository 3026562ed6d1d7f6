#include "support/strings/utf8.h"

#include <bit>

namespace kerf {

void append_utf8(std::string& text, char32_t character) {
  const int continuation_count = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  text += static_cast<char>(
      continuation_count == 0 ? character : 0xFF80 >> continuation_count | character >> 6 * continuation_count);
  for (int i = continuation_count - 1; i >= 0; --i) text += static_cast<char>(0x80 | (character >> 6 * i & 63));
}

std::u32string to_utf32(std::string_view utf8) {
  std::u32string text;
  text.reserve(utf8.size());
  for (std::size_t index = 0; index < utf8.size();) {
    const auto leading_byte = static_cast<unsigned char>(utf8[index++]);
    const int length = std::countl_one(leading_byte);
    char32_t character = leading_byte & 0x7F >> length;
    int consumed_count = 1;
    for (; consumed_count < length && index < utf8.size() && (utf8[index] & 0xC0) == 0x80; ++consumed_count) {
      character = character << 6 | (utf8[index++] & 63);
    }
    const bool is_valid =
        length == 0 || (length > 1 && consumed_count == length && character >= 0x80 && character <= 0x10FFFF);
    text += is_valid ? character : kReplacementCharacter;
  }
  return text;
}

}  // namespace kerf
