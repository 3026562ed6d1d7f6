#include "scad/runtime/value_text.h"

#include "scad/runtime/closure.h"
#include "scad/syntax/printer.h"
#include "scad/syntax/safepoint.h"

namespace kerf::scad {
namespace {

void append_elements(std::string& text, Value container, std::string_view separator) {
  Safepoint::get_current().poll();
  text += '[';
  for (const Value& element : container.get_elements()) {
    if (&element != container.get_elements().data()) text += separator;
    Safepoint::get_current().poll();
    append_echo_text(text, element);
  }
  text += ']';
}

void append_members(std::string& text, std::span<const Value> members) {
  text += "{ ";
  for (std::size_t index = 0; index < members.size(); index += 2) {
    Safepoint::get_current().poll();
    text += members[index].get_text();
    text += " = ";
    append_echo_text(text, members[index + 1]);
    text += "; ";
  }
  text += '}';
}

}  // namespace

void append_echo_text(std::string& text, Value value) {
  if (value.is_number()) return append_number(text, value.get_number());
  switch (value.get_tag()) {
    case Value::Tag::kImmediate:
      text += !value.is_bool() ? "undef" : value.is_true() ? "true" : "false";
      return;
    case Value::Tag::kString:
      text.append(1, '"').append(value.get_text()).append(1, '"');
      return;
    case Value::Tag::kList:
      return append_elements(text, value, ", ");
    case Value::Tag::kRange:
      return append_elements(text, value, " : ");
    case Value::Tag::kFunction:
      return append_expression(text, *Closure(value).code->syntax);
    case Value::Tag::kObject:
      return append_members(text, value.get_elements());
  }
}

void append_string_text(std::string& text, Value value) {
  if (value.is_string()) {
    for_each_chunk(value.get_text().size(),
                   [&](std::size_t begin, std::size_t end) { text += value.get_text().substr(begin, end - begin); });
    return;
  }
  append_echo_text(text, value);
}

std::string_view get_type_name(Value value) {
  if (value.is_number()) return "number";
  if (value.is_bool()) return "bool";
  constexpr std::string_view kNames[] = {"undefined", "string", "vector", "range", "function", "object"};
  return kNames[std::to_underlying(value.get_tag()) - std::to_underlying(Value::Tag::kImmediate)];
}

}  // namespace kerf::scad
