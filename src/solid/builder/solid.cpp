// The public `Solid` API: validates arguments and builds `SolidNode` trees.
#include "kerf/solid.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <string_view>

#include "math/points.h"
#include "mesh/extrude.h"
#include "mesh/mesh_repair.h"
#include "mesh/primitives.h"
#include "mesh/surface_shape.h"
#include "mesh/unit_shapes.h"
#include "path/path.h"
#include "solid/boundary/operations.h"
#include "support/memory/huge_page_allocator.h"
#include "support/memory/memory_budget.h"
#include "support/size_limits.h"

namespace kerf {
namespace {

constexpr int kStepsPerCurve = kRoundSegmentCount / 4;

/// Returns `value`, or throws an `Error` that names `parameter_name` if it fails `is_finite`.
double require_finite(double value, std::string_view parameter_name) {
  if (!is_finite(Vec3(value))) {
    throw Error(std::format("{} must be finite and below 1e100 in magnitude, got {}", parameter_name, value));
  }
  return value;
}

Vec3 require_finite(const Vec3& value, std::string_view parameter_name) {
  if (!is_finite(value)) {
    throw Error(std::format("{} must be finite and below 1e100 in magnitude, got ({}, {}, {})", parameter_name, value.x,
                            value.y, value.z));
  }
  return value;
}

/// Throws an `Error` that names `parameter_name` unless `value` is finite and not negative.
void check_size(double value, std::string_view parameter_name) {
  if (require_finite(value, parameter_name) < 0) {
    throw Error(std::format("{} must be at least 0, got {}", parameter_name, value));
  }
}

/// Validates the public parameter `sides`, where 0 means round.
int to_segment_count(int sides) {
  if (sides != 0 && (sides < 3 || sides > kMaxSphereSegmentCount)) {
    throw Error(std::format("sides must be 0 (round) or in [3, {}], got {}", kMaxSphereSegmentCount, sides));
  }
  return sides == 0 ? kRoundSegmentCount : sides;
}

/// Returns the empty solid if `transform` is singular.
Solid make_transformed_solid(const Affine& transform, SolidPtr solid) {
  return std::isnormal(glm::determinant(transform.linear)) ? Solid(apply_transform(transform, std::move(solid)))
                                                           : Solid();
}

Solid combine_solids(Boolean operation, std::span<const Solid> parts) {
  std::vector<SolidPtr> operands(parts.size());
  std::ranges::transform(parts, operands.begin(), &Solid::node);
  return Solid(combine_operands(operation, std::move(operands)));
}

/// Returns the even-odd fill of `outline`. Throws `Error` if `layer_count` copies of it exceed the memory budget.
PolygonSet make_profile(const Path& outline, double layer_count) {
  std::vector<Contour> contours = flatten_path(outline, kStepsPerCurve);
  double vertex_count = 0;
  for (const Contour& contour : contours) {
    for (const Vec2& point : contour) {
      for (const double coordinate : {point.x, point.y}) require_finite(coordinate, "each coordinate of outline");
    }
    vertex_count += layer_count * static_cast<double>(contour.size());
  }
  check_element_count(vertex_count, kBytesPerVertex, "vertices");
  return fill_contours(std::move(contours), FillRule::kEvenOdd);
}

Mesh make_checked_mesh(std::span<const Point> vertices, std::span<const Triangle> triangles) {
  Mesh mesh;
  reserve_with_huge_pages(mesh.triangles, triangles.size());
  mesh.triangles.assign(triangles.begin(), triangles.end());
  reserve_with_huge_pages(mesh.vertices, vertices.size());
  for (const Point& vertex : vertices) mesh.vertices.push_back(require_finite(to_vec3(vertex), "vertices"));
  for (const Triangle& triangle : triangles) {
    if (const auto max_index = std::ranges::max(triangle); max_index >= vertices.size()) {
      throw Error(std::format("each index in triangles must be less than the vertex count {}, got {}", vertices.size(),
                              max_index));
    }
  }
  return mesh;
}

}  // namespace

Solid Solid::cube(const Point& size, bool centered) {
  for (const double length : size) check_size(length, "each component of size");
  const Vec3 scale = to_vec3(size);
  return make_transformed_solid(Affine::from_scale(scale, centered ? -scale / 2.0 : Vec3(0)),
                                make_solid(get_unit_cube()));
}

Solid Solid::sphere(double radius, int sides) {
  check_size(radius, "radius");
  return make_transformed_solid(Affine::from_scale(Vec3(radius)),
                                make_solid(get_shared_shape({to_segment_count(sides), 0, 0, sides == 0})));
}

Solid Solid::cylinder(double height, double radius, int sides, bool centered) {
  check_size(radius, "radius");  // `cone` would report it as bottom_radius.
  return cone(height, radius, radius, sides, centered);
}

Solid Solid::cone(double height, double bottom_radius, double top_radius, int sides, bool centered) {
  check_size(height, "height");
  check_size(bottom_radius, "bottom_radius");
  check_size(top_radius, "top_radius");
  const double radius = std::max(bottom_radius, top_radius);
  if (radius == 0) return {};
  const double bottom_ratio = bottom_radius / radius;
  const double top_ratio = top_radius / radius;
  return make_transformed_solid(
      Affine::from_scale({radius, radius, height}, {0, 0, centered ? -height / 2 : 0}),
      make_solid(get_shared_shape({to_segment_count(sides), bottom_ratio, top_ratio, sides == 0})));
}

Solid Solid::polyhedron(std::span<const Point> vertices, std::span<const Triangle> triangles,
                        std::vector<Warning>* warnings) {
  auto [shape, warning, open_mesh] = repair_mesh(make_checked_mesh(vertices, triangles));
  if (!shape) warning = "encloses nothing";
  if (warnings != nullptr && !warning.empty()) warnings->push_back({std::format("the polyhedron {}", warning)});
  return Solid(make_solid(std::move(shape)));
}

Solid Solid::mesh(std::span<const Point> vertices, std::span<const Triangle> triangles) {
  return Solid(make_solid(make_surface_shape(make_checked_mesh(vertices, triangles))));
}

Solid Solid::extrusion(const Path& outline, double height, double twist, double top_scale) {
  check_size(height, "height");
  require_finite(twist, "twist");
  check_size(top_scale, "top_scale");
  const double slice_count = std::max(std::ceil(std::abs(twist) / 360 * kRoundSegmentCount), 1.0);
  const PolygonSet profile = make_profile(outline, slice_count + 1);
  if (profile.empty() || height == 0) return {};
  return Solid(
      make_solid(extrude_polygons(profile, {{0, 0, height}, twist, Vec2(top_scale), static_cast<int>(slice_count)})));
}

Solid Solid::revolution(const Path& outline, double angle, int sides) {
  if (!(std::abs(angle) <= 360)) throw Error(std::format("angle must be in [-360, 360] degrees, got {}", angle));
  const double segment_count =
      std::max(std::ceil(to_segment_count(sides) * std::abs(angle) / 360), compute_min_segment_count(angle));
  const PolygonSet profile = make_profile(outline, segment_count + 1);
  if (profile.empty() || angle == 0) return {};
  if (const double min_x = profile.compute_bounds().low.x; min_x < 0) {
    throw Error(std::format("each x coordinate of outline must be at least 0 in a revolution, got {:g}", min_x));
  }
  return Solid(make_solid(revolve_polygons(profile, 0, angle == -360 ? 360 : angle, static_cast<int>(segment_count))));
}

Solid Solid::union_of(std::span<const Solid> parts) {
  return combine_solids(Boolean::kUnion, parts);
}

Solid Solid::intersection_of(std::span<const Solid> parts) {
  return combine_solids(Boolean::kIntersection, parts);
}

Solid operator|(const Solid& a, const Solid& b) {
  return combine_solids(Boolean::kUnion, {{a, b}});
}

Solid operator&(const Solid& a, const Solid& b) {
  return combine_solids(Boolean::kIntersection, {{a, b}});
}

Solid operator-(const Solid& a, const Solid& b) {
  return combine_solids(Boolean::kDifference, {{a, b}});
}

Solid Solid::translated(const Point& shift) const {
  return make_transformed_solid({.translation = require_finite(to_vec3(shift), "shift")}, node_);
}

Solid Solid::rotated(const Point& angles) const {
  require_finite(to_vec3(angles), "angles");
  return make_transformed_solid({make_rotation_matrix(angles)}, node_);
}

Solid Solid::scaled(const Point& factors) const {
  return make_transformed_solid(Affine::from_scale(require_finite(to_vec3(factors), "factors")), node_);
}

Solid Solid::transformed(const Matrix& map) const {
  const auto get_column = [&](int i) {
    return require_finite(Vec3(map[0][i], map[1][i], map[2][i]), "each column of the matrix");
  };
  return make_transformed_solid({{get_column(0), get_column(1), get_column(2)}, get_column(3)}, node_);
}

Solid Solid::colored(const Color& color) const {
  const auto is_in_unit_range = [](float channel) { return channel >= 0 && channel <= 1; };
  if (!std::ranges::all_of(std::array{color.red, color.green, color.blue, color.alpha}, is_in_unit_range)) {
    throw Error(std::format("each channel of color must be in [0, 1], got ({}, {}, {}, {})", color.red, color.green,
                            color.blue, color.alpha));
  }
  return Solid(kerf::apply_color(color, node_));
}

Solid Solid::hull() const {
  return Solid(make_solid(kerf::compute_hull(node_)));
}

Solid Solid::minkowski_sum(const Solid& other) const {
  return Solid(apply_modifier(Modifier::kMerged, kerf::compute_minkowski_sum(node_, other.node_)));
}

}  // namespace kerf
