#include "scad/loader/openscad_options.h"

#include <algorithm>
#include <cstdlib>
#include <format>
#include <ranges>

#include "support/strings/ascii.h"
#include "support/strings/numbers.h"

namespace kerf::scad {
namespace {

std::vector<double> parse_number_list(std::string_view option, std::string_view text) {
  std::vector<double> numbers;
  for (const auto part : text | std::views::split(',')) {
    const std::string_view number = trim_whitespace(std::string_view(part.begin(), part.end()));
    if (read_number(number.data(), number.data() + number.size(), numbers.emplace_back()) == nullptr) {
      throw Error(std::format("the OpenSCAD option {} takes numbers, got '{}'", option, text));
    }
  }
  return numbers;
}

bool parse_switch(std::string_view option, std::string_view text) {
  const std::string value = to_lower_case(text);
  if (value == "true" || value == "on" || value == "1") return true;
  if (value == "false" || value == "off" || value == "0") return false;
  throw Error(std::format("the OpenSCAD option {} must be true or false, got '{}'", option, text));
}

Camera parse_camera_numbers(std::string_view text) {
  const std::vector<double> n = parse_number_list("--camera", text);
  if (n.size() == 7) return {{n[0], n[1], n[2]}, {n[3], n[4], n[5]}, n[6]};
  if (n.size() == 6) return Camera::looking({n[0], n[1], n[2]}, {n[3], n[4], n[5]});
  throw Error(std::format("the OpenSCAD option --camera takes 6 or 7 numbers, got {}", n.size()));
}

}  // namespace

ScriptOptions resolve_script_options(const LoadOptions& options) {
  ScriptOptions resolved{.definitions = options.definitions, .is_thrown_together = options.thrown_together};
  EvaluationSettings& settings = resolved.settings;
  settings.on_message = options.on_openscad_message;
  settings.machine.hard_warnings = options.hard_warnings;
  settings.machine.memoizes = std::getenv("KERF_NO_MEMOIZATION") == nullptr;
  bool has_preview_option = false;
  const std::vector<std::string>& arguments = options.openscad_arguments;
  for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
    const std::size_t name_length = argument->starts_with("--") ? argument->find('=') : 2;
    const std::string name = argument->substr(0, name_length);
    const auto take_value = [&] {
      if (name_length < argument->size()) return argument->substr(name_length + (name.starts_with("--") ? 1 : 0));
      if (argument + 1 == arguments.end()) throw Error(std::format("the OpenSCAD option {} needs a value", name));
      return *++argument;
    };
    if (name == "-D") {
      resolved.definitions.push_back(take_value());
    } else if (name == "-p") {
      resolved.parameter_file = take_value();
    } else if (name == "-P") {
      resolved.parameter_set = take_value();
    } else if (name == "-m") {
      resolved.warnings.push_back({std::format("the make command '{}' is not run", take_value())});
    } else if (name == "--camera") {
      settings.camera = parse_camera_numbers(take_value());
      settings.has_fixed_camera = true;
    } else if (name == "--check-parameters") {
      settings.machine.checks_parameters = parse_switch(name, take_value());
    } else if (name == "--check-parameter-ranges") {
      settings.machine.checks_parameter_ranges = parse_switch(name, take_value());
    } else if (name == "--trace-depth") {
      const std::vector<double> depth = parse_number_list(name, take_value());
      if (!depth.empty()) settings.max_trace_depth = static_cast<std::size_t>(std::clamp(depth[0], 0.0, 1e6));
    }
    settings.machine.hard_warnings |= name == "--hardwarnings";
    settings.is_preview &= name != "--render";
    resolved.is_thrown_together |=
        *argument == "--preview=throwntogether" || (has_preview_option && *argument == "throwntogether");
    has_preview_option |= name == "--preview";
  }
  if (!resolved.parameter_set.empty() && resolved.parameter_file.empty()) {
    resolved.warnings.push_back(
        {std::format("the parameter set '{}' is ignored, since no parameter file is given", resolved.parameter_set)});
  }
  settings.is_preview |= has_preview_option;
  settings.is_preview &= !options.render;
  resolved.is_thrown_together &= settings.is_preview;
  return resolved;
}

}  // namespace kerf::scad
