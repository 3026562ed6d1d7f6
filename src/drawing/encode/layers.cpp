// Encodes opacity, blend modes, clips and masks, with the fewest layer commands that they need.
#include <algorithm>
#include <utility>

#include "drawing/encode/encoder.h"

namespace kerf {
namespace {

constexpr double kUnboundedCoordinate = 1e38;

DrawObject make_layer_command(DrawCommand command, float opacity = 1) {
  return {.stroke_index = kNoRecord,
          .style = {.color = to_wide_color({1, 1, 1}, opacity), .paint = kNoRecord, .command = command}};
}

/// Returns the path if `node` is a single opaque fill, and otherwise null. Multiplies `transform` by the transforms
/// above the path.
const PaintedPath* find_single_opaque_fill(const DrawingNode* node, Transform& transform) {
  for (const std::vector<Placed>* children;
       (children = std::get_if<std::vector<Placed>>(&node->kind)) != nullptr && children->size() == 1;) {
    transform = transform * children->front().transform;
    node = children->front().drawing.node().get();
  }
  const auto* painted = std::get_if<PaintedPath>(&node->kind);
  const auto* color = painted != nullptr && !painted->stroke ? std::get_if<Color>(&painted->paint.source) : nullptr;
  return color != nullptr && color->alpha * painted->paint.opacity >= 1 ? painted : nullptr;
}

bool is_axis_aligned_rectangle(const Path& path, const Transform& transform) {
  const std::vector<Point2>& p = path.points();
  if (transform.b != 0 || transform.c != 0 || !(p.size() == 4 || (p.size() == 5 && p[4] == p[0])) ||
      std::ranges::count(path.verbs(), Path::Verb::kLine) + 1 != std::ssize(p)) {
    return false;
  }
  return (p[1] == Point2{p[2].x, p[0].y} && p[3] == Point2{p[0].x, p[2].y}) ||
         (p[3] == Point2{p[2].x, p[0].y} && p[1] == Point2{p[0].x, p[2].y});
}

template <class List>
Rectangle compute_list_bounds(const List& list) {
  Rectangle bounds;
  for (const auto& item : list.items) bounds.add(item.bounds);
  return bounds;
}

}  // namespace

void DrawingScene::Encoder::append_items(ItemList& list, const ItemList& source_list) {
  list.items.insert(list.items.end(), source_list.items.begin(), source_list.items.end());
  list.layer_depth = std::max(list.layer_depth, source_list.layer_depth);
}

DrawingScene::Encoder::ItemList DrawingScene::Encoder::wrap_in_layer(ItemList content, DrawObject begin_command,
                                                                     Point2 offset, const Rectangle& visible_bounds) {
  if (visible_bounds.empty()) return {};
  // All commands of a layer must be binned to the same tiles, including every tile that its content overlaps.
  Rectangle bounds;
  for (const Tree::Item& item : content.items) {
    if (item.bounds.right < kUnboundedCoordinate) bounds.add(item.bounds);
  }
  begin_command.bounds = bounds.moved(offset * -1);
  for (const Tree::Item& item : content.items) {
    if (item.bounds.right < kUnboundedCoordinate) continue;
    Leaf& leaf = scene_.leaves[item.ref];
    leaf = {offset.x, offset.y, leaf.object};
    scene_.objects[leaf.object].bounds = begin_command.bounds;
  }
  DrawObject end_command = make_layer_command(DrawCommand::kEndLayer);
  end_command.bounds = begin_command.bounds;
  std::vector<Tree::Item>& items = content.items;
  add_leaf(items, end_command, offset);
  add_leaf(items, begin_command, offset);
  // With unbounded items, viewport culling emits the commands whenever it enters their group.
  items.end()[-1].bounds = items.end()[-2].bounds = {-kUnboundedCoordinate, -kUnboundedCoordinate, kUnboundedCoordinate,
                                                     kUnboundedCoordinate};
  std::rotate(items.begin(), items.end() - 1, items.end());
  const ItemRef group = scene_.tree.add_group(scene_.tree.add_list(std::move(items)), 0, 0);
  return {{{bounds, group}}, content.layer_depth + 1};
}

DrawingScene::Encoder::ItemList DrawingScene::Encoder::apply_mask(ItemList content, const Drawing& mask,
                                                                  const Transform& transform, bool luminance) {
  if (content.items.empty()) return {};
  const Rectangle visible_bounds = compute_list_bounds(content);
  // Cropping the mask to the content makes the cost of a use independent of the rest of the mask.
  const bool has_exact_bounds = scene_.max_pixel_stroke_outset == 0 && !mask.node()->has_pixel_stroke;
  const ItemList mask_items =
      Encoder(scene_, offscreen_targets_, has_exact_bounds ? std::optional(visible_bounds) : std::nullopt)
          .encode(mask, transform);
  if (mask_items.items.empty()) return {};
  DrawObject mask_command = make_layer_command(DrawCommand::kBeginMask);
  mask_command.style.luminance = luminance;
  add_leaf(content.items, mask_command, {});
  content.items.back().bounds = {-kUnboundedCoordinate, -kUnboundedCoordinate, kUnboundedCoordinate,
                                 kUnboundedCoordinate};
  append_items(content, mask_items);
  content.layer_depth = std::max(content.layer_depth, mask_items.layer_depth + 1);
  return wrap_in_layer(std::move(content), make_layer_command(DrawCommand::kBeginLayer), {}, visible_bounds);
}

DrawingScene::Encoder::ItemList DrawingScene::Encoder::apply_clip(ItemList content, const Drawing& clip,
                                                                  const Transform& transform, bool isolate) {
  Transform to_path = transform;
  const PaintedPath* fill = find_single_opaque_fill(clip.node().get(), to_path);
  if (fill == nullptr) return apply_mask(std::move(content), clip, transform, false);
  const Rectangle clip_bounds = clip.bounds().mapped(transform);
  const Rectangle bounds = compute_list_bounds(content);
  const bool has_exact_bounds = scene_.max_pixel_stroke_outset == 0;
  if (!isolate && has_exact_bounds && is_axis_aligned_rectangle(*fill->path, to_path) &&
      fill->path->bounds(to_path).contains(bounds))
    return content;
  DrawObject begin_command = make_layer_command(DrawCommand::kBeginClip);
  begin_command = {{},        to_path.a,          to_path.b, to_path.c, to_path.d, scene_.paths.add(*fill->path),
                   kNoRecord, begin_command.style};
  if (begin_command.path.segment_count == 0 || !to_path.is_regular()) return {};
  begin_command.style.rule = fill->rule;
  begin_command.style.is_simple = scene_.paths.is_outline_simple(begin_command.path, nullptr);
  begin_command.style.edges = fill->edges;
  begin_command.style.opaque_or_passthrough = !isolate;
  return wrap_in_layer(std::move(content), begin_command, {to_path.e, to_path.f},
                       has_exact_bounds ? bounds.intersection(clip_bounds) : bounds);
}

void DrawingScene::Encoder::flush_pending_clip(ItemList& list) {
  if (!list.pending_clip) return;
  const std::unique_ptr<ItemList::PendingClip> pending = std::move(list.pending_clip);
  flush_pending_clip(pending->content);
  append_items(list, apply_clip(std::move(pending->content), pending->clip, pending->transform, false));
}

void DrawingScene::Encoder::add_layer(ItemList& list, const LayeredDrawing& layered, const Transform& transform) {
  const auto& [drawing, layer] = layered;
  // The opacity of a single path is folded into its paint.
  const bool is_single_path = layer.filter || drawing.node()->leaf_count == 1;
  const bool has_blend_mode = !layer.filter && drawing.node()->has_blend_mode;
  const float opacity = is_single_path ? layer.opacity : 1;
  const bool needs_layer = layer.opacity != opacity || layer.blend != BlendMode::kNormal;

  if (layer.clip && !layer.mask && !layer.filter && !needs_layer && !has_blend_mode) {
    if (list.pending_clip &&
        (list.pending_clip->clip.node() != layer.clip->node() || list.pending_clip->transform != transform))
      flush_pending_clip(list);
    if (!list.pending_clip)
      list.pending_clip = std::make_unique<ItemList::PendingClip>(ItemList::PendingClip{*layer.clip, transform});
    return add_drawing(list.pending_clip->content, drawing, transform, opacity);
  }

  flush_pending_clip(list);
  ItemList content;
  if (layer.filter) {
    add_filter(content, layered, transform, opacity);
  } else {
    content = encode(drawing, transform, opacity);
  }
  if (layer.clip) content = apply_clip(std::move(content), *layer.clip, transform, has_blend_mode);
  if (layer.mask) content = apply_mask(std::move(content), *layer.mask, transform, true);
  if (needs_layer || (has_blend_mode && !layer.clip && !layer.mask)) {
    DrawObject begin_command = make_layer_command(DrawCommand::kBeginLayer, layer.opacity / opacity);
    begin_command.style.blend = layer.blend;
    const Rectangle visible_bounds = compute_list_bounds(content);
    content = wrap_in_layer(std::move(content), begin_command, {}, visible_bounds);
  }
  append_items(list, content);
}

}  // namespace kerf
