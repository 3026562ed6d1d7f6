// Compares the depth, normal and id images of simple shapes, sections and quadrics with analytic results.
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "common/devices.h"
#include "kerf/model.h"
#include "solid/render/camera_rays.h"
#include "solid/solids.h"

namespace kerf::testing {
namespace {

constexpr Color kOpaqueRed{1, 0, 0, 1};
constexpr Color kOpaqueBlue{0, 0, 1, 1};

class GBuffer : public DeviceTest {
 protected:
  static constexpr int kImageSize = 100;
  /// Shows x and y in [-10, 10], viewed from z = 10.
  static constexpr Camera kTopCamera{{0, 0, 0}, {0, 0, 0}, 10, 90, Projection::kOrthographic};
  static constexpr Camera kObliqueCamera{{0, 0, 0}, {55, 0, 25}, 30, 50};

  void render_solid(const SolidPtr& solid, const Camera& camera, const std::optional<Section>& section = {}) {
    if (!renderer) renderer = make_renderer();
    renderer->set_solid(Solid(solid), {}, section);
    renderer->draw(
        camera, {.width = kImageSize, .height = kImageSize, .samples = 1, .depth = true, .normals = true, .ids = true});
    frame = renderer->read();
    rays = CameraRays::from_camera(camera, kImageSize, kImageSize);
  }

  static SolidPtr parse_smooth_solid(std::string_view csg) {
    return parse_model(csg, {}, {.smooth = true}).solid.node();
  }

  /// Returns the pixel of `image`, rendered with `kTopCamera`, at the model point (`x`, `y`).
  template <class T>
  static T get_pixel(const ImageView<T>& image, double x, double y) {
    return image.at(static_cast<int>((10 + x) * kImageSize / 20), static_cast<int>((10 - y) * kImageSize / 20));
  }

  std::vector<float> get_depths() const {
    std::vector<float> depths;
    for (int y = 0; y < kImageSize; ++y)
      depths.insert(depths.end(), frame.depth.row(y), frame.depth.row(y) + kImageSize);
    return depths;
  }

  int count_depth_mismatches(const std::vector<float>& expected) const {
    const std::vector<float> actual = get_depths();
    int mismatch_count = 0;
    for (std::size_t i = 0; i < actual.size(); ++i) mismatch_count += std::abs(actual[i] - expected[i]) > 0.01F ? 1 : 0;
    return mismatch_count;
  }

  /// Calls `check(point, normal, id)` for each pixel that hits the solid, and returns the number of hits.
  template <class Check>
  int for_each_hit(Check check) const {
    int hit_count = 0;
    for (int y = 0; y < kImageSize; ++y) {
      for (int x = 0; x < kImageSize; ++x) {
        const double depth = frame.depth.at(x, y);
        const Normal n = frame.normals.at(x, y);
        if (std::isinf(depth)) {
          EXPECT_EQ(n, Normal{});
          EXPECT_EQ(frame.ids.at(x, y), -1);
          continue;
        }
        const Vec3 offset =
            (rays.right * (x + 0.5 - kImageSize / 2.0) + rays.down * (y + 0.5 - kImageSize / 2.0)) * rays.pixel_size;
        check(rays.eye + rays.forward * depth + offset * (rays.is_perspective ? depth : 1), Vec3(n[0], n[1], n[2]),
              frame.ids.at(x, y));
        ++hit_count;
      }
    }
    return hit_count;
  }

