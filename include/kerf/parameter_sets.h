// Parameter values as OpenSCAD's command line and its customizer's JSON files store them. `Script::read_parameter_set`
// reads a set. These functions throw `Error`.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "kerf/export.h"
#include "kerf/script.h"

namespace kerf {

/// Returns the OpenSCAD expression of exactly `value`, as `-D NAME=EXPRESSION` takes it.
KERF_API std::string format_parameter_value(const ParameterValue& value);

/// Returns the names of the sets in `file`, in order. A file that does not exist has none.
KERF_API std::vector<std::string> list_parameter_sets(const std::filesystem::path& file);

/// Stores `values` in the set `set_name` of `file`, creating either if it is missing. All other content of the file,
/// including the set's other values, is preserved. An invalid file is left unchanged.
KERF_API void write_parameter_set(const std::filesystem::path& file, const std::string& set_name,
                                  const std::map<std::string, ParameterValue>& values);

}  // namespace kerf
