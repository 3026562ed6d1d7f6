// Tests quadtree culling and tracing against the reference ray caster and against rendering without culling.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "common/devices.h"
#include "solid/reference.h"
#include "solid/solids.h"

namespace kerf::testing {
namespace {

class Quadtree : public DeviceTest {
 protected:
  /// Returns the number of pixels in which `tuning` changes the depth of `tree`.
  int count_depth_changes(const SolidPtr& tree, const Camera& camera, const Tuning& tuning) {
    constexpr int kSize = 300;
    Renderer renderers[2] = {make_renderer(), make_renderer(tuning)};
    for (Renderer& renderer : renderers) {
      renderer.set_solid(Solid(tree));
      renderer.draw(camera, {.width = kSize, .height = kSize, .samples = 1, .depth = true});
    }
    const Frame frames[2] = {renderers[0].read(), renderers[1].read()};
    int change_count = 0;
    for (int y = 0; y < kSize; ++y) {
      for (int x = 0; x < kSize; ++x) {
        change_count += frames[0].depth.at(x, y) == frames[1].depth.at(x, y) ? 0 : 1;
        hit_count += std::isfinite(frames[0].depth.at(x, y)) ? 1 : 0;
      }
    }
    return change_count;
  }

  int hit_count = 0;
};

TEST_P(Quadtree, MatchesRayCasterOnRandomTrees) {
  Renderer renderer = make_renderer();
  for (unsigned seed = 0; seed < 120 * get_case_multiplier(); ++seed) {
    RandomSolids random(seed);
    const SolidPtr solid = random.make_tree(static_cast<int>(1 + seed % 24));
    EXPECT_TRUE(matches_ray_caster(renderer, solid, random.make_camera(), 301, 270, 97, hit_count)) << "seed " << seed;
  }
  EXPECT_GT(hit_count, 20000);
}

TEST_P(Quadtree, MatchesRayCasterForEachStopSizeAndSlotCount) {
  unsigned seed = 100000;
  for (int stop_size = 1; stop_size <= 128; stop_size *= 2) {
    for (int slots = 1; slots <= 3; ++slots) {
      for (int splits = 1; splits <= 3; ++splits) {
        Renderer renderer = make_renderer({.stop_size = stop_size,
                                           .slots = slots,
                                           .splits_per_pass = splits,
                                           .subgroup_width = slots == 2 ? 64 : 32});
        for (unsigned iteration = 0; iteration < get_case_multiplier(); ++iteration) {
          RandomSolids random(++seed);
          const SolidPtr solid = make_union({random.make_tree(7), random.make_tree(9)});
          EXPECT_TRUE(matches_ray_caster(renderer, solid, random.make_camera(), 267, 75, 29, hit_count))
              << "seed " << seed << ", stop_size " << stop_size << ", " << slots << " slots, " << splits << " splits";
        }
      }
    }
  }
  EXPECT_GT(hit_count, 10000);
}

TEST_P(Quadtree, CullingPreservesImage) {
  Renderer culling_renderer = make_renderer();
  Renderer unculled_renderer =
      make_renderer({.stop_size = 128, .traversal = false, .erasure = false, .occlusion = false});
  for (unsigned seed = 0; seed < 12 * get_case_multiplier(); ++seed) {
    RandomSolids random(200000 + seed);
    const Solid solid(make_union({apply_color({1, 0, 0}, random.make_tree(10)),
                                  apply_color({0, 0, 1, 0.5F}, random.make_tree(6)), random.make_tree(10)}));
    const Camera camera = random.make_camera();
    for (Renderer* renderer : {&culling_renderer, &unculled_renderer}) {
      renderer->set_solid(solid);
      renderer->draw(camera, {.width = 280, .height = 150, .samples = 5});
    }
    const Frame culled_frame = culling_renderer.read();
    const Frame unculled_frame = unculled_renderer.read();
    int mismatch_count = 0;
    for (int y = 0; y < culled_frame.color.height; ++y) {
      for (int x = 0; x < culled_frame.color.width; ++x)
        mismatch_count += culled_frame.color.at(x, y) == unculled_frame.color.at(x, y) ? 0 : 1;
    }
    // The only brush in a tile skips the coincident-face test, which can move its silhouette by the tolerance.
    EXPECT_LE(mismatch_count, 20) << "seed " << seed;
  }
}

// Far from the origin the six-digit tolerance is a large part of a pixel, so many rays pass an edge within it.
constexpr Camera kDistantCamera{.target = {303, 0, 0}, .distance = 25};
constexpr Tuning kPerPixelTuning{.stop_size = 1, .slots = 1};

TEST_P(Quadtree, TuningPreservesDepthsOfGrazedBrushes) {
  const std::vector<Box> boxes{{{300, -3, -3}, {306, 0, 3}}, {{300, 1, -3}, {306, 3, 3}}};
  for (const SolidPtr& minuend : {make_box({300, -3, -3}, {306, 3, 3}), make_box_mesh(boxes)}) {
    std::vector<SolidPtr> operands{minuend};
    for (int i = 0; i < 6; ++i) operands.push_back(make_cylinder({300.5 + i, i - 2.5, 3.0 - i}, 0.5, i + 1, 6));
    const SolidPtr tree = apply_source_error({.arguments = kSixDigitError}, make_difference(operands));
    EXPECT_EQ(count_depth_changes(tree, kDistantCamera, kPerPixelTuning), 0);
  }
  EXPECT_GT(hit_count, 20000);
}

TEST_P(Quadtree, TuningPreservesDepthsOfNestedUnions) {
  std::vector<SolidPtr> operands{make_sphere({303, 0, 0}, 4, 16)};
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<SolidPtr> slabs;
    for (int i = 0; i < 20; ++i) {
      Box slab{Vec3(-5), Vec3(5)};
      slab.low[axis] = 0.4 * i - 4;
      slab.high[axis] = slab.low[axis] + 0.27;
      slabs.push_back(make_box(slab.low + Vec3(303, 0, 0), slab.high + Vec3(303, 0, 0)));
    }
    operands.push_back(make_union(slabs));
  }
  const SolidPtr tree = apply_source_error({.arguments = kSixDigitError}, make_intersection(operands));
  EXPECT_EQ(count_depth_changes(tree, kDistantCamera, kPerPixelTuning), 0);
  EXPECT_GT(hit_count, 10000);
}

TEST_P(Quadtree, BoundingQuadricsPreserveDepthsAmongThinShells) {
  RandomSolids random(1);
  std::vector<SolidPtr> operands{make_box(Vec3(-2), Vec3(2))};
  for (int i = 0; i < 150; ++i) {
    const Vec3 center = random.generate_point(1.5);
    const double radius = 1.5 + i * 0.005;
    operands.push_back(make_difference({make_sphere(center, radius, 12), make_sphere(center, radius - 0.01, 12)}));
  }
  // The factors of a tile that is larger than a block have no bounds.
  EXPECT_EQ(count_depth_changes(make_difference(operands), {.distance = 20}, {.stop_size = 16}), 0);
  EXPECT_GT(hit_count, 10000);
}

TEST_P(Quadtree, OpenMeshDoesNotTriggerEyeInsideDetection) {
  Shape open_shape = *std::get<ShapePtr>(make_box_mesh({{{-2, -2, -2}, {2, 2, 2}}})->content);
  std::erase_if(open_shape.mesh.triangles, [&](const Triangle& triangle) {
    return std::ranges::all_of(
        triangle, [&](std::uint32_t vertex_index) { return open_shape.mesh.vertices[vertex_index].z > 0; });
  });
  const SolidPtr difference = make_difference({make_solid(std::make_shared<const Shape>(open_shape)),
                                               make_box({1, 1, 1}, {3, 3, 3}), make_box({-1, -1, -3}, {1, 1, -1})});
  Renderer renderer = make_renderer();
  renderer.set_solid(Solid(make_union({difference, make_box({-50, -50, -4}, {50, 50, -3})})));
  renderer.draw({.rotation = {0, 0, 0}, .distance = 40}, {.width = 64, .height = 64, .depth = true});
  EXPECT_NEAR(renderer.read().depth.at(0, 0), 43, 1e-3);
}

TEST_P(Quadtree, TracesMeshesThatExtendFarBehindTheEye) {
  Renderer renderer = make_renderer();
  std::vector<Box> rods;
  for (int y = -2; y <= 2; ++y) {
    for (int x = -2; x <= 2; ++x) rods.push_back({{x - 0.3, y - 0.3, -5000}, {x + 0.3, y + 0.3, 5000}});
  }
  const SolidPtr solid = make_difference({make_box(Vec3(-3), Vec3(3)), make_box_mesh(rods)});
  for (const double tilt : {0.0, 8.0, 55.0}) {
    EXPECT_TRUE(
        matches_ray_caster(renderer, solid, {.rotation = {tilt, 0, 25}, .distance = 20}, 200, 200, 17, hit_count))
        << "tilt " << tilt;
  }
  EXPECT_GT(hit_count, 3000);
}

TEST_P(Quadtree, AdjacentProductsHaveNoSeam) {
  std::vector<SolidPtr> adjacent_boxes;
  for (int i = -20; i < 20; ++i) adjacent_boxes.push_back(make_box({i, -20, -2}, {i + 1, 20, 1}));
  Renderer renderer = make_renderer();
  renderer.set_solid(Solid(make_difference({make_union(adjacent_boxes), make_box({-30, -30, 0}, {30, 30, 2})})));
  for (const double azimuth_degrees : {20, 65, 130, 290}) {
    renderer.draw({.rotation = {40, 0, azimuth_degrees}, .distance = 40}, {.width = 600, .height = 600, .samples = 1});
    const ImageView<Pixel> image = renderer.read().color;
    int mismatch_count = 0;
    for (int y = 0; y < image.height; ++y) {
      for (int x = 0; x < image.width; ++x) mismatch_count += image.at(x, y) == image.at(0, 0) ? 0 : 1;
    }
    EXPECT_EQ(mismatch_count, 0) << azimuth_degrees;
  }
}

TEST_P(Quadtree, RendersTreesWithExponentialNormalForm) {
  std::vector<SolidPtr> shells{make_box(Vec3(-3), Vec3(3))};
  std::vector<SolidPtr> combs[3];
  for (int i = 0; i < 24; ++i) {
    const Vec3 center(0.11 * i - 1, 0.07 * i, -0.05 * i);
    shells.push_back(make_difference({make_sphere(center, 3 + 0.02 * i, 6), make_sphere(center, 2.9 + 0.02 * i, 6)}));
    for (int axis = 0; axis < 3; ++axis) {
      Box tooth{Vec3(-3), Vec3(3)};
      tooth.low[axis] += 0.25 * i;
      tooth.high[axis] = tooth.low[axis] + 0.17;
      combs[axis].push_back(
          make_difference({make_box(tooth.low, tooth.high), make_cylinder({0.1 * i, 0, -4}, 1, 8, 5)}));
    }
  }
  Renderer renderer = make_renderer();
  for (const SolidPtr& solid : {make_difference(shells), make_intersection({make_union(combs[0]), make_union(combs[1]),
                                                                            make_union(combs[2])})}) {
    EXPECT_TRUE(matches_ray_caster(renderer, solid, {.distance = 25}, 300, 280, 61, hit_count));
  }
  EXPECT_GT(hit_count, 600);
}

TEST_P(Quadtree, TracesLayersThinnerThanDepthBoundError) {
  std::vector<SolidPtr> fins[2];
  for (int i = -150; i < 150; ++i) {
    fins[0].push_back(make_box({0.02 * i, -3, -3}, {0.02 * i + 0.012, 3, 3}));
    fins[1].push_back(make_box({-3, -3, 0.02 * i}, {3, 3, 0.02 * i + (i > 100 ? 0.0007 : 0.012)}));
  }
  Renderer renderer = make_renderer();
  const SolidPtr solid =
      make_difference({make_intersection({make_sphere(Vec3(0), 3, 12), make_union(fins[1])}), make_union(fins[0])});
  EXPECT_TRUE(matches_ray_caster(renderer, solid, {.distance = 18}, 130, 120, 23, hit_count));
  EXPECT_GT(hit_count, 250);
}

TEST_P(Quadtree, RendersDeepChainOfUnionsAndDifferences) {
  RandomSolids random(5);
  SolidPtr solid = make_box(Vec3(-3), Vec3(3));
  for (int i = 0; i < 400; ++i) {
    const Point position = random.make_camera().target;
    const SolidPtr sphere = make_sphere(3.0 * Vec3(position[0], position[1], position[2]), 0.8, 5);
    solid = i % 2 == 0 ? make_difference({solid, sphere}) : make_union({solid, sphere});
  }
  Renderer renderer = make_renderer();
  EXPECT_TRUE(matches_ray_caster(renderer, solid, {.distance = 30}, 280, 270, 151, hit_count));
  EXPECT_GT(hit_count, 150);
}

TEST_P(Quadtree, DistinguishesMoreThan65536ProductsInOneTile) {
  // The first and last products have the same 16-bit tag, and occlude all the products between them.
  std::vector<SolidPtr> operands{make_box({-2, -2, 1}, {1, 2, 2})};
  for (int i = 0; i < 65535; ++i) {
    const Vec3 low(i % 256 / 256.0 - 0.5, (i >> 8) / 256.0 - 0.5, 0);
    operands.push_back(make_box(low, low + 0.003));
  }
  operands.push_back(make_box({-1, -2, 1.5}, {2, 2, 2}));
  Renderer renderer = make_renderer();
  renderer.set_solid(Solid(make_union(operands)));
  renderer.draw({.rotation = {0, 0, 0}, .distance = 10, .projection = Projection::kOrthographic},
                {.width = 200, .height = 200, .samples = 1, .depth = true});
  const Frame frame = renderer.read();
  for (int x = 0; x < 200; ++x) EXPECT_NEAR(frame.depth.at(x, 100), 8, 1e-4) << x;
}

TEST_P(Quadtree, GrowsBuffersOnOverflow) {
  std::vector<SolidPtr> layers(300);
  for (int i = 0; i < 300; ++i) layers[i] = make_box({-9, -9, 0.01 * i}, {9, 9, 0.01 * i + 0.005});
  Renderer renderer = make_renderer({.occlusion = false});
  EXPECT_TRUE(matches_ray_caster(renderer, make_union(layers), {.distance = 20}, 256, 256, 997, hit_count));
  EXPECT_GT(hit_count, 50);
}

TEST_P(Quadtree, RendersImagesOfAnySize) {
  Renderer renderer = make_renderer();
  const SolidPtr solid = make_difference({make_box(Vec3(-2), Vec3(2)), make_sphere(Vec3(1), 2, 8)});
  for (const auto& [width, height] : {std::pair{1, 1}, {7, 9}, {2311, 3}, {2, 2309}}) {
    EXPECT_TRUE(matches_ray_caster(renderer, solid, {.distance = 12}, width, height, 1, hit_count))
        << width << " x " << height;
  }
}

KERF_TEST_ON_EACH_DEVICE(Quadtree);

}  // namespace
}  // namespace kerf::testing
