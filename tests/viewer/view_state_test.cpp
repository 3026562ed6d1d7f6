#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <sstream>
#include <string>

#include <gmock/gmock.h>

#include "common/command_line.h"
#include "viewer/readouts.h"
#include "viewer/render_thread.h"
#include "viewer/sections.h"

namespace kerf::viewer {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

constexpr Size kImageSize{300, 200};

Camera make_oblique_camera(Projection projection) {
  return {{1, -2, 3}, {70, 20, 205}, 90, 30, projection};
}

void expect_projection(const Camera& camera, const Point& point, Point2 expected) {
  const Point2 pixel = camera.project_point(point, kImageSize.width, kImageSize.height).value_or(Point2{-1, -1});
  EXPECT_NEAR(pixel.x, expected.x, 1e-9);
  EXPECT_NEAR(pixel.y, expected.y, 1e-9);
}

class ViewerCameraTest : public ::testing::TestWithParam<Projection> {};
INSTANTIATE_TEST_SUITE_P(Viewer, ViewerCameraTest,
                         ::testing::Values(Projection::kPerspective, Projection::kOrthographic));

TEST_P(ViewerCameraTest, ZoomAndPanKeepThePointUnderThePointer) {
  Camera camera = make_oblique_camera(GetParam());
  const Point anchor =
      camera.compute_pixel_ray({40, 170}, kImageSize.width, kImageSize.height).get_point(camera.distance);
  zoom_camera(camera, kImageSize, {40, 170}, 3);
  EXPECT_DOUBLE_EQ(camera.distance, 30);
  expect_projection(camera, anchor, {40, 170});
  pan_camera(camera, kImageSize, {25, -60});
  expect_projection(camera, anchor, {65, 110});
}

TEST_P(ViewerCameraTest, DollyMovesTheTargetAlongTheViewAxis) {
  // The camera looks along +y, and a pixel at the target's depth measures 0.1.
  Camera camera{{1, 2, 3}, {90, 0, 0}, 10, 90, GetParam()};
  dolly_camera(camera, kImageSize, -30);
  EXPECT_THAT(camera.target, Pointwise(DoubleNear(1e-12), Point{1, -1, 3}));
}

TEST_P(ViewerCameraTest, NavigationLeavesAnInvalidCameraInPosition) {
  Camera camera = make_oblique_camera(GetParam());
  camera.field_of_view = 200;
  pan_camera(camera, kImageSize, {25, -60});
  dolly_camera(camera, kImageSize, 10);
  zoom_camera(camera, kImageSize, {40, 170}, 3);
  EXPECT_EQ(camera.target, make_oblique_camera(GetParam()).target);
}

TEST(Viewer, CopiedOptionsRoundTripThroughTheCommandLine) {
  Camera camera = make_oblique_camera(Projection::kOrthographic);
  camera.target = {1234.56789012, 0, -1e-12};
  camera.distance = 0.002;
  for (Section section : {Section{{0, -1, 0}}, Section{{0.6, 0, -0.8}}}) {
    set_section_position(section, 2.5);
    flip_section(section);
    std::istringstream command_line("part.scad " + format_camera_options(camera, section));
    const apps::Options options =
        apps::parse_command_line({std::istream_iterator<std::string>(command_line), {}}).value();
    EXPECT_THAT(options.camera.target, Pointwise(DoubleNear(1e-8), camera.target));
    EXPECT_EQ(options.camera.rotation, camera.rotation);
    EXPECT_EQ(options.camera.projection, camera.projection);
    const apps::SectionOptions parsed_section = options.section.value_or(apps::SectionOptions{});
    EXPECT_THAT(parsed_section.normal, Pointwise(DoubleNear(1e-6), section.normal));
    EXPECT_THAT(parsed_section.point.value_or(Point{}), Pointwise(DoubleNear(1e-6), section.point));
  }
}

TEST(Viewer, SectionPositionRangeSpansTheBounds) {
  const Bounds bounds{{0, 10, 0}, {5, 30, 10}};
  EXPECT_THAT(compute_position_range({{0, -1, 0}}, bounds), ::testing::Pair(10, 30));
  EXPECT_THAT(compute_position_range({{0.6, 0, -0.8}}, bounds),
              ::testing::Pair(DoubleNear(-8, 1e-12), DoubleNear(3, 1e-12)));
}

TEST(Viewer, PreviewsConvergeToTheDownsampleFactorThatMeetsTheBudget) {
  ResolutionController controller;
  const auto simulate_drag = [&](double full_frame_ms) {
    controller.record_full_frame(full_frame_ms);
    for (int frame_index = 0; frame_index < 10; ++frame_index)
      controller.record_preview_frame(full_frame_ms / std::pow(controller.get_downsample_factor().value_or(1), 2));
    return controller.get_downsample_factor();
  };
  EXPECT_EQ(simulate_drag(10), std::nullopt);
  EXPECT_EQ(simulate_drag(100), 2);
  EXPECT_EQ(simulate_drag(5000), 3);
  EXPECT_EQ(simulate_drag(40), 1.5);
  controller.set_evaluation_time(20);
  EXPECT_EQ(simulate_drag(25), 1.5);
}

}  // namespace
}  // namespace kerf::viewer
