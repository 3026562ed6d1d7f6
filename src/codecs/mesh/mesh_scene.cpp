#include "codecs/mesh/mesh_scene.h"

#include <algorithm>
#include <format>
#include <utility>

#include "mesh/face.h"
#include "support/deadline.h"

namespace kerf {

std::uint32_t pack_mesh_color(const Vec3& rgb, double alpha) {
  const auto to_byte = [](double value) {
    return static_cast<std::uint32_t>(value > 0 ? std::min(value * 255 + 0.5, 255.0) : 0);
  };
  return to_byte(rgb.x) | to_byte(rgb.y) << 8 | to_byte(rgb.z) << 16 |
         (to_byte(alpha) == 0 ? 255 : to_byte(alpha)) << 24;
}

void ColoredMesh::add_triangle(const Triangle& triangle, const TriangleColors& colors) {
  mesh.triangles.push_back(triangle);
  if (colors == TriangleColors{} && triangle_colors.empty()) return;
  triangle_colors.resize(mesh.triangles.size());
  triangle_colors.back() = colors;
}

void ColoredMesh::add_polygon(std::span<const std::uint32_t> indices, std::uint32_t face_color,
                              std::span<const std::uint32_t> vertex_colors) {
  const std::size_t first = mesh.triangles.size();
  if (indices.size() > 4) check_deadline();
  if (indices.size() > 3 &&
      std::ranges::all_of(indices, [&](std::uint32_t i) { return is_finite(mesh.vertices[i]); })) {
    add_face(mesh, indices);
  } else {
    for (std::size_t i = 2; i < indices.size(); ++i) mesh.triangles.push_back({indices[0], indices[i - 1], indices[i]});
  }
  if (face_color == kNoColor && vertex_colors.empty() && triangle_colors.empty()) return;
  triangle_colors.resize(mesh.triangles.size());
  for (std::size_t i = first; i < mesh.triangles.size(); ++i) {
    TriangleColors& colors = triangle_colors[i];
    for (int k = 0; k < 3; ++k) {
      const std::uint32_t vertex = mesh.triangles[i][k];
      colors[k] = face_color == kNoColor && vertex < vertex_colors.size() ? vertex_colors[vertex] : face_color;
    }
    if (std::ranges::count(colors, kNoColor) > 0) colors = {};
  }
}

std::uint32_t MeshScene::add_mesh(ColoredMesh mesh) {
  meshes.push_back(std::move(mesh));
  return meshes.size() - 1;
}

void MeshScene::add_object(ColoredMesh mesh) {
  if (mesh.mesh.triangles.empty() && !mesh.mesh.vertices.empty())
    warnings.add(
        std::format("the file has {} vertices and no faces; point clouds are not drawn", mesh.mesh.vertices.size()));
  objects.emplace_back().parts.push_back({add_mesh(std::move(mesh))});
}

}  // namespace kerf
