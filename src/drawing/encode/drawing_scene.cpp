#include "drawing/encode/drawing_scene.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <span>
#include <utility>

#include "drawing/encode/encoder.h"
#include "kerf/error.h"
#include "support/memory/huge_page_allocator.h"

namespace kerf {
namespace {

/// A traversal is partitioned among workers by the root's items, so an item with more than this fraction of the leaves
/// is replaced by its children.
constexpr double kMaxLeafFractionPerItem = 1.0 / 1024;
constexpr double kMinLeafCountToSplit = 64;

/// Moves `coordinate` by a few ULPs in the direction of `sign`, because traversal adds offsets in single precision.
float round_outward(double coordinate, double sign) {
  return static_cast<float>(std::clamp(coordinate + sign * std::abs(coordinate) * 4e-7, -3e38, 3e38));
}

}  // namespace

const DrawingRoot& DrawingScene::get_or_encode_root(const Drawing& drawing) {
  if (const auto cached = roots_.find(drawing.node().get()); cached != roots_.end()) return cached->second;
  const double leaf_count = drawing.empty() ? 0 : drawing.node()->leaf_count;
  if (leaf_count > kMaxLeafCount)
    throw Error(std::format("the drawing has {:.0f} paths and layers, counting each use, over the limit of {:.0f}",
                            leaf_count, kMaxLeafCount));
  DrawingRoot root{.leaf_count = static_cast<std::uint32_t>(leaf_count), .bounds = drawing.bounds()};
  Encoder encoder(*this, root.offscreen_targets);
  Encoder::ItemList content = encoder.encode(drawing, {});
  root.layer_depth = content.layer_depth;
  root.is_scalable = max_pixel_stroke_outset == 0;
  retained_drawings_.push_back(drawing);

  std::vector<Tree::Item> root_items;
  const auto expand_items = [&](const auto& self, std::uint32_t first, std::uint32_t count, Point2 offset) -> void {
    for (std::uint32_t item = first; item < first + count; ++item) {
      const ItemRef ref = tree.get_refs()[item];
      if (tree.get_leaf_count(ref) <= std::max(kMinLeafCountToSplit, leaf_count * kMaxLeafFractionPerItem)) {
        encoder.add_translated_item(root_items, item, offset);
      } else {
        const Group group = tree.get_groups()[ref - kGroupItem];
        self(self, group.first_item, group.count, offset + Point2{group.offset_x, group.offset_y});
      }
    }
  };
  const Tree::List content_list = tree.add_list(std::move(content.items));
  expand_items(expand_items, content_list.first_item, content_list.count, {});
  const Tree::List list = tree.add_list(std::move(root_items), ~0U);
  root.group = {list.first_item, list.count, 0, 0};
  root.depth = list.depth;
  return roots_[drawing.node().get()] = std::move(root);
}

const DrawingRoot& DrawingScene::add(const Drawing& drawing) {
  ++generation_;
  previous_instance_count_ = instances_.size();
  const DrawingRoot& root = get_or_encode_root(drawing);
  const std::size_t first = item_bounds[0].size();
  for (std::vector<float>& coordinates : item_bounds)
    grow_with_huge_pages(coordinates, tree.get_bounds().size() - first);
  for (const Rectangle& bounds : std::span(tree.get_bounds()).subspan(first)) {
    item_bounds[0].push_back(round_outward(bounds.left, -1));
    item_bounds[1].push_back(round_outward(bounds.top, -1));
    item_bounds[2].push_back(round_outward(bounds.right, 1));
    item_bounds[3].push_back(round_outward(bounds.bottom, 1));
  }
  return root;
}

std::size_t DrawingScene::get_byte_count() const {
  const auto sum_bytes = [](const auto&... arrays) { return (std::span(arrays).size_bytes() + ...); };
  return sum_bytes(paths.segments, paths.lengths, paints.ramps, paints.texels, objects, leaves, tree.get_bounds());
}

}  // namespace kerf
