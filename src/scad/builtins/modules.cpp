#include "scad/builtins/modules.h"

#include <cmath>

namespace kerf::scad {

Value ModuleCall::operator[](std::string_view parameter) const {
  const auto match = std::ranges::find(module.parameters, parameter);
  return match != module.parameters.end() ? arguments[match - module.parameters.begin()] : Value();
}

void ModuleCall::add_facet_arguments(bool clamps) const {
  constexpr double kMinStep = 0.01;
  static constexpr std::array<std::string_view, 4> kNames{"$fn", "$fa", "$fs", "$fe"};
  static const std::array kSymbols{Symbol(kNames[0]), Symbol(kNames[1]), Symbol(kNames[2]), Symbol(kNames[3])};
  for (std::size_t index = 0; index < kNames.size(); ++index) {
    double value = machine.specials.read(machine.specials.get_cell(kSymbols[index])).get_number_or(0);
    if (index == 0 && value < 0 && machine.is_development_dialect) {
      warn("$fn negative - setting to 0");
      value = 0;
    }
    if (clamps && (index == 1 || index == 2) && value < kMinStep) {
      warn("{} too small - clamping to {}", kNames[index], kMinStep);
      value = kMinStep;
    }
    if (index < 3 || value > 0) packer.add_number(kNames[index], value);
  }
}

void ModuleCall::add_convexity(double fallback) const {
  const double given = (*this)["convexity"].get_number();
  const double convexity = std::abs(given) < INT32_MAX ? std::trunc(given) + 0.0 : 0;
  packer.add_number("convexity", convexity < 1 && fallback > 0 ? fallback : convexity);
}

const BuiltinModule* find_builtin_module(Symbol name, Dialect dialect) {
  static const auto kModules = [] {
    SymbolMap<std::vector<BuiltinModule>> modules;
    for (const auto create_table : {create_primitive_modules, create_transform_modules, create_operator_modules,
                                    create_file_modules, create_text_modules}) {
      for (BuiltinModule& module : create_table()) {
        for (const std::string_view parameter : module.parameters) module.parameter_symbols.emplace_back(parameter);
        modules[Symbol(module.name)].push_back(std::move(module));
      }
    }
    return modules;
  }();
  if (const std::vector<BuiltinModule>* variants = kModules.find(name)) {
    for (const BuiltinModule& module : *variants) {
      if (module.dialect == Dialect::kAuto || module.dialect == dialect) return &module;
    }
  }
  return nullptr;
}

bool read_numbers(Value list, std::span<double> numbers) {
  const std::span<const Value> elements = list.get_list_or_empty();
  if (elements.size() != numbers.size()) return false;
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    if (!elements[index].is_number()) return false;
    numbers[index] = elements[index].get_number();
  }
  return true;
}

bool read_finite_vector(Value list, std::array<double, 3>& vector) {
  std::array<double, 3> numbers{};
  const bool is_valid = (read_numbers(list, numbers) || read_numbers(list, std::span(numbers).first(2))) &&
                        std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); });
  if (is_valid) vector = numbers;
  return is_valid;
}

}  // namespace kerf::scad
