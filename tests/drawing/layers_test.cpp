#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <vector>

#include "drawing/drawing_fixture.h"

namespace kerf::testing {
namespace {

constexpr int kImageSize = 200;

/// Premultiplied RGBA.
using ReferenceColor = std::array<double, 4>;

ReferenceColor scale_color(ReferenceColor color, double factor) {
  for (double& channel : color) channel *= factor;
  return color;
}

ReferenceColor composite_over(ReferenceColor below, const ReferenceColor& above, BlendMode mode = BlendMode::kNormal) {
  const ReferenceColor backdrop = below;
  for (int c = 0; c < 4; ++c) {
    below[c] = above[c] + backdrop[c] * (1 - above[3]);
    if (mode == BlendMode::kMultiply) below[c] += above[c] * (backdrop[c] - backdrop[3]);
  }
  return below;
}

/// A drawing, and a reference function that composites it over the color `below` at a pixel center.
struct ReferenceDrawing {
  Drawing drawing;
  std::function<ReferenceColor(double x, double y, ReferenceColor below)> composite;
};

/// The box's edges lie on multiples of 1/4 pixel, and it is often large enough to occlude full tiles.
ReferenceDrawing make_random_box(Random& random, const Color& color) {
  const auto make_coordinate = [&](int low, int range) { return low + make_random_index(random, 4 * range) / 4.0; };
  const Rectangle rectangle = Rectangle::at(make_coordinate(-60, 180), make_coordinate(-60, 180),
                                            make_coordinate(1, 260), make_coordinate(1, 260));
  return {make_box(rectangle, {color}), [=](double x, double y, ReferenceColor below) {
            const Rectangle overlap = rectangle.intersection(Rectangle::at(x - 0.5, y - 0.5, 1, 1));
            return overlap.empty()
                       ? below
                       : composite_over(below, scale_color({color.red, color.green, color.blue, 1},
                                                           color.alpha * overlap.width() * overlap.height()));
          }};
}

ReferenceDrawing make_random_tree(Random& random, int depth) {
  if (depth == 0 || make_random_index(random, 5) == 0) return make_random_box(random, make_random_color(random));
  if (make_random_index(random, 2) == 0) {
    std::vector<ReferenceDrawing> children;
    std::vector<Placed> group_children;
    for (int count = 2 + make_random_index(random, 2); count > 0; --count)
      group_children.push_back({children.emplace_back(make_random_tree(random, depth - 1)).drawing});
    return {Drawing::group(group_children), [children](double x, double y, ReferenceColor below) {
              for (const ReferenceDrawing& child : children) below = child.composite(x, y, below);
              return below;
            }};
  }
  const ReferenceDrawing content = make_random_tree(random, depth - 1);
  const ReferenceDrawing clip =
      make_random_index(random, 3) == 0 ? make_random_tree(random, 1) : make_random_box(random, {});
  const ReferenceDrawing mask = make_random_tree(random, depth / 2);
  Layer layer;
  if (make_random_index(random, 2) == 0) layer.clip = clip.drawing;
  if (make_random_index(random, 4) == 0) layer.mask = mask.drawing;
  if (make_random_index(random, 3) == 0) layer.opacity = 0.6F;
  if (make_random_index(random, 5) == 0) layer.blend = BlendMode::kMultiply;
  return {content.drawing.layered(layer), [=](double x, double y, ReferenceColor below) {
            double weight = layer.opacity * (layer.clip ? clip.composite(x, y, {})[3] : 1);
            if (layer.mask) {
              const ReferenceColor color = mask.composite(x, y, {});
              weight *= 0.2126 * color[0] + 0.7152 * color[1] + 0.0722 * color[2];
            }
            return composite_over(below, scale_color(content.composite(x, y, {}), weight), layer.blend);
          }};
}

using Layers = DrawingTest;

TEST_P(Layers, MatchRecursiveReferenceCompositor) {
  for (unsigned seed = 0; seed < 120; ++seed) {
    Random random(seed);
    const ReferenceDrawing first = make_random_tree(random, 2);
    const ReferenceDrawing second = make_random_tree(random, 4);
    const Snapshot image = render(Drawing::group({{first.drawing}, {second.drawing}}), kImageSize, kImageSize);
    int max_error = 0;
    for (int sample = 0; sample < 1500; ++sample) {
      const int x = make_random_index(random, kImageSize);
      const int y = make_random_index(random, kImageSize);
      const ReferenceColor expected_color = second.composite(x + 0.5, y + 0.5, first.composite(x + 0.5, y + 0.5, {}));
      max_error = std::max(
          max_error, compute_max_difference(image.get_pixel(x, y), make_pixel(expected_color[0], expected_color[1],
                                                                              expected_color[2], expected_color[3])));
    }
    EXPECT_LE(max_error, 1) << seed;
  }
}

TEST_P(Layers, SmallUsesOfLargeMaskMatchOneUse) {
  Random random(1);
  std::vector<Placed> mask_shapes;
  const Drawing dot = Drawing::fill(make_shared_path(Path::ellipse({}, {4, 4})), {Color{1, 1, 1}});
  for (int i = 0; i < 60; ++i) {
    const Point2 center = make_random_point(random, 0, kImageSize);
    const Drawing ring =
        Drawing::stroke(make_shared_path(Path::ellipse(center, {50, 70})), {make_random_color(random)}, {3});
    mask_shapes.push_back({i % 3 == 0 ? ring.layered({.mask = make_box({0, 30, 150, 170}, {Color{1, 1, 1}})}) : ring});
    mask_shapes.push_back({dot, Transform::translation(center.x, center.y)});
  }
  const Drawing mask = Drawing::group(mask_shapes);
  std::vector<Placed> boxes, masked_boxes;
  for (int i = 0; i < 100; ++i) {
    const Point2 corner = Point2{20.0 * (i % 10), 20 * std::floor(i / 10.0)} + make_random_point(random, 0, 3);
    boxes.push_back({make_box(Rectangle::at(corner.x, corner.y, 15, make_random_real(random, 0.2, 15)))});
    masked_boxes.push_back({boxes.back().drawing.layered({.mask = mask})});
  }
  EXPECT_LE(compute_max_difference(render(Drawing::group(masked_boxes), kImageSize, kImageSize),
                                   render(Drawing::group(boxes).layered({.mask = mask}), kImageSize, kImageSize)),
            1);
}

TEST_P(Layers, CrowdedTileMatchesSequentialCompositing) {
  // Several batches on every device, with layer commands in some of them.
  constexpr int kPixelCount = 64;
  Random random(1);
  std::vector<ReferenceColor> expected(kPixelCount, {0, 0, 0, 0});
  std::vector<Placed> shapes;
  for (int i = 0; i < 21'000; ++i) {
    // Each range of draws has pixels of its own, so that a lost batch is visible, and shares some with the next range.
    const int x = i / 350 + make_random_index(random, 4);
    const Color color = make_random_color(random);
    Drawing box =
        make_box(Rectangle::at(x % 8, std::floor(x / 8.0), 1, 1), {Color{color.red, color.green, color.blue, 0.02F}});
    if (i % 9000 == 5000) box = box.layered({.mask = make_box({0, 0, 8, 8}, {Color{1, 1, 1}})});
    shapes.push_back({box});
    expected[x] = composite_over(expected[x], scale_color({color.red, color.green, color.blue, 1}, 0.02));
  }
  for (const float opacity : {1.0F, 0.5F}) {
    const Snapshot image = render(Drawing::group(shapes).layered({.opacity = opacity}), 8, 8);
    for (int x = 0; x < kPixelCount; ++x) {
      const auto [red, green, blue, alpha] = scale_color(expected[x], opacity);
      EXPECT_LE(compute_max_difference(image.pixels[x], make_pixel(red, green, blue, alpha)), 1) << x;
    }
  }
}

TEST_P(Layers, BlendModesMatchCssSpecification) {
  // Computed from the CSS formulas, for the backdrop (0.8, 0.4, 0.2) and the source (0.2, 0.6, 1).
  const std::vector<Pixel> expected{{51, 153, 255}, {41, 61, 51},    {214, 194, 255}, {173, 122, 102},
                                    {51, 102, 51},  {204, 153, 255}, {255, 255, 255}, {0, 0, 51},
                                    {82, 133, 255}, {180, 114, 114}, {153, 51, 204},  {173, 133, 204},
                                    {65, 141, 218}, {230, 94, 26},   {44, 146, 248},  {211, 109, 58}};
  for (std::size_t mode = 0; mode < expected.size(); ++mode) {
    const Drawing above =
        make_box({0, 0, 4, 4}, {Color{0.2F, 0.6F, 1}}).layered({.blend = static_cast<BlendMode>(mode)});
    Pixel expected_pixel = expected[mode];
    expected_pixel.alpha = 255;
    EXPECT_LE(compute_max_difference(
                  render(Drawing::group({{make_box({0, 0, 4, 4}, {Color{0.8F, 0.4F, 0.2F}})}, {above}}), 4, 4)
                      .get_pixel(1, 1),
                  expected_pixel),
              1)
        << mode;
  }
}

TEST_P(Layers, NestUpToMaxDepth) {
  const Drawing dot = make_box({0, 0, 1, 1});
  Drawing nested = make_box({2, 2, 90, 90}, {Color{1, 0, 0}});
  const auto add_level = [&] { nested = Drawing::group({{dot}, {nested}}).layered({.opacity = 0.999F}); };
  for (int depth = 1; depth + 2 <= Drawing::kMaxDepth; depth += 2) add_level();
  EXPECT_NEAR(render(nested, 100, 100).get_pixel(70, 70).red, 255 * std::pow(0.999, 511), 4);
  EXPECT_THROW(add_level(), Error);
}

TEST_P(Layers, ThousandFaintShapesDoNotDrift) {
  const Drawing faint = make_box({0, 0, 3, 3}, {Color{0, 0, 0, 0.001F}});
  std::vector<Placed> shapes(1001, {faint});
  shapes[0] = {make_box({0, 0, 8, 8}, {Color{1, 1, 1}})};
  const Snapshot image = render(Drawing::group(shapes), 8, 8);
  EXPECT_NEAR(image.get_pixel(1, 1).red, 255 * std::pow(0.999, 1000), 4);
  EXPECT_EQ(image.get_pixel(5, 1), (Pixel{255, 255, 255, 255}));
}

KERF_TEST_ON_EACH_DEVICE(Layers);

}  // namespace
}  // namespace kerf::testing
