#include "scad/compiler/compiler.h"

#include <algorithm>

namespace kerf::scad {
namespace {

class WarningCode final : public Code {
 public:
  WarningCode(const SyntaxNode& site, std::string_view text, Operand result)
      : site_(site), text_(text), result_(result) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    machine.warn(site_, "{}", text_);
    return result_.evaluate(machine, frame);
  }
  void generate(Machine& machine, Value* frame) const override {
    machine.warn(site_, "{}", text_);
    result_.generate(machine, frame);
  }

 private:
  const SyntaxNode& site_;
  std::string_view text_;
  Operand result_;
};

/// Evaluates an expression in a new frame below the current one.
class OwnFrameCode final : public Code {
 public:
  OwnFrameCode(std::uint32_t slot_count, bool is_on_heap, Operand body)
      : slot_count_(slot_count), is_on_heap_(is_on_heap), body_(body) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    if (is_on_heap_) return body_.evaluate(machine, machine.create_heap_frame(slot_count_, Machine::make_link(frame)));
    Value* own_frame = machine.push_frame(slot_count_);
    own_frame[0] = Machine::make_link(frame);
    const Value result = body_.evaluate(machine, own_frame);
    machine.frame_top = own_frame;
    return result;
  }

 private:
  std::uint32_t slot_count_;
  bool is_on_heap_;
  Operand body_;
};

}  // namespace

Operand Compiler::create_warning(const SyntaxNode& site, std::string_view text, Operand result) {
  return create<WarningCode>(site, arena.copy_text(text), result);
}

Scope& Compiler::create_scope(Scope::Kind kind, Scope* parent, bool has_own_frame) {
  Scope& scope = scopes_.emplace_back();
  scope.kind = kind;
  scope.parent = parent;
  if (parent != nullptr) {
    scope.unit = parent->unit;
    scope.callable = parent->callable;
  }
  scope.layout =
      has_own_frame ? create<FrameLayout>(parent != nullptr ? parent->layout->depth + 1 : 0) : parent->layout;
  scope.first_slot = scope.layout->next_slot;
  return scope;
}

Scope& Compiler::open_scope(Scope& parent, const SyntaxNode& syntax) {
  return create_scope(Scope::Kind::kNested, &parent, syntax.has_flag(SyntaxNode::kHasFunctionLiteral));
}

Target Compiler::declare_target(Scope& scope, Symbol name, Variable::State state) {
  return {scope.declare_variable(name, state).slot, name.is_special() ? &machine.specials.get_cell(name) : nullptr};
}

FileUnit& Compiler::create_unit(const ParsedFile& file, const ParsedFile* overrides) {
  const Program& program = machine.program;
  FileUnit& unit = units_.emplace_back();
  unit.scope = &create_scope(Scope::Kind::kFile, nullptr, true);
  unit.scope->unit = &unit;
  unit.directory = std::filesystem::path(file.file.get_text()).parent_path();
  unit.statements = program.expand_includes(*file.root);
  for (const ParsedFile* suffix : {program.definitions.get(), overrides}) {
    if (suffix != nullptr)
      std::ranges::copy(program.expand_includes(*suffix->root), std::back_inserter(unit.statements));
  }
  declare_definitions(unit.statements, *unit.scope);
  for (const SyntaxNode* statement : unit.statements) {
    if (statement->kind != SyntaxKind::kUse) continue;
    if (const auto target = program.directive_targets.find(statement); target != program.directive_targets.end()) {
      std::erase(unit.used_files, target->second);
      unit.used_files.insert(unit.used_files.begin(), target->second);
    }
  }
  return unit;
}

FileUnit& Compiler::get_used_unit(const ParsedFile& file) {
  FileUnit*& unit = used_units_[&file];
  if (unit == nullptr) unit = &create_unit(file);
  return *unit;
}

Compiler::Definition Compiler::find_used_definition(FileUnit& unit, SymbolMap<const SyntaxNode*> Scope::* table,
                                                    Symbol name) {
  for (const ParsedFile* file : unit.used_files) {
    FileUnit& library = get_used_unit(*file);
    if (const SyntaxNode* const* definition = (library.scope->*table).find(name)) {
      return {&get_callable(**definition, *library.scope), 0, &library};
    }
  }
  return {};
}

Callable& Compiler::get_callable(const SyntaxNode& definition, Scope& scope) {
  Callable*& callable = callables_by_definition_[{&definition, &scope}];
  if (callable == nullptr) {
    callable = &callables_.emplace_back();
    callable->syntax = &definition;
    callable->definition_scope = &scope;
  }
  return *callable;
}

