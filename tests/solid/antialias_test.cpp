// Compares antialiased images with supersampled references.
#include <cmath>
#include <cstddef>
#include <vector>

#include "common/devices.h"
#include "kerf/threads.h"
#include "solid/solids.h"

namespace kerf::testing {
namespace {

constexpr int kWidth = 121;
constexpr int kHeight = 83;

SolidPtr make_perforated_plate() {
  std::vector<SolidPtr> operands{make_box({-20, -20, 0}, {20, 20, 1})};
  for (int x = -19; x < 20; x += 2) {
    for (int y = -19; y < 20; y += 2) operands.push_back(make_cylinder({x, y, -1}, 0.6, 3, 12));
  }
  return make_difference(operands);
}

SolidPtr make_boxes_and_sphere() {
  return make_union(
      {make_box({-15, -15, -4}, {15, 15, 0}), make_box({-9, -4, 0}, {3, 9, 8}), make_sphere({8, -6, 3}, 6, 24)});
}

/// Returns four parallel bars, each thinner than a pixel.
SolidPtr make_wires() {
  std::vector<SolidPtr> operands;
  for (int x = -12; x <= 12; x += 8) operands.push_back(make_box({x, -15, 0}, {x + 0.1, 15, 0.1}));
  return make_union(operands);
}

/// Returns a plate and the fins on it, each thinner than a pixel and two pixels from the next.
std::vector<Box> make_fin_boxes() {
  std::vector<Box> boxes{{{-16, -16, -1}, {16, 16, 0}}};
  for (double x = -15; x < 15; x += 1.07) boxes.push_back({{x, -14, 0}, {x + 0.12, 14, 0.3}});
  return boxes;
}

/// Returns coplanar plates with gaps narrower than a pixel.
std::vector<Box> make_slitted_boxes() {
  std::vector<Box> boxes;
  for (double x = -15; x < 12; x += 5.3) boxes.push_back({{x, -14, 0}, {x + 5.17, 14, 0.05}});
  return boxes;
}

SolidPtr make_union_of_boxes(const std::vector<Box>& boxes) {
  std::vector<SolidPtr> operands;
  operands.reserve(boxes.size());
  for (const Box& box : boxes) operands.push_back(make_box(box.low, box.high));
  return make_union(operands);
}

/// Returns the walls, each thinner than a pixel, that remain between wide subtrahends.
SolidPtr make_grille() {
  std::vector<SolidPtr> operands{make_box({-16, -15, 0}, {13, 15, 0.05})};
  for (const Box& box : make_slitted_boxes())
    operands.push_back(make_box(box.low - Vec3(0, 0, 1), box.high + Vec3(0, 0, 1)));
  return make_difference(operands);
}

/// Returns an open box of one color, whose rim is thinner than a pixel and separates parallel walls.
SolidPtr make_thin_walled_box() {
  return apply_color({0.9F, 0.2F, 0.2F}, make_difference({make_box({-12, -12, -12}, {12, 12, 8}),
                                                          make_box({-11.85, -11.85, -11.85}, {11.85, 11.85, 9})}));
}

class Antialiasing : public DeviceTest {
 protected:
  /// Renders at `scale` times the size, and returns the RGBA channels of each pixel after box-filtering back down.
  static std::vector<double> render_channels(Renderer& renderer, const Camera& camera, int samples, int scale = 1) {
    renderer.draw(camera, {kWidth * scale, kHeight * scale, samples});
    const ImageView<Pixel> image = renderer.read().color;
    std::vector<double> values(std::size_t{4} * kWidth * kHeight);
    for (int y = 0; y < image.height; ++y) {
      for (int x = 0; x < image.width; ++x) {
        const Pixel pixel = image.at(x, y);
        std::size_t index = std::size_t{4} * (y / scale * kWidth + x / scale);
        for (const double channel : {pixel.red, pixel.green, pixel.blue, pixel.alpha})
          values[index++] += channel / (scale * scale);
      }
    }
    return values;
  }

