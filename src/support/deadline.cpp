#include "support/deadline.h"

#include <format>
#include <utility>

#include "kerf/error.h"
#include "support/memory/memory_budget.h"

namespace kerf {
namespace {

using Clock = std::chrono::steady_clock;

constinit thread_local Deadline current_deadline;

}  // namespace

Deadline Deadline::after(double seconds) {
  constexpr double kMaxTimeoutSeconds = 1e9;
  if (!(seconds >= 0)) throw Error(std::format("timeout must be at least 0 seconds, got {:g}", seconds));
  if (seconds == 0 || seconds > kMaxTimeoutSeconds) return {};
  return {Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds)), seconds};
}

TimeLimit::TimeLimit(const Deadline& deadline) : outer_deadline_(std::exchange(current_deadline, deadline)) {}

TimeLimit::~TimeLimit() {
  current_deadline = outer_deadline_;
}

Deadline get_current_deadline() {
  return current_deadline;
}

void check_deadline() {
  if (current_deadline.is_cancelled != nullptr && *current_deadline.is_cancelled)
    throw Error("the operation was canceled");
  if (current_deadline.seconds > 0 && Clock::now() >= current_deadline.time) {
    throw Error(std::format("exceeded the time limit of {:g} s", current_deadline.seconds));
  }
  poll_memory_usage();
}

}  // namespace kerf
