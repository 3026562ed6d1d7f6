#include <cmath>

#include "scad/builtins/functions.h"
#include "scad/compiler/call_plan.h"
#include "scad/runtime/value_text.h"

namespace kerf::scad {
namespace {

constexpr std::size_t kMaxTailCallCount = 1'000'000;
/// The development dialect eliminates tail calls to other functions, but only from this depth on: shallower ones are
/// worth keeping for error traces and memoization.
constexpr std::size_t kMinMutualTailCallDepth = 1000;

/// The trampoline for a callee that may make tail calls. Each one moves its frame down onto `frame`.
[[gnu::noinline]] Value run_with_tail_calls(Machine& machine, const Callable* callee, Value* frame) {
  const std::size_t binding_count = machine.specials.get_binding_count();
  for (std::size_t count = 0;; ++count) {
    const Value result = callee->body.evaluate(machine, prepare_body_frame(machine, *callee, frame));
    if (!result.is_tail_call()) {
      machine.specials.unbind_to(binding_count);
      return result;
    }
    const auto& pending = machine.pending_tail_call;
    if (count == kMaxTailCallCount) throw_recursion_detected(*pending.site);
    callee = static_cast<const Callable*>(pending.callee);
    for (std::uint32_t slot = 0; slot < callee->argument_slot_count; ++slot) frame[slot] = pending.frame[slot];
    machine.frame_top = frame + callee->slot_count;
    machine.count_step();
  }
}

[[gnu::always_inline]] inline Value run_function_body(Machine& machine, const Callable& callee, Value* frame) {
  if (callee.has_tail_calls || callee.needs_heap_frame) return run_with_tail_calls(machine, &callee, frame);
  return callee.body.evaluate(machine, frame);
}

[[gnu::noinline]] Value run_memoized_function(Machine& machine, Callable& callee, Value* frame) {
  MemoizedCall call(machine, callee.memo_policy, &callee, frame[0]);
  if (const std::optional<Value> result = call.find_result({frame + 1, callee.argument_slot_count - 1})) return *result;
  const Value result = run_function_body(machine, callee, frame);
  call.store_result(result);
  return result;
}

/// The caller undoes the `$` bindings of a plan that is not simple.
[[gnu::always_inline]] inline Value call_function(Machine& machine, const CallPlan& plan, Value* caller_frame,
                                                  Value link) {
  Value* frame = plan.push_frame(machine, caller_frame, link);
  machine.push_call(*plan.site);
  Callable& callee = *plan.callee;
  const Value result = callee.is_memoizable && callee.memo_policy.should_memoize()
                           ? run_memoized_function(machine, callee, frame)
                           : run_function_body(machine, callee, frame);
  machine.pop_call();
  machine.frame_top = frame;
  return result;
}

/// What calls of named functions and of function values share.
class UserCallCode : public Code {
 public:
  /// `tail_of` is the function whose result the call is, if any.
  UserCallCode(Compiler& compiler, const CallSite& site, const Callable* tail_of)
      : compiler_(compiler), site_(site), tail_of_(tail_of) {}

 protected:
  ~UserCallCode() = default;

  const CallPlan& get_plan(Callable& callee) const {
    for (const CachedPlan* cached = plans_; cached != nullptr; cached = cached->next) {
      if (cached->callee == &callee) [[likely]]
        return *cached->plan;
    }
    return add_plan(callee);
  }

  Value call(Machine& machine, Callable& callee, Value* frame, Value link) const {
    const CallPlan& plan = get_plan(callee);
    if (is_self_tail_call(callee) || (tail_of_ != nullptr && machine.is_development_dialect &&
                                      machine.get_call_stack().size() >= kMinMutualTailCallDepth)) {
      machine.pending_tail_call = {plan.callee, plan.push_frame(machine, frame, link), &site_.syntax};
      return Value::make_tail_call();
    }
    const std::size_t binding_count = machine.specials.get_binding_count();
    const Value result = call_function(machine, plan, frame, link);
    machine.specials.unbind_to(binding_count);
    return result;
  }

  Compiler& compiler_;
  CallSite site_;
  const Callable* tail_of_;

 private:
  /// A polymorphic inline cache.
  struct CachedPlan {
    const Callable* callee;
    const CallPlan* plan;
    const CachedPlan* next;
  };

  bool is_self_tail_call(const Callable& callee) const {
    return tail_of_ != nullptr && tail_of_->syntax == callee.syntax;
  }

  [[gnu::noinline]] const CallPlan& add_plan(Callable& callee) const {
    const CallPlan* plan = create_call_plan(compiler_, site_, callee, is_self_tail_call(callee));
    plans_ = compiler_.create<CachedPlan>(&callee, plan, plans_);
    return *plan;
  }

