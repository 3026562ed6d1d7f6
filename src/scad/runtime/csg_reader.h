#pragma once

#include <filesystem>
#include <string>

#include "scad/runtime/csg_graph.h"

namespace kerf::scad {

/// Reads `.csg` text: the subset of the language that has only built-in nodes with literal arguments. `file` names it
/// in source locations. Throws `Error`.
CsgGraph read_csg(const std::string& text, const std::string& file);

/// The graph of one `import` of `file`, whose name it takes as relative to its own directory.
CsgGraph create_import_graph(const std::filesystem::path& file);

}  // namespace kerf::scad
