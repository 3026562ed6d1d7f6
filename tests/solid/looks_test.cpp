// Tests feature lines, ambient occlusion and the heat map on shapes with known results.
#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "common/devices.h"
#include "math/angles.h"
#include "solid/render/camera_rays.h"
#include "solid/solids.h"

namespace kerf::testing {
namespace {

class Looks : public DeviceTest {
 protected:
  /// Neither dimension is a multiple of the 8x8 block size.
  static constexpr int kWidth = 203;
  static constexpr int kHeight = 197;
  static constexpr Camera kObliqueCamera{{0, 0, 0}, {55, 0, 25}, 30, 40};
  static constexpr Camera kTopCamera{{0, 0, 0}, {0, 0, 0}, 10, 90, Projection::kOrthographic};

  /// Renders `solid` into `frame`, in white so that only feature lines are dark.
  void render_solid(const SolidPtr& solid, const Camera& camera, FrameOptions options, const Tuning& tuning = {}) {
    options.width = kWidth;
    options.height = kHeight;
    renderer = make_renderer(tuning);
    renderer->set_solid(Solid(apply_color({1, 1, 1, 1}, solid)));
    renderer->draw(camera, options);
    frame = renderer->read();
    rays = CameraRays::from_camera(camera, kWidth, kHeight);
  }

  Vec2 project_to_screen(const Vec3& point) const {
    const Vec3 from_eye = point - rays.eye;
    const double pixel_size = rays.pixel_size * (rays.is_perspective ? glm::dot(from_eye, rays.forward) : 1);
    return Vec2(glm::dot(from_eye, rays.right), glm::dot(from_eye, rays.down)) / pixel_size +
           Vec2(kWidth, kHeight) / 2.0;
  }

  Pixel get_color(const Vec3& point) const {
    const Vec2 position = project_to_screen(point);
    return frame.color.at(static_cast<int>(position.x), static_cast<int>(position.y));
  }

  /// Returns the centers of the pixels that feature lines darken.
  std::vector<Vec2> find_line_pixels(const SolidPtr& solid, const Camera& camera, int samples = 0,
                                     bool wireframe = false) {
    render_solid(solid, camera, {.samples = 16, .edges = false});
    std::vector<int> red_without_lines(kWidth * kHeight);
    for (int i = 0; i < kWidth * kHeight; ++i) red_without_lines[i] = frame.color.at(i % kWidth, i / kWidth).red;
    render_solid(solid, camera, {.samples = samples, .edges = !wireframe, .wireframe = wireframe});
    std::vector<Vec2> line_pixels;
    for (int y = 0; y < kHeight; ++y) {
      for (int x = 0; x < kWidth; ++x) {
        if (frame.color.at(x, y).red < 0.85 * red_without_lines[y * kWidth + x])
          line_pixels.emplace_back(x + 0.5, y + 0.5);
      }
    }
    return line_pixels;
  }

  /// Counts the edges of the cube [-5, 5]^3 that `line_pixels` cover from end to end. Fails the test if any of
  /// `line_pixels` is on none of those edges.
  int count_cube_edges(const std::vector<Vec2>& line_pixels) const {
    std::vector<bool> is_on_edge(line_pixels.size());
    int edge_count = 0;
    for (int edge = 0; edge < 12; ++edge) {
      Vec3 point;
      point[(edge / 4 + 1) % 3] = edge % 2 == 0 ? -5 : 5;
      point[(edge / 4 + 2) % 3] = edge % 4 < 2 ? -5 : 5;
      bool is_covered = true;
      std::vector<bool> updated_is_on_edge = is_on_edge;
      for (int step = -100; step <= 100 && is_covered; ++step) {
        point[edge / 4] = step / 20.0;
        const Vec2 position = project_to_screen(point);
        is_covered = false;
        for (std::size_t i = 0; i < line_pixels.size(); ++i) {
          if (glm::distance(line_pixels[i], position) < 2) updated_is_on_edge[i] = is_covered = true;
        }
      }
      if (is_covered) is_on_edge = updated_is_on_edge;
      edge_count += is_covered ? 1 : 0;
    }
    EXPECT_EQ(std::ranges::count(is_on_edge, false), 0);
    return edge_count;
  }

  bool is_near_line(const std::vector<Vec2>& line_pixels, const Vec3& point) const {
    return std::ranges::any_of(line_pixels,
                               [&](const Vec2& pixel) { return glm::distance(pixel, project_to_screen(point)) < 1.5; });
  }

