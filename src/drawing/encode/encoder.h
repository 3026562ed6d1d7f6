#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "drawing/encode/drawing_scene.h"

namespace kerf {

/// Converts the nodes under one root to items of the group tree. A group that is used once is inlined into its parent.
class DrawingScene::Encoder {
 public:
  /// Items in paint order.
  struct ItemList {
    std::vector<Tree::Item> items;
    std::uint32_t layer_depth = 0;

    /// The last clip layer stays open, because plots give many consecutive siblings the same clip.
    struct PendingClip;
    std::unique_ptr<PendingClip> pending_clip;
  };

  /// With `crop`, the items need to be correct only in the pixels that overlap it.
  Encoder(DrawingScene& scene, std::vector<OffscreenTarget>& offscreen_targets, std::optional<Rectangle> crop = {})
      : scene_(scene), offscreen_targets_(offscreen_targets), crop_(crop) {}

  ItemList encode(const Drawing& drawing, const Transform& transform, float opacity = 1);

  /// Appends a copy of the tree's item at index `item`, translated by `offset`.
  void add_translated_item(std::vector<Tree::Item>& items, std::uint32_t item, Point2 offset);

 private:
  /// `opacity` may be less than 1 only for a node with one leaf.
  void add_drawing(ItemList& list, const Drawing& drawing, const Transform& transform, float opacity);
  void add_node(ItemList& list, const DrawingNode& node, const Transform& transform, float opacity);
  void add_instance(ItemList& list, const Drawing& drawing, const Transform& transform, float opacity);
  /// Flags the objects of an instance that one drawing uses again.
  void record_reuse(Instance& instance);
  void add_path(ItemList& list, const DrawingNode& node, const Transform& transform, float opacity);
  void add_layer(ItemList& list, const LayeredDrawing& layered, const Transform& transform);
  void add_filter(ItemList& list, const LayeredDrawing& layered, const Transform& transform, float opacity);
  void add_leaf(std::vector<Tree::Item>& items, const DrawObject& object, Point2 offset);
  void flush_pending_clip(ItemList& list);

  /// Clamps `bounds`, which are relative to `offset`, to `crop_`.
  Rectangle crop_bounds(const Rectangle& bounds, Point2 offset = {}) const;
  DrawObject make_draw_object(const Transform& transform, const Rectangle& bounds) const;
  DrawStyle encode_paint(const Paint& paint, const Transform& transform, const Rectangle& bounds, float opacity);
  PatternTarget get_or_encode_pattern(const Pattern& pattern);

  /// `isolate` forces a layer even where `clip` removes nothing, so that blend modes in `content` stay inside it.
  ItemList apply_clip(ItemList content, const Drawing& clip, const Transform& transform, bool isolate);
  ItemList apply_mask(ItemList content, const Drawing& mask, const Transform& transform, bool luminance);
  /// Groups `content` between `begin_command` and a `kEndLayer` command. Returns no items if `visible_bounds` is empty.
  ItemList wrap_in_layer(ItemList content, DrawObject begin_command, Point2 offset, const Rectangle& visible_bounds);
  static void append_items(ItemList& list, const ItemList& source_list);

  DrawingScene& scene_;
  std::vector<OffscreenTarget>& offscreen_targets_;
  std::optional<Rectangle> crop_;
};

struct DrawingScene::Encoder::ItemList::PendingClip {
  Drawing clip;
  Transform transform;
  ItemList content;
};

}  // namespace kerf
