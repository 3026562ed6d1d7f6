#pragma once

#include <chrono>
#include <filesystem>
#include <format>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kerf/files.h"

namespace kerf::cli {

/// A stopwatch, and the stage durations that `--timings` reports.
class Timings {
 public:
  double read_ms = 0;     ///< Loading the input as a solid or a drawing.
  double prepare_ms = 0;  ///< Passing it to the renderer, and fitting the camera.
  double encode_ms = 0;   ///< Reading frames back, and writing them.
  std::vector<double> frame_ms;

  void add_durations(const Timings& other) {
    read_ms += other.read_ms;
    prepare_ms += other.prepare_ms;
    encode_ms += other.encode_ms;
    frame_ms.insert(frame_ms.end(), other.frame_ms.begin(), other.frame_ms.end());
  }

  /// Returns the milliseconds since the previous call, or since construction.
  double restart_stopwatch() {
    const auto previous_start = std::exchange(start_time_, std::chrono::steady_clock::now());
    return std::chrono::duration<double, std::milli>(start_time_ - previous_start).count();
  }

  void write_json(const std::filesystem::path& file, std::string_view device_name) const {
    std::string frame_list;
    for (const double duration_ms : frame_ms)
      frame_list += std::format("{}{:.4f}", frame_list.empty() ? "" : ", ", duration_ms);
    const std::string json =
        std::format(R"({{"device": "{}", "load_ms": {:.3f}, "read_ms": {:.3f}, "encode_ms": {:.3f}, "frame_ms": [{}]}})"
                    "\n",
                    device_name, read_ms + prepare_ms, read_ms, encode_ms, frame_list);
    replace_file(file, {{json}});
  }

 private:
  std::chrono::steady_clock::time_point start_time_ = std::chrono::steady_clock::now();
};

}  // namespace kerf::cli
