#include "worker.h"

#include "kerf/limits.h"

namespace kerf::viewer {

void Worker::enqueue(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  tasks_.emplace_back(std::move(task), is_cancelled_);
  task_available_.notify_one();
}

void Worker::cancel_tasks() {
  const std::lock_guard lock(mutex_);
  *std::exchange(is_cancelled_, std::make_shared<std::atomic<bool>>()) = true;
}

void Worker::run_loop(const std::stop_token& stop_token) {
  while (true) {
    std::unique_lock lock(mutex_);
    if (!task_available_.wait(lock, stop_token, [&] { return !tasks_.empty(); })) return;
    const auto [task, is_cancelled] = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    const TimeLimit limit({.is_cancelled = is_cancelled.get()});
    task();
  }
}

}  // namespace kerf::viewer
