#include "mesh/surface_shape.h"

#include <algorithm>
#include <utility>

#include "mesh/lazy_shape.h"
#include "mesh/mesh_repair.h"

namespace kerf {
namespace {

/// An unreferenced vertex would enlarge the bounds and the convex hull.
void remove_unreferenced_vertices(Mesh& mesh) {
  std::vector<char> is_referenced(mesh.vertices.size());
  for (const Triangle& triangle : mesh.triangles) {
    for (const std::uint32_t index : triangle) is_referenced[index] = 1;
  }
  if (std::ranges::find(is_referenced, 0) == is_referenced.end()) return;
  std::vector<std::uint32_t> new_indices(mesh.vertices.size());
  std::uint32_t vertex_count = 0;
  for (std::size_t i = 0; i < new_indices.size(); ++i) {
    if (is_referenced[i] == 0) continue;
    mesh.vertices[vertex_count] = mesh.vertices[i];
    new_indices[i] = vertex_count++;
  }
  mesh.vertices.resize(vertex_count);
  for (Triangle& triangle : mesh.triangles) {
    for (std::uint32_t& index : triangle) index = new_indices[index];
  }
}

ShapePtr repair_surface(const Shape& surface) {
  ShapePtr repaired = repair_mesh(surface.mesh).shape;
  if (!repaired || surface.color_source == nullptr) return repaired;
  const auto colored = std::make_shared<Shape>(*repaired);
  colored->color_source = surface.color_source;
  return colored;
}

}  // namespace

std::shared_ptr<Shape> make_surface_shape(Mesh mesh, std::vector<TriangleColors> triangle_colors) {
  if (mesh.triangles.empty()) return nullptr;
  remove_unreferenced_vertices(mesh);
  const auto shape = std::make_shared<Shape>();
  for (const Vec3& vertex : mesh.vertices) shape->bounds.add(vertex);
  shape->mesh = std::move(mesh);
  shape->is_closed = false;
  shape->triangle_colors = std::move(triangle_colors);
  if (!shape->triangle_colors.empty()) shape->color_source = shape.get();
  shape->enclosed_shape = std::make_shared<LazyShape>([surface = shape.get()] { return repair_surface(*surface); });
  return shape;
}

ShapePtr get_enclosed_shape(const ShapePtr& shape) {
  const ShapePtr enclosed = shape->enclosed_shape ? shape->enclosed_shape->get_shape() : nullptr;
  // The result shares ownership of the surface, which owns it and is its `color_source`.
  return enclosed ? ShapePtr(shape, enclosed.get()) : shape;
}

}  // namespace kerf
