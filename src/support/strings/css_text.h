// Tokenization that all CSS values share.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/strings/ascii.h"

namespace kerf {

/// Returns `text` without surrounding whitespace and one pair of matching quotes.
std::string_view strip_quotes(std::string_view text);

/// Returns the index of the first of `delimiters` outside all quotes and brackets, or `text.size()`. `delimiters` must
/// not contain letters, digits or '-'.
std::size_t find_top_level(std::string_view text, std::string_view delimiters);

/// Splits `text` at the `separators` outside all quotes and brackets. Parts are trimmed, and empty parts are omitted.
std::vector<std::string_view> split_top_level(std::string_view text, std::string_view separators);

/// `name(arguments) rest`.
struct CssFunction {
  std::string name;  ///< In lower case.
  std::string_view arguments;
  std::string_view rest;
};

std::optional<CssFunction> parse_css_function(std::string_view text);

/// A number and its unit suffix.
struct Dimension {
  double value;
  std::string_view unit;
};

/// Returns nullopt unless `text` starts with a finite number.
std::optional<Dimension> parse_dimension(std::string_view text);

/// Parses a CSS angle. A number without a unit is in degrees.
std::optional<double> parse_angle_degrees(std::string_view text);

/// Parses a number, or a percentage where 100% is 1.
std::optional<double> parse_fraction(std::string_view text);

}  // namespace kerf
