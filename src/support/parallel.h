// Parallel loops that run under the caller's deadline, and check it before each task. They may be nested.
#pragma once

#include <cstddef>

#include "kerf/threads.h"
#include "support/deadline.h"
#include "support/threading/task_group.h"

namespace kerf {

/// Calls `task(index)` in parallel for each index in [0, `count`). At most `grain_size` indices are not worth
/// splitting.
template <class Task>
void parallel_for_index(std::size_t count, const Task& task, std::size_t grain_size = 1) {
  parallel_for_ranges(count, grain_size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      check_deadline();
      task(index);
    }
  });
}

template <class First, class Second>
void parallel_invoke(const First& first, const Second& second) {
  parallel_for_index(2, [&](std::size_t index) { index == 0 ? void(first()) : void(second()); });
}

}  // namespace kerf
