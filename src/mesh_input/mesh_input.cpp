#include "mesh_input/mesh_input.h"

#include <algorithm>
#include <array>
#include <format>

#include "codecs/mesh/mesh_files.h"
#include "mesh_input/dxf_solid.h"
#include "mesh_input/scene_solid.h"
#include "support/io/confinement.h"

namespace kerf {
namespace {

namespace fs = std::filesystem;

bool is_dxf_file(const fs::path& file) {
  return get_lower_case_extension(file) == ".dxf";
}

void add_warnings(Model& model, const WarningList& warnings, const fs::path& file) {
  for (const std::string& message : warnings.get_messages()) model.warnings.push_back({message, {file.string()}});
}

}  // namespace

bool is_mesh_input(const fs::path& file) {
  return is_mesh_file(file) || is_dxf_file(file);
}

Model load_mesh_input(const fs::path& file, const LoadOptions& options) {
  Model model;
  model.dependencies = {file};
  if (is_dxf_file(file)) {
    DxfDrawing drawing = parse_dxf_drawing(read_file(file), file.string());
    add_warnings(model, drawing.warnings, file);
    if (is_flat_drawing(drawing)) model.default_view = "top";
    model.solid = Solid(make_dxf_solid(std::move(drawing)));
    return model;
  }

  const auto read_linked_file = [&](const std::string& path) {
    const fs::path linked_file = file.parent_path() / path;
    Confinement confinement(file, options.allowed_folders);
    // In a cache of downloads, the input and its links may all be symbolic links into one directory.
    if (!options.confine) confinement.add_directory(fs::weakly_canonical(file).parent_path());
    confinement.resolve(linked_file);
    // Reading a device or a FIFO might never end.
    std::error_code ignored;
    const bool exists = fs::is_regular_file(linked_file, ignored);
    (exists ? model.dependencies : model.missing_files).push_back(linked_file);
    if (!exists) throw Error("there is no such file");
    return read_file(linked_file);
  };
  MeshScene scene = parse_mesh_file(read_file(file), file, {.read_linked_file = read_linked_file});
  model.solid = Solid(make_scene_solid(scene));
  add_warnings(model, scene.warnings, file);
  return model;
}

void reject_unsupported_format(const fs::path& file) {
  constexpr auto kUnsupportedExtensions = std::to_array<std::string_view>(
      {".3dm", ".3ds",  ".abc",  ".ai",  ".bgcode", ".blend", ".bmp",  ".brep",  ".catpart", ".dae",    ".dgn",
       ".drc", ".dwf",  ".dwg",  ".e57", ".eps",    ".f3d",   ".fbx",  ".fcstd", ".gcode",   ".gif",    ".iam",
       ".ifc", ".iges", ".igs",  ".ipt", ".jpeg",   ".jpg",   ".jt",   ".las",   ".laz",     ".lwo",    ".max",
       ".msh", ".nef3", ".pcd",  ".pdf", ".png",    ".prt",   ".sat",  ".skp",   ".sldasm",  ".sldprt", ".step",
       ".stp", ".tif",  ".tiff", ".usd", ".usda",   ".usdc",  ".usdz", ".vox",   ".vrml",    ".vtk",    ".vtp",
       ".vtu", ".webp", ".wrl",  ".x3d", ".x_b",    ".x_t",   ".xyz",  ".zip"});
  const std::string extension = get_lower_case_extension(file);
  if (std::ranges::count(kUnsupportedExtensions, extension) == 0) return;
  throw Error(
      std::format("the format '{}' is not supported; the supported formats are .scad, .csg, .stl, .3mf, .amf, .obj, "
                  ".off, .ply, .gltf, .glb, .dxf and .svg",
                  extension),
      {file.string()});
}

}  // namespace kerf
