#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kerf/camera.h"
#include "scad/runtime/csg_graph.h"
#include "scad/runtime/machine_options.h"
#include "scad/syntax/program.h"

namespace kerf::scad {

struct EvaluationSettings {
  MachineOptions machine;
  /// Assignments that follow the main file's own, and so override them.
  std::string overrides;
  double time = 0;  ///< `$t`
  bool is_preview = true;
  /// What `$vpr`, `$vpt`, `$vpd` and `$vpf` are at first in the development dialect.
  Camera camera;
  /// Whether the caller ignores the script's camera. If not, a script that sets one gets OpenSCAD's warning.
  bool has_fixed_camera = false;
  /// The most `TRACE:` lines after an error.
  std::size_t max_trace_depth = 12;
  /// Gets each message line on the calling thread, also when the evaluation fails.
  std::function<void(std::string_view)> on_message;
};

struct Evaluation {
  /// If the script assigns any of `$vpr`, `$vpt`, `$vpd` and `$vpf`.
  std::optional<Camera> camera;
  /// The files that functions have read.
  std::vector<std::filesystem::path> data_files;
  CsgGraph graph;
};

/// Throws `Error`, with a source location, after passing it and the call stack to `on_message`.
Evaluation evaluate_program(std::shared_ptr<const Program> program, const EvaluationSettings& settings);

}  // namespace kerf::scad
