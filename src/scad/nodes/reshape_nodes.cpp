#include <algorithm>
#include <format>

#include "scad/nodes/node_types.h"
#include "solid/boundary/operations.h"

namespace kerf::scad {
namespace {

/// Scales `bounds` to `newsize`. An axis of new size 0 is not scaled or, with `auto`, is scaled like the largest one.
Affine compute_resize_transform(const NodeContext& node, const Box& bounds) {
  Vec3 new_size = node.arguments.get_vector({"newsize", 0}, Vec3(0));
  const Vec3 is_automatic = node.arguments.get_vector({"auto", 1}, Vec3(0));
  if (node.operand_dimension == 2) new_size.z = 0;
  Vec3 scale(1);
  for (int axis = 0; axis < node.operand_dimension; ++axis) {
    const double ratio = new_size[axis] / bounds.size()[axis];
    if (ratio > 0 && is_finite(Vec3(ratio))) scale[axis] = ratio;
  }
  const double largest_axis_scale = scale[find_largest_axis(new_size)];
  for (int axis = 0; axis < node.operand_dimension; ++axis) {
    if (is_automatic[axis] != 0 && !(new_size[axis] > 0)) scale[axis] = largest_axis_scale;
  }
  return Affine::from_scale(scale);
}

}  // namespace

Geometry evaluate_hull(const NodeContext& node) {
  if (node.operand_dimension != 2) return {node.operand_dimension, make_solid(compute_hull(node.unite_solids()))};
  std::vector<Vec2> points;
  for (const Geometry* operand : node.operands) {
    if (!operand->polygons) continue;
    for (const Contour& contour : operand->polygons->contours)
      points.insert(points.end(), contour.begin(), contour.end());
  }
  return node.make_2d_result(compute_convex_hull(std::move(points)));
}

Geometry evaluate_minkowski(const NodeContext& node) {
  // OpenSCAD skips empty operands, except a first one in 2D.
  if (node.operand_dimension == 2) {
    std::vector<PolygonSet> polygon_sets = node.get_operand_polygons();
    PolygonSet sum = std::move(polygon_sets.front());
    for (PolygonSet& polygons : std::span(polygon_sets).subspan(1)) {
      if (!polygons.empty()) sum = compute_minkowski_sum(std::move(sum), std::move(polygons));
    }
    return node.make_2d_result(std::move(sum));
  }
  SolidPtr sum;
  for (const SolidPtr& solid : node.get_operand_solids()) {
    if (solid) sum = sum ? compute_minkowski_sum(sum, solid) : solid;
  }
  return {node.operand_dimension, apply_modifier(Modifier::kMerged, std::move(sum))};
}

Geometry evaluate_resize(const NodeContext& node) {
  if (node.operand_dimension == 2) {
    PolygonSet polygons = node.unite_polygons();
    const Affine transform = compute_resize_transform(node, polygons.compute_bounds());
    return node.make_2d_result(apply_transform(transform, std::move(polygons)));
  }
  const SolidPtr solid = strip_attributes(node.unite_solids());
  const Box bounds = compute_boundary_bounds(solid);
  return {node.operand_dimension,
          apply_modifier(Modifier::kMerged, apply_transform(compute_resize_transform(node, bounds), solid))};
}

Geometry evaluate_projection(const NodeContext& node) {
  const SolidPtr solid = node.unite_solids();
  return node.make_2d_result(node.arguments.get_flag({"cut", 0}) ? compute_section(solid) : project_to_xy(solid));
}

Geometry evaluate_offset(const NodeContext& node) {
  const NodeArguments& arguments = node.arguments;
  const bool is_round = arguments.contains({"r", 0}) || !arguments.contains("delta");
  const double distance = is_round ? arguments.get_number({"r", 0}, 1) : arguments.get_number("delta", 0);
  if (!is_finite(Vec3(distance)))
    return node.skip_node(2, std::format("the distance must be finite, got {}", distance));
  const JoinStyle join_style = is_round                        ? JoinStyle::kRound
                               : arguments.get_flag("chamfer") ? JoinStyle::kChamfer
                                                               : JoinStyle::kMiter;
  return node.make_2d_result(
      offset_polygons(node.unite_polygons(), distance, join_style, node.count_segments(std::abs(distance))));
}

Geometry evaluate_fill(const NodeContext& node) {
  return node.make_2d_result(remove_holes(node.unite_polygons()));
}

}  // namespace kerf::scad