  mutable const CachedPlan* plans_ = nullptr;
};

class NamedCallCode final : public UserCallCode {
 public:
  NamedCallCode(Compiler& compiler, const CallSite& site, const Callable* tail_of,
                const Compiler::Definition& definition)
      : UserCallCode(compiler, site, tail_of), definition_(definition) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    if (simple_plan_ == nullptr) [[unlikely]]
      return evaluate_general(machine, frame);
    return call_function(machine, *simple_plan_, frame,
                         Machine::make_link(get_outer_frame(frame, definition_.hop_count)));
  }

 private:
  [[gnu::noinline]] Value evaluate_general(Machine& machine, Value* frame) const {
    if (definition_.library == nullptr) {
      if (tail_of_ == nullptr && get_plan(*definition_.callable).is_simple)
        simple_plan_ = &get_plan(*definition_.callable);
      return call(machine, *definition_.callable, frame,
                  Machine::make_link(get_outer_frame(frame, definition_.hop_count)));
    }
    const std::size_t binding_count = machine.specials.get_binding_count();
    machine.push_call(site_.syntax);
    const Value link = enter_library(compiler_, *definition_.library);
    machine.pop_call();
    const Value result = call(machine, *definition_.callable, frame, link);
    machine.specials.unbind_to(binding_count);
    return result;
  }

  Compiler::Definition definition_;
  mutable const CallPlan* simple_plan_ = nullptr;
};

/// Calls the value of an expression.
class ValueCallCode final : public UserCallCode {
 public:
  ValueCallCode(Compiler& compiler, const CallSite& site, const Callable* tail_of, Operand function)
      : UserCallCode(compiler, site, tail_of), function_(function) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    const Value function = function_.evaluate(machine, frame);
    if (function.is_function())
      return call(machine, *static_cast<Callable*>(Closure(function).code), frame, Closure(function).link);
    machine.warn(site_.syntax, "Can't call function on {}", get_type_name(function));
    return {};
  }

 private:
  Operand function_;
};

/// Calls a variable if it holds a function, and otherwise evaluates the call of the next candidate.
class VariableCallCode final : public UserCallCode {
 public:
  VariableCallCode(Compiler& compiler, const CallSite& site, const Callable* tail_of, const Candidate& variable)
      : UserCallCode(compiler, site, tail_of), variable_(variable) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    const Value function = get_outer_frame(frame, variable_.hop_count)[variable_.slot];
    if (function.is_function())
      return call(machine, *static_cast<Callable*>(Closure(function).code), frame, Closure(function).link);
    machine.unset_read_count += variable_.is_global && function.is_unset() ? 1 : 0;
    return fallback.evaluate(machine, frame);
  }

  Operand fallback;

 private:
  Candidate variable_;
};

class BuiltinCallCode final : public Code {
 public:
  BuiltinCallCode(const BuiltinFunction& function, const CallSite& site, const FileUnit& unit)
      : function_(function), site_(site), unit_(unit) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    const std::size_t count = site_.values.size();
    Value* arguments = machine.push_frame(count);
    for (std::size_t index = 0; index < count; ++index) arguments[index] = site_.values[index].evaluate(machine, frame);
    const Value result = function_.call({machine, site_.syntax, {arguments, count}, unit_.directory});
    machine.frame_top = arguments;
    return result;
  }

  /// Libraries build a message with `str` for every assertion that passes.
  void evaluate_side_effects(Machine& machine, Value* frame) const override {
    if (function_.name != "str") return Code::evaluate_side_effects(machine, frame);
    for (const Operand& argument : site_.values) argument.evaluate_side_effects(machine, frame);
  }

 private:
  const BuiltinFunction& function_;
  CallSite site_;
  const FileUnit& unit_;
};

/// `len`, with the case of a list inline.
class LengthCode final : public Code {
 public:
  LengthCode(const BuiltinFunction& function, const CallSite& site, const FileUnit& unit)
      : argument_(site.values[0]), function_(function), site_(site.syntax), unit_(unit) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    const Value argument = argument_.evaluate(machine, frame);
    return argument.is_list() ? Value::from_size(argument.get_header()->length) : call_general(machine, argument);
  }

 private:
  [[gnu::noinline]] Value call_general(Machine& machine, Value argument) const {
    return function_.call({machine, site_, {&argument, 1}, unit_.directory});
  }

  Operand argument_;
  const BuiltinFunction& function_;
  const SyntaxNode& site_;
  const FileUnit& unit_;
};

template <auto kPredicate>
class TypeTestCode final : public Predicate<TypeTestCode<kPredicate>> {
 public:
  explicit TypeTestCode(Operand argument) : argument_(argument) {}

  bool test(Machine& machine, Value* frame) const override {
    return std::invoke(kPredicate, argument_.evaluate(machine, frame));
  }

 private:
  Operand argument_;
};

template <auto kPredicate>
Operand create_type_test(Compiler& compiler, Operand argument) {
  return compiler.create<TypeTestCode<kPredicate>>(argument);
}

bool is_ordinary_number(Value value) {
  return !std::isnan(value.get_number());
}

