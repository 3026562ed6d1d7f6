#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kerf/model.h"
#include "scad/compiler/evaluator.h"

namespace kerf::scad {

/// What `LoadOptions` says about a script, with OpenSCAD's command-line options resolved.
struct ScriptOptions {
  EvaluationSettings settings;
  std::vector<std::string> definitions;
  std::filesystem::path parameter_file;
  std::string parameter_set;
  std::vector<Warning> warnings;
  bool is_thrown_together = false;
};

/// Throws `Error` for an invalid value.
ScriptOptions resolve_script_options(const LoadOptions& options);

}  // namespace kerf::scad
