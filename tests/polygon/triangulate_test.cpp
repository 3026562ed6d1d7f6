#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "common/ray_crossings.h"
#include "polygon/polygon_set.h"
#include "polygon/rings.h"
#include "polygon/sweep_triangulation.h"
#include "polygon/triangulate.h"

#include "common/model_support.h"

namespace kerf::testing {
namespace {

/// Checks that `triangles` have `rings` as their boundary, that none is inverted, and that they cover
/// a random point in or near [0, `size`]^2 once if `is_expected_inside` is true there, and otherwise not at all.
::testing::AssertionResult covers_rings(const std::vector<Triangle>& triangles, const RingList& rings, double size,
                                        const std::function<bool(const Vec2&)>& is_expected_inside) {
  const std::vector<Vec2>& points = rings.points;
  if (triangles.empty()) return ::testing::AssertionFailure() << "there are no triangles";

  std::map<std::pair<std::uint32_t, std::uint32_t>, int> edge_balance;
  const auto count_edge = [&](std::uint32_t from, std::uint32_t to) {
    edge_balance[std::minmax(from, to)] += from < to ? 1 : -1;
  };
  for (std::uint32_t first = 0; const std::uint32_t end : rings.ring_ends) {
    for (std::uint32_t i = first; i < end; ++i) count_edge(i + 1 == end ? first : i + 1, i);
    first = end;
  }
  for (const Triangle& t : triangles) {
    for (int k = 0; k < 3; ++k) count_edge(t[k], t[(k + 1) % 3]);
    const double area = orient2d(points[t[0]], points[t[1]], points[t[2]]) / 2;
    if (area < -1e-7) return ::testing::AssertionFailure() << "a triangle is inverted: area = " << area;
  }
  if (std::ranges::any_of(edge_balance, [](const auto& edge) { return edge.second != 0; })) {
    return ::testing::AssertionFailure() << "the boundary of the triangles differs from the rings";
  }

  Random random(1);
  for (int i = 0; i < 200; ++i) {
    const Vec2 p = size * Vec2{random.uniform_real(-0.1, 1.1), random.uniform_real(-0.1, 1.1)};
    const auto cover_count = std::ranges::count_if(triangles, [&](const Triangle& t) {
      return orient2d(points[t[0]], points[t[1]], p) > 0 && orient2d(points[t[1]], points[t[2]], p) > 0 &&
             orient2d(points[t[2]], points[t[0]], p) > 0;
    });
    if (cover_count != (is_expected_inside(p) ? 1 : 0)) {
      return ::testing::AssertionFailure() << cover_count << " triangles cover (" << p.x << ", " << p.y << ")";
    }
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult has_valid_triangulation(const PolygonSet& polygons, double size,
                                                   const std::function<bool(const Vec2&)>& is_expected_inside) {
  const RingList rings = to_ring_list(polygons);
  return covers_rings(triangulate_rings(rings.points, rings.ring_ends), rings, size, is_expected_inside);
}

TEST(Triangulation, SweepCoversRingsThatTouchAtVertices) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    Random random(seed);
    // The even-odd fill touches itself at every crossing. Random unit squares add vertical and collinear edges.
    std::vector<Contour> contours(seed % 2 == 0 ? 1 : 40, Contour(20));
    for (Contour& contour : contours) {
      for (Vec2& p : contour) p = random.uniform_point({Vec3(0), Vec3(8)});
      const Vec2 corner = glm::floor(contour.front());
      if (seed % 2 == 1) contour = {corner, corner + Vec2(1, 0), corner + Vec2(1, 1), corner + Vec2(0, 1)};
    }
    const auto is_expected_inside = [&](const Vec2& p) {
      int crossing_count = 0;
      for (const Contour& contour : contours) crossing_count += count_ray_crossings(contour, p);
      return crossing_count % 2 == 1;
    };
    const RingList rings = to_ring_list(fill_contours(contours, FillRule::kEvenOdd));
    const auto triangles = triangulate_by_sweep(rings.points, rings.ring_ends).value_or(std::vector<Triangle>());
    EXPECT_TRUE(covers_rings(triangles, rings, 8, is_expected_inside)) << seed;
  }
}

TEST(Triangulation, CoversLongSpikes) {
  Random random(1);
  Contour star = make_regular_polygon(20'000, 1);
  for (std::size_t i = 0; i < star.size(); ++i)
    star[i] = 1.0 + star[i] * (i % 2 == 0 ? 1 : random.uniform_real(0.1, 0.9));
  EXPECT_TRUE(
      has_valid_triangulation({{star}}, 2, [&](const Vec2& p) { return count_ray_crossings(star, p) % 2 == 1; }));
}

TEST(Triangulation, CoversRandomSelfIntersectingContours) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Random random(seed);
    // Integer coordinates make edges overlap and vertices coincide.
    Contour contour(random.uniform_int(8, 40));
    for (Vec2& p : contour)
      p = seed % 2 == 0 ? Vec2{random.uniform_int(0, 8), random.uniform_int(0, 8)}
                        : Vec2(random.uniform_point({Vec3(0), Vec3(8)}));
    const auto is_expected_inside = [&](const Vec2& p) { return count_ray_crossings(contour, p) % 2 == 1; };
    EXPECT_TRUE(has_valid_triangulation(fill_contours({contour}, FillRule::kEvenOdd), 8, is_expected_inside)) << seed;
  }
}

TEST(Triangulation, CoversManyDenseContoursWithOverlappingEdges) {
  std::vector<Contour> contours;
  for (unsigned seed = 0; seed < 144; ++seed) {
    Random random(seed);
    for (Vec2& p : contours.emplace_back(random.uniform_int(40, 99))) {
      p = Vec2{random.uniform_int(0, 8), random.uniform_int(0, 8)} +
          10.0 * Vec2(seed % 12, static_cast<int>(seed / 12));
    }
  }
  const auto is_expected_inside = [&](const Vec2& p) {
    return std::ranges::any_of(contours,
                               [&](const Contour& contour) { return count_ray_crossings(contour, p) % 2 == 1; });
  };
  EXPECT_TRUE(has_valid_triangulation(fill_contours(contours, FillRule::kEvenOdd), 119, is_expected_inside));
}

TEST(Triangulation, CoversPolygonsWithManyHoles) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    Random random(seed);
    std::vector<PolygonSet> operands{{{{{0, 0}, {20, 0}, {20, 20}, {10, 15}, {0, 20}}}}};
    for (int count = random.uniform_int(5, 150); count > 0; --count) {
      const Vec3 position = seed % 2 == 0 ? Vec3{random.uniform_int(-1, 21), random.uniform_int(-1, 21), 0}
                                          : random.uniform_point({Vec3(-1), Vec3(21)});
      const Contour hole = make_regular_polygon(random.uniform_int(3, 6), random.uniform_int(1, 4) / 4.0);
      operands.push_back(apply_transform({.translation = position}, PolygonSet{{hole}}));
    }
    const auto is_expected_inside = [&](const Vec2& p) {
      const auto contains_point = [&](const PolygonSet& polygons) {
        return count_ray_crossings(polygons.contours.front(), p) % 2 == 1;
      };
      return contains_point(operands.front()) && std::none_of(operands.begin() + 1, operands.end(), contains_point);
    };
    EXPECT_TRUE(has_valid_triangulation(combine_operands(Boolean::kDifference, operands), 20, is_expected_inside))
        << seed;
  }
}

}  // namespace
}  // namespace kerf::testing