/// A default value sees the scope of the definition, and none of the parameters.
Operand Compiler::compile_default_value(const SyntaxNode& syntax, Scope& definition_scope) {
  if (!syntax.has_flag(SyntaxNode::kIsNotLiteral) || syntax.kind == SyntaxKind::kVariable) {
    return compile_expression(syntax, create_scope(Scope::Kind::kFunction, &definition_scope, false));
  }
  Scope& scope = create_scope(Scope::Kind::kFunction, &definition_scope, true);
  const Operand value = compile_expression(syntax, scope);
  if (value.is_constant()) return value;
  return create<OwnFrameCode>(scope.layout->slot_count, syntax.has_flag(SyntaxNode::kHasFunctionLiteral), value);
}

Callable& Compiler::compile_callable(Callable& callable, const std::vector<Symbol>& undeclared_names) {
  if (undeclared_names != callable.undeclared_names) {
    const auto existing = std::ranges::find(callable.variants, undeclared_names, &Callable::undeclared_names);
    if (existing != callable.variants.end()) return **existing;
    Callable& variant = *callable.variants.emplace_back(&callables_.emplace_back());
    variant.syntax = callable.syntax;
    variant.definition_scope = callable.definition_scope;
    variant.undeclared_names = undeclared_names;
    return compile_callable(variant, undeclared_names);
  }
  if (std::exchange(callable.is_compiled, true)) return callable;

  Scope& scope = create_scope(callable.is_module() ? Scope::Kind::kModule : Scope::Kind::kFunction,
                              callable.definition_scope, true);
  scope.callable = &callable;
  if (callable.is_module()) {
    static const Symbol kChildCountName("$children");
    scope.allocate_slot();
    scope.declare_variable(kChildCountName, Variable::State::kAlwaysSet);
  }
  for (const SyntaxNode& parameter : callable.syntax->get_child(0)) {
    const bool has_default = parameter.kind == SyntaxKind::kAssignment;
    callable.parameters.push_back(
        {parameter.name, declare_target(scope, parameter.name, Variable::State::kAlwaysSet),
         has_default ? compile_default_value(parameter.get_child(0), *scope.parent) : Operand()});
  }
  for (const Symbol name : undeclared_names) {
    callable.parameters.push_back({name, declare_target(scope, name, Variable::State::kAlwaysSet)});
  }
  callable.argument_slot_count = scope.layout->next_slot;
  const SyntaxNode& body = callable.syntax->get_child(1);
  callable.body =
      callable.is_module() ? compile_nested_block(&body, scope) : compile_expression(body, scope, Position::kTail);
  callable.slot_count = scope.layout->slot_count;
  callable.needs_heap_frame = body.has_flag(SyntaxNode::kHasFunctionLiteral);
  callable.is_memoizable = machine.options.memoizes && scope.parent->kind == Scope::Kind::kFile;
  return callable;
}

void bind_library_specials(Machine& machine, const FileUnit& unit, Value link) {
  if (machine.is_development_dialect) return;
  for (const Target& target : unit.special_targets)
    machine.specials.bind(*target.cell, Machine::follow_link(link)[target.slot]);
}

Value enter_library(Compiler& compiler, FileUnit& unit) {
  Machine& machine = compiler.machine;
  if (unit.block == nullptr) {
    unit.block = compiler.compile_block(unit.statements, *unit.scope, true);
    unit.instances = machine.heap.pin(machine.heap.create_filled_list(FileUnit::kMaxInstanceCount))->get_elements();
    for (const Binding& assignment : unit.block->assignments) {
      if (assignment.target.cell != nullptr) unit.special_targets.push_back(assignment.target);
    }
  }
  const auto cached = std::ranges::find_if(unit.instances, [&](Value instance) {
    return instance.is_list() && DependencyRecorder::check_dependencies(machine, instance.get_elements().subspan(1));
  });
  Value link;
  if (cached != unit.instances.end()) {
    link = cached->get_elements()[0];
  } else {
    const std::size_t scratch_start = machine.scratch.get_size();
    const std::size_t binding_count = machine.specials.get_binding_count();
    DependencyRecorder recorder(machine);
    link =
        Machine::make_link(unit.block->enter(machine, machine.create_heap_frame(unit.scope->layout->slot_count, {})));
    machine.specials.unbind_to(binding_count);
    machine.scratch.push(link);
    if (recorder.finish() && machine.options.memoizes) {
      std::shift_right(unit.instances.begin(), unit.instances.end(), 1);
      unit.instances[0] = machine.scratch.pop_list(scratch_start);
    }
    machine.scratch.truncate(scratch_start);
  }
  bind_library_specials(machine, unit, link);
  return link;
}

}  // namespace kerf::scad
