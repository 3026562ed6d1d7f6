#include "support/threading/task_group.h"

#include <atomic>
#include <exception>
#include <utility>

#define TBB_PREVIEW_ISOLATED_TASK_GROUP 1
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include "support/deadline.h"

namespace kerf {
namespace {

constinit thread_local bool is_in_task = false;

}  // namespace

/// What the tasks of one loop or group inherit from its creator, and their first exception. No exception unwinds
/// through oneTBB, whose C++ runtime may be another copy than this program's.
class TaskContext {
 public:
  /// Outside any task, all of a thread's tasks are related, and it should help with nested loops too.
  const bool needs_isolation = is_in_task;

  template <class Task>
  void run_task(const Task& task) {
    if (is_cancelled_) return;
    const bool was_in_task = std::exchange(is_in_task, true);
    try {
      const TimeLimit limit(deadline_);
      task();
    } catch (...) {
      if (!is_cancelled_.exchange(true)) exception_ = std::current_exception();
    }
    is_in_task = was_in_task;
  }

  void cancel_tasks() { is_cancelled_ = true; }

  void rethrow_exception() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  const Deadline deadline_ = get_current_deadline();
  std::atomic<bool> is_cancelled_ = false;
  std::exception_ptr exception_;
};

void parallel_for_ranges(std::size_t count, std::size_t grain_size,
                         const std::function<void(std::size_t, std::size_t)>& task) {
  if (count <= grain_size) return task(0, count);
  TaskContext context;
  const auto run_loop = [&] {
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count, grain_size),
                      [&](const auto& range) { context.run_task([&] { task(range.begin(), range.end()); }); });
  };
  context.needs_isolation ? tbb::this_task_arena::isolate(run_loop) : run_loop();
  context.rethrow_exception();
}

void initialize_thread_pool() {
  tbb::this_task_arena::isolate([] {});
}

struct TaskGroup::State {
  TaskContext context;
  /// The members of its base class do not isolate.
  tbb::isolated_task_group group;

  void wait_for_tasks() { context.needs_isolation ? group.wait() : group.task_group::wait(); }
};

TaskGroup::TaskGroup() : state_(std::make_unique<State>()) {}

TaskGroup::~TaskGroup() {
  state_->context.cancel_tasks();
  state_->wait_for_tasks();
}

void TaskGroup::add_task(std::function<void()> task) {
  state_->group.run([this, task = std::move(task)] { state_->context.run_task(task); });
}

void TaskGroup::wait() {
  state_->wait_for_tasks();
  state_->context.rethrow_exception();
}

}  // namespace kerf
