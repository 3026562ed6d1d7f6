#include "tasks.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <optional>
#include <system_error>
#include <utility>

#include "common/file_format.h"
#include "common/operands.h"
#include "kerf/directories.h"

namespace kerf::cli {
namespace {

namespace fs = std::filesystem;

struct Input {
  fs::path file;
  fs::path relative_directory;  ///< The value of `{dir}`.
};

/// Replaces each directory in `paths` by its files. Appends a failing task to `tasks` for a directory that has none.
std::vector<Input> expand_directories(const std::vector<fs::path>& paths, std::vector<Task>& tasks) {
  std::vector<Input> inputs;
  for (const fs::path& path : paths) {
    if (std::error_code error; !fs::is_directory(path, error)) {
      inputs.push_back({path});
      continue;
    }
    try {
      const std::vector<fs::path> files = find_inputs(path);
      if (files.empty()) throw Error("the directory contains no models or drawings");
      for (const fs::path& file : files) inputs.push_back({path / file, file.parent_path()});
    } catch (const Error& error) {
      tasks.push_back({.input = path, .directory_error = error});
    }
  }
  return inputs;
}

fs::path expand_output_pattern(const fs::path& pattern, const Input& input) {
  if (pattern == "-") return "/dev/stdout";
  const std::array<std::string, apps::kPlaceholders.size()> values{input.file.stem(), input.file.filename(),
                                                                   input.relative_directory};
  std::string path;
  for (std::string_view rest = pattern.native(); !rest.empty();) {
    const auto* placeholder =
        std::ranges::find_if(apps::kPlaceholders, [&](std::string_view name) { return rest.starts_with(name); });
    if (placeholder == apps::kPlaceholders.end()) {
      path += rest.front();
      rest.remove_prefix(1);
      continue;
    }
    path += values[placeholder - apps::kPlaceholders.begin()];
    rest.remove_prefix(placeholder->size());
    // An empty `{dir}` takes its separator with it, so that a relative path stays relative.
    while ((path.empty() || path.ends_with('/')) && rest.starts_with('/')) rest.remove_prefix(1);
  }
  return path;
}

/// A device number and an inode number.
using FileId = std::pair<dev_t, ino_t>;

std::optional<FileId> get_regular_file_id(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileId(status.st_dev, status.st_ino);
}

/// Records the role of each file by canonical path. Devices and pipes may have several roles.
class PathRegistry {
 public:
  /// Registers `file`. Returns a conflict message if it is already registered, and otherwise "".
  std::string register_path(const fs::path& file, const std::string& role) {
    if (file.empty()) return {};
    std::error_code error;
    const fs::path canonical_path = fs::weakly_canonical(fs::absolute(file, error), error);
    if (error || fs::is_other(canonical_path, error)) return {};
    const auto [entry, is_new] = roles_by_path_.try_emplace(canonical_path, role);
    return is_new ? "" : format_path_conflict(file, entry->second);
  }

  /// Registers the path of each frame of `output`. Returns the first conflict message, or "".
  std::string register_frame_paths(const fs::path& output, int frame_count, const std::string& role) {
    const int file_count = is_animation(output) ? 1 : std::max(frame_count, 1);
    std::string conflict_message;
    for (int frame_index = 0; !output.empty() && frame_index < file_count && conflict_message.empty(); ++frame_index)
      conflict_message = register_path(get_frame_path(output, frame_count, frame_index), role);
    return conflict_message;
  }

