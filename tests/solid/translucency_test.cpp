// Tests translucent solids against the crossings of the reference ray caster.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "common/devices.h"
#include "solid/ray_caster.h"
#include "solid/solids.h"

namespace kerf::testing {
namespace {

constexpr int kFrameSize = 96;

struct ColoredSolid {
  Color color;
  SolidPtr solid;
};

class Translucency : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (!IsSkipped()) renderer = make_renderer();
  }

  /// Renders `scene` on black, and expects it to equal `parts`, each blended at its own boundary. Every color's
  /// channels must be exact bytes.
  void expect_blend(const SolidPtr& scene, const std::vector<ColoredSolid>& parts, const Camera& camera,
                    int pixel_stride) {
    renderer->set_solid(Solid(scene), {Color{0, 0, 0}});
    renderer->draw(camera, {.width = kFrameSize, .height = kFrameSize, .samples = 1});
    const Frame frame = renderer->read();
    std::vector<RayCaster> casters;
    casters.reserve(parts.size());
    for (const ColoredSolid& part : parts) casters.emplace_back(part.solid, camera, kFrameSize, kFrameSize);

    const auto compute_expected_color = [&](double x, double y) {
      std::vector<std::pair<RayHit, Color>> layers;
      for (std::size_t i = 0; i < parts.size(); ++i) {
        for (const RayHit& hit : casters[i].find_visible_crossings(x, y)) layers.emplace_back(hit, parts[i].color);
      }
      std::ranges::sort(layers, {}, [](const auto& layer) { return -layer.first.depth; });
      Vec3 sum(0);
      for (const auto& [hit, color] : layers) {
        const Vec3 lit = glm::min(Vec3(color.red, color.green, color.blue) * compute_brightness(hit.normal), 1.0);
        sum = glm::mix(sum, 255.0 * lit, static_cast<double>(color.alpha));
      }
      return sum;
    };
    for (int index = 0; index < kFrameSize * kFrameSize; index += pixel_stride) {
      const int x = index % kFrameSize;
      const int y = index / kFrameSize;
      const Pixel pixel = frame.color.at(x, y);
      const Vec3 actual(pixel.red, pixel.green, pixel.blue);
      covered_count += actual != Vec3(0) ? 1 : 0;
      // Close to an edge, either side is correct.
      bool is_match = false;
      for (int attempt = 0; attempt < 20 && !is_match; ++attempt) {
        const Vec2 offset = 0.001 * attempt * Vec2(std::cos(2.4 * attempt), std::sin(2.4 * attempt));
        is_match = glm::distance(compute_expected_color(x + 0.5001 + offset.x, y + 0.5002 + offset.y), actual) < 2.5;
      }
      // The order of two crossings that single precision cannot tell apart is arbitrary.
      const auto crosses_sliver = [&](const RayCaster& caster) {
        const std::vector<RayHit> hits = caster.find_visible_crossings(x + 0.5, y + 0.5);
        const auto are_close = [](const RayHit& a, const RayHit& b) { return (b.depth - a.depth) * a.cosine < 2e-5; };
        return std::ranges::adjacent_find(hits, are_close) != hits.end();
      };
      ASSERT_TRUE(is_match || std::ranges::any_of(casters, crosses_sliver))
          << "pixel " << x << ", " << y << " has red " << actual.x << ", expected "
          << compute_expected_color(x + 0.5001, y + 0.5002).x;
    }
  }

  std::optional<Renderer> renderer;
  int covered_count = 0;
};

constexpr Color kOrange{1, 0.6F, 0, 0.2F};
constexpr Color kViolet{0.4F, 0, 1, 0.4F};

TEST_P(Translucency, RandomTreesBlendOnlyAtTheBoundaryOfEachColor) {
  for (unsigned seed = 0; seed < 60 * get_case_multiplier(); ++seed) {
    SCOPED_TRACE(seed);
    RandomSolids random(300000 + seed);
    const SolidPtr first = random.make_tree(static_cast<int>(1 + seed % 20));
    const SolidPtr second = random.make_tree(4);
    // The offset keeps the faces of the two colors apart, since the reference does not order coincident ones.
    const SolidPtr other = apply_transform({.translation = {0.13, 0.21, 0.17}}, random.make_tree(5));
    expect_blend(make_union({apply_color(kOrange, first), apply_color(kViolet, other), apply_color(kOrange, second)}),
                 {{kOrange, make_union({first, second})}, {kViolet, other}}, random.make_camera(), 23);
  }
  EXPECT_GT(covered_count, 5000);
}

