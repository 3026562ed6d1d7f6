// Coverage where an outline overlaps itself, crisp edges, and large arcs.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "drawing/drawing_fixture.h"
#include "drawing/supersample.h"

namespace kerf::testing {
namespace {

constexpr int kOverlapSize = 136;

Path make_closed_path(const std::vector<Polygon>& polygons) {
  Path path;
  for (const Polygon& polygon : polygons) path.append(make_path(polygon, true));
  return path;
}

/// Returns triangles that tile a square around the image. Odd seeds put vertices on pixel centers.
std::vector<Polygon> make_random_triangulation(unsigned seed) {
  constexpr int kCellCount = 7;
  Random random(seed);
  std::vector<Point2> grid;
  for (int row = 0; row <= kCellCount; ++row) {
    for (int column = 0; column <= kCellCount; ++column) {
      const Point2 point{column * 23 - 10.5, row * 23 - 10.5};
      grid.push_back(seed % 2 == 1 && make_random_index(random, 4) > 0 ? point
                                                                       : point + make_random_point(random, -5, 5));
    }
  }
  std::vector<Polygon> triangles;
  for (int row = 0; row < kCellCount; ++row) {
    for (int column = 0; column < kCellCount; ++column) {
      const Point2* top = &grid[row * (kCellCount + 1) + column];
      const Point2* bottom = top + kCellCount + 1;
      triangles.push_back({top[0], top[1], bottom[1]});
      triangles.push_back({top[0], bottom[1], bottom[0]});
    }
  }
  for (Polygon& triangle : triangles) {
    if (make_random_index(random, 2) == 0) std::ranges::reverse(triangle);
  }
  return triangles;
}

struct CoverageError {
  double max = 0;
  double mean = 0;  ///< Over the pixels that hold more than two consecutive winding numbers.
};

/// Errors are in 8-bit levels.
CoverageError measure_error(const Snapshot& image, const std::vector<PixelCoverage>& reference) {
  CoverageError result;
  int ambiguous_count = 0;
  for (std::size_t i = 0; i < reference.size(); ++i) {
    const double error = std::abs(image.pixels[i].alpha - 255 * reference[i].coverage);
    result.max = std::max(result.max, error);
    result.mean += reference[i].is_ambiguous ? error : 0;
    ambiguous_count += reference[i].is_ambiguous ? 1 : 0;
  }
  result.mean /= std::max(ambiguous_count, 1);
  return result;
}

/// Replaces the pixels within `radius` of a vertex by `expected`, since the tip of a corner may miss every sample.
template <class Expected>
Snapshot exclude_vertices(Snapshot image, const std::vector<Polygon>& polygons, int radius, Expected expected) {
  for (const Polygon& polygon : polygons) {
    for (const Point2 vertex : polygon) {
      const auto column = static_cast<int>(std::floor(vertex.x)), row = static_cast<int>(std::floor(vertex.y));
      for (int y = std::max(row - radius, 0); y <= std::min(row + radius, image.height - 1); ++y) {
        for (int x = std::max(column - radius, 0); x <= std::min(column + radius, image.width - 1); ++x)
          image.pixels[y * image.width + x] = expected(x, y);
      }
    }
  }
  return image;
}

using Overlap = DrawingTest;

TEST_P(Overlap, AbuttingSubpathsOfAnyDirectionLeaveNoSeam) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    const FillRule rule = seed % 4 < 2 ? FillRule::kNonZero : FillRule::kEvenOdd;
    const std::vector<Polygon> triangles = make_random_triangulation(seed);
    const Snapshot image =
        render(Drawing::fill(make_shared_path(make_closed_path(triangles)), {}, rule), kOverlapSize, kOverlapSize);
    const auto get_opaque = [](double, double) { return Pixel{0, 0, 0, 255}; };
    EXPECT_LE(compute_max_error(exclude_vertices(image, triangles, 1, get_opaque), get_opaque), 3) << seed;
    EXPECT_LE(compute_max_error(image, get_opaque), 40) << seed;
  }
}

