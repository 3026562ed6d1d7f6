// Mills a rosette into a block, one tool position at a time, and writes an animation: milling [OUTPUT.gif]
#include <cmath>
#include <exception>
#include <iostream>
#include <numbers>

#include <kerf/kerf.h>

int main(int argc, char** argv) try {
  using kerf::Solid;
  constexpr int kStepCount = 10'000;
  constexpr int kFrameCount = 50;
  const kerf::FrameOptions options{.width = 640, .height = 480};

  Solid workpiece = Solid::cube({100, 100, 10}, true).colored(kerf::Color::parse("silver"));
  const Solid tool = Solid::sphere(2.5) | Solid::cylinder(20, 2.5);
  const Solid cutter = tool.colored(kerf::Color::parse("lightskyblue"));

  kerf::Renderer renderer;
  kerf::PictureWriter animation(argc > 1 ? argv[1] : "milling.gif",
                                {options.width, options.height, false, kFrameCount});
  for (int step = 1; step <= kStepCount; ++step) {
    const double angle = 6 * std::numbers::pi * step / kStepCount;
    const double radius = 26 + 18 * std::cos(angle * 8 / 3);
    const kerf::Point position{radius * std::cos(angle), radius * std::sin(angle), 5.5 - radius / 20};
    workpiece = workpiece - cutter.translated(position);
    if (step % (kStepCount / kFrameCount) != 0) continue;
    renderer.set_solid(workpiece | tool.translated(position));
    renderer.draw(kerf::Camera{.distance = 260}, options);
    animation.add(renderer.read().color);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
