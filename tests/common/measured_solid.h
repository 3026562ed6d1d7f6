// The reference for solid geometry: brute-force queries on a CSG tree, independent of the library's algorithms.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "kerf/color.h"
#include "kerf/model.h"
#include "math/vectors.h"
#include "solid/tree/solid_node.h"

namespace kerf::testing {

/// A solid without its background (`%`) geometry. A 2D result is a prism of height 1, so its volume equals its area.
class MeasuredSolid {
 public:
  explicit MeasuredSolid(const SolidPtr& solid);
  explicit MeasuredSolid(const Model& model) : MeasuredSolid(model.solid.node()) {}
  explicit MeasuredSolid(std::string_view csg) : MeasuredSolid(parse_model(csg)) {}

  /// Tests `point` against the planes of convex shapes, and against the winding number of other meshes.
  bool contains(const Vec3& point) const { return contains(root_, point); }
  /// Returns the exact volume of a union of disjoint shapes. Throws `std::logic_error` for any other Boolean.
  double compute_volume() const { return compute_volume(root_); }
  /// Returns a quasi-Monte Carlo estimate of the volume of any solid, accurate to about 1%.
  double estimate_volume() const;
  /// Returns the bounding box of all shapes that are not subtracted.
  Box get_bounds() const { return root_.bounds; }

 private:
  struct Node {
    Boolean operation = Boolean::kUnion;
    std::vector<Node> children;
    ShapePtr shape;
    Affine transform;
    Affine inverse_transform;
    Box bounds;
  };

  static Node build_node(const SolidNode& solid, const Affine& transform);
  static bool contains(const Node& node, const Vec3& point);
  static double compute_volume(const Node& node);

  Node root_;
};

/// A shape of a model, with the color and modifiers that it inherits from its ancestors.
struct Leaf {
  ShapePtr shape;
  Box bounds;
  std::optional<Color> color;
  bool background = false;
  bool highlight = false;
};

/// Returns the leaves of `model` in depth-first order.
std::vector<Leaf> collect_leaves(const Model& model);

/// Returns the area of a regular polygon with `side_count` sides and circumradius `radius`.
double compute_polygon_area(int side_count, double radius);

}  // namespace kerf::testing
