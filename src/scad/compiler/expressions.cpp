#include <cstdlib>
#include <functional>
#include <numbers>

#include "scad/compiler/compiler.h"
#include "scad/compiler/operator_code.h"

namespace kerf::scad {
namespace {

/// Deeply nested code polls the safepoint at every so many levels, since only calls do so otherwise.
constexpr std::size_t kPollIntervalDepth = 128;

class PollCode final : public Code {
 public:
  PollCode(const SyntaxNode& site, Operand body) : site_(site), body_(body) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    machine.safepoint.poll_at(site_.location);
    return body_.evaluate(machine, frame);
  }
  void generate(Machine& machine, Value* frame) const override {
    machine.safepoint.poll_at(site_.location);
    body_.generate(machine, frame);
  }

 private:
  const SyntaxNode& site_;
  Operand body_;
};

/// Reads a variable of any frame. If it is unset, `fallback` reads the next candidate.
class VariableCode final : public Code {
 public:
  VariableCode(std::uint32_t hop_count, std::uint32_t slot) : hop_count_(hop_count), slot_(slot) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    const Value value = get_outer_frame(frame, hop_count_)[slot_];
    if (!value.is_unset()) [[likely]]
      return value;
    machine.unset_read_count += is_global ? 1 : 0;
    return fallback.evaluate(machine, frame);
  }

  Operand fallback;
  bool is_global = false;

 private:
  std::uint32_t hop_count_;
  std::uint32_t slot_;
};

class UnknownVariableCode final : public Code {
 public:
  explicit UnknownVariableCode(const SyntaxNode& site) : site_(site) {}

  Value evaluate(Machine& machine, Value* /*frame*/) const override {
    machine.warn(site_, "Ignoring unknown variable '{}'", site_.name);
    return {};
  }

 private:
  const SyntaxNode& site_;
};

class SpecialVariableCode final : public Code {
 public:
  SpecialVariableCode(SpecialCell& cell, Operand fallback) : cell_(cell), fallback_(fallback) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    const Value value = machine.specials.read(cell_);
    return value.is_unset() ? fallback_.evaluate(machine, frame) : value;
  }

 private:
  SpecialCell& cell_;
  Operand fallback_;
};

/// A list without generators, whose length is known.
template <std::size_t kCount>
class ShortListCode final : public Code {
 public:
  explicit ShortListCode(std::span<const Operand> elements) { std::ranges::copy(elements, elements_.begin()); }

  Value evaluate(Machine& machine, Value* frame) const override {
    std::array<Value, kCount> values;
    for (std::size_t index = 0; index < kCount; ++index) values[index] = elements_[index].evaluate(machine, frame);
    return machine.heap.create(Value::Tag::kList, values);
  }

 private:
  std::array<Operand, kCount> elements_;
};

class ListCode final : public Code {
 public:
  explicit ListCode(std::span<const Operand> elements) : elements_(elements) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    const std::size_t start = machine.scratch.get_size();
    for (const Operand& element : elements_) element.generate(machine, frame);
    return machine.scratch.pop_list(start);
  }

 private:
  std::span<const Operand> elements_;
};

class RangeCode final : public Code {
 public:
  RangeCode(const SyntaxNode& site, std::span<const Operand> fields) : site_(site), fields_(fields) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    const bool has_step = fields_.size() == 3;
    Value begin = fields_.front().evaluate(machine, frame);
    Value end = begin.is_number() ? fields_.back().evaluate(machine, frame) : Value();
    const Value step = has_step && end.is_number() ? fields_[1].evaluate(machine, frame) : Value(1.0);
    if (!end.is_number() || !step.is_number()) {
      if (machine.is_development_dialect)
        machine.warn(site_, "Unable to convert to a range: its fields must be numbers");
      return {};
    }
    const bool is_descending = end.get_number() < begin.get_number();
    if (!has_step && !machine.is_development_dialect) {
      if (is_descending) {
        std::swap(begin, end);
        machine.warn_deprecated(
            site_.location,
            "Using ranges of the form [begin:end] with begin value greater than the end value is deprecated");
      }
    } else if (!site_.has_flag(SyntaxNode::kIsNotLiteral)) {
      if (is_descending && step.get_number() > 0)
        machine.warn(site_, "begin is greater than the end, but step is positive");
      if (end.get_number() > begin.get_number() && step.get_number() < 0) {
        machine.warn(site_, "begin is smaller than the end, but step is negative");
      }
    }
    return machine.heap.create(Value::Tag::kRange, {begin, step, end});
  }

 private:
  const SyntaxNode& site_;
  std::span<const Operand> fields_;
};

