#include "scad/runtime/operators.h"

#include <cmath>
#include <functional>

#include "scad/runtime/matrix_product.h"
#include "scad/runtime/strings.h"
#include "scad/runtime/value_text.h"
#include "scad/syntax/printer.h"

namespace kerf::scad {
namespace {

/// A pass over a huge list must not delay an interrupt.
void poll_periodically(const Machine& machine, std::size_t index) {
  constexpr std::size_t kInterval = 1 << 16;
  if (index % kInterval == kInterval - 1) [[unlikely]]
    machine.safepoint.poll();
}

/// Applies `operation` to corresponding elements, truncating to the shorter list. An invalid pair gives `undef`.
template <class Operation>
Value combine_lists(Machine& machine, std::span<const Value> left, std::span<const Value> right, Operation operation) {
  const std::size_t count = std::min(left.size(), right.size());
  const Value result = machine.heap.allocate_uninitialized(Value::Tag::kList, count);
  const std::span<Value> output = result.get_elements();
  for (std::size_t index = 0; index < count; ++index) {
    poll_periodically(machine, index);
    if (left[index].is_number() && right[index].is_number()) [[likely]] {
      output[index] = Value(operation(left[index].get_number(), right[index].get_number()));
      continue;
    }
    std::ranges::fill(output.subspan(index), Value());
    for (machine.count_step(); index < count; ++index) {
      if (left[index].is_list() && right[index].is_list()) {
        output[index] = combine_lists(machine, left[index].get_elements(), right[index].get_elements(), operation);
      } else if (left[index].is_number() && right[index].is_number()) {
        output[index] = Value(operation(left[index].get_number(), right[index].get_number()));
      }
    }
  }
  return result;
}

/// Applies `operation` to every number in nested lists. Any other element gives `undef`.
template <class Operation>
Value map_numbers(Machine& machine, std::span<const Value> input, Operation operation) {
  const Value result = machine.heap.allocate_uninitialized(Value::Tag::kList, input.size());
  const std::span<Value> output = result.get_elements();
  bool has_lists = false;
  for (std::size_t index = 0; index < input.size(); ++index) {
    poll_periodically(machine, index);
    output[index] = input[index].is_number() ? Value(operation(input[index].get_number())) : Value();
    has_lists |= input[index].is_list();
  }
  if (!has_lists) return result;
  machine.count_step();
  for (std::size_t index = 0; index < input.size(); ++index) {
    if (input[index].is_list()) output[index] = map_numbers(machine, input[index].get_elements(), operation);
  }
  return result;
}

/// Bit operators truncate their operands to signed 64-bit integers.
std::int64_t to_bit_operand(double number) {
  return std::abs(number) < 0x1p63 ? static_cast<std::int64_t>(number) : INT64_MIN;
}

Value apply_to_numbers(Machine& machine, const SyntaxNode& site, double left, double right) {
  using enum SyntaxKind;
  switch (site.kind) {
    case kAdd:
      return Value(left + right);
    case kSubtract:
      return Value(left - right);
    case kMultiply:
      return Value(left * right);
    case kDivide:
      return Value(left / right);
    case kModulo:
      return Value(compute_remainder(left, right));
    case kPower:
      return Value(std::pow(left, right));
    case kBitwiseOr:
      return Value(static_cast<double>(to_bit_operand(left) | to_bit_operand(right)));
    case kBitwiseAnd:
      return Value(static_cast<double>(to_bit_operand(left) & to_bit_operand(right)));
    default:
      break;
  }
  const std::int64_t shift = to_bit_operand(right);
  if (shift < 0 || shift >= 64) {
    machine.warn(site, "shift count must be in [0, 63], got {}", Value(right));
    return {};
  }
  return Value(
      static_cast<double>(site.kind == kShiftLeft ? to_bit_operand(left) << shift : to_bit_operand(left) >> shift));
}

std::optional<bool> apply_ordering(SyntaxKind kind, Value left, Value right) {
  const bool is_swapped = kind == SyntaxKind::kGreater || kind == SyntaxKind::kLessEqual;
  const bool is_negated = kind == SyntaxKind::kLessEqual || kind == SyntaxKind::kGreaterEqual;
  if (left.is_number() && right.is_number() && std::isunordered(left.get_number(), right.get_number())) return false;
  const std::optional<bool> is_less = is_swapped ? compare_less(right, left) : compare_less(left, right);
  return is_less ? std::optional(*is_less != is_negated) : std::nullopt;
}

/// Ranges compare by their elements, so all empty ones are equal.
std::tuple<bool, double, double, std::uint32_t> get_range_order_key(Value value) {
  const Range range = value.get_range();
  const std::uint32_t count = count_range_elements(range);
  if (count == 0) return {};
  return {true, range.begin, range.step, count};
}

Value get_character(Machine& machine, Value string, std::size_t index) {
  std::string_view text = string.get_text();
  if (text.size() == string.get_character_count()) return machine.heap.create_string(text.substr(index, 1));
  for (; index > 0; --index) take_character(text);
  return machine.heap.create_string(take_character(text));
}

Value swizzle_list(Machine& machine, Value list, std::string_view name) {
  for (const std::string_view letters : {"xyzw", "rgba"}) {
    if (name.size() > letters.size() || name.find_first_not_of(letters) != std::string_view::npos) continue;
    std::array<Value, 4> elements;
    for (std::size_t index = 0; index < name.size(); ++index) {
      elements[index] = get_element(machine, list, Value::from_size(letters.find(name[index])));
    }
    return name.size() == 1 ? elements[0]
                            : machine.heap.create(Value::Tag::kList, std::span(elements).first(name.size()));
  }
  return {};
}

}  // namespace

double compute_remainder(double dividend, double divisor) {
  // `fmod` is slow, and most operands are indices.
  if (dividend > 0 && dividend <= UINT32_MAX && divisor >= 1 && divisor <= UINT32_MAX) {
    const auto integer_dividend = static_cast<std::uint32_t>(dividend);
    const auto integer_divisor = static_cast<std::uint32_t>(divisor);
    if (integer_dividend == dividend && integer_divisor == divisor) return integer_dividend % integer_divisor;
  }
  return std::fmod(dividend, divisor);
}

Value apply_binary_operator(Machine& machine, const SyntaxNode& site, Value left, Value right) {
  using enum SyntaxKind;
  if (site.kind >= kLess && site.kind <= kGreaterEqual) {
    if (const std::optional<bool> result = apply_ordering(site.kind, left, right)) return Value::from_bool(*result);
  } else if (left.is_list() && right.is_list()) {
    if (site.kind == kAdd) return combine_lists(machine, left.get_elements(), right.get_elements(), std::plus());
    if (site.kind == kSubtract) return combine_lists(machine, left.get_elements(), right.get_elements(), std::minus());
    if (site.kind == kMultiply) return multiply_lists(machine, site, left.get_elements(), right.get_elements());
  } else if (left.is_list() && right.is_number()) {
    const double scalar = right.get_number();
    if (site.kind == kMultiply) return map_numbers(machine, left.get_elements(), [=](double x) { return x * scalar; });
    if (site.kind == kDivide) return map_numbers(machine, left.get_elements(), [=](double x) { return x / scalar; });
  } else if (left.is_number() && right.is_list()) {
    const double scalar = left.get_number();
    if (site.kind == kMultiply) return map_numbers(machine, right.get_elements(), [=](double x) { return scalar * x; });
    if (site.kind == kDivide) return map_numbers(machine, right.get_elements(), [=](double x) { return scalar / x; });
  } else if (left.is_number() && right.is_number()) {
    return apply_to_numbers(machine, site, left.get_number(), right.get_number());
  }
  machine.warn(site, "undefined operation ({} {} {})", get_type_name(left), get_operator_text(site.kind),
               get_type_name(right));
  return {};
}

Value apply_unary_operator(Machine& machine, const SyntaxNode& site, Value operand) {
  const bool is_negation = site.kind == SyntaxKind::kNegate;
  if (operand.is_number()) {
    return Value(is_negation ? -operand.get_number() : static_cast<double>(~to_bit_operand(operand.get_number())));
  }
  if (operand.is_list() && is_negation) return map_numbers(machine, operand.get_elements(), std::negate());
  machine.warn(site, "undefined operation ({}{})", get_operator_text(site.kind), get_type_name(operand));
  return {};
}

bool are_heap_values_equal(Value left, Value right) {
  if (left.is_string()) return left.is_identical(right) || left.get_text() == right.get_text();
  if (left.is_function()) return left.is_identical(right);
  if (left.is_range()) return get_range_order_key(left) == get_range_order_key(right);
  // Identical lists are still compared, since one that contains NaN differs from itself.
  return std::ranges::equal(left.get_elements(), right.get_elements(), [](Value a, Value b) {
    if (a.is_on_heap()) Safepoint::get_current().poll();
    return are_equal(a, b);
  });
}

std::optional<bool> compare_less(Value left, Value right) {
  if (left.is_number() && right.is_number()) return left.get_number() < right.get_number();
  if (left.is_bool() && right.is_bool()) return !left.is_true() && right.is_true();
  if (left.is_string() && right.is_string()) return left.get_text() < right.get_text();
  if (left.is_range() && right.is_range()) return get_range_order_key(left) < get_range_order_key(right);
  if (!left.is_list() || !right.is_list()) return std::nullopt;
  Safepoint::get_current().poll();
  const std::span<const Value> left_elements = left.get_elements();
  const std::span<const Value> right_elements = right.get_elements();
  for (std::size_t index = 0; index < std::min(left_elements.size(), right_elements.size()); ++index) {
    const std::optional<bool> is_less = compare_less(left_elements[index], right_elements[index]);
    if (is_less != false) return is_less;
    if (compare_less(right_elements[index], left_elements[index]) == true) return false;
  }
  return left_elements.size() < right_elements.size();
}

Value get_element(Machine& machine, Value container, Value index) {
  if (container.is_object()) {
    const Value* member = index.is_string() ? find_member(container, index.get_text()) : nullptr;
    return member != nullptr ? *member : Value();
  }
  if (!container.is_on_heap() || container.is_function()) return {};
  const std::size_t count = container.is_string() ? container.get_character_count() : container.get_elements().size();
  if (!(index.get_number() > -1 && std::trunc(index.get_number()) < static_cast<double>(count))) return {};
  const auto position = static_cast<std::size_t>(index.get_number());
  return container.is_string() ? get_character(machine, container, position) : container.get_elements()[position];
}

const Value* find_member(Value object, std::string_view key) {
  const std::span<const Value> members = object.get_elements();
  for (std::size_t index = 0; index < members.size(); index += 2) {
    if (members[index].get_text() == key) return &members[index + 1];
  }
  return nullptr;
}

Value get_member(Machine& machine, Value container, std::string_view name) {
  if (container.is_list()) {
    const bool is_coordinate = name == "x" || name == "y" || name == "z";
    return is_coordinate || name.size() > 1 || machine.is_development_dialect ? swizzle_list(machine, container, name)
                                                                              : Value();
  }
  if (container.is_range()) {
    const std::span<const Value> fields = container.get_elements();
    return name == "begin" ? fields[0] : name == "step" ? fields[1] : name == "end" ? fields[2] : Value();
  }
  const Value* member = container.is_object() ? find_member(container, name) : nullptr;
  return member != nullptr ? *member : Value();
}

std::uint32_t count_range_elements(const Range& range) {
  const auto [begin, step, end] = range;
  if (std::isnan(begin) || std::isnan(step) || std::isnan(end) || (step < 0 ? begin < end : begin > end)) return 0;
  if (begin == end || std::isinf(step)) return 1;
  // A quotient that rounding has left just below an integer counts as that integer.
  const double quotient = std::abs((end - begin) / step);
  const double step_count = std::bit_cast<double>(std::bit_cast<std::uint64_t>(quotient) + 1);
  return step_count < UINT32_MAX ? static_cast<std::uint32_t>(step_count) + 1 : UINT32_MAX;
}

}  // namespace kerf::scad
