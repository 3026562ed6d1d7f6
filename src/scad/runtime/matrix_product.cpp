// Sums start at zero and run in index order, which gives OpenSCAD's results to the last bit.
#include "scad/runtime/matrix_product.h"

#include <cmath>

#include "scad/runtime/value_text.h"
#include "support/memory/memory_budget.h"

namespace kerf::scad {
namespace {

using Elements = std::span<const Value>;

bool are_all_numbers(Elements elements) {
  return std::ranges::all_of(elements, &Value::is_number);
}

/// Returns `undef` unless the operands are numbers and of equal length.
Value compute_dot_product(Elements left, Elements right) {
  if (left.size() != right.size()) return {};
  double sum = 0;
  for (std::size_t index = 0; index < left.size(); ++index) sum += left[index].get_number() * right[index].get_number();
  if (!std::isnan(sum)) [[likely]]
    return Value(sum);
  return are_all_numbers(left) && are_all_numbers(right) ? Value(sum) : Value();
}

Value multiply_matrix_by_vector(Machine& machine, Elements matrix, Elements vector) {
  const Value result = machine.heap.allocate_uninitialized(Value::Tag::kList, matrix.size());
  bool is_valid = true;
  for (std::size_t row = 0; row < matrix.size(); ++row) {
    const Value product = compute_dot_product(matrix[row].get_list_or_empty(), vector);
    is_valid &= product.is_number();
    result.get_elements()[row] = product;
  }
  return is_valid ? result : Value();
}

/// `matrix` must be rectangular.
Value multiply_vector_by_matrix(Machine& machine, Elements vector, Elements matrix) {
  if (vector.size() != matrix.size()) return {};
  const std::size_t column_count = matrix[0].get_elements().size();
  const Value result = machine.heap.allocate_uninitialized(Value::Tag::kList, column_count);
  bool has_nan = false;
  for (std::size_t column = 0; column < column_count; ++column) {
    double sum = 0;
    for (std::size_t row = 0; row < matrix.size(); ++row) {
      sum += vector[row].get_number() * matrix[row].get_elements()[column].get_number();
    }
    // A NaN may carry the payload of an operand that is not a number.
    result.get_elements()[column] = Value(std::isnan(sum) ? NAN : sum);
    has_nan |= std::isnan(sum);
  }
  const auto is_numeric_row = [](Value row) { return are_all_numbers(row.get_elements()); };
  return !has_nan || (are_all_numbers(vector) && std::ranges::all_of(matrix, is_numeric_row)) ? result : Value();
}

Value multiply_matrices(Machine& machine, Elements left, Elements right) {
  if (left[0].get_elements().size() == right.size())
    check_memory(static_cast<double>(left.size() * right[0].get_elements().size()) * sizeof(Value), "a matrix product");
  const Value result = machine.heap.create_filled_list(left.size());
  for (std::size_t row = 0; row < left.size(); ++row) {
    machine.count_step();
    const Value product = multiply_vector_by_matrix(machine, left[row].get_list_or_empty(), right);
    if (product.is_undefined()) return {};
    result.get_elements()[row] = product;
  }
  return result;
}

bool is_rectangular(Elements matrix) {
  return std::ranges::all_of(
      matrix, [&](Value row) { return row.is_list() && row.get_elements().size() == matrix[0].get_elements().size(); });
}

std::string describe_shape(Elements operand) {
  if (operand.empty() || !operand[0].is_list()) return std::format("vector of {}", operand.size());
  return std::format("{}x{} matrix", operand.size(), operand[0].get_elements().size());
}

}  // namespace

Value multiply_lists(Machine& machine, const SyntaxNode& site, Elements left, Elements right) {
  Value product;
  if (left.empty() || right.empty()) {
    machine.warn(site, "Multiplication is undefined on empty vectors");
    return product;
  }
  if (!right[0].is_list()) {
    product = left[0].is_list() ? multiply_matrix_by_vector(machine, left, right) : compute_dot_product(left, right);
  } else if (is_rectangular(right)) {
    product =
        left[0].is_list() ? multiply_matrices(machine, left, right) : multiply_vector_by_matrix(machine, left, right);
  }
  if (product.is_undefined()) {
    machine.warn(site, "undefined operation ({} * {}): the sizes must match, and every element must be a number",
                 describe_shape(left), describe_shape(right));
  }
  return product;
}

}  // namespace kerf::scad
