// Objects, and JSON files.
#include <nlohmann/json.hpp>

#include "scad/builtins/functions.h"
#include "scad/builtins/object_builder.h"
#include "scad/runtime/operators.h"

namespace kerf::scad {
namespace {

/// Applies `[key, value]` and `[key]`, which erases. Returns false at any other element.
bool apply_edits(ObjectBuilder& builder, std::span<const Value> edits) {
  for (const Value edit : edits) {
    const std::span<const Value> parts = edit.get_list_or_empty();
    if (parts.empty() || parts.size() > 2 || !parts[0].is_string()) return false;
    if (parts.size() == 2) {
      builder.set_member(parts[0].get_text(), parts[1]);
    } else {
      builder.erase_member(parts[0].get_text());
    }
  }
  return true;
}

Value call_object(const FunctionCall& call) {
  ObjectBuilder builder(call.machine);
  std::size_t index = 0;
  for (const SyntaxNode& argument : call.site.get_child(1)) {
    const Value value = call.arguments[index++];
    if (argument.kind == SyntaxKind::kAssignment) {
      builder.set_member(argument.name.get_text(), value);
    } else if (value.is_object()) {
      const std::span<const Value> members = value.get_elements();
      for (std::size_t key = 0; key < members.size(); key += 2)
        builder.set_member(members[key].get_text(), members[key + 1]);
    } else if (!value.is_list() || !apply_edits(builder, value.get_elements())) {
      builder.finish();
      return call.reject_argument(index - 1, "named, an object, or a list of [key, value] and [key]");
    }
  }
  return builder.finish();
}

Value call_has_key(const FunctionCall& call) {
  if (!call.arguments[0].is_object()) return call.reject_argument(0, "an object");
  if (!call.arguments[1].is_string()) return call.reject_argument(1, "a string");
  return Value::from_bool(find_member(call.arguments[0], call.arguments[1].get_text()) != nullptr);
}

/// Members come sorted by key, as in OpenSCAD.
Value convert_json(Machine& machine, const nlohmann::json& json) {
  machine.safepoint.poll();
  if (json.is_number()) return Value(json.get<double>());
  if (json.is_boolean()) return Value::from_bool(json.get<bool>());
  if (json.is_string()) return machine.heap.create_string(json.get_ref<const std::string&>());
  if (json.is_array()) {
    const std::size_t start = machine.scratch.get_size();
    for (const nlohmann::json& element : json) machine.scratch.push(convert_json(machine, element));
    return machine.scratch.pop_list(start);
  }
  if (!json.is_object()) return {};
  ObjectBuilder builder(machine);
  for (const auto& [key, value] : json.get_ref<const nlohmann::json::object_t&>())
    builder.set_member(key, convert_json(machine, value));
  return builder.finish();
}

Value call_import(const FunctionCall& call) {
  const std::string_view name = call.find_argument("file", 0).get_text_or("");
  const std::optional<std::string> text =
      call.machine.read_data_file(resolve_data_file(call.machine, call.directory, name), {});
  if (!text) {
    call.machine.warn(call.site, "Could not read file '{}'", name);
    return {};
  }
  try {
    const auto poll = [&](int /*depth*/, nlohmann::json::parse_event_t /*event*/, nlohmann::json& /*parsed*/) {
      call.machine.safepoint.poll();
      return true;
    };
    return convert_json(call.machine, nlohmann::json::parse(*text, poll));
  } catch (const nlohmann::json::exception& error) {
    call.machine.warn(call.site, "Failed to parse file '{}': {}", name, error.what());
    return {};
  }
}

constexpr BuiltinFunction kObjectFunctions[] = {
    {"object", 0, BuiltinFunction::kAnyCount, call_object},
    {"has_key", 2, 2, call_has_key},
    {"import", 1, 1, call_import},
};

}  // namespace

std::span<const BuiltinFunction> get_object_functions() {
  return kObjectFunctions;
}

}  // namespace kerf::scad
