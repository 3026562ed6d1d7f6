#include <algorithm>
#include <cmath>

#include "scad/nodes/node_types.h"

namespace kerf::scad {
namespace {

/// A subtracted unit prism is thicker than its minuend, so that their faces never coincide.
constexpr double kSubtrahendThickness = 1.001;

Geometry apply_boolean(const NodeContext& node, Boolean operation) {
  Geometry result{node.operand_dimension};
  result.overlays = node.unite_solids(&Geometry::overlays);
  result.highlights = node.unite_solids(&Geometry::highlights);
  if (node.operands.size() == 1) {
    result.solid = node.operands.front()->solid;
    result.polygons = node.operands.front()->polygons;
    return result;
  }
  if (node.operand_dimension == 3 || node.required.prism) {
    std::vector<SolidPtr> solids = node.get_operand_solids();
    for (std::size_t i = 1; node.operand_dimension == 2 && operation == Boolean::kDifference && i < solids.size();
         ++i) {
      solids[i] = apply_transform(Affine::from_scale({1, 1, kSubtrahendThickness}), std::move(solids[i]));
    }
    const bool is_thrown_together = node.is_preview && node.model.options.is_thrown_together;
    for (std::size_t i = 1; is_thrown_together && operation == Boolean::kDifference && i < solids.size(); ++i)
      solids[i] = apply_modifier(Modifier::kCut, std::move(solids[i]));
    result.solid = combine_operands(is_thrown_together ? Boolean::kUnion : operation, std::move(solids));
  }
  if (node.operand_dimension == 2 && node.required.polygons) {
    PolygonSet polygons =
        operation == Boolean::kUnion ? node.unite_polygons() : combine_operands(operation, node.get_operand_polygons());
    result.polygons = std::make_shared<const PolygonSet>(std::move(polygons));
  }
  return result;
}

/// The part of `transform` that acts within the plane z = 0.
Affine restrict_to_plane(const Affine& transform) {
  return {glm::dmat3(glm::dmat2(transform.linear)), {Vec2(transform.translation), 0}};
}

/// Whether `transform` maps the slab from z = -0.5 to 0.5 onto itself, without shear.
bool preserves_unit_prisms(const Affine& transform) {
  const glm::dmat3& linear = transform.linear;
  return linear[0].z == 0 && linear[1].z == 0 && glm::abs(linear[2]) == Vec3(0, 0, 1) && transform.translation.z == 0;
}

bool is_invertible(const Affine& transform) {
  return std::isnormal(glm::determinant(transform.linear));
}

Affine read_matrix(const NodeArguments& arguments) {
  const auto rows = arguments.get_rows({"m", 0});
  if (rows.empty() && arguments.contains({"m", 0})) throw Error("'m' must be a list of rows");
  const auto get_entry = [&](std::size_t row, std::size_t column) {
    return row < rows.size() && column < rows[row].size() ? rows[row][column] : row == column ? 1.0 : 0.0;
  };
  Affine transform;
  for (int column = 0; column < 4; ++column) {
    (column < 3 ? transform.linear[column] : transform.translation) =
        Vec3(get_entry(0, column), get_entry(1, column), get_entry(2, column)) / get_entry(3, 3);
  }
  return transform;
}

}  // namespace

Geometry evaluate_union(const NodeContext& node) {
  return apply_boolean(node, Boolean::kUnion);
}

Geometry evaluate_difference(const NodeContext& node) {
  return apply_boolean(node, Boolean::kDifference);
}

Geometry evaluate_intersection(const NodeContext& node) {
  return apply_boolean(node, Boolean::kIntersection);
}

Geometry evaluate_multmatrix(const NodeContext& node) {
  const Affine matrix = read_matrix(node.arguments);
  if (!is_finite(matrix.linear[0]) || !is_finite(matrix.linear[1]) || !is_finite(matrix.linear[2]) ||
      !is_finite(matrix.translation)) {
    return node.skip_node(0, "the matrix is not finite");
  }
  Geometry result = evaluate_union(node);
  if (node.is_preview && result.dimension == 2 && is_invertible(matrix) && !preserves_unit_prisms(matrix))
    result.dimension = 3;
  const Affine transform = result.dimension == 2 ? restrict_to_plane(matrix) : matrix;
  if (!is_invertible(transform)) return node.skip_node(result.dimension, "the matrix is singular");
  result.solid = apply_transform(transform, std::move(result.solid));
  result.highlights = apply_transform(transform, std::move(result.highlights));
  result.overlays = apply_transform(is_invertible(matrix) ? matrix : transform, std::move(result.overlays));
  result.polygons = node.required.polygons && result.polygons
                        ? std::make_shared<const PolygonSet>(apply_transform(transform, *result.polygons))
                        : nullptr;
  return result;
}

Geometry evaluate_color(const NodeContext& node) {
  Geometry result = evaluate_union(node);
  glm::dvec4 rgba = node.arguments.get_vector({"c", 0}, glm::dvec4(-1, -1, -1, 1));
  rgba.a = node.arguments.get_number({"alpha", 1}, rgba.a);
  // OpenSCAD writes -1 for a color that was not given or not understood.
  const bool has_only_alpha = rgba.r < 0 && rgba.g < 0 && rgba.b < 0;
  if (has_only_alpha && !(rgba.a >= 0 && rgba.a < 1)) return result;
  const auto clamp_channel = [&](int i) { return static_cast<float>(rgba[i] > 0 ? std::min(rgba[i], 1.0) : 0); };
  const Color color{has_only_alpha ? -1 : clamp_channel(0), clamp_channel(1), clamp_channel(2),
                    rgba.a >= 0 ? clamp_channel(3) : 1};
  result.solid = apply_color(color, std::move(result.solid));
  result.overlays = apply_color(color, std::move(result.overlays));
  return result;
}

Geometry evaluate_render(const NodeContext& node) {
  if (node.operand_dimension == 2 && !node.has_prism_operands) {
    Geometry result = node.make_2d_result(node.unite_polygons());
    result.overlays = node.unite_solids(&Geometry::overlays);
    return result;
  }
  Geometry result = evaluate_union(node);
  result.solid = apply_modifier(Modifier::kMerged, std::move(result.solid));
  return result;
}

}  // namespace kerf::scad
