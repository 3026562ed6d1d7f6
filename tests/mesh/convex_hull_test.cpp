#include <algorithm>
#include <span>
#include <vector>

#include "mesh/convex_hull.h"

#include "common/model_support.h"
#include "mesh/mesh_support.h"

namespace kerf::testing {
namespace {

TEST(ConvexHull, IsWatertightAndContainsEveryPoint) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    Random random(seed);
    std::vector<Vec3> points(random.uniform_int(20, 300));
    for (Vec3& p : points) {
      p = random.uniform_point({Vec3(-3), Vec3(3)});
      p = seed % 3 == 0 ? glm::round(p) : seed % 3 == 1 ? glm::normalize(p) : p * Vec3(100, 1, 0.01) + 500.0;
    }
    const ShapePtr hull = compute_convex_hull(points);
    ASSERT_TRUE(hull && has_balanced_edges(hull->mesh)) << seed;
    const double tolerance = 1e-7 * glm::length(hull->bounds.size());
    for (const Plane& plane : hull->planes) {
      const auto get_distance = [&](const Vec3& p) { return plane.get_signed_distance(p); };
      EXPECT_NEAR(get_distance(std::ranges::max(points, {}, get_distance)), 0, tolerance) << seed;
    }
    for (const Vec3& vertex : hull->mesh.vertices) EXPECT_NE(std::ranges::find(points, vertex), points.end()) << seed;
    const MeasuredSolid solid(make_solid(hull));
    if (seed < 6) {
      EXPECT_NEAR(solid.estimate_volume(), solid.compute_volume(), 0.02 * solid.compute_volume()) << seed;
    }
  }
}

TEST(ConvexHull, MergesCoplanarTrianglesAndRejectsCoplanarPoints) {
  std::vector<Vec3> lattice(125);
  for (int i = 0; i < 125; ++i) lattice[i] = glm::ivec3(i % 5, i / 5 % 5, i / 25);
  EXPECT_EQ(compute_convex_hull(lattice)->planes.size(), 6);
  EXPECT_EQ(compute_convex_hull(std::span(lattice).first(25)), nullptr);
}

}  // namespace
}  // namespace kerf::testing
