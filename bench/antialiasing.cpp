// Measures the error and the cost of antialiasing on each model, and prints a Markdown table.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <format>
#include <iostream>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "kerf/model.h"
#include "kerf/renderer.h"
#include "orbit.h"

namespace {

/// The reference has this many samples along each side of a pixel.
constexpr int kReferenceGridSize = 14;

/// Renders at `grid_size` times the size of `options`, and returns the RGB channels box-filtered back to that size.
std::vector<float> render_channels(kerf::Renderer& renderer, const kerf::Camera& camera,
                                   const kerf::FrameOptions& options, int grid_size) {
  std::vector<float> channels(std::size_t{3} * options.width * options.height);
  const float weight = 1.0F / static_cast<float>(grid_size * grid_size);
  kerf::FrameOptions enlarged{options.width * grid_size, options.height * grid_size, options.samples};
  for (const kerf::Band& band : enlarged.bands()) {
    enlarged.band = band;
    renderer.draw(camera, enlarged);
    const kerf::ImageView<kerf::Pixel> image = renderer.read().color;
    for (int y = 0; y < image.height; ++y) {
      float* sum = &channels[std::size_t{3} * options.width * ((band.top + y) / grid_size)];
      for (const kerf::Pixel* pixel = image.row(y); pixel < image.row(y) + image.width; sum += 3) {
        int red = 0, green = 0, blue = 0;
        for (int i = 0; i < grid_size; ++i, ++pixel) red += pixel->red, green += pixel->green, blue += pixel->blue;
        sum[0] += weight * red, sum[1] += weight * green, sum[2] += weight * blue;
      }
    }
  }
  return channels;
}

double compute_rms_error(const std::vector<float>& channels, const std::vector<float>& reference) {
  double sum = 0;
  for (std::size_t i = 0; i < channels.size(); ++i) sum += std::pow(channels[i] - reference[i], 2);
  return std::sqrt(sum / channels.size());
}

/// Returns the best of three median frame times.
double measure_frame_ms(kerf::Renderer& renderer, const kerf::Camera& camera, const kerf::FrameOptions& options) {
  double best_ms = HUGE_VAL;
  for (int round = 0; round < 3; ++round) {
    best_ms = std::min(best_ms, kerf::bench::measure_median_orbit_ms(3, [&](double degrees) {
                         kerf::Camera orbit_camera = camera;
                         orbit_camera.rotation[2] += degrees;
                         renderer.draw(orbit_camera, options);
                       }));
  }
  return best_ms;
}

void print_summary(const char* name, const std::vector<double>& ratios) {
  double log_sum = 0;
  for (const double ratio : ratios) log_sum += std::log(ratio);
  std::cout << std::format("\n{}: geometric mean {:.2f}, worst {:.2f}\n", name, std::exp(log_sum / ratios.size()),
                           std::ranges::max(ratios));
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::filesystem::path> models;
  kerf::FrameOptions options{.width = 1920, .height = 1080};
  int grid_size = 3;
  bool use_cuda = false;
  CLI::App app("Compares antialiasing with a regular grid of samples, and times it against one sample per pixel.");
  app.add_option("models", models)->required();
  app.add_option("--width", options.width);
  app.add_option("--height", options.height);
  app.add_option("--samples", options.samples);
  app.add_option("--grid", grid_size, "The samples along each side of a pixel, in the image to compare with");
  app.add_flag("--cuda", use_cuda);
  CLI11_PARSE(app, argc, argv);

  kerf::Renderer renderer(use_cuda ? kerf::DeviceChoice::kCuda : kerf::DeviceChoice::kCpu);
  const kerf::FrameOptions centers{options.width, options.height, 1};
  std::vector<double> error_ratios, time_ratios;
  std::cout
      << "| Model | RMS error | Relative to the grid | Frame ms | Relative to one sample |\n|---|---|---|---|---|\n";
  for (const std::filesystem::path& model : models) {
    renderer.set_solid(kerf::load_model(model).solid);
    const kerf::Camera camera = renderer.fitted({}, 1.0 * options.width / options.height);
    const std::vector<float> reference = render_channels(renderer, camera, centers, kReferenceGridSize);
    const double error = compute_rms_error(render_channels(renderer, camera, options, 1), reference);
    error_ratios.push_back(error / compute_rms_error(render_channels(renderer, camera, centers, grid_size), reference));
    const double frame_ms = measure_frame_ms(renderer, camera, options);
    time_ratios.push_back(frame_ms / measure_frame_ms(renderer, camera, centers));
    std::cout << std::format("| {} | {:.3f} | {:.2f} | {:.2f} | {:.2f} |\n", model.stem().string(), error,
                             error_ratios.back(), frame_ms, time_ratios.back())
              << std::flush;
  }
  print_summary("Relative error", error_ratios);
  print_summary("Relative frame time", time_ratios);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
