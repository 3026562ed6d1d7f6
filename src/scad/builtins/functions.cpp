#include "scad/builtins/functions.h"

#include "scad/runtime/value_text.h"

namespace kerf::scad {

Value FunctionCall::reject_argument(std::size_t index, std::string_view expected) const {
  machine.warn(site, "{}() parameter could not be converted: argument {} must be {}, got {}", site.get_child(0).name,
               index, expected, get_type_name(arguments[index]));
  return {};
}

Value FunctionCall::find_argument(std::string_view name, std::size_t position) const {
  Value result;
  const Value* value = arguments.data();
  std::size_t unnamed_count = 0;
  for (const SyntaxNode& argument : site.get_child(1)) {
    const bool is_named = argument.kind == SyntaxKind::kAssignment;
    if (is_named ? argument.name.get_text() == name : unnamed_count++ == position) result = *value;
    ++value;
  }
  return result;
}

const BuiltinFunction* find_builtin_function(Symbol name) {
  static const auto kFunctions = [] {
    SymbolMap<const BuiltinFunction*> functions;
    for (const auto table : {get_math_functions(), get_list_functions(), get_environment_functions(),
                             get_object_functions(), get_dxf_functions(), get_text_functions()}) {
      for (const BuiltinFunction& function : table) functions[Symbol(function.name)] = &function;
    }
    return functions;
  }();
  const BuiltinFunction* const* function = kFunctions.find(name);
  return function != nullptr ? *function : nullptr;
}

std::filesystem::path resolve_data_file(Machine& machine, const std::filesystem::path& directory,
                                        std::string_view name) {
  std::filesystem::path file = directory / name;
  std::filesystem::path fallback = machine.program.main_path.parent_path() / name;
  if (file == fallback || machine.is_readable_file(file) || !machine.is_readable_file(fallback)) return file;
  machine.warn_deprecated({},
                          std::format("Imported file ({}) found in document root instead of relative to the importing "
                                      "module. This behavior is deprecated",
                                      name));
  return fallback;
}

}  // namespace kerf::scad
