// `let`, `for`, `each`, `assert` and `echo`.
#include "scad/compiler/argument_matching.h"
#include "scad/compiler/compiler.h"
#include "scad/compiler/loop_nest.h"
#include "scad/runtime/operators.h"
#include "scad/runtime/strings.h"
#include "scad/runtime/value_text.h"
#include "scad/syntax/printer.h"
#include "support/memory/memory_budget.h"

namespace kerf::scad {
namespace {

/// OpenSCAD warns about a longer range and skips it.
constexpr std::uint32_t kMaxRangeElementCount = 999'999;
constexpr std::uint32_t kMaxStatementRangeElementCount2021 = 9'999;
constexpr std::size_t kMaxCStyleIterationCount = 1'000'000;

std::uint32_t get_max_range_element_count(const Machine& machine, const SyntaxNode& site) {
  const bool is_2021_statement = site.kind == SyntaxKind::kModuleCall && !machine.is_development_dialect;
  return is_2021_statement ? kMaxStatementRangeElementCount2021 : kMaxRangeElementCount;
}

/// Calls `visit` with each element of a list or range, character of a string or key of an object. `undef` has no
/// elements, and any other value is its own.
template <class Visitor>
void for_each_element(Machine& machine, const SyntaxNode& site, Value source, Visitor visit) {
  if (source.is_list()) {
    for (const Value element : source.get_elements()) visit(element);
  } else if (source.is_range()) {
    const Range range = source.get_range();
    const std::uint32_t count = count_range_elements(range);
    if (count > get_max_range_element_count(machine, site)) {
      return machine.warn(site, "Bad range parameter in for statement: too many elements ({})", count);
    }
    for_each_in_range(range, count, [&](double number) { visit(Value(number)); });
  } else if (source.is_string()) {
    for (std::string_view rest = source.get_text(); !rest.empty();)
      visit(machine.heap.create_string(take_character(rest)));
  } else if (source.is_object()) {
    for (std::size_t index = 0; index < source.get_elements().size(); index += 2) visit(source.get_elements()[index]);
  } else if (!source.is_undefined()) {
    visit(source);
  }
}

/// Without a heap frame or `$` variables.
class PlainLetCode final : public Code {
 public:
  PlainLetCode(std::span<const Binding> bindings, Operand body) : bindings_(bindings), body_(body) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    assign(machine, frame);
    return body_.evaluate(machine, frame);
  }
  void generate(Machine& machine, Value* frame) const override {
    assign(machine, frame);
    body_.generate(machine, frame);
  }

 private:
  [[gnu::always_inline]] void assign(Machine& machine, Value* frame) const {
    for (const Binding& binding : bindings_) frame[binding.target.slot] = binding.value.evaluate(machine, frame);
  }

  std::span<const Binding> bindings_;
  Operand body_;
};

class LetCode final : public Code {
 public:
  LetCode(ScopeEntry entry, std::span<const Binding> bindings, Operand body)
      : entry_(entry), bindings_(bindings), body_(body) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    const std::size_t binding_count = machine.specials.get_binding_count();
    const Value result = body_.evaluate(machine, enter(machine, frame));
    // A tail call keeps the bindings, and its caller undoes them.
    if (!result.is_tail_call()) machine.specials.unbind_to(binding_count);
    return result;
  }
  void generate(Machine& machine, Value* frame) const override {
    const std::size_t binding_count = machine.specials.get_binding_count();
    body_.generate(machine, enter(machine, frame));
    machine.specials.unbind_to(binding_count);
  }

 private:
  Value* enter(Machine& machine, Value* outer_frame) const {
    Value* frame = entry_.enter(machine, outer_frame);
    assign_all(bindings_, machine, frame);
    return frame;
  }

  ScopeEntry entry_;
  std::span<const Binding> bindings_;
  Operand body_;
};

class ForCode final : public Generator {
 public:
  ForCode(const SyntaxNode& site, Operand source, ScopeEntry entry, Target target, Operand body, LoopNestLevel level)
      : site_(site), source_(source), entry_(entry), target_(target), body_(body), level_(level) {}

