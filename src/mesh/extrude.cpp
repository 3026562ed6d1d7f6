#include "mesh/extrude.h"

#include <algorithm>
#include <cmath>

#include "math/angles.h"
#include "mesh/mesh.h"
#include "polygon/triangulate.h"

namespace kerf {
namespace {

/// The cross-section that is repeated for each layer of a mesh.
struct Profile : RingList {
  explicit Profile(const PolygonSet& polygons) : RingList(to_ring_list(polygons)) {
    for (const Contour& contour : polygons.contours) {
      const std::uint32_t first = next_indices.size();
      for (std::uint32_t i = 1; i <= contour.size(); ++i)
        next_indices.push_back(i == contour.size() ? first : first + i);
      is_in_hole.resize(next_indices.size(), compute_signed_area(contour) < 0);
    }
  }

  std::uint32_t size() const { return points.size(); }

  /// Adds the triangles that cap the first and last layers of `mesh`.
  void add_caps(Mesh& mesh) const {
    const std::uint32_t top_offset = mesh.vertices.size() - size();
    for (const auto& [a, b, c] : triangulate_rings(points, ring_ends)) {
      mesh.triangles.push_back({a, c, b});
      mesh.triangles.push_back({top_offset + a, top_offset + b, top_offset + c});
    }
  }

