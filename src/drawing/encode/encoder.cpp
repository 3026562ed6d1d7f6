#include "drawing/encode/encoder.h"

#include <algorithm>
#include <format>
#include <utility>

#include "kerf/error.h"
#include "support/deadline.h"
#include "support/memory/huge_page_allocator.h"

namespace kerf {
namespace {

/// An instance with at most this many items is copied into its parent, which saves the traversal a descent.
constexpr std::uint32_t kMaxInlinedItemCount = 4;
/// Verifying that a fill is simple costs about as much as multisampling it this many times.
constexpr std::uint32_t kMinReuseCountToVerify = 8;

}  // namespace

Rectangle DrawingScene::Encoder::crop_bounds(const Rectangle& bounds, Point2 offset) const {
  if (!crop_) return bounds;
  const Rectangle crop = crop_->moved(offset * -1);
  return {std::clamp(bounds.left, crop.left, crop.right), std::clamp(bounds.top, crop.top, crop.bottom),
          std::clamp(bounds.right, crop.left, crop.right), std::clamp(bounds.bottom, crop.top, crop.bottom)};
}

DrawObject DrawingScene::Encoder::make_draw_object(const Transform& transform, const Rectangle& bounds) const {
  return {crop_bounds(bounds.mapped(transform.without_shift()), {transform.e, transform.f}),
          transform.a,
          transform.b,
          transform.c,
          transform.d,
          {},
          kNoRecord};
}

DrawingScene::Encoder::ItemList DrawingScene::Encoder::encode(const Drawing& drawing, const Transform& transform,
                                                              float opacity) {
  ItemList list;
  add_drawing(list, drawing, transform, opacity);
  flush_pending_clip(list);
  return list;
}

void DrawingScene::Encoder::add_drawing(ItemList& list, const Drawing& drawing, const Transform& transform,
                                        float opacity) {
  if (drawing.empty() || !transform.is_regular()) return;
  if (crop_) {
    // A node outside the crop may still share a pixel with it, so the margin is the crop's size.
    const double margin = std::max(crop_->width(), crop_->height());
    const Rectangle bounds = drawing.bounds().mapped(transform);
    if (bounds.intersection(crop_->grown(margin, margin)).empty()) return;
    // An instance is not cropped, so a much larger node is encoded for each use.
    if (std::max(bounds.width(), bounds.height()) > 2 * margin)
      return add_node(list, *drawing.node(), transform, opacity);
  }
  // An offscreen target is rendered for one position in the viewport, so a node that has one is encoded for each use.
  if (drawing.node().use_count() > 1 && drawing.node()->offscreen_target_count == 0)
    return add_instance(list, drawing, transform, opacity);
  add_node(list, *drawing.node(), transform, opacity);
}

void DrawingScene::Encoder::add_node(ItemList& list, const DrawingNode& node, const Transform& transform,
                                     float opacity) {
  if (const auto* children = std::get_if<std::vector<Placed>>(&node.kind)) {
    grow_with_huge_pages(list.items, children->size());
    for (const Placed& child : *children) add_drawing(list, child.drawing, transform * child.transform, opacity);
  } else if (const auto* layered = std::get_if<LayeredDrawing>(&node.kind)) {
    if (!layered->content.empty() || layered->layer.filter) add_layer(list, *layered, transform);
  } else {
    add_path(list, node, transform, opacity);
  }
}

void DrawingScene::Encoder::add_instance(ItemList& list, const Drawing& drawing, const Transform& transform,
                                         float opacity) {
  const DrawingNode* node = drawing.node().get();
  const std::array<double, 5> key{transform.a, transform.b, transform.c, transform.d, opacity};
  std::vector<Instance>& instances = scene_.instances_;
  const auto instance_count = static_cast<std::uint32_t>(instances.size());
  const std::uint32_t index = scene_.instance_index_.find_or_add(
      hash_bytes<double>(key, reinterpret_cast<std::uintptr_t>(node) >> 4) ^ hash_bytes<const DrawingNode*>({&node, 1}),
      instance_count,
      [&](std::uint32_t other) { return instances[other].node == node && instances[other].key == key; });
  if (index == instance_count) {
    check_deadline();
    if (instance_count - scene_.previous_instance_count_ == kMaxInstanceCount) {
      throw Error(std::format("the instance count of shared nodes is over the limit of {} different scales and angles",
                              kMaxInstanceCount));
    }
    instances.push_back({.node = node, .key = key, .first_object = static_cast<std::uint32_t>(scene_.objects.size())});
    ItemList instance_items;
    Encoder uncropped(scene_, offscreen_targets_);
    uncropped.add_node(instance_items, *node, transform.without_shift(), opacity);
    uncropped.flush_pending_clip(instance_items);
    instances[index].layer_depth = instance_items.layer_depth;
    instances[index].list = scene_.tree.add_list(std::move(instance_items.items));
    instances[index].end_object = static_cast<std::uint32_t>(scene_.objects.size());
  }
  Instance& instance = instances[index];
  if (std::exchange(instance.last_used_generation, scene_.generation_) == scene_.generation_) record_reuse(instance);

  flush_pending_clip(list);
  list.layer_depth = std::max(list.layer_depth, instance.layer_depth);
  const Tree::List& stored = instance.list;
  if (stored.count > kMaxInlinedItemCount) {
    list.items.push_back(
        {stored.bounds.moved({transform.e, transform.f}), scene_.tree.add_group(stored, transform.e, transform.f)});
    return;
  }
  for (std::uint32_t i = 0; i < stored.count; ++i)
    add_translated_item(list.items, stored.first_item + i, {transform.e, transform.f});
}

void DrawingScene::Encoder::record_reuse(Instance& instance) {
  ++instance.reuse_count;
  const bool verifies_fills = instance.reuse_count == kMinReuseCountToVerify;
  if (instance.reuse_count > 1 && !verifies_fills) return;
  for (std::uint32_t index = instance.first_object; index < instance.end_object; ++index) {
    DrawObject& object = scene_.objects[index];
    object.style.shared = true;
    if (verifies_fills && !object.style.is_simple && object.stroke_index == kNoRecord && object.path.segment_count > 0)
      object.style.is_simple = verify_simple_fill(*scene_.paths.paths[object.path.path_index]);
  }
}

void DrawingScene::Encoder::add_translated_item(std::vector<Tree::Item>& items, std::uint32_t item, Point2 offset) {
  ItemRef ref = scene_.tree.get_refs()[item];
  if (offset != Point2{} && ref >= kGroupItem) {
    ref = scene_.tree.add_translated_group(ref, offset.x, offset.y);
  } else if (offset != Point2{}) {
    const Leaf leaf = scene_.leaves[ref];
    ref = static_cast<ItemRef>(scene_.leaves.size());
    grow_with_huge_pages(scene_.leaves, 1);
    scene_.leaves.push_back({leaf.x + offset.x, leaf.y + offset.y, leaf.object});
  }
  items.push_back({scene_.tree.get_bounds()[item].moved(offset), ref});
}

void DrawingScene::Encoder::add_leaf(std::vector<Tree::Item>& items, const DrawObject& object, Point2 offset) {
  if (scene_.objects.size() >= kMaxObjectCount) {
    throw Error(
        std::format("the count of paths and layers that differ by more than a translation is over the limit of {}",
                    kMaxObjectCount));
  }
  items.push_back({object.bounds.moved(offset), static_cast<ItemRef>(scene_.leaves.size())});
  scene_.leaves.push_back({offset.x, offset.y, static_cast<std::uint32_t>(scene_.objects.size())});
  grow_with_huge_pages(scene_.objects, 1);
  scene_.objects.push_back(object);
}

void DrawingScene::Encoder::add_path(ItemList& list, const DrawingNode& node, const Transform& transform,
                                     float opacity) {
  const auto& painted = std::get<PaintedPath>(node.kind);
  DrawObject object = make_draw_object(transform, node.bounds);
  object.path = scene_.paths.add(*painted.path);
  if (object.path.segment_count == 0) return;
  if (painted.stroke) {
    object.stroke_index = scene_.paths.add_stroke_style(*painted.stroke, object.path, transform.without_shift());
    const StrokeStyle& stroke = scene_.paths.stroke_styles[object.stroke_index];
    if (stroke.in_pixels)
      scene_.max_pixel_stroke_outset = std::max(scene_.max_pixel_stroke_outset, stroke.half_width * stroke.outset);
  }
  object.style = encode_paint(painted.paint, transform, node.bounds, opacity);
  object.style.rule = painted.rule;
  object.style.edges = painted.edges;
  object.style.is_simple = scene_.paths.is_outline_simple(object.path, painted.stroke ? &*painted.stroke : nullptr);
  object.style.dashed = painted.stroke && !painted.stroke->dashes.empty();
  object.style.opaque_or_passthrough &= !object.style.dashed;
  flush_pending_clip(list);
  add_leaf(list.items, object, {transform.e, transform.f});
}

DrawStyle DrawingScene::Encoder::encode_paint(const Paint& paint, const Transform& transform, const Rectangle& bounds,
                                              float opacity) {
  const auto* color = std::get_if<Color>(&paint.source);
  DrawStyle style{to_wide_color(color != nullptr ? *color : Color{1, 1, 1}, paint.opacity * opacity), kNoRecord};
  style.opaque_or_passthrough = style.color.green_alpha >> 16 == kWideChannelOne;
  if (color != nullptr) return style;
  const Transform to_object = transform.without_shift() * paint.transform;
  const auto add_offscreen_paint = [&](const auto& target) {
    offscreen_targets_.push_back({target, transform * paint.transform, crop_bounds(bounds.mapped(transform))});
    return scene_.paints.add_offscreen(static_cast<std::uint32_t>(offscreen_targets_.size() - 1));
  };
  if (const auto* gradient = std::get_if<std::shared_ptr<const Gradient>>(&paint.source)) {
    style.paint = scene_.paints.add(**gradient, to_object);
  } else if (const auto* bitmap = std::get_if<std::shared_ptr<const Bitmap>>(&paint.source)) {
    style.paint = (*bitmap)->source ? add_offscreen_paint(BitmapTarget{bitmap->get(), paint.pixelated})
                                    : scene_.paints.add(**bitmap, to_object, paint.pixelated);
  } else {
    style.paint = add_offscreen_paint(get_or_encode_pattern(*std::get<std::shared_ptr<const Pattern>>(paint.source)));
  }
  style.opaque_or_passthrough &= scene_.paints.paints[style.paint].opaque;
  return style;
}

PatternTarget DrawingScene::Encoder::get_or_encode_pattern(const Pattern& pattern) {
  if (const auto cached = scene_.patterns_.find(&pattern); cached != scene_.patterns_.end()) return cached->second;
  const Drawing clipped_tile =
      pattern.content.layered({.clip = Drawing::fill(std::make_shared<Path>(Path::rectangle(pattern.cell)), {})});
  std::vector<Placed> tiles;
  for (const Point2 grid_position : {Point2{0, 0}, {1, 0}, {0, 1}, {1, 1}}) {
    tiles.push_back({clipped_tile, Transform::translation(grid_position.x * pattern.cell.width(),
                                                          grid_position.y * pattern.cell.height())});
  }
  const PatternTarget target{pattern.cell, &scene_.get_or_encode_root(pattern.content),
                             &scene_.get_or_encode_root(Drawing::group(tiles))};
  return scene_.patterns_[&pattern] = target;
}

void DrawingScene::Encoder::add_filter(ItemList& list, const LayeredDrawing& layered, const Transform& transform,
                                       float opacity) {
  const Filter& filter = *layered.layer.filter;
  FilterTarget target{&filter, &scene_.get_or_encode_root(layered.content)};
  for (const FilterStep& step : filter.steps) {
    const auto* image = std::get_if<effect::Picture>(&step.effect);
    target.image_roots.push_back(image != nullptr ? &scene_.get_or_encode_root(image->drawing) : nullptr);
  }
  const auto path = std::make_shared<Path>(Path::rectangle(filter.region));
  scene_.retained_drawings_.push_back(Drawing::fill(path, {}));
  if (scene_.retained_drawings_.back().empty()) return;
  DrawObject object = make_draw_object(transform, filter.region);
  object.path = scene_.paths.add(*path);
  object.style = {to_wide_color({1, 1, 1}, opacity),
                  scene_.paints.add_offscreen(static_cast<std::uint32_t>(offscreen_targets_.size()))};
  object.style.is_simple = true;
  offscreen_targets_.push_back({std::move(target), transform, crop_bounds(filter.region.mapped(transform))});
  add_leaf(list.items, object, {transform.e, transform.f});
}

}  // namespace kerf