  void generate(Machine& machine, Value* outer_frame) const override {
    const double run_count = std::exchange(machine.inner_loop_run_count, 1);
    const Value source = source_.evaluate(machine, outer_frame);
    machine.push_call(site_.kind == SyntaxKind::kFor ? site_ : site_.get_child(0));
    if (level_.has_inner_loop || run_count > 1) check_nest_size(machine, source, run_count);
    if (entry_.heap_layout == nullptr && target_.cell == nullptr) {
      for_each_element(machine, site_, source, [&](Value element) {
        machine.count_step();
        outer_frame[target_.slot] = element;
        body_.generate(machine, outer_frame);
      });
    } else {
      run_general_loop(machine, outer_frame, source);
    }
    machine.pop_call();
  }

 private:
  /// This loop is about to run `run_count` times over `source`.
  [[gnu::noinline]] void check_nest_size(Machine& machine, Value source, double run_count) const {
    std::size_t element_count = source.is_list() ? source.get_elements().size() : 0;
    if (source.is_range()) element_count = count_range_elements(source.get_range());
    if (element_count == 0 || (source.is_range() && element_count > get_max_range_element_count(machine, site_)))
      return;
    const double iteration_count = run_count * static_cast<double>(element_count);
    if (level_.has_inner_loop) machine.inner_loop_run_count = iteration_count;
    const double byte_count = iteration_count * static_cast<double>(level_.bytes_per_iteration);
    if (byte_count >= kMinCheckedBytes)
      check_memory(byte_count, std::format("{:.15g} iterations of nested loops", iteration_count));
  }

  [[gnu::noinline]] void run_general_loop(Machine& machine, Value* outer_frame, Value source) const {
    const std::size_t binding_count = machine.specials.get_binding_count();
    Value* frame = nullptr;
    for_each_element(machine, site_, source, [&](Value element) {
      machine.count_step();
      // In 2021.01, the function literals of all iterations capture one variable.
      if (frame == nullptr || machine.is_development_dialect) frame = entry_.enter(machine, outer_frame);
      target_.assign(machine, frame, element);
      body_.generate(machine, frame);
      machine.specials.unbind_to(binding_count);
    });
  }

  const SyntaxNode& site_;
  Operand source_;
  ScopeEntry entry_;
  Target target_;
  Operand body_;
  LoopNestLevel level_;
};

struct CStyleForCode final : Generator {
  void generate(Machine& machine, Value* outer_frame) const override {
    machine.push_call(*site);
    const std::size_t outer_binding_count = machine.specials.get_binding_count();
    Value* frame = entry.enter(machine, outer_frame);
    for (const Binding& update : updates) frame[update.target.slot] = Value::make_unset();
    assign_all(initializers, machine, frame);
    const std::size_t binding_count = machine.specials.get_binding_count();
    for (std::size_t iteration = 0; condition.test(machine, frame); ++iteration) {
      machine.count_step();
      body.generate(machine, frame);
      if (iteration == kMaxCStyleIterationCount) {
        throw Error(std::format("For loop counter exceeded limit of {} iterations", kMaxCStyleIterationCount));
      }
      if (entry.heap_layout != nullptr && machine.is_development_dialect) {
        frame = machine.heap.create(Value::Tag::kList, std::span(frame, entry.heap_layout->slot_count))
                    .get_elements()
                    .data();
      }
      assign_all(updates, machine, frame);
      // 2021.01 discards the updates of `$` variables.
      if (!machine.is_development_dialect) machine.specials.unbind_to(binding_count);
    }
    machine.specials.unbind_to(outer_binding_count);
    machine.pop_call();
  }

  const SyntaxNode* site = nullptr;
  ScopeEntry entry;
  std::span<const Binding> initializers;
  std::span<const Binding> updates;
  Operand condition;
  Operand body;
};

class EachCode final : public Generator {
 public:
  EachCode(const SyntaxNode& site, Operand source) : site_(site), source_(source) {}

