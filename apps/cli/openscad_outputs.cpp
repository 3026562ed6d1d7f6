#include "openscad_outputs.h"

#include <algorithm>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "common/file_format.h"
#include "kerf/files.h"
#include "kerf/script.h"
#include "tasks.h"

namespace kerf::cli {
namespace {

namespace fs = std::filesystem;

/// Returns the files that `script` reads, or none if it fails, which OpenSCAD then reports.
std::vector<fs::path> find_script_dependencies(const fs::path& script, apps::Arguments arguments) {
  arguments.emplace_back("--render");
  try {
    return Script::load(script, {.openscad_arguments = std::move(arguments), .allowed_folders = {"/"}})
        .export_csg(nullptr)
        .dependencies;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

std::string check_openscad_outputs(const apps::Arguments& arguments) {
  std::vector<fs::path> existing_outputs;
  std::vector<fs::path> inputs;
  std::error_code ignored;
  for (const ArgumentGroup& group : group_arguments(arguments)) {
    const bool is_output = group.name == "-o" || group.name == "-d" || group.name == "--summary-file";
    const std::string& path = group.name.empty() ? group.arguments[0] : group.value;
    if (fs::is_regular_file(path, ignored)) (is_output ? existing_outputs : inputs).emplace_back(path);
  }
  if (const fs::path* output = find_overwritten_file(existing_outputs, inputs))
    return format_path_conflict(*output, "an input");
  for (const fs::path& output : existing_outputs) check_file_is_writable(output);
  for (const fs::path& input : inputs) {
    const std::string format = apps::get_file_format(input);
    if (existing_outputs.empty() || (format != "scad" && format != "csg")) continue;
    if (const fs::path* output = find_overwritten_file(existing_outputs, find_script_dependencies(input, arguments)))
      throw Error(format_path_conflict(*output, "read by this input"), {input.string()});
  }
  return "";
}

}  // namespace kerf::cli
