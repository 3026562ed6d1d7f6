#include "mesh/height_field.h"

#include <algorithm>
#include <utility>

#include "mesh/face.h"
#include "mesh/lazy_shape.h"
#include "mesh/mesh.h"
#include "support/memory/memory_budget.h"
#include "support/size_limits.h"

namespace kerf {
namespace {

constexpr std::size_t kMaxStoredCellCount = 5000;

/// Adds the walls and the base. `get_top_index(x, y)` returns the index in `mesh` of a vertex on the field's border.
template <class GetTopIndex>
void add_walls_and_base(const HeightField& field, double base_z, GetTopIndex get_top_index, Mesh& mesh) {
  // `border` is clockwise as seen from above, which is the winding that the base face needs.
  std::vector<std::uint32_t> border;
  std::uint32_t x = 0, y = 0;
  for (const int step : {1, -1}) {
    for (std::uint32_t i = 1; i < field.row_count; ++i) border.push_back(get_top_index(x, y += step));
    for (std::uint32_t i = 1; i < field.column_count; ++i) border.push_back(get_top_index(x += step, y));
  }
  std::vector<std::uint32_t> base_ring;
  for (const std::uint32_t top_index : border) {
    base_ring.push_back(mesh.vertices.size());
    mesh.vertices.emplace_back(Vec2(mesh.vertices[top_index]), base_z);
  }
  for (std::size_t i = 0; i < border.size(); ++i) {
    const std::size_t next = (i + 1) % border.size();
    mesh.triangles.push_back({border[i], border[next], base_ring[next]});
    mesh.triangles.push_back({border[i], base_ring[next], base_ring[i]});
  }
  add_face(mesh, base_ring);
}

ShapePtr make_explicit_shape(const HeightField& field, double base_z) {
  const std::uint32_t column_count = field.column_count;
  Mesh mesh;
  auto& [vertices, triangles] = mesh;
  vertices.reserve(
      check_element_count(2.0 * field.heights.size(), kBytesPerVertex, "vertices of a height field's boundary") +
      column_count + field.row_count);
  triangles.reserve(2 * vertices.capacity());
  for (std::uint32_t y = 0; y < field.row_count; ++y) {
    for (std::uint32_t x = 0; x < column_count; ++x) vertices.push_back(field.get_vertex(x, y));
  }
  for (std::uint32_t y = 0; y + 1 < field.row_count; ++y) {
    for (std::uint32_t index = y * column_count; index + 1 < (y + 1) * column_count; ++index) {
      const std::array cell{index, index + 1, index + column_count + 1, index + column_count};
      const std::uint32_t center_index = vertices.size();
      vertices.push_back((vertices[cell[0]] + vertices[cell[1]] + vertices[cell[2]] + vertices[cell[3]]) / 4.0);
      for (int k = 0; k < 4; ++k) triangles.push_back({cell[k], cell[(k + 1) % 4], center_index});
    }
  }
  add_walls_and_base(field, base_z, [&](std::uint32_t x, std::uint32_t y) { return y * column_count + x; }, mesh);
  return make_shape(std::move(mesh), true);
}

}  // namespace

ShapePtr make_height_field_shape(HeightField field, double base_z) {
  if (field.count_cells() <= kMaxStoredCellCount) return make_explicit_shape(field, base_z);
  const auto shape = std::make_shared<Shape>();
  const auto add_top_vertex = [&](std::uint32_t x, std::uint32_t y) {
    shape->mesh.vertices.push_back(field.get_vertex(x, y));
    return static_cast<std::uint32_t>(shape->mesh.vertices.size() - 1);
  };
  add_walls_and_base(field, base_z, add_top_vertex, shape->mesh);
  shape->bounds = {{0, 0, base_z}, {field.column_count - 1, field.row_count - 1, std::ranges::max(field.heights)}};
  shape->is_simple = true;
  shape->height_field = std::make_shared<const HeightField>(std::move(field));
  shape->explicit_shape = std::make_shared<LazyShape>(
      [field = shape->height_field, base_z] { return make_explicit_shape(*field, base_z); });
  return shape;
}

}  // namespace kerf
