#pragma once

#include <exception>
#include <functional>
#include <utility>

#include "messages.h"
#include "task_queue.h"

namespace kerf::viewer {

/// Work for another thread, which returns the continuation that applies its result on the UI thread.
using BackgroundTask = std::function<std::function<void()>()>;

/// Returns a callable that runs `task` and never throws. Afterward the UI thread calls `on_complete`, and if that
/// returns true, runs the continuation or assigns the task's error to `status`.
inline std::function<void()> bind_background_task(TaskQueue& ui_tasks, Message& status, BackgroundTask task,
                                                  std::function<bool()> on_complete) {
  return [&ui_tasks, &status, task = std::move(task), on_complete = std::move(on_complete)] {
    std::function<void()> continuation;
    try {
      continuation = task();
    } catch (const std::exception& exception) {
      continuation = [&status, error = make_error_message(exception)] { status = error; };
    }
    ui_tasks.enqueue([on_complete, continuation = std::move(continuation)] {
      if (on_complete()) continuation();
    });
  };
}

}  // namespace kerf::viewer
