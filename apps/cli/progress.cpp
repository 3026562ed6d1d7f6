#include "progress.h"

#include <unistd.h>

#include <cstdio>
#include <format>

namespace kerf::cli {

Progress::Progress(std::size_t task_count, bool quiet)
    : task_count_(task_count), has_bar_(!quiet && isatty(STDERR_FILENO) != 0) {}

void Progress::print_messages(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  write_above_bar(text);
}

void Progress::finish_task(const std::string& messages) {
  const std::scoped_lock lock(mutex_);
  ++finished_count_;
  write_above_bar(messages);
}

void Progress::set_task_fraction(double fraction) {
  const std::scoped_lock lock(mutex_);
  task_fraction_ = fraction;
}

void Progress::refresh_bar() {
  const std::scoped_lock lock(mutex_);
  if (format_bar() != visible_bar_) write_above_bar("");
}

void Progress::write_above_bar(const std::string& text) {
  const char* erase_line = visible_bar_.empty() ? "" : "\r\x1b[K";
  visible_bar_ = format_bar();
  std::fputs((erase_line + text + visible_bar_).c_str(), stderr);
}

std::string Progress::format_bar() const {
  constexpr int kBarWidth = 40;
  const auto seconds =
      std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start_time_).count();
  if (!has_bar_ || finished_count_ == task_count_ || (finished_count_ == 0 && seconds == 0)) return "";
  const bool is_batch = task_count_ > 1;
  if (!is_batch && task_fraction_ < 0) return std::format("loading, {} s", seconds);
  const double fraction =
      is_batch ? static_cast<double>(finished_count_) / static_cast<double>(task_count_) : task_fraction_;
  return std::format("[{:<{}}] {}, {} s", std::string(static_cast<std::size_t>(kBarWidth * fraction), '#'), kBarWidth,
                     is_batch ? std::format("{} of {}", finished_count_, task_count_)
                              : std::format("{}%", static_cast<int>(100 * fraction)),
                     seconds);
}

}  // namespace kerf::cli
