#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "math/vectors.h"
#include "support/io/source.h"

namespace kerf {

inline bool is_line_break(char c) {
  return c == '\n' || c == '\r';
}

/// Parses all of `token` as a number, independent of the locale. Returns nullopt if it is not one.
std::optional<double> parse_number_token(std::string_view token);

/// Splits text into lines of whitespace-separated tokens. A token that starts with `#` begins a comment. Members throw
/// `Error` with the source location of the offending token.
class Tokenizer {
 public:
  explicit Tokenizer(const Source& source)
      : source_(source), cursor_(source.text.data()), end_(cursor_ + source.text.size()) {}

  /// Returns the next token of the current line, or an empty view at the end of the line.
  std::string_view read_token_on_line();
  /// Returns the next token on any line, or an empty view at the end of the text.
  std::string_view read_token();
  /// Returns the rest of the current line, without leading and trailing whitespace.
  std::string_view read_rest_of_line();
  void skip_line();
  /// Continues reading at `position`, which points into the text.
  void seek(const char* position) { cursor_ = position; }

  double parse_number(std::string_view token) const;
  /// Parses an integer in [0, `max_value`].
  std::uint32_t parse_integer(std::string_view token, std::size_t max_value) const;
  /// Reads three finite coordinates.
  Vec3 read_point();
  [[noreturn]] void throw_unexpected_token(std::string_view token, std::string_view expected) const;

 private:
  const Source& source_;
  const char* cursor_;
  const char* end_;
};

}  // namespace kerf
