#include "solid/measure/local_boundary.h"

#include <algorithm>
#include <format>

#include "math/points.h"
#include "mesh/implicit_shapes.h"
#include "mesh/primitives.h"
#include "solid/boundary/csg_node.h"
#include "support/deadline.h"

namespace kerf {
namespace {

/// Limits the search for a region, since any number of triangles may touch the focus itself.
constexpr int kMaxRegionHalvingCount = 8;
/// A larger implicit shape exhausts any budget, so that its mesh is built only if it is at the focus.
constexpr std::size_t kMaxExpandedTriangleCount = 1'000'000;

/// Subtracts the number of triangles of `node` whose bounds overlap `region` from `budget`, until that is negative.
void consume_triangle_budget(const CsgNode& node, const Box& region, std::ptrdiff_t& budget) {
  if (budget < 0 || !boxes_overlap(node.bounds, region)) return;
  if (!node.leaf) {
    consume_triangle_budget(*node.left, region, budget);
    return consume_triangle_budget(*node.right, region, budget);
  }
  check_deadline();
  const ShapePtr& shape = node.leaf->get_shape();
  if (shape->is_implicit() && count_triangles(*shape) > kMaxExpandedTriangleCount) {
    budget = -1;
    return;
  }
  const ShapePtr explicit_shape = get_explicit_shape(shape);
  const Mesh& mesh = explicit_shape->mesh;
  for (const Triangle& triangle : mesh.triangles) {
    Box bounds;
    for (const std::uint32_t index : triangle) bounds.add(node.leaf->get_transform()(mesh.vertices[index]));
    if (boxes_overlap(bounds, region) && --budget < 0) return;
  }
}

std::optional<Box> choose_region(const std::vector<CsgNodePtr>& parts, const Box& bounds,
                                 const FeatureOptions& options) {
  const auto is_within_budget = [&](const Box& region) {
    std::ptrdiff_t budget = options.max_triangle_count;
    for (const CsgNodePtr& part : parts) consume_triangle_budget(*part, region, budget);
    return budget >= 0;
  };
  if (is_within_budget(bounds)) return std::nullopt;
  const Box focus{to_vec3(options.focus), to_vec3(options.focus)};
  Vec3 half_size(glm::length(bounds.size()) / 2);
  for (int i = 0; i < kMaxRegionHalvingCount && !is_within_budget(focus.expand_by(half_size)); ++i) half_size /= 2;
  return focus.expand_by(half_size);
}

/// Returns a solid that equals `node` within `region`.
SolidPtr prune_to_region(const CsgNode& node, const Box& region) {
  if (!boxes_overlap(node.bounds, region)) return nullptr;
  if (node.leaf) return node.to_solid();
  return combine_operands(node.operation, {prune_to_region(*node.left, region), prune_to_region(*node.right, region)});
}

SolidPtr make_box_solid(const Box& box) {
  return apply_transform(Affine::from_scale(box.size(), box.low), make_solid(get_unit_cube()));
}

/// Returns a box that contains the part of `bounds` that `section` keeps, and has a face in the section plane.
SolidPtr make_half_space(const Section& section, const Box& bounds) {
  const Vec3 up = glm::normalize(to_vec3(section.normal));
  if (!is_finite(up) || !is_finite(to_vec3(section.point)))
    throw Error("section point must be finite and section normal must be finite and nonzero");
  Vec3 other_axis(0);
  other_axis[(find_largest_axis(glm::abs(up)) + 1) % 3] = 1;
  const Vec3 tangent = glm::normalize(glm::cross(other_axis, up));
  const double radius = glm::length(bounds.size());
  const double height = std::min(glm::dot(up, to_vec3(section.point) - bounds.get_center()), radius);
  if (height <= -radius) return nullptr;
  return apply_transform({{tangent, glm::cross(up, tangent), up}, bounds.get_center()},
                         make_box_solid({Vec3(-radius), {radius, radius, height}}));
}

}  // namespace

LocalBoundary compute_local_boundary(const Solid& solid, const FeatureOptions& options) {
  if (const Vec3 focus = to_vec3(options.focus); !is_finite(focus))
    throw Error(std::format("focus must be finite, got ({}, {}, {})", focus.x, focus.y, focus.z));
  const std::vector<CsgNodePtr> parts = build_union_operands(solid.node());
  if (parts.empty()) return {};
  Box bounds;
  for (const CsgNodePtr& part : parts) bounds.add(part->bounds);

  LocalBoundary boundary{.region = choose_region(parts, bounds, options)};
  const Box region = boundary.region.value_or(bounds.expand_by(Vec3(glm::length(bounds.size()))));
  std::vector<SolidPtr> pruned_parts;
  pruned_parts.reserve(parts.size());
  for (const CsgNodePtr& part : parts) pruned_parts.push_back(prune_to_region(*part, region));
  std::vector<SolidPtr> operands{combine_operands(Boolean::kUnion, std::move(pruned_parts)), make_box_solid(region)};
  if (options.section) operands.push_back(make_half_space(*options.section, bounds));
  // An intersection is a single union operand, unless it is empty.
  for (const CsgNodePtr& node : build_union_operands(combine_operands(Boolean::kIntersection, std::move(operands)))) {
    boundary.facets = compute_boundary(*node);
    boundary.tolerance = 2 * node->get_tolerance();
  }
  return boundary;
}

}  // namespace kerf
