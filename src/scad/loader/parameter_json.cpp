#include <algorithm>

#include <nlohmann/json.hpp>

#include "scad/loader/customizer.h"
#include "support/io/source.h"

namespace kerf::scad {
namespace {

using Json = nlohmann::json;

Json to_json(const ParameterValue& value) {
  return std::visit([](const auto& alternative) { return Json(alternative); }, value);
}

Json describe_parameter(const Parameter& parameter) {
  constexpr const char* kTypeNames[] = {"boolean", "number", "string", "number"};
  Json json{{"name", parameter.name},
            {"group", parameter.group},
            {"type", kTypeNames[parameter.default_value.index()]},
            {"initial", to_json(parameter.default_value)}};
  if (!parameter.description.empty()) json["caption"] = parameter.description;
  if (parameter.max_length) json["maxLength"] = *parameter.max_length;
  if (parameter.maximum)
    json.update(
        {{"min", parameter.minimum.value_or(0)}, {"max", *parameter.maximum}, {"step", parameter.step.value_or(1)}});
  for (const ParameterChoice& choice : parameter.choices)
    json["options"].push_back({{"name", choice.label}, {"value", to_json(choice.value)}});
  return json;
}

/// A file stores most values as strings, such as "[4, 5]". Nothing if `stored` is not of the type of `default_value`.
std::optional<ParameterValue> convert_stored_value(const Json& stored, const ParameterValue& default_value) {
  if (std::holds_alternative<std::string>(default_value)) {
    if (stored.is_structured()) return std::nullopt;
    return stored.is_string() ? stored.get<std::string>() : stored.dump();
  }
  const Json parsed = stored.is_string() ? Json::parse(stored.get<std::string>(), nullptr, false) : Json();
  const Json& value = stored.is_string() ? parsed : stored;
  if (std::holds_alternative<bool>(default_value) && value.is_boolean()) return value.get<bool>();
  if (std::holds_alternative<double>(default_value) && value.is_number()) return value.get<double>();
  if (std::holds_alternative<std::vector<double>>(default_value) && value.is_array() &&
      std::ranges::all_of(value, &Json::is_number)) {
    return value.get<std::vector<double>>();
  }
  return std::nullopt;
}

void clamp_to_range(ParameterValue& value, const Parameter& parameter) {
  const auto clamp = [&](double& number) {
    number = std::min(std::max(number, parameter.minimum.value_or(number)), parameter.maximum.value_or(HUGE_VAL));
  };
  if (auto* number = std::get_if<double>(&value)) clamp(*number);
  if (auto* list = std::get_if<std::vector<double>>(&value)) std::ranges::for_each(*list, clamp);
}

}  // namespace

std::string format_parameter_json(const std::vector<Parameter>& parameters, const std::string& title) {
  Json json{{"title", title}, {"parameters", Json::array()}};
  for (const Parameter& parameter : parameters) json["parameters"].push_back(describe_parameter(parameter));
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::map<std::string, ParameterValue> read_parameter_set(const std::filesystem::path& file, const std::string& set_name,
                                                         const Program& program, std::string_view source,
                                                         std::vector<Warning>& warnings) {
  Json json;
  try {
    json = Json::parse(validate_text_encoding(read_file(file), file));
  } catch (const Json::exception& error) {
    throw Error(std::format("the parameter file is not valid JSON: {}", error.what()), {file.string()});
  }
  if (!json.contains("parameterSets") || !json["parameterSets"].contains(set_name) ||
      !json["parameterSets"][set_name].is_object()) {
    warnings.push_back({std::format("there is no parameter set '{}'", set_name), {file.string()}});
    return {};
  }
  std::map<std::string, std::optional<ParameterValue>, std::less<>> defaults;
  for (const SyntaxNode& statement : *program.main_file->root) {
    if (statement.kind == SyntaxKind::kAssignment)
      defaults[std::string(statement.name.get_text())] = read_literal_value(statement.get_child(0));
  }
  std::map<std::string, ParameterValue> values;
  for (const auto& [name, stored] : json["parameterSets"][set_name].items()) {
    const std::optional<ParameterValue>& default_value = defaults[name];
    if (const std::optional<ParameterValue> value =
            default_value ? convert_stored_value(stored, *default_value) : std::nullopt) {
      values[name] = *value;
    } else {
      warnings.push_back(
          {std::format("'{}' in the parameter set '{}' is ignored: {}", name, set_name,
                       default_value ? std::format("its value {:.80} has another type than the script's", stored.dump())
                                     : "the script assigns no literal to that name"),
           {file.string()}});
    }
  }
  if (program.dialect != Dialect::kDevelopment) return values;
  for (const Parameter& parameter : find_parameters(program, source)) {
    if (const auto entry = values.find(parameter.name); entry != values.end()) clamp_to_range(entry->second, parameter);
  }
  return values;
}

}  // namespace kerf::scad
