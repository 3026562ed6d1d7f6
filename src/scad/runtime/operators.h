// The general cases of the operators. The compiler's nodes handle numbers inline.
#pragma once

#include <optional>

#include "scad/runtime/machine.h"

namespace kerf::scad {

/// Applies the arithmetic, bit or ordering operator of `site`. An invalid operation warns and gives `undef`.
Value apply_binary_operator(Machine& machine, const SyntaxNode& site, Value left, Value right);
Value apply_unary_operator(Machine& machine, const SyntaxNode& site, Value operand);

/// `%`: the remainder with the sign of the dividend.
double compute_remainder(double dividend, double divisor);

bool are_heap_values_equal(Value left, Value right);

/// `==`, which is structural.
inline bool are_equal(Value left, Value right) {
  if (left.is_number()) return left.get_number() == right.get_number();
  if (!left.is_on_heap() || left.get_tag() != right.get_tag()) return left.is_identical(right);
  return left.get_header()->length == right.get_header()->length && are_heap_values_equal(left, right);
}

/// `<`. Nothing if the operands have no order.
std::optional<bool> compare_less(Value left, Value right);

/// `container[index]`. Any invalid index gives `undef`.
Value get_element(Machine& machine, Value container, Value index);

/// The value of an object's key, or null.
const Value* find_member(Value object, std::string_view key);

/// `container.name`: a coordinate or swizzle of a list, a field of a range, or a member of an object.
Value get_member(Machine& machine, Value container, std::string_view name);

/// The number of elements that a loop over `range` would have, or `UINT32_MAX` if it is at least that.
std::uint32_t count_range_elements(const Range& range);

/// Calls `visit` with each element of a range that has `element_count` elements. A step of zero gives none.
template <class Visitor>
void for_each_in_range(const Range& range, std::uint32_t element_count, Visitor visit) {
  if (range.step == 0) return;
  for (std::uint32_t index = 0; index < element_count; ++index) {
    visit(index == 0 ? range.begin : range.begin + index * range.step);
  }
}

}  // namespace kerf::scad
