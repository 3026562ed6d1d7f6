#pragma once

#include <memory>
#include <vector>

#include "solid/boundary/transformed_shape.h"
#include "solid/tree/solid_node.h"

namespace kerf {

/// A solid as a shallow binary CSG tree in model space, without colors or modifiers. Boundary evaluation uses this
/// form.
struct CsgNode {
  /// Null for a Boolean.
  std::unique_ptr<const TransformedShape> leaf;
  Boolean operation = Boolean::kUnion;
  std::unique_ptr<const CsgNode> left;
  std::unique_ptr<const CsgNode> right;
  /// Conservative bounds of the solid.
  Box bounds;
  /// The least, over the leaves, of a leaf's maximum distance from the origin.
  double min_leaf_radius = 0;

  /// Returns the thickness below which a feature of this solid is treated as rounding error. `scale`
  /// shrinks it, as far as double precision allows.
  double get_tolerance(double scale = 1) const;
  SolidPtr to_solid() const;
};

using CsgNodePtr = std::unique_ptr<const CsgNode>;

/// Returns the shapes, differences and intersections whose union is `solid`. Throws `Error` if different operations
/// alternate beyond a depth limit. Unions of unions, and differences of differences, may nest to any depth.
std::vector<CsgNodePtr> build_union_operands(const SolidPtr& solid);

/// Returns facets that cover the boundary of `node` exactly once, with the tolerance `node.get_tolerance()`.
Facets compute_boundary(const CsgNode& node);
/// Returns facets that cover the boundary of `node` exactly once, and keeps every feature thicker than `tolerance`.
Facets compute_boundary(const CsgNode& node, double tolerance);
/// Returns facets that cover the boundary of `node` inside `box`, and little of the rest.
Facets compute_boundary_in_box(const CsgNode& node, const Box& box);

}  // namespace kerf
