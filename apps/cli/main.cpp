#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <expected>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "argument_routing.h"
#include "batch.h"
#include "common/command_line.h"
#include "common/diagnostics.h"
#include "common/file_format.h"
#include "common/operands.h"
#include "common/watchdog.h"
#include "input_timeout.h"
#include "kerf/files.h"
#include "kerf/memory.h"
#include "kerf/model.h"
#include "kerf/threads.h"
#include "openscad_outputs.h"

namespace kerf::cli {
namespace {

/// Backs the heap with transparent huge pages if `input` is large. Otherwise page faults take a third of the time to
/// load a large drawing.
void reserve_huge_page_heap(const std::filesystem::path& input) {
  constexpr std::size_t kMinInputBytes = 70'000;
  constexpr std::size_t kHeapBytes = std::size_t{30} << 20;
  constexpr std::size_t kPageBytes = 4096;
  std::error_code error;
  if (const auto size = std::filesystem::file_size(input, error); error || size < kMinInputBytes) return;
  mallopt(M_MMAP_THRESHOLD, kHeapBytes + 2 * kPageBytes);
  mallopt(M_TRIM_THRESHOLD, 4 * kHeapBytes);
  void* block = std::aligned_alloc(kPageBytes, kHeapBytes);
  madvise(block, kHeapBytes, MADV_HUGEPAGE);
  std::free(block);
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
}

/// Makes the heap of each thread grow in large steps. A script's threads otherwise extend theirs page by page, with a
/// system call that stalls the others. Any setting ends glibc's adaptation of the thresholds, so they are set too.
void set_script_heap_options() {
  constexpr int kStepBytes = 2 << 20;
  mallopt(M_TOP_PAD, kStepBytes);
  mallopt(M_MMAP_THRESHOLD, 4 * kStepBytes);
  mallopt(M_TRIM_THRESHOLD, 16 * kStepBytes);
}

/// Replaces the descriptor of the stream `input` with a file in memory that has its contents, which can be inspected
/// before they are loaded. A regular file stays as it is.
void buffer_stream(const std::filesystem::path& input, double timeout_seconds) {
  const int descriptor = input.parent_path() == "/dev/fd" ? std::stoi(input.filename()) : STDIN_FILENO;
  if (lseek(descriptor, 0, SEEK_CUR) >= 0) return;
  const TimeLimit time_limit(Deadline::after(timeout_seconds));
  const std::string bytes = read_input(descriptor == STDIN_FILENO ? "-" : input);
  const int buffer = memfd_create("input", MFD_CLOEXEC);
  if (buffer < 0 || pwrite(buffer, bytes.data(), bytes.size(), 0) != std::ssize(bytes) || dup2(buffer, descriptor) < 0)
    throw std::system_error(errno, std::generic_category(), "cannot buffer " + input.string());
  close(buffer);
}

/// Replaces this process with kerf-viewer, which is a separate program so that the command links no window system.
[[noreturn]] void exec_viewer(apps::Arguments arguments) {
  std::string viewer_path = std::filesystem::read_symlink("/proc/self/exe").replace_filename("kerf-viewer");
  std::vector<char*> argv{viewer_path.data()};
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  execv(viewer_path.c_str(), argv.data());
  throw std::system_error(errno, std::generic_category(), "use -o to render to a file; cannot start " + viewer_path);
}

int run_command(const std::string& program_path, const apps::Arguments& arguments) {
  if (was_taken_for_openscad()) return run_openscad(arguments);
  const auto [openscad_arguments, kerf_arguments] = route_arguments(program_path, arguments);
  const auto is_safety_option = [](const std::string& argument) {
    return argument.starts_with("--confine") || argument.starts_with("--timeout") ||
           argument.starts_with("--max-memory");
  };
  if (openscad_arguments && std::ranges::any_of(arguments, is_safety_option)) {
    return apps::report_usage_error(
        "--confine, --timeout and --max-memory are only for the outputs that kerf writes, but this command line is "
        "forwarded to OpenSCAD");
  }
  if (openscad_arguments) {
    if (const std::string conflict = check_openscad_outputs(arguments); !conflict.empty())
      return apps::report_usage_error(conflict);
    if (const int status = run_openscad(*openscad_arguments); status != 0 || !kerf_arguments) return status;
  }

  const std::expected<apps::Options, int> options =
      apps::parse_command_line(*kerf_arguments, apps::get_convention(program_path));
  if (!options) return options.error();
  if (options->outputs.empty()) exec_viewer(*kerf_arguments);
  const MemoryLimit memory_limit(options->max_memory_bytes);
  for (const std::filesystem::path& input : options->inputs) {
    if (apps::is_stream(input)) buffer_stream(input, options->timeout_seconds);
  }
  const std::vector<Task> tasks = make_tasks(*options);
  if (tasks.size() == 1 && !tasks[0].conflict_message.empty())
    return apps::report_usage_error(tasks[0].conflict_message);
  if (tasks.size() == 1 && tasks[0].is_drawing) reserve_huge_page_heap(tasks[0].input);
  if (tasks.size() == 1 && apps::get_file_format(tasks[0].input) == "scad") set_script_heap_options();
  // Never destroyed, since the watchdog's thread uses it until the process ends.
  static auto* const progress = new Progress(tasks.size(), options->quiet);
  const auto check_progress = [] {
    progress->refresh_bar();
    InputTimeout::exit_if_overdue();
  };
  apps::start_watchdog(options->timeout_seconds > 0 || progress->has_bar() ? +check_progress : nullptr);
  std::optional<ThreadLimit> thread_limit;
  if (options->thread_count > 0) thread_limit.emplace(options->thread_count);
  std::_Exit(render_batch(*options, tasks, *progress));
}

}  // namespace
}  // namespace kerf::cli

int main(int argc, char** argv) {
  try {
    return kerf::cli::run_command(argv[0], {argv + 1, argv + argc});
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "kerf: error: %s\n", kerf::apps::format_exception(exception).c_str());
  }
  return kerf::apps::kExitFailure;
}
