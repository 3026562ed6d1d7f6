#pragma once

#include <cstdint>
#include <format>
#include <string>

#include "kerf/error.h"
#include "scad/syntax/symbol.h"

namespace kerf::scad {

/// Lines and columns count from 1, and 0 means unknown.
struct SourceLocation {
  Symbol file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  Place to_place() const { return {std::string(file.get_text()), static_cast<int>(line), static_cast<int>(column)}; }

  bool operator==(const SourceLocation&) const = default;
};

}  // namespace kerf::scad

template <>
struct std::formatter<kerf::scad::Symbol> : std::formatter<std::string_view> {
  auto format(kerf::scad::Symbol symbol, std::format_context& context) const {
    return std::formatter<std::string_view>::format(symbol.get_text(), context);
  }
};
