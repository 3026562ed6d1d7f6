// OpenSCAD's customizer: the parameters that a script declares in comments, and their values in JSON files.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kerf/script.h"
#include "scad/syntax/program.h"

namespace kerf::scad {

/// Nothing unless `expression` is a Boolean, a number, a string or a list of numbers.
std::optional<ParameterValue> read_literal_value(const SyntaxNode& expression);

/// `source` is the text of the program's main file.
std::vector<Parameter> find_parameters(const Program& program, std::string_view source);

/// The JSON of a `.param` file.
std::string format_parameter_json(const std::vector<Parameter>& parameters, const std::string& title);

/// Reads the set `set_name` of a parameter file. Adds a warning for each value that it cannot apply. Throws `Error` if
/// the file cannot be read.
std::map<std::string, ParameterValue> read_parameter_set(const std::filesystem::path& file, const std::string& set_name,
                                                         const Program& program, std::string_view source,
                                                         std::vector<Warning>& warnings);

/// Assignments that give each variable exactly its value. Throws `Error` for a name that is no identifier.
std::string format_assignments(const std::map<std::string, ParameterValue>& values);

}  // namespace kerf::scad
