#include <algorithm>
#include <cmath>
#include <format>

#include "mesh/face.h"
#include "mesh/mesh.h"
#include "mesh/mesh_repair.h"
#include "mesh/surface_shape.h"
#include "polygon/triangulate.h"
#include "scad/nodes/node_types.h"

namespace kerf::scad {
namespace {

constexpr UnitShape kUnitCube{};
constexpr std::string_view kInvalidSizeReason = "the size is zero, negative or not finite";

bool is_valid_size(const Vec3& size) {
  return glm::all(glm::greaterThan(size, Vec3(0))) && is_finite(size);
}

/// Missing coordinates are zero.
Vec3 to_point(std::span<const double> row) {
  Vec3 point(0);
  for (std::size_t axis = 0; axis < std::min<std::size_t>(row.size(), 3); ++axis) point[axis] = row[axis];
  return point;
}

/// Reads a face or a path, skipping indices that are out of range.
void read_indices(const NodeContext& node, std::span<const double> row, std::size_t point_count,
                  std::vector<std::uint32_t>& indices) {
  indices.clear();
  for (const double index : row) {
    if (index >= 0 && index < point_count) {
      indices.push_back(static_cast<std::uint32_t>(index));
    } else if (node.warnings.empty()) {
      node.warnings.push_back(std::format("there is no point with index {} among {} points, so that vertex is skipped",
                                          index, point_count));
    }
  }
}

}  // namespace

Geometry evaluate_cube(const NodeContext& node) {
  const Vec3 size = node.arguments.get_vector({"size", 0}, Vec3(1));
  if (!is_valid_size(size)) return node.skip_node(3, kInvalidSizeReason);
  const Vec3 origin = node.arguments.get_flag({"center", 1}) ? -size / 2.0 : Vec3(0);
  return {3, apply_transform(Affine::from_scale(size, origin), node.model.get_unit_solid(kUnitCube))};
}

Geometry evaluate_sphere(const NodeContext& node) {
  const double radius = node.arguments.get_number({"r", 0}, node.arguments.get_number("d", 2) / 2);
  if (!is_valid_size(Vec3(radius))) return node.skip_node(3, kInvalidSizeReason);
  return {3, apply_transform(Affine::from_scale(Vec3(radius)),
                             node.model.get_unit_solid({node.count_segments(radius), 0, 0, node.is_smooth()}))};
}

Geometry evaluate_cylinder(const NodeContext& node) {
  const NodeArguments& arguments = node.arguments;
  const double height = arguments.get_number({"h", 0}, 1);
  const double common_radius = arguments.get_number("r", arguments.get_number("d", 2) / 2);
  const double bottom = arguments.get_number({"r1", 1}, arguments.get_number("d1", 2 * common_radius) / 2);
  const double top = arguments.get_number({"r2", 2}, arguments.get_number("d2", 2 * common_radius) / 2);
  const double radius = std::max(bottom, top);
  const Vec3 size(radius, radius, height);
  if (!is_valid_size(size) || !(bottom >= 0 && top >= 0)) return node.skip_node(3, kInvalidSizeReason);
  const Vec3 base(0, 0, arguments.get_flag({"center", 3}) ? -height / 2 : 0);
  const SolidPtr unit_solid =
      node.model.get_unit_solid({node.count_segments(radius), bottom / radius, top / radius, node.is_smooth()});
  return {3, apply_transform(Affine::from_scale(size, base), unit_solid)};
}

Geometry make_mesh_result(const NodeContext& node, Mesh mesh, std::string_view description, RepairWarnings warnings) {
  const auto is_not_finite = [&](std::uint32_t vertex) { return !is_finite(mesh.vertices[vertex]); };
  for (const Triangle& triangle : mesh.triangles) {
    if (std::ranges::any_of(triangle, is_not_finite)) {
      return node.skip_node(3, std::format("{} has a point that is not finite", description));
    }
  }
  // A mesh node has preview rules only in a thrown-together preview.
  if (node.is_preview) {
    const std::shared_ptr<Shape> surface = make_surface_shape(std::move(mesh));
    if (surface) surface->marks_back_faces = true;
    return {3, make_solid(surface)};
  }
  if (!node.required.faces) {
    // Libraries pass points to `hull` as a polyhedron with arbitrary faces.
    weld_vertices(mesh);
    return {3, make_solid(make_open_shape(std::move(mesh)))};
  }
  auto [shape, repair_warning, open_mesh] = repair_mesh(std::move(mesh), warnings);
  if (node.model.options.is_preview && !open_mesh.triangles.empty()) {
    shape = make_surface_shape(std::move(open_mesh));
    repair_warning = "is not closed, so its holes are patched where an operation needs its inside";
  }
  if (!shape) return node.skip_node(3, std::format("{} encloses nothing", description));
  if (!repair_warning.empty()) node.warnings.push_back(std::format("{} {}", description, repair_warning));
  return {3, make_solid(std::move(shape))};
}

Geometry evaluate_polyhedron(const NodeContext& node) {
  Mesh mesh;
  const auto points = node.arguments.get_rows({"points", 0});
  mesh.vertices.reserve(points.size());
  for (const auto row : points) mesh.vertices.push_back(to_point(row));

  const auto faces =
      node.arguments.get_rows(node.arguments.contains("triangles") ? "triangles" : NodeArguments::Key("faces", 1));
  mesh.triangles.reserve(std::max(faces.size(), 2 * points.size()));
  std::vector<std::uint32_t> vertex_indices;
  for (const auto row : faces) {
    read_indices(node, row, points.size(), vertex_indices);
    if (!std::ranges::all_of(vertex_indices, [&](std::uint32_t vertex) { return is_finite(mesh.vertices[vertex]); })) {
      return node.skip_node(3, "a point is not finite");
    }
    std::ranges::reverse(vertex_indices);  // OpenSCAD's faces run clockwise.
    add_face(mesh, vertex_indices);
  }
  return make_mesh_result(node, std::move(mesh), "the mesh", RepairWarnings::kAll);
}

Geometry evaluate_square(const NodeContext& node) {
  const Vec2 size = node.arguments.get_vector({"size", 0}, Vec2(1));
  if (!is_valid_size({size, 1})) return node.skip_node(2, kInvalidSizeReason);
  const Vec2 low = node.arguments.get_flag({"center", 1}) ? -size / 2.0 : Vec2(0);
  const Vec2 high = low + size;
  Geometry result{2};
  if (node.required.prism)
    result.solid = apply_transform(Affine::from_scale({size, 1}, {low, -0.5}), node.model.get_unit_solid(kUnitCube));
  if (node.required.polygons) {
    result.polygons = std::make_shared<const PolygonSet>(PolygonSet{{{low, {high.x, low.y}, high, {low.x, high.y}}}});
  }
  return result;
}

Geometry evaluate_circle(const NodeContext& node) {
  const double radius = node.arguments.get_number({"r", 0}, node.arguments.get_number("d", 2) / 2);
  if (!is_valid_size(Vec3(radius))) return node.skip_node(2, kInvalidSizeReason);
  const int segment_count = node.count_segments(radius);
  Geometry result{2};
  if (node.required.prism) {
    result.solid = apply_transform(Affine::from_scale({radius, radius, 1}, {0, 0, -0.5}),
                                   node.model.get_unit_solid({segment_count, 1, 1, node.is_smooth()}));
  }
  if (node.required.polygons)
    result.polygons = std::make_shared<const PolygonSet>(PolygonSet{{make_regular_polygon(segment_count, radius)}});
  return result;
}

Geometry evaluate_polygon(const NodeContext& node) {
  Contour points;
  for (const auto row : node.arguments.get_rows({"points", 0})) {
    if (!is_finite(to_point(row))) return node.skip_node(2, "a point is not finite");
    points.emplace_back(to_point(row));
  }
  std::vector<Contour> contours;
  std::vector<std::uint32_t> vertex_indices;
  for (const auto row : node.arguments.get_rows({"paths", 1})) {
    read_indices(node, row, points.size(), vertex_indices);
    Contour& contour = contours.emplace_back();
    for (const std::uint32_t vertex : vertex_indices) contour.push_back(points[vertex]);
  }
  if (contours.empty()) contours.push_back(std::move(points));
  PolygonSet polygons = fill_contours(std::move(contours), FillRule::kEvenOdd);
  return polygons.empty() ? node.skip_node(2, "the outline encloses nothing")
                          : node.make_2d_result(std::move(polygons));
}

}  // namespace kerf::scad
