// The installed OpenSCAD, to which the command forwards mesh exports.
#pragma once

#include <string>
#include <vector>

#include "support/process/process.h"

namespace kerf::scad {

/// Runs the real OpenSCAD, even where kerf is installed under that name. Throws `Error` if there is none.
ProcessResult run_installed_openscad(const std::vector<std::string>& arguments, const ProcessOptions& options);

}  // namespace kerf::scad
