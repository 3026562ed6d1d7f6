#include <algorithm>
#include <cmath>
#include <span>

#include "polygon/offsets.h"

#include "polygon/polygon_support.h"

namespace kerf::testing {
namespace {

double compute_boundary_distance(std::span<const Contour> contours, const Vec2& p) {
  double min_distance = kInfinity;
  for_each_edge(contours,
                [&](Vec2 a, Vec2 b) { min_distance = std::min(min_distance, compute_segment_distance(a, b, p)); });
  return min_distance;
}

TEST(Offsets, RoundOffsetsAndStrokesMatchTheDistanceField) {
  constexpr int kSegmentCount = 200;
  for (unsigned seed = 0; seed < 150; ++seed) {
    Random random(seed);
    Contour polyline(random.uniform_int(3, 12));
    for (Vec2& p : polyline) p = make_random_point(random, 4);
    if (seed % 3 == 0) polyline = make_regular_polygon(random.uniform_int(3, 40), random.uniform_real(0.5, 2));
    // Axis-aligned end segments produce signed zeros.
    if (seed % 3 == 1)
      polyline.insert(polyline.end(),
                      {polyline.back() + Vec2(0, 1), polyline.back() + Vec2(random.uniform_real(-2, 2), 1)});
    const PolygonSet polygons = fill_contours({polyline}, FillRule::kNonZero);
    const double distance = random.uniform_real(-2, 2);
    const PolygonSet offset_result = offset_polygons(polygons, distance, JoinStyle::kRound, kSegmentCount);
    const Stroke stroke{.width = 2 * std::abs(distance), .join = Stroke::Join::kRound, .cap = Stroke::Cap::kRound};
    const PolygonSet stroke_result = stroke_contours(polyline, stroke, kSegmentCount);
    Contour doubled_polyline = polyline;
    doubled_polyline.insert(doubled_polyline.end(), polyline.rbegin() + 1, polyline.rend() - 1);
    for (int i = 0; i < 100; ++i) {
      const Vec2 p = make_random_point(random, i % 2 == 0 ? 6 : 1);
      const double signed_distance =
          compute_boundary_distance(polygons.contours, p) * (1 - 2 * compute_winding_number(polygons.contours, p));
      const double polyline_distance = compute_boundary_distance({&doubled_polyline, 1}, p);
      if (std::abs(signed_distance - distance) < 1e-3 || std::abs(polyline_distance - std::abs(distance)) < 1e-3)
        continue;
      ASSERT_EQ(compute_winding_number(offset_result.contours, p), signed_distance < distance ? 1 : 0) << seed;
      ASSERT_EQ(compute_winding_number(stroke_result.contours, p), polyline_distance < std::abs(distance) ? 1 : 0)
          << seed;
    }
  }
}

TEST(Offsets, HoleThatTouchesTheOutlineGrowsNoMiters) {
  // A diamond touches a square at the middle of an edge, and a thin triangle touches it at a corner.
  const PolygonSet square{{{{-4, -4}, {4, -4}, {4, 4}, {-4, 4}}}};
  for (const Contour& hole : {Contour{{4, 0}, {3.5, 3}, {0, 0}, {3.5, -3}}, Contour{{4, 4}, {-3, 3.5}, {3.5, -3}}}) {
    const PolygonSet plate = combine_operands(Boolean::kDifference, {square, {{hole}}});
    for (const JoinStyle join_style : {JoinStyle::kMiter, JoinStyle::kChamfer}) {
      const PolygonSet result = offset_polygons(plate, 0.5, join_style, 8);
      const PolygonSet outline = offset_polygons(square, 0.5, join_style, 8);
      const PolygonSet inset_hole = offset_polygons({{hole}}, -0.5, join_style, 8);
      Random random(1);
      for (int i = 0; i < 2000; ++i) {
        const Vec2 p = make_random_point(random, 8);
        ASSERT_EQ(compute_winding_number(result.contours, p),
                  compute_winding_number(outline.contours, p) - compute_winding_number(inset_hole.contours, p));
      }
    }
  }
}

TEST(Offsets, TangentCircleGrowsNoMiters) {
  // With equal segment counts, the circles share parts of two edges. With others, they share one vertex.
  for (const auto& [outer_count, hole_count] : {std::pair{120, 120}, {36, 36}, {100, 100}, {120, 60}}) {
    const PolygonSet hole = apply_transform({.translation = {4, 0, 0}}, {{make_regular_polygon(hole_count, 8)}});
    const PolygonSet crescent =
        combine_operands(Boolean::kDifference, {{{make_regular_polygon(outer_count, 12)}}, hole});
    const PolygonSet result = offset_polygons(crescent, 0.8, JoinStyle::kMiter, 8);
    for (const Contour& contour : result.contours) {
      for (const Vec2& point : contour) ASSERT_LT(glm::length(point), 12.82) << outer_count;
    }
    for (const double x : {11.4, 12.0, 12.7}) EXPECT_EQ(compute_winding_number(result.contours, {x, 0.001}), 1);
    EXPECT_EQ(compute_winding_number(result.contours, {11, 0}), 0);
  }
}

TEST(Offsets, IsolatedSharpCornerKeepsItsMiter) {
  const PolygonSet wedge{{{{0, -1}, {20, 0}, {0, 1}}}};
  EXPECT_NEAR(offset_polygons(wedge, 1, JoinStyle::kMiter, 8).compute_bounds().high.x, 20 + std::hypot(20, 1), 1e-6);
}

}  // namespace
}  // namespace kerf::testing
