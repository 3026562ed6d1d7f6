// Tests colors, antialiasing and bounds through the public API. Expected colors follow OpenSCAD's lighting formula.
#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <optional>
#include <string>
#include <utility>

#include "common/devices.h"
#include "kerf/model.h"
#include "solid/csg_text.h"

namespace kerf::testing {
namespace {

using Rgb = std::array<double, 3>;

constexpr Rgb kClearColor{255, 255, 229};
constexpr Rgb kSolidColor{249, 215, 44};
constexpr Rgb kCutColor{157, 203, 81};
constexpr Rgb kBackgroundGeometryColor{180, 180, 180};
constexpr Rgb kHighlightColor{255, 81, 81};
constexpr Rgb kRed{255, 0, 0};
constexpr Rgb kGreen{0, 255, 0};
constexpr Rgb kBlue{0, 0, 255};
constexpr double kModifierAlpha = 128 / 255.0;

/// Returns the shaded color of a face that points at the viewer.
Rgb shade_front_face(Rgb color) {
  for (double& channel : color) channel *= 0.2 + 1 / std::sqrt(3.0);
  return color;
}

/// Composites `layer_count` viewer-facing faces of `color` and `alpha` over `backdrop`.
Rgb blend_layers(Rgb backdrop, const Rgb& color, double alpha, int layer_count) {
  for (int layer = 0; layer < layer_count; ++layer) {
    for (int c = 0; c < 3; ++c) backdrop[c] += alpha * (shade_front_face(color)[c] - backdrop[c]);
  }
  return backdrop;
}

/// Returns a box with a square cross section centered on the z axis.
std::string make_plate_csg(double half_width, double bottom, double top) {
  return make_box_csg({-half_width, -half_width, bottom}, {half_width, half_width, top});
}

std::string make_color_csg(const Rgb& color, const std::string& children, double alpha = 1) {
  return make_node_csg(std::format("color([{},{},{},{}])", color[0] / 255, color[1] / 255, color[2] / 255, alpha),
                       children);
}

class SolidImage : public DeviceTest {
 protected:
  /// With `kTopCamera`, `render_csg` shows x and y in [-10, 10], viewed from +z.
  static constexpr int kPixelsPerUnit = 10;
  static constexpr Camera kTopCamera{{0, 0, 0}, {0, 0, 0}, 10, 90, Projection::kOrthographic};

  void load_csg(const std::string& csg, const ColorScheme& scheme = {}) {
    if (!renderer) renderer = make_renderer();
    renderer->set_solid(parse_model(csg, {}, load_options).solid, scheme);
  }

  void render_csg(const std::string& csg, const Camera& camera = kTopCamera, int samples = 0,
                  const ColorScheme& scheme = {}) {
    load_csg(csg, scheme);
    renderer->draw(camera, {20 * kPixelsPerUnit, 20 * kPixelsPerUnit, samples, true});
    frame = renderer->read();
  }

  /// Succeeds if every pixel in the square of `half_width` around the model point (`x`, `y`) has `color`.
  ::testing::AssertionResult has_color(double x, double y, double half_width, const Rgb& color) const {
    const auto to_pixel = [](double position) { return static_cast<int>((position + 10) * kPixelsPerUnit); };
    for (int row = to_pixel(-y - half_width); row <= to_pixel(-y + half_width); ++row) {
      for (int column = to_pixel(x - half_width); column <= to_pixel(x + half_width); ++column) {
        const Pixel pixel = frame.color.at(column, row);
        if (std::max({std::abs(pixel.red - color[0]), std::abs(pixel.green - color[1]),
                      std::abs(pixel.blue - color[2])}) < 2)
          continue;
        return ::testing::AssertionFailure()
               << std::format("pixel {}, {} is {} {} {}, expected {:.0f} {:.0f} {:.0f}", column, row, pixel.red,
                              pixel.green, pixel.blue, color[0], color[1], color[2]);
      }
    }
    return ::testing::AssertionSuccess();
  }

