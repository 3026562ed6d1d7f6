#pragma once

#include <chrono>
#include <cmath>
#include <optional>

namespace kerf::viewer {

/// The playback state of `$t`, which takes the same values as with `--animate`.
class Animation {
 public:
  using Clock = std::chrono::steady_clock;

  double get_time() const { return static_cast<double>(frame_index) / frame_count; }
  bool is_playing() const { return frame_start_time_.has_value(); }
  void set_playing(bool is_playing) { frame_start_time_ = is_playing ? std::optional(Clock::now()) : std::nullopt; }

  /// While playing, moves to the frame that is due at `now`, skipping any that were missed. Returns whether it moved.
  bool advance_frame(Clock::time_point now) {
    const double step_count = is_playing() ? std::floor(get_elapsed_seconds(now) * frames_per_second) : 0;
    if (step_count < 1) return false;
    frame_index = static_cast<int>(std::fmod(frame_index + step_count, frame_count));
    *frame_start_time_ += std::chrono::round<Clock::duration>(Seconds(step_count / frames_per_second));
    return true;
  }

  /// Returns the time from `now` until the next frame is due. The animation must be playing.
  double get_remaining_seconds(Clock::time_point now) const { return 1 / frames_per_second - get_elapsed_seconds(now); }

  int frame_index = 0;
  int frame_count = 100;
  double frames_per_second = 20;

 private:
  using Seconds = std::chrono::duration<double>;

  double get_elapsed_seconds(Clock::time_point now) const { return Seconds(now - *frame_start_time_).count(); }

  std::optional<Clock::time_point> frame_start_time_;
};

}  // namespace kerf::viewer
