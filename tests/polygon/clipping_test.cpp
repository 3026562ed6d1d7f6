#include <algorithm>
#include <cmath>
#include <vector>

#include "polygon/clipping.h"
#include "polygon/triangulate.h"

#include "polygon/polygon_support.h"

namespace kerf::testing {
namespace {

/// Returns contours whose edges overlap or pass through one point, perturbed by about one step of the clipping grid.
std::vector<Contour> make_near_degenerate_contours(Random& random) {
  std::vector<Contour> contours(1);
  const int kind = random.uniform_int(0, 3);
  for (int count = random.uniform_int(4, 40), i = 0; i < count; ++i) {
    const Vec2 cell{random.uniform_int(-4, 3), random.uniform_int(-4, 3)};
    const Vec2 spoke = make_regular_polygon(2 * count, i % 2 == 0 ? 4 : -4)[i];
    if (kind == 0) contours[0].push_back(cell);
    if (kind == 1) contours[0].insert(contours[0].end(), {spoke, -spoke});
    if (kind == 2) contours.push_back({cell, cell + Vec2(2, 0), cell + Vec2(2, 1), cell + Vec2(0, 1)});
    if (kind == 3) contours.push_back(make_regular_polygon(5, 4));
  }
  const Vec2 rotation = make_regular_polygon(9, 1)[random.uniform_int(0, 2)];
  const double noise = std::pow(10, random.uniform_real(-14, -7));
  for (Contour& contour : contours) {
    for (Vec2& p : contour) p = rotation * p.x + Vec2(-rotation.y, rotation.x) * p.y + make_random_point(random, noise);
  }
  return contours;
}

double compute_inverted_area(const PolygonSet& polygons) {
  const auto [points, ring_ends] = to_ring_list(polygons);
  double area = 0;
  for (const auto& [a, b, c] : triangulate_rings(points, ring_ends)) {
    area += std::max(0.0, cross(points[c] - points[a], points[b] - points[a]));
  }
  return area;
}

TEST(Clipping, NearDegenerateContoursGiveTheExpectedWindingNumbers) {
  for (unsigned seed = 0; seed < 400; ++seed) {
    Random random(seed);
    const std::vector<Contour> subject = make_near_degenerate_contours(random);
    const std::vector<Contour> clip = make_near_degenerate_contours(random);
    const PolygonSet even_odd_fill = clip_contours(subject, FillRule::kEvenOdd);
    const PolygonSet difference = clip_contours(Boolean::kDifference, subject, clip);
    for (int i = 0; i < 20; ++i) {
      const Vec2 p = make_random_point(random, 5);
      const int winding = compute_winding_number(subject, p);
      ASSERT_EQ(compute_winding_number(even_odd_fill.contours, p), std::abs(winding % 2)) << seed;
      ASSERT_EQ(compute_winding_number(difference.contours, p),
                winding > 0 && compute_winding_number(clip, p) <= 0 ? 1 : 0)
          << seed;
    }
    EXPECT_LT(compute_inverted_area(even_odd_fill) + compute_inverted_area(difference), 1e-4) << seed;
  }
}

/// Returns a counter-clockwise star-shaped contour about (50, 50), with a random radius for each vertex.
Contour make_star_contour(int vertex_count, double min_radius, double max_radius) {
  Random random(vertex_count);
  Contour ring = make_regular_polygon(vertex_count, 1);
  for (Vec2& p : ring) p = 50.0 + p * random.uniform_real(min_radius, max_radius);
  return ring;
}

TEST(Clipping, NestedStarContoursGiveTheExpectedAreas) {
  const std::vector rings{make_star_contour(999, 8, 12), make_star_contour(200'000, 20, 50),
                          make_star_contour(99, 1, 5)};
  const auto compute_total_area = [](const PolygonSet& polygons) {
    double sum = 0;
    for (const Contour& contour : polygons.contours) sum += compute_signed_area(contour);
    return sum;
  };
  const double middle_area = compute_signed_area(rings[0]), outer_area = compute_signed_area(rings[1]),
               inner_area = compute_signed_area(rings[2]);
  const PolygonSet annulus = fill_contours(rings, FillRule::kEvenOdd);
  EXPECT_NEAR(compute_total_area(annulus), outer_area - middle_area + inner_area, 1e-6);
  EXPECT_NEAR(compute_total_area(fill_contours(rings, FillRule::kNonZero)), outer_area, 1e-6);
  const PolygonSet disk{{make_star_contour(9, 15, 16)}};
  EXPECT_NEAR(compute_total_area(combine_operands(Boolean::kDifference, {annulus, disk})),
              outer_area - compute_total_area(disk), 1e-6);
  EXPECT_NEAR(compute_total_area(combine_operands(Boolean::kIntersection, {annulus, disk})),
              compute_total_area(disk) - middle_area + inner_area, 1e-6);
}

}  // namespace
}  // namespace kerf::testing
