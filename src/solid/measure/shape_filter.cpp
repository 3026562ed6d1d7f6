// The tree may be deeper than the call stack allows, so each pass is a loop over its instances in preorder.
#include <algorithm>
#include <ranges>

#include "kerf/parts.h"
#include "solid/tree/solid_node.h"

namespace kerf {
namespace {

constexpr int kNoShapeId = -1;

struct FilterInstance {
  const SolidPtr* solid;
  std::size_t parent_index;
  int shape_id = kNoShapeId;
  bool is_first_operand = false;
  bool has_isolated_shape = false;
  bool has_isolated_first_operand = false;
  /// Whether isolation applies to this subtree. It does not to an operand that only cuts the isolated shapes.
  bool is_reduced = false;
  /// The filtered children, in reverse order.
  std::vector<SolidPtr> children;
};

bool is_operation(const FilterInstance& instance, Boolean operation) {
  const auto* node_operation = std::get_if<Boolean>(&(*instance.solid)->content);
  return node_operation != nullptr && *node_operation == operation;
}

/// Background geometry has no shape ids, so its instances are not expanded.
std::vector<FilterInstance> list_instances(const SolidPtr& root) {
  std::vector<FilterInstance> instances;
  int shape_count = 0;
  for (std::vector<FilterInstance> stack{{&root, 0}}; !stack.empty();) {
    FilterInstance& instance = instances.emplace_back(std::move(stack.back()));
    stack.pop_back();
    const SolidNode& node = **instance.solid;
    if (node.has_shape_id()) instance.shape_id = shape_count++;
    if (node.has_shape_id() || node.is_modifier(Modifier::kBackground)) continue;
    for (const SolidPtr& child : node.children | std::views::reverse)
      stack.push_back({&child, instances.size() - 1, kNoShapeId, &child == node.children.data()});
  }
  return instances;
}

void mark_isolated_instances(std::vector<FilterInstance>& instances, const std::vector<int>& isolated_ids) {
  for (FilterInstance& instance : instances | std::views::reverse) {
    instance.has_isolated_shape |= std::ranges::binary_search(isolated_ids, instance.shape_id);
    FilterInstance& parent = instances[instance.parent_index];
    parent.has_isolated_shape |= instance.has_isolated_shape;
    parent.has_isolated_first_operand |= instance.has_isolated_shape && instance.is_first_operand;
  }
  instances.front().is_reduced = true;
  for (FilterInstance& instance : instances | std::views::drop(1)) {
    const FilterInstance& parent = instances[instance.parent_index];
    const bool is_cutting =
        is_operation(parent, Boolean::kDifference)
            ? parent.has_isolated_first_operand && !instance.is_first_operand
            : is_operation(parent, Boolean::kIntersection) && parent.has_isolated_shape && !instance.has_isolated_shape;
    instance.is_reduced = parent.is_reduced && !is_cutting;
  }
}

SolidPtr rebuild_instance(FilterInstance& instance) {
  const SolidNode& node = **instance.solid;
  if (instance.is_reduced && !instance.has_isolated_shape) return nullptr;
  std::ranges::reverse(instance.children);
  if (instance.children.empty() || instance.children == node.children) return *instance.solid;
  if (const auto* operation = std::get_if<Boolean>(&node.content)) {
    const bool has_only_subtrahends =
        *operation == Boolean::kDifference && instance.is_reduced && !instance.has_isolated_first_operand;
    return combine_operands(has_only_subtrahends ? Boolean::kUnion : *operation, std::move(instance.children));
  }
  return instance.children.front() ? std::make_shared<const SolidNode>(node.content, std::move(instance.children))
                                   : nullptr;
}

std::vector<int> sort_shape_ids(std::span<const int> ids) {
  std::vector<int> sorted_ids(ids.begin(), ids.end());
  std::erase(sorted_ids, kNoShapeId);
  std::ranges::sort(sorted_ids);
  return sorted_ids;
}

}  // namespace

FilteredSolid filter_shapes(const Solid& solid, std::span<const int> hidden_ids, std::span<const int> isolated_ids) {
  if (!solid.node()) return {};
  std::vector<FilterInstance> instances = list_instances(solid.node());
  if (!isolated_ids.empty()) mark_isolated_instances(instances, sort_shape_ids(isolated_ids));
  const std::vector<int> sorted_hidden_ids = sort_shape_ids(hidden_ids);
  FilteredSolid result;
  for (FilterInstance& instance : instances | std::views::reverse) {
    SolidPtr filtered =
        std::ranges::binary_search(sorted_hidden_ids, instance.shape_id) ? nullptr : rebuild_instance(instance);
    if (filtered && instance.shape_id != kNoShapeId) result.original_ids.push_back(instance.shape_id);
    if (&instance == instances.data()) {
      result.solid = Solid(std::move(filtered));
    } else {
      instances[instance.parent_index].children.push_back(std::move(filtered));
    }
  }
  std::ranges::reverse(result.original_ids);
  return result;
}

}  // namespace kerf
