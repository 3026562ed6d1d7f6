#include "batch.h"

#include <algorithm>
#include <atomic>
#include <format>
#include <mutex>
#include <new>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "common/diagnostics.h"
#include "input_timeout.h"
#include "kerf/threads.h"
#include "render_context.h"
#include "update_manifest.h"

namespace kerf::cli {
namespace {

namespace fs = std::filesystem;

/// Each worker allocates its own GPU buffers, and a few workers saturate the GPU.
constexpr int kMaxGpuWorkerCount = 4;
/// The messages of one task are printed together, unless a script prints more than this.
constexpr std::size_t kMaxBufferedMessageBytes = std::size_t{1} << 20;

/// Returns false if `--update` found the outputs of `task` current, and wrote nothing. Throws `Error`.
bool write_outputs(const Task& task, RenderContext& context) {
  if (task.directory_error) throw Error(*task.directory_error);
  if (!task.conflict_message.empty()) throw Error(task.conflict_message);
  std::optional<UpdateManifest> manifest;
  if (context.options.update && manifest.emplace(context.options, task).is_current()) return false;
  reject_late_warnings(task, context);
  std::error_code ignored;  // Writing an output reports a missing directory.
  for (const fs::path& directory : task.expanded_directories) fs::create_directories(directory, ignored);
  if (!task.text_outputs.empty()) export_script(task, context);
  if (!task.image_outputs.empty()) (task.is_drawing ? render_drawing : render_model)(task, context);
  context.transaction.commit();
  if (manifest) manifest->write(context.dependencies);
  context.transaction.commit();
  return true;
}

struct TaskResult {
  std::string messages;
  std::string error_message;  ///< Empty on success.
  bool is_over_memory_limit = false;
  bool was_skipped = false;
  Timings timings;
};

class Batch {
 public:
  Batch(const apps::Options& options, std::span<const Task> tasks, Progress& progress)
      : options_(options), tasks_(tasks), progress_(progress), renderers_(count_workers()) {
    InputTimeout::set_unfinished_input_count(tasks.size());
  }

  /// Returns the exit status.
  int render_tasks() {
    run_in_parallel(renderers_.size(), [&](std::size_t worker_index) { run_worker(renderers_[worker_index]); });
    for (const Task* task : deferred_tasks_) {
      for (std::optional<Renderer>& renderer : renderers_) renderer.reset();
      report_result(render_task(*task, renderers_[0].emplace(options_.device, options_.tuning), {}));
    }
    if (!options_.timings_output.empty())
      total_timings_.write_json(options_.timings_output, renderers_[0]->device_name());
    if (tasks_.size() > 1 && (!options_.quiet || failure_count_ > 0)) print_summary();
    return failure_count_ > 0 ? apps::kExitFailure : 0;
  }

 private:
  std::size_t count_workers() const {
    const int thread_count = get_thread_count();
    return std::min<std::size_t>(tasks_.size(), options_.device == DeviceChoice::kCuda
                                                    ? std::min(thread_count, kMaxGpuWorkerCount)
                                                    : thread_count);
  }

  /// Processes one task at a time. When no task is left, the thread helps with the other workers' tasks.
  void run_worker(std::optional<Renderer>& renderer) {
    Timings timings;
    renderer.emplace(options_.device, options_.tuning);
    for (std::size_t task_index; (task_index = next_task_index_++) < tasks_.size(); timings = {}) {
      const TaskResult result = render_task(tasks_[task_index], *renderer, timings);
      if (tasks_.size() == 1 || !result.is_over_memory_limit) {
        report_result(result);
        continue;
      }
      // Other tasks may have held the memory, so this one runs again alone at the end.
      renderer.emplace(options_.device, options_.tuning);
      const std::scoped_lock lock(mutex_);
      deferred_tasks_.push_back(&tasks_[task_index]);
    }
  }

  TaskResult render_task(const Task& task, Renderer& renderer, Timings timings) {
    TaskResult result;
    const auto log_line = [&](std::string_view line) {
      result.messages.append(line) += '\n';
      if (result.messages.size() > kMaxBufferedMessageBytes)
        progress_.print_messages(std::exchange(result.messages, {}));
    };
    RenderContext context{options_, renderer, progress_, std::move(timings), log_line};
    try {
      const InputTimeout timeout(task.input, options_.timeout_seconds);
      result.was_skipped = !write_outputs(task, context);
    } catch (const Error& error) {
      result.is_over_memory_limit = apps::is_memory_limit_error(error);
      result.error_message = error.place().file.empty() ? task.input.string() + ": " + apps::format_cause(error)
                                                        : apps::format_exception(error);
    } catch (const std::bad_alloc& error) {
      result.error_message = task.input.string() + ": " + apps::format_exception(error);
    }
    result.timings = std::move(context.timings);
    return result;
  }

  void report_result(const TaskResult& result) {
    const std::scoped_lock lock(mutex_);
    const bool has_failed = !result.error_message.empty();
    failure_count_ += has_failed ? 1 : 0;
    skipped_count_ += result.was_skipped ? 1 : 0;
    total_timings_.add_durations(result.timings);
    InputTimeout::set_unfinished_input_count(tasks_.size() - ++finished_count_);
    progress_.finish_task(result.messages + (has_failed ? "kerf: error: " + result.error_message + '\n' : ""));
  }

  void print_summary() {
    progress_.print_messages(
        std::format("kerf: rendered {} of {} inputs in {:.2f} s{}\n", tasks_.size() - failure_count_ - skipped_count_,
                    tasks_.size(), total_timings_.restart_stopwatch() / 1000,
                    options_.update ? std::format(", and skipped {} that are current", skipped_count_) : ""));
  }

  const apps::Options& options_;
  std::span<const Task> tasks_;
  Progress& progress_;
  std::vector<std::optional<Renderer>> renderers_;  ///< One for each worker.
  std::atomic<std::size_t> next_task_index_ = 0;

  std::mutex mutex_;
  std::vector<const Task*> deferred_tasks_;
  std::size_t finished_count_ = 0;
  std::size_t failure_count_ = 0;
  std::size_t skipped_count_ = 0;
  Timings total_timings_;
};

}  // namespace

int render_batch(const apps::Options& options, std::span<const Task> tasks, Progress& progress) {
  static auto* const batch = new Batch(options, tasks, progress);
  return batch->render_tasks();
}

}  // namespace kerf::cli