TEST_P(Translucency, OverlaysBlendOnlyAtTheirBoundary) {
  const SolidPtr boxes = make_union(
      {make_box({-3, -1, -1}, {1, 1, 1}), make_box({0, -1, -1}, {2, 1, 1}), make_box({2, -1, -1}, {3, 1, 2})});
  const SolidPtr distant_box = make_box(Vec3(50), Vec3(51));
  for (const auto& [modifier, color] : {std::pair{Modifier::kBackground, Color::from_rgb(0xB4B4B4)},
                                        {Modifier::kHighlight, Color::from_rgb(0xFF5151)}}) {
    expect_blend(make_union({distant_box, apply_modifier(modifier, boxes)}),
                 {{{color.red, color.green, color.blue, 128 / 255.0F}, boxes}}, {.distance = 20}, 3);
  }
  EXPECT_GT(covered_count, 1000);
}

TEST_P(Translucency, BlendsEveryLayerOfAUnionAMeshAndADifference) {
  constexpr Color kFaint{1, 1, 1, 2 / 255.0F};
  std::vector<Box> layers;
  std::vector<SolidPtr> boxes;
  std::vector<SolidPtr> block_and_slots{make_box(Vec3(-1.5), Vec3(1.5))};
  for (int i = 0; i < 101; ++i) {
    const double z = 0.04 * (i * 37 % 101) - 2;
    layers.push_back({{-2, -2, z}, {2, 2, z + 0.015}});
    boxes.push_back(make_box(layers.back().low, layers.back().high));
    block_and_slots.push_back(boxes.back());
  }
  for (const SolidPtr& solid : {make_union(boxes), make_box_mesh(layers), make_difference(block_and_slots)})
    expect_blend(apply_color(kFaint, solid), {{kFaint, solid}}, {.rotation = {25, 0, 25}, .distance = 16}, 31);
  EXPECT_GT(covered_count, 300);
}

TEST_P(Translucency, SortsInterleavedLayersOfTwoColors) {
  std::vector<ColoredSolid> parts{{{1, 0, 0, 9 / 255.0F}, nullptr}, {{0, 0, 1, 9 / 255.0F}, nullptr}};
  for (int color = 0; color < 2; ++color) {
    std::vector<SolidPtr> plates;
    for (int i = 0; i < 30; ++i) {
      // The plates are sheared, so that their order differs between the rays of a block.
      const double z = 0.11 * (i * 7 % 30) + 0.05 * color - 1.6;
      Affine shear;
      shear.linear[0].z = 0.031 * (i % 5) + 0.013 * color;
      shear.linear[1].z = 0.043 * (i % 3);
      plates.push_back(apply_transform(shear, make_box({-2 + 0.1 * i, -2, z}, {2, 2 - 0.07 * i, z + 0.03})));
    }
    parts[color].solid = make_union(plates);
  }
  expect_blend(make_union({apply_color(parts[0].color, parts[0].solid), apply_color(parts[1].color, parts[1].solid)}),
               parts, {.distance = 16}, 13);
  EXPECT_GT(covered_count, 200);
}

TEST_P(Translucency, LaterColorIsOutsideAtCoincidentFaces) {
  const SolidPtr box = make_box(Vec3(-2), Vec3(2));
  const SolidPtr taller_box = make_box({-2, -2, -2}, {2, 2, 3});
  const SolidPtr inset_box = make_box(Vec3(-2 + 1e-5), Vec3(2 - 1e-5));
  expect_blend(make_union({apply_color(kOrange, box), apply_color(kViolet, taller_box)}),
               {{kOrange, inset_box}, {kViolet, taller_box}}, {.distance = 20}, 3);
  EXPECT_GT(covered_count, 1000);
}

TEST_P(Translucency, OuterColorWithoutHueYieldsToInnerColor) {
  const SolidPtr box = make_box(Vec3(-2), Vec3(2));
  expect_blend(apply_color({-1, 0, 0, 0.8F}, apply_color(kOrange, box)), {{kOrange, box}}, {.distance = 20}, 7);
  EXPECT_GT(covered_count, 300);
}

KERF_TEST_ON_EACH_DEVICE(Translucency);

}  // namespace
}  // namespace kerf::testing
