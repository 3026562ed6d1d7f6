#include "render_thread.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <exception>
#include <utility>

#include "common/diagnostics.h"

namespace kerf::viewer {
namespace {

constexpr double kFrameBudgetMs = 33;
/// Beside a slow evaluation, a frame that is faster than this gains too little for its lower resolution.
constexpr double kMinFrameBudgetMs = 12;
constexpr std::array kDownsampleFactors{1.0, 1.5, 2.0, 3.0};
/// A full frame cannot be interrupted, so it follows a preview only after the view has been unchanged for this long.
constexpr std::chrono::milliseconds kIdleDelay{150};

}  // namespace

double ResolutionController::get_budget_ms() const {
  return std::max({kFrameBudgetMs - evaluation_ms_, kMinFrameBudgetMs, evaluation_ms_ / 2});
}

std::optional<double> ResolutionController::get_downsample_factor() const {
  return full_frame_ms_ > get_budget_ms() ? std::optional(kDownsampleFactors[factor_index_]) : std::nullopt;
}

void ResolutionController::record_full_frame(double duration_ms) {
  full_frame_ms_ = duration_ms;
  // Jumps to the largest factor, because stepping through the others would delay the start of a drag.
  if (duration_ms > kFrameBudgetMs * kDownsampleFactors.back() * kDownsampleFactors.back())
    factor_index_ = kDownsampleFactors.size() - 1;
}

void ResolutionController::record_preview_frame(double duration_ms) {
  // Adjacent factors differ by at most 2.25 times in pixel count, so the hysteresis of 2.5 prevents oscillation.
  if (duration_ms > get_budget_ms() && factor_index_ + 1 < kDownsampleFactors.size()) ++factor_index_;
  if (duration_ms < get_budget_ms() / 2.5 && factor_index_ > 0) --factor_index_;
}

RenderThread::RenderThread(std::function<void(RenderedFrame)> on_frame, std::function<void(std::string)> on_error)
    : on_frame_(std::move(on_frame)), on_error_(std::move(on_error)) {}

void RenderThread::request_frame(const ViewState& view) {
  const std::lock_guard lock(mutex_);
  requested_view_ = view;
  work_available_.notify_one();
}

void RenderThread::enqueue(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  work_available_.notify_one();
}

void RenderThread::run_loop(const std::stop_token& stop_token) {
  const auto has_work = [&] { return requested_view_ || !tasks_.empty(); };
  ViewState last_view;
  bool is_preview = false;
  while (true) {
    std::unique_lock lock(mutex_);
    const bool is_idle = !(is_preview ? work_available_.wait_for(lock, stop_token, kIdleDelay, has_work)
                                      : work_available_.wait(lock, stop_token, has_work));
    if (stop_token.stop_requested()) return;
    const auto tasks = std::exchange(tasks_, {});
    const std::optional<ViewState> requested_view = std::exchange(requested_view_, std::nullopt);
    lock.unlock();

    for (const auto& task : tasks) task();
    if (requested_view) {
      const Document& document = *requested_view->document;
      const bool is_new_document = requested_view->document != last_view.document;
      resolution_controller_.set_evaluation_time(is_new_document ? document.evaluation_ms.value_or(0) : 0);
      // A drawing needs no preview, because the canvas reprojects its last frame.
      is_preview =
          render_and_report(*requested_view, (!is_new_document || document.evaluation_ms) && !document.get_page());
      last_view = *requested_view;
    } else if (is_idle) {
      is_preview = render_and_report(last_view, false);
    }
  }
}

bool RenderThread::render_and_report(const ViewState& view, bool allow_preview) {
  const std::optional<double> downsample_factor =
      allow_preview ? resolution_controller_.get_downsample_factor() : std::nullopt;
  try {
    RenderedFrame frame = render_view(view, downsample_factor);
    downsample_factor ? resolution_controller_.record_preview_frame(frame.duration_ms)
                      : resolution_controller_.record_full_frame(frame.duration_ms);
    on_frame_(std::move(frame));
  } catch (const std::exception& exception) {
    on_error_(apps::format_exception(exception));
  }
  return downsample_factor.has_value();
}

}  // namespace kerf::viewer