  std::vector<std::uint32_t> next_indices;
  std::vector<bool> is_in_hole;
};

/// Connects the edge `a`-`b` to the edge `c`-`d` of the next layer with two triangles, whose shared diagonal starts at
/// `a` or at `b`.
void add_side_quad(Mesh& mesh, std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t d,
                   bool is_diagonal_from_a) {
  mesh.triangles.push_back({a, b, is_diagonal_from_a ? d : c});
  mesh.triangles.push_back({is_diagonal_from_a ? a : b, d, c});
}

Vec2 rotate_point(const Vec2& point, const Vec2& cos_sin) {
  return {point.x * cos_sin.x - point.y * cos_sin.y, point.x * cos_sin.y + point.y * cos_sin.x};
}

}  // namespace

Vec2 Sweep::transform_point(const Vec2& point, double fraction) const {
  return rotate_point(point, compute_cos_sin(-twist_degrees * fraction)) * glm::mix(Vec2(1), scale, fraction);
}

ShapePtr make_unit_prism(const PolygonSet& polygons) {
  if (polygons.empty()) return nullptr;
  const Profile profile(polygons);
  const std::uint32_t point_count = profile.size();
  Shape shape;
  shape.is_simple = true;
  shape.bounds = polygons.compute_bounds().expand_by({0, 0, 0.5});
  shape.mesh.vertices.reserve(2 * point_count);
  shape.mesh.triangles.reserve(4 * (point_count + polygons.contours.size()));
  for (const double z : {-0.5, 0.5}) {
    for (const Vec2& point : profile.points) shape.mesh.vertices.emplace_back(point, z);
  }
  for (std::uint32_t i = 0; i < point_count; ++i)
    add_side_quad(shape.mesh, i, profile.next_indices[i], point_count + i, point_count + profile.next_indices[i], true);
  profile.add_caps(shape.mesh);
  if (polygons.is_convex()) {
    shape.planes = {{{0, 0, -1}, 0.5}, {{0, 0, 1}, 0.5}};
    for (std::uint32_t i = 0; i < point_count; ++i) {
      const Vec2 edge = profile.points[profile.next_indices[i]] - profile.points[i];
      // An edge as short as the rounding error has no reliable direction.
      if (glm::length(edge) < 1e-11 * glm::length(profile.points[i])) continue;
      const Vec2 normal = glm::normalize(Vec2(edge.y, -edge.x));
      shape.planes.push_back({Vec3(normal, 0), glm::dot(normal, profile.points[i])});
    }
  }
  return std::make_shared<const Shape>(std::move(shape));
}

ShapePtr extrude_polygons(const PolygonSet& polygons, const Sweep& sweep) {
  const Profile profile(polygons);
  const std::uint32_t point_count = profile.size();
  Mesh mesh;
  mesh.vertices.reserve(point_count * (sweep.slice_count + 1));
  mesh.triangles.reserve(2 * point_count * (sweep.slice_count + 2));
  for (int layer = 0; layer <= sweep.slice_count; ++layer) {
    const double fraction = static_cast<double>(layer) / sweep.slice_count;
    const Vec2 x_axis = sweep.transform_point({1, 0}, fraction);
    const Vec2 y_axis = sweep.transform_point({0, 1}, fraction);
    for (const Vec2& point : profile.points) {
      mesh.vertices.push_back(Vec3(x_axis * point.x + y_axis * point.y, 0) + sweep.translation * fraction);
    }
  }
  const Vec3 slice_translation = sweep.translation / static_cast<double>(sweep.slice_count);
  const auto compute_diagonal_length = [&](std::uint32_t below, std::uint32_t above) {
    return glm::length(Vec2(mesh.vertices[above] - mesh.vertices[below] - slice_translation));
  };
  const bool is_top_collapsed = sweep.scale.x == 0 || sweep.scale.y == 0;
  for (int layer = 0; layer < sweep.slice_count; ++layer) {
    for (std::uint32_t i = 0; i < point_count; ++i) {
      // A twisted quad is split along its shorter diagonal, or in a tie along the one that the twist shortens.
      const std::uint32_t a = layer * point_count + i;
      const std::uint32_t b = layer * point_count + profile.next_indices[i];
      const double length_from_a = compute_diagonal_length(a, b + point_count);
      const double length_from_b = compute_diagonal_length(b, a + point_count);
      const bool is_tie = std::abs(length_from_a - length_from_b) * 1e5 <= length_from_a + length_from_b;
      const bool is_shorter_from_a =
          is_tie ? profile.is_in_hole[i] == (sweep.twist_degrees <= 0) : length_from_a < length_from_b;
      add_side_quad(mesh, a, b, a + point_count, b + point_count,
                    is_shorter_from_a != (is_top_collapsed && layer + 1 == sweep.slice_count));
    }
  }
  profile.add_caps(mesh);
  if (is_top_collapsed) weld_vertices(mesh);
  return make_shape(std::move(mesh), sweep.twist_degrees == 0 && sweep.scale.x == sweep.scale.y);
}

ShapePtr revolve_polygons(const PolygonSet& polygons, double start_degrees, double angle_degrees, int segment_count) {
  const Profile profile(polygons);
  const std::uint32_t point_count = profile.size();
  const bool is_full_revolution = std::abs(angle_degrees) == 360;
  const int layer_count = is_full_revolution ? segment_count : segment_count + 1;
  Mesh mesh;
  mesh.vertices.reserve(point_count * layer_count);
  mesh.triangles.reserve(2 * point_count * (layer_count + 1));
  for (int layer = 0; layer < layer_count; ++layer) {
    const Vec2 direction = compute_cos_sin(start_degrees + angle_degrees * layer / segment_count);
    for (const Vec2& point : profile.points) mesh.vertices.emplace_back(direction * point.x, point.y);
  }
  for (int layer = 0; layer < segment_count; ++layer) {
    const std::uint32_t layer_offset = layer * point_count;
    const std::uint32_t next_layer_offset = (layer + 1) % layer_count * point_count;
    for (std::uint32_t i = 0; i < point_count; ++i) {
      add_side_quad(mesh, layer_offset + i, layer_offset + profile.next_indices[i], next_layer_offset + i,
                    next_layer_offset + profile.next_indices[i], true);
    }
  }
  if (!is_full_revolution) profile.add_caps(mesh);
  if (std::ranges::any_of(profile.points, [](const Vec2& point) { return point.x == 0; })) weld_vertices(mesh);
  if (compute_volume(mesh) < 0) {
    for (Triangle& triangle : mesh.triangles) std::swap(triangle[1], triangle[2]);
  }
  return make_shape(std::move(mesh), true);
}

}  // namespace kerf
