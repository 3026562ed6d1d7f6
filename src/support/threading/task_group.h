// oneTBB's scheduling, with the caller's deadline in every task. After a task throws, the tasks that have not started
// are skipped. A task that waits for others runs no unrelated task meanwhile, so it may hold a lock.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace kerf {

/// Calls `task(begin, end)` for ranges that partition [0, `count`). Up to `grain_size` indices run on the calling
/// thread without initializing oneTBB, which takes longer than rendering an icon.
void parallel_for_ranges(std::size_t count, std::size_t grain_size,
                         const std::function<void(std::size_t, std::size_t)>& task);

/// Initializes oneTBB now, instead of in the first parallel loop. It runs no task.
void initialize_thread_pool();

class TaskGroup {
 public:
  TaskGroup();
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;
  /// Skips the tasks that have not started, and waits for the others.
  ~TaskGroup();

  /// Queues `task()`. The group's own tasks may call this too.
  void add_task(std::function<void()> task);

  /// Returns when all tasks have finished, and rethrows the first exception.
  void wait();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kerf
