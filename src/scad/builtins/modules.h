// The built-in modules that make a node. Each turns a call's arguments into the node's, as a `.csg` file shows them.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "scad/runtime/machine.h"

namespace kerf::scad {

struct BuiltinModule;

struct ModuleCall {
  /// The argument for a parameter. `undef` if it was not given, or if the dialect has no such parameter.
  Value operator[](std::string_view parameter) const;
  /// Only `true` is true.
  bool get_flag(std::string_view parameter) const { return (*this)[parameter].is_true(); }

  /// Adds `$fn`, `$fa` and `$fs`, and `$fe` if it is set. With `clamps`, a step that is too small warns.
  void add_facet_arguments(bool clamps = false) const;
  /// Adds `convexity` as an integer. A value below 1 becomes `fallback`, unless that is zero.
  void add_convexity(double fallback) const;

  template <class... Arguments>
  void warn(std::format_string<Arguments...> format, Arguments&&... values) const {
    machine.warn(site, format, std::forward<Arguments>(values)...);
  }

  Machine& machine;
  /// A kModuleCall.
  const SyntaxNode& site;
  const BuiltinModule& module;
  /// One for each parameter.
  std::span<const Value> arguments;
  /// What file names are relative to.
  const std::filesystem::path& directory;
  /// Receives the arguments of the node.
  ArgumentPacker& packer = machine.node_arguments;
};

struct BuiltinModule {
  enum class Kind : std::uint8_t {
    kOperator,
    kLeaf,              ///< It warns about children, and skips them.
    kIgnoresArguments,  ///< It does not even evaluate them.
  };

  std::string_view name;
  NodeType type;
  Kind kind;
  void (*add_arguments)(const ModuleCall&);
  std::vector<std::string_view> parameters;
  /// How many of the parameters may be given by position.
  std::size_t positional_count = 0;
  /// `Dialect::kAuto` stands for both.
  Dialect dialect = Dialect::kAuto;
  std::vector<Symbol> parameter_symbols;
};

/// Null if there is none.
const BuiltinModule* find_builtin_module(Symbol name, Dialect dialect);

/// Copies a list of exactly as many numbers as `numbers` holds. On failure, the numbers before the first other element
/// have been copied.
bool read_numbers(Value list, std::span<double> numbers);
/// Reads two or three finite numbers. On failure, `vector` is unchanged.
bool read_finite_vector(Value list, std::array<double, 3>& vector);

// One table for each source file.
std::vector<BuiltinModule> create_primitive_modules();
std::vector<BuiltinModule> create_transform_modules();
std::vector<BuiltinModule> create_operator_modules();
std::vector<BuiltinModule> create_file_modules();
std::vector<BuiltinModule> create_text_modules();

/// For an extrusion of a DXF file: adds `file`, `layer`, `origin`, and `scale` if it applies to the drawing.
void add_extruded_file_arguments(const ModuleCall& call, bool has_drawing_scale);

}  // namespace kerf::scad
