// The compiler's output is a tree of `Code` objects, each of which evaluates itself with every name already resolved.
#pragma once

#include <span>

#include "scad/runtime/machine.h"

namespace kerf::scad {

/// A compiled expression, generator or statement. `frame` holds the variables of its scope.
class Code {
 public:
  virtual Value evaluate(Machine& machine, Value* frame) const = 0;
  /// Evaluates a condition, without boxing the result.
  virtual bool test(Machine& machine, Value* frame) const { return evaluate(machine, frame).is_truthy(); }
  /// Pushes list elements onto the scratch stack or, for a statement, nodes onto the graph builder's stack.
  virtual void generate(Machine& machine, Value* frame) const { machine.scratch.push(evaluate(machine, frame)); }
  /// Evaluates an expression whose value is not needed.
  virtual void evaluate_side_effects(Machine& machine, Value* frame) const { evaluate(machine, frame); }

 protected:
  /// Code lives in an arena.
  ~Code() = default;
};

/// Code that only generates: a statement, or `for` or `each` in a list.
class Generator : public Code {
 public:
  Value evaluate(Machine& /*machine*/, Value* /*frame*/) const final { std::unreachable(); }
  void generate(Machine& machine, Value* frame) const override = 0;
};

/// Generates nothing: a missing `else`, or an empty block.
class EmptyGenerator final : public Generator {
 public:
  void generate(Machine& /*machine*/, Value* /*frame*/) const override {}
};
inline constexpr EmptyGenerator kEmptyGenerator;

/// Code with a Boolean result. `Derived` is final and overrides `test`.
template <class Derived>
class Predicate : public Code {
 public:
  Value evaluate(Machine& machine, Value* frame) const final {
    return Value::from_bool(static_cast<const Derived*>(this)->test(machine, frame));
  }

 private:
  friend Derived;
  Predicate() = default;
};

// NOLINTBEGIN(performance-no-int-to-ptr): pointers are stored in tagged integers.
/// A tagged pointer to code, to a constant or to a slot of the current frame. The last two need no virtual call.
class Operand {
 public:
  Operand() : Operand(from_constant(&kUndefined)) {}
  Operand(const Code* code) : bits_(reinterpret_cast<std::uintptr_t>(code)) {}  // NOLINT(google-explicit-constructor)

  static Operand from_slot(std::uint32_t slot) { return Operand(slot * sizeof(Value) + kSlotTag); }
  /// `value` must outlive the operand.
  static Operand from_constant(const Value* value) {
    return Operand(reinterpret_cast<std::uintptr_t>(value) + kConstantTag);
  }

  bool is_constant() const { return (bits_ & kConstantTag) != 0; }
  Value get_constant() const { return *reinterpret_cast<const Value*>(bits_ - kConstantTag); }
  bool is_code() const { return (bits_ & (kSlotTag | kConstantTag)) == 0; }

  [[gnu::always_inline]] Value evaluate(Machine& machine, Value* frame) const {
    return is_code() ? get_code()->evaluate(machine, frame) : load(frame);
  }
  [[gnu::always_inline]] bool test(Machine& machine, Value* frame) const {
    return is_code() ? get_code()->test(machine, frame) : load(frame).is_truthy();
  }
  [[gnu::always_inline]] void generate(Machine& machine, Value* frame) const {
    if (is_code()) return get_code()->generate(machine, frame);
    machine.scratch.push(load(frame));
  }
  void evaluate_side_effects(Machine& machine, Value* frame) const {
    if (is_code()) get_code()->evaluate_side_effects(machine, frame);
  }

 private:
  static constexpr std::uintptr_t kSlotTag = 1;
  static constexpr std::uintptr_t kConstantTag = 2;
  static constexpr Value kUndefined{};

  explicit Operand(std::uintptr_t bits) : bits_(bits) {}

  const Code* get_code() const { return reinterpret_cast<const Code*>(bits_); }
  Value load(const Value* frame) const {
    const std::uintptr_t base = (bits_ & kSlotTag) != 0 ? reinterpret_cast<std::uintptr_t>(frame) : 0;
    return *reinterpret_cast<const Value*>(base + (bits_ & ~(kSlotTag | kConstantTag)));
  }

  std::uintptr_t bits_;
};
// NOLINTEND(performance-no-int-to-ptr)

/// The frame `hop_count` static links up.
inline Value* get_outer_frame(Value* frame, std::uint32_t hop_count) {
  for (; hop_count > 0; --hop_count) frame = Machine::follow_link(frame[0]);
  return frame;
}

/// The slots of one kind of frame. Nested scopes share a frame unless a function literal may capture theirs.
struct FrameLayout {
  /// The number of static links down from the file's frame.
  std::uint32_t depth = 0;
  std::uint32_t next_slot = 1;
  std::uint32_t slot_count = 1;
};

/// What entering a scope does.
struct ScopeEntry {
  Value* enter(Machine& machine, Value* frame) const {
    if (heap_layout != nullptr) [[unlikely]]
      return machine.create_heap_frame(heap_layout->slot_count, Machine::make_link(frame));
    return frame;
  }

  /// Null if the scope's variables are in the enclosing frame.
  const FrameLayout* heap_layout = nullptr;
};

/// Where a variable's value goes.
struct Target {
  void assign(Machine& machine, Value* frame, Value value) const {
    frame[slot] = value;
    if (cell != nullptr) machine.specials.bind(*cell, value);
  }

  std::uint32_t slot = 0;
  /// For a `$` variable.
  SpecialCell* cell = nullptr;
};

struct Binding {
  Operand value;
  Target target;
};

inline void assign_all(std::span<const Binding> bindings, Machine& machine, Value* frame) {
  for (const Binding& binding : bindings) binding.target.assign(machine, frame, binding.value.evaluate(machine, frame));
}

/// A compiled scope of assignments and statements.
struct Block {
  /// Runs the assignments, and returns the scope's frame. The caller undoes the `$` bindings.
  Value* enter(Machine& machine, Value* outer_frame) const;
  void run_statements(Machine& machine, Value* frame) const {
    for (const Operand& statement : statements) statement.generate(machine, frame);
  }

  ScopeEntry entry;
  std::span<const Binding> assignments;
  /// The syntax of each assignment.
  std::span<const SyntaxNode* const> assignment_sites;
  std::span<const Operand> statements;
  bool assigns_specials = false;
};

inline Value* Block::enter(Machine& machine, Value* outer_frame) const {
  Value* frame = entry.enter(machine, outer_frame);
  // A function of this scope may read a variable before its assignment.
  for (const Binding& assignment : assignments) frame[assignment.target.slot] = Value::make_unset();
  for (std::size_t index = 0; index < assignments.size(); ++index) {
    machine.push_call(*assignment_sites[index]);
    assignments[index].target.assign(machine, frame, assignments[index].value.evaluate(machine, frame));
    machine.pop_call();
  }
  return frame;
}

}  // namespace kerf::scad
