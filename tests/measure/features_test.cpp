#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/model_support.h"
#include "kerf/measure.h"

namespace kerf::testing {
namespace {

using ::testing::Contains;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::Pointwise;

auto match_point(const Point& expected, double tolerance = 1e-9) {
  return Pointwise(DoubleNear(tolerance), expected);
}

Features find_script_features(std::string_view script, const FeatureOptions& options = {}) {
  return find_features(parse_script(script).solid, options);
}

/// Returns the lengths of the edges that belong to no circle, in ascending order.
std::vector<double> list_edge_lengths(const Features& features) {
  std::vector<double> lengths;
  for (const auto& [from, to, circle_index, is_clipped] : features.edges) {
    if (!circle_index) lengths.push_back(std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]));
  }
  std::ranges::sort(lengths);
  return lengths;
}

std::vector<Point> list_circle_centers(const Features& features) {
  std::vector<Point> centers(features.circles.size());
  std::ranges::transform(features.circles, centers.begin(), &Circle::center);
  return centers;
}

TEST(Features, DrilledPlateHasTwelveEdgesAndTwoCirclesInAnyPose) {
  Random random(1);
  for (const int side_count : {32, 64, 200}) {
    const Solid plate = Solid::cube({40, 20, 4}) - Solid::cylinder(9, 2.5, side_count).translated({11, 7, -1});
    const Point angles{random.uniform_real(0, 360), random.uniform_real(0, 360), random.uniform_real(0, 360)};
    const Features features = find_features(plate.scaled({-1, 1, 1}).rotated(angles).translated({100, -50, 30}));
    EXPECT_EQ(features.vertices.size(), 8U);
    EXPECT_THAT(list_edge_lengths(features), Pointwise(DoubleNear(1e-9), {4, 4, 4, 4, 20, 20, 20, 20, 40, 40, 40, 40}));
    ASSERT_EQ(features.circles.size(), 2U);
    for (const Circle& circle : features.circles) {
      EXPECT_NEAR(circle.radius, 2.5, 1e-9);
      EXPECT_EQ(circle.side_count, side_count);
      EXPECT_TRUE(circle.is_closed);
    }
  }
}

TEST(Features, CoarseHolesAreCircles) {
  for (const auto& [diameter, side_count] : {std::pair{3, 5}, {5, 8}, {30, 30}}) {
    const Features features = find_script_features(
        std::format("difference() {{ cube([40, 40, 4]); translate([18, 19, 0]) cylinder(d = {}, h = 4); }}", diameter));
    EXPECT_THAT(list_circle_centers(features),
                ::testing::UnorderedElementsAre(match_point({18, 19, 0}), match_point({18, 19, 4})));
    EXPECT_NEAR(features.circles.at(0).radius, diameter / 2.0, 1e-9);
    EXPECT_NEAR(std::abs(features.circles.at(0).axis[2]), 1, 1e-9);
    EXPECT_EQ(features.circles.at(0).side_count, side_count);
    EXPECT_EQ(features.vertices.size(), side_count == 5 ? 18U : 8U);
  }
}

TEST(Features, BooleansCreateVerticesAndFlushJointsDoNot) {
  const Features bar = find_script_features("cube([25, 10, 10]); translate([15, 0, 0]) cube([25, 10, 10]);");
  EXPECT_EQ(bar.vertices.size(), 8U);
  EXPECT_NEAR(list_edge_lengths(bar).back(), 40, 1e-9);

  const Features notched = find_script_features(
      "difference() { cube(10); translate([5, -1, 10]) rotate([0, 45, 0]) cube([4, 40, 4], true); }");
  EXPECT_EQ(notched.vertices.size(), 14U);
  EXPECT_THAT(notched.vertices, Contains(match_point({5, 0, 10 - 2 * std::numbers::sqrt2})));
  EXPECT_THAT(notched.vertices, Contains(match_point({5 + 2 * std::numbers::sqrt2, 10, 10})));
}

TEST(Features, ExtrudedOutlineHasArcsAndHoles) {
  const Features features = find_script_features(
      "$fn = 48; linear_extrude(3) difference() { offset(4) square([30, 10]); translate([9, 5]) circle(d = 5); }");
  EXPECT_EQ(std::ranges::count(features.circles, true, &Circle::is_closed), 2);
  EXPECT_EQ(std::ranges::count(features.circles, false, &Circle::is_closed), 8);
  for (const Circle& circle : features.circles) EXPECT_NEAR(circle.radius, circle.is_closed ? 2.5 : 4, 1e-6);
  EXPECT_THAT(list_circle_centers(features), Contains(match_point({30, 10, 3}, 1e-6)));
  EXPECT_THAT(features.vertices, Contains(match_point({30, 14, 3}, 1e-6)));
  EXPECT_EQ(features.vertices.size(), 16U);
}

TEST(Features, SmoothSurfacesAndEllipsesHaveNoCircles) {
  EXPECT_THAT(find_script_features("sphere(10, $fn = 40);").edges, ::testing::IsEmpty());
  const Features ellipse = find_script_features("scale([2, 1, 1]) cylinder(r = 5, h = 3, $fn = 100);");
  EXPECT_EQ(ellipse.edges.size(), 200U);
  EXPECT_THAT(ellipse.circles, ::testing::IsEmpty());
  EXPECT_THAT(ellipse.vertices, ::testing::IsEmpty());
}

