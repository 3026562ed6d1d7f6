// The renderer's ids number the shapes of a solid depth first, and skip those under `%`.
#include "scad/nodes/shape_origins.h"

#include <algorithm>
#include <ranges>

namespace kerf::scad {
namespace {

/// Calls `visit(shape_id, path)` for each shape until it returns false. `path` holds the enclosing nodes.
template <class Visit>
void for_each_shape_path(const TaggedSolid& tagged, Visit visit) {
  if (!tagged.solid) return;
  int next_id = 0;
  std::vector<NodeId> path;
  // Each entry is a solid, and the length of the path of tags above it.
  std::vector<std::pair<const SolidPtr*, std::size_t>> stack{{&tagged.solid, 0}};
  while (!stack.empty()) {
    const auto [solid, path_length] = stack.back();
    stack.pop_back();
    const SolidNode& node = **solid;
    path.resize(path_length);
    if (const auto tag = tagged.tags.find(*solid); tag != tagged.tags.end()) path.push_back(tag->second);
    if (node.has_shape_id() && !visit(next_id++, path)) return;
    if (node.has_shape_id() || node.is_modifier(Modifier::kBackground)) continue;
    for (const SolidPtr& child : node.children | std::views::reverse) stack.emplace_back(&child, path.size());
  }
}

}  // namespace

std::vector<NodeId> find_shape_path(const TaggedSolid& tagged, int shape_id) {
  std::vector<NodeId> result;
  for_each_shape_path(tagged, [&](int id, const std::vector<NodeId>& path) {
    if (id == shape_id) result = path;
    return id != shape_id;
  });
  return result;
}

std::vector<int> find_enclosed_shapes(const TaggedSolid& tagged, const std::function<bool(NodeId)>& is_match) {
  std::vector<int> shape_ids;
  for_each_shape_path(tagged, [&](int id, const std::vector<NodeId>& path) {
    if (std::ranges::any_of(path, std::cref(is_match))) shape_ids.push_back(id);
    return true;
  });
  return shape_ids;
}

}  // namespace kerf::scad
