#include "support/strings/numbers.h"

#include <cmath>

#include <fast_float/fast_float.h>

namespace kerf {

const char* read_number_slow_path(const char* start, const char* end, double& number) {
  if (start != end && *start == '+') ++start;
  const auto [number_end, error] = fast_float::from_chars(start, end, number);
  return error == std::errc() && std::isfinite(number) ? number_end : nullptr;
}

}  // namespace kerf
