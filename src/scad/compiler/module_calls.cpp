// Calls of user modules and built-in modules, and `children()`.
#include "scad/builtins/modules.h"
#include "scad/compiler/call_plan.h"
#include "scad/runtime/operators.h"
#include "scad/runtime/value_text.h"

namespace kerf::scad {
namespace {

constexpr std::uint32_t kMaxChildRangeElementCount = 9'999;

/// The children of a module call, as its `children()` statements see them. It lives on the caller's native stack.
struct ChildBlock {
  const Block* block;
  /// In 2021.01, the block's own frame: its assignments have run. Otherwise that of the call.
  Value* frame;
};

constexpr Block kEmptyBlock;

/// Compiles the children of a call in a new scope, which is returned with its slots still reserved.
std::pair<const Block*, Scope*> compile_child_block(Compiler& compiler, const SyntaxNode& call, Scope& scope) {
  const SyntaxNode* block = call.find_child(1);
  if (block == nullptr || block->first_child == nullptr) return {&kEmptyBlock, nullptr};
  const std::vector<const SyntaxNode*> statements = compiler.machine.program.expand_includes(*block);
  Scope& inner = compiler.open_scope(scope, call);
  Compiler::declare_definitions(statements, inner);
  return {compiler.compile_block(statements, inner), &inner};
}

class UserModuleCallCode final : public Generator {
 public:
  UserModuleCallCode(Compiler& compiler, const CallSite& site, const Compiler::Definition& definition,
                     const Block& children)
      : compiler_(compiler), site_(site), definition_(definition), children_(children) {}

  void generate(Machine& machine, Value* frame) const override {
    machine.push_call(site_.syntax);
    const std::size_t binding_count = machine.specials.get_binding_count();
    const Value link = definition_.library != nullptr
                           ? enter_library(compiler_, *definition_.library)
                           : Machine::make_link(get_outer_frame(frame, definition_.hop_count));
    // After `enter_library`, which declares the variables that the callee refers to.
    if (plan_ == nullptr) plan_ = create_call_plan(compiler_, site_, *definition_.callable, false);
    ChildBlock children{&children_, frame};
    if (!machine.is_development_dialect) {
      children.frame = children_.enter(machine, frame);
      if (children_.assigns_specials && definition_.library != nullptr)
        bind_library_specials(machine, *definition_.library, link);
    }
    Value* callee_frame = plan_->push_frame(machine, children.frame, link);
    const bool has_children = !children_.statements.empty();
    callee_frame[Callable::kChildBlockSlot] = Value::from_pointer(has_children ? &children : nullptr);
    callee_frame[Callable::kChildCountSlot] = Value::from_size(children_.statements.size());

    const std::size_t first_child = machine.graph.get_pending_nodes().size();
    if (!has_children && plan_->callee->is_memoizable && plan_->callee->memo_policy.should_memoize()) {
      run_memoized_body(machine, callee_frame);
    } else {
      run_body(machine, callee_frame);
    }
    machine.graph.add_node(NodeType::kGroup, site_.syntax, first_child);
    machine.frame_top = callee_frame;
    machine.specials.unbind_to(binding_count);
    machine.pop_call();
  }

 private:
  void run_body(Machine& machine, Value* frame) const {
    machine.push_module(site_.syntax.name);
    plan_->callee->body.generate(machine, prepare_body_frame(machine, *plan_->callee, frame));
    machine.pop_module();
  }

  /// The memoized result is a list of node ids.
  [[gnu::noinline]] void run_memoized_body(Machine& machine, Value* frame) const {
    Callable& callee = *plan_->callee;
    std::vector<NodeId>& nodes = machine.graph.get_pending_nodes();
    MemoizedCall call(machine, callee.memo_policy, &callee, frame[0]);
    if (const std::optional<Value> ids = call.find_result({frame + 1, callee.argument_slot_count - 1})) {
      for (const Value id : ids->get_elements()) nodes.push_back(static_cast<NodeId>(id.get_number()));
      return;
    }
    const std::size_t first_node = nodes.size();
    run_body(machine, frame);
    const Value ids = machine.heap.allocate_uninitialized(Value::Tag::kList, nodes.size() - first_node);
    std::ranges::transform(std::span(nodes).subspan(first_node), ids.get_elements().begin(), Value::from_size);
    call.store_result(ids);
  }

