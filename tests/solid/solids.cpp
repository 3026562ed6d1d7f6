#include "solid/solids.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <memory>
#include <string>
#include <utility>

#include <glm/ext/matrix_transform.hpp>

#include "mesh/primitives.h"

namespace kerf::testing {
namespace {

/// Returns a square ring within [-1, 1] x [-1, 1] x [0, 1]. A ray crosses its surface up to four times.
ShapePtr make_ring_mesh() {
  Shape ring;
  ring.is_simple = true;
  ring.bounds = {{-1, -1, 0}, {1, 1, 1}};
  const Vec2 profile[] = {{1, 0}, {1, 1}, {0.5, 1}, {0.5, 0}};
  const Vec2 corners[] = {{1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
  for (std::uint32_t k = 0; k < 4; ++k) {
    for (std::uint32_t p = 0; p < 4; ++p) {
      ring.mesh.vertices.emplace_back(corners[k] * profile[p].x, profile[p].y);
      const auto get_vertex_index = [&](std::uint32_t dk, std::uint32_t dp) { return (k + dk) % 4 * 4 + (p + dp) % 4; };
      ring.mesh.triangles.push_back({get_vertex_index(0, 0), get_vertex_index(1, 0), get_vertex_index(1, 1)});
      ring.mesh.triangles.push_back({get_vertex_index(0, 0), get_vertex_index(1, 1), get_vertex_index(0, 1)});
    }
  }
  return std::make_shared<const Shape>(std::move(ring));
}

unsigned read_environment_number(const char* name, unsigned default_value) {
  const char* setting = std::getenv(name);
  return setting != nullptr ? std::stoul(setting) : default_value;
}

}  // namespace

unsigned get_case_multiplier() {
  return read_environment_number("KERF_TEST_EFFORT", 1);
}

SolidPtr make_box(const Vec3& low, const Vec3& high) {
  return apply_transform(Affine::from_scale(high - low, low), make_solid(get_unit_cube()));
}

SolidPtr make_sphere(const Vec3& center, double radius, int segment_count) {
  return apply_transform(Affine::from_scale(Vec3(radius), center), make_solid(make_unit_sphere(segment_count)));
}

SolidPtr make_cylinder(const Vec3& base, double radius, double height, int segment_count) {
  return apply_transform(Affine::from_scale({radius, radius, height}, base),
                         make_solid(make_frustum(segment_count, 1, 1)));
}

SolidPtr make_box_mesh(const std::vector<Box>& boxes) {
  Shape shape;
  for (const Box& shell : boxes) {
    const auto first_vertex = static_cast<std::uint32_t>(shape.mesh.vertices.size());
    for (const Vec3& vertex : get_unit_cube()->mesh.vertices)
      shape.mesh.vertices.push_back(shell.low + vertex * shell.size());
    for (const auto& [a, b, c] : get_unit_cube()->mesh.triangles)
      shape.mesh.triangles.push_back({first_vertex + a, first_vertex + b, first_vertex + c});
    shape.bounds.add(shell);
  }
  return make_solid(std::make_shared<const Shape>(std::move(shape)));
}

SolidPtr make_union(std::vector<SolidPtr> operands) {
  return combine_operands(Boolean::kUnion, std::move(operands));
}

SolidPtr make_difference(std::vector<SolidPtr> operands) {
  return combine_operands(Boolean::kDifference, std::move(operands));
}

SolidPtr make_intersection(std::vector<SolidPtr> operands) {
  return combine_operands(Boolean::kIntersection, std::move(operands));
}

RandomSolids::RandomSolids(unsigned seed) : random_(seed + read_environment_number("KERF_TEST_SEED", 0)) {}

int RandomSolids::generate_int(int low, int high) {
  return low + static_cast<int>(random_.uniform_uint32() % (high - low + 1));
}

double RandomSolids::generate_real(double low, double high) {
  return low + (high - low) * static_cast<double>(random_.uniform_uint32()) / std::numeric_limits<std::uint32_t>::max();
}

Vec3 RandomSolids::generate_point(double extent) {
  return {generate_real(-extent, extent), generate_real(-extent, extent), generate_real(-extent, extent)};
}

Affine RandomSolids::make_transform() {
  glm::dmat3 linear(glm::rotate(glm::dmat4(1), generate_real(0, 6), generate_point(1)));
  linear[0] += generate_point(0.3);
  if (generate_int(0, 1) == 0) linear[1] *= -1;
  return {linear, generate_point(0.5)};
}

SolidPtr RandomSolids::make_leaf() {
  const Vec3 low{generate_int(-3, 0), generate_int(-3, 0), generate_int(-3, 0)};
  const Vec3 size{generate_int(1, 4), generate_int(1, 4), generate_int(1, 4)};
  const Vec3 base{generate_int(-1, 1), generate_int(-1, 1), low.z};
  SolidPtr solid;
  switch (generate_int(0, 8)) {
    case 0:
      solid = make_sphere(base, size.x / 2 + 0.5, std::array{5, 12, 22}[generate_int(0, 2)]);
      break;
    case 1:
    case 2:
      solid = make_cylinder(base, size.x / 2, size.z, std::array{4, 6, 24}[generate_int(0, 2)]);
      break;
    case 3:
      solid = apply_transform(Affine::from_scale(size, base),
                              make_solid(make_frustum(generate_int(3, 14), 1, 0.5 * generate_int(0, 1))));
      break;
    case 4:
      solid = apply_transform(Affine::from_scale({2, generate_int(0, 1) == 0 ? 2 : -3, size.z}, base),
                              make_solid(make_ring_mesh()));
      break;
    case 5:
      solid = make_box_mesh({{low, low + size}, {base, base + 2.0}});
      break;
    default:
      solid = make_box(low, low + size);
  }
  return generate_int(0, 5) == 0 ? apply_transform(make_transform(), solid) : solid;
}

SolidPtr RandomSolids::make_subtree(int leaf_count) {
  if (leaf_count == 1) return make_leaf();
  const Boolean operation = std::array{Boolean::kUnion, Boolean::kUnion, Boolean::kDifference, Boolean::kDifference,
                                       Boolean::kIntersection}[generate_int(0, 4)];
  std::vector<SolidPtr> operands;
  for (int remaining_count = leaf_count; remaining_count > 0;) {
    const int operand_leaf_count = generate_int(1, std::min(remaining_count, leaf_count - 1));
    operands.push_back(make_subtree(operand_leaf_count));
    remaining_count -= operand_leaf_count;
  }
  return combine_operands(operation, std::move(operands));
}

SolidPtr RandomSolids::make_tree(int leaf_count) {
  const SolidPtr solid = make_subtree(leaf_count);
  return generate_int(0, 1) == 0 ? apply_transform(make_transform(), solid) : solid;
}

Camera RandomSolids::make_camera() {
  const Vec3 target = generate_point(1);
  Camera camera{{target.x, target.y, target.z},
                {generate_real(0, 180), generate_real(-30, 30), generate_real(0, 360)},
                generate_real(12, 25)};
  const int camera_kind = generate_int(0, 5);
  if (camera_kind < 2) camera.projection = Projection::kOrthographic;
  if (camera_kind == 0) camera.rotation = {90.0 * generate_int(0, 2), 0, 90.0 * generate_int(0, 3)};
  if (camera_kind > 3) {
    camera.distance = generate_real(0.2, 4);
    camera.field_of_view = 80;
  }
  return camera;
}

}  // namespace kerf::testing