class FunctionLiteralCode final : public Code {
 public:
  explicit FunctionLiteralCode(CallableSyntax& callable) : callable_(callable) {}

  Value evaluate(Machine& machine, Value* frame) const override {
    ++machine.closure_count;
    return machine.heap.create(Value::Tag::kFunction, {Value::from_pointer(&callable_), Machine::make_link(frame)});
  }

 private:
  CallableSyntax& callable_;
};

std::span<const Operand> compile_operands(Compiler& compiler, const SyntaxNode& syntax, Scope& scope) {
  const std::span<Operand> operands = compiler.arena.create_array<Operand>(syntax.count_children());
  auto operand = operands.begin();
  for (const SyntaxNode& child : syntax) *operand++ = compiler.compile_expression(child.get_argument_value(), scope);
  return operands;
}

Operand compile_list(Compiler& compiler, const SyntaxNode& syntax, Scope& scope) {
  const std::span<const Operand> elements = compile_operands(compiler, syntax, scope);
  if (std::ranges::all_of(elements, &Operand::is_constant)) {
    return compiler.create_constant(ListCode(elements).evaluate(compiler.machine, nullptr));
  }
  if (std::ranges::none_of(syntax,
                           [](const SyntaxNode& element) { return element.has_flag(SyntaxNode::kIsGenerator); })) {
    if (elements.size() == 1) return compiler.create<ShortListCode<1>>(elements);
    if (elements.size() == 2) return compiler.create<ShortListCode<2>>(elements);
    if (elements.size() == 3) return compiler.create<ShortListCode<3>>(elements);
    if (elements.size() == 4) return compiler.create<ShortListCode<4>>(elements);
  }
  return compiler.create<ListCode>(elements);
}

Operand compile_unary(Compiler& compiler, const SyntaxNode& syntax, Scope& scope) {
  const Operand operand = compiler.compile_expression(syntax.get_child(0), scope);
  if (syntax.kind == SyntaxKind::kNot) return compiler.create<NotCode>(operand);
  if (operand.is_constant() && operand.get_constant().is_number()) {
    return compiler.create_constant(apply_unary_operator(compiler.machine, syntax, operand.get_constant()));
  }
  return compiler.create<UnaryCode>(syntax, operand);
}

Operand compile_binary(Compiler& compiler, const SyntaxNode& syntax, Scope& scope) {
  using enum SyntaxKind;
  const BinaryOperands operands{syntax, compiler.compile_expression(syntax.get_child(0), scope),
                                compiler.compile_expression(syntax.get_child(1), scope)};
  switch (syntax.kind) {
    case kIndex:
      if (const SyntaxNode& index = syntax.get_child(1); index.kind == kNumber && index.number < UINT32_MAX) {
        return compiler.create<FixedIndexCode>(operands.left, static_cast<std::uint32_t>(index.number), "");
      }
      return compiler.create<IndexCode>(operands);
    case kOr:
      return compiler.create<BooleanCode<kOr>>(operands);
    case kAnd:
      return compiler.create<BooleanCode<kAnd>>(operands);
    case kEqual:
      return compiler.create<BooleanCode<kEqual>>(operands);
    case kNotEqual:
      return compiler.create<BooleanCode<kNotEqual>>(operands);
    case kLess:
      return compiler.create<OrderingCode<std::less<>>>(operands);
    case kLessEqual:
      return compiler.create<OrderingCode<std::less_equal<>>>(operands);
    case kGreater:
      return compiler.create<OrderingCode<std::greater<>>>(operands);
    case kGreaterEqual:
      return compiler.create<OrderingCode<std::greater_equal<>>>(operands);
    case kAdd:
      return compiler.create<ArithmeticCode<std::plus<>>>(operands);
    case kSubtract:
      return compiler.create<ArithmeticCode<std::minus<>>>(operands);
    case kMultiply:
      return compiler.create<ArithmeticCode<std::multiplies<>>>(operands);
    case kDivide:
      return compiler.create<ArithmeticCode<std::divides<>>>(operands);
    default:
      return compiler.create<ArithmeticCode<AlwaysGeneral>>(operands);
  }
}

