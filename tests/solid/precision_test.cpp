// Tests that the coincidence tolerance follows each leaf's source: thin walls are solid, and flush cuts are clean.
#include <cmath>
#include <optional>
#include <vector>

#include <glm/ext/matrix_transform.hpp>

#include "common/devices.h"
#include "math/points.h"
#include "solid/reference.h"
#include "solid/solids.h"

namespace kerf::testing {
namespace {

/// Where a face is almost parallel to a displacement, the wall is thinner than single precision resolves.
constexpr double kMinThickness = 1e-4;

class Precision : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (!IsSkipped()) renderer = make_renderer();
  }

  /// Returns the z coordinate of the surface that is visible from above at (`x`, 0).
  double measure_height(const SolidPtr& solid, double x) {
    renderer->set_solid(Solid(solid));
    renderer->draw({{x, 0, 0}, {0, 0, 0}, 100, 22.5, Projection::kOrthographic},
                   {.width = 9, .height = 9, .depth = true});
    return 100 - renderer->read().depth.at(4, 4);
  }

  std::optional<Renderer> renderer;
  int hit_count = 0;
};

TEST_P(Precision, ThinWalledRandomTreesMatchRayCasterAtAnyOffset) {
  for (unsigned seed = 0; seed < 60 * get_case_multiplier(); ++seed) {
    RandomSolids random(400000 + seed);
    // The offset is applied to each operand, so it does not cancel in their Boolean.
    const Vec3 offset = random.generate_point(1) * std::pow(10.0, seed % 7);
    const auto translate = [&](const Vec3& translation, const SolidPtr& solid) {
      return apply_transform({.translation = offset + translation}, solid);
    };
    // A solid minus a displaced copy is a wall on half of its faces. The displacement has no y component, so the cut is
    // flush with some others.
    const SolidPtr tree = random.make_tree(static_cast<int>(1 + seed % 5));
    const double thickness = seed % 2 == 0 ? 1e-2 : 2e-3;
    const SolidPtr walls =
        make_difference({translate(Vec3(0), tree), translate(Vec3(thickness, 0, -0.7 * thickness), tree)});
    Camera camera = random.make_camera();
    camera.target = to_point(to_vec3(camera.target) + offset);
    EXPECT_TRUE(matches_ray_caster(*renderer, make_union({walls, translate(Vec3(0), random.make_tree(3))}), camera, 160,
                                   120, 41, hit_count, kMinThickness))
        << "seed " << seed;
  }
  EXPECT_GT(hit_count, 5000);
}

TEST_P(Precision, CloseUpOfLongThinWalledDuctMatchesRayCaster) {
  for (unsigned seed = 0; seed < 40 * get_case_multiplier(); ++seed) {
    RandomSolids random(500000 + seed);
    const double length = std::pow(10.0, 2 + seed % 5);
    const Affine rotation{glm::dmat3(glm::rotate(glm::dmat4(1), 0.7 * (seed % 3), random.generate_point(1)))};
    const auto make_tube = [&](double radius, double height) {
      return seed % 2 == 0 ? make_cylinder(Vec3(0), radius, height, 12)
                           : make_box({-radius, -radius, 0}, {radius, radius, height});
    };
    // The far end has a thin cap, and a window whose cutter is flush with it.
    const SolidPtr duct = make_difference(
        {make_tube(2, length), make_tube(1.995, length - 0.005), make_box({0.5, -1, length - 1}, {3, 1, length})});
    Camera camera = random.make_camera();
    camera.target = to_point(to_vec3(camera.target) + rotation({0, 0, length}));
    EXPECT_TRUE(matches_ray_caster(*renderer, apply_transform(rotation, duct), camera, 160, 120, 17, hit_count, 2e-3))
        << "seed " << seed;
  }
  EXPECT_GT(hit_count, 10000);
}

TEST_P(Precision, OnlyRoundedSourcesLoseAWallAsThinAsTheirRounding) {
  const SolidPtr block = make_box({7990, -10, 0}, {8010, 10, 5});
  const auto make_cutter = [](double gap) { return make_box({7995, -5, 1}, {8005, 5, 5 - gap}); };
  const SourceError text_mesh{.vertices = kSixDigitError};
  EXPECT_NEAR(measure_height(make_difference({block, make_cutter(0.001)}), 8000), 5, 1e-3);
  EXPECT_NEAR(
      measure_height(apply_source_error({.arguments = kSixDigitError}, make_difference({block, make_cutter(0.001)})),
                     8000),
      1, 1e-3);

  // A mesh's error follows its own coordinates, and applies from the exact operand's side too.
  const SolidPtr mesh_cutter = make_box_mesh({{{7995, -5, 1}, {8005, 5, 4.999}}});
  const auto cut_at_origin = [&](const SourceError& error) {
    const Affine to_origin{.translation = {-8000, 0, 0}};
    return make_difference(
        {apply_transform(to_origin, block), apply_transform(to_origin, apply_source_error(error, mesh_cutter))});
  };
  EXPECT_NEAR(measure_height(cut_at_origin(text_mesh), 0), 1, 1e-3);
  EXPECT_NEAR(measure_height(cut_at_origin({.vertices = kSinglePrecisionError}), 0), 5, 1e-3);
}

KERF_TEST_ON_EACH_DEVICE(Precision);

}  // namespace
}  // namespace kerf::testing
