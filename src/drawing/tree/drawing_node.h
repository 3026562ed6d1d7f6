// The nodes of the immutable tree behind a `Drawing`.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "kerf/drawing.h"

namespace kerf {

struct PaintedPath {
  std::shared_ptr<const Path> path;
  Paint paint;
  std::optional<Stroke> stroke;  ///< Empty for a fill. `dashes` has an even number of entries.
  FillRule rule = FillRule::kNonZero;
  Edges edges = Edges::kSmooth;
};

struct LayeredDrawing {
  Drawing content;
  Layer layer;
};

/// A path, a group or a layer. In a group, no child is empty or has a singular or non-finite transform.
struct DrawingNode {
  std::variant<PaintedPath, std::vector<Placed>, LayeredDrawing> kind;
  Rectangle bounds;
  int depth = 1;
  int offscreen_depth = 0;        ///< Nesting depth of patterns and filters.
  double leaf_count = 1;          ///< Paths and layers in the subtree, counting each use.
  bool has_blend_mode = false;    ///< Whether a blend mode in the subtree reads the node's backdrop.
  bool has_pixel_stroke = false;  ///< Whether a non-scaling stroke in the subtree may exceed `bounds`.
  /// Patterns, filters and bitmaps with a `source` in the subtree, counting each use. Each depends on the viewport.
  double offscreen_target_count = 0;
};

/// Returns the maximum distance from a path to the outline of its stroke, in half widths.
double compute_stroke_outset(const Stroke& stroke);

}  // namespace kerf
