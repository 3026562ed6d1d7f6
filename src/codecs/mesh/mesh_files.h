#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "codecs/mesh/mesh_scene.h"
#include "support/io/source.h"

namespace kerf {

/// Returns whether the extension of `file` is that of STL, OFF, OBJ, 3MF, AMF, PLY or glTF, ignoring case.
bool is_mesh_file(const std::filesystem::path& file);

/// Reads `bytes` in the format that the extension of `file` selects. Every transform of the result is invertible.
/// Throws `Error`.
MeshScene parse_mesh_file(std::string_view bytes, const std::filesystem::path& file, const MeshReadOptions& options);

/// Reads `file` as OpenSCAD would import it. Throws `Error`.
MeshScene import_mesh_file(const std::filesystem::path& file);

// The reader of each format. `name` is the file name for error messages.

MeshScene read_stl(std::string_view bytes, const std::string& name, const MeshReadOptions& options);
MeshScene read_off(std::string_view bytes, const std::string& name, const MeshReadOptions& options);
MeshScene read_obj(std::string_view bytes, const std::string& name, const MeshReadOptions& options);
MeshScene read_ply(std::string_view bytes, const std::string& name, const MeshReadOptions& options);
MeshScene read_3mf(std::string_view bytes, const std::string& name, const MeshReadOptions& options);
MeshScene read_amf(std::string_view bytes, const std::string& name, const MeshReadOptions& options);
/// Reads both the JSON and the binary (GLB) container.
MeshScene read_gltf(std::string_view bytes, const std::string& name, const MeshReadOptions& options);

}  // namespace kerf
