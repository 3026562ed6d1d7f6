#include <cmath>
#include <numbers>

#include "common/model_support.h"

namespace kerf::testing {
namespace {

const std::string kEll = "polygon([[0, 0], [4, 0], [4, 2], [2, 2], [2, 4], [0, 4]]);";

TEST(Hull, Encloses3dAnd2dShapes) {
  EXPECT_NEAR(MeasuredSolid("hull() { cube(1);" + make_translate_csg({3, 0, 4}, "cube(1);") + "}").compute_volume(),
              1 + 3 + 4, 1e-9);
  EXPECT_NEAR(MeasuredSolid("hull() " + kEll).compute_volume(), 14, 1e-9);
  EXPECT_EQ(parse_model("hull();").solid.node(), nullptr);
}

TEST(Hull, TakesThePointsOfAPolyhedronWithAnyFaces) {
  const Model model = parse_model(
      "hull() polyhedron(points = [[0, 0, 0], [6, 0, 0], [0, 1, 0], [0, 0, 1]], faces = [[0, 1, 2], [1, 2, 3]]);");
  EXPECT_NEAR(MeasuredSolid(model).compute_volume(), 1, 1e-9);
  EXPECT_EQ(format_warnings(model), "");
}

TEST(Hull, UsesOnlyTheResultOfADifference) {
  EXPECT_NEAR(MeasuredSolid("hull() difference() { cube(2); cube([1, 1, 9]); }").compute_volume(), 7, 1e-6);
  EXPECT_NEAR(MeasuredSolid("hull() difference() { linear_extrude(2) " + kEll + "cube([9, 2, 9]); }").compute_volume(),
              8, 1e-6);
}

TEST(Minkowski, OfConvexSolidsFollowsSteinersFormula) {
  const MeasuredSolid solid("minkowski() { cube([4, 5, 1]); cylinder($fn = 8, h = 2, r = 1); }");
  EXPECT_NEAR(solid.compute_volume(), 3 * (20 + 18 + compute_polygon_area(8, 1)), 1e-6);
  EXPECT_NEAR(MeasuredSolid("minkowski() { cube(1); cube(2); cube(3); }").compute_volume(), 216, 1e-6);
}

TEST(Minkowski, SumsTwoOperandsThatAreNotConvex) {
  const auto in_sum = [](const Vec2& p) {
    return p.x > 0 && p.y > 0 && ((p.x < 8 && p.y < 4) || (p.x < 6 && p.y < 6) || (p.x < 4 && p.y < 8));
  };
  const MeasuredSolid flat("minkowski() {" + kEll + kEll + "}");
  EXPECT_NEAR(flat.compute_volume(), 52, 1e-6);
  const std::string prism = "linear_extrude(1) " + kEll;
  EXPECT_TRUE(contains_same_points(MeasuredSolid("minkowski() {" + prism + prism + "}"), {Vec3(0), {8, 8, 2}},
                                   [&](const Vec3& p) { return in_sum(p) && p.z > 0 && p.z < 2; }));
}

TEST(Minkowski, ShrinksHolesAndCavities) {
  EXPECT_NEAR(MeasuredSolid("minkowski() { difference() { square(8, true); square(4, true); } square(2, true); }")
                  .compute_volume(),
              100 - 4, 1e-6);
  const MeasuredSolid hollow("minkowski() { difference() { cube(8, true); cube(6, true); } cube(2, true); }");
  EXPECT_TRUE(contains_same_points(hollow, {Vec3(-5), Vec3(5)}, [](const Vec3& p) {
    const double shell = std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)});
    return shell > 2 && shell < 5;
  }));
}

TEST(Projection, CutsWithAHugeOperandPrecisely) {
  const MeasuredSolid section(R"(projection(cut = true) difference() {
      cube(8, true); multmatrix([[1, 0, 0, 1.25], [0, 1, 0, -3e9], [0, 0, 1, -4e9], [0, 0, 0, 1]]) cube(1e10); })");
  EXPECT_NEAR(section.compute_volume(), 8 * 5.25, 1e-4);
}

TEST(Offset, KeepsTheDetailOfAShapeBesideAHugeSquare) {
  const std::string circle = "circle(r = 5, $fn = 64);";
  const std::string half_plane =
      "multmatrix([[1, 0, 0, 0], [0, 1, 0, -3e9], [0, 0, 1, 0], [0, 0, 0, 1]]) square(1e10);";
  const auto compute_area = [](const std::string& csg) {
    return MeasuredSolid("offset(delta = 0)" + csg).compute_volume();
  };
  const double area = compute_polygon_area(64, 5);
  EXPECT_NEAR(compute_area("difference() {" + circle + half_plane + "}"), area / 2, 1e-4);
  EXPECT_NEAR(compute_area("intersection() {" + half_plane + circle + "}"), area / 2, 1e-4);
  const std::string complement = "difference() { square(1e10, true);" + circle + "}";
  EXPECT_NEAR(compute_area("difference() { square(5e9, true); offset(delta = 1)" + complement + "}"),
              compute_polygon_area(64, 5 - 1 / std::cos(std::numbers::pi / 64)), 1e-4);
}

