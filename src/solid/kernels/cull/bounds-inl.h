// Step 1 of a culling pass: a brush's depth bounds in the frustum of each child of a tile. A lane is a child.

namespace kerf::KERF_TARGET {

/// The tiles into which one pass splits a tile.
struct ChildTiles {
  Beam parent;
  SamplePositions centers;
  float half_size;
  Ballot in_image_mask;
};

/// A brush's conservative depth bounds in each child tile. No ray is in the brush outside the outer interval, and every
/// ray is in the brush throughout the inner one. An empty interval starts at `kMiss`.
struct DepthBounds {
  float outer_near[kPacketWidth], outer_far[kPacketWidth];
  float inner_near[kPacketWidth], inner_far[kPacketWidth];
};

/// Writes `bounds`, and returns the mask of child tiles that the brush may overlap. Vectors without such a child may be
/// left unwritten.
KERF_INLINE Ballot compute_brush_depth_bounds(const FrameData& frame, const ProjectedBrush& projected,
                                              const ChildTiles& children, DepthBounds& bounds) {
  const Rect rect{projected.rect.left - children.parent.x - children.half_size,
                  projected.rect.top - children.parent.y - children.half_size,
                  projected.rect.right - children.parent.x + children.half_size,
                  projected.rect.bottom - children.parent.y + children.half_size};
  const SamplePositions& centers = children.centers;
  DepthInterval outer[kPacketVectorCount];
  DepthInterval inner[kPacketVectorCount];
  // A brush smaller than a child tile has no inner interval, and its box is a sufficient outer bound.
  const bool is_small = std::max(projected.rect.right - projected.rect.left,
                                 projected.rect.bottom - projected.rect.top) < 2 * children.half_size;
  Ballot overlap_mask = 0;
  for_each_active_vector(children.in_image_mask, [&](int v) {
    const Mask is_inside = (centers.x[v] >= rect.left) & (centers.x[v] <= rect.right) & (centers.y[v] >= rect.top) &
                           (centers.y[v] <= rect.bottom);
    overlap_mask |= vector_to_ballot(v, is_inside);
    outer[v] = {select(is_inside, Float(projected.near), Float(kMiss)), projected.far};
    inner[v] = {projected.shape.fills_bounds && !is_small ? outer[v].near : Float(kMiss), projected.far};
  });
  overlap_mask &= children.in_image_mask;
  if (overlap_mask == 0) return 0;

  if (!is_small && projected.shape.bounding_planes.count > 0) {
    const auto on_entry = [&](const LinearFunction& plane, Uint) {
      const float half_range = plane.get_half_range(children.half_size);
      for_each_active_vector(overlap_mask, [&](int v) {
        const Float depth = plane.evaluate(centers, v);
        outer[v].near = max(outer[v].near, depth - half_range);
        inner[v].near = max(inner[v].near, depth + half_range);
      });
    };
    const auto on_exit = [&](const LinearFunction& plane, Uint) {
      const float half_range = plane.get_half_range(children.half_size);
      for_each_active_vector(overlap_mask, [&](int v) {
        const Float depth = plane.evaluate(centers, v);
        outer[v].far = min(outer[v].far, depth + half_range);
        inner[v].far = min(inner[v].far, depth - half_range);
      });
    };
    const PlaneList bounding_planes = get_plane_list(frame.scene, projected.shape.bounding_planes);
    if (!visit_planes(frame.camera, projected, bounding_planes, children.parent, kMiss, on_entry, on_exit)) return 0;
  }
  if (!is_small && projected.shape.quadric != Quadric::kNone) {
    const BoundingRadii radii(frame.camera, projected, children.half_size);
    for_each_active_vector(overlap_mask, [&](int v) {
      const ClosestApproach approach(frame.camera, projected, centers.x[v] + children.parent.x,
                                     centers.y[v] + children.parent.y);
      outer[v].clip(approach.get_span(frame.camera, radii.outer));
      inner[v].clip(approach.get_span(frame.camera, radii.inner));
    });
  }

  Ballot hit_mask = 0;
  for_each_active_vector(overlap_mask, [&](int v) {
    const Mask has_outer = outer[v].near <= outer[v].far;
    const Mask has_inner = inner[v].near < inner[v].far;
    hit_mask |= vector_to_ballot(v, has_outer);
    store(bounds.outer_near + v * kLaneCount, select(has_outer, outer[v].near, Float(kMiss)));
    store(bounds.outer_far + v * kLaneCount, select(has_outer, outer[v].far, Float(kRayStart)));
    store(bounds.inner_near + v * kLaneCount, select(has_inner, inner[v].near, Float(kMiss)));
    store(bounds.inner_far + v * kLaneCount, select(has_inner, inner[v].far, Float(kRayStart)));
  });
  return hit_mask & overlap_mask;
}

}  // namespace kerf::KERF_TARGET
