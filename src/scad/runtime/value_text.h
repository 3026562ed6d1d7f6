#pragma once

#include <format>
#include <string>
#include <string_view>

#include "scad/runtime/value.h"

namespace kerf::scad {

/// Appends a value as `echo` prints it, with quotes around strings. Throws `Error` if the text grows too long.
void append_echo_text(std::string& text, Value value);

/// Appends a value as `str` does, which differs only in leaving a string as it is.
void append_string_text(std::string& text, Value value);

/// The name that OpenSCAD's messages give the value's type.
std::string_view get_type_name(Value value);

}  // namespace kerf::scad

/// Formats a value as `echo` prints it.
template <>
struct std::formatter<kerf::scad::Value> : std::formatter<std::string_view> {
  auto format(kerf::scad::Value value, std::format_context& context) const {
    std::string text;
    append_echo_text(text, value);
    return std::formatter<std::string_view>::format(text, context);
  }
};
