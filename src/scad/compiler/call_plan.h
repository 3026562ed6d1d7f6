#pragma once

#include "scad/compiler/argument_matching.h"
#include "scad/compiler/compiler.h"

namespace kerf::scad {

/// How one call site fills the frame of one callee. It is made at the first such call, so later ones match no names.
struct CallPlan {
  struct Step {
    Operand value;
    /// Its cell, if any, is bound at once, so later steps see it.
    Target target;
    /// Whether `value` is a default, which is evaluated in the frame of the definition.
    bool is_default = false;
  };

  /// Pushes the frame, evaluates the arguments in `caller_frame`, and binds the `$` variables among them.
  [[gnu::always_inline]] Value* push_frame(Machine& machine, Value* caller_frame, Value link) const {
    Value* frame = machine.push_frame(slot_count);
    frame[0] = link;
    for (std::size_t index = 0; index < initial_values.size(); ++index) frame[index + 1] = initial_values[index];
    if (is_simple) [[likely]] {
      for (const Step& step : steps) frame[step.target.slot] = step.value.evaluate(machine, caller_frame);
    } else {
      run_general_steps(machine, caller_frame, frame);
    }
    return frame;
  }

  void run_general_steps(Machine& machine, Value* caller_frame, Value* frame) const;

  /// Null for a built-in module.
  Callable* callee = nullptr;
  std::uint32_t slot_count = 0;
  /// Whether there are no warnings, no `$` variables and no defaults to evaluate.
  bool is_simple = true;
  /// For the slots from 1 on: constant defaults. Empty if the steps fill every slot.
  std::span<const Value> initial_values;
  std::span<const Step> steps;
  /// The `$` variables that are bound after all steps.
  std::span<const Target> late_bindings;
  std::span<const std::string_view> warnings;
  const SyntaxNode* site = nullptr;
};

/// A call's syntax and its compiled arguments.
struct CallSite {
  const SyntaxNode& syntax;
  const SyntaxNode& arguments;
  std::span<const Operand> values;
};

/// Compiles `callee` if need be. A tail call, like any call in the development dialect, evaluates only the defaults
/// that it needs and binds `$` variables last.
const CallPlan* create_call_plan(Compiler& compiler, const CallSite& site, Callable& callee, bool is_tail_call);

/// For a built-in module, whose frame has a slot for each parameter.
const CallPlan* create_builtin_call_plan(Compiler& compiler, const CallSite& site, std::span<const Symbol> parameters,
                                         std::size_t positional_count);

/// The frame in which to run the body of `callee`, whose arguments are in `frame`.
inline Value* prepare_body_frame(Machine& machine, const Callable& callee, Value* frame) {
  if (!callee.needs_heap_frame) [[likely]]
    return frame;
  Value* heap_frame = machine.create_heap_frame(callee.slot_count, frame[0]);
  std::copy_n(frame, callee.argument_slot_count, heap_frame);
  return heap_frame;
}

}  // namespace kerf::scad
