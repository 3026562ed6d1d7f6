// Traverses a mesh's BVH with a beam. Lanes cull the children of a node, and a child is visited only if it may hold the
// next hit of some ray.

namespace kerf::KERF_TARGET {

inline constexpr float kRectStepsPerPixel = 16;
inline constexpr std::uint32_t kUnboundedRect = 0xff00ff00U;

/// Returns two bytes that bound the projection of a homogeneous interval, in steps from the beam's center plus 128.
KERF_INLINE Uint pack_screen_range(Float center, Float half_size, Float min_inverse_w, Float max_inverse_w) {
  const auto get_upper_bound = [&](Float value) {
    return clamp(mul_add(max(value * min_inverse_w, value * max_inverse_w), kRectStepsPerPixel, 0.7F), -127.0F, 127.0F);
  };
  return to_int(128.0F - get_upper_bound(half_size - center)) | to_int(128.0F + get_upper_bound(half_size + center))
                                                                    << 8;
}

/// Returns the rays that pass through the bounds of `entry` before the depth that `visitor.get_max_depth` gives them.
/// For near misses, it suffices that their pixels do, unless nearer ones already decide that a pixel is resampled.
template <class Visitor>
KERF_INLINE Ballot find_candidate_rays(const CameraUniforms& camera, const RayPacket& rays, const BvhStackEntry& entry,
                                       const NearMisses& misses, const Visitor& visitor) {
  const auto unpack_bound = [&](int index) {
    return (static_cast<float>(entry.rect >> 8 * index & 255) - 128) / kRectStepsPerPixel;
  };
  const float left = unpack_bound(0), right = unpack_bound(1), top = unpack_bound(2), bottom = unpack_bound(3);
  const float near = -add_max_depth_bias(camera, -entry.near);
  const float center_x = 0.5F * (left + right), center_y = 0.5F * (top + bottom);
  Ballot ray_mask = 0;
  KERF_EACH_USED_VECTOR(v, rays) {
    const Float distance = max(abs(rays.samples.x[v] - center_x) - (right - center_x),
                               abs(rays.samples.y[v] - center_y) - (bottom - center_y));
    Float margin = 0.0F;
    if (rays.records_near_misses())
      margin = select(load(misses.other_depth + v * kLaneCount) <= entry.near, margin, Float(0.5F));
    ray_mask |= vector_to_ballot(v, (distance <= margin) & (visitor.get_max_depth(v) >= near));
  }
  return ray_mask;
}

/// Pushes the children of `node` that `beam` may intersect, and returns the new stack size.
KERF_INLINE int push_children(const CameraUniforms& camera, const BvhNode& node, const Beam& beam,
                              const BeamTransform& beam_transform, const MeshQuery& query, BvhStackEntry* stack,
                              int stack_size) {
  const int first_child_slot = stack_size;
  for (int first = 0; first < kPackSize && node.half_size[0][first] >= 0; first += kLaneCount) {
    const Float x = load(node.center[0] + first);
    const Float y = load(node.center[1] + first);
    const Float z = load(node.center[2] + first);
    const Float half_x = load(node.half_size[0] + first);
    const Float half_y = load(node.half_size[1] + first);
    const Float half_z = load(node.half_size[2] + first);
    const auto project_half_size = [&](const AffineRow& row) {
      return dot({std::fabs(row.x), std::fabs(row.y), std::fabs(row.z)}, half_x, half_y, half_z);
    };
    const Float sweep_x = load(node.sweep[0] + first);
    const Float sweep_y = load(node.sweep[1] + first);
    const Float sweep_z = load(node.sweep[2] + first);
    const auto project_sweep = [&](const AffineRow& row) {
      return dot({row.x, row.y, row.z}, sweep_x, sweep_y, sweep_z);
    };
    const Float distance = transform_point(beam_transform.distance, x, y, z);
    const Float distance_half_range = project_half_size(beam_transform.distance);
    const Float sweep_distance = project_sweep(beam_transform.distance);
    const Float max_w = distance_to_w(camera, distance + distance_half_range + abs(sweep_distance));
    const Float screen_center[2] = {transform_point(beam_transform.x, x, y, z),
                                    transform_point(beam_transform.y, x, y, z)};
    const Float box_half_size[2] = {project_half_size(beam_transform.x), project_half_size(beam_transform.y)};
    const Float screen_half_size[2] = {mul_add(max_w, beam.half_width, box_half_size[0]),
                                       mul_add(max_w, beam.half_height, box_half_size[1])};
    const Float screen_sweep[2] = {project_sweep(beam_transform.x), project_sweep(beam_transform.y)};
    // The separating axes are screen x, screen y, and the perpendicular to the sweep.
    const Float separation =
        max(max(abs(screen_center[0]) - abs(screen_sweep[0]) - screen_half_size[0],
                abs(screen_center[1]) - abs(screen_sweep[1]) - screen_half_size[1]),
            abs(screen_center[0] * screen_sweep[1] - screen_center[1] * screen_sweep[0]) -
                mul_add(abs(screen_sweep[1]), screen_half_size[0], abs(screen_sweep[0]) * screen_half_size[1]));
    if (!any(separation <= 0.0F)) continue;

    // Only the interval of the sweep that overlaps the beam contributes to the depth range.
    const Float inverse_squared_length =
        1.0F / mul_add(screen_sweep[0], screen_sweep[0], mul_add(screen_sweep[1], screen_sweep[1], 1e-12F));
    const Float closest_t =
        -mul_add(screen_center[0], screen_sweep[0], screen_center[1] * screen_sweep[1]) * inverse_squared_length;
    const Float half_range_t =
        mul_add(abs(screen_sweep[0]), screen_half_size[0], mul_add(abs(screen_sweep[1]), screen_half_size[1], 2e-12F)) *
        inverse_squared_length;
    const Float start_offset = max(closest_t - half_range_t, -1.0F) * sweep_distance;
    const Float end_offset = min(closest_t + half_range_t, 1.0F) * sweep_distance;
    const Float near = distance_to_depth(camera, distance - distance_half_range + min(start_offset, end_offset));
    const Float far = distance_to_depth(camera, distance + distance_half_range + max(start_offset, end_offset));
    const Mask is_hit = (half_x >= 0.0F) & (separation <= 0.0F) & (near <= query.far) & (far >= query.near);
    if (!any(is_hit)) continue;

    const Float distance_radius = distance_half_range + abs(sweep_distance);
    const Float min_w = distance_to_w(camera, distance - distance_radius);
    const Float min_inverse_w = 1.0F / max_w, max_inverse_w = 1.0F / min_w;
    const auto pack_range = [&](int axis) {
      return pack_screen_range(screen_center[axis], box_half_size[axis] + abs(screen_sweep[axis]), min_inverse_w,
                               max_inverse_w);
    };
    const FloatLaneArray rects(
        bits_to_float(select(min_w > 1e-12F, pack_range(0) | pack_range(1) << 16, Uint(kUnboundedRect))));
    const FloatLaneArray near_depths(near);
    for (auto hit_mask = ballot(is_hit) & static_cast<std::uint32_t>(make_prefix_ballot(kPackSize)); hit_mask != 0;
         hit_mask &= hit_mask - 1) {
      const int i = find_lowest_bit(hit_mask);
      const BvhStackEntry child{node.child[first + i], near_depths[i], std::bit_cast<std::uint32_t>(rects[i])};
      if (is_leader()) {
        int slot = stack_size;
        for (; query.is_front_to_back && slot > first_child_slot && stack[slot - 1].near < child.near; --slot)
          stack[slot] = stack[slot - 1];
        stack[slot] = child;
      }
      ++stack_size;
    }
  }
  sync_subgroup();
  return stack_size;
}

/// Prefetches the node or the pack of `ref`. A large mesh is not in the cache, and a frame reads most packs once.
KERF_INLINE void prefetch_child(const SceneData& scene, const TrianglePack* packs, BvhRef ref) {
  constexpr std::size_t kCacheLineBytes = 64;
  const auto prefetch_object = [](const auto& object) KERF_INLINE_LAMBDA {
    for (std::size_t offset = 0; offset < sizeof(object); offset += kCacheLineBytes)
      prefetch(reinterpret_cast<const std::byte*>(&object) + offset);
  };
  if (ref % kBvhRefScale == 0) return prefetch_object(scene.nodes[ref / kBvhRefScale]);
  if (!is_height_grid_leaf(ref)) prefetch_object(packs[ref / kBvhRefScale]);
}

/// Pops entries until the stack is empty. If `find_rays(entry)` returns a nonzero mask, a node's children are pushed,
/// and a leaf is passed to `visit_leaf(entry, ray_mask)`, which may lower `query.far`.
template <class FindRays, class VisitLeaf>
KERF_INLINE void traverse_bvh(const FrameData& frame, const TrianglePack* packs, const Beam& beam,
                              const BeamTransform& beam_transform, const MeshQuery& query, BvhStackEntry next,
                              BvhStackEntry* stack, int stack_size, FindRays find_rays, VisitLeaf visit_leaf) {
  for (;; next = stack[--stack_size]) {
    sync_subgroup();
    // On a GPU, the instructions cost more than the latency that they hide.
    if (kSubgroupThreadCount == 1 && stack_size > 0) prefetch_child(frame.scene, packs, stack[stack_size - 1].ref);
    const Ballot ray_mask = next.near <= query.far ? find_rays(next) : 0;
    if (ray_mask != 0) {
      if (next.ref % kBvhRefScale != 0) {
        visit_leaf(next, ray_mask);
      } else {
        const BvhNode& node = frame.scene.nodes[next.ref / kBvhRefScale];
        stack_size = push_children(frame.camera, node, beam, beam_transform, query, stack, stack_size);
      }
    }
    if (stack_size == 0) return;
  }
}

/// Leaves that stand in for the BVH of a mesh within a patch.
struct LeafList {
  const TrianglePack* packs = nullptr;  ///< Null if there is no such list.
  const BvhStackEntry* leaves = nullptr;
  int count = 0;