 private:
  std::map<std::string, std::string> roles_by_path_;
};

}  // namespace

std::vector<Task> make_tasks(const apps::Options& options) {
  std::vector<Task> tasks;
  const std::vector<Input> inputs = expand_directories(options.inputs, tasks);
  PathRegistry registry;
  for (const Input& input : inputs) registry.register_path(input.file == "-" ? "/dev/stdin" : input.file, "an input");
  for (const fs::path& file : options.option_files) registry.register_path(file, "an input");
  const std::string timings_conflict = registry.register_path(options.timings_output, "the output of --timings");
  for (const Input& input : inputs) {
    Task& task = tasks.emplace_back(Task{.input = input.file,
                                         .is_drawing = apps::is_drawing_input(options, input.file),
                                         .conflict_message = timings_conflict});
    const bool is_model = !task.is_drawing;
    const auto register_output = [&](const fs::path& pattern, bool is_numbered) {
      fs::path output = expand_output_pattern(pattern, input);
      if (output != pattern) task.expanded_directories.push_back(output.parent_path());
      if (task.conflict_message.empty()) {
        task.conflict_message = registry.register_frame_paths(output, is_numbered ? options.get_frame_count() : 0,
                                                              "an output of " + input.file.string());
      }
      return output;
    };
    for (const fs::path& pattern : options.outputs) {
      const fs::path output = register_output(pattern, is_model);
      const std::string format = options.export_format.empty() ? apps::get_file_format(output) : options.export_format;
      if (apps::is_text_format(format)) {
        task.text_outputs.push_back({output, format});
      } else {
        task.image_outputs.push_back(output);
      }
    }
    if (!is_model) continue;
    task.depth_output = register_output(options.depth_output, true);
    task.normals_output = register_output(options.normals_output, true);
    task.ids_output = register_output(options.ids_output, true);
    task.dependencies_output = register_output(options.dependencies_output, false);
  }
  return tasks;
}

std::vector<fs::path> list_output_files(const apps::Options& options, const Task& task) {
  std::vector<fs::path> files;
  const auto add_frames = [&](const fs::path& output, int frame_count) {
    if (output.empty()) return;
    if (frame_count == 0 || is_animation(output)) return files.push_back(output);
    const bool is_sharded = options.animation_frame_count > 0;
    for (int frame_index = options.first_animation_frame;
         frame_index < (is_sharded ? options.end_animation_frame : frame_count); ++frame_index)
      files.push_back(get_frame_path(output, frame_count, frame_index));
  };
  for (const fs::path& output : task.image_outputs) add_frames(output, task.is_drawing ? 0 : options.get_frame_count());
  for (const TextOutput& output : task.text_outputs) add_frames(output.path, options.animation_frame_count);
  for (const fs::path& output : {task.depth_output, task.normals_output, task.ids_output})
    add_frames(output, options.get_frame_count());
  add_frames(task.dependencies_output, 0);
  return files;
}

void reject_overwritten_dependencies(const apps::Options& options, const Task& task,
                                     const std::vector<fs::path>& dependencies) {
  if (dependencies.empty() || (dependencies.size() == 1 && dependencies[0] == task.input)) return;
  std::vector<fs::path> outputs = list_output_files(options, task);
  outputs.push_back(options.timings_output);
  if (const fs::path* output = find_overwritten_file(outputs, dependencies))
    throw Error(format_path_conflict(*output, "read by this input"));
}

const fs::path* find_overwritten_file(const std::vector<fs::path>& outputs, const std::vector<fs::path>& inputs) {
  std::map<FileId, const fs::path*> existing_outputs;
  for (const fs::path& output : outputs) {
    if (const std::optional<FileId> id = get_regular_file_id(output)) existing_outputs.emplace(*id, &output);
  }
  if (existing_outputs.empty()) return nullptr;
  for (const fs::path& input : inputs) {
    if (const auto id = get_regular_file_id(input); id && existing_outputs.contains(*id)) return existing_outputs[*id];
  }
  return nullptr;
}

std::string format_path_conflict(const fs::path& file, const std::string& role) {
  return std::format("path '{}' is used twice: it is also {}", file.string(), role);
}

bool is_animation(const fs::path& output) {
  const std::string format = apps::get_file_format(output);
  return format == "gif" || format == "apng";
}

fs::path get_frame_path(const fs::path& output, int frame_count, int frame_index) {
  if (frame_count == 0 || output == "/dev/stdout" || is_animation(output)) return output;
  return output.parent_path() /
         std::format("{}{:05}{}", output.stem().string(), frame_index, output.extension().string());
}

}  // namespace kerf::cli
