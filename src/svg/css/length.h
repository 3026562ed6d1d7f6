#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "kerf/path.h"

namespace kerf::svg {

/// The sizes, in pixels, of the units that are constant throughout a document.
struct UnitSizes {
  double pixels_per_inch = 96;
  double root_font_size = 16;
  Point2 page_size{300, 150};
};

/// A CSS length, as the sum of absolute, percentage and font-relative terms that `calc()` can produce.
struct Length {
  double pixels = 0;
  double fraction = 0;  ///< 1 is 100%.
  double ems = 0;

  /// Returns the length in pixels, where 100% is `percent_reference` and 1em is `font_size`.
  double resolve(double percent_reference, double font_size) const {
    return pixels + fraction * percent_reference + ems * font_size;
  }
};

/// Parses a dimension or a `calc()` expression. Returns `nullopt` if `text` is malformed.
std::optional<Length> parse_length(std::string_view text, const UnitSizes& units);

// The list parsers return an empty list if any item is malformed.

std::vector<Length> parse_length_list(std::string_view text, const UnitSizes& units);
std::vector<double> parse_number_list(std::string_view text);

std::optional<double> parse_unitless_number(std::string_view text);

/// Returns the index of `token` in the space-separated list `keywords`, or -1.
int find_keyword_index(std::string_view keywords, std::string_view token);

}  // namespace kerf::svg
