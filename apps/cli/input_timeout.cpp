#include "input_timeout.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>
#include <vector>

#include "common/diagnostics.h"

namespace kerf::cli {
namespace {

constexpr std::chrono::seconds kGracePeriod{1};
/// Applies while other inputs still wait for a worker.
constexpr std::chrono::seconds kBatchGracePeriod{30};

std::mutex active_timeouts_mutex;
std::vector<const InputTimeout*> active_timeouts;
std::size_t unfinished_input_count = 0;

}  // namespace

InputTimeout::InputTimeout(std::string input_name, double timeout_seconds)
    : input_name_(std::move(input_name)), deadline_(Deadline::after(timeout_seconds)) {
  const std::scoped_lock lock(active_timeouts_mutex);
  active_timeouts.push_back(this);
}

InputTimeout::~InputTimeout() {
  const std::scoped_lock lock(active_timeouts_mutex);
  std::erase(active_timeouts, this);
}

void InputTimeout::set_unfinished_input_count(std::size_t count) {
  const std::scoped_lock lock(active_timeouts_mutex);
  unfinished_input_count = count;
}

void InputTimeout::exit_if_overdue() {
  const std::scoped_lock lock(active_timeouts_mutex);
  const auto cutoff_time = std::chrono::steady_clock::now() -
                           (active_timeouts.size() < unfinished_input_count ? kBatchGracePeriod : kGracePeriod);
  const auto is_overdue = [&](const InputTimeout* timeout) { return timeout->deadline_.time <= cutoff_time; };
  if (active_timeouts.empty() || !std::ranges::all_of(active_timeouts, is_overdue)) return;
  abandon_work();
  for (const InputTimeout* timeout : active_timeouts) {
    std::fprintf(stderr,
                 "kerf: error: %s: an uninterruptible step exceeded the time limit of %g s; terminating the command\n",
                 timeout->input_name_.c_str(), timeout->deadline_.seconds);
  }
  std::_Exit(apps::kExitFailure);
}

}  // namespace kerf::cli
