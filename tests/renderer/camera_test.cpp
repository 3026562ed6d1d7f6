#include "kerf/camera.h"

#include <cmath>
#include <optional>

#include <gmock/gmock.h>

#include "kerf/error.h"
#include "kerf/renderer.h"

namespace kerf {
namespace {

class CameraProjectionTest : public testing::TestWithParam<Projection> {
 protected:
  static constexpr int kWidth = 300;
  static constexpr int kHeight = 200;

  static bool is_perspective() { return GetParam() == Projection::kPerspective; }

  /// The eye is at (1, -8, 3) and looks along +y. A pixel at the target's depth measures 0.1.
  static Camera make_front_camera() { return {{1, 2, 3}, {90, 0, 0}, 10, 90, GetParam()}; }

  static void expect_point_near(const Point& actual, const Point& expected) {
    EXPECT_THAT(actual, testing::Pointwise(testing::DoubleNear(1e-12), expected));
  }

  static void expect_pixel_near(const std::optional<Point2>& actual, Point2 expected) {
    EXPECT_NEAR(actual.value_or(Point2{NAN, NAN}).x, expected.x, 1e-9);
    EXPECT_NEAR(actual.value_or(Point2{NAN, NAN}).y, expected.y, 1e-9);
  }
};

INSTANTIATE_TEST_SUITE_P(Camera, CameraProjectionTest,
                         testing::Values(Projection::kPerspective, Projection::kOrthographic));

TEST_P(CameraProjectionTest, BasisMatchesAnalyticAxes) {
  const CameraBasis basis = make_front_camera().compute_basis();
  expect_point_near(basis.eye, {1, -8, 3});
  expect_point_near(basis.right, {1, 0, 0});
  expect_point_near(basis.down, {0, 0, -1});
  expect_point_near(basis.forward, {0, 1, 0});
}

TEST_P(CameraProjectionTest, TopLeftRayMatchesAnalyticRay) {
  const PixelRay ray = make_front_camera().compute_pixel_ray({0, 0}, kWidth, kHeight);
  expect_point_near(ray.origin, is_perspective() ? Point{1, -8, 3} : Point{-14, -8, 13});
  expect_point_near(ray.direction, is_perspective() ? Point{-1.5, 1, 1} : Point{0, 1, 0});
  expect_point_near(ray.get_point(10), {-14, 2, 13});
}

TEST_P(CameraProjectionTest, ProjectionMatchesAnalyticPixels) {
  const Camera camera = make_front_camera();
  expect_pixel_near(camera.project_point(camera.target, kWidth, kHeight), {150, 100});
  // At twice the target's depth, perspective halves the offset from the center.
  expect_pixel_near(camera.project_point({5, 12, 5}, kWidth, kHeight),
                    is_perspective() ? Point2{170, 90} : Point2{190, 80});
}

TEST_P(CameraProjectionTest, OnlyPerspectiveRejectsPointsAtOrBehindTheEye) {
  for (const double y : {-8.0, -9.0})
    EXPECT_EQ(make_front_camera().project_point({0, y, 0}, kWidth, kHeight).has_value(), !is_perspective()) << y;
}

TEST_P(CameraProjectionTest, RenderedDepthsUnprojectOntoTheSurface) {
  constexpr double kRadius = 15;
  const Camera camera{{1, -2, 3}, {70, 20, 205}, 90, 30, GetParam()};
  Renderer renderer(DeviceChoice::kCpu);
  renderer.set_solid(Solid::sphere(kRadius));
  renderer.draw(camera, {.width = kWidth, .height = kHeight, .depth = true});
  const Frame frame = renderer.read();
  int hit_count = 0;
  for (int y = 0; y < kHeight; y += 7) {
    for (int x = 0; x < kWidth; x += 7) {
      if (!std::isfinite(frame.depth.at(x, y))) continue;
      ++hit_count;
      const Point2 pixel_center{x + 0.5, y + 0.5};
      const Point point = camera.compute_pixel_ray(pixel_center, kWidth, kHeight).get_point(frame.depth.at(x, y));
      // A pixel measures about 0.24, so the tolerance detects an offset of half a pixel.
      EXPECT_NEAR(std::hypot(point[0], point[1], point[2]), kRadius, 0.005) << x << ", " << y;
      expect_pixel_near(camera.project_point(point, kWidth, kHeight), pixel_center);
    }
  }
  EXPECT_GT(hit_count, 200);
}

TEST_P(CameraProjectionTest, InvalidCameraOrImageSizeThrows) {
  Camera camera = make_front_camera();
  EXPECT_THROW(camera.compute_pixel_ray({}, kWidth, 0), Error);
  EXPECT_THROW(camera.project_point({}, -1, kHeight), Error);
  camera.field_of_view = 180;
  EXPECT_THROW(camera.compute_basis(), Error);
}

}  // namespace
}  // namespace kerf
