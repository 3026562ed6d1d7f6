#include "scad/compiler/call_plan.h"

namespace kerf::scad {
namespace {

class CallPlanBuilder {
 public:
  CallPlanBuilder(Compiler& compiler, const CallSite& site, std::uint32_t argument_slot_count, std::uint32_t slot_count,
                  bool binds_late)
      : compiler_(compiler),
        site_(site),
        binds_late_(binds_late),
        initial_values_(compiler.arena.create_array<Value>(argument_slot_count - 1)),
        plan_(*compiler.create<CallPlan>()) {
    plan_.site = &site.syntax;
    plan_.slot_count = slot_count;
    steps_.reserve(site.values.size());
  }

  /// Without a `slot`, the argument gets one past the callee's frame.
  void add_argument(const MatchedArgument& argument, std::optional<std::uint32_t> slot) {
    SpecialCell* cell = argument.name.is_special() ? &compiler_.machine.specials.get_cell(argument.name) : nullptr;
    add_step({site_.values[argument.argument_index], {slot ? *slot : plan_.slot_count++, cell}});
  }

  void add_default(const Callable::Parameter& parameter) {
    if (parameter.default_value.is_constant() && parameter.target.cell == nullptr) {
      initial_values_[parameter.target.slot - 1] = parameter.default_value.get_constant();
    } else {
      add_step({parameter.default_value, parameter.target, true});
    }
  }

  const CallPlan* finish(Callable* callee, std::span<const std::string> warnings) {
    Arena& arena = compiler_.arena;
    const std::span<std::string_view> texts = arena.create_array<std::string_view>(warnings.size());
    std::ranges::transform(warnings, texts.begin(), [&](const std::string& text) { return arena.copy_text(text); });
    plan_.callee = callee;
    plan_.warnings = texts;
    plan_.is_simple &= warnings.empty();
    if (!plan_.is_simple || steps_.size() != initial_values_.size()) plan_.initial_values = initial_values_;
    plan_.steps = arena.copy_array(steps_);
    plan_.late_bindings = arena.copy_array(late_bindings_);
    return &plan_;
  }

 private:
  void add_step(CallPlan::Step step) {
    plan_.is_simple &= !step.is_default && step.target.cell == nullptr && step.target.slot <= initial_values_.size();
    if (binds_late_ && step.target.cell != nullptr) {
      late_bindings_.push_back(step.target);
      step.target.cell = nullptr;
    }
    steps_.push_back(step);
  }

  Compiler& compiler_;
  const CallSite& site_;
  bool binds_late_;
  std::span<Value> initial_values_;
  CallPlan& plan_;
  std::vector<CallPlan::Step> steps_;
  std::vector<Target> late_bindings_;
};

}  // namespace

void CallPlan::run_general_steps(Machine& machine, Value* caller_frame, Value* frame) const {
  for (const std::string_view warning : warnings) machine.warn(*site, "{}", warning);
  for (const Step& step : steps) {
    step.target.assign(machine, frame,
                       step.value.evaluate(machine, step.is_default ? Machine::follow_link(frame[0]) : caller_frame));
  }
  for (const Target& target : late_bindings) machine.specials.bind(*target.cell, frame[target.slot]);
}

const CallPlan* create_call_plan(Compiler& compiler, const CallSite& site, Callable& callee, bool is_tail_call) {
  std::vector<Symbol> names;
  names.reserve(callee.parameters.size());
  for (const SyntaxNode& parameter : callee.syntax->get_child(0)) names.push_back(parameter.name);
  const ArgumentMatch match = match_arguments(compiler.machine, site.arguments, names, names.size());
  std::vector<Symbol> undeclared_names;
  for (const MatchedArgument& argument : match.arguments) {
    if (argument.parameter_index == MatchedArgument::kNoParameter && !argument.name.is_empty() &&
        !argument.name.is_special()) {
      undeclared_names.push_back(argument.name);
    }
  }
  Callable& variant = compiler.compile_callable(callee, undeclared_names);

  const bool is_lazy = is_tail_call || compiler.machine.is_development_dialect;
  CallPlanBuilder builder(compiler, site, variant.argument_slot_count, variant.slot_count, is_lazy);
  // 2021.01 evaluates every default, even of a parameter that has an argument.
  for (const Callable::Parameter& parameter : variant.parameters) {
    if (!is_lazy) builder.add_default(parameter);
  }
  for (const MatchedArgument& argument : match.arguments) {
    const auto parameter = std::ranges::find(variant.parameters, argument.name, &Callable::Parameter::name);
    builder.add_argument(argument,
                         parameter != variant.parameters.end() ? std::optional(parameter->target.slot) : std::nullopt);
  }
  for (const Callable::Parameter& parameter : variant.parameters) {
    if (is_lazy && std::ranges::count(match.arguments, parameter.name, &MatchedArgument::name) == 0)
      builder.add_default(parameter);
  }
  return builder.finish(&variant, match.warnings);
}

const CallPlan* create_builtin_call_plan(Compiler& compiler, const CallSite& site, std::span<const Symbol> parameters,
                                         std::size_t positional_count) {
  const ArgumentMatch match = match_arguments(compiler.machine, site.arguments, parameters, positional_count);
  const auto slot_count = static_cast<std::uint32_t>(parameters.size() + 1);
  CallPlanBuilder builder(compiler, site, slot_count, slot_count, compiler.machine.is_development_dialect);
  for (const MatchedArgument& argument : match.arguments) {
    const bool is_declared = argument.parameter_index != MatchedArgument::kNoParameter;
    builder.add_argument(argument,
                         is_declared ? std::optional<std::uint32_t>(argument.parameter_index + 1) : std::nullopt);
  }
  return builder.finish(nullptr, match.warnings);
}

}  // namespace kerf::scad
