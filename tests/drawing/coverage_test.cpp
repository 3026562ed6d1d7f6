#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "drawing/drawing_fixture.h"
#include "drawing/supersample.h"

namespace kerf::testing {
namespace {

constexpr int kSize = 136;

std::vector<Polygon> transform_polygons(std::vector<Polygon> polygons, const Transform& transform) {
  for (Polygon& polygon : polygons) std::ranges::transform(polygon, polygon.begin(), transform);
  return polygons;
}

class Coverage : public DrawingTest {
 protected:
  /// Returns the largest alpha error in 8-bit levels, over the pixels where a sum of signed areas is exact.
  static double compute_max_coverage_error(const Snapshot& image, const std::vector<PixelCoverage>& reference) {
    double max_error = 0;
    for (std::size_t i = 0; i < reference.size(); ++i) {
      if (!reference[i].is_ambiguous)
        max_error = std::max(max_error, std::abs(image.pixels[i].alpha - 255 * reference[i].coverage));
    }
    return max_error;
  }

  void expect_stroke(const Path& path, const Stroke& stroke, const Transform& transform,
                     const std::vector<Polygon>& polygons, double tolerance) {
    const Snapshot image =
        render(Drawing::stroke(make_shared_path(path), {}, stroke).transformed(transform), kSize, kSize);
    const std::vector<PixelCoverage> reference =
        supersample(transform_polygons(polygons, transform), FillRule::kNonZero, kSize);
    double max_error = 0;
    double total_edge_error = 0;
    int edge_pixel_count = 0;
    for (std::size_t i = 0; i < reference.size(); ++i) {
      const double error = image.pixels[i].alpha - 255 * reference[i].coverage;
      max_error = std::max(max_error, std::abs(error));
      if (reference[i].coverage == 0 || reference[i].coverage > 0.999 || reference[i].is_ambiguous) continue;
      total_edge_error += std::abs(error);
      ++edge_pixel_count;
    }
    EXPECT_LE(max_error, tolerance);
    EXPECT_LE(total_edge_error, 8 * edge_pixel_count + 255);
  }
};

TEST_P(Coverage, PolygonsMatchExactAreaUnderBothFillRules) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    Random random(seed);
    std::vector<Polygon> polygons(1 + make_random_index(random, 3));
    Path path;
    for (Polygon& polygon : polygons) {
      for (int count = 3 + make_random_index(random, seed % 8 == 0 ? 70 : 6); count > 0; --count) {
        const Point2 point = make_random_index(random, 8) == 0 ? make_random_point(random, -1e6, 1e6)
                                                               : make_random_point(random, -40, kSize + 40);
        // Odd seeds snap vertices to tile corners, where tiling and coverage must break ties identically.
        polygon.push_back(seed % 2 == 0 ? point : Point2{std::round(point.x / 16) * 16, std::round(point.y / 16) * 16});
      }
      path.append(make_path(polygon, make_random_index(random, 2) == 0));
    }
    const FillRule rule = seed % 4 < 2 ? FillRule::kNonZero : FillRule::kEvenOdd;
    EXPECT_LE(compute_max_coverage_error(render(Drawing::fill(make_shared_path(path), {}, rule), kSize, kSize),
                                         supersample(polygons, rule, kSize)),
              2)
        << seed;
  }
}

TEST_P(Coverage, SubpixelSegmentsMatchExactArea) {
  Random random(1);
  Polygon outline;
  for (int i = 0; i < 9000; ++i) {
    const double radius = 74 + 9 * std::sin(i / 90.0) + make_random_real(random, 0, 0.5);
    outline.push_back(Transform::rotation(i * 0.04)({radius, 0}) + Point2{60, 55});
  }
  EXPECT_LE(
      compute_max_coverage_error(render(Drawing::fill(make_shared_path(make_path(outline, true)), {}), kSize, kSize),
                                 supersample({outline}, FillRule::kNonZero, kSize)),
      2);
}

TEST_P(Coverage, CurvesAreWithinFlatteningTolerance) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const double control_range = seed % 3 == 0 ? 9000 : 30;
    Polygon polygon{make_random_point(random, 0, kSize)};
    Path path;
    path.move_to(polygon[0]);
    for (int i = 0; i < 3; ++i) {
      const Point2 a = make_random_point(random, -control_range, kSize + control_range),
                   b = make_random_point(random, -control_range, kSize + control_range),
                   end = make_random_point(random, 0, kSize);
      path.cubic_to(a, b, end);
      append_cubic(polygon, a, b, end, 4000);
    }
    const Snapshot image = render(Drawing::fill(make_shared_path(path), {}, FillRule::kEvenOdd), kSize, kSize);
    EXPECT_LE(compute_max_coverage_error(image, supersample({polygon}, FillRule::kEvenOdd, kSize)), 255 / 8.0) << seed;
  }
}

