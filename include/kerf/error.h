#pragma once

#include <stdexcept>
#include <string>

#include "kerf/export.h"

namespace kerf {

/// A source location. `line` and `column` are 1-based; 0 and "" mean unknown.
struct Place {
  std::string file;
  int line = 0;
  int column = 0;
};

/// The exception that kerf throws, apart from `std::bad_alloc`. `what()` returns "file:line:column: cause".
class KERF_API Error : public std::runtime_error {
 public:
  explicit Error(const std::string& cause, Place place = {});

  const Place& place() const { return place_; }
  /// Returns the message without the source location.
  const std::string& cause() const { return cause_; }

 private:
  std::string cause_;
  Place place_;
};

/// A non-fatal diagnostic about input that was skipped or is ambiguous.
struct KERF_API Warning {
  std::string cause;
  Place place;

  /// Returns "file:line:column: cause".
  std::string text() const;
};

}  // namespace kerf
