#include "support/strings/url.h"

#include <array>
#include <charconv>
#include <cstdint>

#include "support/strings/ascii.h"

namespace kerf {
namespace {

std::optional<std::string> decode_base64(std::string_view text) {
  static constexpr auto kDigits = [] {
    std::array<std::int8_t, 256> digits{};
    digits.fill(-1);
    const std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (std::size_t i = 0; i < alphabet.size(); ++i) digits[static_cast<unsigned char>(alphabet[i])] = i;
    return digits;
  }();
  std::string bytes(text.size() * 3 / 4, 0);
  char* out = bytes.data();
  unsigned bits = 0;
  int bit_count = 0;
  for (const char c : text) {
    const std::int8_t digit = kDigits[static_cast<unsigned char>(c)];
    if (digit < 0) {
      if (is_whitespace(c) || c == '=') continue;
      return std::nullopt;
    }
    bits = bits << 6 | digit;
    if ((bit_count += 6) >= 8) *out++ = static_cast<char>(bits >> (bit_count -= 8));
  }
  bytes.resize(out - bytes.data());
  return bytes;
}

}  // namespace

std::string decode_percent_escapes(std::string_view url) {
  std::string text;
  for (std::size_t percent_index = 0;
       (percent_index = url.find('%')) != std::string_view::npos && percent_index + 3 <= url.size();) {
    unsigned char byte = 0;
    const char* digits = url.data() + percent_index + 1;
    const bool is_escape = std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    text.append(url.substr(0, percent_index)) += is_escape ? static_cast<char>(byte) : '%';
    url.remove_prefix(percent_index + (is_escape ? 3 : 1));
  }
  text += url;
  return text;
}

std::optional<std::string> decode_data_url(std::string_view url) {
  const std::size_t comma = url.find(',');
  if (comma == std::string_view::npos) return std::nullopt;
  const std::string_view data = url.substr(comma + 1);
  if (!to_lower_case(trim_whitespace(url.substr(0, comma))).ends_with("base64")) return decode_percent_escapes(data);
  return data.find('%') == std::string_view::npos ? decode_base64(data) : decode_base64(decode_percent_escapes(data));
}

}  // namespace kerf
