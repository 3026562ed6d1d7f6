#include "mesh/primitives.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "math/angles.h"
#include "mesh/implicit_shapes.h"
#include "mesh/lazy_shape.h"
#include "support/size_limits.h"

namespace kerf {
namespace {

/// With more segments, finding a ray's face from its position is faster than building and traversing a BVH.
constexpr int kMaxStoredSphereSegmentCount = 144;

struct Ring {
  double radius;
  double z;
};

int count_sphere_rings(int segment_count) {
  return (segment_count + 1) / 2;
}

Ring get_sphere_ring(int segment_count, int index) {
  const Vec2 polar = compute_cos_sin(180 * (index + 0.5) / count_sphere_rings(segment_count));
  return {polar.y, -polar.x};
}

/// Returns the plane of a face between two rings, rotated to face +x.
Plane compute_side_plane(int segment_count, const Ring& below, const Ring& above) {
  const double apothem = std::cos(std::numbers::pi / segment_count);
  const Vec2 normal = glm::normalize(Vec2(above.z - below.z, (below.radius - above.radius) * apothem));
  return {{normal.x, 0, normal.y}, normal.x * below.radius * apothem + normal.y * below.z};
}

/// Returns the convex solid through regular polygons, given from bottom to top. Only the first or last ring may have
/// radius 0.
Shape stack_rings(int segment_count, std::span<const Ring> rings) {
  const auto n = static_cast<std::uint32_t>(segment_count);
  std::vector<Vec2> vertex_directions(n);
  for (std::uint32_t k = 0; k < n; ++k) vertex_directions[k] = compute_cos_sin(360.0 * k / n);
  const std::vector<Vec2> face_directions = compute_face_directions(segment_count);

  Shape shape;
  auto& [vertices, triangles] = shape.mesh;
  for (const Ring& ring : rings) {
    for (const Vec2& direction : vertex_directions)
      shape.bounds.add(vertices.emplace_back(direction * ring.radius, ring.z));
  }
  for (std::uint32_t ring_index = 0; ring_index + 1 < rings.size(); ++ring_index) {
    const Ring& below = rings[ring_index];
    const Ring& above = rings[ring_index + 1];
    const Plane side = compute_side_plane(segment_count, below, above);
    for (std::uint32_t k = 0; k < n; ++k) {
      const std::uint32_t current = ring_index * n + k;
      const std::uint32_t next = ring_index * n + (k + 1) % n;
      if (below.radius > 0) triangles.push_back({current, next, next + n});
      if (above.radius > 0) triangles.push_back({current, next + n, current + n});
      shape.planes.push_back({Vec3(face_directions[k] * side.normal.x, side.normal.z), side.offset});
    }
  }
  // Caps are triangulated by repeatedly skipping every second vertex, because the long slivers of a fan would all
  // overlap in a BVH.
  const auto top_offset = static_cast<std::uint32_t>(vertices.size()) - n;
  for (std::uint32_t step = 1; step < n; step *= 2) {
    for (std::uint32_t k = 0; k + step < n; k += 2 * step) {
      const std::uint32_t last = k + 2 * step < n ? k + 2 * step : 0;
      if (last == k) continue;
      if (rings.front().radius > 0) triangles.push_back({k, last, k + step});
      if (rings.back().radius > 0) triangles.push_back({top_offset + k, top_offset + k + step, top_offset + last});
    }
  }
  if (rings.front().radius > 0) shape.planes.push_back({{0, 0, -1}, -rings.front().z});
  if (rings.back().radius > 0) shape.planes.push_back({{0, 0, 1}, rings.back().z});
  return shape;
}

Shape make_cube() {
  Shape cube;
  cube.bounds = {Vec3(0), Vec3(1)};
  for (int vertex_index = 0; vertex_index < 8; ++vertex_index)
    cube.mesh.vertices.emplace_back(vertex_index & 1, vertex_index >> 1 & 1, vertex_index >> 2);
  for (int axis = 0; axis < 3; ++axis) {
    const std::uint32_t axis_bit = 1U << axis;
    const std::uint32_t u = 1U << (axis + 1) % 3;
    const std::uint32_t v = 1U << (axis + 2) % 3;
    cube.mesh.triangles.insert(
        cube.mesh.triangles.end(),
        {{0, v, u + v}, {0, u + v, u}, {axis_bit, axis_bit + u, 7}, {axis_bit, 7, axis_bit + v}});
    const Vec3 normal = cube.mesh.vertices[axis_bit];
    cube.planes.insert(cube.planes.end(), {{-normal, 0}, {normal, 1}});
  }
  return cube;
}

/// Sets the members that do not depend on whether the faces are stored.
ShapePtr finish_sphere(Shape sphere, int segment_count) {
  sphere.quadric = Shape::Quadric::kSphere;
  sphere.inner_radius = std::ranges::min(compute_sphere_sector_planes(segment_count), {}, &Plane::offset).offset;
  return std::make_shared<const Shape>(std::move(sphere));
}

ShapePtr make_explicit_sphere(int segment_count) {
  check_limit(segment_count, kMaxSphereSegmentCount, "segments of a sphere's boundary");
  std::vector<Ring> rings(count_sphere_rings(segment_count));
  for (std::size_t i = 0; i < rings.size(); ++i) rings[i] = get_sphere_ring(segment_count, static_cast<int>(i));
  return finish_sphere(stack_rings(segment_count, rings), segment_count);
}

}  // namespace

ShapePtr get_unit_cube() {
  static const ShapePtr cube = std::make_shared<const Shape>(make_cube());
  return cube;
}

ShapePtr make_unit_sphere(int segment_count) {
  if (segment_count <= kMaxStoredSphereSegmentCount) return make_explicit_sphere(segment_count);
  Shape sphere;
  sphere.sphere_segment_count = segment_count;
  sphere.explicit_shape = std::make_shared<LazyShape>([segment_count] { return make_explicit_sphere(segment_count); });
  for (const Vec3& vertex : find_extreme_vertices(sphere, glm::dmat3(1))) sphere.bounds.add(vertex);
  return finish_sphere(std::move(sphere), segment_count);
}

std::vector<Vec2> compute_face_directions(int segment_count) {
  std::vector<Vec2> directions(segment_count);
  for (int k = 0; k < segment_count; ++k) directions[k] = compute_cos_sin(360.0 * (k + 0.5) / segment_count);
  return directions;
}

std::vector<Plane> compute_sphere_sector_planes(int segment_count) {
  const double cap_height = -get_sphere_ring(segment_count, 0).z;
  std::vector<Plane> planes{{{0, 0, -1}, cap_height}};
  for (int i = 1; i < count_sphere_rings(segment_count); ++i) {
    planes.push_back(
        compute_side_plane(segment_count, get_sphere_ring(segment_count, i - 1), get_sphere_ring(segment_count, i)));
  }
  planes.push_back({{0, 0, 1}, cap_height});
  return planes;
}

Vec3 find_sphere_support_vertex(int segment_count, const Vec3& direction) {
  const double turns = std::atan2(direction.y, direction.x) / (2 * std::numbers::pi);
  const Vec2 meridian = compute_cos_sin(360 * std::round(turns * segment_count) / segment_count);
  const double half_turns = std::atan2(std::abs(glm::dot(meridian, Vec2(direction))), -direction.z) / std::numbers::pi;
  const int ring_count = count_sphere_rings(segment_count);
  const Ring ring =
      get_sphere_ring(segment_count, static_cast<int>(std::fmin(half_turns * ring_count, ring_count - 1)));
  return {meridian * ring.radius, ring.z};
}

ShapePtr make_frustum(int segment_count, double bottom_radius, double top_radius) {
  Shape shape = stack_rings(segment_count, std::array{Ring{bottom_radius, 0}, Ring{top_radius, 1}});
  if (bottom_radius == 1 && top_radius == 1) {
    shape.quadric = Shape::Quadric::kCylinder;
    shape.inner_radius = shape.planes.front().offset;
  }
  return std::make_shared<const Shape>(std::move(shape));
}

ShapePtr make_analytic(ShapePtr shape) {
  if (shape->quadric == Shape::Quadric::kNone) return shape;
  Shape quadric = *shape;
  quadric.is_analytic = true;
  quadric.bounds = {{-1, -1, shape->quadric == Shape::Quadric::kSphere ? -1 : 0}, Vec3(1)};
  return std::make_shared<const Shape>(std::move(quadric));
}

}  // namespace kerf
