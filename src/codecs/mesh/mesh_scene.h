// The result of every mesh file reader, and the functions that build it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "codecs/common/warning_list.h"
#include "mesh/shape.h"

namespace kerf {

/// Applies to the triangles and to the vertices that a file stores.
inline constexpr int kMaxFileTriangleCount = 50'000'000;
inline constexpr int kMaxMeshInstanceCount = 1'000'000;
inline constexpr int kMaxInstanceDepth = 64;

/// The packed color of a triangle or a vertex that has none.
inline constexpr std::uint32_t kNoColor = 0;

/// Packs sRGB channels, which are clamped to [0, 1], as in `TriangleColors`. An `alpha` that rounds to 0 means opaque,
/// because many programs write 0 in a channel that they do not use.
std::uint32_t pack_mesh_color(const Vec3& rgb, double alpha = 1);

/// The triangles as the file gives them: not necessarily welded or closed. Vertices may be non-finite.
struct ColoredMesh {
  Mesh mesh;
  /// Empty, or one element for each triangle.
  std::vector<TriangleColors> triangle_colors;

  void add_triangle(const Triangle& triangle, const TriangleColors& colors);
  /// Triangulates a face. Unless it has a `face_color`, it takes `vertex_colors`, which may end before the vertices do.
  void add_polygon(std::span<const std::uint32_t> indices, std::uint32_t face_color,
                   std::span<const std::uint32_t> vertex_colors);
};

struct MeshInstance {
  std::uint32_t mesh_index;
  Affine transform;
};

/// The union of `parts`, minus that of `negative_parts`.
struct MeshObject {
  std::vector<MeshInstance> parts;
  std::vector<MeshInstance> negative_parts;
};

/// The union of `objects`. Their transforms lead to millimeters with +z up, if the format defines units and axes.
struct MeshScene {
  std::vector<ColoredMesh> meshes;
  std::vector<MeshObject> objects;
  WarningList warnings;
  /// Whether the coordinates were stored as binary numbers, and not as text.
  bool is_binary = false;

  /// Returns the index of the new mesh.
  std::uint32_t add_mesh(ColoredMesh mesh);
  /// Adds `mesh` as an object with no transform, for a file that has no other.
  void add_object(ColoredMesh mesh);
};

struct MeshReadOptions {
  /// Reads the file as OpenSCAD's `import` does: units, constellations, volume types and materials are ignored, with a
  /// warning where that changes the geometry.
  bool is_import = false;
  /// Returns the contents of a material library or a buffer, given its path relative to the mesh file. Throws `Error`.
  /// Required unless `is_import`.
  std::function<std::string(const std::string& path)> read_linked_file;
};

}  // namespace kerf
