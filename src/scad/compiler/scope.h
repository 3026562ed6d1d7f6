// Compile-time scopes. They outlive their compilation, since a function's body is compiled at its first call.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "scad/compiler/code.h"

namespace kerf::scad {

struct Callable;
struct FileUnit;

struct Variable {
  enum class State : std::uint8_t {
    kPending,     ///< Its assignment comes after the code that is being compiled.
    kAssigned,    ///< Its assignment comes before that code, but perhaps not before a call of a nested function.
    kAlwaysSet,   ///< A parameter or a loop variable.
    kMayBeUnset,  ///< Only the update of a C-style `for` assigns it.
  };

  std::uint32_t slot = 0;
  State state = State::kPending;
};

struct Scope {
  enum class Kind : std::uint8_t { kNested, kFunction, kModule, kFile };

  Variable& declare_variable(Symbol name, Variable::State state) {
    Variable& variable = variables[name];
    if (variable.slot == 0) variable = {allocate_slot(), state};
    return variable;
  }

  std::uint32_t allocate_slot() {
    layout->slot_count = std::max(layout->slot_count, layout->next_slot + 1);
    return layout->next_slot++;
  }

  /// Lets later scopes reuse this one's slots.
  void release_slots() const { layout->next_slot = first_slot; }

  std::uint32_t count_hops_to(const Scope& outer) const { return layout->depth - outer.layout->depth; }
  ScopeEntry get_entry() const { return {layout != parent->layout ? layout : nullptr}; }

  Kind kind = Kind::kNested;
  Scope* parent = nullptr;
  FileUnit* unit = nullptr;
  FrameLayout* layout = nullptr;
  std::uint32_t first_slot = 1;
  /// The innermost function or module, if any.
  Callable* callable = nullptr;
  SymbolMap<Variable> variables;
  SymbolMap<const SyntaxNode*> functions;
  SymbolMap<const SyntaxNode*> modules;
};

/// A function or module with its compiled body.
struct Callable : CallableSyntax {
  /// A module's frame begins with a pointer to its `ChildBlock` and with `$children`.
  static constexpr std::uint32_t kChildBlockSlot = 1;
  static constexpr std::uint32_t kChildCountSlot = 2;

  struct Parameter {
    Symbol name;
    Target target;
    /// To be evaluated in the frame of the definition.
    Operand default_value;
  };

  bool is_module() const { return syntax->kind == SyntaxKind::kModuleDefinition; }

  // The members that each call reads come first.
  Operand body;
  /// The slots that the caller fills: the link and the parameters.
  std::uint32_t argument_slot_count = 0;
  std::uint32_t slot_count = 0;
  bool needs_heap_frame = false;
  bool has_tail_calls = false;
  bool is_memoizable = false;
  bool is_compiled = false;
  MemoPolicy memo_policy;

  Scope* definition_scope = nullptr;
  std::vector<Parameter> parameters;
  /// A named argument that is not a parameter becomes a variable of the callee. Each set of such names has its own
  /// compiled variant.
  std::vector<Symbol> undeclared_names;
  std::vector<Callable*> variants;
};

/// The main file or a used file, with its includes.
struct FileUnit {
  static constexpr std::size_t kMaxInstanceCount = 8;

  Scope* scope = nullptr;
  std::vector<const SyntaxNode*> statements;
  /// The last `use` comes first.
  std::vector<const ParsedFile*> used_files;
  /// What file names in its statements are relative to.
  std::filesystem::path directory;
  /// Compiled when the file is first entered.
  const Block* block = nullptr;
  /// For the main file, whose top level runs once: its frame.
  const Value* unique_frame = nullptr;
  /// For a used file: cached results of its assignments, each a list of the frame and its dependencies.
  std::span<Value> instances;
  /// Its top-level `$` variables.
  std::vector<Target> special_targets;
};

/// A variable that a name may refer to. A name that is not yet assigned resolves to an enclosing scope, and for a read
/// inside a function that depends on when the function is called.
struct Candidate {
  const Scope* scope;
  std::uint32_t hop_count;
  std::uint32_t slot;
  /// Whether the slot is never unset when it is read.
  bool is_certain;
  bool is_global;
  /// For a global variable of the main file that has its value already.
  const Value* constant;
};

/// Calls `visit` for each candidate, the innermost first, while it returns true.
template <class Visitor>
void for_each_candidate(const Scope& scope, Symbol name, Visitor visit) {
  using enum Variable::State;
  bool is_in_function = false;
  bool is_in_module = false;
  for (const Scope* outer = &scope; outer != nullptr; outer = outer->parent) {
    // A module runs only after all assignments of the enclosing scopes.
    const bool is_deferred = is_in_function && !is_in_module;
    if (const Variable* variable = outer->variables.find(name); variable != nullptr && variable->state != kPending) {
      const bool is_global = outer->kind == Scope::Kind::kFile;
      const Value* frame = is_global ? outer->unit->unique_frame : nullptr;
      const bool is_certain = variable->state == kAlwaysSet || (variable->state == kAssigned && !is_deferred);
      const Value* constant = frame != nullptr && !frame[variable->slot].is_unset() ? &frame[variable->slot] : nullptr;
      if (!visit(Candidate{outer, scope.count_hops_to(*outer), variable->slot, is_certain, is_global, constant}))
        return;
    }
    is_in_function |= outer->kind == Scope::Kind::kFunction;
    is_in_module |= outer->kind == Scope::Kind::kModule;
  }
}

}  // namespace kerf::scad
