// Blocks, and the statements that only control the flow.
#include "scad/compiler/compiler.h"
#include "scad/compiler/operator_code.h"

namespace kerf::scad {
namespace {

class BlockCode final : public Generator {
 public:
  explicit BlockCode(const Block& block) : block_(block) {}

  void generate(Machine& machine, Value* frame) const override {
    const std::size_t binding_count = machine.specials.get_binding_count();
    block_.run_statements(machine, block_.enter(machine, frame));
    machine.specials.unbind_to(binding_count);
  }

 private:
  const Block& block_;
};

/// Makes one node of the nodes that its body generates.
class GroupCode final : public Generator {
 public:
  GroupCode(const SyntaxNode& site, Operand body, NodeType type = NodeType::kGroup, bool is_dropped_if_empty = false)
      : site_(site), body_(body), type_(type), is_dropped_if_empty_(is_dropped_if_empty) {}

  void generate(Machine& machine, Value* frame) const override {
    machine.push_call(site_);
    const std::size_t first_child = machine.graph.get_pending_nodes().size();
    body_.generate(machine, frame);
    if (!is_dropped_if_empty_ || machine.graph.get_pending_nodes().size() > first_child)
      machine.graph.add_node(type_, site_, first_child);
    machine.pop_call();
  }

 private:
  const SyntaxNode& site_;
  Operand body_;
  NodeType type_;
  bool is_dropped_if_empty_;
};

class DeprecationCode final : public Generator {
 public:
  DeprecationCode(const SyntaxNode& site, std::string_view text, Operand statement)
      : site_(site), text_(text), statement_(statement) {}

  void generate(Machine& machine, Value* frame) const override {
    machine.warn_deprecated(site_.location, text_);
    statement_.generate(machine, frame);
  }

 private:
  const SyntaxNode& site_;
  std::string_view text_;
  Operand statement_;
};

/// The statement's name is no user module's.
std::optional<Operand> compile_control_statement(Compiler& compiler, const SyntaxNode& syntax, Scope& scope) {
  const std::string_view name = syntax.name.get_text();
  const auto compile_body = [&](Scope& inner) { return compiler.compile_nested_block(syntax.find_child(1), inner); };
  if (name == "children" || name == "child") {
    const Operand statement = compiler.compile_children(syntax, scope, name == "child");
    if (name == "children") return statement;
    return compiler.create<DeprecationCode>(
        syntax, "child() will be removed in future releases. Use children() instead.", statement);
  }
  if (name == "assert" || name == "echo") {
    const Operand body = name == "echo" ? compiler.compile_echo(syntax, scope, compile_body)
                                        : compiler.compile_assert(syntax, scope, compile_body);
    return compiler.create<GroupCode>(syntax, body, NodeType::kGroup, true);
  }
  if (name == "for" || name == "intersection_for") {
    const SyntaxNode* variable = syntax.get_child(0).first_child;
    const Operand body =
        variable != nullptr ? compiler.compile_for(syntax, variable, scope, compile_body) : &kEmptyGenerator;
    return compiler.create<GroupCode>(syntax, body, name == "for" ? NodeType::kGroup : NodeType::kIntersection);
  }
  if (name == "let" || name == "assign") {
    const Operand statement =
        compiler.create<GroupCode>(syntax, compiler.compile_let(syntax, scope, compile_body, name == "assign"));
    if (name == "let") return statement;
    return compiler.create<DeprecationCode>(
        syntax, "The assign() module will be removed in future releases. Use a regular assignment instead.", statement);
  }
  return std::nullopt;
}

}  // namespace

void Compiler::declare_definitions(std::span<const SyntaxNode* const> statements, Scope& scope) {
  for (const SyntaxNode* statement : statements) {
    if (statement->kind == SyntaxKind::kFunctionDefinition) scope.functions[statement->name] = statement;
    if (statement->kind == SyntaxKind::kModuleDefinition) scope.modules[statement->name] = statement;
  }
}

Block* Compiler::compile_block(std::span<const SyntaxNode* const> statements, Scope& scope, bool is_library) {
  // A repeated assignment puts the last expression at the first position.
  SymbolMap<const SyntaxNode*> last_assignments;
  std::size_t statement_count = 0;
  for (const SyntaxNode* statement : statements) {
    if (statement->kind == SyntaxKind::kAssignment) last_assignments[statement->name] = statement;
    statement_count += statement->is_instantiation() && !is_library ? 1 : 0;
  }
  const auto& entries = last_assignments.get_entries();
  const std::span<Binding> assignments = arena.create_array<Binding>(entries.size());
  const std::span<const SyntaxNode*> sites = arena.create_array<const SyntaxNode*>(entries.size());
  const std::span<Operand> instantiations = arena.create_array<Operand>(statement_count);
  auto* block =
      create<Block>(scope.parent != nullptr ? scope.get_entry() : ScopeEntry(), assignments, sites, instantiations);
  for (std::size_t index = 0; index < entries.size(); ++index) {
    assignments[index].target = declare_target(scope, entries[index].first, Variable::State::kPending);
    block->assigns_specials |= entries[index].first.is_special();
  }
  const bool is_module_body = scope.parent != nullptr && scope.parent->kind == Scope::Kind::kModule;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const auto [name, site] = entries[index];
    sites[index] = site;
    assignments[index].value = compile_expression(site->get_child(0), scope);
    if (is_module_body && !site->has_flag(SyntaxNode::kIsNotLiteral) && scope.parent->variables.find(name) != nullptr) {
      const std::string text =
          std::format("Module {}: Parameter {} is overwritten with a literal", scope.callable->syntax->name, name);
      assignments[index].value = create_warning(*site, text, assignments[index].value);
    }
    scope.variables.find(name)->state = Variable::State::kAssigned;
  }
  auto instantiation = instantiations.begin();
  for (const SyntaxNode* statement : statements) {
    if (statement->is_instantiation() && !is_library) *instantiation++ = compile_statement(*statement, scope);
  }
  return block;
}

