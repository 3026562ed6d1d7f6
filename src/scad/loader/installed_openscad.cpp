#include "scad/loader/installed_openscad.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <ranges>

#include "kerf/model.h"

namespace kerf {
namespace {

/// Lists the programs that ancestor processes ran as OpenSCAD, and that turned out to lead back to kerf.
constexpr const char* kExcludedProgramsVariable = "KERF_NOT_OPENSCAD";

std::vector<std::string> read_path_list(const char* variable) {
  const char* value = std::getenv(variable);
  std::vector<std::string> entries;
  for (const auto entry : std::string_view(value != nullptr ? value : "") | std::views::split(':')) {
    entries.emplace_back(entry.begin(), entry.end());
  }
  return entries;
}

bool is_other_executable(const std::filesystem::path& file) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0 &&
         !std::filesystem::equivalent(file, "/proc/self/exe", ignored);
}

}  // namespace

ProcessResult scad::run_installed_openscad(const std::vector<std::string>& arguments, const ProcessOptions& options) {
  std::vector<std::string> candidates = read_path_list("KERF_OPENSCAD");
  if (candidates.empty()) {
    for (const std::string& directory : read_path_list("PATH")) {
      candidates.push_back(std::filesystem::absolute(std::filesystem::path(directory) / "openscad"));
    }
  }
  const std::vector<std::string> excluded = read_path_list(kExcludedProgramsVariable);
  const auto program = std::ranges::find_if(candidates, [&](const std::string& candidate) {
    return is_other_executable(candidate) && std::ranges::count(excluded, candidate) == 0;
  });
  if (program == candidates.end()) {
    throw Error(
        "this needs the program 'openscad', on PATH or named by KERF_OPENSCAD. Install it with: sudo apt install "
        "openscad");
  }
  std::string assignment = std::format("{}=", kExcludedProgramsVariable);
  for (const std::string& entry : excluded) assignment += entry + ':';
  std::vector<std::string> command{std::filesystem::absolute(*program)};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run_process(std::move(command), {assignment + *program}, options);
}

bool was_taken_for_openscad() {
  return std::getenv(kExcludedProgramsVariable) != nullptr;
}

int run_openscad(const std::vector<std::string>& arguments) {
  return scad::run_installed_openscad(arguments, {.capture_output = false}).exit_status;
}

}  // namespace kerf
