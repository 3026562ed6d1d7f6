// Parsing and evaluation recurse as deeply as a script nests, so they run on worker threads with large stacks. The
// calling thread watches the deadline meanwhile.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <span>
#include <utility>

#include "scad/syntax/source_location.h"

namespace kerf::scad {

class Worker;

/// One comparison detects both stack overflow and cancellation: an interrupt raises the stack limit to its maximum.
class Safepoint {
 public:
  /// The safepoint of the calling thread, which must be a worker of `run_on_workers`.
  static Safepoint& get_current();

  /// Throws `Error` if the stack is nearly full, and rethrows the reason for an interrupt.
  void poll() const {
    if (is_tripped()) [[unlikely]]
      throw_reason();
  }

  /// As `poll`, and gives the error a location.
  void poll_at(const SourceLocation& location) const {
    if (is_tripped()) [[unlikely]]
      throw_reason_at(location);
  }

  bool is_tripped() const {
    return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) < stack_limit_.load(std::memory_order_relaxed);
  }

  /// The first poll after an interrupt calls `handler(reason)`. If that throws, `run_on_workers` rethrows its exception
  /// at once, while the worker unwinds its stack and frees its memory. The task must therefore own all that it uses.
  void set_interrupt_handler(std::function<void(const std::exception_ptr& reason)> handler);

  /// An address above every frame of the worker's task.
  const void* get_stack_base() const { return stack_base_; }

 private:
  friend class Worker;

  [[noreturn]] void throw_reason() const;
  [[noreturn]] void throw_reason_at(const SourceLocation& location) const;

  std::atomic<std::uintptr_t> stack_limit_ = 0;
  const void* stack_base_ = nullptr;
  Worker* worker_ = nullptr;
};

/// Calls `body(begin, end)` for consecutive parts of [0, `count`), and polls this worker's safepoint between them. It
/// keeps one pass over a huge list or string from delaying an interrupt.
template <class Body>
void for_each_chunk(std::size_t count, Body body) {
  constexpr std::size_t kChunkSize = 1 << 18;
  for (std::size_t begin = 0;; Safepoint::get_current().poll()) {
    const std::size_t end = std::min(begin + kChunkSize, count);
    body(std::exchange(begin, end), end);
    if (end == count) [[likely]]
      return;
  }
}

/// As `std::ranges::copy`, with `for_each_chunk`. Returns the end of the copy.
template <class T>
T* copy_in_chunks(std::span<const T> source, T* destination) {
  for_each_chunk(source.size(), [&](std::size_t begin, std::size_t end) {
    std::ranges::copy(source.subspan(begin, end - begin), destination + begin);
  });
  return destination + source.size();
}

/// Runs `task` on each of `worker_count` new threads, waits for them, and rethrows the first exception. Until then, the
/// calling thread checks its deadline and calls `on_wakeup` every few milliseconds; an exception from either
/// interrupts the workers.
void run_on_workers(std::size_t worker_count, const std::function<void()>& task,
                    const std::function<void()>& on_wakeup = {});

}  // namespace kerf::scad