Operand Compiler::compile_nested_block(const SyntaxNode* block, Scope& scope) {
  if (block == nullptr || block->first_child == nullptr) return &kEmptyGenerator;
  const SyntaxNode& first = *block->first_child;
  if (first.next_sibling == nullptr && first.is_instantiation() && scope.kind != Scope::Kind::kModule)
    return compile_statement(first, scope);
  const std::vector<const SyntaxNode*> statements = machine.program.expand_includes(*block);
  Scope& inner = open_scope(scope, *block);
  declare_definitions(statements, inner);
  const Operand code = create<BlockCode>(*compile_block(statements, inner));
  inner.release_slots();
  return code;
}

Operand Compiler::compile_statement(const SyntaxNode& syntax, Scope& scope) {
  machine.safepoint.poll_at(syntax.location);
  if (syntax.kind == SyntaxKind::kIfStatement) {
    const auto compile_branch = [&](std::size_t index) -> Operand {
      if (syntax.find_child(index) == nullptr) return &kEmptyGenerator;
      return create<GroupCode>(syntax, compile_nested_block(syntax.find_child(index), scope));
    };
    return create<ConditionalCode>(compile_expression(syntax.get_child(0), scope), compile_branch(1),
                                   compile_branch(2));
  }
  for (Scope* owner = &scope; owner != nullptr; owner = owner->parent) {
    if (const SyntaxNode* const* definition = owner->modules.find(syntax.name)) {
      return compile_user_module_call(syntax, scope,
                                      {&get_callable(**definition, *owner), scope.count_hops_to(*owner)});
    }
  }
  if (const Definition used = find_used_definition(*scope.unit, &Scope::modules, syntax.name);
      used.callable != nullptr) {
    return compile_user_module_call(syntax, scope, used);
  }
  if (const std::optional<Operand> code = compile_builtin_module_call(syntax, scope)) return *code;
  if (const std::optional<Operand> code = compile_control_statement(*this, syntax, scope)) return *code;
  return create_warning(syntax, std::format("Ignoring unknown module '{}'", syntax.name), &kEmptyGenerator);
}

}  // namespace kerf::scad