Operand compile_by_kind(Compiler& compiler, const SyntaxNode& syntax, Scope& scope, Position position) {
  using enum SyntaxKind;
  Heap& heap = compiler.machine.heap;
  const auto compile_child = [&](std::size_t index) {
    return compiler.compile_expression(syntax.get_child(index), scope, position);
  };
  const auto compile_body = [&](Scope& inner) {
    return syntax.find_child(1) != nullptr ? compiler.compile_expression(syntax.get_child(1), inner, position)
                                           : Operand();
  };
  switch (syntax.kind) {
    case kUndefined:
      return {};
    case kTrue:
    case kFalse:
      return compiler.create_constant(Value::from_bool(syntax.kind == kTrue));
    case kNumber:
      return compiler.create_constant(Value(syntax.number));
    case kString:
      return compiler.create_constant(heap.create_string(syntax.get_text()));
    case kNumberList:
      return compiler.create_constant(heap.create_number_list(syntax.get_numbers()));
    case kHexadecimal:
      if (!compiler.machine.is_development_dialect) return compiler.compile_variable(syntax, scope);
      return compiler.create_constant(Value(std::strtod(std::string(syntax.name.get_text()).c_str(), nullptr)));
    case kVariable:
      return compiler.compile_variable(syntax, scope);
    case kList:
      return compile_list(compiler, syntax, scope);
    case kRange:
      return compiler.create<RangeCode>(syntax, compile_operands(compiler, syntax, scope));
    case kMember: {
      const std::string_view name = syntax.name.get_text();
      const std::uint32_t index = name == "x" ? 0 : name == "y" ? 1 : name == "z" ? 2 : UINT32_MAX;
      return compiler.create<FixedIndexCode>(compiler.compile_expression(syntax.get_child(0), scope), index, name);
    }
    case kCall:
      return compiler.compile_call(syntax, scope, position);
    case kConditional:
    case kIf:
      return compiler.create<ConditionalCode>(compiler.compile_expression(syntax.get_child(0), scope), compile_child(1),
                                              syntax.find_child(2) != nullptr ? compile_child(2) : &kEmptyGenerator);
    case kLet:
      return compiler.compile_let(syntax, scope, compile_body);
    case kAssert:
      return compiler.compile_assert(syntax, scope, compile_body);
    case kEcho:
      return compiler.compile_echo(syntax, scope, compile_body);
    case kFor:
      return compiler.compile_for(syntax, syntax.get_child(0).first_child, scope, compile_body);
    case kCStyleFor:
      return compiler.compile_c_style_for(syntax, scope);
    case kEach:
      return compiler.compile_each(syntax, scope);
    case kFunctionLiteral:
      return compiler.create<FunctionLiteralCode>(compiler.get_callable(syntax, scope));
    case kNot:
    case kNegate:
    case kBitwiseNot:
      return compile_unary(compiler, syntax, scope);
    default:
      return compile_binary(compiler, syntax, scope);
  }
}

}  // namespace

Operand Compiler::compile_expression(const SyntaxNode& syntax, Scope& scope, Position position) {
  machine.safepoint.poll_at(syntax.location);
  const bool needs_poll = ++nesting_depth % kPollIntervalDepth == 0;
  const Operand operand = compile_by_kind(*this, syntax, scope, position);
  --nesting_depth;
  return needs_poll && operand.is_code() ? create<PollCode>(syntax, operand) : operand;
}

std::span<const Operand> Compiler::compile_arguments(const SyntaxNode& arguments, Scope& scope) {
  return compile_operands(*this, arguments, scope);
}

Operand Compiler::compile_variable(const SyntaxNode& syntax, Scope& scope, bool is_optional) {
  const auto compile_unknown = [&] { return is_optional ? Operand() : create<UnknownVariableCode>(syntax); };
  if (syntax.name.is_special())
    return create<SpecialVariableCode>(machine.specials.get_cell(syntax.name), compile_unknown());

  Operand result;
  Operand* next_candidate = &result;
  for_each_candidate(scope, syntax.name, [&](const Candidate& candidate) {
    if (candidate.constant != nullptr) {
      *std::exchange(next_candidate, nullptr) = Operand::from_constant(candidate.constant);
    } else if (candidate.is_certain && candidate.hop_count == 0) {
      *std::exchange(next_candidate, nullptr) = Operand::from_slot(candidate.slot);
    } else {
      auto* code = create<VariableCode>(candidate.hop_count, candidate.slot);
      code->is_global = candidate.is_global;
      *std::exchange(next_candidate, candidate.is_certain ? nullptr : &code->fallback) = code;
    }
    return next_candidate != nullptr;
  });
  static const Symbol kPi("PI");
  if (next_candidate != nullptr)
    *next_candidate = syntax.name == kPi ? create_constant(Value(std::numbers::pi)) : compile_unknown();
  return result;
}

}  // namespace kerf::scad