  std::optional<Renderer> renderer;
  Frame frame;
  CameraRays rays{};
};

TEST_P(Looks, CubeHasNineVisibleEdges) {
  for (const int samples : {0, 1, 4, 16}) {
    EXPECT_EQ(count_cube_edges(find_line_pixels(make_box(Vec3(-5), Vec3(5)), kObliqueCamera, samples)), 9)
        << samples << " samples";
  }
}

TEST_P(Looks, CoplanarUnionHasNoSeamLine) {
  const SolidPtr touching =
      make_union({make_box(Vec3(-5), {0, 5, 5}), make_box({0, -5, -5}, {5, 5, 1}), make_box({0, -5, 1}, Vec3(5))});
  const SolidPtr overlapping = make_union({make_box(Vec3(-5), {2, 5, 5}), make_box_mesh({{{-1, -5, -5}, Vec3(5)}})});
  for (const Projection projection : {Projection::kPerspective, Projection::kOrthographic}) {
    Camera camera = kObliqueCamera;
    camera.projection = projection;
    EXPECT_EQ(count_cube_edges(find_line_pixels(touching, camera)), 9);
    EXPECT_EQ(count_cube_edges(find_line_pixels(overlapping, camera)), 9);
  }
}

TEST_P(Looks, DrawsLinesAtCreasesAndDepthStepsButNotBetweenFacets) {
  const SolidPtr boss = make_union({make_box({-8, -8, -1}, {8, 8, 0}), make_cylinder({0, 0, -0.5}, 4, 6, 30)});
  std::vector<Vec2> line_pixels = find_line_pixels(boss, kObliqueCamera);
  for (int degrees = -110; degrees <= -20; degrees += 3) {
    const Vec3 base_point(4 * std::cos(degrees * M_PI / 180), 4 * std::sin(degrees * M_PI / 180), 0);
    EXPECT_TRUE(is_near_line(line_pixels, base_point)) << degrees;
    EXPECT_FALSE(is_near_line(line_pixels, base_point + Vec3(0, 0, 3))) << degrees;
  }
  // From above, the two top faces have the same normal and differ only in depth.
  line_pixels = find_line_pixels(boss, kTopCamera);
  EXPECT_TRUE(is_near_line(line_pixels, {4, 0, 0}));
  EXPECT_FALSE(is_near_line(line_pixels, {6, 0, 0}));
}

TEST_P(Looks, WireframeHasLinesBetweenFacetsAndBetweenLeaves) {
  const auto get_side_point = [](double degrees) { return Vec3(8.0 * compute_cos_sin(degrees), 0); };
  std::vector<Vec2> line_pixels = find_line_pixels(make_cylinder({0, 0, -3}, 8, 6, 30), kObliqueCamera, 0, true);
  for (int degrees = -108; degrees <= -24; degrees += 12) {
    EXPECT_TRUE(is_near_line(line_pixels, get_side_point(degrees))) << degrees;
    EXPECT_FALSE(is_near_line(line_pixels, get_side_point(degrees + 6))) << degrees;
  }
  line_pixels = find_line_pixels(make_union({make_box(Vec3(-5), {0, 5, 5}), make_box({0, -5, -5}, Vec3(5))}),
                                 kTopCamera, 0, true);
  EXPECT_TRUE(is_near_line(line_pixels, {0, 2, 5}));
  EXPECT_FALSE(is_near_line(line_pixels, {2, 2, 5}));
  line_pixels = find_line_pixels(Solid::sphere(8).node(), kTopCamera, 1, true);
  EXPECT_FALSE(is_near_line(line_pixels, {2, 2, 5}));
}

TEST_P(Looks, AmbientOcclusionDarkensOnlyConcaveEdges) {
  const SolidPtr stepped_solid = make_union({make_box({-8, -8, -1}, {8, 8, 0}), make_box({-8, 2, 0}, {8, 8, 5})});
  Camera camera = kObliqueCamera;
  camera.projection = Projection::kOrthographic;
  for (const int samples : {0, 1, 4, 16}) {
    render_solid(stepped_solid, camera, {.samples = samples, .look = Look::kStudio});
    const int unoccluded_red = get_color({0, -4, 0}).red;
    EXPECT_LT(get_color({0, 1.75, 0}).red, 0.85 * unoccluded_red);
    EXPECT_EQ(get_color({0, -7.7, 0}).red, unoccluded_red) << "a convex edge must be unoccluded";
    EXPECT_EQ(get_color({0, 5, 5}).red, unoccluded_red);
  }
}

TEST_P(Looks, DepthIsSampledAtPixelCenters) {
  render_solid(make_box(Vec3(-5), Vec3(5)), kTopCamera, {.depth = true, .edges = true, .look = Look::kStudio});
  ASSERT_EQ(frame.depth.width, kWidth);
  EXPECT_NEAR(frame.depth.at(kWidth / 2, kHeight / 2), 5, 1e-4);
  EXPECT_TRUE(std::isinf(frame.depth.at(kWidth / 2, kHeight / 5)));
}

TEST_P(Looks, HeatMapShowsFactorCountAfterCulling) {
  std::vector<SolidPtr> layers;
  layers.reserve(16);
  for (int i = 0; i < 16; ++i) layers.push_back(make_box({-5, -5, -i - 0.5}, {5, 5, -i}));
  render_solid(make_union(layers), kTopCamera, {.look = Look::kHeat});
  EXPECT_EQ(get_color({0, 0, 0}), (Pixel{40, 40, 255, 255})) << "the top layer must occlude the others";
  EXPECT_EQ(get_color({9, 9, 0}), (Pixel{255, 255, 229, 255}));
  render_solid(make_union(layers), kTopCamera, {.look = Look::kHeat}, {.occlusion = false});
  EXPECT_EQ(get_color({0, 0, 0}), (Pixel{255, 255, 40, 255}));
}

KERF_TEST_ON_EACH_DEVICE(Looks);

}  // namespace
}  // namespace kerf::testing
