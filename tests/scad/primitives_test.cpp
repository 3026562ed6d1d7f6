#include <cmath>
#include <numbers>

#include "common/model_support.h"

namespace kerf::testing {
namespace {

TEST(Cube, StartsAtOrIsCenteredOnTheOrigin) {
  EXPECT_TRUE(has_bounds(MeasuredSolid("cube(size = [1, 2, 3], center = false);").get_bounds(), {0, 0, 0}, {1, 2, 3}));
  EXPECT_TRUE(
      has_bounds(MeasuredSolid("cube(size = [2, 4, 6], center = true);").get_bounds(), {-1, -2, -3}, {1, 2, 3}));
  EXPECT_DOUBLE_EQ(MeasuredSolid("cube([1, 2, 3]);").compute_volume(), 6);
}

TEST(Cylinder, TakesItsFacetsFromFnFaAndFs) {
  const std::pair<const char*, int> cases[] = {
      {"$fn = 6", 6},           {"$fn = 6.7", 6},         {"$fn = 1", 3},   {"$fn = inf", 3}, {"$fa = 12, $fs = 1", 30},
      {"$fa = 1, $fs = 2", 32}, {"$fa = 90, $fs = 2", 5}, {"$fe = 0.1", 23}};
  for (const auto& [facets, sides] : cases) {
    const MeasuredSolid solid(std::format("cylinder({}, h = 2, r1 = 10, r2 = 10);", facets));
    EXPECT_NEAR(solid.compute_volume(), 2 * compute_polygon_area(sides, 10), 1e-9) << facets;
    EXPECT_DOUBLE_EQ(solid.get_bounds().high.x, 10) << facets;
  }
}

TEST(Cylinder, TapersToAFrustumOrACone) {
  for (const auto& [bottom, top] : {std::pair(3.0, 1.0), std::pair(0.0, 2.0), std::pair(2.0, 0.0)}) {
    const MeasuredSolid solid(std::format("cylinder($fn = 4, h = 6, r1 = {}, r2 = {}, center = true);", bottom, top));
    EXPECT_NEAR(solid.compute_volume(), 4 * (bottom * bottom + bottom * top + top * top), 1e-9);
    const Vec2 radii(bottom, top);
    EXPECT_TRUE(contains_same_points(solid, {Vec3(-3), Vec3(3)}, [&](const Vec3& p) {
      return std::abs(p.z) < 3 && std::abs(p.x) + std::abs(p.y) < std::lerp(radii.x, radii.y, p.z / 6 + 0.5);
    }));
  }
}

TEST(Sphere, HasRingsBetweenFlatCaps) {
  const MeasuredSolid solid("sphere($fn = 5, r = 2);");
  const double cap = std::sqrt(3.0);
  EXPECT_NEAR(solid.get_bounds().high.z, cap, 1e-12);
  EXPECT_NEAR(solid.compute_volume(), 2 * cap * compute_polygon_area(5, 1) * (1 + 2 + 4) / 3, 1e-9);
  EXPECT_NEAR(solid.estimate_volume(), solid.compute_volume(), 0.01 * solid.compute_volume());
  EXPECT_NEAR(MeasuredSolid("sphere($fn = 200, r = 1);").compute_volume(), 4 * std::numbers::pi / 3, 2e-3);
}

TEST(Primitives, OfZeroSizeAreSkippedWithAWarning) {
  for (const char* csg :
       {"cube([1, 0, 1]);", "cube([1, inf, 1]);", "sphere(r = -1);", "sphere(r = nan);",
        "cylinder(h = 1, r1 = 0, r2 = 0);", "cylinder(h = 1, r1 = -1, r2 = 1);", "square([0, 1]);", "circle(r = 0);",
        "polygon([[0, 0], [1, 1], [2, 2]]);", "polygon([[0, 0], [1, 0], [1, inf]]);",
        "polyhedron(points = [[0, 0, 0], [1, 0, 0], [nan, 1, 0]], faces = [[0, 1, 2]]);"}) {
    const Model model = parse_model(csg);
    EXPECT_EQ(model.solid.node(), nullptr) << csg;
    EXPECT_THAT(format_warnings(model), HasSubstr("skipped")) << csg;
  }
}

TEST(Shapes2d, AreUnitPrisms) {
  EXPECT_TRUE(
      has_bounds(MeasuredSolid("square(size = [2, 4], center = true);").get_bounds(), {-1, -2, -0.5}, {1, 2, 0.5}));
  EXPECT_NEAR(MeasuredSolid("circle($fn = 7, r = 3);").compute_volume(), compute_polygon_area(7, 3), 1e-9);
}

TEST(Polygon, FillsByTheEvenOddRule) {
  const char* points = "[[0, 0], [9, 0], [9, 9], [0, 9], [1, 1], [8, 1], [8, 8], [1, 8], [2, 2], [2, 4], [4, 2]]";
  const MeasuredSolid island(
      std::format("polygon(points = {}, paths = [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10]]);", points));
  EXPECT_NEAR(island.compute_volume(), 81 - 49 + 2, 1e-9);
  EXPECT_NEAR(MeasuredSolid("polygon(points = [[0, 0], [2, 2], [2, 0], [0, 2]], paths = undef);").compute_volume(), 2,
              1e-9);
}

TEST(Polygon, SkipsIndicesOutOfRange) {
  const Model model = parse_model("polygon(points = [[0, 0], [2, 0], [0, 2]], paths = [[0, 1, 7, 2]]);");
  EXPECT_NEAR(MeasuredSolid(model).compute_volume(), 2, 1e-9);
  EXPECT_THAT(format_warnings(model), HasSubstr("no point with index 7"));
}

TEST(Polyhedron, MayHaveFacesThatAreNotConvex) {
  const Model model = parse_model(R"(polyhedron(
      points = [[0, 0, 0], [2, 0, 0], [2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0],
                [0, 0, 1], [2, 0, 1], [2, 1, 1], [1, 1, 1], [1, 2, 1], [0, 2, 1]],
      faces = [[2, 3, 4, 5, 0, 1], [8, 7, 6, 11, 10, 9], [0, 6, 7, 1], [1, 7, 8, 2], [2, 8, 9, 3], [3, 9, 10, 4],
               [4, 10, 11, 5], [5, 11, 6, 0]]);)");
  EXPECT_EQ(format_warnings(model), "");
  EXPECT_NEAR(MeasuredSolid(model).compute_volume(), 3, 1e-9);
  EXPECT_FALSE(MeasuredSolid(model).contains({1.2, 1.2, 0.5}));
}

TEST(Polyhedron, GetsPlanesIfItIsConvex) {
  const std::vector<Leaf> leaves = collect_leaves(parse_model(R"(polyhedron(
      points = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1]],
      faces = [[0, 1, 2, 3], [0, 4, 1], [1, 4, 2], [2, 4, 3], [3, 4, 0]]);)"));
  EXPECT_EQ(leaves.at(0).shape->planes.size(), 5);
}

}  // namespace
}  // namespace kerf::testing