  void generate(Machine& machine, Value* frame) const override {
    if (!site_.get_child(0).has_flag(SyntaxNode::kIsGenerator))
      return push_elements(machine, source_.evaluate(machine, frame));
    const std::size_t start = machine.scratch.get_size();
    source_.generate(machine, frame);
    const Value sources = machine.scratch.pop_list(start);
    for (const Value source : sources.get_elements()) push_elements(machine, source);
  }

 private:
  void push_elements(Machine& machine, Value source) const {
    machine.count_step();
    if (source.is_list()) return machine.scratch.push_all(source.get_elements());
    for_each_element(machine, site_, source, [&](Value element) { machine.scratch.push(element); });
  }

  const SyntaxNode& site_;
  Operand source_;
};

/// Code that does `Derived::run`, and then evaluates its body.
template <class Derived>
struct PrefixCode : Code {
  Value evaluate(Machine& machine, Value* frame) const final {
    static_cast<const Derived*>(this)->run(machine, frame);
    return body.evaluate(machine, frame);
  }
  void generate(Machine& machine, Value* frame) const final {
    static_cast<const Derived*>(this)->run(machine, frame);
    body.generate(machine, frame);
  }

  const SyntaxNode* site = nullptr;
  Operand body;

 private:
  friend Derived;
  PrefixCode() = default;
};

struct AssertCode final : PrefixCode<AssertCode> {
  void run(Machine& machine, Value* frame) const {
    if (!condition.test(machine, frame)) [[unlikely]]
      throw_failure(message.evaluate(machine, frame));
    message.evaluate_side_effects(machine, frame);
  }

  [[noreturn, gnu::noinline]] void throw_failure(Value message_value) const {
    std::string text = "Assertion ";
    if (condition_syntax != nullptr) {
      append_expression(text += '\'', *condition_syntax);
      text += "' ";
    }
    text += "failed";
    if (!message_value.is_undefined()) append_echo_text(text += ": ", message_value);
    throw Error(text, site->location.to_place());
  }

  Operand condition;
  Operand message;
  const SyntaxNode* condition_syntax = nullptr;
};

struct EchoCode final : PrefixCode<EchoCode> {
  [[gnu::noinline]] void run(Machine& machine, Value* frame) const {
    std::string text;
    const Operand* value = values.data();
    for (const SyntaxNode& argument : site->get_child(0)) {
      if (value != values.data()) text += ", ";
      if (argument.kind == SyntaxKind::kAssignment) text.append(argument.name.get_text()) += " = ";
      append_echo_text(text, (value++)->evaluate(machine, frame));
    }
    machine.echo(text);
  }

  std::span<const Operand> values;
};

/// Declares the variables, and gives those that are pending the new `state`.
void declare_variables(Scope& scope, const SyntaxNode& arguments, Variable::State state) {
  for (const SyntaxNode& argument : arguments) {
    Variable& variable = scope.declare_variable(argument.get_argument_name(), state);
    if (variable.state == Variable::State::kPending) variable.state = state;
  }
}

/// Compiles assignments that run in order. A variable that is declared already keeps its state.
std::span<const Binding> compile_bindings(Compiler& compiler, const SyntaxNode& arguments, Scope& scope,
                                          bool is_parallel) {
  const std::span<Binding> bindings = compiler.arena.create_array<Binding>(arguments.count_children());
  // All slots are reserved first, so that no temporary variable overwrites an unset marker.
  declare_variables(scope, arguments, Variable::State::kPending);
  SymbolMap<bool> assigned_names;
  auto binding = bindings.begin();
  for (const SyntaxNode& argument : arguments) {
    const Symbol name = argument.get_argument_name();
    const bool is_ignored = name.is_empty() || std::exchange(assigned_names[name], true);
    binding->target = compiler.declare_target(scope, is_ignored ? Symbol() : name, Variable::State::kPending);
    binding->value = compiler.compile_expression(argument.get_argument_value(), scope);
    if (is_ignored) {
      const std::string text = name.is_empty() ? "Assignment without variable name"
                                               : std::format("Ignoring duplicate variable assignment {}", name);
      binding->value = compiler.create_warning(argument, text, binding->value);
    } else if (Variable& variable = *scope.variables.find(name);
               variable.state == Variable::State::kPending && !is_parallel) {
      variable.state = Variable::State::kAssigned;
    }
    ++binding;
  }
  return bindings;
}

}  // namespace

