// Bounds of a Boolean whose result is much smaller than its operands. Operand bounds cannot detect that case, and
// boundary evaluation is slow, so a few interior samples are tested first. They prove that nearly every solid is large.
#include <algorithm>
#include <span>

#include "solid/boundary/csg_node.h"
#include "solid/boundary/operations.h"

namespace kerf {
namespace {

constexpr std::size_t kMaxSampleCount = 256;
constexpr std::size_t kMaxTriangleCount = 20'000;
/// The step of the R3 low-discrepancy sequence: the fractional parts of its multiples fill the unit cube evenly.
constexpr Vec3 kR3SequenceStep{0.8191725, 0.6710436, 0.5497005};
/// Scales the default tolerance to well below six significant digits, because the result may be that thin, but well
/// above double-precision rounding error.
constexpr double kToleranceScale = 1e-4;

void collect_leaves(const CsgNode& node, std::vector<const TransformedShape*>& leaves) {
  if (node.leaf) return leaves.push_back(node.leaf.get());
  collect_leaves(*node.left, leaves);
  collect_leaves(*node.right, leaves);
}

bool contains_point(const CsgNode& node, const Vec3& point) {
  if (!box_contains(node.bounds, {point, point})) return false;
  if (node.leaf) return node.leaf->contains(point);
  if (node.operation == Boolean::kUnion) return contains_point(*node.left, point) || contains_point(*node.right, point);
  return contains_point(*node.left, point) &&
         contains_point(*node.right, point) == (node.operation == Boolean::kIntersection);
}

bool is_smaller_than(const Box& box, double max_diagonal) {
  return box.empty() || glm::length(box.size()) < max_diagonal;
}

/// Adds sample points that are inside `node` to `result_bounds`, until its diagonal reaches `max_diagonal`. Samples are
/// taken throughout the node's bounds and, to find thin solids, next to the faces of `leaves`.
void add_interior_samples(const CsgNode& node, std::span<const TransformedShape* const> leaves, double max_diagonal,
                          Box& result_bounds) {
  for (std::size_t i = 0; i < kMaxSampleCount && is_smaller_than(result_bounds, max_diagonal); ++i) {
    // Every second sample is on the first leaf, which is the minuend of a difference.
    const TransformedShape& leaf = *leaves[i % 2 * (i / 2 * 7919 % leaves.size())];
    const Mesh& mesh = leaf.get_shape()->mesh;
    const auto& [a, b, c] = mesh.triangles[i / 2 * 7907 % mesh.triangles.size()];
    const Vec3 center = (mesh.vertices[a] + mesh.vertices[b] + mesh.vertices[c]) / 3.0;
    const Vec3 normal = glm::cross(mesh.vertices[b] - center, mesh.vertices[c] - center);
    const Vec3 offset = glm::normalize(normal) * leaf.get_shape()->bounds.size() * 1e-4;
    const Vec3 volume_sample = node.bounds.low + node.bounds.size() * glm::fract(kR3SequenceStep * (1.0 + i));
    for (const Vec3& point :
         {leaf.get_transform()(center - offset), leaf.get_transform()(center + offset), volume_sample}) {
      if (contains_point(node, point)) result_bounds.add(point);
    }
  }
}

}  // namespace

Box compute_tight_bounds(const SolidPtr& solid, double max_diagonal) {
  const std::vector<CsgNodePtr> parts = build_union_operands(solid);
  Box result_bounds;
  std::size_t triangle_count = 0;
  std::vector<const TransformedShape*> leaves;
  for (const CsgNodePtr& part : parts) {
    leaves.clear();
    collect_leaves(*part, leaves);
    if (std::ranges::any_of(leaves, [](const TransformedShape* leaf) { return leaf->get_shape()->is_implicit(); })) {
      // An implicit shape has too many triangles to evaluate.
      result_bounds.add(part->bounds);
    } else {
      add_interior_samples(*part, leaves, max_diagonal, result_bounds);
    }
    if (!is_smaller_than(result_bounds, max_diagonal)) return {};
    if (is_smaller_than(part->bounds, max_diagonal)) continue;
    for (const TransformedShape* leaf : leaves) triangle_count += leaf->get_shape()->mesh.triangles.size();
  }
  if (triangle_count > kMaxTriangleCount) return {};

  for (const CsgNodePtr& part : parts) {
    if (is_smaller_than(part->bounds, max_diagonal)) {
      result_bounds.add(part->bounds);
    } else {
      for (const Facet& facet : compute_boundary(*part, part->get_tolerance(kToleranceScale)))
        result_bounds.add(facet.compute_bounds());
    }
    if (!is_smaller_than(result_bounds, max_diagonal)) return {};
  }
  return result_bounds;
}

}  // namespace kerf