TEST(Minkowski, KeepsTheHoleOfAPartFarFromTheOrigin) {
  const MeasuredSolid solid(R"(minkowski() {
      multmatrix([[1, 0, 0, 1e7], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
        difference() { cube(8, true); cube([4, 4, 9], true); }
      cube(2, true); })");
  EXPECT_FALSE(solid.contains({1e7 + 0.1, 0.2, 4.5}));
  EXPECT_TRUE(solid.contains({1e7 + 1.5, 0.2, 4.5}));
}

TEST(Minkowski, SkipsEmptyOperands) {
  EXPECT_NEAR(MeasuredSolid("minkowski() { cube(2); sphere(0); }").compute_volume(), 8, 1e-9);
  EXPECT_NEAR(MeasuredSolid("minkowski() { square(2); circle(0); }").compute_volume(), 4, 1e-9);
}

TEST(Offset, HasRoundMiterAndChamferJoins) {
  EXPECT_NEAR(MeasuredSolid("offset(r = 1, $fn = 16) square(4);").compute_volume(), 32 + compute_polygon_area(16, 1),
              1e-6);
  EXPECT_NEAR(MeasuredSolid("offset(delta = 1, chamfer = false) square(4);").compute_volume(), 36, 1e-6);
  EXPECT_NEAR(MeasuredSolid("offset(delta = 1, chamfer = true) square(4);").compute_volume(),
              32 + 8 * std::tan(std::numbers::pi / 8), 1e-6);
}

TEST(Offset, JoinsIslandsThatGrowTogether) {
  EXPECT_NEAR(MeasuredSolid("offset(delta = 1) { square(1);" + make_translate_csg({2, 0, 0}, "square(1);") + "}")
                  .compute_volume(),
              15, 1e-6);
}

TEST(Offset, Shrinks) {
  EXPECT_NEAR(MeasuredSolid("offset(delta = -0.5) " + kEll).compute_volume(), 5, 1e-6);
  EXPECT_NEAR(MeasuredSolid("offset(r = -0.5, $fn = 16) " + kEll).compute_volume(),
              5.25 - compute_polygon_area(16, 0.5) / 4, 1e-6);
  EXPECT_EQ(parse_model("offset(r = -3) " + kEll).solid.node(), nullptr);
}

TEST(Offset, ClosesSmallHolesAndDropsSmallIslands) {
  const std::string dot = "circle(r = 1, $fn = 5000);";
  EXPECT_NEAR(MeasuredSolid("offset(delta = 2) difference() { square(4, true);" + dot + "}").compute_volume(), 64,
              1e-6);
  EXPECT_EQ(parse_model("offset(r = -2, $fn = 30) " + dot).solid.node(), nullptr);
}

TEST(Fill, ClosesHolesButNotConcavities) {
  EXPECT_NEAR(
      MeasuredSolid("fill() { difference() { square(6, true); square(4, true); } square(1); }").compute_volume(), 36,
      1e-9);
  EXPECT_NEAR(MeasuredSolid("fill() " + kEll).compute_volume(), 12, 1e-9);
  const std::string top_face = "polygon([[3, 1], [4, 1], [4, 4], [1, 4], [1, 3], [3, 3]]);";
  EXPECT_NEAR(MeasuredSolid("fill() {" + kEll + top_face + "}").compute_volume(), 16, 1e-9);
}

TEST(Resize, ScalesTheGivenAndAutomaticAxes) {
  EXPECT_TRUE(has_bounds(MeasuredSolid("resize(newsize = [4, 0, 0], auto = [0, 1, 0]) cube([2, 3, 5]);").get_bounds(),
                         Vec3(0), {4, 6, 5}));
  EXPECT_TRUE(has_bounds(MeasuredSolid("resize(newsize = [8, 2, 9]) " + kEll).get_bounds(), {0, 0, -0.5}, {8, 2, 0.5}));
}

TEST(Resize, UsesTheBoundsOfABooleanResult) {
  const MeasuredSolid solid("resize(newsize = [3, 3, 3]) intersection() { cube(1); cube(9, true); }");
  EXPECT_TRUE(contains_same_points(solid, {Vec3(0), Vec3(4)},
                                   [](const Vec3& p) { return Box{Vec3(0), Vec3(3)}.overlaps({p, p}); }));
}

TEST(Projection, ProjectsOrSections) {
  const std::string cone = "cylinder($fn = 9, h = 2, r1 = 4, r2 = 0, center = true);";
  EXPECT_NEAR(MeasuredSolid("projection(cut = false) " + cone).compute_volume(), compute_polygon_area(9, 4), 1e-6);
  EXPECT_NEAR(MeasuredSolid("projection(cut = true) " + cone).compute_volume(), compute_polygon_area(9, 2), 1e-6);
  const std::string ring = "rotate_extrude($fn = 8) " + make_translate_csg({3, 0, 0}, "circle(r = 1, $fn = 4);");
  EXPECT_NEAR(MeasuredSolid("projection() " + ring).compute_volume(),
              compute_polygon_area(8, 4) - compute_polygon_area(8, 2), 1e-6);
}

TEST(Projection, PlateWithManyHolesKeepsItsArea) {
  // The holes' walls and diagonals lie where the plate is divided into cells.
  const MeasuredSolid plate(parse_script(R"(projection() difference() {
        cube([32, 32, 1]);
        for (x = [2 : 2 : 30], y = [2 : 2 : 30]) translate([x, y, 0]) if (x % 4) cube(1); else cylinder(1, 0.5, 0.5, $fn = 4);
      })"));
  // The perimeter of 900 times the tolerance of 4.5e-5.
  EXPECT_NEAR(plate.compute_volume(), 32 * 32 - 15 * (8 + 7 * 0.5), 0.04);
}

TEST(Projection, SectionsFacesThatOnlyTouchThePlane) {
  EXPECT_NEAR(MeasuredSolid("projection(cut = true) cube(2);").compute_volume(), 4, 1e-9);
  EXPECT_NEAR(MeasuredSolid("projection(cut = true) " + make_translate_csg({0, 0, -2}, "cube(2);")).compute_volume(), 4,
              1e-9);
  EXPECT_EQ(parse_model("projection(cut = true) " + make_translate_csg({0, 0, 1}, "cube(2);")).solid.node(), nullptr);
}

}  // namespace
}  // namespace kerf::testing