/// Libraries spend much of their time validating arguments, so these functions are compiled inline.
constexpr std::pair<std::string_view, Operand (*)(Compiler&, Operand)> kTypeTests[] = {
    {"is_undef", create_type_test<&Value::is_undefined>}, {"is_num", create_type_test<is_ordinary_number>},
    {"is_list", create_type_test<&Value::is_list>},       {"is_string", create_type_test<&Value::is_string>},
    {"is_bool", create_type_test<&Value::is_bool>},       {"is_function", create_type_test<&Value::is_function>},
    {"is_object", create_type_test<&Value::is_object>},
};

class UnknownFunctionCode final : public Code {
 public:
  explicit UnknownFunctionCode(const SyntaxNode& callee) : callee_(callee) {}

  Value evaluate(Machine& machine, Value* /*frame*/) const override {
    machine.warn(callee_, "Ignoring unknown function '{}'", callee_.name);
    return {};
  }

 private:
  const SyntaxNode& callee_;
};

Operand compile_builtin_call(Compiler& compiler, const CallSite& site, Scope& scope) {
  const SyntaxNode& callee = site.syntax.get_child(0);
  const std::string_view name = callee.name.get_text();
  const auto reject_argument_count = [&] {
    return compiler.create_warning(
        site.syntax, std::format("{}() number of parameters does not match: got {}", name, site.values.size()));
  };
  for (const auto& [test_name, create_test] : kTypeTests) {
    if (name != test_name) continue;
    if (site.values.size() != 1) return reject_argument_count();
    const SyntaxNode& argument = site.arguments.get_child(0).get_argument_value();
    const bool may_be_unknown = name == "is_undef" && argument.kind == SyntaxKind::kVariable;
    return create_test(compiler, may_be_unknown ? compiler.compile_variable(argument, scope, true) : site.values[0]);
  }
  const BuiltinFunction* function = find_builtin_function(callee.name);
  if (function == nullptr) return compiler.create<UnknownFunctionCode>(callee);
  if (site.values.size() < function->min_argument_count || site.values.size() > function->max_argument_count)
    return reject_argument_count();
  if (name == "len") return compiler.create<LengthCode>(*function, site, *scope.unit);
  return compiler.create<BuiltinCallCode>(*function, site, *scope.unit);
}

}  // namespace

Operand Compiler::compile_call(const SyntaxNode& syntax, Scope& scope, Position position) {
  const SyntaxNode& callee = syntax.get_child(0);
  const CallSite site{syntax, syntax.get_child(1), compile_arguments(syntax.get_child(1), scope)};
  // `definition` is null for a function value. The enclosing function needs a trampoline if this returns it.
  const auto get_tail_of = [&](const SyntaxNode* definition) -> const Callable* {
    if (position != Position::kTail) return nullptr;
    const SyntaxNode* enclosing = scope.callable->syntax;
    const bool may_be_self =
        definition != nullptr ? definition == enclosing : enclosing->kind == SyntaxKind::kFunctionLiteral;
    if (!may_be_self && !machine.is_development_dialect) return nullptr;
    scope.callable->has_tail_calls = true;
    return scope.callable;
  };
  const bool is_variable = callee.kind == SyntaxKind::kVariable;
  if (is_variable && callee.name.is_special() && !machine.is_development_dialect) {
    return create_warning(syntax, "Can't call function on dynamically scoped variable");
  }
  if (!is_variable || callee.name.is_special()) {
    return create<ValueCallCode>(*this, site, get_tail_of(nullptr), compile_expression(callee, scope));
  }

  Scope* owner = &scope;
  while (owner != nullptr && owner->functions.find(callee.name) == nullptr) owner = owner->parent;
  const auto is_visible = [&](const Scope* variable_scope) {
    // In one scope, 2021.01 prefers the variable, and the development version the named function.
    const Scope* end = owner == nullptr || machine.is_development_dialect ? owner : owner->parent;
    const Scope* outer = &scope;
    while (outer != end && outer != variable_scope) outer = outer->parent;
    return outer != end;
  };
  Operand result;
  Operand* next_candidate = &result;
  for_each_candidate(scope, callee.name, [&](const Candidate& candidate) {
    if (!is_visible(candidate.scope)) return false;
    if (candidate.constant != nullptr && !candidate.constant->is_function()) return true;
    auto* code = create<VariableCallCode>(*this, site, get_tail_of(nullptr), candidate);
    *std::exchange(next_candidate, &code->fallback) = code;
    return true;
  });
  if (owner != nullptr) {
    const SyntaxNode& definition = **owner->functions.find(callee.name);
    *next_candidate = create<NamedCallCode>(*this, site, get_tail_of(&definition),
                                            Definition{&get_callable(definition, *owner), scope.count_hops_to(*owner)});
  } else if (const Definition used = find_used_definition(*scope.unit, &Scope::functions, callee.name);
             used.callable != nullptr) {
    *next_candidate = create<NamedCallCode>(*this, site, nullptr, used);
  } else {
    *next_candidate = compile_builtin_call(*this, site, scope);
  }
  return result;
}

}  // namespace kerf::scad
