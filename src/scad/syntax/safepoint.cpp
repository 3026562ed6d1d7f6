#include "scad/syntax/safepoint.h"

#include <pthread.h>

#include <chrono>
#include <format>
#include <future>
#include <limits>
#include <list>
#include <memory>
#include <mutex>

#include "kerf/error.h"
#include "support/deadline.h"
#include "support/rethrow.h"

namespace kerf::scad {
namespace {

/// Address space only: a page costs memory once it is touched. Smaller sizes are tried under `ulimit -v`.
#ifdef __SANITIZE_ADDRESS__  // Instrumented frames are larger, and the limit on nested calls must still be reached
                             // first.
constexpr std::size_t kMaxStackBytes = std::size_t{768} << 20;
#else
constexpr std::size_t kMaxStackBytes = std::size_t{256} << 20;
#endif
constexpr std::size_t kMinStackBytes = std::size_t{4} << 20;
/// For library calls and stack unwinding below the last safepoint.
constexpr std::size_t kStackReserveBytes = std::size_t{1} << 20;
constexpr std::uintptr_t kInterrupted = std::numeric_limits<std::uintptr_t>::max();
constexpr std::chrono::milliseconds kWakeupInterval(4);
constexpr std::chrono::seconds kMaxTeardownDuration(1);

constinit thread_local Safepoint* current_safepoint = nullptr;

/// Unwinds a task whose caller no longer waits for it.
struct TaskAbandoned {};

/// Stores the future that tells when an abandoned task has freed its memory, and returns the previous one.
std::future<void> exchange_abandoned_task(std::future<void> teardown) {
  // Never destroyed, since other threads may still evaluate scripts while the program exits.
  static auto* const latest = new std::pair<std::mutex, std::future<void>>;
  const std::scoped_lock lock(latest->first);
  return std::exchange(latest->second, std::move(teardown));
}

}  // namespace

/// The state that a thread with a safepoint shares with its creator.
class Worker {
 public:
  explicit Worker(std::function<void()> task) : task_(std::move(task)) { safepoint_.worker_ = this; }

  void run_task(const void* stack_base, std::size_t stack_bytes) {
    safepoint_.stack_base_ = stack_base;
    const std::uintptr_t limit = reinterpret_cast<std::uintptr_t>(stack_base) - stack_bytes + kStackReserveBytes;
    std::uintptr_t unless_interrupted = 0;
    safepoint_.stack_limit_.compare_exchange_strong(unless_interrupted, limit);
    current_safepoint = &safepoint_;
    try {
      std::exchange(task_, nullptr)();
      result.set_value();
    } catch (const TaskAbandoned&) {
      teardown_.set_value();
    } catch (...) {
      result.set_exception(std::current_exception());
    }
  }

  void interrupt(const std::exception_ptr& reason) {
    interrupt_reason_ = reason;
    safepoint_.stack_limit_ = kInterrupted;
  }

  [[noreturn]] void throw_interrupt() {
    try {
      if (interrupt_handler) std::exchange(interrupt_handler, nullptr)(interrupt_reason_);
    } catch (...) {
      exchange_abandoned_task(teardown_.get_future());
      is_abandoned_ = true;
      result.set_exception(std::current_exception());
    }
    if (is_abandoned_) throw TaskAbandoned();
    std::rethrow_exception(interrupt_reason_);
  }

  std::function<void(const std::exception_ptr&)> interrupt_handler;
  std::promise<void> result;

 private:
  std::function<void()> task_;
  Safepoint safepoint_;
  std::exception_ptr interrupt_reason_;
  std::promise<void> teardown_;
  bool is_abandoned_ = false;
};

namespace {

/// `std::thread` cannot set a stack size.
class WorkerThread {
 public:
  explicit WorkerThread(const std::function<void()>& task) : worker(std::make_shared<Worker>(task)) {
    while (!start_thread()) {
      stack_bytes_ /= 4;
      if (stack_bytes_ < kMinStackBytes) throw Error("cannot create a thread to evaluate the script");
    }
  }
  WorkerThread(const WorkerThread&) = delete;
  WorkerThread& operator=(const WorkerThread&) = delete;
  ~WorkerThread() {
    result.wait();
    pthread_detach(thread_);  // Nothing needs to wait while its stack is unmapped.
  }

  const std::shared_ptr<Worker> worker;
  const std::shared_future<void> result = worker->result.get_future();

 private:
  bool start_thread() {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes_);
    const int status = pthread_create(&thread_, &attributes, run_thread, this);
    pthread_attr_destroy(&attributes);
    return status == 0;
  }

  static void* run_thread(void* argument) {
    const WorkerThread& thread = *static_cast<const WorkerThread*>(argument);
    std::shared_ptr(thread.worker)->run_task(__builtin_frame_address(0), thread.stack_bytes_);
    return nullptr;
  }

  std::size_t stack_bytes_ = kMaxStackBytes;
  pthread_t thread_{};
};

}  // namespace

Safepoint& Safepoint::get_current() {
  return *current_safepoint;
}

void Safepoint::set_interrupt_handler(std::function<void(const std::exception_ptr&)> handler) {
  worker_->interrupt_handler = std::move(handler);
}

void Safepoint::throw_reason() const {
  if (stack_limit_ == kInterrupted) worker_->throw_interrupt();
  throw Error(std::format("nesting is too deep: it needs more than {} MB of stack", kMaxStackBytes >> 20));
}

void Safepoint::throw_reason_at(const SourceLocation& location) const {
  try {
    throw_reason();
  } catch (const Error& error) {
    rethrow_with_context(error, error.cause(), location.to_place());
  }
}

void run_on_workers(std::size_t worker_count, const std::function<void()>& task,
                    const std::function<void()>& on_wakeup) {
  check_deadline();
  // The memory of an abandoned task must not count against this one. In a forked process it is never freed.
  if (const std::future<void> teardown = exchange_abandoned_task({}); teardown.valid())
    teardown.wait_for(kMaxTeardownDuration);
  std::list<WorkerThread> threads;
  try {
    while (threads.size() < worker_count) threads.emplace_back(task);
    for (const WorkerThread& thread : threads) {
      while (thread.result.wait_for(kWakeupInterval) == std::future_status::timeout) {
        check_deadline();
        if (on_wakeup) on_wakeup();
      }
    }
  } catch (...) {
    for (const WorkerThread& thread : threads) thread.worker->interrupt(std::current_exception());
    // A worker's exception is preferred because it carries a source location.
    for (const WorkerThread& thread : threads) thread.result.get();
    throw;
  }
  for (const WorkerThread& thread : threads) thread.result.get();
}

}  // namespace kerf::scad
