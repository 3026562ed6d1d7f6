#include "kerf/parameter_sets.h"

#include <format>

#include <nlohmann/json.hpp>

#include "kerf/files.h"
#include "support/io/source.h"

namespace kerf {
namespace {

using OrderedJson = nlohmann::ordered_json;

/// Returns the content of `file`, which has an object "parameterSets".
OrderedJson read_parameter_file(const std::filesystem::path& file) {
  std::error_code ignored;
  OrderedJson json{{"fileFormatVersion", "1"}};
  try {
    if (std::filesystem::exists(file, ignored))
      json = OrderedJson::parse(validate_text_encoding(read_file(file), file));
    // OpenSCAD writes an empty object as "".
    OrderedJson& sets = json["parameterSets"];
    if (sets.is_null() || sets == OrderedJson("")) sets = OrderedJson::object();
    if (!sets.is_object())
      throw Error(std::format("'parameterSets' must be an object, got {}", sets.type_name()), {file.string()});
  } catch (const OrderedJson::exception& error) {
    throw Error(std::format("the parameter file is not a valid JSON object: {}", error.what()), {file.string()});
  }
  return json;
}

}  // namespace

std::vector<std::string> list_parameter_sets(const std::filesystem::path& file) {
  const OrderedJson json = read_parameter_file(file);
  std::vector<std::string> names;
  for (const auto& entry : json["parameterSets"].items()) names.push_back(entry.key());
  return names;
}

void write_parameter_set(const std::filesystem::path& file, const std::string& set_name,
                         const std::map<std::string, ParameterValue>& values) {
  if (set_name.empty()) throw Error("the name of a parameter set must not be empty", {file.string()});
  OrderedJson json = read_parameter_file(file);
  OrderedJson& set = json["parameterSets"][set_name];
  if (!set.is_object()) set = OrderedJson::object();
  for (const auto& [name, value] : values) {
    const auto* text = std::get_if<std::string>(&value);
    set[name] = text != nullptr ? *text : format_parameter_value(value);
  }
  replace_file(file, {{json.dump(4, ' ', false, OrderedJson::error_handler_t::replace), "\n"}});
}

}  // namespace kerf
