// Tests the shapes whose faces the kernels compute against the same shapes with stored meshes.
#include "mesh/implicit_shapes.h"

#include <cmath>
#include <functional>

#include "common/devices.h"
#include "mesh/height_field.h"
#include "mesh/primitives.h"
#include "solid/boundary/operations.h"
#include "solid/solids.h"

namespace kerf::testing {
namespace {

/// Returns a field whose size is no multiple of a BVH leaf or node.
ShapePtr make_random_height_field(unsigned seed) {
  RandomSolids random(seed);
  HeightField field{83 + seed, 66 + seed};
  field.heights.resize(std::size_t{field.column_count} * field.row_count);
  for (double& height : field.heights) height = 3 + random.generate_point(2).x;
  return make_height_field_shape(field, 0);
}

class ImplicitShapes : public DeviceTest {
 protected:
  /// Compares the depths and colors of `make_scene(shape)` with those that the explicit form of `shape` gives.
  void expect_same_image(const ShapePtr& shape, const std::function<SolidPtr(SolidPtr)>& make_scene,
                         const Camera& camera, double depth_tolerance) {
    constexpr int kSize = 96;
    ASSERT_TRUE(shape->is_implicit());
    Frame frames[2];
    for (int i = 0; i < 2; ++i) {
      renderers_[i].set_solid(Solid(make_scene(make_solid(i == 0 ? shape : get_explicit_shape(shape)))));
      renderers_[i].draw(camera, {.width = kSize, .height = kSize, .samples = 1, .depth = true});
      frames[i] = renderers_[i].read();
    }
    int hit_count = 0, mismatch_count = 0;
    for (int y = 0; y < kSize; ++y) {
      for (int x = 0; x < kSize; ++x) {
        const float depth = frames[0].depth.at(x, y), expected_depth = frames[1].depth.at(x, y);
        hit_count += std::isfinite(expected_depth) ? 1 : 0;
        const bool has_same_depth = depth == expected_depth || std::abs(depth - expected_depth) < depth_tolerance;
        const bool has_same_color = std::abs(frames[0].color.at(x, y).red - frames[1].color.at(x, y).red) <= 1;
        mismatch_count += has_same_depth && has_same_color ? 0 : 1;
      }
    }
    EXPECT_GT(hit_count, 1000);
    // A ray within rounding error of an edge may hit either face.
    EXPECT_LE(mismatch_count, hit_count / 200);
  }

 private:
  void SetUp() override {
    DeviceTest::SetUp();
    while (!IsSkipped() && renderers_.size() < 2) renderers_.push_back(make_renderer());
  }

  std::vector<Renderer> renderers_;
};

TEST_P(ImplicitShapes, SphereHasTheFacetsOfItsMesh) {
  for (unsigned seed = 0; seed < 6 * get_case_multiplier(); ++seed) {
    SCOPED_TRACE(seed);
    RandomSolids random(seed);
    const Vec3 rotation = random.generate_point(180);
    const Camera camera{{0, 0, 0},
                        {seed == 0 ? 0 : rotation.x, 0, rotation.z},
                        4,
                        35,
                        seed % 2 == 0 ? Projection::kPerspective : Projection::kOrthographic};
    const auto make_scene = [&](const SolidPtr& sphere) {
      if (seed % 3 == 1) return make_difference({make_box(Vec3(-0.8), Vec3(0.8)), sphere});
      return seed % 3 == 0 ? sphere
                           : apply_color({1, 1, 1, 0.5F}, apply_transform(Affine::from_scale({1, -0.7, 1}), sphere));
    };
    // The facets lie up to 4e-4 inside the circumscribed sphere.
    expect_same_image(make_unit_sphere(145 + static_cast<int>(seed % 2)), make_scene, camera, 2e-5);
  }
}

TEST_P(ImplicitShapes, HeightFieldHasTheTrianglesOfItsMesh) {
  for (unsigned seed = 0; seed < 4 * get_case_multiplier(); ++seed) {
    SCOPED_TRACE(seed);
    const Camera camera{{42, 33, 0}, {seed == 3 ? 130 : 40.0, 0, 100.0 * seed}, 170, 35};
    const auto make_scene = [&](const SolidPtr& field) {
      return seed % 2 == 0 ? field : make_difference({field, make_cylinder({42, 33, -1}, 20, 4, 8)});
    };
    expect_same_image(make_random_height_field(seed), make_scene, camera, 2e-3);
  }
}

KERF_TEST_ON_EACH_DEVICE(ImplicitShapes);

TEST(ImplicitShapeBounds, EqualThoseOfTheMesh) {
  RandomSolids random(1);
  for (const ShapePtr& shape : {make_unit_sphere(147), make_unit_sphere(150), make_random_height_field(0)}) {
    const ShapePtr explicit_shape = get_explicit_shape(shape);
    EXPECT_LT(glm::distance(shape->bounds.low, explicit_shape->bounds.low), 1e-12);
    EXPECT_LT(glm::distance(shape->bounds.high, explicit_shape->bounds.high), 1e-12);
    for (int i = 0; i < 5; ++i) {
      const Affine transform{{random.generate_point(1), random.generate_point(1), random.generate_point(1)}};
      const Box bounds = compute_boundary_bounds(apply_transform(transform, make_solid(shape)));
      const Box expected = compute_boundary_bounds(apply_transform(transform, make_solid(explicit_shape)));
      EXPECT_LT(glm::distance(bounds.low, expected.low) + glm::distance(bounds.high, expected.high), 1e-12);
    }
  }
}

}  // namespace
}  // namespace kerf::testing
