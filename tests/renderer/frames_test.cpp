// Tests the lifetime of frames, the reuse of buffers and encoded shapes, and concurrent use of renderers.
#include <algorithm>
#include <cmath>
#include <span>
#include <thread>
#include <vector>

#include <gmock/gmock.h>

#include "common/devices.h"
#include "kerf/limits.h"
#include "kerf/model.h"

namespace kerf::testing {
namespace {

class Frames : public DeviceTest {};

constexpr FrameOptions kFrameOptions{.width = 75, .height = 61, .depth = true, .normals = true, .ids = true};

template <class T>
bool are_equal(const ImageView<T>& a, const ImageView<T>& b) {
  for (int y = 0; y < a.height; ++y) {
    if (!std::equal(a.row(y), a.row(y) + a.width, b.row(y), b.row(y) + b.width)) return false;
  }
  return a.height == b.height && a.height > 0;
}

/// Compares view `view_index` of the multi-view frame `a` with the single-view frame `b`.
bool are_equal(const Frame& a, const Frame& b, int view_index = 0) {
  const auto get_view_rows = [&](const auto& image) {
    return image.rows(view_index * kFrameOptions.height, kFrameOptions.height);
  };
  return are_equal(get_view_rows(a.color), b.color) && are_equal(get_view_rows(a.depth), b.depth) &&
         are_equal(get_view_rows(a.normals), b.normals) && are_equal(get_view_rows(a.ids), b.ids);
}

/// Returns a solid whose shapes vary with `step` and recur periodically, which exercises the renderer's shape cache.
Solid make_test_solid(int step) {
  const Solid torus = Solid::revolution(Path::ellipse({3, 0}, {1, 1}), 360, 8 + step % 3);
  static const Solid twisted_bar = Solid::extrusion(Path::rectangle({-1, -2, 1, 2}), 4, 60);
  return ((step % 4 == 3 ? Solid() : twisted_bar) | torus.colored({1, 0, 0, 0.5F})) -
         Solid::sphere(1.5, step % 2 * 20).translated({0.3 * step, 0, 1});
}

Camera make_camera(int step) {
  return {{0, 0, 1}, {55, 0, 20.0 * step}, step == 5 ? 0.01 : 25};
}

Frame render_frame(Renderer& renderer, const Solid& solid, int step) {
  renderer.set_solid(solid);
  renderer.draw(make_camera(step), kFrameOptions);
  return renderer.read();
}

TEST_P(Frames, OutliveRendererAndAreIndependentOfEarlierFrames) {
  std::vector<Frame> retained_frames(12);
  {
    Renderer renderer = make_renderer();
    for (int step = 0; step < 12; ++step) retained_frames[step] = render_frame(renderer, make_test_solid(step), step);
  }
  for (int step = 0; step < 12; ++step) {
    Renderer fresh_renderer = make_renderer();
    EXPECT_TRUE(are_equal(retained_frames[step], render_frame(fresh_renderer, make_test_solid(step), step))) << step;
  }
  EXPECT_FALSE(are_equal(retained_frames[0], retained_frames[1]));
}

TEST_P(Frames, AreDoubleBuffered) {
  Renderer renderer = make_renderer();
  Frame last_frame;
  std::vector<const Pixel*> buffer_addresses(4);
  for (int step = 0; step < 4; ++step)
    buffer_addresses[step] = (last_frame = render_frame(renderer, make_test_solid(0), step)).color.data;
  EXPECT_EQ(buffer_addresses[0], buffer_addresses[2]);
  EXPECT_EQ(buffer_addresses[1], buffer_addresses[3]);
  EXPECT_EQ(renderer.read(Memory::kDevice).gpu.has_value(), GetParam() == "cuda");
}

TEST_P(Frames, MultiViewFrameEqualsSingleViewFrames) {
  Renderer renderer = make_renderer();
  for (const int camera_count : {1, 40}) {
    std::vector<Camera> cameras(camera_count);
    for (int view_index = 0; view_index < camera_count; ++view_index) cameras[view_index] = make_camera(view_index);
    renderer.set_solid(make_test_solid(camera_count));
    renderer.draw(cameras, kFrameOptions);
    const Frame multi_view_frame = renderer.read();
    ASSERT_EQ(multi_view_frame.color.height, camera_count * kFrameOptions.height);
    for (int view_index = 0; view_index < camera_count; ++view_index)
      EXPECT_TRUE(
          are_equal(multi_view_frame, render_frame(renderer, make_test_solid(camera_count), view_index), view_index))
          << view_index;
    cameras.back().distance = NAN;
    EXPECT_THROW(renderer.draw(cameras, kFrameOptions), Error);
  }
  EXPECT_THROW(renderer.draw(std::span<const Camera>(), kFrameOptions), Error);
}

TEST_P(Frames, MultiViewRenderingStopsAtDeadline) {
  Renderer renderer = make_renderer();
  renderer.set_solid(make_test_solid(0));
  // Rendering this many views takes far longer than the time limit. Reaching the last camera would throw a different
  // error.
  std::vector<Camera> cameras(200'000, make_camera(0));
  cameras.back().distance = NAN;
  const TimeLimit time_limit(Deadline::after(0.005));
  EXPECT_THAT([&] { renderer.draw(cameras, {.width = 8, .height = 8}); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("time limit")));
}

TEST_P(Frames, AreCorrectAfterMeshEncodingTimesOut) {
  const Solid torus = parse_script("rotate_extrude($fn = 200) translate([2, 0]) circle($fn = 99);").solid;
  Renderer renderer = make_renderer();
  {
    const TimeLimit time_limit(Deadline::after(1e-9));
    EXPECT_THAT([&] { renderer.set_solid(torus); },
                ::testing::ThrowsMessage<Error>(::testing::HasSubstr("time limit")));
  }
  Renderer fresh_renderer = make_renderer();
  EXPECT_TRUE(are_equal(render_frame(renderer, torus, 0), render_frame(fresh_renderer, torus, 0)));
}

TEST_P(Frames, AreIdenticalWhenThreadsShareSolid) {
  const Solid shared_solid = make_test_solid(0);
  const auto render_step = [&](int step) {
    Renderer renderer = make_renderer();
    return render_frame(renderer, shared_solid | make_test_solid(step).translated({2, 0, 0}), step);
  };
  std::vector<Frame> frames(6);
  {
    std::vector<std::jthread> threads(frames.size());
    for (int step = 0; step < 6; ++step) threads[step] = std::jthread([&, step] { frames[step] = render_step(step); });
  }
  for (int step = 0; step < 6; ++step) EXPECT_TRUE(are_equal(frames[step], render_step(step))) << step;
}

KERF_TEST_ON_EACH_DEVICE(Frames);

}  // namespace
}  // namespace kerf::testing
