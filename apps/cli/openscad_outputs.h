#pragma once

#include "argument_routing.h"

namespace kerf::cli {

/// Checks the outputs of a command line that is forwarded to OpenSCAD, which would overwrite any file. Returns a
/// conflict message if an output is also another file that `arguments` name, and otherwise "". Throws `Error` if an
/// output is read-only, or is a file that the script reads.
std::string check_openscad_outputs(const apps::Arguments& arguments);

}  // namespace kerf::cli
