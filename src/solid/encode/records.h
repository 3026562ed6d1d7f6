// The flat encoding of a solid: trivially copyable records with the same layout on every device. A brush is a CSG leaf
// (a transformed shape), a factor is a brush or its complement, and a product is an intersection of factors.
#pragma once

#include <cstdint>

namespace kerf {

struct Float3 {
  float x, y, z;
};

/// A position in scene coordinates, in double precision so that it stays accurate in any close-up.
struct Double3 {
  double x, y, z;
};

/// One row of a 3x4 affine matrix.
struct alignas(16) AffineRow {
  float x, y, z, w;
};

/// The triangles in a BVH leaf, and the children of a BVH node. Both are stored as structures of arrays, so that each
/// lane loads one element.
inline constexpr int kPackSize = 16;

struct alignas(64) TrianglePack {
  float vertices[3][3][kPackSize];  ///< Indexed by vertex, axis and triangle.
  float plane[4][kPackSize];        ///< The outward normal's x, y and z, then the plane offset.
};

/// A BVH child: `node_index * kBvhRefScale`, or `pack_index * kBvhRefScale + triangle_count`, or, for a run of a height
/// field's cells, `first_height_index * kBvhRefScale + kPackSize + cell_count`.
using BvhRef = std::uint32_t;
inline constexpr std::uint32_t kBvhRefScale = 32;
inline constexpr std::uint32_t kCellsPerLeaf = kPackSize / 4;
inline constexpr int kMaxBvhDepth = 12;

/// Each child is bounded by a box whose center is swept from `center - sweep` to `center + sweep`. A swept box fits
/// long diagonal triangles more tightly than an axis-aligned one.
struct alignas(64) BvhNode {
  float center[3][kPackSize];
  float half_size[3][kPackSize];  ///< Negative for an unused slot.
  BvhRef child[kPackSize];
  float sweep[3][kPackSize];
};

/// A range of `SceneData::planes` that holds `count` planes as four arrays: normal x, y and z, then offset.
struct PlaneRange {
  std::uint32_t first;
  std::uint32_t count;
};

/// The values in `SceneData::planes` from which the kernels compute an implicit shape's faces.
///
/// A sphere has the reciprocal of its polygons' apothem, the cosine and sine of each sector, and the normal's x and z
/// and the offset of each plane of a sector. A height field has the x and y of its first height, and then all heights.
struct ImplicitFaces {
  std::uint32_t first_value;
  std::uint32_t row_length;  ///< The number of sectors or columns; 0 if the shape is not implicit.
};

inline constexpr std::uint32_t kHeightGridHeaderSize = 2;

/// A convex shape with more planes than this also has a BVH, for frames in which its faces are small.
inline constexpr std::uint32_t kMaxPlanesWithoutBvh = 192;

enum class Quadric : std::uint8_t { kNone, kSphere, kCylinder };

/// An untransformed shape, shared by all the brushes that instance it.
struct ShapeRecord {
  PlaneRange faces;            ///< Empty if the shape is traced through its BVH.
  PlaneRange bounding_planes;  ///< With `quadric`, the bounding volume that culling uses.
  ImplicitFaces implicit_faces;
  BvhRef bvh;
  BvhRef color_bvh;  ///< The BVH of `Shape::color_source`, if there is one.
  float inner_radius;
  Quadric quadric;
  bool is_convex;
  bool is_closed;
  bool is_simple;
  /// Whether every point inside both `bounding_planes` and the quadric of `inner_radius` is inside the shape.
  bool fills_bounds;
  bool is_analytic;  ///< Whether the shape is the quadric, faceted by any `implicit_faces`, clipped by `faces`.
};

/// A shape and its transform. In scene coordinates, the whole solid lies within the unit ball.
struct Brush {
  Double3 origin;      ///< The local origin, in scene coordinates.
  Float3 to_scene[3];  ///< The rows of the linear part of the transform.
  Float3 to_local[3];
  Float3 center;     ///< The center of the local bounding box.
  Float3 half_size;  ///< Half the size of the local bounding box.
  Float3 tolerance;  ///< The maximum position error of a face along each local axis, in local units.
  std::uint32_t shape;
  std::uint32_t product;
  /// 0 for an opaque product. The translucent products of one group are blended as their union.
  std::uint32_t blend_group;
  /// Positive for an oversized brush, whose tolerance at its far ends would hide detail near `origin`. A face's
  /// tolerance is then at most this fraction of the hit's distance from `origin`.
  float tolerance_per_distance;
  bool is_mirrored;
  bool is_operand;  ///< Whether the product has other brushes.
  bool uses_vertex_colors;
  bool marks_back_faces;
};

/// A brush index, with flags for the brush's role in its product.
struct SignedBrush {
  static constexpr std::uint32_t kNegative = 1U << 31;
  static constexpr std::uint32_t kNested = 1U << 30;
  /// In a brush id texel's list, bits 28 and 29 hold the first depth tier that needs the factor.
  static constexpr int kTierShift = 28;

  std::uint32_t bits;

  constexpr std::uint32_t get_index() const { return bits & ((1U << kTierShift) - 1); }
  constexpr int get_tier() const { return static_cast<int>(bits >> kTierShift & 3); }
  constexpr bool is_negative() const { return (bits & kNegative) != 0; }
  /// Whether the factor belongs to a clause, and so is not a conjunct of the product by itself.
  constexpr bool is_nested() const { return (bits & kNested) != 0; }
  /// Whether the product lies within this brush.
  constexpr bool encloses_product() const { return (bits & (kNegative | kNested)) == 0; }
};

// A product is a chain of conjuncts, and a clause (a nested formula) is a chain within it. A chain is a left fold of
// its operands, each joined by AND or OR. Only an operand of at most half the chain's size is a chain of its own, which
// bounds the nesting depth. Removing brushes leaves a well-formed formula, since an absent operand is skipped.

inline constexpr int kMaxChainDepth = 26;

struct Chain {
  std::uint32_t first_brush;
  std::uint32_t parent;
};

/// The position of a brush among the chains of its product.
struct Nesting {
  std::uint32_t chain;
  std::uint32_t depth;  ///< The nesting depth of `chain`; 0 for the product itself.
  /// Bit d is set if the operand that contains this brush joins the chain at depth d by OR.
  std::uint32_t or_mask;
};

/// The bounding box of a group tree item, in scene coordinates. `margin_pixels` decreases with nesting, so that
/// rounding never puts a child outside its parent.
struct ItemBox {
  Float3 center;
  Float3 half_size;
  float margin_pixels;
};

/// Device pointers to a solid's records.
struct SceneData {
  const Brush* brushes;
  const SignedBrush* signed_brushes;
  const Nesting* nestings;
  const std::uint32_t* colors;    ///< RGBA bytes with straight alpha, by brush.
  const std::uint32_t* leaf_ids;  ///< Each brush's leaf index in source order, which breaks depth ties.
  const Chain* chains;
  const ShapeRecord* shapes;
  const float* planes;
  const BvhNode* nodes;
  const TrianglePack* triangles;
  /// The `TriangleColors` of each slot of `triangles`. Empty if no shape has any.
  const std::uint32_t* vertex_colors;
  const ItemBox* item_boxes;
  std::uint32_t brush_count;
  std::uint32_t product_count;
  std::uint32_t item_count;
  bool has_translucent;
  bool has_triangle_colors;  ///< Whether some brush uses vertex colors or marks back faces.
};

}  // namespace kerf
