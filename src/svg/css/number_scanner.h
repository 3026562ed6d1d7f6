#pragma once

#include <string_view>

#include "support/strings/css_text.h"
#include "support/strings/numbers.h"

namespace kerf::svg {

/// Scans SVG numbers, which are separated by whitespace, a comma, or nothing where that is unambiguous.
class NumberScanner {
 public:
  explicit NumberScanner(std::string_view text) : cursor_(text.data()), end_(cursor_ + text.size()) {
    skip_whitespace();
  }

  bool is_done() const { return cursor_ == end_; }
  /// Returns the next character, or 0 at the end.
  char peek() const { return is_done() ? '\0' : *cursor_; }
  std::string_view get_remaining() const { return {cursor_, end_}; }

  /// Skips one character and the separator that follows it.
  void advance() {
    ++cursor_;
    skip_separator();
  }

  /// Reads a finite number and skips the separator that follows it. Returns false if no number is next.
  bool read(double& number) {
    const char* end = read_number(cursor_, end_, number);
    if (!end) return false;
    cursor_ = end;
    skip_separator();
    return true;
  }

 private:
  void skip_whitespace() {
    while (cursor_ != end_ && is_whitespace(*cursor_)) ++cursor_;
  }

  void skip_separator() {
    skip_whitespace();
    if (peek() != ',') return;
    ++cursor_;
    skip_whitespace();
  }

  const char* cursor_;
  const char* end_;
};

}  // namespace kerf::svg
