// The fixture and the image comparisons of the rasterizer's tests.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "common/devices.h"
#include "common/random.h"
#include "kerf/drawing.h"

namespace kerf::testing {

/// A copy of a frame's pixels that outlives its renderer.
struct Snapshot {
  int width = 0, height = 0;
  std::vector<Pixel> pixels;

  Pixel get_pixel(int x, int y) const { return pixels[y * width + x]; }
};

inline Snapshot render_snapshot(Renderer& renderer, int width, int height, const Viewport& viewport = {}) {
  renderer.draw(viewport, {width, height});
  const ImageView<Pixel> image = renderer.read().color;
  Snapshot snapshot{width, height};
  for (int y = 0; y < height; ++y) snapshot.pixels.insert(snapshot.pixels.end(), image.row(y), image.row(y) + width);
  return snapshot;
}

/// Returns the largest difference in any channel.
inline int compute_max_difference(Pixel a, Pixel b) {
  return std::max(
      {std::abs(a.red - b.red), std::abs(a.green - b.green), std::abs(a.blue - b.blue), std::abs(a.alpha - b.alpha)});
}

inline int compute_max_difference(const Snapshot& a, const Snapshot& b) {
  int max_difference = 0;
  for (std::size_t i = 0; i < a.pixels.size(); ++i)
    max_difference = std::max(max_difference, compute_max_difference(a.pixels[i], b.pixels[i]));
  return max_difference;
}

/// The channels are premultiplied, and are clamped to [0, 1].
inline Pixel make_pixel(double red, double green, double blue, double alpha) {
  const auto quantize = [](double value) {
    return static_cast<std::uint8_t>(std::lround(std::clamp(value, 0.0, 1.0) * 255));
  };
  return {quantize(red), quantize(green), quantize(blue), quantize(alpha)};
}

/// Returns the largest channel difference between `image` and `expected(x, y)` at the pixel centers.
template <class Expected>
int compute_max_error(const Snapshot& image, Expected expected) {
  int max_difference = 0;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x)
      max_difference =
          std::max(max_difference, compute_max_difference(image.get_pixel(x, y), expected(x + 0.5, y + 0.5)));
  }
  return max_difference;
}

inline std::shared_ptr<const Path> make_shared_path(Path path) {
  return std::make_shared<const Path>(std::move(path));
}
inline Drawing make_box(const Rectangle& rectangle, const Paint& paint = {}) {
  return Drawing::fill(make_shared_path(Path::rectangle(rectangle)), paint);
}

// These use `uniform_uint32`, so that the tolerances of the tests apply to the same inputs in every standard library.

/// Returns a number in [low, high).
inline double make_random_real(Random& random, double low, double high) {
  return low + (high - low) * (static_cast<double>(random.uniform_uint32()) / 4294967296.0);
}

/// Returns an integer in [0, count).
inline int make_random_index(Random& random, int count) {
  return static_cast<int>(random.uniform_uint32() % count);
}

inline Point2 make_random_point(Random& random, double low, double high) {
  return {make_random_real(random, low, high), make_random_real(random, low, high)};
}

/// Half of the colors are opaque.
inline Color make_random_color(Random& random) {
  const auto make_channel = [&] { return static_cast<float>(make_random_real(random, 0, 1)); };
  return {make_channel(), make_channel(), make_channel(), make_random_index(random, 2) == 0 ? 1 : make_channel()};
}

class DrawingTest : public DeviceTest {
 protected:
  Snapshot render(const Drawing& drawing, int width, int height, const Viewport& viewport = {}) {
    if (!renderer_) renderer_ = std::make_unique<Renderer>(make_renderer());
    renderer_->set_drawing(drawing);
    return render_snapshot(*renderer_, width, height, viewport);
  }

 private:
  std::unique_ptr<Renderer> renderer_;
};

}  // namespace kerf::testing
