#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace kerf::bench {

/// Returns the wall-clock time of `function()` in milliseconds.
template <class Function>
double measure_ms(Function function) {
  const auto start = std::chrono::steady_clock::now();
  function();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// Returns the median time in milliseconds of `render_frame(degrees)` over `frame_count` angles that span 360 degrees,
/// after one untimed warm-up frame.
template <class RenderFrame>
double measure_median_orbit_ms(int frame_count, RenderFrame render_frame) {
  render_frame(0.0);
  std::vector<double> times_ms;
  times_ms.reserve(frame_count);
  for (int frame = 0; frame < frame_count; ++frame)
    times_ms.push_back(measure_ms([&] { render_frame(360.0 * frame / frame_count); }));
  std::ranges::nth_element(times_ms, times_ms.begin() + frame_count / 2);
  return times_ms[frame_count / 2];
}

}  // namespace kerf::bench
