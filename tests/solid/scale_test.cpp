// Tests precision in models that mix very different scales. Small features must render as they do in an equivalent
// model whose shapes all have a similar size.
#include <algorithm>
#include <cmath>
#include <format>
#include <string>

#include "common/devices.h"
#include "kerf/model.h"
#include "solid/csg_text.h"

namespace kerf::testing {
namespace {

constexpr int kImageSize = 160;

std::string make_rotation_csg(const std::string& children) {
  return "multmatrix([[0.8,-0.36,0.48,0],[0.6,0.48,-0.64,0],[0,0.8,0.6,0],[0,0,0,1]]) { " + children + " }";
}

/// Returns a square minus a larger polygon that has an 8x8 hole.
std::string make_square_difference_csg(double size) {
  return make_difference_csg(
      std::format("square({0}, center=true); "
                  "polygon(points=[[-{1},-{1}],[{2},-{1}],[{2},{2}],[-{1},{2}],[-4,-4],[4,-4],[4,4],[-4,4]],"
                  " paths=[[0,1,2,3],[4,5,6,7]]);",
                  size, 0.6 * size, 0.9 * size));
}

/// Returns a cube reduced to a 4x3x2 corner by cutters that are coplanar with its far faces.
std::string make_corner_csg(double size) {
  const Point far_corner{size, size, size};
  return make_difference_csg(make_box_csg({0, 0, 0}, far_corner) + make_box_csg({4, 0, 0}, far_corner) +
                             make_box_csg({0, 3, 0}, far_corner) + make_box_csg({0, 0, 2}, far_corner));
}

std::string make_pocketed_ground_csg(double size) {
  return make_difference_csg(make_box_csg({-size, -size, -size}, {size, size, 0}) +
                             make_box_csg({-4, -4, -0.25}, {0, 4, 0}) +
                             make_translation_csg(3, 0, 0.5, "sphere(r=1.5, $fn=12);"));
}

std::string make_tray_csg() {
  return make_difference_csg(make_box_csg({-4, -4, 0}, {4, 4, 2}) + make_box_csg({-3.9, -3.9, 0.1}, {3.9, 3.9, 2}));
}

class Scale : public DeviceTest {
 protected:
  /// Compares the colors and depths of two models, from outside in both projections and from inside.
  static void expect_similar_frames(const std::string& large_csg, const std::string& reference_csg,
                                    const Point& target = {0, 0, 0}) {
    Renderer renderers[2] = {make_renderer(), make_renderer()};
    renderers[0].set_solid(parse_model(large_csg).solid);
    renderers[1].set_solid(parse_model(reference_csg).solid);
    for (const Camera& camera :
         {Camera{target, {55, 0, 25}, 40}, Camera{target, {20, 0, 200}, 30, 22.5, Projection::kOrthographic},
          Camera{{target[0] + 1, target[1] + 1, target[2]}, {30, 0, 40}, 0.3, 90}}) {
      for (Renderer& renderer : renderers) renderer.draw(camera, {kImageSize, kImageSize, 1, true});
      const Frame actual = renderers[0].read();
      const Frame expected = renderers[1].read();
      int mismatch_count = 0;
      int hit_count = 0;
      for (int y = 0; y < kImageSize; ++y) {
        for (int x = 0; x < kImageSize; ++x) {
          const float depth = expected.depth.at(x, y);
          const bool depth_matches = actual.depth.at(x, y) == depth || std::abs(actual.depth.at(x, y) - depth) < 0.01;
          mismatch_count +=
              depth_matches && std::abs(actual.color.at(x, y).red - expected.color.at(x, y).red) < 2 ? 0 : 1;
          hit_count += std::isfinite(depth) ? 1 : 0;
        }
      }
      // Rounding depends on the scene's size, and moves a few rays across an edge.
      EXPECT_LE(mismatch_count, 20) << "camera distance " << camera.distance << ": " << large_csg;
      EXPECT_GT(hit_count, camera.distance > 1 ? 500 : -1);
    }
  }

