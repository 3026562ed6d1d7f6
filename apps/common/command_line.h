#pragma once

#include <expected>
#include <string>
#include <vector>

#include "common/options.h"

namespace kerf::apps {

/// A command line without the program name.
using Arguments = std::vector<std::string>;

/// Parses and validates `arguments`. For `--help`, `--version` or a usage error, prints the text and returns the exit
/// status as the unexpected value. Also applies `Options::fonts` to the process.
std::expected<Options, int> parse_command_line(const Arguments& arguments, Convention convention = Convention::kKerf);

}  // namespace kerf::apps
