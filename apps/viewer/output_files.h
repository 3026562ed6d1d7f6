// Writes the files that the user saves. Each function creates the first of `STEM-1.EXTENSION`, `STEM-2.EXTENSION`, ...
// that does not exist in the current directory, and returns that path. On failure it throws `Error` and leaves no file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "animation.h"
#include "kerf/script.h"
#include "view_state.h"

namespace kerf::viewer {

/// Uses the renderer of `view.document`.
std::filesystem::path save_image(const apps::Options& options, const ViewState& view);

/// Evaluates `script` for each frame of `animation`, and renders it as `view` would be. `extension` is ".gif" or
/// ".apng".
std::filesystem::path save_animation(const apps::Options& options, const ViewState& view, const Script& script,
                                     ScriptInputs inputs, const PartFilter& filter, const Animation& animation,
                                     const std::string& extension);

/// Runs the installed OpenSCAD on the input, with a `-D` option for each of `definitions`.
std::filesystem::path export_with_openscad(const apps::Options& options, const std::vector<std::string>& definitions,
                                           const std::string& extension);

}  // namespace kerf::viewer