  Compiler& compiler_;
  CallSite site_;
  Compiler::Definition definition_;
  const Block& children_;
  mutable const CallPlan* plan_ = nullptr;
};

class BuiltinModuleCallCode final : public Generator {
 public:
  BuiltinModuleCallCode(const BuiltinModule& module, const CallPlan& plan, const Block& children, const FileUnit& unit)
      : module_(module), plan_(plan), children_(children), unit_(unit) {}

  void generate(Machine& machine, Value* frame) const override {
    machine.push_call(*plan_.site);
    const std::size_t binding_count = machine.specials.get_binding_count();
    Value* arguments = plan_.push_frame(machine, frame, {});
    // In 2021.01 the module sees the `$` variables that its block assigns, unless its arguments set them too.
    Value* child_frame = machine.is_development_dialect ? nullptr : children_.enter(machine, frame);
    if (children_.assigns_specials && !machine.is_development_dialect) {
      for (const CallPlan::Step& step : plan_.steps)
        step.target.assign(machine, arguments, arguments[step.target.slot]);
    }
    module_.add_arguments({machine, *plan_.site, module_, {arguments + 1, module_.parameters.size()}, unit_.directory});
    const ArgumentList& node_arguments = machine.graph.intern_arguments(machine.node_arguments.take_words());
    if (child_frame == nullptr) child_frame = children_.enter(machine, frame);
    const std::size_t first_child = machine.graph.get_pending_nodes().size();
    children_.run_statements(machine, child_frame);
    machine.graph.add_node(module_.type, *plan_.site, first_child, node_arguments);
    machine.frame_top = arguments;
    machine.specials.unbind_to(binding_count);
    machine.pop_call();
  }

 private:
  const BuiltinModule& module_;
  const CallPlan& plan_;
  const Block& children_;
  const FileUnit& unit_;
};

class ChildrenCode final : public Generator {
 public:
  /// `plan` has the index as its one parameter.
  ChildrenCode(const CallPlan& plan, bool has_index, std::uint32_t hop_count)
      : plan_(plan), has_index_(has_index), hop_count_(hop_count) {}

  void generate(Machine& machine, Value* frame) const override {
    machine.push_call(*plan_.site);
    const std::size_t binding_count = machine.specials.get_binding_count();
    Value* arguments = plan_.push_frame(machine, frame, {});
    const auto* given = get_outer_frame(frame, hop_count_)[Callable::kChildBlockSlot].get_pointer<const ChildBlock>();
    ChildBlock children = given != nullptr ? *given : ChildBlock{&kEmptyBlock, frame};
    if (machine.is_development_dialect) children.frame = children.block->enter(machine, children.frame);
    const std::size_t first_child = machine.graph.get_pending_nodes().size();
    if (!has_index_) children.block->run_statements(machine, children.frame);
    if (!has_index_ || run_selected_children(machine, children, arguments[1]))
      machine.graph.add_node(NodeType::kGroup, *plan_.site, first_child);
    machine.frame_top = arguments;
    machine.specials.unbind_to(binding_count);
    machine.pop_call();
  }

 private:
  /// Returns whether the children form a group. In 2021.01, one that a number selects does not.
  [[gnu::noinline]] bool run_selected_children(Machine& machine, const ChildBlock& children, Value selection) const {
    const auto run_child = [&](Value index) {
      const std::span<const Operand> statements = children.block->statements;
      machine.count_step();
      if (!index.is_number()) {
        machine.warn(*plan_.site, "Bad parameter type ({}) for children, only accept: empty, number, vector, range",
                     index);
      } else if (index.get_number() > -1 && index.get_number() < static_cast<double>(statements.size()) &&
                 !statements.empty()) {
        statements[static_cast<std::size_t>(index.get_number())].generate(machine, children.frame);
        return true;
      } else {
        machine.warn(*plan_.site, "Children index ({}) out of bounds ({} children)", index, statements.size());
      }
      return false;
    };
    if (selection.is_list()) {
      std::ranges::for_each(selection.get_elements(), run_child);
    } else if (selection.is_range()) {
      const std::uint32_t count = count_range_elements(selection.get_range());
      if (count > kMaxChildRangeElementCount) {
        machine.warn(*plan_.site, "Bad range parameter for children: too many elements ({})", count);
        return false;
      }
      for_each_in_range(selection.get_range(), count, [&](double index) { run_child(Value(index)); });
    } else {
      return run_child(selection) && machine.is_development_dialect;
    }
    return true;
  }

