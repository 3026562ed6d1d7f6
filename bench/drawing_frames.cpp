// Times frames of each drawing through the public API, each frame at a new scale, and prints one line of JSON per
// drawing.
#include <cmath>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <format>
#include <iostream>
#include <optional>
#include <vector>

#include <CLI/CLI.hpp>

#include "display_list.h"
#include "kerf/renderer.h"
#include "kerf/svg.h"
#include "kerf/threads.h"
#include "orbit.h"

int main(int argc, char** argv) try {
  std::vector<std::filesystem::path> files;
  std::filesystem::path display_list_directory;
  kerf::Tuning tuning;
  int width = 2048;
  int frame_count = 15;
  int thread_count = 0;
  bool use_cuda = false;
  bool read_back = false;
  CLI::App app("Times frames of drawings.");
  app.add_option("drawings", files)->required();
  app.add_option("--width", width);
  app.add_option("--frames", frame_count)->check(CLI::PositiveNumber);
  app.add_option("--threads", thread_count);
  app.add_flag("--cuda", use_cuda);
  app.add_flag("--read", read_back, "Include the readback of each frame to host memory");
  app.add_option("--instruction-set", tuning.instruction_set);
  app.add_option("--lists", display_list_directory,
                 "A directory to write each drawing's display list to, for other renderers to replay");
  CLI11_PARSE(app, argc, argv);

  std::optional<kerf::ThreadLimit> thread_limit;
  if (thread_count > 0) thread_limit.emplace(thread_count);
  kerf::Renderer renderer(use_cuda ? kerf::DeviceChoice::kCuda : kerf::DeviceChoice::kCpu, tuning);
  for (const std::filesystem::path& file : files) {
    const kerf::Svg svg = kerf::load_svg(file);
    const double scale = width / svg.width;
    const kerf::FrameOptions options{width, static_cast<int>(std::ceil(svg.height * scale - 0.01))};
    if (!display_list_directory.empty()) {
      kerf::bench::write_display_list(
          (display_list_directory / file.stem()).concat(".json"),
          svg.drawing.transformed(kerf::Transform::scaling(scale, options.height / svg.height)), options.width,
          options.height);
    }
    renderer.set_drawing(svg.drawing);
    const double frame_ms = kerf::bench::measure_median_orbit_ms(frame_count, [&](double degrees) {
      const double zoom = scale * (1 - degrees / 36000);
      renderer.draw(kerf::Viewport{{}, {zoom, zoom}}, options);
      if (read_back) renderer.read();
    });
    std::cout << std::format("{{\"frame_ms\": {:.4f}}}\n", frame_ms);
    std::cout.flush();
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
