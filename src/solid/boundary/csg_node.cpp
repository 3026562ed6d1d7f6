#include "solid/boundary/csg_node.h"

#include <algorithm>
#include <format>
#include <span>

#include "kerf/error.h"
#include "mesh/surface_shape.h"

namespace kerf {
namespace {

constexpr int kMaxAlternationDepth = 200;

double compute_radius(const Box& box) {
  return glm::length(glm::max(glm::abs(box.low), glm::abs(box.high)));
}

struct NodeInstance {
  const SolidNode* node;
  Affine transform;
};

/// Descends through transform, color and modifier nodes. Returns a null node for background geometry.
NodeInstance skip_unary_nodes(NodeInstance instance) {
  while (!std::holds_alternative<ShapePtr>(instance.node->content) &&
         !std::holds_alternative<Boolean>(instance.node->content)) {
    if (instance.node->is_modifier(Modifier::kBackground)) return {};
    if (const auto* transform = std::get_if<Affine>(&instance.node->content))
      instance.transform = instance.transform * *transform;
    instance.node = instance.node->children.front().get();
  }
  return instance;
}

bool has_operation(const NodeInstance& instance, Boolean operation) {
  const auto* node_operation = instance.node ? std::get_if<Boolean>(&instance.node->content) : nullptr;
  return node_operation && *node_operation == operation;
}

/// Recursively replaces each node of `pending` whose operation is `operation` with its operands.
std::vector<NodeInstance> collect_operands(Boolean operation, std::vector<NodeInstance> pending) {
  std::vector<NodeInstance> operands;
  while (!pending.empty()) {
    const NodeInstance instance = skip_unary_nodes(pending.back());
    pending.pop_back();
    if (has_operation(instance, operation)) {
      for (const SolidPtr& child : instance.node->children) pending.push_back({child.get(), instance.transform});
    } else {
      operands.push_back(instance);
    }
  }
  return operands;
}

/// Returns bounds of the part of `box` that is outside `node`. They are tight where `node` is a large convex shape with
/// a cavity.
Box bound_complement(const CsgNode& node, const Box& box) {
  if (box.empty() || !box_contains(node.bounds, box)) return box;
  if (node.leaf) {
    bool is_covered = node.leaf->get_shape()->is_convex() && !node.leaf->get_shape()->is_implicit();
    for (int corner = 0; corner < 8 && is_covered; ++corner)
      is_covered = node.leaf->contains(glm::mix(box.low, box.high, glm::bvec3(corner & 1, corner & 2, corner & 4)));
    return is_covered ? Box{} : box;
  }
  Box bounds = bound_complement(*node.left, box);
  if (node.operation == Boolean::kUnion) return bound_complement(*node.right, bounds);
  const Box added = node.operation == Boolean::kDifference ? node.right->bounds.intersect_with(box)
                                                           : bound_complement(*node.right, box);
  if (!added.empty()) bounds.add(added);
  return bounds;
}

/// In this file, a null `CsgNodePtr` is the empty solid.
CsgNodePtr make_boolean_node(Boolean operation, CsgNodePtr left, CsgNodePtr right) {
  if (operation == Boolean::kUnion && !left) return right;
  if (!left || !right) return operation == Boolean::kIntersection ? nullptr : std::move(left);
  Box bounds = left->bounds;
  if (operation == Boolean::kUnion) bounds.add(right->bounds);
  if (operation == Boolean::kIntersection) bounds = bounds.intersect_with(right->bounds);
  if (operation == Boolean::kDifference) bounds = bound_complement(*right, bounds);
  if (bounds.empty()) return nullptr;
  const double min_leaf_radius = std::min(left->min_leaf_radius, right->min_leaf_radius);
  return std::make_unique<const CsgNode>(
      CsgNode{nullptr, operation, std::move(left), std::move(right), bounds, min_leaf_radius});
}

/// Combines `nodes` by median splits, so the tree is also a bounding volume hierarchy.
CsgNodePtr make_balanced_tree(Boolean operation, std::span<CsgNodePtr> nodes) {
  if (nodes.size() <= 1) return nodes.empty() ? nullptr : std::move(nodes.front());
  const std::size_t left_count =
      split_at_median(nodes, [](const CsgNodePtr& node) -> const Box& { return node->bounds; });
  return make_boolean_node(operation, make_balanced_tree(operation, nodes.first(left_count)),
                           make_balanced_tree(operation, nodes.subspan(left_count)));
}

CsgNodePtr build_csg_node(const NodeInstance& instance, int depth);

std::vector<CsgNodePtr> build_csg_nodes(std::span<const NodeInstance> operands, int depth) {
  std::vector<CsgNodePtr> nodes;
  for (const NodeInstance& operand : operands) {
    if (CsgNodePtr node = build_csg_node(operand, depth + 1)) nodes.push_back(std::move(node));
  }
  return nodes;
}

CsgNodePtr build_difference_node(NodeInstance minuend, int depth) {
  std::vector<NodeInstance> subtracted;
  while (has_operation(minuend, Boolean::kDifference)) {
    const auto& children = minuend.node->children;
    for (const SolidPtr& child : std::span(children).subspan(1)) subtracted.push_back({child.get(), minuend.transform});
    minuend = skip_unary_nodes({children.front().get(), minuend.transform});
  }
  CsgNodePtr left = build_csg_node(minuend, depth + 1);
  if (!left) return nullptr;
  std::vector<CsgNodePtr> subtrahends =
      build_csg_nodes(collect_operands(Boolean::kUnion, std::move(subtracted)), depth);
  std::erase_if(subtrahends,
                [&](const CsgNodePtr& subtrahend) { return !boxes_overlap(subtrahend->bounds, left->bounds); });
  return make_boolean_node(Boolean::kDifference, std::move(left), make_balanced_tree(Boolean::kUnion, subtrahends));
}

CsgNodePtr build_csg_node(const NodeInstance& instance, int depth) {
  if (!instance.node) return nullptr;
  if (const auto* shape = std::get_if<ShapePtr>(&instance.node->content)) {
    CsgNode node{std::make_unique<const TransformedShape>(get_enclosed_shape(*shape), instance.transform)};
    node.bounds = node.leaf->get_bounds();
    node.min_leaf_radius = compute_radius(node.bounds);
    if (!is_finite(node.bounds.low) || !is_finite(node.bounds.high)) {
      const Vec3 extent = glm::max(glm::abs(node.bounds.low), glm::abs(node.bounds.high));
      throw Error(std::format("an operand is too large: coordinates must be below 1e100 in magnitude, got ({}, {}, {})",
                              extent.x, extent.y, extent.z));
    }
    return std::make_unique<const CsgNode>(std::move(node));
  }
  if (depth > kMaxAlternationDepth) {
    throw Error(std::format("alternating Boolean operations in an operand are nested beyond the limit of {} deep",
                            kMaxAlternationDepth));
  }
  const Boolean operation = std::get<Boolean>(instance.node->content);
  if (operation == Boolean::kDifference) return build_difference_node(instance, depth);
  const std::vector<NodeInstance> operands = collect_operands(operation, {instance});
  std::vector<CsgNodePtr> nodes = build_csg_nodes(operands, depth);
  if (operation == Boolean::kIntersection && nodes.size() < operands.size()) return nullptr;
  return make_balanced_tree(operation, nodes);
}

}  // namespace

double CsgNode::get_tolerance(double scale) const {
  // Rounding errors grow with the distance from the origin. Detail must still survive in a part that is far from the
  // origin, or that a script subtracts from a huge box to get its complement.
  const double radius = compute_radius(bounds);
  const double part_size = std::min(min_leaf_radius, glm::length(bounds.size()));
  return std::max(scale * std::min(1e-6 * radius, 1e-4 * part_size), 1e-15 * radius);
}

SolidPtr CsgNode::to_solid() const {
  if (leaf) return apply_transform(leaf->get_transform(), make_solid(leaf->get_shape()));
  return combine_operands(operation, {left->to_solid(), right->to_solid()});
}

std::vector<CsgNodePtr> build_union_operands(const SolidPtr& solid) {
  if (!solid) return {};
  return build_csg_nodes(collect_operands(Boolean::kUnion, {{solid.get(), {}}}), 0);
}

}  // namespace kerf