TEST_P(Coverage, StrokedPolylinesMatchUnionOfSegmentsJoinsAndCaps) {
  for (unsigned seed = 0; seed < 72; ++seed) {
    Random random(seed);
    Stroke stroke{make_random_real(random, 1, seed % 5 == 0 ? 40 : 9), static_cast<Stroke::Join>(seed % 4),
                  static_cast<Stroke::Cap>(seed % 3), make_random_real(random, 1, 6)};
    if (seed >= 36)
      stroke.dashes = {make_random_real(random, 2, 60), make_random_real(random, 12, 30),
                       make_random_real(random, 2, 9), make_random_real(random, 12, 30)};
    stroke.dash_offset = make_random_real(random, 0, 200);
    Polygon polyline{make_random_point(random, 0, kSize)};
    for (int count = 2 + make_random_index(random, 5); count > 0; --count) {
      const int kind = make_random_index(random, 8);
      polyline.push_back(kind == 0   ? polyline.back() + make_random_point(random, -3, 3)
                         : kind == 1 ? make_random_point(random, -5000, 5000)
                                     : make_random_point(random, -20, kSize + 20));
    }
    const bool closed = make_random_index(random, 2) == 0;
    const Transform transform = seed % 7 < 2 ? Transform{-1.3, 0.3, 0.4, 0.8, 120, 0} : Transform{};
    SCOPED_TRACE(seed);
    expect_stroke(make_path(polyline, closed), stroke, transform, make_stroke_polygons(polyline, closed, stroke), 40);
  }
}

TEST_P(Coverage, StrokedCurvesMatchReferenceAtCuspsAndDashes) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    Random random(seed);
    Stroke stroke{make_random_real(random, 1, 30), Stroke::Join::kRound, Stroke::Cap::kRound};
    if (seed % 2 == 1) stroke.dashes = {make_random_real(random, 5, 50), 40};
    Polygon polyline{{20, 110}};
    Path path;
    path.move_to(polyline[0]).cubic_to({120, 10}, {20, 10}, {120, 110});
    append_cubic(polyline, {120, 10}, {20, 10}, {120, 110}, 301);
    const Point2 a = make_random_point(random, -90, 220), b = make_random_point(random, -90, 220),
                 end = make_random_point(random, 0, kSize);
    path.cubic_to(a, b, end);
    append_cubic(polyline, a, b, end, 400);
    SCOPED_TRACE(seed);
    expect_stroke(path, stroke, {}, make_stroke_polygons(polyline, false, stroke), 48);
  }
}

TEST_P(Coverage, DashAsWideAsCircleDiameterIsSector) {
  const Stroke stroke{.width = 60, .dashes = {30 * std::numbers::pi / 2, 1000}};
  Polygon sector{{70, 70}};
  for (int degrees = 0; degrees <= 90; ++degrees) sector.push_back(Transform::rotation(degrees)({60, 0}) + sector[0]);
  expect_stroke(Path::ellipse({70, 70}, {30, 30}), stroke, {}, {sector}, 40);
}

TEST_P(Coverage, HairlinesAndFineDashesPreserveArea) {
  const auto measure_area = [&](const Stroke& stroke, double zoom = 1) {
    const Path polyline = make_path({{10 / zoom, 20 / zoom}, {90 / zoom, 80 / zoom}}, false);
    double sum = 0;
    for (const Pixel pixel :
         render(Drawing::stroke(make_shared_path(polyline), {}, stroke), 100, 100, {{}, {zoom, zoom}}).pixels)
      sum += pixel.alpha / 255.0;
    return sum;
  };
  EXPECT_NEAR(measure_area({.width = 0.1}), 10, 0.2);
  EXPECT_NEAR(measure_area({.width = 2, .dashes = {1e-7, 3e-7}}), 50, 1);
  EXPECT_NEAR(measure_area({.width = 2, .dashes = {0.25, 0.75}}), 50, 1);
  EXPECT_NEAR(measure_area({.width = 1e9, .cap = Stroke::Cap::kRound, .dashes = {1}}), 10000, 1);
  EXPECT_NEAR(measure_area({.width = 2, .dashes = {5}, .in_pixels = true}, 1e4), 100, 1);
}

