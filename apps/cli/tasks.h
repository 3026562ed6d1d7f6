// Assigns output paths to the inputs, and detects paths that are used twice.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/options.h"

namespace kerf::cli {

/// A `.csg`, `.echo` or `.param` file.
struct TextOutput {
  std::filesystem::path path;
  std::string format;
};

/// One input and its output paths. An empty path disables that output.
struct Task {
  std::filesystem::path input;
  bool is_drawing = false;
  std::vector<std::filesystem::path> image_outputs;
  std::vector<TextOutput> text_outputs;
  /// The directories that a placeholder has named, to be created.
  std::vector<std::filesystem::path> expanded_directories;
  std::filesystem::path depth_output;
  std::filesystem::path normals_output;
  std::filesystem::path ids_output;
  std::filesystem::path dependencies_output;
  /// If not empty, the task must fail with this message: one of its outputs is an input or an earlier output.
  std::string conflict_message;
  /// If set, `input` is a directory that cannot be listed or has no inputs, and the task must fail with this error.
  std::optional<Error> directory_error;
};

/// Returns one task for each input file, and for each file in an input directory, with the placeholders of the output
/// paths expanded.
std::vector<Task> make_tasks(const apps::Options& options);

/// Returns every file that `task` writes, with one for each numbered frame.
std::vector<std::filesystem::path> list_output_files(const apps::Options& options, const Task& task);

/// Throws `Error` if an output of `task` is in `dependencies`, the files that were read to load its input.
void reject_overwritten_dependencies(const apps::Options& options, const Task& task,
                                     const std::vector<std::filesystem::path>& dependencies);

/// Returns one of `outputs` that is also one of `inputs`, under any name, or null.
const std::filesystem::path* find_overwritten_file(const std::vector<std::filesystem::path>& outputs,
                                                   const std::vector<std::filesystem::path>& inputs);

/// Returns the message for an output `file` that also has another `role`, such as "an input".
std::string format_path_conflict(const std::filesystem::path& file, const std::string& role);

/// Returns whether the format of `output` stores all frames in one file.
bool is_animation(const std::filesystem::path& output);

/// Returns the path of one frame of `output`, numbered as OpenSCAD does. A `frame_count` of 0 adds no number.
std::filesystem::path get_frame_path(const std::filesystem::path& output, int frame_count, int frame_index);

}  // namespace kerf::cli
