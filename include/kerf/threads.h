#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "kerf/export.h"

namespace kerf {

/// A scoped limit on the number of threads that kerf uses. Without one, kerf uses every core available to the process.
class KERF_API ThreadLimit {
 public:
  explicit ThreadLimit(int max_thread_count);

 private:
  std::shared_ptr<void> control_;
};

/// Returns the number of threads that one call may use: the least of the core count and of each `ThreadLimit`.
KERF_API int get_thread_count();

/// Calls `task(index)` for each index in [0, `count`) on kerf's threads, under the caller's `TimeLimit`. Calls of kerf
/// within `task` share those threads. Rethrows the first exception, after which some indices are skipped.
KERF_API void run_in_parallel(std::size_t count, const std::function<void(std::size_t)>& task);

}  // namespace kerf
