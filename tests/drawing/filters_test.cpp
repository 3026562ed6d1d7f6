#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <utility>
#include <vector>

#include "drawing/drawing_fixture.h"
#include "kerf/filter.h"

namespace kerf::testing {
namespace {

using namespace effect;

constexpr Rectangle kLargeRegion{-1e5, -1e5, 1e5, 1e5};
constexpr int kSource = FilterStep::kSource;

template <class Effect>
FilterStep make_step(Effect effect, std::vector<int> inputs = {kSource}, bool linear = false,
                     const Rectangle& region = kLargeRegion) {
  return {std::move(effect), std::move(inputs), region, linear};
}

Drawing apply_filter(const Drawing& drawing, std::vector<FilterStep> steps, const Rectangle& region = kLargeRegion) {
  return drawing.layered({.filter = std::make_shared<Filter>(Filter{region, std::move(steps)})});
}

Drawing make_random_drawing() {
  Random random(5);
  std::vector<Placed> boxes;
  boxes.reserve(40);
  for (int i = 0; i < 40; ++i)
    boxes.push_back({make_box(Rectangle::at(make_random_real(random, 0, 80), make_random_real(random, 0, 80),
                                            make_random_real(random, 2, 30), make_random_real(random, 2, 30)),
                              {make_random_color(random)})});
  return Drawing::group(boxes);
}

using Filters = DrawingTest;

TEST_P(Filters, BlurredBoxMatchesProductOfErrorFunctions) {
  for (const Point2 deviation : {Point2{1.5, 1.5}, {4.9, 4.9}, {5.1, 5.1}, {23, 23}, {40, 0}, {3, 17}, {900, 900}}) {
    const Rectangle rectangle{30, 41, 70 + 2 * deviation.x, 80 + 2 * std::ceil(deviation.y)};
    const auto blur_interval = [](double position, double from, double to, double sigma) {
      return (std::erf((position - from) / sigma / std::numbers::sqrt2) -
              std::erf((position - to) / sigma / std::numbers::sqrt2)) /
             2;
    };
    const auto expected = [&](double x, double y) {
      return make_pixel(0, 0, 0,
                        blur_interval(x, rectangle.left, rectangle.right, deviation.x) *
                            blur_interval(y, rectangle.top, rectangle.bottom, deviation.y));
    };
    // A final blur is upsampled by texture sampling, and a blur before another step by a filter kernel.
    EXPECT_LE(
        compute_max_error(render(apply_filter(make_box(rectangle), {make_step(Blur{deviation})}), 150, 150), expected),
        3)
        << deviation.x;
    EXPECT_LE(compute_max_error(
                  render(apply_filter(make_box(rectangle), {make_step(Transfer{}), make_step(Blur{deviation}, {0}),
                                                            make_step(Merge{}, {1})}),
                         150, 150),
                  expected),
              3)
        << deviation.x;
  }
}

TEST_P(Filters, MorphologyMatchesWindowExtremum) {
  const Snapshot source = render(make_random_drawing(), 110, 110);
  for (const auto& [radius_x, radius_y] : {std::pair(1, 1), {2, 0}, {3, 11}, {200, 1}}) {
    for (const bool dilate : {false, true}) {
      const auto expected = [&, rx = radius_x, ry = radius_y](double x, double y) {
        Pixel extremum = source.get_pixel(static_cast<int>(x), static_cast<int>(y));
        for (int row = static_cast<int>(y) - ry; row <= y + ry; ++row) {
          for (int column = std::max(static_cast<int>(x) - rx, -1); column <= std::min(x + rx, 110.0); ++column) {
            const Pixel other =
                std::min(row, column) < 0 || std::max(row, column) >= 110 ? Pixel{} : source.get_pixel(column, row);
            for (const auto channel : {&Pixel::red, &Pixel::green, &Pixel::blue, &Pixel::alpha}) {
              if ((other.*channel > extremum.*channel) == dilate) extremum.*channel = other.*channel;
            }
          }
        }
        return extremum;
      };
      EXPECT_LE(
          compute_max_error(render(apply_filter(make_random_drawing(),
                                                {make_step(Morphology{{1.0 * radius_x, 1.0 * radius_y}, dilate})}),
                                   110, 110),
                            expected),
          1);
    }
  }
}

TEST_P(Filters, ColorEffectsMatchSvgSpecification) {
  const Drawing source = make_box({0, 0, 9, 9}, {Color{0.8F, 0.4F, 0.2F}});
  const auto render_center_pixel = [&](std::vector<FilterStep> steps) {
    return render(apply_filter(source, std::move(steps), {0, 0, 9, 9}), 9, 9).get_pixel(4, 4);
  };
  const FilterStep blue = make_step(Flood{{0, 0, 1, 0.5F}}, {});
  using Operator = Composite::Operator;
  EXPECT_LE(compute_max_difference(render_center_pixel({make_step(ColorMatrix{
                                       {0, 1, 0, 0, 0, 0, 0, 1, 0, 0.3F, 1, 0, 0, 0, 0, 0, 0, 0, 0.5F, 0}})}),
                                   make_pixel(0.2, 0.25, 0.4, 0.5)),
            1);
  EXPECT_LE(compute_max_difference(
                render_center_pixel({make_step(Transfer{
                    {{{.exponent = 2}, {.table = {0, 0.5F, 0}}, {.table = {0.1F, 0.9F}, .discrete = true}, {}}}})}),
                make_pixel(0.64, 0.4, 0.1, 1)),
            1);
  EXPECT_LE(compute_max_difference(render_center_pixel({blue, make_step(Merge{}, {kSource, 0})}),
                                   make_pixel(0.4, 0.2, 0.6, 1)),
            1);
  EXPECT_LE(compute_max_difference(render_center_pixel({blue, make_step(Merge{}, {kSource, 0}, true)}),
                                   Pixel{149, 73, 190, 255}),
            1);
  EXPECT_LE(compute_max_difference(render_center_pixel({blue, make_step(Composite{Operator::kOut}, {kSource, 0})}),
                                   make_pixel(0.4, 0.2, 0.1, 0.5)),
            1);
  EXPECT_LE(compute_max_difference(
                render_center_pixel({blue, make_step(Composite{Operator::kArithmetic, {1, 0.5F, 0, 0}}, {kSource, 0})}),
                make_pixel(0.4, 0.2, 0.2, 1)),
            1);
  EXPECT_LE(compute_max_difference(render_center_pixel({blue, make_step(Blend{BlendMode::kMultiply}, {0, kSource})}),
                                   make_pixel(0.4, 0.2, 0.2, 1)),
            1);
  EXPECT_LE(
      compute_max_difference(render_center_pixel({make_step(Lighting{.position = {0, 3, 4}, .color = {1, 0.5F, 0}})}),
                             make_pixel(0.8, 0.4, 0, 1)),
      1);
  EXPECT_EQ(render_center_pixel({make_step(Merge{}, {FilterStep::kSourceAlpha})}), make_pixel(0, 0, 0, 1));
}

TEST_P(Filters, GeometricEffectsMatchSvgSpecification) {
  const auto render_filtered = [&](std::vector<FilterStep> steps) {
    return render(apply_filter(make_random_drawing(), std::move(steps)), 110, 110);
  };
  const auto render_source = [&](Point2 origin) { return render(make_random_drawing(), 110, 110, {origin}); };
  EXPECT_LE(compute_max_difference(render_filtered({make_step(Offset{{7, -3}})}), render_source({-7, 3})), 1);
  EXPECT_LE(compute_max_difference(render_filtered({make_step(Convolution{.weights = {1, 0, 0, 0, 0, 0, 0, 0, 0}})}),
                                   render_source({1, 1})),
            1);
  EXPECT_LE(compute_max_difference(render_filtered({make_step(Flood{{1, 0, 0}}, {}),
                                                    make_step(Displacement{{10, 8}, 0, 1}, {kSource, 0})}),
                                   render_source({5, -4})),
            1);
  const Snapshot source = render_source({});
  const auto expected_tiled = [&](double x, double y) {
    return source.get_pixel(20 + (static_cast<int>(x) + 13) % 33, 30 + (static_cast<int>(y) + 4) % 17);
  };
  EXPECT_LE(compute_max_error(render_filtered({make_step(Offset{}, {kSource}, false, {20, 30, 53, 47}),
                                               make_step(effect::Tile{}, {0})}),
                              expected_tiled),
            1);
}

TEST_P(Filters, CroppedViewportMatchesFullImage) {
  const Drawing drawing = apply_filter(
      make_random_drawing(),
      {make_step(Turbulence{{0.05, 0.03}, 3}, {}, true), make_step(Displacement{{6, 6}, 0, 1}, {kSource, 0}),
       make_step(Morphology{{1, 1}, true}, {1}), make_step(Blur{{0.7, 0.7}}, {2}, true),
       make_step(Lighting{Lighting::Source::kPoint, {30, 30, 40}}, {3}, true), make_step(Offset{{4, 5}}, {3}),
       make_step(Composite{Composite::Operator::kIn}, {4, 5}), make_step(Merge{}, {6, 1})},
      {-9, -9, 119, 119});
  // The full image is large enough to be filtered in bands.
  const Snapshot full_image = render(drawing, 800, 800, {{}, {8, 8}});
  const Snapshot cropped_image = render(drawing, 90, 300, {{33, 27}, {8, 8}});
  int mismatch_count = 0;
  for (int i = 0; i < 90 * 300; ++i)
    mismatch_count +=
        compute_max_difference(cropped_image.pixels[i], full_image.get_pixel(33 * 8 + i % 90, 27 * 8 + i / 90)) > 6 ? 1
                                                                                                                    : 0;
  // Displacement rounds to integer pixels, so a few ties may break differently.
  EXPECT_LE(mismatch_count, 20);
  EXPECT_GT(compute_max_difference(cropped_image, render(make_random_drawing(), 90, 300, {{33, 27}, {8, 8}})), 50);
}

TEST_P(Filters, DropShadowKeepsSourceSharpAtHighZoom) {
  const Drawing shadowed =
      apply_filter(make_box({0, 0, 10, 10}, {Color{1, 0, 0}}),
                   {make_step(Blur{{2, 2}}, {FilterStep::kSourceAlpha}), make_step(Merge{}, {0, kSource})});
  const Snapshot image = render(shadowed, 40, 8, {{10 - 20e-4, 5}, {1e4, 1e4}});
  EXPECT_LE(compute_max_error(
                image, [](double x, double) { return x < 20 ? make_pixel(1, 0, 0, 1) : make_pixel(0, 0, 0, 0.494); }),
            3);
}

TEST_P(Filters, BlurPreservesNonScalingStrokeWidth) {
  const auto render_blurred = [&](bool in_pixels) {
    const Drawing line = Drawing::stroke(make_shared_path(Path().move_to({0, 40}).line_to({90, 50})), {},
                                         {.width = 9, .in_pixels = in_pixels});
    return render(apply_filter(line, {make_step(Blur{{12, 12}})}), 90, 90);
  };
  EXPECT_LE(compute_max_difference(render_blurred(true), render_blurred(false)), 2);
}

TEST_P(Filters, ManyLargeFiltersRenderInBandsWithoutSeams) {
  const Drawing opaque_drawing =
      Drawing::group({{make_box({-9, -9, 119, 119}, {Color{1, 1, 1}})}, {make_random_drawing()}});
  const Drawing blurred_drawing = apply_filter(opaque_drawing, {make_step(Blur{{0.3, 0.3}})});
  const Viewport viewport{{}, {6, 6}};
  EXPECT_LE(
      compute_max_difference(render(Drawing::group(std::vector<Placed>(50, {blurred_drawing})), 600, 600, viewport),
                             render(blurred_drawing, 600, 600, viewport)),
      1);
}

TEST_P(Filters, ManySmallFiltersMatchSeparateRenders) {
  // They are rendered on several queues, unless there are too few for the thread count.
  constexpr int kCount = 40, kCellSize = 32;
  std::vector<Placed> cells;
  for (int i = 0; i < kCount; ++i) {
    const Drawing box = make_box(Rectangle::at(i * kCellSize + 10, 10, 12, 12), {Color{i / 40.0F, 0.5F, 0}});
    cells.push_back({apply_filter(box, {make_step(Blur{{1 + i * 0.03, 2}})},
                                  Rectangle::at(i * kCellSize, 0, kCellSize, kCellSize))});
  }
  const Snapshot image = render(Drawing::group(cells), kCount * kCellSize, kCellSize);
  for (int i = 0; i < kCount; ++i) {
    const Snapshot cell = render(Drawing::group({cells[i]}), kCellSize, kCellSize, {{1.0 * i * kCellSize, 0}});
    EXPECT_GT(cell.get_pixel(16, 16).alpha, 240);
    EXPECT_LE(compute_max_error(cell,
                                [&](double x, double y) {
                                  return image.get_pixel(i * kCellSize + static_cast<int>(x), static_cast<int>(y));
                                }),
              1)
        << i;
  }
}

TEST_P(Filters, InvalidStepsAreRejected) {
  EXPECT_THROW(apply_filter(make_random_drawing(), {make_step(Blur{}, {0})}), Error);
  EXPECT_THROW(apply_filter(make_random_drawing(), {make_step(Blend{})}), Error);
  EXPECT_THROW(apply_filter(make_random_drawing(), {make_step(Convolution{})}), Error);
}

KERF_TEST_ON_EACH_DEVICE(Filters);

}  // namespace
}  // namespace kerf::testing
