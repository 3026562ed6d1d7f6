// Pans across a drawing of a million flowers, and writes an animation: panning [OUTPUT.gif]
#include <array>
#include <cmath>
#include <exception>
#include <iostream>
#include <memory>
#include <utility>
#include <vector>

#include <kerf/kerf.h>

namespace {

using kerf::Drawing;
using kerf::Transform;

Drawing make_ellipse(kerf::Point2 center, kerf::Point2 radii, const char* color) {
  return Drawing::fill(std::make_shared<const kerf::Path>(kerf::Path::ellipse(center, radii)),
                       {kerf::Color::parse(color)});
}

Drawing make_flower(const char* color) {
  std::vector<kerf::Placed> parts;
  for (int degrees = 0; degrees < 360; degrees += 72)
    parts.push_back({make_ellipse({6, 0}, {5, 3}, color), Transform::rotation(degrees)});
  parts.push_back({make_ellipse({}, {3, 3}, "gold")});
  return Drawing::group(parts);
}

}  // namespace

int main(int argc, char** argv) try {
  constexpr int kGridSize = 1000;
  constexpr int kFrameCount = 50;
  const kerf::FrameOptions options{.width = 640, .height = 480};

  // Each flower is stored and flattened once, however many instances it has.
  const std::array flowers{make_flower("crimson"), make_flower("orchid"), make_flower("white")};
  std::vector<kerf::Placed> instances;
  for (int y = 0; y < kGridSize; ++y) {
    for (int x = 0; x < kGridSize; ++x)
      instances.push_back(
          {flowers[(x * y + x) % flowers.size()], Transform::translation(24 * x + 6 * std::sin(y), 24 * y)});
  }

  kerf::Renderer renderer;
  renderer.set_drawing(Drawing::group(std::move(instances)), kerf::Color::parse("darkgreen"));
  kerf::PictureWriter animation(argc > 1 ? argv[1] : "panning.gif",
                                {options.width, options.height, false, kFrameCount});
  for (int frame = 0; frame < kFrameCount; ++frame) {
    renderer.draw(kerf::Viewport{.origin = {12'000 + 7.5 * frame, 12'000 + 2.5 * frame}}, options);
    animation.add(renderer.read().color);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
