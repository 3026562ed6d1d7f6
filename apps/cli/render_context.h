// Renders one task: from its input file to its output files.
#pragma once

#include <filesystem>
#include <format>
#include <functional>
#include <set>
#include <string_view>
#include <vector>

#include "common/diagnostics.h"
#include "common/options.h"
#include "kerf/error.h"
#include "kerf/files.h"
#include "progress.h"
#include "tasks.h"
#include "timings.h"

namespace kerf::cli {

/// The resources with which one task is rendered.
struct RenderContext {
  const apps::Options& options;
  Renderer& renderer;  ///< Retains the loaded scene after the task.
  Progress& progress;
  Timings timings;
  /// Receives each line for stderr, without its newline.
  std::function<void(std::string_view)> log_line;
  /// The files that the outputs depend on, including those that were looked for and are missing.
  std::set<std::filesystem::path> dependencies{};
  /// Holds the outputs that are finished, until all of their frame are.
  FileTransaction transaction{};

  /// Returns whether any of the files of `model` is new.
  bool add_dependencies(const Model& model) {
    const std::size_t old_count = dependencies.size();
    for (const auto* files : {&model.dependencies, &model.missing_files})
      dependencies.insert(files->begin(), files->end());
    return dependencies.size() > old_count;
  }

  void log_script_message(std::string_view line) const {
    if (!options.quiet || line.starts_with("ERROR:")) log_line(line);
  }

  /// With `--strict`, throws `Error` if there are any `warnings`.
  void report_warnings(const std::vector<Warning>& warnings) const {
    if (options.quiet && !options.strict) return;
    for (const Warning& warning : warnings) log_line(apps::format_warning(warning));
    if (options.strict && !warnings.empty())
      throw Error(std::format("--strict allows no warnings, got {}", warnings.size()));
  }
};

/// Logs the warnings of `model`, checks that no output overwrites a dependency, and writes the make rule if requested.
void report_loaded_model(const Task& task, const RenderContext& context, const Model& model);

/// Evaluates the script `task.input`, and writes the text outputs of `task`. Throws `Error`.
void export_script(const Task& task, RenderContext& context);

/// With `--strict`, throws `Error` if the model `task.input` has a warning that would otherwise be found only after an
/// output is written: in a later frame of an animation, or after a text output.
void reject_late_warnings(const Task& task, RenderContext& context);

/// Loads the model `task.input`, and writes the outputs of `task`. Throws `Error`.
void render_model(const Task& task, RenderContext& context);

/// Loads the SVG file `task.input`, and writes the outputs of `task`. Throws `Error`.
void render_drawing(const Task& task, RenderContext& context);

}  // namespace kerf::cli
