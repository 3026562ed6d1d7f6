// Code for the operators. Each handles the common operand types inline, and leaves the rest to the runtime.
#pragma once

#include <cmath>

#include "scad/compiler/code.h"
#include "scad/runtime/operators.h"

namespace kerf::scad {

struct BinaryOperands {
  const SyntaxNode& site;
  Operand left;
  Operand right;
};

template <class Operation>
class ArithmeticCode final : public Code {
 public:
  explicit ArithmeticCode(const BinaryOperands& operands) : operands_(operands) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    const Value left = operands_.left.evaluate(machine, frame);
    const Value right = operands_.right.evaluate(machine, frame);
    const double result = Operation()(left.get_number(), right.get_number());
    if (!std::isnan(result)) [[likely]]
      return Value(result);
    return apply_binary_operator(machine, operands_.site, left, right);
  }

 private:
  BinaryOperands operands_;
};

/// For `ArithmeticCode`, of the operators that have no inline case.
struct AlwaysGeneral {
  double operator()(double /*left*/, double /*right*/) const { return NAN; }
};

template <class Comparison>
class OrderingCode final : public Code {
 public:
  explicit OrderingCode(const BinaryOperands& operands) : operands_(operands) {}

  [[gnu::always_inline]] Value evaluate(Machine& machine, Value* frame) const override {
    const Value left = operands_.left.evaluate(machine, frame);
    const Value right = operands_.right.evaluate(machine, frame);
    if (std::isunordered(left.get_number(), right.get_number())) [[unlikely]] {
      return apply_binary_operator(machine, operands_.site, left, right);
    }
    return Value::from_bool(Comparison()(left.get_number(), right.get_number()));
  }
  bool test(Machine& machine, Value* frame) const override { return evaluate(machine, frame).is_true(); }

 private:
  BinaryOperands operands_;
};

/// `==`, `!=`, `&&` or `||`.
template <SyntaxKind kKind>
class BooleanCode final : public Predicate<BooleanCode<kKind>> {
 public:
  explicit BooleanCode(const BinaryOperands& operands) : left_(operands.left), right_(operands.right) {}

  bool test(Machine& machine, Value* frame) const override {
    if constexpr (kKind == SyntaxKind::kAnd) return left_.test(machine, frame) && right_.test(machine, frame);
    if constexpr (kKind == SyntaxKind::kOr) return left_.test(machine, frame) || right_.test(machine, frame);
    const Value left = left_.evaluate(machine, frame);
    return are_equal(left, right_.evaluate(machine, frame)) == (kKind == SyntaxKind::kEqual);
  }

 private:
  Operand left_;
  Operand right_;
};

class NotCode final : public Predicate<NotCode> {
 public:
  explicit NotCode(Operand operand) : operand_(operand) {}

  bool test(Machine& machine, Value* frame) const override { return !operand_.test(machine, frame); }

 private:
  Operand operand_;
};

class UnaryCode final : public Code {
 public:
  UnaryCode(const SyntaxNode& site, Operand operand) : site_(site), operand_(operand) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    return apply_unary_operator(machine, site_, operand_.evaluate(machine, frame));
  }

 private:
  const SyntaxNode& site_;
  Operand operand_;
};

class IndexCode final : public Code {
 public:
  explicit IndexCode(const BinaryOperands& operands) : container_(operands.left), index_(operands.right) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    const Value container = container_.evaluate(machine, frame);
    const Value index = index_.evaluate(machine, frame);
    if (container.is_list() && index.get_number() >= 0 && index.get_number() < container.get_header()->length)
        [[likely]] {
      return container.get_elements()[static_cast<std::uint32_t>(index.get_number())];
    }
    return get_element(machine, container, index);
  }

 private:
  Operand container_;
  Operand index_;
};

/// `container[2]` or `container.z`. `member_name` is empty for the former. An `index` of `UINT32_MAX` is never in
/// range.
class FixedIndexCode final : public Code {
 public:
  FixedIndexCode(Operand container, std::uint32_t index, std::string_view member_name)
      : container_(container), index_(index), member_name_(member_name) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    const Value container = container_.evaluate(machine, frame);
    if (container.is_list() && index_ < container.get_header()->length) [[likely]]
      return container.get_elements()[index_];
    return member_name_.empty() ? get_element(machine, container, Value::from_size(index_))
                                : get_member(machine, container, member_name_);
  }

 private:
  Operand container_;
  std::uint32_t index_;
  std::string_view member_name_;
};

/// `?:`, and `if` as a generator or statement.
class ConditionalCode final : public Code {
 public:
  ConditionalCode(Operand condition, Operand then_branch, Operand else_branch)
      : condition_(condition), then_branch_(then_branch), else_branch_(else_branch) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    if (condition_.test(machine, frame)) return then_branch_.evaluate(machine, frame);
    return else_branch_.evaluate(machine, frame);
  }
  void generate(Machine& machine, Value* frame) const override {
    if (condition_.test(machine, frame)) return then_branch_.generate(machine, frame);
    else_branch_.generate(machine, frame);
  }

 private:
  Operand condition_;
  Operand then_branch_;
  Operand else_branch_;
};

}  // namespace kerf::scad
