#include "kerf/drawing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <format>
#include <numbers>
#include <numeric>
#include <utility>

#include "drawing/tree/drawing_node.h"
#include "kerf/error.h"
#include "kerf/filter.h"

namespace kerf {
namespace {

/// Larger coordinates overflow single precision in the kernels.
constexpr double kMaxCoordinate = 1e30;
constexpr int kMaxOffscreenTargetCount = 1'000'000;
/// Each level of offscreen rendering recurses, and takes kilobytes of the call stack.
constexpr int kMaxOffscreenDepth = 100;

/// Updates the depths of `node` to include `child`. Throws `Error` above `Drawing::kMaxDepth`.
void update_depths(DrawingNode& node, const Drawing& child) {
  if (child.empty()) return;
  node.depth = std::max(node.depth, child.node()->depth + 1);
  node.offscreen_depth = std::max(node.offscreen_depth, child.node()->offscreen_depth);
  if (node.depth > Drawing::kMaxDepth) {
    throw Error(
        std::format("the drawing is nested over the limit of {} deep, got depth {}", Drawing::kMaxDepth, node.depth));
  }
}

/// Returns null if `node` has empty or out-of-range bounds. Throws `Error` if it exceeds an offscreen limit.
std::shared_ptr<const DrawingNode> finalize_node(DrawingNode node) {
  if (node.bounds.empty() || !Rectangle{0, 0, 0, 0}.grown(kMaxCoordinate, kMaxCoordinate).contains(node.bounds))
    return nullptr;
  if (node.offscreen_depth > kMaxOffscreenDepth) {
    throw Error(std::format("patterns and filters are nested over the limit of {} deep, got depth {}",
                            kMaxOffscreenDepth, node.offscreen_depth));
  }
  if (node.offscreen_target_count > kMaxOffscreenTargetCount) {
    throw Error(std::format("patterns and filters are used over the limit of {} times, got {:.0f} uses",
                            kMaxOffscreenTargetCount, node.offscreen_target_count));
  }
  return std::make_shared<const DrawingNode>(std::move(node));
}

/// Returns the bounds of the control points, or an empty rectangle if a point is not finite.
Rectangle compute_control_bounds(const Path& path) {
  Rectangle bounds;
  double sum = 0;
  for (const Point2& point : path.points()) {
    bounds.add(point);
    sum += point.x + point.y;
  }
  return std::isfinite(sum) ? bounds : Rectangle{};
}

bool is_visible(const Color& color) {
  return color.alpha > 0;
}
bool is_visible(const std::shared_ptr<const Gradient>& gradient) {
  return gradient && !gradient->stops.empty();
}

bool is_visible(const std::shared_ptr<const Pattern>& pattern) {
  return pattern && !pattern->content.empty() && pattern->cell.width() > 0 && pattern->cell.height() > 0 &&
         std::isfinite(pattern->cell.width() * pattern->cell.height());
}

bool is_visible(const std::shared_ptr<const Bitmap>& bitmap) {
  if (!bitmap || bitmap->width < 1 || bitmap->height < 1) return false;
  if (!bitmap->source && bitmap->pixels.size() != static_cast<std::size_t>(bitmap->width) * bitmap->height) {
    throw Error(std::format("bitmap pixels must have width * height = {} * {} entries, got {}", bitmap->width,
                            bitmap->height, bitmap->pixels.size()));
  }
  return true;
}

std::shared_ptr<const DrawingNode> make_leaf(PaintedPath painted, double margin) {
  const Paint& paint = painted.paint;
  if (!painted.path || painted.path->verbs().size() < 2 || !(paint.opacity > 0) || !paint.transform.is_regular() ||
      !std::visit([](const auto& source) { return is_visible(source); }, paint.source)) {
    return nullptr;
  }
  DrawingNode node{.bounds = compute_control_bounds(*painted.path).grown(margin, margin)};
  if (const auto* pattern = std::get_if<std::shared_ptr<const Pattern>>(&paint.source)) {
    update_depths(node, (*pattern)->content);
    node.offscreen_target_count = 1 + (*pattern)->content.node()->offscreen_target_count;
    ++node.offscreen_depth;
  }
  const auto* bitmap = std::get_if<std::shared_ptr<const Bitmap>>(&paint.source);
  if (bitmap != nullptr && (*bitmap)->source) node.offscreen_target_count = 1;
  node.has_pixel_stroke = painted.stroke && painted.stroke->in_pixels;
  node.kind = std::move(painted);
  return finalize_node(std::move(node));
}

void validate_filter(const Filter& filter) {
  // Indexed by the alternative of `FilterStep::effect`. -1 allows any count.
  constexpr std::array kInputCounts{0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, -1};
  static_assert(kInputCounts.size() == std::variant_size_v<decltype(FilterStep::effect)>);
  for (int index = 0; index < std::ssize(filter.steps); ++index) {
    const FilterStep& step = filter.steps[index];
    const int expected_count = kInputCounts[step.effect.index()];
    if (expected_count >= 0 && std::ssize(step.inputs) != expected_count) {
      throw Error(
          std::format("filter step {}: inputs must have length {}, got {}", index, expected_count, step.inputs.size()));
    }
    for (const int input : step.inputs) {
      if (input < FilterStep::kSourceAlpha || input >= index) {
        throw Error(std::format("filter step {}: each input must be in [{}, {}], got {}", index,
                                FilterStep::kSourceAlpha, index - 1, input));
      }
    }
    const auto* kernel = std::get_if<effect::Convolution>(&step.effect);
    if (kernel == nullptr) continue;
    if (kernel->target_x < 0 || kernel->target_x >= kernel->columns || kernel->target_y < 0 ||
        kernel->target_y >= kernel->rows) {
      throw Error(
          std::format("filter step {}: convolution (target_x, target_y) must be in [0, {}) x [0, {}), got ({}, {})",
                      index, kernel->columns, kernel->rows, kernel->target_x, kernel->target_y));
    }
    if (std::int64_t{kernel->columns} * kernel->rows != std::ssize(kernel->weights)) {
      throw Error(std::format("filter step {}: convolution weights must have columns * rows = {} * {} entries, got {}",
                              index, kernel->columns, kernel->rows, kernel->weights.size()));
    }
  }
}

/// Clears an invalid dash array, and repeats one of odd length, as SVG specifies.
void normalize_dashes(Stroke& stroke) {
  std::vector<double>& dashes = stroke.dashes;
  const double period = std::reduce(dashes.begin(), dashes.end());
  if (!(period > 0 && std::isfinite(period + stroke.dash_offset)) || std::ranges::min(dashes) < 0) dashes.clear();
  if (dashes.size() % 2 == 0) return;
  const std::vector<double> copy = dashes;
  dashes.insert(dashes.end(), copy.begin(), copy.end());
}

}  // namespace

double compute_stroke_outset(const Stroke& stroke) {
  const bool has_miter_join = stroke.join == Stroke::Join::kMiter || stroke.join == Stroke::Join::kMiterClip;
  const double cap_outset = stroke.cap == Stroke::Cap::kSquare ? std::numbers::sqrt2 : 1;
  return has_miter_join ? std::max(cap_outset, std::hypot(stroke.miter_limit, 1)) : cap_outset;
}

Drawing Drawing::fill(std::shared_ptr<const Path> path, const Paint& paint, FillRule rule, Edges edges) {
  return Drawing(make_leaf({std::move(path), paint, std::nullopt, rule, edges}, 0));
}

Drawing Drawing::stroke(std::shared_ptr<const Path> path, const Paint& paint, const Stroke& stroke, Edges edges) {
  if (!(stroke.width > 0 && stroke.width < kMaxCoordinate && stroke.miter_limit > 0)) return {};
  PaintedPath painted{std::move(path), paint, stroke, FillRule::kNonZero, edges};
  normalize_dashes(*painted.stroke);
  // Single precision cannot resolve the direction of a miter longer than 1000 half widths.
  painted.stroke->miter_limit = std::clamp(stroke.miter_limit, 1.0, 1000.0);
  const double margin = stroke.in_pixels ? 0 : stroke.width / 2 * compute_stroke_outset(*painted.stroke);
  return Drawing(make_leaf(std::move(painted), margin));
}

Drawing Drawing::group(std::vector<Placed> children) {
  std::erase_if(children, [](const Placed& child) {
    return child.drawing.empty() || !child.transform.is_regular() ||
           !Rectangle{0, 0, 0, 0}
                .grown(kMaxCoordinate, kMaxCoordinate)
                .contains(child.drawing.bounds().mapped(child.transform));
  });
  if (children.size() == 1 && children[0].transform == Transform{}) return children[0].drawing;
  DrawingNode node{.leaf_count = 0};
  for (const Placed& child : children) {
    const DrawingNode& child_node = *child.drawing.node();
    update_depths(node, child.drawing);
    node.bounds.add(child_node.bounds.mapped(child.transform));
    node.leaf_count += child_node.leaf_count;
    node.has_blend_mode |= child_node.has_blend_mode;
    node.has_pixel_stroke |= child_node.has_pixel_stroke;
    node.offscreen_target_count += child_node.offscreen_target_count;
  }
  node.kind = std::move(children);
  return Drawing(finalize_node(std::move(node)));
}

Drawing Drawing::transformed(const Transform& transform) const {
  return group({{*this, transform}});
}

Drawing Drawing::layered(Layer layer) const {
  if (!(layer.opacity > 0) || (layer.filter && layer.filter->steps.empty())) return {};
  layer.opacity = std::min(layer.opacity, 1.0F);
  DrawingNode node{.bounds = layer.filter ? layer.filter->region : bounds(),
                   .has_blend_mode = layer.blend != BlendMode::kNormal,
                   .offscreen_target_count = layer.filter ? 1.0 : 0};
  const auto add_subtree = [&](const Drawing& subtree) {
    if (subtree.empty()) return;
    update_depths(node, subtree);
    node.leaf_count += subtree.node()->leaf_count;
    node.has_pixel_stroke |= subtree.node()->has_pixel_stroke;
    node.offscreen_target_count += subtree.node()->offscreen_target_count;
  };
  add_subtree(*this);
  for (const std::optional<Drawing>& clip_or_mask : {layer.clip, layer.mask}) {
    if (!clip_or_mask) continue;
    if (clip_or_mask->empty()) return {};
    add_subtree(*clip_or_mask);
  }
  if (layer.filter) {
    validate_filter(*layer.filter);
    for (const FilterStep& step : layer.filter->steps) {
      if (const auto* image = std::get_if<effect::Picture>(&step.effect)) add_subtree(image->drawing);
    }
    ++node.offscreen_depth;
  }
  node.kind = LayeredDrawing{*this, std::move(layer)};
  return Drawing(finalize_node(std::move(node)));
}

Rectangle Drawing::bounds() const {
  return node_ ? node_->bounds : Rectangle{};
}

}  // namespace kerf
