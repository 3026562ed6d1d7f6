#pragma once

#include <mutex>
#include <vector>

#include "math/box_tree.h"
#include "solid/boundary/facet.h"

namespace kerf {

/// The parts of facets that are inside and outside a solid.
struct FacetPartition {
  Facets inside;
  Facets outside;
};

/// The position of a facet relative to a solid.
enum class Containment { kInside, kOutside, kSplit };

/// Specifies how to classify a facet that lies in the boundary of a solid.
struct CoplanarQuery {
  /// 1 classifies the space just in front of the facet, and -1 the space just behind it.
  double side;
  /// Features thinner than this are ignored.
  double tolerance;
  /// Output: set if the result may depend on `side`.
  bool has_coplanar_contact = false;
};

/// A shape in model space, which partitions facets into their parts inside and outside it. Thread-safe.
class TransformedShape {
 public:
  TransformedShape(ShapePtr shape, const Affine& transform);

  /// The shape may be implicit.
  const ShapePtr& get_shape() const { return shape_; }
  const Affine& get_transform() const { return transform_; }
  const Box& get_bounds() const { return bounds_; }
  /// Returns the mesh in model space. It faces outward even if the transform mirrors.
  Mesh compute_mesh() const;
  /// Appends the parts of `facet` to `parts` only if the result is `kSplit`. They may all be on one side.
  Containment partition_facet(const Facet& facet, CoplanarQuery& query, FacetPartition& parts) const;
  /// False only if `box`, which must not be empty, is outside the shape.
  bool may_overlap(const Box& box) const;
  bool contains(const Vec3& point) const;

 private:
  void build_query_data() const;
  Containment partition_by_planes(const Facet& facet, CoplanarQuery& query, FacetPartition& result) const;
  void partition_by_mesh(const Facet& facet, CoplanarQuery& query, FacetPartition& result) const;

  ShapePtr shape_;
  Affine transform_;
  Box bounds_;
  mutable std::once_flag query_data_flag_;
  mutable std::vector<Plane> planes_;
  mutable Mesh mesh_;
  mutable BoxTree triangle_tree_;
};

}  // namespace kerf
