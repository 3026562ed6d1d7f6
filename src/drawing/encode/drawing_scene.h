#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <variant>
#include <vector>

#include "compute/traversal/group_tree.h"
#include "drawing/encode/paint_table.h"
#include "drawing/encode/path_table.h"
#include "drawing/tree/drawing_node.h"
#include "kerf/filter.h"
#include "support/index_table.h"

namespace kerf {

struct DrawingRoot;

/// A pattern's tile rectangle and its encoded content.
struct PatternTarget {
  Rectangle tile;
  const DrawingRoot* single_tile;
  const DrawingRoot* two_by_two_tiles;  ///< For a magnified viewport, which may overlap four tiles.
};

/// A filter and its encoded inputs.
struct FilterTarget {
  const Filter* filter;
  const DrawingRoot* source;
  std::vector<const DrawingRoot*> image_roots;  ///< Indexed by step. Null unless the step is an `effect::Picture`.
};

/// A bitmap that has a `source`.
struct BitmapTarget {
  const Bitmap* bitmap;
  bool pixelated;
};

/// A paint that is rendered or decoded for each viewport, before the root that samples it.
struct OffscreenTarget {
  std::variant<PatternTarget, FilterTarget, BitmapTarget> kind;
  Transform to_root;
  Rectangle bounds;  ///< Of the geometry that it paints, in the root's units.
};

/// The entry point of a traversal: a whole drawing, a pattern tile or a filter input.
struct DrawingRoot {
  Group group{};
  std::uint32_t depth = 1;
  std::uint32_t layer_depth = 0;
  std::uint32_t leaf_count = 0;
  bool is_scalable = true;  ///< False if the root may contain a non-scaling stroke.
  Rectangle bounds;
  std::vector<OffscreenTarget> offscreen_targets;
};

/// Drawings encoded as records and group trees. The scene is append-only, and reuses the records of each node that a
/// drawing shares with an earlier one.
class DrawingScene {
 public:
  static constexpr double kMaxLeafCount = 1 << 28;
  static constexpr std::size_t kMaxObjectCount = 1 << 23;
  static constexpr std::size_t kMaxInstanceCount = 1'000'000;

  explicit DrawingScene(int subgroup_width) : tree(subgroup_width) {}

  /// Encodes `drawing`, and returns a root that lives as long as the scene. Throws `Error` if a limit is exceeded,
  /// after which the scene must not be used.
  const DrawingRoot& add(const Drawing& drawing);

  /// Returns the total size of the largest arrays.
  std::size_t get_byte_count() const;

  PathTable paths;
  PaintTable paints;
  std::vector<DrawObject> objects;
  std::vector<Leaf> leaves;
  GroupTree<Rectangle> tree;
  /// Left, top, right and bottom of the tree's items, rounded outward to single precision.
  std::array<std::vector<float>, 4> item_bounds;
  /// The largest distance from a path to the outline of a non-scaling stroke, in pixels.
  double max_pixel_stroke_outset = 0;

 private:
  class Encoder;
  using Tree = GroupTree<Rectangle>;

  /// A node that is encoded under one linear transform, for use at any offset.
  struct Instance {
    const DrawingNode* node;
    std::array<double, 5> key;  ///< The linear transform and the opacity.
    Tree::List list;
    std::uint32_t layer_depth;
    std::uint32_t first_object, end_object;
    std::uint32_t reuse_count;           ///< The uses that were not the first in their drawing.
    std::uint32_t last_used_generation;  ///< The value of `generation_` at the last use.
  };

  const DrawingRoot& get_or_encode_root(const Drawing& drawing);

  std::vector<Drawing> retained_drawings_;  ///< Keeps the addresses that serve as keys from being reused.
  std::unordered_map<const DrawingNode*, DrawingRoot> roots_;
  std::unordered_map<const Pattern*, PatternTarget> patterns_;
  std::vector<Instance> instances_;
  IndexTable instance_index_;
  std::uint32_t generation_ = 0;             ///< The number of calls to `add`.
  std::size_t previous_instance_count_ = 0;  ///< Instances of the drawings before the current one.
};

}  // namespace kerf
