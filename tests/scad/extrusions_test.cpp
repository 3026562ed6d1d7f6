#include <cmath>
#include <numbers>

#include "common/model_support.h"

namespace kerf::testing {
namespace {

const std::string kFrame = "difference() { square(4, true); square(2, true); }";

TEST(LinearExtrude, ExtrudesAProfileWithHoles) {
  const MeasuredSolid solid("linear_extrude(height = 6, center = true) " + kFrame);
  EXPECT_TRUE(contains_same_points(solid, {Vec3(-3), Vec3(3)}, [](const Vec3& p) {
    const double ring = std::max(std::abs(p.x), std::abs(p.y));
    return ring > 1 && ring < 2 && std::abs(p.z) < 3;
  }));
}

TEST(LinearExtrude, Scales) {
  EXPECT_NEAR(MeasuredSolid("linear_extrude(height = 3, scale = [2, 2]) " + kFrame).compute_volume(), 12 * (1 + 2 + 4),
              1e-9);
  EXPECT_NEAR(MeasuredSolid("linear_extrude(height = 3, scale = 0) " + kFrame).compute_volume(), 12, 1e-9);
  EXPECT_NEAR(MeasuredSolid("linear_extrude(height = 3, scale = [1, 0]) square(2);").compute_volume(), 6, 1e-9);
}

TEST(LinearExtrude, TwistsClockwise) {
  const MeasuredSolid solid("linear_extrude(height = 10, twist = 90, slices = 200) " +
                            make_translate_csg({4, -0.5, 0}, "square(1);"));
  EXPECT_NEAR(solid.compute_volume(), 10, 0.1);
  for (const double tolerance : {0.01, 0.3, 0.99}) {
    const double angle = -tolerance * std::numbers::pi / 2;
    EXPECT_TRUE(solid.contains({4.5 * std::cos(angle), 4.5 * std::sin(angle), 10 * tolerance})) << tolerance;
  }
}

TEST(LinearExtrude, CountsSlicesAndSegments) {
  const auto vertices = [](const char* arguments) {
    const Model model = parse_model(std::format("linear_extrude(height = 10, {}) square(2, true);", arguments));
    return collect_leaves(model).at(0).shape->mesh.vertices.size();
  };
  EXPECT_EQ(vertices("twist = 180, slices = 7"), 4 * (7 + 1));
  EXPECT_EQ(vertices("twist = 180, $fn = 20"), 4 * (10 + 1));
  EXPECT_EQ(vertices("twist = 180, $fa = 30, $fs = 0.1"), 4 * (6 + 1));
  EXPECT_EQ(vertices("twist = 180, slices = 7, segments = 12"), 12 * (7 + 1));
}

TEST(LinearExtrude, FollowsV) {
  const MeasuredSolid italic("linear_extrude(v = [3, 0, 4]) square(1);");
  EXPECT_TRUE(has_bounds(italic.get_bounds(), {0, 0, 0}, {4, 1, 4}));
  EXPECT_NEAR(italic.compute_volume(), 4, 1e-9);
  EXPECT_TRUE(
      has_bounds(MeasuredSolid("linear_extrude(height = 10, v = [3, 0, 4], center = true) square(1);").get_bounds(),
                 {-3, 0, -4}, {4, 1, 4}));
  EXPECT_TRUE(has_bounds(MeasuredSolid("linear_extrude(v = [0, 3, 4], scale = 2) square(1);").get_bounds(), {0, 0, 0},
                         {2, 5, 4}));
}

TEST(LinearExtrude, SkipsZeroHeightAndRejectsTooManyVertices) {
  EXPECT_THAT(format_warnings(parse_model("linear_extrude(height = 0) square(1);")), HasSubstr("must be positive"));
  EXPECT_THAT(format_warnings(parse_model("linear_extrude(v = [1, 0, -1]) square(1);")), HasSubstr("must be positive"));
  EXPECT_THAT(format_warnings(parse_model("linear_extrude(height = 1) cube(1);")), HasSubstr("a 3D child is skipped"));
  EXPECT_THAT(get_csg_error("linear_extrude(height = 1, twist = 9, slices = 1e9) square(1);"),
              HasSubstr("4000000004 vertices"));
}

MeasuredSolid revolved(std::string_view arguments, double x = 2) {
  return MeasuredSolid(std::format("rotate_extrude({}) {}", arguments, make_translate_csg({x, 0, 0}, "square(1);")));
}

TEST(RotateExtrude, MakesFacetedRings) {
  const double ring = compute_polygon_area(12, 3) - compute_polygon_area(12, 2);
  EXPECT_NEAR(revolved("$fn = 12").compute_volume(), ring, 1e-9);
  EXPECT_NEAR(revolved("$fn = 12", -3).compute_volume(), ring, 1e-9);
  EXPECT_NEAR(revolved("$fn = 12", 0).compute_volume(), compute_polygon_area(12, 1), 1e-9);
  EXPECT_NEAR(revolved("angle = -90, $fn = 12").compute_volume(), ring / 4, 1e-9);
  EXPECT_TRUE(has_bounds(revolved("angle = -90, $fn = 12").get_bounds(), {0, -3, 0}, {3, 0, 1}));
}

TEST(RotateExtrude, StartsWhereEachVersionDoes) {
  EXPECT_DOUBLE_EQ(revolved("angle = 360, $fn = 3").get_bounds().low.x, -3);
  EXPECT_DOUBLE_EQ(revolved("angle = 360, start = 0, $fn = 3").get_bounds().high.x, 3);
  EXPECT_TRUE(has_bounds(revolved("angle = 90, start = 90, $fn = 12").get_bounds(), {-3, 0, 0}, {0, 3, 1}));
}

TEST(RotateExtrude, RoundsItsSegmentsAsEachVersionDoes) {
  const auto wedges = [](int count) { return count * (9 - 4) * std::sin(std::numbers::pi / 2 / count) / 2; };
  EXPECT_NEAR(revolved("angle = 90, $fn = 10").compute_volume(), wedges(2), 1e-9);
  EXPECT_NEAR(revolved("angle = 90, start = 0, $fn = 10").compute_volume(), wedges(3), 1e-9);
}

TEST(RotateExtrude, TakesAPositionalNumberAsTheAngle) {
  const MeasuredSolid sector(parse_script("rotate_extrude(90, $fn = 12) translate([2, 0]) square(1);"));
  EXPECT_NEAR(sector.compute_volume(), (compute_polygon_area(12, 3) - compute_polygon_area(12, 2)) / 4, 1e-9);
}

TEST(RotateExtrude, SkipsAProfileAcrossTheAxis) {
  const Model model = parse_model("rotate_extrude() square(2, true);");
  EXPECT_EQ(model.solid.node(), nullptr);
  EXPECT_THAT(format_warnings(model), HasSubstr("crosses the axis"));
}

}  // namespace
}  // namespace kerf::testing