Operand Compiler::compile_let(const SyntaxNode& syntax, Scope& scope, const BodyCompiler& compile_body,
                              bool is_parallel) {
  Scope& inner = open_scope(scope, syntax);
  const std::span<const Binding> bindings = compile_bindings(*this, syntax.get_child(0), inner, is_parallel);
  if (is_parallel) declare_variables(inner, syntax.get_child(0), Variable::State::kAssigned);
  const Operand body = compile_body(inner);
  inner.release_slots();
  const ScopeEntry entry = inner.get_entry();
  if (entry.heap_layout != nullptr ||
      std::ranges::any_of(bindings, [](const Binding& binding) { return binding.target.cell != nullptr; })) {
    return create<LetCode>(entry, bindings, body);
  }
  return create<PlainLetCode>(bindings, body);
}

Operand Compiler::compile_for(const SyntaxNode& syntax, const SyntaxNode* variable, Scope& scope,
                              const BodyCompiler& compile_body) {
  if (variable == nullptr) return compile_body(scope);
  const Operand source = compile_expression(variable->get_argument_value(), scope);
  Scope& inner = open_scope(scope, syntax);
  const Target target = declare_target(inner, variable->get_argument_name(), Variable::State::kAlwaysSet);
  const Operand body = compile_for(syntax, variable->next_sibling, inner, compile_body);
  inner.release_slots();
  return create<ForCode>(syntax, source, inner.get_entry(), target, body, analyze_loop_nest(syntax, *variable));
}

Operand Compiler::compile_c_style_for(const SyntaxNode& syntax, Scope& scope) {
  Scope& inner = open_scope(scope, syntax);
  auto* code = create<CStyleForCode>();
  code->site = &syntax;
  code->entry = inner.get_entry();
  declare_variables(inner, syntax.get_child(2), Variable::State::kPending);
  code->initializers = compile_bindings(*this, syntax.get_child(0), inner, false);
  declare_variables(inner, syntax.get_child(2), Variable::State::kMayBeUnset);
  code->condition = compile_expression(syntax.get_child(1), inner);
  code->body = compile_expression(syntax.get_child(3), inner);
  code->updates = compile_bindings(*this, syntax.get_child(2), inner, false);
  inner.release_slots();
  return code;
}

Operand Compiler::compile_each(const SyntaxNode& syntax, Scope& scope) {
  return create<EachCode>(syntax, compile_expression(syntax.get_child(0), scope));
}

Operand Compiler::compile_assert(const SyntaxNode& syntax, Scope& scope, const BodyCompiler& compile_body) {
  static const std::array kParameters{Symbol("condition"), Symbol("message")};
  const ArgumentMatch match = match_arguments(machine, syntax.get_child(0), kParameters, kParameters.size());
  auto* code = create<AssertCode>();
  code->site = &syntax;
  for (const MatchedArgument& argument : match.arguments) {
    if (argument.parameter_index >= kParameters.size()) continue;
    (argument.parameter_index == 0 ? code->condition : code->message) = compile_expression(*argument.value, scope);
    if (argument.parameter_index == 0) code->condition_syntax = argument.value;
  }
  code->body = compile_body(scope);
  return add_warnings(syntax, match.warnings, code);
}

Operand Compiler::compile_echo(const SyntaxNode& syntax, Scope& scope, const BodyCompiler& compile_body) {
  auto* code = create<EchoCode>();
  code->site = &syntax;
  code->values = compile_arguments(syntax.get_child(0), scope);
  code->body = compile_body(scope);
  return code;
}

}  // namespace kerf::scad