TEST_P(Overlap, RepeatedOutlineMatchesOneCopyOrCancels) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    Random random(seed);
    const Polygon triangle{make_random_point(random, -20, 40), make_random_point(random, 100, 150),
                           make_random_point(random, -20, 40) + Point2{0, 110}};
    const std::vector<Polygon> copies(2 + 2 * make_random_index(random, 4), triangle);
    const auto path = make_shared_path(make_closed_path(copies));
    const std::vector<PixelCoverage> reference = supersample({triangle}, FillRule::kNonZero, kOverlapSize);
    for (const FillRule rule : {FillRule::kNonZero, FillRule::kEvenOdd}) {
      const auto get_expected = [&](double x, double y) {
        const double coverage = reference[static_cast<int>(y) * kOverlapSize + static_cast<int>(x)].coverage;
        return make_pixel(0, 0, 0, rule == FillRule::kNonZero ? coverage : 0);
      };
      const Snapshot image = render(Drawing::fill(path, {}, rule), kOverlapSize, kOverlapSize);
      EXPECT_LE(compute_max_error(exclude_vertices(image, {triangle}, 2, get_expected), get_expected), 16) << seed;
    }
  }
}

TEST_P(Overlap, SelfIntersectingPolygonsMatchSupersampling) {
  for (unsigned seed = 0; seed < 16; ++seed) {
    Random random(seed);
    // The small polygons are instanced, so their lines are not tiled.
    const bool is_instanced = seed % 4 == 3;
    Polygon polygon(20 + make_random_index(random, 100));
    for (Point2& point : polygon)
      point = is_instanced ? make_random_point(random, 0, 40) : make_random_point(random, -20, kOverlapSize + 20);
    const FillRule rule = seed % 8 < 4 ? FillRule::kNonZero : FillRule::kEvenOdd;
    const Drawing fill = Drawing::fill(make_shared_path(make_path(polygon, true)), {}, rule);
    std::vector<Placed> children{{fill}};
    std::vector<Polygon> polygons{polygon};
    if (is_instanced) {
      const Point2 offset = make_random_point(random, 45, 60);
      children.push_back({fill, Transform::translation(offset.x, offset.y)});
      for (Point2& point : polygons.emplace_back(polygon)) point = point + offset;
    }
    const CoverageError error = measure_error(render(Drawing::group(children), kOverlapSize, kOverlapSize),
                                              supersample(polygons, rule, kOverlapSize));
    EXPECT_LE(error.mean, 20) << seed;
    EXPECT_LE(error.max, 100) << seed;
  }
}

TEST_P(Overlap, OftenInstancedPathsMatchSingleUse) {
  const Polygon square{{0.3, 0.3}, {9.3, 0.3}, {9.3, 9.3}, {0.3, 9.3}};
  const auto make_inner = [&](double scale, Point2 offset, bool is_reversed) {
    Polygon inner;
    for (const Point2 point : square) inner.push_back((point - square[0]) * scale + offset);
    if (is_reversed) std::ranges::reverse(inner);
    return inner;
  };
  // A hole, a nested copy, an overlapping copy, an adjacent reversed copy, and a figure eight through a vertex.
  const std::vector<std::vector<Polygon>> shapes{{square, make_inner(0.5, {0.6, 0.6}, true)},
                                                 {square, make_inner(0.5, {0.6, 0.6}, false)},
                                                 {square, make_inner(0.5, {7.4, 0.3}, false)},
                                                 {square, make_inner(0.3, {9.5, 0.3}, true)},
                                                 {{{0, 0}, {5.5, 4.5}, {9, 9}, {9, 0}, {5.5, 4.5}, {0, 9}}}};
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    const auto path = make_shared_path(make_closed_path(shapes[index]));
    const Snapshot expected = render(Drawing::fill(path, {}), 16, 16);
    std::vector<Placed> uses(20, {Drawing::fill(path, {}), Transform::translation(100, 0)});
    uses[0].transform = {};
    EXPECT_LE(compute_max_difference(render(Drawing::group(uses), 16, 16), expected), 1) << index;
  }
}

TEST_P(Overlap, NoisyPolylineStrokesMatchSupersampling) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    Random random(seed);
    const Stroke stroke{make_random_real(random, 0.9, 3), Stroke::Join::kRound, Stroke::Cap::kRound};
    Polygon polyline;
    for (double x = -5; x < kOverlapSize + 5; x += make_random_real(random, 0.05, 0.3 + seed * 0.3))
      polyline.push_back({x, 64 + 30 * std::sin(x / 20) + make_random_real(random, -9, 9)});
    const CoverageError error = measure_error(
        render(Drawing::stroke(make_shared_path(make_path(polyline, false)), {}, stroke), kOverlapSize, kOverlapSize),
        supersample(make_stroke_polygons(polyline, false, stroke), FillRule::kNonZero, kOverlapSize));
    EXPECT_LE(error.mean, 6) << seed;
    EXPECT_LE(error.max, 64) << seed;
  }
}

