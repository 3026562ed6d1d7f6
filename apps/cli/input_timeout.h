// Enforces `--timeout`.
#pragma once

#include <cstddef>
#include <string>

#include "kerf/limits.h"

namespace kerf::cli {

/// Limits the time that the current thread spends on one input, for the lifetime of this object. The library checks
/// the deadline between steps, and throws `Error`. `exit_if_overdue` covers a step that does not return.
class InputTimeout {
 public:
  /// A `timeout_seconds` of 0 sets no limit.
  InputTimeout(std::string input_name, double timeout_seconds);
  InputTimeout(const InputTimeout&) = delete;
  InputTimeout& operator=(const InputTimeout&) = delete;
  ~InputTimeout();

  /// Sets the number of inputs that are running or waiting.
  static void set_unfinished_input_count(std::size_t count);
  /// Terminates the process if every running input is long past its deadline, so that the others finish first. The
  /// watchdog thread calls this periodically.
  static void exit_if_overdue();

 private:
  std::string input_name_;
  Deadline deadline_;
  TimeLimit time_limit_{deadline_};
};

}  // namespace kerf::cli
