// Reads color schemes in OpenSCAD's JSON format.
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include <nlohmann/json.hpp>

#include "kerf/error.h"
#include "kerf/renderer.h"
#include "support/io/source.h"

namespace kerf {
namespace {

/// Returns a discarded value if `file` is not JSON.
nlohmann::json read_scheme_json(const std::filesystem::path& file) {
  return nlohmann::json::parse(read_file(file), nullptr, false, true);
}

ColorScheme read_scheme_file(const std::filesystem::path& file) {
  const nlohmann::json json = read_scheme_json(file);
  if (json.is_discarded()) throw Error("the color scheme is not valid JSON", {file.string()});
  const auto colors = json.find("colors");
  if (colors == json.end() || !colors->is_object())
    throw Error("a color scheme must have an object named \"colors\"", {file.string()});
  const auto find_color = [&](const char* key) -> std::optional<Color> {
    const auto entry = colors->find(key);
    if (entry == colors->end()) return std::nullopt;
    const std::string text = entry->is_string() ? entry->get<std::string>() : entry->type_name();
    if (const std::optional<Color> color = Color::try_parse(text)) return color;
    throw Error(std::format("colors.{} must be a color such as \"#ffffe5\", got '{:.40}'", key, text), {file.string()});
  };
  ColorScheme scheme;
  scheme.background = find_color("background").value_or(scheme.background);
  scheme.solid = find_color("opencsg-face-front").value_or(scheme.solid);
  scheme.cut = find_color("opencsg-face-back").value_or(scheme.cut);
  scheme.axes = find_color("axes-color").value_or(scheme.axes);
  scheme.crosshairs = find_color("crosshair").value_or(scheme.crosshairs);
  if (const std::optional<Color> horizon = find_color("background-stop"); horizon != scheme.background)
    scheme.horizon = horizon;
  return scheme;
}

/// Returns the directory in which OpenSCAD looks for the user's schemes, or an empty path if there is none.
std::filesystem::path get_user_scheme_directory() {
  const std::filesystem::path subdirectory = "OpenSCAD/color-schemes/render";
  if (const char* config = std::getenv("XDG_CONFIG_HOME"); config != nullptr && *config != 0)
    return config / subdirectory;
  const char* home = std::getenv("HOME");
  return home != nullptr ? home / (".config" / subdirectory) : "";
}

/// Returns the first JSON file in `directory`, in alphabetical order, whose "name" is `name`.
std::optional<std::filesystem::path> find_scheme_file(const std::filesystem::path& directory, std::string_view name) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(directory, error), end; entry != end; entry.increment(error)) {
    if (get_lower_case_extension(*entry) == ".json" && entry->is_regular_file(error)) files.push_back(*entry);
  }
  std::ranges::sort(files);
  for (const std::filesystem::path& file : files) {
    const nlohmann::json json = read_scheme_json(file);
    if (const auto entry = json.find("name"); entry != json.end() && *entry == name) return file;
  }
  return std::nullopt;
}

}  // namespace

ColorScheme ColorScheme::load(std::string_view name_or_file) {
  if (get_lower_case_extension(name_or_file) == ".json") return read_scheme_file(name_or_file);
  try {
    return named(name_or_file);
  } catch (const Error& error) {
    const std::filesystem::path directory = get_user_scheme_directory();
    if (const auto file = find_scheme_file(directory, name_or_file)) return read_scheme_file(*file);
    throw Error(std::format("{}, a .json file, or the name of a scheme in '{}'", error.cause(), directory.string()));
  }
}

}  // namespace kerf
