#include <functional>
#include <utility>

#include "mesh/extrude.h"

#include "common/model_support.h"
#include "common/ray_crossings.h"
#include "mesh/mesh_support.h"

namespace kerf::testing {
namespace {

/// Checks that the unit prism of `polygons` is watertight, that no triangle of its caps is inverted, and that it agrees
/// with `is_expected_inside` for x and y in [0, `size`].
::testing::AssertionResult has_valid_prism(const PolygonSet& polygons, double size,
                                           const std::function<bool(const Vec3&)>& is_expected_inside) {
  const ShapePtr shape = make_unit_prism(polygons);
  if (!shape || !has_balanced_edges(shape->mesh))
    return ::testing::AssertionFailure() << "the prism is empty or not watertight";
  const auto& [vertices, triangles] = shape->mesh;
  for (const auto& [a, b, c] : triangles) {
    const double normal_z = glm::cross(vertices[b] - vertices[a], vertices[c] - vertices[a]).z;
    if (normal_z * vertices[a].z < -1e-7)
      return ::testing::AssertionFailure() << "a cap triangle is inverted: normal_z = " << normal_z;
  }
  return contains_same_points(MeasuredSolid(make_solid(shape)), {{0, 0, -0.4}, {size, size, 0.4}}, is_expected_inside,
                              200);
}

TEST(UnitPrism, IsValidForRandomContoursWithHolesAndIslands) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Random random(seed);
    // Integer coordinates make edges overlap and vertices coincide.
    Contour contour(random.uniform_int(8, 40));
    for (Vec2& p : contour)
      p = seed % 2 == 0 ? Vec2{random.uniform_int(0, 8), random.uniform_int(0, 8)}
                        : Vec2(random.uniform_point({Vec3(0), Vec3(8)}));
    const auto is_expected_inside = [&](const Vec3& p) { return count_ray_crossings(contour, p) % 2 == 1; };
    EXPECT_TRUE(has_valid_prism(fill_contours({contour}, FillRule::kEvenOdd), 8, is_expected_inside)) << seed;
  }
}

TEST(UnitPrism, IsValidForSimpleAndSelfIntersectingStars) {
  for (const bool is_self_intersecting : {false, true}) {
    constexpr int kVertexCount = 6000;
    Random random(kVertexCount);
    Contour ring = make_regular_polygon(kVertexCount, 1);
    for (Vec2& p : ring) p = 50.0 + p * random.uniform_real(5, 50);
    if (is_self_intersecting) std::swap(ring[9], ring[99]);
    const auto is_expected_inside = [&](const Vec3& p) { return count_ray_crossings(ring, p) % 2 == 1; };
    EXPECT_TRUE(has_valid_prism(fill_contours({ring}, FillRule::kEvenOdd), 100, is_expected_inside))
        << is_self_intersecting;
  }
}

}  // namespace
}  // namespace kerf::testing