  static void expect_bounds(const std::string& csg, const Point& low, const Point& high) {
    Renderer renderer = make_renderer();
    renderer.set_solid(parse_model(csg).solid);
    const Bounds bounds = renderer.bounds().value_or(Bounds{});
    for (int axis = 0; axis < 3; ++axis) {
      EXPECT_NEAR(bounds.low[axis], low[axis], 0.1) << axis;
      EXPECT_NEAR(bounds.high[axis], high[axis], 0.1) << axis;
    }
  }
};

TEST_P(Scale, SmallDifferenceOfLargePolygonsHasCorrectImageAndBounds) {
  expect_similar_frames(make_square_difference_csg(1e6), make_square_difference_csg(20));
  expect_bounds(make_square_difference_csg(1e6), {-4, -4, -0.5}, {4, 4, 0.5});
  const auto make_extrusion_csg = [](const std::string& profile) {
    return make_rotation_csg("linear_extrude(height=3) { " + profile + " }");
  };
  expect_similar_frames(make_extrusion_csg(make_square_difference_csg(1e8)),
                        make_extrusion_csg(make_square_difference_csg(20)));
}

TEST_P(Scale, SmallDifferenceOfLargeCubesHasCorrectImageAndBounds) {
  expect_similar_frames(make_corner_csg(1e6), make_corner_csg(10));
  expect_bounds(make_corner_csg(1e6), {0, 0, 0}, {4, 3, 2});
  expect_similar_frames(make_rotation_csg(make_corner_csg(1e6)), make_rotation_csg(make_corner_csg(10)));
}

TEST_P(Scale, MinkowskiSumOfAHugeComplementErodesAPart) {
  const auto make_tube_csg = [](double outer, double inner) {
    return make_difference_csg(make_box_csg({-outer, -outer, -outer}, {outer, outer, outer}) +
                               make_box_csg({-inner, -inner, -9}, {inner, inner, 9}));
  };
  const auto make_cube_csg = [](double size) { return std::format("cube(size={}, center=true);", size); };
  for (const double size : {1e3, 1e6, 1e10}) {
    const std::string complement = make_difference_csg(make_cube_csg(size) + make_tube_csg(5, 1));
    const std::string eroded =
        make_difference_csg(make_cube_csg(size / 2) + make_node_csg("minkowski()", complement + make_cube_csg(2)));
    expect_similar_frames(make_node_csg("render()", eroded), make_node_csg("render()", make_tube_csg(4, 2)));
  }
}

TEST_P(Scale, ConcaveCutterOfAnyLengthCutsTheSame) {
  const auto make_cut_box_csg = [](double length) {
    const std::string cutter = make_node_csg(std::format("linear_extrude(height={}, center=true)", length),
                                             "polygon(points=[[-2,-2],[2,-2],[2,-1],[-1,-1],[-1,2],[-2,2]]);");
    return make_difference_csg(make_box_csg({-4, -4, -3}, {4, 4, 3}) + make_rotation_csg(cutter));
  };
  for (const double length : {1e4, 1e6, 1e10}) expect_similar_frames(make_cut_box_csg(length), make_cut_box_csg(40));
}

TEST_P(Scale, RendersSmallIntersectionOfLargeRotatedCubes) {
  const auto make_intersection_csg = [](double size) {
    return make_rotation_csg("intersection() { " + make_box_csg({0, 0, 0}, {size, size, size}) +
                             make_box_csg({-size, -size, -size}, {4, 3, 2}) + " }");
  };
  expect_similar_frames(make_intersection_csg(1e6), make_intersection_csg(10));
}

TEST_P(Scale, SmallBooleanResultKeepsColorsAndBackgroundGeometry) {
  const auto make_model_csg = [](double size) {
    return "color([1,0,0,0.5]) { " + make_corner_csg(size) + " }" +
           make_translation_csg(-6, 0, 0, make_corner_csg(size)) + "%" + make_box_csg({-9, -9, -2}, {9, 9, -1});
  };
  expect_similar_frames(make_model_csg(1e6), make_model_csg(10));
}

TEST_P(Scale, DistantPartsKeepDetail) {
  expect_similar_frames(make_tray_csg() + make_translation_csg(1e7, 2e6, 0, make_tray_csg()), make_tray_csg());
  const std::string distant_trays =
      make_translation_csg(1e7, 2e6, 0, "union() { " + make_tray_csg() + make_tray_csg() + " }");
  expect_similar_frames(make_tray_csg() + distant_trays, distant_trays, {1e7, 2e6, 0});
}

TEST_P(Scale, LargeSolidKeepsShallowCutsAndThinAdjacentParts) {
  const std::string thin_plate = "color([1,0,0,1]) { " + make_box_csg({1, 3, 0}, {3, 5, 0.1}) + " }";
  expect_similar_frames(thin_plate + make_pocketed_ground_csg(1e6), thin_plate + make_pocketed_ground_csg(50));
}

KERF_TEST_ON_EACH_DEVICE(Scale);

}  // namespace
}  // namespace kerf::testing
