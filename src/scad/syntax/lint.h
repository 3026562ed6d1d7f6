// Checks that need only the syntax trees.
#pragma once

#include <span>

#include "scad/syntax/program.h"

namespace kerf::scad {

/// Adds OpenSCAD's warnings about reassigned variables, include cycles and escape sequences in `files` to the program.
void append_lint_warnings(Program& program, std::span<const ParsedFile* const> files);

/// Returns those of `names` that no expression of the program and no built-in module reads.
std::vector<Symbol> find_unread_variables(const Program& program, std::vector<Symbol> names);

}  // namespace kerf::scad
