#include <algorithm>

#include "mesh/convex_hull.h"
#include "mesh/implicit_shapes.h"
#include "mesh/mesh.h"
#include "solid/boundary/csg_node.h"
#include "solid/boundary/operations.h"

namespace kerf {
namespace {

/// Returns the hull of points that are coplanar to six significant digits, as an open surface. Returns null if they are
/// not coplanar, or are collinear.
ShapePtr compute_planar_hull(const std::vector<Vec3>& points) {
  const Vec3 origin = points.front();
  const Vec3 longest_offset =
      std::ranges::max(points, {}, [&](const Vec3& p) { return glm::dot(p - origin, p - origin); }) - origin;
  const auto compute_normal = [&](const Vec3& p) { return glm::cross(longest_offset, p - origin); };
  const Vec3 normal = glm::normalize(compute_normal(
      std::ranges::max(points, {}, [&](const Vec3& p) { return glm::dot(compute_normal(p), compute_normal(p)); })));
  const double thickness = 2e-6 * glm::length(longest_offset);
  const auto is_in_plane = [&](const Vec3& p) { return std::abs(glm::dot(normal, p - origin)) <= thickness; };
  if (!std::ranges::all_of(points, is_in_plane)) return nullptr;

  const Vec3 u = glm::normalize(longest_offset);
  const Vec3 v = glm::cross(normal, u);
  std::vector<Vec2> projected_points;
  projected_points.reserve(points.size());
  for (const Vec3& p : points) projected_points.emplace_back(glm::dot(p - origin, u), glm::dot(p - origin, v));
  Mesh mesh;
  const PolygonSet polygons = compute_convex_hull(std::move(projected_points));
  for (const Contour& contour : polygons.contours) {
    for (const Vec2& p : contour) mesh.vertices.push_back(origin + u * p.x + v * p.y);
  }
  for (std::uint32_t i = 2; i < mesh.vertices.size(); ++i) mesh.triangles.push_back({0, i - 1, i});
  return make_open_shape(std::move(mesh));
}

/// Returns points of `solid` that include every vertex of its convex hull.
std::vector<Vec3> find_extreme_points(const SolidPtr& solid) {
  std::vector<Vec3> points;
  for (const CsgNodePtr& part : build_union_operands(solid)) {
    if (part->leaf) {
      const ShapePtr shape = get_explicit_shape(part->leaf->get_shape());
      for (const Vec3& vertex : shape->mesh.vertices) points.push_back(part->leaf->get_transform()(vertex));
    } else {
      for (const Facet& facet : compute_boundary(*part))
        points.insert(points.end(), facet.vertices.begin(), facet.vertices.end());
    }
  }
  return points;
}

}  // namespace

SolidPtr strip_attributes(const SolidPtr& solid) {
  std::vector<SolidPtr> parts;
  for (const CsgNodePtr& part : build_union_operands(solid)) parts.push_back(part->to_solid());
  return combine_operands(Boolean::kUnion, std::move(parts));
}

ShapePtr compute_hull(const SolidPtr& solid) {
  const std::vector<Vec3> points = find_extreme_points(solid);
  if (points.empty()) return nullptr;
  const ShapePtr shape = compute_convex_hull(points);
  const Vec3 size = shape ? shape->bounds.size() : Vec3(0);
  // A thin axis-aligned plate fills its bounds, so it is not a sliver: it is intentional, and exact at any thickness.
  const bool is_sliver = !shape || compute_volume(shape->mesh) < 1e-4 * size.x * size.y * size.z;
  const ShapePtr planar_hull = is_sliver ? compute_planar_hull(points) : nullptr;
  return planar_hull ? planar_hull : shape;
}

}  // namespace kerf
