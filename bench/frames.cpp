// Times an orbit around each model through the public API, and prints one line of JSON per model.
#include <cstdio>
#include <exception>
#include <format>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "kerf/error.h"
#include "kerf/model.h"
#include "kerf/renderer.h"
#include "kerf/threads.h"
#include "orbit.h"

int main(int argc, char** argv) try {
  std::vector<std::string> models;
  kerf::FrameOptions options{.width = 1920, .height = 1080, .samples = 1};
  kerf::Tuning tuning;
  int frame_count = 12;
  int thread_count = 0;
  bool use_cuda = false;
  bool read_back = false;
  CLI::App app("Times orbit frames.");
  app.add_option("models", models)->required();
  app.add_option("--width", options.width);
  app.add_option("--height", options.height);
  app.add_option("--samples", options.samples);
  app.add_option("--frames", frame_count)->check(CLI::PositiveNumber);
  app.add_option("--threads", thread_count);
  app.add_flag("--cuda", use_cuda);
  app.add_flag("--read", read_back, "Include the readback of each frame to host memory");
  app.add_option("--stop-size", tuning.stop_size);
  app.add_option("--slots", tuning.slots);
  app.add_option("--splits", tuning.splits_per_pass);
  app.add_option("--traversal", tuning.traversal);
  app.add_option("--erasure", tuning.erasure);
  app.add_option("--occlusion", tuning.occlusion);
  app.add_option("--instruction-set", tuning.instruction_set);
  CLI11_PARSE(app, argc, argv);

  std::optional<kerf::ThreadLimit> thread_limit;
  if (thread_count > 0) thread_limit.emplace(thread_count);
  kerf::Renderer renderer(use_cuda ? kerf::DeviceChoice::kCuda : kerf::DeviceChoice::kCpu, tuning);
  for (const std::string& model : models) {
    renderer.set_solid(kerf::load_model(model).solid);
    const kerf::Camera camera = renderer.fitted({}, 1.0 * options.width / options.height);
    kerf::Frame last_frame;
    const double frame_ms = kerf::bench::measure_median_orbit_ms(frame_count, [&](double degrees) {
      kerf::Camera orbit_camera = camera;
      orbit_camera.rotation[2] += degrees;
      renderer.draw(orbit_camera, options);
      if (read_back) last_frame = renderer.read();
    });
    std::cout << std::format("{{\"frame_ms\": {:.4f}, \"target\": [{}, {}, {}], \"distance\": {}}}\n", frame_ms,
                             camera.target[0], camera.target[1], camera.target[2], camera.distance);
    std::cout.flush();
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
