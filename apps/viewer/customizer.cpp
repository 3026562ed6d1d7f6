#include "customizer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kerf/parameter_sets.h"

namespace kerf::viewer {
namespace {

constexpr int kMaxDecimalCount = 9;

/// Returns the smallest power of ten whose product with `number` is an integer.
double find_decimal_scale(double number) {
  double scale = 1;
  for (int i = 0; i < kMaxDecimalCount && std::round(number * scale) / scale != number; ++i) scale *= 10;
  return scale;
}

/// Returns the entry of `values` for `parameter` if it has its type or is one of its choices, and otherwise null.
const ParameterValue* find_applicable_value(const ParameterValues& values, const Parameter& parameter) {
  const auto entry = values.find(parameter.name);
  if (entry == values.end()) return nullptr;
  const bool is_applicable = entry->second.index() == parameter.default_value.index() ||
                             std::ranges::count(parameter.choices, entry->second, &ParameterChoice::value) > 0;
  return is_applicable ? &entry->second : nullptr;
}

std::string quote_for_shell(const std::string& text) {
  const auto is_literal = [](unsigned char c) { return std::isalnum(c) != 0 || std::string_view("_.=+-").contains(c); };
  if (std::ranges::all_of(text, is_literal)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + '\'';
}

}  // namespace

ParameterValues select_applicable_values(const ParameterValues& values, const std::vector<Parameter>& parameters) {
  ParameterValues applicable_values;
  for (const Parameter& parameter : parameters) {
    if (const ParameterValue* value = find_applicable_value(values, parameter))
      applicable_values[parameter.name] = *value;
  }
  return applicable_values;
}

NumberGrid::NumberGrid(const Parameter& parameter) {
  const auto* list = std::get_if<std::vector<double>>(&parameter.default_value);
  std::vector<double> numbers = list != nullptr ? *list : std::vector{std::get<double>(parameter.default_value)};
  numbers.insert(numbers.end(), {parameter.minimum.value_or(0), parameter.maximum.value_or(0)});
  for (const double number : numbers) step = std::min(step, 1 / find_decimal_scale(number));
  if (parameter.step > 0) step = *parameter.step;
}

double NumberGrid::add_steps(double start, double step_count) const {
  const double scale = std::max(find_decimal_scale(start), find_decimal_scale(step));
  // Adding zero turns a negative zero into zero.
  return std::round((start + std::round(step_count) * step) * scale) / scale + 0.0;
}

void Customizer::set_parameters(std::vector<Parameter> parameters, ParameterValues preset_values) {
  parameters_ = std::move(parameters);
  preset_values_ = std::move(preset_values);
}

const ParameterValue& Customizer::get_value(const Parameter& parameter) const {
  for (const ParameterValues* values : {&user_values_, &preset_values_}) {
    if (const ParameterValue* value = find_applicable_value(*values, parameter)) return *value;
  }
  return parameter.default_value;
}

void Customizer::set_value(const Parameter& parameter, const ParameterValue& value) {
  const auto preset = preset_values_.find(parameter.name);
  if (value == (preset != preset_values_.end() ? preset->second : parameter.default_value)) {
    user_values_.erase(parameter.name);
  } else {
    user_values_[parameter.name] = value;
  }
}

void Customizer::replace_values(const ParameterValues& values) {
  user_values_.clear();
  for (const Parameter& parameter : parameters_) {
    const ParameterValue* value = find_applicable_value(values, parameter);
    set_value(parameter, value != nullptr ? *value : parameter.default_value);
  }
}

ParameterValues Customizer::collect_values() const {
  ParameterValues values;
  for (const Parameter& parameter : parameters_) values[parameter.name] = get_value(parameter);
  return values;
}

std::vector<std::string> Customizer::make_definitions(std::vector<std::string> definitions, double time) const {
  ParameterValues values = select_applicable_values(user_values_, parameters_);
  values.insert(preset_values_.begin(), preset_values_.end());
  std::erase_if(definitions, [&](const std::string& definition) {
    return !definition.contains(';') && values.contains(definition.substr(0, definition.find_first_of(" =")));
  });
  for (const Parameter& parameter : parameters_) {
    if (const ParameterValue* value = find_applicable_value(values, parameter);
        value && *value == parameter.default_value)
      values.erase(parameter.name);
  }
  if (time != 0) values.emplace("$t", time);
  for (const auto& [name, value] : values) definitions.push_back(name + '=' + format_parameter_value(value));
  return definitions;
}

std::string format_definition_options(const std::vector<std::string>& definitions) {
  std::string options;
  for (const std::string& definition : definitions)
    options += (options.empty() ? "-D " : " -D ") + quote_for_shell(definition);
  return options;
}

}  // namespace kerf::viewer