TEST_P(Overlap, ConvexPathNarrowerThanItsStrokeHasOneEdge) {
  for (const double height : {0.0, 0.25}) {
    const Snapshot image =
        render(Drawing::stroke(make_shared_path(Path::rectangle({4, 8.25, 28, 8.25 + height})), {}, {2}), 32, 16);
    EXPECT_NEAR(image.get_pixel(16, 9).alpha, 255 * (0.25 + height), 20) << height;
  }
}

TEST_P(Overlap, CrispTrianglesCoverEachPixelOnce) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    std::vector<Placed> children;
    for (const Polygon& triangle : make_random_triangulation(seed))
      children.push_back({Drawing::fill(make_shared_path(make_path(triangle, true)), {Color{0, 0, 0, 0.4F}},
                                        FillRule::kNonZero, Edges::kCrisp)});
    EXPECT_EQ(compute_max_error(render(Drawing::group(children), kOverlapSize, kOverlapSize),
                                [](double, double) { return make_pixel(0, 0, 0, 0.4); }),
              0)
        << seed;
  }
}

TEST_P(Overlap, CrispPolygonsSamplePixelCenters) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    Random random(seed);
    Polygon polygon(12);
    for (Point2& point : polygon) point = make_random_point(random, -20, kOverlapSize + 20);
    const FillRule rule = seed % 2 == 0 ? FillRule::kNonZero : FillRule::kEvenOdd;
    const Snapshot image = render(Drawing::fill(make_shared_path(make_path(polygon, true)), {}, rule, Edges::kCrisp),
                                  kOverlapSize, kOverlapSize);
    const auto compute_expected = [&](double x, double y) {
      int winding = 0;
      for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Point2 a = polygon[i] - Point2{x, y}, b = polygon[(i + 1) % polygon.size()] - Point2{x, y};
        const double side = a.x * b.y - a.y * b.x;
        // Either value is right for a center that is almost on an edge.
        if (std::abs(side) < 0.03 * std::hypot(a.x - b.x, a.y - b.y))
          return image.get_pixel(static_cast<int>(x), static_cast<int>(y));
        if ((a.y <= 0) != (b.y <= 0) && (side > 0) == (a.y <= 0)) winding += side > 0 ? 1 : -1;
      }
      return make_pixel(0, 0, 0, (rule == FillRule::kNonZero ? winding : winding % 2) != 0 ? 1 : 0);
    };
    EXPECT_EQ(compute_max_error(image, compute_expected), 0) << seed;
  }
}

TEST_P(Overlap, ArcsAreWithinAnEighthPixelAtAnyRadius) {
  for (unsigned seed = 0; seed < 36; ++seed) {
    Random random(seed);
    // An arc of the unit circle, which `to_pixels` scales and shears so that the image's center is on it.
    const double radius = std::pow(10, make_random_real(random, 2.5, 9));
    const double angle = make_random_real(random, 0.2, 0.8) * 1.5 * std::numbers::pi;
    const Point2 normal{std::cos(angle), std::sin(angle)};
    const bool is_stroke = seed % 3 == 0;
    const Transform to_pixels = Transform::translation(32, 32) *
                                Transform{radius, 0, is_stroke ? 0 : radius / 2, radius} *
                                Transform::translation(-normal.x, -normal.y);
    Path path = Path::ellipse({}, {1, 1});
    if (seed % 2 == 1) path = Path().append(Path().move_to({1, 0}).arc_to({1, 1}, 0, true, true, {0.6, -0.8}));
    const Drawing drawing = is_stroke ? Drawing::stroke(make_shared_path(path), {}, {20 / radius})
                                      : Drawing::fill(make_shared_path(path), {});

    Polygon outline;
    for (int step = -64; step <= 64; ++step) {
      const double step_angle = angle + step * 2 / radius;
      outline.push_back(to_pixels({std::cos(step_angle), std::sin(step_angle)}));
    }
    std::vector<Polygon> polygons = make_stroke_polygons(outline, false, {20});
    if (!is_stroke) {
      outline.push_back(to_pixels(normal * (1 - 300 / radius)));
      polygons = {outline};
    }
    const Snapshot image = render(drawing.transformed(to_pixels), 64, 64);
    EXPECT_LE(measure_error(image, supersample(polygons, FillRule::kNonZero, 64)).max, 255 / 8.0 * std::numbers::sqrt2)
        << seed;
  }
}

KERF_TEST_ON_EACH_DEVICE(Overlap);

}  // namespace
}  // namespace kerf::testing