  std::optional<Renderer> renderer;
  Frame frame;
  CameraRays rays{};
};

TEST_P(GBuffer, NormalsPointOutwardInModelSpace) {
  // The second camera has a wide field of view, and sees a face whose normal points along the view axis, not against
  // it.
  for (const Camera& camera : {kObliqueCamera, Camera{{6, 0, 0}, {80, 0, -10}, 14, 110}}) {
    render_solid(make_box(Vec3(-5), Vec3(5)), camera, {});
    const int hit_count = for_each_hit([](const Vec3& point, const Vec3& normal, int id) {
      EXPECT_NEAR(glm::dot(point, normal), 5, 0.02);
      EXPECT_NEAR(glm::length(normal), 1, 1e-3);
      EXPECT_EQ(id, 0);
    });
    EXPECT_GT(hit_count, 500);
  }
}

TEST_P(GBuffer, IdsFollowSourceOrderAndSkipBackgroundGeometry) {
  const SolidPtr pocketed = make_difference({make_box({-9, -4, -2}, {-1, 4, 2}), make_box({-6, -1, 0}, {-4, 1, 3})});
  const SolidPtr translucent_box = apply_color({0, 0, 1, 0.5F}, make_box({1, -4, -2}, {9, 4, 2}));
  render_solid(
      make_union({pocketed, apply_modifier(Modifier::kBackground, make_box({-9, -9, 5}, {9, 9, 6})), translucent_box}),
      kTopCamera);
  EXPECT_EQ(get_pixel(frame.ids, -8, 0), 0);
  EXPECT_EQ(get_pixel(frame.ids, -5, 0), 1);
  EXPECT_EQ(get_pixel(frame.ids, 5, 0), 2);
  EXPECT_EQ(get_pixel(frame.ids, 0, 8), -1);
  EXPECT_NEAR(get_pixel(frame.normals, -5, 0)[2], 1, 1e-3);
}

TEST_P(GBuffer, GlyphsOfATextShareOneIdAndSourceLocation) {
  const Model model = parse_script("translate([-9, -2]) text(\"\u2588\u2588\", 5);\ntranslate([5, -2]) cube(4);");
  render_solid(model.solid.node(), kTopCamera);
  EXPECT_EQ(get_pixel(frame.ids, -7, 0), 0);
  EXPECT_EQ(get_pixel(frame.ids, -2, 0), 0);
  EXPECT_EQ(get_pixel(frame.ids, 7, 0), 1);
  EXPECT_EQ(model.find_call_stack(0).at(0).module_name, "text");
  EXPECT_EQ(model.find_call_stack(1).at(0).module_name, "cube");
}

TEST_P(GBuffer, SectionCapsUseColorOfEachPart) {
  const SolidPtr parts = make_union({apply_color(kOpaqueRed, make_box({-9, -4, -3}, {-1, 4, 3})),
                                     apply_color(kOpaqueBlue, make_box_mesh({{{1, -4, -3}, {9, 4, 5}}})),
                                     make_box({-9, 6, 2}, {9, 9, 4}), make_box({-9, -9, -4}, {9, -6, -2})});
  render_solid(make_difference({parts, make_box({-6, -1, -1}, {-4, 1, 2})}), kTopCamera, Section{{0, 0, 7}, {3, 3, 1}});
  constexpr std::uint8_t kShadedChannel = 198;
  EXPECT_EQ(get_pixel(frame.color, -8, 0), (Pixel{kShadedChannel, 0, 0, 255}));
  EXPECT_EQ(get_pixel(frame.color, 5, 0), (Pixel{0, 0, kShadedChannel, 255}));
  EXPECT_NEAR(get_pixel(frame.depth, -8, 0), 9, 1e-3);
  EXPECT_NEAR(get_pixel(frame.depth, 5, 0), 9, 1e-3);
  EXPECT_EQ(get_pixel(frame.ids, 5, 0), 1);
  EXPECT_NEAR(get_pixel(frame.depth, -5, 0), 11, 1e-3) << "the cavity must be open";
  EXPECT_TRUE(std::isinf(get_pixel(frame.depth, 0, 8))) << "a part entirely above the plane must be removed";
  EXPECT_NEAR(get_pixel(frame.depth, 0, -8), 12, 1e-3) << "a part entirely below the plane must be kept";
}

TEST_P(GBuffer, ObliqueSectionEqualsIntersectionWithHalfSpace) {
  const Vec3 normal = glm::normalize(Vec3(1, -2, 2));
  const Vec3 tangent = glm::normalize(Vec3(2, 1, 0));
  const SolidPtr half_space = apply_transform({{tangent, glm::cross(normal, tangent), normal}, normal * 0.37},
                                              make_box(Vec3(-20), {20, 20, 0}));
  for (unsigned seed = 0; seed < 20; ++seed) {
    RandomSolids random(seed);
    const SolidPtr solid = random.make_tree(10);
    const Camera camera = random.make_camera();
    render_solid(make_intersection({solid, half_space}), camera);
    const std::vector<float> expected = get_depths();
    render_solid(solid, camera, Section{to_point(normal), to_point(normal * 0.37)});
    EXPECT_LT(count_depth_mismatches(expected), 20) << "seed " << seed;
  }
}

TEST_P(GBuffer, SectionCutsBackgroundGeometryAndRejectsInvalidPlane) {
  const SolidPtr background_geometry = apply_modifier(Modifier::kBackground, make_box(Vec3(-5), Vec3(5)));
  render_solid(background_geometry, kTopCamera, Section{{1, 0, 0}});
  EXPECT_EQ(get_pixel(frame.color, 3, 0), get_pixel(frame.color, 9, 9));
  EXPECT_NE(get_pixel(frame.color, -3, 0), get_pixel(frame.color, 9, 9));
  EXPECT_THROW(render_solid(background_geometry, kTopCamera, Section{{0, 0, 0}}), Error);
  EXPECT_THROW(render_solid(background_geometry, kTopCamera, Section{{0, 0, 1}, {NAN, 0, 0}}), Error);
}

TEST_P(GBuffer, SmoothSphereIsExactFromOutsideAndInside) {
  const SolidPtr sphere = parse_smooth_solid("sphere($fn = 0, $fa = 12, $fs = 2, r = 8);");
  for (const Camera& camera : {kTopCamera, kObliqueCamera, Camera{{1, 0, 0}, {55, 0, 25}, 3, 50}}) {
    render_solid(sphere, camera);
    const double normal_sign = camera.distance < 8 ? -1 : 1;
    const int hit_count = for_each_hit([&](const Vec3& point, const Vec3& normal, int /*id*/) {
      EXPECT_NEAR(glm::length(point), 8, 5e-4);
      EXPECT_LT(glm::distance(normal, point * normal_sign / 8.0), 3e-3);
    });
    EXPECT_GT(hit_count, 2500);
  }
}

TEST_P(GBuffer, SmoothCylinderCutsExactHoleAndKeepsEndCaps) {
  const SolidPtr tube = parse_smooth_solid(
      "difference() { cylinder(h = 6, r = 8, center = true); cylinder(h = 6, r = 5, center = true); }");
  render_solid(tube, kObliqueCamera);
  int bore_hit_count = 0;
  for_each_hit([&](const Vec3& point, const Vec3& normal, int id) {
    if (normal.z > 0.5) return;
    bore_hit_count += id;
    EXPECT_NEAR(std::hypot(point.x, point.y), id == 0 ? 8 : 5, 5e-4);
    EXPECT_NEAR(glm::dot(normal, point), id == 0 ? 8 : -5, 0.01);
  });
  EXPECT_GT(bore_hit_count, 200);
  render_solid(tube, kTopCamera);
  const int hit_count = for_each_hit([](const Vec3& point, const Vec3&, int) { EXPECT_NEAR(point.z, 3, 1e-3); });
  EXPECT_NEAR(hit_count, M_PI * (64 - 25) * 25, 20);
}

TEST_P(GBuffer, CullingPreservesQuadricDepths) {
  const SolidPtr sphere = parse_smooth_solid("sphere(r = 1);");
  const SolidPtr cylinder = parse_smooth_solid("cylinder(h = 1, r = 1, center = true);");
  std::vector<SolidPtr> operands{apply_transform(Affine::from_scale({9, 8, 6}), sphere)};
  for (int i = 0; i < 40; ++i) {
    const Vec3 center(7 * std::cos(i * 2.4), 6 * std::sin(i * 2.4), i / 4.0 - 5);
    operands.push_back(apply_transform(Affine::from_scale({1.5, 2, 3}, center), i % 2 == 0 ? sphere : cylinder));
  }
  const SolidPtr difference = make_difference(operands);
  renderer = make_renderer({.erasure = false, .occlusion = false});
  render_solid(difference, kObliqueCamera);
  const std::vector<float> expected = get_depths();
  for (const Tuning& tuning : {Tuning{}, Tuning{.stop_size = 1, .slots = 1, .splits_per_pass = 1}}) {
    renderer = make_renderer(tuning);
    render_solid(difference, kObliqueCamera);
    EXPECT_EQ(count_depth_mismatches(expected), 0) << "stop_size " << tuning.stop_size;
  }
}

TEST_P(GBuffer, SmoothOptionKeepsHexagonalPrism) {
  render_solid(parse_smooth_solid("cylinder($fn = 6, h = 2, r = 8);"), kTopCamera);
  EXPECT_NEAR(for_each_hit([](const Vec3&, const Vec3&, int) {}), 1.5 * std::sqrt(3.0) * 64 * 25, 60);
}

KERF_TEST_ON_EACH_DEVICE(GBuffer);

}  // namespace
}  // namespace kerf::testing