  /// Returns the RMS error with `samples`, divided by that of a regular grid with `grid_size` squared samples in every
  /// pixel. The reference is a 14x14 grid. Every pattern has edge angles that suit it, so errors are summed over five
  /// views.
  static double compute_relative_error(const SolidPtr& solid, Camera camera, int samples = 0, int grid_size = 3,
                                       const ColorScheme& scheme = {}) {
    Renderer renderer = make_renderer();
    renderer.set_solid(Solid(solid), scheme);
    double squared_error = 0, grid_squared_error = 0;
    for (int view = 0; view < 5; ++view, camera.rotation[2] += 17) {
      const std::vector<double> reference = render_channels(renderer, camera, 1, 14);
      const auto compute_squared_error = [&](const std::vector<double>& values) {
        double sum = 0;
        for (std::size_t i = 0; i < values.size(); ++i) sum += (values[i] - reference[i]) * (values[i] - reference[i]);
        return sum;
      };
      squared_error += compute_squared_error(render_channels(renderer, camera, samples));
      grid_squared_error += compute_squared_error(render_channels(renderer, camera, 1, grid_size));
    }
    return std::sqrt(squared_error / grid_squared_error);
  }
};

constexpr Camera kObliqueCamera{{0, 0, 0}, {55, 0, 25}, 110};
constexpr Camera kTopCamera{{0, 0, 0}, {0, 0, 7}, 110, 22.5, Projection::kOrthographic};

/// Parallel lines have one angle in each view, and these angles suit the grid.
constexpr double kMaxParallelLineError = 1.1;

TEST_P(Antialiasing, MatchesGridOnLongEdges) {
  EXPECT_LT(compute_relative_error(make_boxes_and_sphere(), kObliqueCamera), 1);
  EXPECT_LT(
      compute_relative_error(make_boxes_and_sphere(), {{0, 0, 0}, {80, 0, 4}, 60, 22.5, Projection::kOrthographic}), 1);
}

TEST_P(Antialiasing, MatchesGridOnAlphaOnlyEdge) {
  EXPECT_LT(compute_relative_error(apply_color({0, 0, 0}, make_boxes_and_sphere()), kObliqueCamera, 0, 3,
                                   {.background = {0, 0, 0, 0}}),
            1);
}

TEST_P(Antialiasing, MatchesGridOnLowContrastCreases) {
  EXPECT_LT(compute_relative_error(make_sphere({0, 0, 0}, 30, 24), {{0, 0, 0}, {55, 0, 25}, 90}), 1);
}

TEST_P(Antialiasing, MatchesGridOnDenseDetail) {
  EXPECT_LT(compute_relative_error(make_perforated_plate(), kObliqueCamera), 1);
}

TEST_P(Antialiasing, FindsBrushesBetweenPixelCenters) {
  EXPECT_LT(compute_relative_error(make_wires(), kObliqueCamera), 1);
  EXPECT_LT(compute_relative_error(make_union_of_boxes(make_fin_boxes()), kObliqueCamera), 1);
  EXPECT_LT(compute_relative_error(make_union_of_boxes(make_slitted_boxes()), kTopCamera), kMaxParallelLineError);
}

TEST_P(Antialiasing, FindsTrianglesBetweenPixelCenters) {
  EXPECT_LT(compute_relative_error(make_box_mesh(make_fin_boxes()), kObliqueCamera), 1);
  EXPECT_LT(compute_relative_error(make_box_mesh(make_slitted_boxes()), kTopCamera), kMaxParallelLineError);
}

TEST_P(Antialiasing, FindsThinResultsOfBooleans) {
  EXPECT_LT(compute_relative_error(make_grille(), kTopCamera), kMaxParallelLineError);
  EXPECT_LT(compute_relative_error(make_thin_walled_box(), kObliqueCamera), 1);
}

TEST_P(Antialiasing, RequestedSamplesMatchGridOfThatCount) {
  for (const SolidPtr& solid : {make_perforated_plate(), make_wires()}) {
    EXPECT_LT(compute_relative_error(solid, kObliqueCamera, 2, 1), 0.6);
    EXPECT_LT(compute_relative_error(solid, kObliqueCamera, 4, 2), 1);
    EXPECT_LT(compute_relative_error(solid, kObliqueCamera, 9, 3), 1);
    EXPECT_LT(compute_relative_error(solid, kObliqueCamera, 16, 4), 1);
  }
}

TEST_P(Antialiasing, IsIndependentOfThreadCountAndEarlierFrames) {
  const Camera close_camera{{0, 0, 0}, {55, 0, 25}, 40};
  Renderer reused_renderer = make_renderer();
  reused_renderer.set_solid(Solid(make_boxes_and_sphere()));
  render_channels(reused_renderer, close_camera, 0, 2);
  reused_renderer.set_solid(Solid(make_perforated_plate()));
  const std::vector<double> reused_channels = render_channels(reused_renderer, close_camera, 0);

  const ThreadLimit thread_limit(1);
  Renderer fresh_renderer = make_renderer();
  fresh_renderer.set_solid(Solid(make_perforated_plate()));
  EXPECT_TRUE(render_channels(fresh_renderer, close_camera, 0) == reused_channels);
}

TEST_P(Antialiasing, CutThroughOverlappingBarsHasOneColorInEveryTuning) {
  // Far from the origin the six-digit tolerance is a large part of a pixel, so many samples graze a bar's side.
  std::vector<SolidPtr> parts{make_box({297, -6, -2}, {309, 6, 0.5})};
  for (int i = 0; i < 20; ++i) {
    const Vec3 x_axis{std::cos(0.3 * i), std::sin(0.3 * i), 0}, z_axis{0, 0, 1};
    parts.push_back(apply_transform({{x_axis, glm::cross(z_axis, x_axis), z_axis}, {303, 0, 0}},
                                    make_box({0, 0, -1}, {3, 0.2, 1})));
  }
  const SolidPtr cut = apply_source_error({.arguments = kSixDigitError},
                                          make_difference({make_union(parts), make_box({296, -7, 0}, {310, 7, 3})}));
  for (const Tuning& tuning : {Tuning{}, Tuning{.stop_size = 1, .slots = 1}, Tuning{.stop_size = 32}}) {
    Renderer renderer = make_renderer(tuning);
    renderer.set_solid(Solid(cut));
    const std::vector<double> channels = render_channels(renderer, {.target = {303, 0, 0}, .distance = 9}, 0);
    int mismatch_count = 0;
    for (std::size_t i = 0; i < channels.size(); ++i) mismatch_count += channels[i] == channels[i % 4] ? 0 : 1;
    EXPECT_EQ(mismatch_count, 0) << "stop_size " << tuning.stop_size;
  }
}

KERF_TEST_ON_EACH_DEVICE(Antialiasing);

}  // namespace
}  // namespace kerf::testing
