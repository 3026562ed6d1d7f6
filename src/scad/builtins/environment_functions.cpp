// Functions that describe the evaluation itself.
#include <cmath>

#include "scad/builtins/functions.h"
#include "scad/runtime/value_text.h"

namespace kerf::scad {
namespace {

Value call_version(const FunctionCall& call) {
  // Development snapshots are numbered by their date.
  return call.machine.heap.create_number_list(call.machine.is_development_dialect ? std::array{2026.0, 7.0, 1.0}
                                                                                  : std::array{2021.0, 1.0, 0.0});
}

Value call_version_num(const FunctionCall& call) {
  const std::span<const Value> parts =
      (call.arguments.empty() ? call_version(call) : call.arguments[0]).get_list_or_empty();
  if (parts.size() < 2 || parts.size() > 3 || !std::ranges::all_of(parts, &Value::is_number)) return {};
  return Value(parts[0].get_number() * 10'000 + parts[1].get_number() * 100 +
               (parts.size() == 3 ? parts[2].get_number() : 0));
}

Value call_parent_module(const FunctionCall& call) {
  if (!call.arguments.empty() && !call.arguments[0].is_number())
    return call.machine.is_development_dialect ? call.reject_argument(0, "a number") : Value();
  const double distance = call.arguments.empty() ? 1 : std::trunc(call.arguments[0].get_number());
  if (distance >= 0 && distance < static_cast<double>(call.machine.module_stack.size())) {
    return call.machine.heap.create_string(
        call.machine.read_module_name(static_cast<std::size_t>(distance)).get_text());
  }
  call.machine.warn(call.site, "Parent module index ({}) must be in [0, {}), the number of modules on the stack",
                    Value(distance), call.machine.module_stack.size());
  return {};
}

constexpr BuiltinFunction kEnvironmentFunctions[] = {
    {"version", 0, BuiltinFunction::kAnyCount, call_version},
    {"version_num", 0, BuiltinFunction::kAnyCount, call_version_num},
    {"parent_module", 0, BuiltinFunction::kAnyCount, call_parent_module},
};

}  // namespace

std::span<const BuiltinFunction> get_environment_functions() {
  return kEnvironmentFunctions;
}

}  // namespace kerf::scad
