#pragma once

#include <filesystem>
#include <vector>

#include "kerf/export.h"

namespace kerf {

/// Returns the models and drawings under `directory`, at any depth, by their extensions. The paths are relative to
/// `directory`, and sorted. Names that start with a dot are skipped, as are symbolic links to directories. Throws
/// `Error` if a directory cannot be listed.
KERF_API std::vector<std::filesystem::path> find_inputs(const std::filesystem::path& directory);

}  // namespace kerf
