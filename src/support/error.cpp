#include "kerf/error.h"

#include <utility>

namespace kerf {
namespace {

std::string format_diagnostic(const std::string& message, const Place& location) {
  std::string prefix = location.file;
  for (const int number : {location.line, location.column}) {
    if (number > 0) prefix += (prefix.empty() ? "" : ":") + std::to_string(number);
  }
  return prefix.empty() ? message : prefix + ": " + message;
}

}  // namespace

Error::Error(const std::string& cause, Place place)
    : std::runtime_error(format_diagnostic(cause, place)), cause_(cause), place_(std::move(place)) {}

std::string Warning::text() const {
  return format_diagnostic(cause, place);
}

}  // namespace kerf
