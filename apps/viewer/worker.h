#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

namespace kerf::viewer {

/// A thread that runs tasks in FIFO order, each under a cancelable `TimeLimit`. Its members are thread-safe.
class Worker {
 public:
  ~Worker() { cancel_tasks(); }

  /// `task` must not throw.
  void enqueue(std::function<void()> task);
  /// Makes kerf's calls throw `Error` in the running task, and in the tasks that are queued now.
  void cancel_tasks();

 private:
  using CancellationFlag = std::shared_ptr<std::atomic<bool>>;

  void run_loop(const std::stop_token& stop_token);

  std::mutex mutex_;
  std::condition_variable_any task_available_;
  std::deque<std::pair<std::function<void()>, CancellationFlag>> tasks_;
  CancellationFlag is_cancelled_ = std::make_shared<std::atomic<bool>>();
  std::jthread thread_{[this](const std::stop_token& stop_token) { run_loop(stop_token); }};
};

}  // namespace kerf::viewer