TEST(Features, SectionCreatesEdgesAndHalvesCircles) {
  const Features features =
      find_script_features("$fn = 60; difference() { cylinder(r = 10, h = 6); cylinder(r = 4, h = 6); }",
                           {.section = Section{{0, -3, 0}, {7, 0, 0}}});
  EXPECT_THAT(list_edge_lengths(features), Each(DoubleNear(6, 1e-9)));
  EXPECT_EQ(features.vertices.size(), 8U);
  EXPECT_THAT(features.vertices, Contains(match_point({-4, 0, 6})));
  EXPECT_EQ(std::ranges::count(features.circles, false, &Circle::is_closed), 4);
  EXPECT_THAT(find_script_features("cube(1);", {.section = Section{{0, 0, 1}, {0, 0, -9}}}).polygons,
              ::testing::IsEmpty());
}

TEST(Features, LargeSolidIsEvaluatedAroundTheFocus) {
  const Features features = find_script_features(
      "difference() { cube([1000, 1000, 2]); for (x = [5:10:999], y = [5:10:999]) translate([x, y, -1]) "
      "cylinder(d = 5, h = 4, $fn = 32); }",
      {.focus = {505, 1, 2}, .max_triangle_count = 2000});
  ASSERT_TRUE(features.region);
  EXPECT_THAT(list_circle_centers(features), Contains(match_point({505, 5, 2})));
  EXPECT_LT(features.circles.size(), 40U);
  // Only the plate's two long edges pass through the region, which adds no edges of its own.
  const auto is_plate_edge = [](const FeatureEdge& edge) { return std::abs(edge.to[0] - edge.from[0]) > 10; };
  EXPECT_EQ(std::ranges::count_if(features.edges, is_plate_edge), 2);
  for (const FeatureEdge& edge : features.edges) EXPECT_TRUE(edge.is_clipped || !is_plate_edge(edge));
}

TEST(Features, FineSpheresLimitTheRegion) {
  for (const int side_count : {200, 4000}) {
    const Features features =
        find_script_features(std::format("cube(4); translate([50, 0, 0]) sphere(10, $fn = {});", side_count));
    EXPECT_TRUE(features.region);
    EXPECT_EQ(features.vertices.size(), 8U);
  }
}

TEST(Features, PointsProjectOntoFacesButNotIntoHoles) {
  const Features features =
      find_script_features("difference() { cube([40, 20, 4]); translate([10, 10, -1]) cylinder(d = 5, h = 9); }");
  const SurfacePoint top = features.project_to_surface({30, 5, 4.001}, 0.01).value_or(SurfacePoint{});
  EXPECT_THAT(top.point, match_point({30, 5, 4}));
  EXPECT_THAT(top.normal, match_point({0, 0, 1}));
  EXPECT_FALSE(features.project_to_surface({10, 10, 4}, 0.01));
  EXPECT_FALSE(features.project_to_surface({30, 5, 4.1}, 0.01));
}

TEST(Features, EmptySolidsAndInvalidOptions) {
  EXPECT_THAT(find_features(Solid()).polygons, ::testing::IsEmpty());
  const Solid cube = Solid::cube({1, 1, 1});
  EXPECT_THAT(find_features(cube - cube).polygons, ::testing::IsEmpty());
  EXPECT_THAT(get_error_message([&] { find_features(cube, {.focus = {NAN, 0, 0}}); }), HasSubstr("focus"));
  EXPECT_THAT(get_error_message([&] { find_features(cube, {.section = Section{{0, 0, 0}}}); }), HasSubstr("normal"));
}

TEST(ExactBounds, MatchAnalyticValues) {
  const auto expect_bounds = [](std::string_view script, const Point& low, const Point& high) {
    const Bounds bounds = compute_exact_bounds(parse_script(script).solid).value_or(Bounds{});
    EXPECT_THAT(bounds.low, match_point(low)) << script;
    EXPECT_THAT(bounds.high, match_point(high)) << script;
  };
  constexpr double kDiagonal = 10 * std::numbers::sqrt2;
  expect_bounds("rotate(45) cube(10); %cube(99);", {-kDiagonal / 2, 0, 0}, {kDiagonal / 2, kDiagonal, 10});
  expect_bounds("difference() { cube(10); translate([-1, -1, 9.97]) cube(20); }", {0, 0, 0}, {10, 10, 9.97});
  expect_bounds("intersection() { rotate(45) cube(20, true); translate([12, -50, 0]) cube(99); }",
                {12, 12 - kDiagonal, 0}, {kDiagonal, kDiagonal - 12, 10});
  EXPECT_FALSE(compute_exact_bounds(parse_script("difference() { cube(1); cube(2); }").solid));
}

/// The hull evaluates the whole boundary, and its bounds need no search.
TEST(ExactBounds, EqualThoseOfTheHull) {
  for (int seed = 0; seed < 12; ++seed) {
    const Solid solid = parse_script(R"(
        module struts(seed, count) for (i = [1 : count]) let (r = rands(-1, 1, 6, 100 * seed + i))
          translate(9 * [r[0], r[1], r[2]]) rotate(90 * (seed % 3 ? [r[3], r[4], r[5]] : [i % 2, floor(i / 2) % 2, 0]))
            cylinder(r = 1.5, h = 30, center = true, $fn = 4);
        module body() if (seed % 2) sphere(9, $fn = 10); else rotate(seed % 4 * 9) cube(15, true);
        if (seed < 6) difference() { body(); struts(seed, 40); } else intersection() { body(); struts(seed, 40); }
        seed = 0;)",
                                     {.definitions = {"seed=" + std::to_string(seed)}})
                            .solid;
    const Bounds bounds = compute_exact_bounds(solid).value_or(Bounds{});
    const Bounds expected = compute_exact_bounds(solid.hull()).value_or(Bounds{{1, 1, 1}});
    EXPECT_THAT(bounds.low, match_point(expected.low, 1e-4)) << seed;
    EXPECT_THAT(bounds.high, match_point(expected.high, 1e-4)) << seed;
  }
}

}  // namespace
}  // namespace kerf::testing