  void expect_bounds(const Point& low, const Point& high, double tolerance) {
    const Bounds bounds = renderer->bounds().value_or(Bounds{});
    for (int axis = 0; axis < 3; ++axis) {
      EXPECT_NEAR(bounds.low[axis], low[axis], tolerance) << axis;
      EXPECT_NEAR(bounds.high[axis], high[axis], tolerance) << axis;
    }
  }

  LoadOptions load_options;
  std::optional<Renderer> renderer;
  Frame frame;
};

TEST_P(SolidImage, CoplanarCutsLeaveNoResidualFace) {
  const std::string cutters = make_box_csg({-8, -3, 0}, {-2, 3, 0.3}) + make_box_csg({2, -3, 0.1}, {8, 3, 0.3});
  render_csg(make_difference_csg(make_color_csg(kRed, make_plate_csg(9, 0, 0.3)) + cutters));
  EXPECT_TRUE(has_color(-5, 0, 2.8, kClearColor));
  EXPECT_TRUE(has_color(5, 0, 2.8, shade_front_face(kCutColor)));
  EXPECT_TRUE(has_color(0, 6, 2.8, shade_front_face(kRed)));
}

TEST_P(SolidImage, ThrownTogetherShowsEveryOperandWhole) {
  load_options.thrown_together = true;
  const std::string cut = make_difference_csg(make_plate_csg(4, 0, 1) + make_plate_csg(2, -1, 2));
  render_csg(
      make_translation_csg(-5, 5, 0, cut) + make_translation_csg(5, 5, 0, make_node_csg("render()", cut)) +
      make_node_csg("intersection()", make_box_csg({-9, -9, 0}, {-1, -1, 1}) + make_box_csg({1, -9, 0}, {9, -1, 1})));
  EXPECT_TRUE(has_color(-5, 5, 1.8, shade_front_face(kCutColor)));
  EXPECT_TRUE(has_color(-8, 5, 0.8, shade_front_face(kSolidColor)));
  EXPECT_TRUE(has_color(5, 5, 1.8, kClearColor));
  for (const double x : {-5, 5}) EXPECT_TRUE(has_color(x, -5, 3.8, shade_front_face(kSolidColor)));
}

TEST_P(SolidImage, ThrownTogetherMarksBackFacesOfAnyColor) {
  load_options.openscad_arguments = {"--preview", "throwntogether"};
  // A roof whose right half is counter-clockwise, which is a back face in OpenSCAD.
  const std::string roof = make_color_csg(
      kGreen, "polyhedron([[-8,-8,0],[-8,8,0],[0,8,0],[0,-8,0],[8,-8,0],[8,8,0]], [[0,1,2,3],[3,4,5,2]]);");
  render_csg(roof);
  EXPECT_TRUE(has_color(-4, 0, 3.8, shade_front_face(kGreen)));
  EXPECT_TRUE(has_color(4, 0, 3.8, shade_front_face({255, 0, 255})));
  render_csg(make_node_csg("multmatrix([[-1,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,0,1]])", roof));
  EXPECT_TRUE(has_color(4, 0, 3.8, shade_front_face(kGreen)));
}

TEST_P(SolidImage, OpenPolyhedronGetsALidOnlyWhereItsInsideMatters) {
  const std::string open_box =
      "polyhedron([[-5,-5,0],[5,-5,0],[5,5,0],[-5,5,0],[-5,-5,8],[5,-5,8],[5,5,8],[-5,5,8]],"
      "[[0,1,2,3],[4,5,1,0],[5,6,2,1],[6,7,3,2],[7,4,0,3]]);";
  const auto get_height = [&](const std::string& csg) {
    render_csg(csg);
    return kTopCamera.distance - frame.depth.at(100, 100);
  };
  EXPECT_NEAR(get_height(open_box), 0, 1e-3);
  EXPECT_NEAR(get_height(make_difference_csg(open_box + make_box_csg({3, 3, 4}, {6, 6, 9}))), 8, 1e-3);
  load_options.render = true;
  EXPECT_NEAR(get_height(open_box), 8, 1e-3);
}

TEST_P(SolidImage, CutCoplanarToSixDigitsLeavesNoResidualFace) {
  render_csg(make_difference_csg(make_plate_csg(9, 0, 3.33334) + make_plate_csg(5, 1, 3.33333)));
  EXPECT_TRUE(has_color(0, 0, 4.8, shade_front_face(kCutColor)));
}

TEST_P(SolidImage, CutWithSmallOverlapIsOpenFromDistantCamera) {
  Camera far_camera = kTopCamera;
  far_camera.distance = 10000;
  far_camera.field_of_view = 0.1146;
  render_csg(make_difference_csg(make_plate_csg(9, 0, 5) + make_plate_csg(8, 1, 5.001)), far_camera);
  EXPECT_TRUE(has_color(0, 0, 7.5, shade_front_face(kCutColor)));
}

TEST_P(SolidImage, ScriptKeepsWallThatSixDigitsCannotResolve) {
  const std::string source = make_difference_csg(make_plate_csg(9, 990, 1000) + make_plate_csg(5, 991, 999.995));
  Camera camera = kTopCamera;
  camera.target = {0, 0, 1000};
  render_csg(source, camera);
  EXPECT_TRUE(has_color(0, 0, 4.8, shade_front_face(kCutColor)));
  renderer->set_solid(parse_script(source).solid);
  renderer->draw(camera, {20 * kPixelsPerUnit, 20 * kPixelsPerUnit});
  frame = renderer->read();
  EXPECT_TRUE(has_color(0, 0, 4.8, shade_front_face(kSolidColor)));
}

TEST_P(SolidImage, ThinWallIsRendered) {
  render_csg(make_difference_csg(make_plate_csg(100, 0, 5) + make_plate_csg(8, -1, 4.99)));
  EXPECT_TRUE(has_color(0, 0, 9, shade_front_face(kSolidColor)));
}

TEST_P(SolidImage, ConvexityParameterDoesNotLimitRayCrossings) {
  // A comb whose teeth are stacked along the view axis. The cutter pierces all but the lowest tooth.
  std::string points = "[-9,0]";
  for (int z = 0; z < 12; z += 2) points += std::format(",[9,{0}],[9,{1}],[-8,{1}],[-8,{2}]", z, z + 1, z + 2);
  const std::string comb =
      make_node_csg("linear_extrude(height=18, center=true, convexity=1)", "polygon(points=[" + points + ",[-9,12]]);");
  render_csg(make_difference_csg(make_node_csg("multmatrix([[1,0,0,0],[0,0,-1,0],[0,1,0,0],[0,0,0,1]])", comb) +
                                 make_plate_csg(3, 1.5, 20)));
  EXPECT_TRUE(has_color(0, 0, 2.8, shade_front_face(kSolidColor)));
  EXPECT_NEAR(frame.depth.at(100, 100), 10 - 1, 1e-3);
  EXPECT_NEAR(frame.depth.at(150, 100), 10 - 11, 1e-3);
}

TEST_P(SolidImage, RendersManySubtractedDifferences) {
  std::string plate = make_plate_csg(10, 0, 1);
  for (int x = -9; x < 9; x += 3) {
    for (int y = -9; y < 9; y += 3) {
      plate += make_difference_csg(make_box_csg({1.0 * x, 1.0 * y, 0.5}, {x + 2.0, y + 2.0, 2}) +
                                   make_box_csg({x + 1.0, y - 1.0, 0}, {x + 3.0, y + 3.0, 3}));
    }
  }
  render_csg(make_difference_csg(plate));
  for (int x = -9; x < 9; x += 3) {
    for (int y = -9; y < 9; y += 3) {
      EXPECT_TRUE(has_color(x + 0.5, y + 1, 0.3, shade_front_face(kCutColor)));
      EXPECT_TRUE(has_color(x + 1.5, y + 1, 0.3, shade_front_face(kSolidColor)));
    }
  }
}

TEST_P(SolidImage, RendersWithEyeInsideCutterOrSolid) {
  const Camera close_camera{{0, 0, 0}, {0, 0, 0}, 10};
  render_csg(make_difference_csg(make_plate_csg(9, -5, 5) + make_plate_csg(1e6, 0, 1e6)), close_camera);
  EXPECT_TRUE(has_color(0, 0, 9, shade_front_face(kCutColor)));
  render_csg(make_color_csg(kBlue, make_plate_csg(9, -5, 20)), close_camera);
  EXPECT_TRUE(has_color(0, 0, 9, shade_front_face(kBlue)));
  EXPECT_NEAR(frame.depth.at(100, 100), 15, 1e-3);
}

TEST_P(SolidImage, OutermostColorTakesPrecedenceAndCutFacesUseCutterColor) {
  const std::string left_cutter = make_box_csg({-8, -2, 0}, {-4, 2, 2});
  const std::string right_cutter = make_color_csg(kBlue, make_box_csg({4, -2, 0}, {8, 2, 2}));
  const std::string part = make_difference_csg(make_color_csg(kRed, make_color_csg(kGreen, make_plate_csg(9, -1, 1))) +
                                               left_cutter + right_cutter);
  render_csg(part);
  EXPECT_TRUE(has_color(0, 0, 1, shade_front_face(kRed)));
  EXPECT_TRUE(has_color(-6, 0, 1, shade_front_face(kCutColor)));
  EXPECT_TRUE(has_color(6, 0, 1, shade_front_face(kBlue)));
  render_csg(make_color_csg(kGreen, part));
  EXPECT_TRUE(has_color(0, 0, 8, shade_front_face(kGreen)));
}

TEST_P(SolidImage, UncoloredCutThroughColoredPartsHasCutColor) {
  const std::string parts =
      make_color_csg(kRed, make_difference_csg(make_plate_csg(9, -3, 3) + make_plate_csg(4, -4, 4))) +
      make_color_csg(kBlue, make_plate_csg(4, -3, 3));
  render_csg(make_difference_csg(make_node_csg("union()", parts) + make_plate_csg(20, 0, 9)));
  EXPECT_TRUE(has_color(0, 0, 8.5, shade_front_face(kCutColor)));
}

TEST_P(SolidImage, LastCoincidentFaceInSourceOrderIsVisible) {
  render_csg(make_color_csg(kRed, make_plate_csg(9, 0, 0.7)) + make_color_csg(kBlue, make_plate_csg(5, -0.4, 0.7)) +
             make_color_csg(kGreen, make_plate_csg(2, 0.1, 0.7)));
  EXPECT_TRUE(has_color(7, 0, 1.5, shade_front_face(kRed)));
  EXPECT_TRUE(has_color(3.5, 0, 1.2, shade_front_face(kBlue)));
  EXPECT_TRUE(has_color(0, 0, 1.8, shade_front_face(kGreen)));
}

TEST_P(SolidImage, LastCoincidentFaceOfAnUnexpandedUnionIsVisible) {
  // The normal form of this intersection would be too large, so its unions remain clauses.
  std::string unions;
  for (int i = 0; i < 10; ++i) {
    unions += make_node_csg("union()", make_color_csg(kRed, make_plate_csg(9 - 0.1 * i, -1.3 - i, 0.7)) +
                                           make_color_csg(kBlue, make_plate_csg(7 + 0.1 * i, -0.4 - i, 0.7)));
  }
  render_csg(make_node_csg("intersection()", unions), {{0, 0, 0}, {20, 0, 25}, 10, 90, Projection::kOrthographic});
  for (int row = 70; row < 130; ++row) {
    for (int column = 70; column < 130; ++column)
      ASSERT_GT(frame.color.at(column, row).blue, frame.color.at(column, row).red) << "pixel " << column << ", " << row;
  }
}

TEST_P(SolidImage, TranslucentSolidsBlendByDepthInAnySourceOrder) {
  std::array parts{make_color_csg(kRed, make_plate_csg(3, -1, 1)), make_color_csg(kBlue, make_plate_csg(6, -3, 3), 0.4),
                   make_color_csg(kGreen, make_plate_csg(9, 5, 6), 0.2)};
  std::ranges::sort(parts);
  do {
    render_csg(parts[0] + parts[1] + parts[2]);
    EXPECT_TRUE(
        has_color(0, 0, 2.5, blend_layers(blend_layers(shade_front_face(kRed), kBlue, 0.4, 1), kGreen, 0.2, 2)));
    EXPECT_TRUE(has_color(4.5, 0, 1, blend_layers(blend_layers(kClearColor, kBlue, 0.4, 2), kGreen, 0.2, 2)));
    EXPECT_NEAR(frame.depth.at(100, 100), 10 - 6, 1e-3);
  } while (std::ranges::next_permutation(parts).found);
}

TEST_P(SolidImage, AlphaOnlyColorKeepsSchemeColor) {
  render_csg(make_node_csg("color([-1,-1,-1,0.4])", make_plate_csg(9, 0, 1)));
  EXPECT_TRUE(has_color(0, 0, 8, blend_layers(kClearColor, kSolidColor, 0.4, 2)));
}

TEST_P(SolidImage, TranslucentLayerCountIsUnlimited) {
  std::string translucent_layers;
  for (int i = 0; i < 11; ++i) translucent_layers += make_plate_csg(9, i, i + 0.5);
  render_csg(make_color_csg(kBlue, translucent_layers, 13 / 255.0));
  EXPECT_TRUE(has_color(0, 0, 8, blend_layers(kClearColor, kBlue, 13 / 255.0, 22)));
}

TEST_P(SolidImage, HighlightIsVisibleThroughBackgroundGeometryAndNeitherWritesDepth) {
  render_csg("%" + make_plate_csg(6, 5, 6) + "#" + make_plate_csg(3, 0, 1) + make_box_csg({8, 8, 0}, {9, 9, 1}));
  EXPECT_TRUE(has_color(0, 0, 2.5,
                        blend_layers(blend_layers(kClearColor, kHighlightColor, kModifierAlpha, 2),
                                     kBackgroundGeometryColor, kModifierAlpha, 2)));
  EXPECT_TRUE(has_color(4.5, 0, 1, blend_layers(kClearColor, kBackgroundGeometryColor, kModifierAlpha, 2)));
  EXPECT_TRUE(std::isinf(frame.depth.at(145, 100)));
  EXPECT_NEAR(frame.depth.at(100, 100), 10 - 1, 1e-3);
}

TEST_P(SolidImage, HighlightedCutterSubtractsAndBackgroundCutterDoesNot) {
  render_csg(make_difference_csg(make_plate_csg(9, -1, 1) + "#" + make_box_csg({-8, -2, -2}, {-4, 2, 2}) + "%" +
                                 make_box_csg({4, -2, -2}, {8, 2, 2})));
  EXPECT_TRUE(has_color(-6, 0, 1.5, blend_layers(kClearColor, kHighlightColor, kModifierAlpha, 2)));
  EXPECT_TRUE(
      has_color(6, 0, 1.5, blend_layers(shade_front_face(kSolidColor), kBackgroundGeometryColor, kModifierAlpha, 1)));
}

TEST_P(SolidImage, HighlightSpreadsToABooleanThatAddsNothingElse) {
  const std::string sibling = make_box_csg({8, 8, 0}, {9, 9, 1});
  const Rgb highlight = blend_layers(kClearColor, kHighlightColor, kModifierAlpha, 2);
  render_csg(make_difference_csg("#" + make_plate_csg(7, 0, 1) + make_plate_csg(2, -1, 2)) + sibling);
  EXPECT_TRUE(has_color(4.5, 0, 1.5, highlight));
  EXPECT_TRUE(has_color(0, 0, 1.5, kClearColor));
  render_csg(make_node_csg("group()", "#" + make_plate_csg(7, 0, 1) + "#" + make_plate_csg(2, 0, 2)) + sibling);
  EXPECT_TRUE(has_color(4.5, 0, 1.5, highlight));
  EXPECT_TRUE(has_color(0, 0, 1.5, highlight));
}

TEST_P(SolidImage, RenderIgnoresHighlights) {
  render_csg(make_node_csg("render()", "#" + make_plate_csg(7, 0, 1) + make_box_csg({8, 8, 0}, {9, 9, 1})));
  EXPECT_TRUE(has_color(0, 0, 1.5, shade_front_face(kSolidColor)));
}

TEST_P(SolidImage, BackgroundGeometryInheritsTransformsAndColors) {
  const auto make_offset_csg = [](int y, const std::string& children) {
    return make_node_csg(std::format("multmatrix([[1,0,0,5],[0,1,0,{}],[0,0,1,0],[0,0,0,1]])", y), children);
  };
  const std::string background_geometry = "%" + make_plate_csg(1, 0, 1);
  render_csg(make_offset_csg(5, background_geometry) + make_offset_csg(0, make_color_csg(kBlue, background_geometry)) +
             make_offset_csg(-5, make_box_csg({2, 0, 0}, {3, 1, 1}) + make_node_csg("%group()", background_geometry)) +
             make_offset_csg(-8, make_node_csg("hull()", background_geometry)) +
             make_offset_csg(8, make_node_csg("render()", background_geometry)));
  for (const int y : {5, -5, -8, 8})
    EXPECT_TRUE(has_color(5, y, 0.7, blend_layers(kClearColor, kBackgroundGeometryColor, kModifierAlpha, 2))) << y;
  EXPECT_TRUE(has_color(5, 0, 0.7, shade_front_face(kBlue)));
  EXPECT_TRUE(has_color(0, 0, 2, kClearColor));
}

TEST_P(SolidImage, AntialiasedAlphaMatchesCoverage) {
  const std::string wedge =
      make_node_csg("multmatrix([[1,0.1,0,0],[0,1,0,0],[0,0,1,0],[0,0,0,1]])", make_box_csg({0, -20, 0}, {20, 20, 1}));
  const auto compute_mean_error = [&](int samples) {
    render_csg(wedge, kTopCamera, samples, {.background = {0, 0, 0, 0}});
    double error_sum = 0;
    for (int y = 0; y < 200; ++y) {
      double row_coverage = 0;
      for (int x = 0; x < 200; ++x) row_coverage += frame.color.at(x, y).alpha / 255.0;
      error_sum += std::abs(row_coverage - (100 - 0.1 * (99.5 - y)));
    }
    return error_sum / 200;
  };
  EXPECT_NEAR(compute_mean_error(1), 0.25, 0.02);
  EXPECT_LT(compute_mean_error(0), 0.08);
  // Coverage quantized to steps of 1/N has a mean absolute error of a quarter of a step.
  for (int samples = 2; samples <= 16; ++samples)
    EXPECT_LT(compute_mean_error(samples), 0.25 / samples + 0.025) << samples;
  EXPECT_TRUE(has_color(5, 0, 3, shade_front_face(kSolidColor)));
}

TEST_P(SolidImage, BoundsAreTightAroundBooleanResult) {
  load_csg(make_node_csg("intersection()", "sphere(r=100, $fn=4);" + make_box_csg({30, 30, -1}, {500, 500, 1})));
  expect_bounds({30, 30, -1}, {40.71, 40.71, 1}, 0.2);
  load_csg(make_difference_csg(make_plate_csg(500, 0, 1) + make_box_csg({-498, -600, -1}, {600, 600, 2}) +
                               make_box_csg({-600, -497, -1}, {600, 600, 2})));
  expect_bounds({-500, -500, 0}, {-498, -497, 1}, 0.1);
  load_csg(make_difference_csg(make_plate_csg(1, 0, 1) + make_plate_csg(2, -1, 2)));
  EXPECT_FALSE(renderer->bounds());
}

TEST_P(SolidImage, ViewAllFitsModelAtAnyAspectRatio) {
  load_csg("sphere(r=7, $fn=6);" + make_plate_csg(7, -7, 7));
  for (const auto& [width, height] : {std::pair{60, 300}, {300, 60}}) {
    Camera camera;
    camera.view_all(renderer->bounds().value_or(Bounds{}), 1.0 * width / height, true);
    renderer->draw(camera, {width, height});
    frame = renderer->read();
    int border_pixel_count = 0;
    int covered_pixel_count = 0;
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        if (frame.color.at(x, y) == Pixel{255, 255, 229, 255}) continue;
        ++covered_pixel_count;
        border_pixel_count += x % (width - 1) == 0 || y % (height - 1) == 0 ? 1 : 0;
      }
    }
    EXPECT_EQ(border_pixel_count, 0);
    EXPECT_GT(covered_pixel_count, 60 * 60 / 3);
  }
}

KERF_TEST_ON_EACH_DEVICE(SolidImage);

}  // namespace
}  // namespace kerf::testing
