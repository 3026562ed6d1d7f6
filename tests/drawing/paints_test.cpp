#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "drawing/drawing_fixture.h"

namespace kerf::testing {
namespace {

using Paints = DrawingTest;

Pixel evaluate_gradient(const Gradient& gradient, double t) {
  if (gradient.spread == Gradient::Spread::kReflect) t = std::abs(std::remainder(t, 2));
  if (gradient.spread == Gradient::Spread::kRepeat) t -= std::floor(t);
  std::size_t next = 1;
  while (next + 1 < gradient.stops.size() && gradient.stops[next].offset < t) ++next;
  const auto& [from, a] = gradient.stops[next - 1];
  const auto& [to, b] = gradient.stops[next];
  const auto interpolate = [weight = std::clamp((t - from) / (to - from), 0.0, 1.0)](float p, float q) {
    return p + (q - p) * weight;
  };
  const double alpha = interpolate(a.alpha, b.alpha);
  return make_pixel(interpolate(a.red, b.red) * alpha, interpolate(a.green, b.green) * alpha,
                    interpolate(a.blue, b.blue) * alpha, alpha);
}

/// Returns the gradient's parameter at `point`, by bisection. The end circle must contain the start circle.
double solve_radial_parameter(const Gradient& gradient, Point2 point) {
  double low = -1;
  double high = 100;
  for (int step = 0; step < 40; ++step) {
    const double t = (low + high) / 2;
    const Point2 offset = point - gradient.start - (gradient.end - gradient.start) * t;
    (std::hypot(offset.x, offset.y) > std::lerp(gradient.radii->first, gradient.radii->second, t) ? low : high) = t;
  }
  return low;
}

TEST_P(Paints, GradientsMatchStopsAndSpreadMode) {
  for (unsigned seed = 0; seed < 18; ++seed) {
    Random random(seed);
    Gradient gradient{make_random_point(random, 20, 40),
                      make_random_point(random, 50, 60),
                      {},
                      {},
                      static_cast<Gradient::Spread>(seed % 3)};
    // The first and last colors are equal, so a repeating gradient has no discontinuity that rounding could move.
    for (const float offset : {0.1F, 0.3F, 0.35F, 0.8F}) gradient.stops.push_back({offset, make_random_color(random)});
    gradient.stops.push_back({0.95F, gradient.stops[0].color});
    if (seed % 2 == 1) gradient.radii = {0, 70};
    if (seed % 4 == 1) gradient = {gradient.start, gradient.start, {{9, 40}}, gradient.stops, gradient.spread};
    const Transform transform{1.2, 0.3, -0.2, 0.7, 5, -3};
    const Snapshot image = render(make_box({0, 0, 90, 90}, {std::make_shared<Gradient>(gradient), transform}), 90, 90);
    const auto expected = [&](double x, double y) {
      const Point2 p = transform.inverse()({x, y});
      const Point2 axis = gradient.end - gradient.start;
      const Point2 from = p - gradient.start;
      return evaluate_gradient(
          gradient, gradient.radii ? solve_radial_parameter(gradient, p)
                                   : (from.x * axis.x + from.y * axis.y) / (axis.x * axis.x + axis.y * axis.y));
    };
    EXPECT_LE(compute_max_error(image, expected), 1) << seed;
  }
}

TEST_P(Paints, HardStopIsSharp) {
  const Gradient gradient{{0, 0}, {4000, 0}, {}, {{0.01F, {1, 0, 0}}, {0.01F, {0, 0, 1}}}};
  const Snapshot image = render(make_box({0, 0, 4000, 4}, {std::make_shared<Gradient>(gradient)}), 64, 4);
  EXPECT_EQ(compute_max_error(
                image, [](double x, double) { return x < 40 ? make_pixel(1, 0, 0, 1) : make_pixel(0, 0, 1, 1); }),
            0);
}

TEST_P(Paints, PatternMatchesExplicitTilesAtAnyZoom) {
  const Drawing tile_content =
      Drawing::group({{make_box({1, 2, 7, 6}, {Color{1, 0, 0}})}, {make_box({5, 4, 11, 10}, {Color{0, 0, 1, 0.5F}})}});
  std::vector<Placed> tiles;
  for (int row = -3; row < 17; ++row) {
    for (int column = -3; column < 17; ++column)
      tiles.push_back({tile_content, Transform::translation(column * 10, row * 8)});
  }
  const Drawing patterned =
      make_box({-99, -99, 999, 999}, {std::make_shared<Pattern>(Pattern{tile_content, {1, 2, 11, 10}})});
  for (const double zoom : {1.0, 3.0, 64.0, 1e7}) {
    const Viewport viewport{{21 - 30 / zoom, 18 - 20 / zoom}, {zoom, zoom}};
    EXPECT_LE(
        compute_max_difference(render(patterned, 100, 80, viewport), render(Drawing::group(tiles), 100, 80, viewport)),
        1)
        << zoom;
  }
}

TEST_P(Paints, PixelatedBitmapIsExactWhenMagnifiedAndAveragedWhenMinified) {
  auto checkerboard = std::make_shared<Bitmap>(Bitmap{301, 203});
  for (int i = 0; i < 301 * 203; ++i) checkerboard->pixels.push_back(make_pixel(i % 2, 0, 0, 1));
  const auto make_checkerboard = [](int size) {
    return [size](double x, double y) {
      return make_pixel((static_cast<int>(x / size) + static_cast<int>(y / size)) % 2, 0, 0, 1);
    };
  };
  const Drawing drawing = make_box({0, 0, 301, 203}, {.source = checkerboard, .pixelated = true});
  EXPECT_EQ(compute_max_error(render(drawing, 70, 70), make_checkerboard(1)), 0);
  EXPECT_EQ(compute_max_error(render(drawing, 70, 70, {{}, {5, 5}}), make_checkerboard(5)), 0);
  for (const Point2 scale : {Point2{0.13, 0.13}, {0.3, 0.3}, {1, 0.11}}) {
    EXPECT_LE(compute_max_error(render(drawing, 20, 20, {{}, scale}),
                                [](double, double) { return make_pixel(0.5, 0, 0, 1); }),
              4);
  }
}

KERF_TEST_ON_EACH_DEVICE(Paints);

}  // namespace
}  // namespace kerf::testing
