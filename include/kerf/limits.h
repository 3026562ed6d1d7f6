#pragma once

#include <atomic>
#include <chrono>

#include "kerf/export.h"

namespace kerf {

/// The time at which an operation is aborted, and an optional cancellation flag.
struct KERF_API Deadline {
  std::chrono::steady_clock::time_point time = std::chrono::steady_clock::time_point::max();
  double seconds = 0;  ///< The timeout that `time` was computed from, for the error message.
  /// If not null, the deadline also expires when any thread sets this flag, which must outlive the operation.
  const std::atomic<bool>* is_cancelled = nullptr;

  bool can_pass() const { return seconds > 0 || is_cancelled != nullptr; }

  /// Returns the deadline `seconds` from now. It never expires if `seconds` is 0 or too large for the clock.
  static Deadline after(double seconds);
};

/// A scoped deadline. Once it expires, kerf's calls on this thread throw `Error` and kill any OpenSCAD process that
/// they run. The clock is polled between steps, so a call may overrun by one step. An inner limit replaces an outer
/// one.
class KERF_API TimeLimit {
 public:
  explicit TimeLimit(const Deadline& deadline);
  TimeLimit(const TimeLimit&) = delete;
  TimeLimit& operator=(const TimeLimit&) = delete;
  ~TimeLimit();

 private:
  Deadline outer_deadline_;
};

/// Kills the child processes and removes the temporary files of all calls in progress, which then never return. Call it
/// just before exiting, for example after a signal. It is not async-signal-safe.
KERF_API void abandon_work();

}  // namespace kerf
