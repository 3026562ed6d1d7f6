#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <string>

namespace kerf::cli {

/// Owns the standard error while tasks run. On a terminal, its last line is a progress bar, which appears once a task
/// of a batch has finished or the command has run for a second. Any thread may call the members.
class Progress {
 public:
  Progress(std::size_t task_count, bool quiet);

  bool has_bar() const { return has_bar_; }
  /// Prints `text`, which ends in a newline, above the bar.
  void print_messages(const std::string& text);
  /// Prints the last `messages` of a task.
  void finish_task(const std::string& messages);
  /// Sets the fraction of its pixels that a task has written. It is shown if there is only one task.
  void set_task_fraction(double fraction);
  /// Redraws the bar, with the elapsed time.
  void refresh_bar();

 private:
  void write_above_bar(const std::string& text);
  std::string format_bar() const;

  std::mutex mutex_;
  std::size_t task_count_;
  bool has_bar_;
  std::chrono::steady_clock::time_point start_time_ = std::chrono::steady_clock::now();
  std::size_t finished_count_ = 0;
  double task_fraction_ = -1;  ///< Negative while the task is loading.
  std::string visible_bar_;
};

}  // namespace kerf::cli
