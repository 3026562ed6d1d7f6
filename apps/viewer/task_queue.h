#pragma once

#include <functional>
#include <mutex>
#include <utility>
#include <vector>

namespace kerf::viewer {

/// A queue of tasks that any thread enqueues and the UI thread runs.
class TaskQueue {
 public:
  /// `enqueue` calls `wake_consumer` on its own thread, to request a call of `run_pending_tasks`.
  explicit TaskQueue(std::function<void()> wake_consumer) : wake_consumer_(std::move(wake_consumer)) {}

  void enqueue(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    if (wake_consumer_) wake_consumer_();
  }

  /// Runs the queued tasks in FIFO order. Returns whether there were any.
  bool run_pending_tasks() {
    std::unique_lock lock(mutex_);
    const auto tasks = std::exchange(tasks_, {});
    lock.unlock();
    for (const auto& task : tasks) task();
    return !tasks.empty();
  }

  /// Stops all calls of `wake_consumer`, so that the window can be destroyed.
  void detach_consumer() {
    const std::lock_guard lock(mutex_);
    wake_consumer_ = nullptr;
  }

 private:
  std::mutex mutex_;
  std::function<void()> wake_consumer_;
  std::vector<std::function<void()>> tasks_;
};

}  // namespace kerf::viewer
