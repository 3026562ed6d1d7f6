// The modules that become `multmatrix`, and `color`.
#include <cmath>

#include <glm/mat4x4.hpp>

#include "kerf/color.h"
#include "scad/builtins/modules.h"
#include "scad/builtins/trigonometry.h"
#include "scad/runtime/value_text.h"

namespace kerf::scad {
namespace {

void add_matrix(const ModuleCall& call, const glm::dmat4& matrix) {
  call.packer.begin_argument();
  for (int row = 0; row < 4; ++row) {
    call.packer.append_numbers(std::array{matrix[0][row], matrix[1][row], matrix[2][row], matrix[3][row]});
    call.packer.end_row();
  }
  call.packer.end_argument("", NodeArgument::Type::kRows);
}

/// Reads two or three numbers. With two, `vector.z` stays. On failure, a part of the list may have been read.
bool read_vector(Value list, glm::dvec3& vector) {
  const std::size_t count = list.get_list_or_empty().size();
  std::array numbers{vector.x, vector.y, vector.z};
  const bool is_valid = (count == 2 || count == 3) && read_numbers(list, std::span(numbers).first(count));
  if (is_valid || count == 3) vector = {numbers[0], numbers[1], numbers[2]};
  return is_valid;
}

void add_translation(const ModuleCall& call) {
  std::array<double, 3> offset{};
  if (!read_finite_vector(call["v"], offset))
    call.warn("Unable to convert translate({}) parameter to a vec3 or vec2 of numbers", call["v"]);
  glm::dmat4 matrix(1);
  matrix[3] = {offset[0], offset[1], offset[2], 1};
  add_matrix(call, matrix);
}

void add_scaling(const ModuleCall& call) {
  const Value given = call["v"];
  glm::dvec3 factors(given.get_number_or(1));
  // 2021.01 passes over a list of two elements that are not both numbers.
  if (!given.is_number() && !read_vector(given, factors) && given.get_list_or_empty().size() != 2) {
    call.warn("Unable to convert scale({}) parameter to a number, a vec3 or vec2 of numbers or a number", given);
  }
  glm::dmat3 matrix(1);
  for (int axis = 0; axis < 3; ++axis) matrix[axis] *= factors[axis];
  if (call.machine.options.checks_parameter_ranges &&
      !(std::isnormal(factors.x) && std::isnormal(factors.y) && std::isnormal(factors.z))) {
    call.warn("scale({}) must be finite and not zero", given);
  }
  add_matrix(call, glm::dmat4(matrix));
}

void add_reflection(const ModuleCall& call) {
  glm::dvec3 normal(1, 0, 0);
  if (!read_vector(call["v"], normal) && call["v"].get_list_or_empty().size() != 2) {
    call.warn("Unable to convert mirror({}) parameter to a vec3 or vec2 of numbers", call["v"]);
  }
  glm::dmat3 matrix(1);
  if (normal != glm::dvec3(0)) {
    // Dividing last keeps the entries exact for an axis or a diagonal.
    for (int column = 0; column < 3; ++column)
      matrix[column] -= 2.0 * normal * normal[column] / glm::dot(normal, normal);
  }
  add_matrix(call, glm::dmat4(matrix));
}

/// About x, then y, then z.
glm::dmat3 compute_euler_rotation(std::span<const Value> angles) {
  glm::dvec3 s(0);
  glm::dvec3 c(1);
  double angle = 0;
  for (int axis = static_cast<int>(std::min<std::size_t>(angles.size(), 3)); axis-- > 0;) {
    angle = angles[axis].get_number_or(angle);  // 2021.01 repeats the next angle for one that is no number.
    s[axis] = sin_degrees(angle);
    c[axis] = cos_degrees(angle);
  }
  return {{c.y * c.z, c.y * s.z, -s.y},
          {c.z * s.x * s.y - c.x * s.z, c.x * c.z + s.x * s.y * s.z, c.y * s.x},
          {c.x * c.z * s.y + s.x * s.z, -c.z * s.x + c.x * s.y * s.z, c.x * c.y}};
}

/// Rodrigues' formula.
glm::dmat3 compute_axis_rotation(double angle, const glm::dvec3& axis) {
  const double squared_length = glm::dot(axis, axis);
  if (!(squared_length > 0)) return glm::dmat3(1);
  const double cosine = cos_degrees(angle);
  const glm::dvec3 along = axis * ((1 - cosine) / squared_length);
  const glm::dvec3 skew = axis / std::sqrt(squared_length) * sin_degrees(angle);
  return {along * axis.x + glm::dvec3(cosine, skew.z, -skew.y), along * axis.y + glm::dvec3(-skew.z, cosine, skew.x),
          along * axis.z + glm::dvec3(skew.y, -skew.x, cosine)};
}

void add_rotation(const ModuleCall& call) {
  const Value angle = call["a"];
  const Value given_axis = call["v"];
  const auto is_finite_number = [](Value value) { return std::isfinite(value.get_number()); };
  if (angle.is_list()) {
    if (angle.get_elements().size() > 3 || !std::ranges::all_of(angle.get_elements(), is_finite_number)) {
      call.warn("Problem converting rotate(a={}) parameter", angle);
    } else if (!given_axis.is_undefined()) {
      call.warn("When parameter a is supplied as vector, v is ignored rotate(a={}, v={})", angle, given_axis);
    }
    // As in OpenSCAD, the product spreads a NaN over its column.
    return add_matrix(call, glm::dmat4(glm::dmat3(1) * compute_euler_rotation(angle.get_elements())));
  }
  glm::dvec3 axis(0, 0, given_axis.get_list_or_empty().size() == 2 ? 0 : 1);
  if (!read_vector(given_axis, axis) && !given_axis.is_undefined() && given_axis.get_list_or_empty().size() != 2) {
    call.warn("Problem converting rotate(..., v={}) parameter", given_axis);
  } else if (!is_finite_number(angle)) {
    call.warn("Problem converting rotate(a={}) parameter", angle);
  }
  add_matrix(call, glm::dmat4(compute_axis_rotation(is_finite_number(angle) ? angle.get_number() : 0, axis)));
}

void add_given_matrix(const ModuleCall& call) {
  glm::dmat4 matrix(1);
  const std::span<const Value> rows = call["m"].get_list_or_empty();
  for (int row = 0; row < 4 && row < std::ssize(rows); ++row) {
    const std::span<const Value> entries = rows[row].get_list_or_empty();
    for (int column = 0; column < 4 && column < std::ssize(entries); ++column) {
      matrix[column][row] = entries[column].get_number_or(matrix[column][row]);
    }
  }
  add_matrix(call, matrix / matrix[3][3]);
}

/// A name or hexadecimal digits, but none of CSS's functions.
std::optional<Color> parse_color_name(std::string_view text) {
  const bool is_one_word = std::ranges::all_of(text, [](unsigned char c) { return c == '#' || std::isalnum(c) != 0; });
  return is_one_word ? Color::try_parse(text) : std::nullopt;
}

void add_color(const ModuleCall& call) {
  const Value given = call["c"];
  std::array<double, 4> rgba{-1, -1, -1, 1};
  if (given.is_list()) {
    for (std::size_t index = 0; index < rgba.size(); ++index) {
      rgba[index] =
          static_cast<float>(index < given.get_elements().size() ? given.get_elements()[index].get_number_or(0) : 1);
      if (rgba[index] < 0 || rgba[index] > 1)
        call.warn("color() expects numbers between 0.0 and 1.0. Value of {} is out of range", Value(rgba[index]));
    }
  } else if (given.is_string()) {
    if (const std::optional<Color> color = parse_color_name(given.get_text())) {
      rgba = {color->red, color->green, color->blue, color->alpha};
    } else {
      call.warn("Unable to parse color {}", given);
    }
  }
  if (const double alpha = call["alpha"].get_number(); call.machine.is_development_dialect && (alpha < 0 || alpha > 1))
    call.warn("color() expects alpha between 0.0 and 1.0. Value of {} is out of range", call["alpha"]);
  rgba[3] = call["alpha"].get_number_or(rgba[3]);
  call.packer.add_numbers("", rgba);
}

}  // namespace

std::vector<BuiltinModule> create_transform_modules() {
  constexpr auto kOperator = BuiltinModule::Kind::kOperator;
  return {
      {"translate", NodeType::kMultmatrix, kOperator, add_translation, {"v"}, 1},
      {"scale", NodeType::kMultmatrix, kOperator, add_scaling, {"v"}, 1},
      {"mirror", NodeType::kMultmatrix, kOperator, add_reflection, {"v"}, 1},
      {"rotate", NodeType::kMultmatrix, kOperator, add_rotation, {"a", "v"}, 2},
      {"multmatrix", NodeType::kMultmatrix, kOperator, add_given_matrix, {"m"}, 1},
      {"color", NodeType::kColor, kOperator, add_color, {"c", "alpha"}, 2},
  };
}

}  // namespace kerf::scad