  KERF_INLINE bool is_empty() const { return packs != nullptr && count == 0; }
};

/// Calls `visitor.visit_triangle` for each triangle that may intersect the beam within the depth range of `query`, and
/// `visitor.narrow_query` after each vector of triangles.
template <class Visitor>
KERF_INLINE void visit_triangles(const FrameData& frame, const ProjectedBrush& projected, const LeafList& list,
                                 const RayPacket& rays, MeshQuery query, Workspace& workspace, Visitor& visitor) {
  if (list.is_empty()) return;
  BvhStackEntry first{projected.shape.bvh, std::min(projected.near, query.far), kUnboundedRect};
  int stack_size = 0;
  if (list.packs != nullptr) {
    first = list.leaves[0];
    for (int i = list.count - 1; i > 0; --i) workspace.stack[stack_size++] = list.leaves[i];
  }
  const TrianglePack* packs = list.packs != nullptr ? list.packs : frame.scene.triangles;
  const BeamTransform beam_transform(frame.camera, projected, rays.beam);
  traverse_bvh(
      frame, packs, rays.beam, beam_transform, query, first, workspace.stack, stack_size,
      [&](const BvhStackEntry& entry)
          KERF_INLINE_LAMBDA { return find_candidate_rays(frame.camera, rays, entry, workspace.near_misses, visitor); },
      [&](const BvhStackEntry& leaf, Ballot ray_mask) KERF_INLINE_LAMBDA {
        visit_pack(frame, projected, rays, ray_mask, beam_transform, packs, leaf.ref, query, workspace, visitor);
      });
}

}  // namespace kerf::KERF_TARGET
