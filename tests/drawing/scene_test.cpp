#include <array>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "drawing/drawing_fixture.h"
#include "drawing/encode/drawing_scene.h"
#include "kerf/threads.h"

namespace kerf::testing {
namespace {

/// Returns new nodes about 20 units wide, with random fills, strokes, gradients, dashes and clips.
Drawing make_marker(unsigned seed) {
  Random random(seed);
  std::vector<Placed> parts;
  for (int count = 1 + make_random_index(random, 7); count > 0; --count) {
    Path path;
    path.move_to(make_random_point(random, -10, 10))
        .cubic_to(make_random_point(random, -10, 10), make_random_point(random, -10, 10),
                  make_random_point(random, -10, 10))
        .line_to(make_random_point(random, -10, 10));
    Paint paint{make_random_color(random)};
    if (make_random_index(random, 3) == 0)
      paint.source = std::make_shared<Gradient>(
          Gradient{{-5, 0}, {5, 3}, {}, {{0, make_random_color(random)}, {1, make_random_color(random)}}});
    const Stroke stroke{make_random_real(random, 0.2, 3), Stroke::Join::kRound, Stroke::Cap::kRound, 4,
                        make_random_index(random, 3) == 0 ? std::vector{3.0, 4.0} : std::vector<double>{}};
    Drawing part = make_random_index(random, 2) == 0 ? Drawing::fill(make_shared_path(path), paint, FillRule::kEvenOdd)
                                                     : Drawing::stroke(make_shared_path(path), paint, stroke);
    if (make_random_index(random, 4) == 0)
      part = part.layered({.clip = Drawing::fill(make_shared_path(Path::ellipse({1, 0}, {6, 40})), {})});
    parts.push_back({part});
  }
  return Drawing::group(parts).layered({.opacity = seed % 3 == 0 ? 0.7F : 1});
}

Drawing make_scatter_plot(unsigned seed, bool instanced) {
  Random random(seed);
  const std::vector<Drawing> markers{make_marker(seed), make_marker(seed + 100), make_marker(seed + 200)};
  std::vector<Placed> children;
  for (unsigned i = 0; i < 300; ++i) {
    const Point2 position = make_random_point(random, -20, 220);
    children.push_back(
        {instanced ? markers[i % 3] : make_marker(seed + i % 3 * 100), Transform::translation(position.x, position.y)});
  }
  return Drawing::group(children);
}

/// Where an outline overlaps itself, a rounding error may move an edge across a sample, which changes a few pixels
/// more.
void expect_equal_up_to_rounding(const Snapshot& a, const Snapshot& b) {
  int outlier_count = 0;
  for (std::size_t i = 0; i < a.pixels.size(); ++i)
    outlier_count += compute_max_difference(a.pixels[i], b.pixels[i]) > 2 ? 1 : 0;
  EXPECT_LE(outlier_count, std::ssize(a.pixels) / 500);
  EXPECT_LE(compute_max_difference(a, b), 96);
}

using DrawingScenes = DrawingTest;

TEST_P(DrawingScenes, InstancesMatchCopiesAtAnyZoom) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    const double zoom = std::array{0.3, 1.0, 2.9, 20.0}[seed % 4];
    const Viewport viewport{{7.3, 11.9}, {zoom, zoom}};
    SCOPED_TRACE(seed);
    expect_equal_up_to_rounding(render(make_scatter_plot(seed, true), 200, 170, viewport),
                                render(make_scatter_plot(seed, false), 200, 170, viewport));
  }
}

TEST_P(DrawingScenes, MatchSingleThreadAndBaselineInstructionSet) {
  Renderer baseline(DeviceChoice::kCpu, {.instruction_set = "baseline"});
  for (unsigned seed = 0; seed < 8; ++seed) {
    const Drawing drawing = make_scatter_plot(seed, seed % 2 == 0);
    const Viewport viewport{{}, {1.0 + seed, 1.0 + seed}};
    const Snapshot image = render(drawing, 300, 200, viewport);
    const ThreadLimit single_thread(1);
    EXPECT_EQ(compute_max_difference(image, render(drawing, 300, 200, viewport)), 0) << seed;
    baseline.set_drawing(drawing);
    SCOPED_TRACE(seed);
    expect_equal_up_to_rounding(image, render_snapshot(baseline, 300, 200, viewport));
  }
}

TEST_P(DrawingScenes, TranslatedGroupIsNotReencoded) {
  const Drawing static_group = make_scatter_plot(1, false);
  const Drawing moving_group = make_scatter_plot(2, false);
  const auto make_frame = [&](double x) {
    return Drawing::group({{static_group}, {moving_group, Transform::translation(x, 0)}});
  };
  DrawingScene scene(64);
  scene.add(make_frame(0));
  const std::pair initial_counts(scene.paths.segments.size(), scene.objects.size());
  scene.add(make_frame(17));
  EXPECT_EQ(std::pair(scene.paths.segments.size(), scene.objects.size()), initial_counts);

  for (int step = 0; step < 3; ++step) render(make_frame(step), 200, 200);
  Renderer new_renderer = make_renderer();
  new_renderer.set_drawing(make_frame(17));
  EXPECT_LE(compute_max_difference(render(make_frame(17), 200, 200), render_snapshot(new_renderer, 200, 200)), 1);
}

TEST_P(DrawingScenes, HundredMillionInstancesAreCulledToViewport) {
  Drawing grid = make_box({0, 0, 1, 1});
  for (int step = 2; step <= 2000; step *= 10) {
    std::vector<Placed> copies;
    for (int y = 0; y < 10; ++y) {
      for (int x = 0; x < 10; ++x) copies.push_back({grid, Transform::translation(x * step, y * step)});
    }
    grid = Drawing::group(copies);
  }
  const auto expected_grid = [](double x, double y) {
    return make_pixel(0, 0, 0, static_cast<int>(x / 4) % 2 + static_cast<int>(y / 4) % 2 == 0 ? 1 : 0);
  };
  EXPECT_EQ(compute_max_error(render(grid, 150, 150, {{1180, 776}, {4, 4}}), expected_grid), 0);
  EXPECT_THROW(render(Drawing::group(std::vector<Placed>(1000, {grid})), 8, 8), Error);
}

TEST_P(DrawingScenes, WideImageIsSplitWithoutSeams) {
  const Gradient ramp{{0, 0}, {20000, 0}, {}, {{0, {0, 0, 0}}, {1, {1, 1, 1}}}};
  const Snapshot image = render(make_box({0, 0.5, 20000, 9}, {std::make_shared<Gradient>(ramp)}), 20000, 3);
  EXPECT_LE(compute_max_error(image,
                              [](double x, double y) {
                                const double coverage = y < 1 ? 0.5 : 1;
                                return make_pixel(coverage * x / 20000, coverage * x / 20000, coverage * x / 20000,
                                                  coverage);
                              }),
            1);
}

TEST_P(DrawingScenes, NonFiniteCoordinatesRenderNothing) {
  EXPECT_TRUE(make_box({0, 0, NAN, 5}).empty());
  EXPECT_TRUE(make_box({0, 0, 5, 5}).transformed({1, 1, 1, 1}).empty());
  EXPECT_EQ(compute_max_error(render(make_box({0, 0, INFINITY, 5}), 5, 5), [](double, double) { return Pixel{}; }), 0);
  EXPECT_THROW(render(make_box({0, 0, 5, 5}), 5, 5, {{}, {0, 1}}), Error);
}

KERF_TEST_ON_EACH_DEVICE(DrawingScenes);

}  // namespace
}  // namespace kerf::testing
