#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "view_state.h"

namespace kerf::viewer {

/// Dynamic resolution scaling: chooses the resolution of a moving model's preview frames from recent frame times.
class ResolutionController {
 public:
  /// Deducts the time that the next frames' documents take to evaluate from the frame time budget.
  void set_evaluation_time(double duration_ms) { evaluation_ms_ = duration_ms; }
  /// Returns the argument for `render_view`, which is `std::nullopt` while full frames meet the frame time budget.
  std::optional<double> get_downsample_factor() const;
  void record_full_frame(double duration_ms);
  void record_preview_frame(double duration_ms);

 private:
  double get_budget_ms() const;

  double evaluation_ms_ = 0;
  double full_frame_ms_ = 0;
  std::size_t factor_index_ = 0;
};

/// The only thread that renders with the documents' renderers. It renders only the latest requested view: as a preview
/// if full frames are slow, and at full quality once requests stop.
class RenderThread {
 public:
  /// The callbacks run on the render thread.
  RenderThread(std::function<void(RenderedFrame)> on_frame, std::function<void(std::string)> on_error);

  /// Replaces any pending request.
  void request_frame(const ViewState& view);
  /// Tasks run in FIFO order, before a pending frame. They must not throw.
  void enqueue(std::function<void()> task);

 private:
  void run_loop(const std::stop_token& stop_token);
  /// Renders `view`, and passes the result to a callback. Returns whether the frame was a preview.
  bool render_and_report(const ViewState& view, bool allow_preview);

  std::function<void(RenderedFrame)> on_frame_;
  std::function<void(std::string)> on_error_;
  ResolutionController resolution_controller_;

  std::mutex mutex_;
  std::condition_variable_any work_available_;
  std::optional<ViewState> requested_view_;
  std::deque<std::function<void()>> tasks_;

  std::jthread thread_{[this](const std::stop_token& stop_token) { run_loop(stop_token); }};
};

}  // namespace kerf::viewer
