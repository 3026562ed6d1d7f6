#pragma once

#include <deque>
#include <map>
#include <ranges>

#include "scad/compiler/scope.h"

namespace kerf::scad {

/// Whether an expression's value is the result of the function that contains it.
enum class Position : bool { kInner, kTail };

/// Compiles the code of one evaluation on demand, and owns it. Each group of members has its own source file.
class Compiler {
 public:
  explicit Compiler(Machine& evaluation_machine) : machine(evaluation_machine) {}

  template <class T, class... Arguments>
  T* create(Arguments&&... arguments) {
    return arena.create<T>(std::forward<Arguments>(arguments)...);
  }
  Operand create_constant(Value value) { return Operand::from_constant(machine.heap.pin(value)); }
  /// Code that warns, and then evaluates `result`.
  Operand create_warning(const SyntaxNode& site, std::string_view text, Operand result = {});
  Operand add_warnings(const SyntaxNode& site, std::span<const std::string> texts, Operand result) {
    for (const std::string& text : texts | std::views::reverse) result = create_warning(site, text, result);
    return result;
  }

  // compiler.cpp: scopes, files and callables

  /// Opens a scope inside `parent`. If `syntax` contains a function literal, the scope has a heap frame of its own.
  Scope& open_scope(Scope& parent, const SyntaxNode& syntax);
  Scope& create_scope(Scope::Kind kind, Scope* parent, bool has_own_frame);
  Target declare_target(Scope& scope, Symbol name, Variable::State state);
  /// The program's definitions, and then the statements of `overrides`, come after the file's own.
  FileUnit& create_unit(const ParsedFile& file, const ParsedFile* overrides = nullptr);
  FileUnit& get_used_unit(const ParsedFile& file);
  /// The callable of a definition or literal in `scope`. Its body may not be compiled yet.
  Callable& get_callable(const SyntaxNode& definition, Scope& scope);
  /// Compiles `callable`, or its variant with these undeclared arguments.
  Callable& compile_callable(Callable& callable, const std::vector<Symbol>& undeclared_names);

  struct Definition {
    Callable* callable = nullptr;
    std::uint32_t hop_count = 0;
    /// Set if the definition is in a used file.
    FileUnit* library = nullptr;
  };
  /// Searches the files that `unit` uses, in `&Scope::functions` or `&Scope::modules`.
  Definition find_used_definition(FileUnit& unit, SymbolMap<const SyntaxNode*> Scope::* table, Symbol name);

  // expressions.cpp

  Operand compile_expression(const SyntaxNode& syntax, Scope& scope, Position position = Position::kInner);
  /// With `is_optional`, an unknown name gives `undef` without a warning.
  Operand compile_variable(const SyntaxNode& syntax, Scope& scope, bool is_optional = false);
  /// The value of each argument, in source order.
  std::span<const Operand> compile_arguments(const SyntaxNode& arguments, Scope& scope);

  // control_flow.cpp: what expressions, generators and statements share. `compile_body` gets the inner scope.

  using BodyCompiler = std::function<Operand(Scope&)>;
  /// With `is_parallel`, no value sees the other variables.
  Operand compile_let(const SyntaxNode& syntax, Scope& scope, const BodyCompiler& compile_body,
                      bool is_parallel = false);
  /// Nests one loop for `variable` and for each argument after it.
  Operand compile_for(const SyntaxNode& syntax, const SyntaxNode* variable, Scope& scope,
                      const BodyCompiler& compile_body);
  Operand compile_c_style_for(const SyntaxNode& syntax, Scope& scope);
  Operand compile_each(const SyntaxNode& syntax, Scope& scope);
  Operand compile_assert(const SyntaxNode& syntax, Scope& scope, const BodyCompiler& compile_body);
  Operand compile_echo(const SyntaxNode& syntax, Scope& scope, const BodyCompiler& compile_body);

  // function_calls.cpp

  Operand compile_call(const SyntaxNode& syntax, Scope& scope, Position position);

  // statements.cpp

  /// Declares the definitions among `statements` in `scope`.
  static void declare_definitions(std::span<const SyntaxNode* const> statements, Scope& scope);
  /// Compiles the assignments and, unless `is_library`, the other statements.
  Block* compile_block(std::span<const SyntaxNode* const> statements, Scope& scope, bool is_library = false);
  /// Compiles a kBlock, which may be null, as code that enters a new scope and runs its statements.
  Operand compile_nested_block(const SyntaxNode* block, Scope& scope);
  Operand compile_statement(const SyntaxNode& syntax, Scope& scope);

  // module_calls.cpp

  Operand compile_user_module_call(const SyntaxNode& syntax, Scope& scope, const Definition& definition);
  /// Nothing if no built-in module has that name.
  std::optional<Operand> compile_builtin_module_call(const SyntaxNode& syntax, Scope& scope);
  Operand compile_children(const SyntaxNode& syntax, Scope& scope, bool is_deprecated_child);

  Machine& machine;
  Arena arena;
  /// Of the expression being compiled.
  std::size_t nesting_depth = 0;

 private:
  Operand compile_default_value(const SyntaxNode& syntax, Scope& definition_scope);

  std::deque<Scope> scopes_;
  std::deque<Callable> callables_;
  std::deque<FileUnit> units_;
  std::map<const ParsedFile*, FileUnit*> used_units_;
  std::map<std::pair<const SyntaxNode*, const Scope*>, Callable*> callables_by_definition_;
};

/// Runs the top-level assignments of a used file, or reuses a run that read equal `$` variables. Returns a link to
/// their frame. In the 2021 dialect it also binds the file's `$` variables, which the caller must undo.
Value enter_library(Compiler& compiler, FileUnit& unit);
void bind_library_specials(Machine& machine, const FileUnit& unit, Value link);

}  // namespace kerf::scad
