// Measures the viewer's time from a parameter change to the finished frame, without a window.
// Usage: kerf_slider_latency PARAMETER MODEL.scad [VIEWER OPTIONS]
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <semaphore>
#include <vector>

#include "common/command_line.h"
#include "viewer/viewer.h"

namespace kerf::viewer {
namespace {

constexpr Size kImageSize{1280, 720};
constexpr int kStepCount = 15;

double compute_median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void measure_latency(const std::string& parameter_name, const apps::Options& options) {
  std::counting_semaphore<> wakeups(0);
  Viewer viewer(options, kImageSize, {[&] { wakeups.release(); }});
  const auto wait_for_new_frame = [&] {
    const std::shared_ptr<Document> previous_document = viewer.view.document;
    while (!viewer.get_latest_frame() || viewer.get_latest_frame()->view.document == previous_document) {
      viewer.submit_changes();
      wakeups.acquire();
      viewer.process_results();
      if (!viewer.get_error().empty()) throw Error(viewer.get_error());
    }
  };
  wait_for_new_frame();
  const std::vector<Parameter>& parameters = viewer.customizer.get_parameters();
  const auto parameter = std::ranges::find(parameters, parameter_name, &Parameter::name);
  if (parameter == parameters.end()) throw Error("the script has no parameter '" + parameter_name + "'");

  std::vector<double> wall_ms, cpu_ms, evaluation_ms, frame_ms;
  for (int step = 1; step <= kStepCount; ++step) {
    const auto start_time = std::chrono::steady_clock::now();
    const std::clock_t start_cpu_time = std::clock();
    // No value repeats, so the geometry cache holds only what the parameter does not affect.
    viewer.customizer.set_value(*parameter, std::get<double>(parameter->default_value) * (1 + 0.02 * step));
    wait_for_new_frame();
    wall_ms.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start_time).count());
    cpu_ms.push_back(1000.0 * static_cast<double>(std::clock() - start_cpu_time) / CLOCKS_PER_SEC);
    evaluation_ms.push_back(viewer.view.document->evaluation_ms.value_or(0));
    frame_ms.push_back(viewer.get_latest_frame()->duration_ms);
  }
  std::printf("%s: %.1f ms (evaluation %.1f, frame %.1f at %dx%d), CPU time %.1f ms\n",
              viewer.get_input().filename().c_str(), compute_median(wall_ms), compute_median(evaluation_ms),
              compute_median(frame_ms), viewer.get_latest_frame()->size.width, viewer.get_latest_frame()->size.height,
              compute_median(cpu_ms));
}

}  // namespace
}  // namespace kerf::viewer

int main(int argc, char** argv) {
  const auto options = kerf::apps::parse_command_line({argv + std::min(argc, 2), argv + argc});
  if (!options) return options.error();
  try {
    kerf::viewer::measure_latency(argv[1], *options);
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "error: %s\n", exception.what());
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
