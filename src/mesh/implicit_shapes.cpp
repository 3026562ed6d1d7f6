#include "mesh/implicit_shapes.h"

#include "mesh/height_field.h"
#include "mesh/lazy_shape.h"
#include "mesh/primitives.h"

namespace kerf {

ShapePtr get_explicit_shape(const ShapePtr& shape) {
  return shape->is_implicit() ? shape->explicit_shape->get_shape() : shape;
}

std::size_t count_triangles(const Shape& shape) {
  const std::size_t segment_count = shape.sphere_segment_count;
  return shape.mesh.triangles.size() + segment_count * segment_count +
         (shape.height_field ? 4 * shape.height_field->count_cells() : 0);
}

std::array<Vec3, 6> find_extreme_vertices(const Shape& shape, const glm::dmat3& transform) {
  std::array<Vec3, 6> extremes{};
  if (shape.sphere_segment_count > 0) {
    for (int i = 0; i < 6; ++i) {
      const Vec3 direction = glm::transpose(transform)[i % 3];
      extremes[i] = find_sphere_support_vertex(shape.sphere_segment_count, i < 3 ? -direction : direction);
    }
    return extremes;
  }
  Box bounds;
  const auto add_vertex = [&](const Vec3& vertex) {
    const Vec3 point = transform * vertex;
    for (int axis = 0; axis < 3; ++axis) {
      if (point[axis] < bounds.low[axis]) extremes[axis] = vertex;
      if (point[axis] > bounds.high[axis]) extremes[3 + axis] = vertex;
    }
    bounds.add(point);
  };
  for (const Vec3& vertex : shape.mesh.vertices) add_vertex(vertex);
  for (std::uint32_t y = 0; shape.height_field && y < shape.height_field->row_count; ++y) {
    for (std::uint32_t x = 0; x < shape.height_field->column_count; ++x)
      add_vertex(shape.height_field->get_vertex(x, y));
  }
  return extremes;
}

}  // namespace kerf
