#include "codecs/common/tokenizer.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <string>

#include <fast_float/fast_float.h>

#include "support/strings/ascii.h"

namespace kerf {

std::optional<double> parse_number_token(std::string_view token) {
  if (token.starts_with('+')) token.remove_prefix(1);
  double value = 0;
  const char* end = token.data() + token.size();
  if (token.empty() || fast_float::from_chars(token.data(), end, value).ptr != end) return std::nullopt;
  return value;
}

std::string_view Tokenizer::read_token_on_line() {
  while (cursor_ != end_ && is_whitespace(*cursor_) && !is_line_break(*cursor_)) ++cursor_;
  if (cursor_ != end_ && *cursor_ == '#') skip_line();
  const char* first = cursor_;
  while (cursor_ != end_ && !is_whitespace(*cursor_)) ++cursor_;
  return {first, cursor_};
}

std::string_view Tokenizer::read_token() {
  for (;; ++cursor_) {
    const std::string_view token = read_token_on_line();
    if (!token.empty() || cursor_ == end_) return token;
  }
}

std::string_view Tokenizer::read_rest_of_line() {
  const char* first = cursor_;
  skip_line();
  return trim_whitespace({first, cursor_});
}

void Tokenizer::skip_line() {
  cursor_ = std::find_if(cursor_, end_, is_line_break);
}

double Tokenizer::parse_number(std::string_view token) const {
  const std::optional<double> value = parse_number_token(token);
  if (!value) throw_unexpected_token(token, "a number");
  return *value;
}

std::uint32_t Tokenizer::parse_integer(std::string_view token, std::size_t max_value) const {
  const double value = parse_number(token);
  if (!(value >= 0 && value <= max_value && value == std::floor(value))) {
    throw_unexpected_token(token, std::format("an integer in [0, {}]", max_value));
  }
  return static_cast<std::uint32_t>(value);
}

Vec3 Tokenizer::read_point() {
  Vec3 point;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string_view token = read_token();
    point[axis] = parse_number(token);
    if (!is_finite(Vec3(point[axis]))) throw_unexpected_token(token, "a finite number");
  }
  return point;
}

void Tokenizer::throw_unexpected_token(std::string_view token, std::string_view expected) const {
  std::string printable(token.substr(0, 40));
  std::ranges::replace_if(printable, [](char c) { return c < ' ' || c > '~'; }, '?');
  const char* end = token.data() == end_ ? "the end of the file" : "the end of the line";
  throw Error(std::format("expected {}, found {}", expected, token.empty() ? end : "'" + printable + "'"),
              source_.get_location(token.data()));
}

}  // namespace kerf
