// Splits a command line between kerf and OpenSCAD, so that kerf is a drop-in replacement for `openscad`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/command_line.h"

namespace kerf::cli {

/// An option with its value, or any other single argument, whose `name` is empty unless it starts with a hyphen.
struct ArgumentGroup {
  apps::Arguments arguments;
  std::string name, value;
};

/// Groups `arguments` as far as routing needs: only the options that name an output take a separate value.
std::vector<ArgumentGroup> group_arguments(const apps::Arguments& arguments);

/// The arguments of each program, or `std::nullopt` for a program that must not run.
struct RoutedArguments {
  std::optional<apps::Arguments> openscad_arguments;
  std::optional<apps::Arguments> kerf_arguments;
};

/// Routes images and `.csg`, `.echo` and `.param` outputs to kerf, and other outputs to OpenSCAD. A command line
/// without an output goes to OpenSCAD if the file name of `program_path` starts with "openscad".
RoutedArguments route_arguments(const std::string& program_path, const apps::Arguments& arguments);

}  // namespace kerf::cli
