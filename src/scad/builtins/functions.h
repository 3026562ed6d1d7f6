#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "scad/runtime/machine.h"

namespace kerf::scad {

struct FunctionCall {
  /// Warns that an argument has the wrong type, and returns `undef`.
  [[gnu::cold]] Value reject_argument(std::size_t index, std::string_view expected) const;
  /// The argument that has this name in the source, or else the unnamed one at `position`. `undef` if there is none.
  Value find_argument(std::string_view name, std::size_t position = SIZE_MAX) const;

  Machine& machine;
  /// A kCall.
  const SyntaxNode& site;
  /// In source order. Most built-in functions ignore their names.
  std::span<const Value> arguments;
  /// What file names are relative to.
  const std::filesystem::path& directory;
};

struct BuiltinFunction {
  static constexpr std::size_t kAnyCount = SIZE_MAX;

  std::string_view name;
  std::size_t min_argument_count;
  std::size_t max_argument_count;
  Value (*call)(const FunctionCall&);
};

/// Null if there is none. The type tests, such as `is_list`, are the compiler's.
const BuiltinFunction* find_builtin_function(Symbol name);

/// The file that `name` means in a script file in `directory`. Like OpenSCAD, it falls back on the main file's
/// directory with a deprecation notice.
std::filesystem::path resolve_data_file(Machine& machine, const std::filesystem::path& directory,
                                        std::string_view name);

// One table for each source file.
std::span<const BuiltinFunction> get_math_functions();
std::span<const BuiltinFunction> get_list_functions();
std::span<const BuiltinFunction> get_environment_functions();
std::span<const BuiltinFunction> get_object_functions();
std::span<const BuiltinFunction> get_dxf_functions();
std::span<const BuiltinFunction> get_text_functions();

}  // namespace kerf::scad
