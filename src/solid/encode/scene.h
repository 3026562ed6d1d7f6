#pragma once

#include <cstdint>
#include <vector>

#include "compute/traversal/group_tree.h"
#include "solid/encode/extent.h"
#include "solid/encode/formula.h"
#include "solid/encode/records.h"
#include "solid/encode/shape_table.h"
#include "support/memory/huge_page_allocator.h"

namespace kerf {

/// A solid, encoded for the kernels in host memory.
struct Scene {
  SharedArray<Brush> brushes;
  SharedArray<SignedBrush> signed_brushes;
  SharedArray<Nesting> nestings;
  SharedArray<std::uint32_t> colors;
  SharedArray<std::uint32_t> leaf_ids;
  SharedArray<Chain> chains;
  EncodedShapes shapes;

  /// The group tree over the brushes. Its first items are the brushes themselves.
  SharedArray<ItemBox> item_boxes;
  SharedArray<ItemRef> items;
  SharedArray<Group> groups;
  Group root{};
  std::uint32_t tree_depth = 1;

  /// Scene coordinates are `(model_coordinates - center) / radius`.
  Vec3 center{0};
  double radius = 1;
  double max_tolerance = 0;        ///< In scene units.
  double max_close_up_radius = 0;  ///< See `ScenePrecision`.
  std::uint32_t product_count = 0;
  bool has_translucent = false;
  bool marks_back_faces = false;
  bool has_effects = false;  ///< See `Formula`.
  Extent extent;
};

/// Encodes `solid`, reusing the entries of `shapes`. `subgroup_width` is the fan-out of the group tree. Throws `Error`.
Scene encode_scene(const SolidPtr& solid, const FormulaOptions& options, int subgroup_width, ShapeTable& shapes);

inline Float3 to_float3(const Vec3& v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

inline Double3 to_double3(const Vec3& v) {
  return {v.x, v.y, v.z};
}

/// Returns `color` as RGBA bytes, with red in the lowest byte.
std::uint32_t pack_color(const Color& color);

}  // namespace kerf
