#include "text/line_breaking.h"

#include <algorithm>
#include <utility>

namespace kerf {
namespace {

constexpr std::u32string_view kOpeningPunctuation = U"([{<\u2018\u201C〈《「『【〔（［｛";
/// Closing punctuation, and other characters that cannot start a line.
constexpr std::u32string_view kNonStarters = U"!\"'),./:;?]}%\u2019\u201D…、。々〉》」』】〕・！），．：；？］｝";
/// No-break spaces and joiners.
constexpr std::u32string_view kGlue = U"\u00A0\u200D\u2011\u202F\u2060\uFEFF";
/// Hyphens, dashes and the spaces other than U+0020.
constexpr std::u32string_view kBreaksAfter = U"?\u2002\u2003\u2009\u200A\u2010\u2012\u2013\u2014\u3000";
constexpr char32_t kZeroWidthSpace = 0x200B;
constexpr char32_t kEmDash = 0x2014;

bool is_digit(char32_t character) {
  return character >= '0' && character <= '9';
}

bool is_alphanumeric(char32_t character) {
  return is_digit(character) || ((character | 0x20) >= 'a' && (character | 0x20) <= 'z');
}

bool is_ideographic(char32_t character) {
  static constexpr std::pair<char32_t, char32_t> kRanges[] = {{0x2E80, 0xA4CF}, {0xAC00, 0xD7FF},   {0xF900, 0xFAFF},
                                                              {0xFF01, 0xFF9F}, {0x1F300, 0x1FAFF}, {0x20000, 0x3FFFF}};
  return std::ranges::any_of(kRanges,
                             [&](auto range) { return character >= range.first && character <= range.second; });
}

}  // namespace

bool allows_line_break(std::u32string_view text, std::size_t index, bool breaks_between_ideographs) {
  const char32_t before = text[index - 1];
  const char32_t after = text[index];
  if (is_alphanumeric(before) && is_alphanumeric(after)) return false;
  if (before == kZeroWidthSpace) return true;
  if (kGlue.contains(before) || kGlue.contains(after) || kOpeningPunctuation.contains(before) ||
      kNonStarters.contains(after)) {
    return false;
  }
  // A hyphen before a digit is a minus sign, unless it follows a word.
  if (before == '-') return !is_digit(after) || (index > 1 && is_alphanumeric(text[index - 2]));
  if (kBreaksAfter.contains(before) || after == kEmDash) return true;
  if (after < 0x80 && kOpeningPunctuation.contains(after) &&
      std::u32string_view(U"!\"#%&)*+,.:;=>]|}~").contains(before))
    return true;
  return breaks_between_ideographs && (is_ideographic(before) || is_ideographic(after));
}

}  // namespace kerf