TEST_P(Coverage, ZeroLengthSubpathRendersOnlyCaps) {
  const auto render_dot = [&](Stroke::Cap cap) {
    return render(Drawing::stroke(make_shared_path(make_path({{8, 8}, {8, 8}}, false)), {}, {.width = 12, .cap = cap}),
                  16, 16);
  };
  EXPECT_EQ(render_dot(Stroke::Cap::kButt).get_pixel(8, 8).alpha, 0);
  EXPECT_EQ(render_dot(Stroke::Cap::kRound).get_pixel(8, 8).alpha, 255);
  EXPECT_EQ(render_dot(Stroke::Cap::kRound).get_pixel(2, 2).alpha, 0);
  EXPECT_EQ(render_dot(Stroke::Cap::kSquare).get_pixel(2, 2).alpha, 255);
}

TEST_P(Coverage, CrispLineOnPixelBoundaryIsOnePixelWide) {
  for (const double width : {0.2, 1.0}) {
    const Snapshot image =
        render(Drawing::stroke(make_shared_path(make_path({{4, 0}, {4, 8}}, false)), {}, {width}, Edges::kCrisp), 8, 8);
    EXPECT_EQ(image.get_pixel(3, 4).alpha, 255);
    EXPECT_EQ(image.get_pixel(4, 4).alpha, 0);
  }
}

TEST_P(Coverage, IsExactAtExtremeZoom) {
  // A slanted edge and a curve far from the origin, at 1e9 pixels per unit.
  constexpr double kZoom = 1e9;
  const Point2 center{1000.5, -300.25};
  const Viewport viewport{center - Point2{64, 64} * (1 / kZoom), {kZoom, kZoom}};
  Path straight = make_path({center + Point2{-8, -4}, center + Point2{8, 4}, center + Point2{-8, 9}}, true);
  Path curved;
  curved.move_to(center + Point2{-8, 0}).quadratic_to(center + Point2{0, -4}, center + Point2{8, 8});
  const std::vector<PixelCoverage> half_plane =
      supersample({{{-64, 0}, {192, 128}, {192, 999}, {-64, 999}}}, FillRule::kNonZero, 128);
  for (const Path& path : {straight, curved})
    EXPECT_LE(
        compute_max_coverage_error(render(Drawing::fill(make_shared_path(path), {}), 128, 128, viewport), half_plane),
        2);

  const Stroke hairline{20 / kZoom};
  const std::vector<Polygon> band = make_stroke_polygons({{-64, 0}, {192, 128}}, false, {20});
  EXPECT_LE(
      compute_max_coverage_error(render(Drawing::stroke(make_shared_path(curved), {}, hairline), 128, 128, viewport),
                                 supersample(band, FillRule::kNonZero, 128)),
      2);
}

TEST_P(Coverage, SubdividingLinesWithinOneTilePreservesCoverage) {
  // A pentagram, with enough lines for several batches on every device.
  constexpr int kStepCount = 120'000;
  const auto get_vertex = [](int index) {
    const double angle = 0.1 + index * 0.8 * std::numbers::pi;
    return Point2{20 + 18 * std::cos(angle), 20 + 18 * std::sin(angle)};
  };
  const auto make_pentagram = [&](int step_count) {
    Path path;
    path.move_to(get_vertex(0));
    for (int side = 0; side < 5; ++side) {
      const Point2 start = get_vertex(side), step = (get_vertex(side + 1) - start) * (1.0 / step_count);
      for (int i = 1; i <= step_count; ++i) path.line_to(start + step * i);
    }
    return make_shared_path(std::move(path));
  };
  const auto coarse = make_pentagram(1), fine = make_pentagram(kStepCount);
  for (const FillRule rule : {FillRule::kNonZero, FillRule::kEvenOdd}) {
    EXPECT_LE(compute_max_difference(render(Drawing::fill(fine, {}, rule), 40, 40),
                                     render(Drawing::fill(coarse, {}, rule), 40, 40)),
              2);
  }
}

TEST_P(Coverage, LongDashedSegmentsHaveEveryDashOnce) {
  // Dashes that are shorter and longer than the slices into which subgroups divide a segment.
  for (const double dash : {2.5, 333.25}) {
    Path path;
    path.move_to({2, 4}).line_to({700, 4}).line_to({701, 4}).line_to({1998, 4});
    std::vector<Placed> boxes;
    for (int i = 0; 2 + i * (dash + 3) < 1998; ++i)
      boxes.push_back({make_box({2 + i * (dash + 3), 2.5, std::min(2 + i * (dash + 3) + dash, 1998.0), 5.5})});
    const Drawing dashes = Drawing::stroke(make_shared_path(path), {}, {.width = 3, .dashes = {dash, 3}});
    EXPECT_LE(compute_max_difference(render(dashes, 2000, 8), render(Drawing::group(boxes), 2000, 8)), 1) << dash;
  }
}

KERF_TEST_ON_EACH_DEVICE(Coverage);

}  // namespace
}  // namespace kerf::testing
