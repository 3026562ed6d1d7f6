#include "kerf/threads.h"

#include <algorithm>
#include <atomic>

#include <tbb/global_control.h>

#include "support/threading/core_affinity.h"
#include "support/threading/task_group.h"

namespace kerf {
namespace {

constexpr auto kThreadCountParameter = tbb::global_control::max_allowed_parallelism;

constinit std::atomic<bool> has_had_thread_limit = false;

}  // namespace

ThreadLimit::ThreadLimit(int max_thread_count)
    : control_(std::make_shared<tbb::global_control>(kThreadCountParameter, std::max(max_thread_count, 1))) {
  has_had_thread_limit = true;
}

int get_thread_count() {
  // oneTBB's own count would initialize it.
  static const int core_count = count_cores();
  if (!has_had_thread_limit) return core_count;
  return std::min(core_count, static_cast<int>(tbb::global_control::active_value(kThreadCountParameter)));
}

void run_in_parallel(std::size_t count, const std::function<void(std::size_t)>& task) {
  parallel_for_ranges(count, 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) task(index);
  });
}

}  // namespace kerf
