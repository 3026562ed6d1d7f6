#pragma once

#include <filesystem>
#include <vector>

#include "scad/runtime/csg_graph.h"

namespace kerf::scad {

/// The name of the file that `node` reads, relative to the model's directory. Empty if it reads none.
std::string_view get_imported_file_name(const CsgNode& node);

/// The formats that a node of this type may read from outside the allowed directories.
std::span<const std::string_view> get_exempt_extensions(NodeType type);

/// The files that the graph's nodes name, without reading them. Relative names are in `directory`.
std::vector<std::filesystem::path> list_imported_files(const CsgGraph& graph, const std::filesystem::path& directory);

}  // namespace kerf::scad