  const CallPlan& plan_;
  bool has_index_;
  std::uint32_t hop_count_;
};

}  // namespace

Operand Compiler::compile_user_module_call(const SyntaxNode& syntax, Scope& scope, const Definition& definition) {
  const auto [children, child_scope] = compile_child_block(*this, syntax, scope);
  // In 2021.01 the arguments see the variables of the child block.
  Scope& argument_scope = child_scope != nullptr && !machine.is_development_dialect ? *child_scope : scope;
  const CallSite site{syntax, syntax.get_child(0), compile_arguments(syntax.get_child(0), argument_scope)};
  if (child_scope != nullptr) child_scope->release_slots();
  return create<UserModuleCallCode>(*this, site, definition, *children);
}

std::optional<Operand> Compiler::compile_builtin_module_call(const SyntaxNode& syntax, Scope& scope) {
  const BuiltinModule* module = find_builtin_module(syntax.name, machine.program.dialect);
  if (module == nullptr) return std::nullopt;
  static constexpr SyntaxNode kNoArguments{.kind = SyntaxKind::kArguments};
  const SyntaxNode& arguments =
      module->kind == BuiltinModule::Kind::kIgnoresArguments ? kNoArguments : syntax.get_child(0);
  const CallSite site{syntax, arguments, compile_arguments(arguments, scope)};
  const CallPlan& plan = *create_builtin_call_plan(*this, site, module->parameter_symbols, module->positional_count);
  if (module->kind == BuiltinModule::Kind::kLeaf) {
    const Operand code = create<BuiltinModuleCallCode>(*module, plan, kEmptyBlock, *scope.unit);
    if (syntax.find_child(1) == nullptr || syntax.get_child(1).first_child == nullptr) return code;
    return create_warning(syntax, std::format("module {}() does not support child modules", syntax.name), code);
  }
  const auto [children, child_scope] = compile_child_block(*this, syntax, scope);
  if (child_scope != nullptr) child_scope->release_slots();
  return create<BuiltinModuleCallCode>(*module, plan, *children, *scope.unit);
}

Operand Compiler::compile_children(const SyntaxNode& syntax, Scope& scope, bool is_deprecated_child) {
  const Scope* module_scope = &scope;
  while (module_scope != nullptr && module_scope->kind != Scope::Kind::kModule) module_scope = module_scope->parent;
  if (module_scope == nullptr) return &kEmptyGenerator;
  const SyntaxNode& arguments = syntax.get_child(0);
  const std::span<const Operand> values = compile_arguments(arguments, scope);
  if (machine.is_development_dialect && !is_deprecated_child) {
    static const Symbol kIndex("index");
    const CallPlan& plan = *create_builtin_call_plan(*this, {syntax, arguments, values}, {&kIndex, 1}, 1);
    const bool has_index =
        std::ranges::any_of(plan.steps, [](const CallPlan::Step& step) { return step.target.slot == 1; });
    return create<ChildrenCode>(plan, has_index, scope.count_hops_to(*module_scope));
  }
  // 2021.01 takes the first argument as the index, whatever its name.
  const bool has_index = !values.empty() || is_deprecated_child;
  const auto* step = create<CallPlan::Step>(values.empty() ? create_constant(Value(0.0)) : values[0], Target{1});
  const auto* plan = create<CallPlan>(CallPlan{.slot_count = 2, .steps = {step, 1}, .site = &syntax});
  return create<ChildrenCode>(*plan, has_index, scope.count_hops_to(*module_scope));
}

}  // namespace kerf::scad
