// The front end for a mesh or DXF file that is the input itself. It draws what the file's specification means, whereas
// `import` in a script gives what OpenSCAD would import.
#pragma once

#include <filesystem>

#include "kerf/model.h"

namespace kerf {

/// Returns whether the extension of `file` is that of a mesh format or DXF.
bool is_mesh_input(const std::filesystem::path& file);

/// Throws `Error`.
Model load_mesh_input(const std::filesystem::path& file, const LoadOptions& options);

/// Throws an `Error` that lists the supported formats if the extension of `file` is that of a well-known format that
/// kerf cannot read.
void reject_unsupported_format(const std::filesystem::path& file);

}  // namespace kerf
