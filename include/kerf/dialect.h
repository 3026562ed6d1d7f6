#pragma once

#include <string_view>

#include "kerf/export.h"

namespace kerf {

/// Whose results an OpenSCAD script gives, where versions differ.
enum class Dialect {
  /// The value of the environment variable `KERF_DIALECT`, if set. Otherwise `kDevelopment` for a script that loads
  /// syntax which 2021.01 rejects, and `k2021` for any other.
  kAuto,
  k2021,         ///< Release 2021.01.
  kDevelopment,  ///< The development snapshots.
};

/// Reads "auto", "2021" or "dev". Throws `Error`.
KERF_API Dialect parse_dialect(std::string_view name);

}  // namespace kerf
