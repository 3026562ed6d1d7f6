#include "codecs/mesh/mesh_files.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/deadline.h"
#include "support/rethrow.h"
#include "support/size_limits.h"

namespace kerf {
namespace {

struct MeshFormat {
  std::string_view extension;
  MeshScene (*read)(std::string_view bytes, const std::string& name, const MeshReadOptions& options);
  bool is_importable;  ///< Whether OpenSCAD reads the format.
};

constexpr auto kMeshFormats = std::to_array<MeshFormat>({{".stl", read_stl, true},
                                                         {".off", read_off, true},
                                                         {".obj", read_obj, true},
                                                         {".3mf", read_3mf, true},
                                                         {".amf", read_amf, true},
                                                         {".ply", read_ply, false},
                                                         {".gltf", read_gltf, false},
                                                         {".glb", read_gltf, false}});

const MeshFormat* find_mesh_format(const std::filesystem::path& file) {
  const auto format = std::ranges::find(kMeshFormats, get_lower_case_extension(file), &MeshFormat::extension);
  return format == kMeshFormats.end() ? nullptr : &*format;
}

const MeshFormat& require_mesh_format(const std::filesystem::path& file, bool is_import) {
  const MeshFormat* format = find_mesh_format(file);
  if (format != nullptr && (format->is_importable || !is_import)) return *format;
  throw Error(is_import ? "not an STL, OFF, OBJ, 3MF or AMF file name extension" : "not a mesh file name extension",
              {file.string()});
}

bool is_invertible(const Affine& transform) {
  const glm::dmat3& m = transform.linear;
  return std::abs(glm::determinant(m)) >
             1e-12 * std::pow(glm::length(m[0]) + glm::length(m[1]) + glm::length(m[2]), 3) &&
         std::isnormal(glm::determinant(m));
}

/// An instance that is flattened to a plane is still visible, so it becomes a transformed copy of its mesh.
void bake_singular_transforms(MeshScene& scene) {
  constexpr int kMaxCopiedTriangleCount = 20'000'000;
  double copied_triangle_count = 0;
  for (MeshObject& object : scene.objects) {
    std::erase_if(object.negative_parts, [](const MeshInstance& part) { return !is_invertible(part.transform); });
    for (MeshInstance& part : object.parts) {
      if (is_invertible(part.transform)) continue;
      check_deadline();
      ColoredMesh copy = scene.meshes[part.mesh_index];
      copied_triangle_count += std::max(copy.mesh.triangles.size(), copy.mesh.vertices.size());
      check_limit(copied_triangle_count, kMaxCopiedTriangleCount, "triangles of instances with a singular transform");
      for (Vec3& vertex : copy.mesh.vertices) vertex = part.transform(vertex);
      // An instance that is scaled to a point is hidden.
      if (part.transform.linear == glm::dmat3(0)) copy = {};
      part = {scene.add_mesh(std::move(copy))};
    }
  }
}

}  // namespace

bool is_mesh_file(const std::filesystem::path& file) {
  return find_mesh_format(file) != nullptr;
}

MeshScene parse_mesh_file(std::string_view bytes, const std::filesystem::path& file, const MeshReadOptions& options) {
  try {
    MeshScene scene = require_mesh_format(file, options.is_import).read(bytes, file.string(), options);
    bake_singular_transforms(scene);
    return scene;
  } catch (const Error& error) {
    if (error.place().file.empty()) rethrow_with_context(error, error.cause(), {file.string()});
    throw;
  }
}

MeshScene import_mesh_file(const std::filesystem::path& file) {
  require_mesh_format(file, true);
  return parse_mesh_file(read_file(file), file, {.is_import = true});
}

}  // namespace kerf
