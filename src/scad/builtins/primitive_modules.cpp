#include <cmath>

#include "scad/builtins/modules.h"
#include "scad/runtime/value_text.h"

namespace kerf::scad {
namespace {

void check_size_range(const ModuleCall& call, std::string_view parameter, double size) {
  if (call.machine.options.checks_parameter_ranges && !(size > 0 && std::isfinite(size))) {
    call.warn("{}({}=...) must be positive and finite, got {}", call.module.name, parameter, Value(size));
  }
}

/// `cube` or `square`.
template <std::size_t kDimension>
void add_box_arguments(const ModuleCall& call) {
  const Value size = call["size"];
  std::array<double, kDimension> sides{};
  sides.fill(size.get_number_or(1));
  if (!size.is_undefined() && !size.is_number() && !read_numbers(size, sides)) {
    call.warn("Unable to convert {}(size={}, ...) parameter to a number or a vec{} of numbers", call.module.name, size,
              kDimension);
    if (kDimension == 2) sides.fill(1);
  } else {
    const auto invalid = std::ranges::find_if(sides, [](double side) { return !(side > 0 && std::isfinite(side)); });
    if (invalid != sides.end()) check_size_range(call, "size", *invalid);
  }
  call.packer.add_numbers("size", sides);
  call.packer.add_bool("center", call.get_flag("center"));
}

/// A diameter beats a radius.
std::optional<double> read_radius(const ModuleCall& call, std::string_view radius_name,
                                  std::string_view diameter_name) {
  const Value radius = call[radius_name];
  const Value diameter = call[diameter_name];
  if (!diameter.is_number()) return radius.is_number() ? std::optional(radius.get_number()) : std::nullopt;
  if (radius.is_number())
    call.warn("Ignoring radius variable '{}' as diameter '{}' is defined too.", radius_name, diameter_name);
  return diameter.get_number() / 2;
}

/// `sphere` or `circle`.
void add_round_arguments(const ModuleCall& call) {
  call.add_facet_arguments(true);
  const double radius = read_radius(call, "r", "d").value_or(1);
  check_size_range(call, "r", radius);
  call.packer.add_number("r", radius);
}

void add_cylinder_arguments(const ModuleCall& call) {
  call.add_facet_arguments(true);
  const double height = call["h"].get_number_or(1);
  const std::optional<double> radius = read_radius(call, "r", "d");
  const std::optional<double> given_bottom = read_radius(call, "r1", "d1");
  const std::optional<double> given_top = read_radius(call, "r2", "d2");
  if (radius && (given_bottom || given_top)) call.warn("Cylinder parameters ambiguous");
  const double bottom = given_bottom.value_or(radius.value_or(1));
  const double top = given_top.value_or(radius.value_or(1));
  check_size_range(call, "h", height);
  if (bottom != 0) check_size_range(call, "r1", bottom);
  if (top != 0 || bottom == 0) check_size_range(call, "r2", top);
  call.packer.add_number("h", height);
  call.packer.add_number("r1", bottom);
  call.packer.add_number("r2", top);
  call.packer.add_bool("center", call.get_flag("center"));
}

/// Adds a list of points or of faces. An element that is no number reads as NaN, and a row that is no list as one
/// element. OpenSCAD exports such a value as it was given.
void add_rows(const ModuleCall& call, std::string_view name, Value rows) {
  if (rows.is_undefined()) return call.packer.add_undefined(name);
  const std::span<const Value> elements = rows.get_list_or_empty();
  // A flat list, whose first element is no row, has no row ends.
  const bool has_rows = !elements.empty() && elements[0].is_list();
  call.packer.begin_argument();
  call.packer.reserve_rows(elements.size(), 3 * elements.size());
  bool is_regular = rows.is_list();
  for (const Value& row : elements) {
    call.machine.safepoint.poll();
    is_regular &= row.is_list();
    for (const Value element : row.is_list() ? row.get_list_or_empty() : std::span(&row, 1)) {
      is_regular &= element.is_number();
      call.packer.append_number(element.get_number_or(NAN));
    }
    if (has_rows) call.packer.end_row();
  }
  call.packer.end_argument(name, NodeArgument::Type::kRows, is_regular ? "" : std::format("{}", rows));
}

/// The development version replaces an invalid point by the origin. A point in space may lack its z.
void add_validated_points(const ModuleCall& call, std::size_t dimension) {
  const Value points = call["points"];
  if (!points.is_list()) call.warn("Unable to convert points = {} to a vector of coordinates", points);
  call.packer.begin_argument();
  call.packer.reserve_rows(points.get_list_or_empty().size(), dimension * points.get_list_or_empty().size());
  for (const Value& point : points.get_list_or_empty()) {
    call.machine.safepoint.poll();
    std::array<double, 3> coordinates{};
    if (point.get_list_or_empty().size() > dimension || !read_finite_vector(point, coordinates)) {
      call.warn("Unable to convert points[{}] = {} to a vec{} of numbers", &point - points.get_elements().data(), point,
                dimension);
    }
    call.packer.append_numbers(std::span(coordinates).first(dimension));
    call.packer.end_row();
  }
  call.packer.end_argument("points", NodeArgument::Type::kRows);
}

/// The development version drops each invalid index, and then each row with fewer than `min_index_count`.
void add_validated_indices(const ModuleCall& call, std::string_view name, Value rows, std::size_t min_index_count) {
  const bool has_points = call["points"].is_list();
  if (has_points && !rows.is_list())
    call.warn("Unable to convert {} = {} to a vector of vector of point indices", name, rows);
  const auto point_count = static_cast<double>(call["points"].get_list_or_empty().size());
  std::vector<double> indices;
  call.packer.begin_argument();
  for (const Value& row : has_points ? rows.get_list_or_empty() : std::span<const Value>()) {
    call.machine.safepoint.poll();
    const std::ptrdiff_t row_index = &row - rows.get_elements().data();
    if (!row.is_list()) call.warn("Unable to convert {}[{}] = {} to a vector of numbers", name, row_index, row);
    indices.clear();
    for (const Value& index : row.get_list_or_empty()) {
      const std::ptrdiff_t column = &index - row.get_elements().data();
      if (!index.is_number()) {
        call.warn("Unable to convert {}[{}][{}] = {} to a number", name, row_index, column, index);
      } else if (index.get_number() > -1 && index.get_number() < point_count) {
        indices.push_back(static_cast<std::uint32_t>(index.get_number()));
      } else {
        call.warn("Point index {} is out of bounds (from {}[{}][{}])", index, name, row_index, column);
      }
    }
    if (!row.is_list() || indices.size() < min_index_count) continue;
    call.packer.append_numbers(indices);
    call.packer.end_row();
  }
  call.packer.end_argument(name, NodeArgument::Type::kRows);
}

void add_polyhedron_arguments(const ModuleCall& call) {
  Value faces = call["faces"];
  if (faces.is_undefined() && !call["triangles"].is_undefined()) {
    faces = call["triangles"];
    call.machine.warn_deprecated(
        {}, "polyhedron(triangles=[]) will be removed in future releases. Use polyhedron(faces=[]) instead.");
  }
  if (call.machine.is_development_dialect) {
    add_validated_points(call, 3);
    add_validated_indices(call, "faces", faces, 3);
  } else {
    add_rows(call, "points", call["points"]);
    add_rows(call, "faces", faces);
  }
  call.add_convexity(1);
}

void add_polygon_arguments(const ModuleCall& call) {
  const bool validates = call.machine.is_development_dialect;
  validates ? add_validated_points(call, 2) : add_rows(call, "points", call["points"]);
  if (validates && !call["paths"].is_undefined()) {
    add_validated_indices(call, "paths", call["paths"], 0);
  } else {
    add_rows(call, "paths", call["paths"]);
  }
  call.add_convexity(1);
}

}  // namespace

std::vector<BuiltinModule> create_primitive_modules() {
  constexpr auto kLeaf = BuiltinModule::Kind::kLeaf;
  return {
      {"cube", NodeType::kCube, kLeaf, add_box_arguments<3>, {"size", "center"}, 2},
      {"square", NodeType::kSquare, kLeaf, add_box_arguments<2>, {"size", "center"}, 2},
      {"sphere", NodeType::kSphere, kLeaf, add_round_arguments, {"r", "d"}, 1},
      {"circle", NodeType::kCircle, kLeaf, add_round_arguments, {"r", "d"}, 1},
      {"cylinder",
       NodeType::kCylinder,
       kLeaf,
       add_cylinder_arguments,
       {"h", "r1", "r2", "center", "r", "d", "d1", "d2"},
       4},
      {"polyhedron",
       NodeType::kPolyhedron,
       kLeaf,
       add_polyhedron_arguments,
       {"points", "faces", "convexity", "triangles"},
       3},
      {"polygon", NodeType::kPolygon, kLeaf, add_polygon_arguments, {"points", "paths", "convexity"}, 3},
  };
}

}  // namespace kerf::scad
