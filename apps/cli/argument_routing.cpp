#include "argument_routing.h"

#include <algorithm>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "common/file_format.h"
#include "common/operands.h"

namespace kerf::cli {
namespace {

constexpr std::string_view kOpenScadFormats[] = {"3mf", "amf", "asciistl", "ast", "binstl", "dxf", "nef3", "nefdbg",
                                                 "obj", "off", "pdf",      "pov", "stl",    "svg", "term", "wrl"};
/// The values of --render and --preview.
constexpr std::string_view kModeValues[] = {"", "cgal", "force", "throwntogether"};

bool contains_ignoring_case(std::span<const std::string_view> values, const std::string& argument) {
  return std::ranges::count(values, apps::to_lower_case(argument)) > 0;
}

/// The options whose separate value `group_arguments` joins with them.
constexpr std::string_view kValueOptions[] = {"-o", "-d", "--export-format", "--summary-file"};

}  // namespace

std::vector<ArgumentGroup> group_arguments(const apps::Arguments& arguments) {
  std::vector<ArgumentGroup> groups;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    ArgumentGroup& group = groups.emplace_back(ArgumentGroup{{argument}});
    if (!argument.starts_with('-')) continue;
    const std::size_t name_length = argument.starts_with("--") ? std::min(argument.find('='), argument.size())
                                                               : std::min<std::size_t>(2, argument.size());
    group.name = argument.substr(0, name_length);
    if (group.name == "--o" || group.name == "--output") group.name = "-o";
    if (name_length < argument.size()) {
      group.value = argument.substr(argument[name_length] == '=' ? name_length + 1 : name_length);
    } else if (i + 1 < arguments.size()) {
      // The value of --render and --preview is optional. Unlike OpenSCAD, kerf does not take an input path for it.
      const bool is_mode = group.name == "--render" || group.name == "--preview";
      if (is_mode ? contains_ignoring_case(kModeValues, arguments[i + 1])
                  : std::ranges::count(kValueOptions, group.name) > 0) {
        group.arguments.push_back(group.value = arguments[++i]);
      }
    }
  }
  return groups;
}

RoutedArguments route_arguments(const std::string& program_path, const apps::Arguments& arguments) {
  const std::vector<ArgumentGroup> groups = group_arguments(arguments);
  const bool is_named_openscad = std::filesystem::path(program_path).filename().string().starts_with("openscad");
  // OpenSCAD does not convert drawings, so kerf reports their unsupported formats.
  const auto is_drawing_operand = [](const ArgumentGroup& group) {
    return group.name.empty() && is_drawing(group.arguments[0]);
  };
  const auto can_forward = [&] {
    return apps::get_convention(program_path) == apps::Convention::kKerf &&
           (is_named_openscad || std::ranges::none_of(groups, is_drawing_operand));
  };
  const auto export_format = std::ranges::find(groups, "--export-format", &ArgumentGroup::name);
  apps::Arguments openscad_arguments;
  apps::Arguments kerf_arguments;
  bool has_kerf_output = false;
  bool has_openscad_output = false;
  for (const ArgumentGroup& group : groups) {
    const bool is_output = group.name == "-o";
    const bool is_openscad_output =
        is_output &&
        contains_ignoring_case(kOpenScadFormats, export_format != groups.end() ? export_format->value
                                                                               : apps::get_file_format(group.value)) &&
        can_forward();
    has_openscad_output |= is_openscad_output;
    has_kerf_output |= is_output && !is_openscad_output;
    if (is_openscad_output || !is_output)
      openscad_arguments.insert(openscad_arguments.end(), group.arguments.begin(), group.arguments.end());
    if (group.name == "--render" || group.name == "--preview") {
      kerf_arguments.push_back(group.value == "throwntogether" ? "--throwntogether" : group.name);
    } else if (is_output && !is_openscad_output) {
      kerf_arguments.insert(kerf_arguments.end(), {group.name, group.value});
    } else if (!is_output) {
      kerf_arguments.insert(kerf_arguments.end(), group.arguments.begin(), group.arguments.end());
    }
  }
  if (has_openscad_output) return {openscad_arguments, has_kerf_output ? std::optional(kerf_arguments) : std::nullopt};
  if (!has_kerf_output && is_named_openscad) return {arguments, std::nullopt};
  return {std::nullopt, kerf_arguments};
}

}  // namespace kerf::cli
