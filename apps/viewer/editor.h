#pragma once

#include <string>
#include <vector>

#include "kerf/error.h"

namespace kerf::viewer {

/// Returns the arguments that open `location` with `editor`, which is a command with optional arguments in shell
/// quoting. Throws `Error` if `editor` needs a shell to run.
std::vector<std::string> make_editor_command(const std::string& editor, const Place& location);

/// Starts `$VISUAL`, or else `$EDITOR`, without a shell, and does not wait for it. Throws `Error`.
void open_in_editor(const Place& location);

}  // namespace kerf::viewer
