// Hierarchical culling of faces: a brush's planes or triangles are culled once for a patch of blocks, and each block
// culls only the survivors.

namespace kerf::KERF_TARGET {

/// Returns the lanes of `triangles` that may overlap a part of the square `beam`, whatever the rounding of that part's
/// transform.
KERF_INLINE std::uint32_t find_possible_overlaps(const CameraUniforms& camera, const Beam& beam,
                                                 const BeamTransform& transform, const BeamTriangles& triangles) {
  Float max_offset = 0.0F, max_distance = 0.0F;
  KERF_UNROLL
  for (int k = 0; k < 3; ++k) {
    max_offset = max(max_offset, abs(triangles.x[k]) + abs(triangles.y[k]) + abs(triangles.w[k]) * beam.half_width);
    max_distance = max(max_distance, abs(triangles.distance[k]));
  }
  const Float vertex_error = (max_offset + (std::fabs(transform.x.w) + std::fabs(transform.y.w)) +
                              (max_distance + std::fabs(transform.distance.w)) / camera.pixel_size) *
                             (2 * kRelativeRoundingError);
  return ballot((triangles.get_separation(camera, beam) <= vertex_error) &
                (EdgeFunctions(triangles, beam).min_edge_value >= -2.0F * vertex_error * max_offset));
}

/// A direct-mapped cache, by brush index, of the faces that survive in the current patch. It is stored in scratch
/// memory.
class PatchCache {
 public:
  KERF_INLINE void clear() {
    if constexpr (kEnabled) {
      for (Entry& entry : entries_) entry.patch_id = 0;
      for (TrianglePack& pack : packs_) pack = {};
      patch_ = {};
    }
  }

  KERF_INLINE void begin_patch(const Beam& beam) {
    if (kEnabled) store_uniform(patch_, Patch{beam, patch_.id + 1, 0, 0});
  }

  /// Returns the planes of `brush` to test in this patch. An empty list means that no ray of the patch hits the brush.
  KERF_INLINE PlaneList get_face_planes(const FrameData& frame, std::uint32_t brush) {
    const ProjectedBrush& projected = frame.projected_brushes[brush];
    const PlaneList all_planes = get_plane_list(frame.scene, projected.shape.faces);
    if (!kEnabled || all_planes.count <= kMaxUncachedPlaneCount) return all_planes;
    Entry& entry = entries_[brush % kEntryCount];
    if (entry.patch_id != patch_.id) {
      if (get_screen_size(projected) < kMinScreenSize || patch_.plane_count + all_planes.count + kLaneCount > kCapacity)
        return all_planes;
      store_uniform(entry, cache_planes(frame.camera, projected, all_planes, brush));
    }
    return entry.brush == brush ? PlaneList{values_ + entry.first, kCapacity, entry.count} : all_planes;
  }

  /// Returns the triangles of the mesh `brush` to test in this patch, unless they are better found through its BVH.
  KERF_INLINE LeafList get_leaves(const FrameData& frame, std::uint32_t brush, Workspace& workspace) {
    if (!kEnabled) return {};
    Entry& entry = entries_[brush % kEntryCount];
    if (entry.patch_id != patch_.id) store_uniform(entry, cache_triangles(frame, brush, workspace));
    if (entry.brush != brush) return {};
    return {packs_, leaves_ + entry.first, static_cast<int>(entry.count)};
  }

 private:
  /// Disabled on a GPU, where a patch is a single block.
  static constexpr bool kEnabled = kSubgroupThreadCount == 1;
  static constexpr int kEntryCount = kEnabled ? 2048 : 1;
  /// Not a power of two, so that a plane's four values fall in different cache sets.
  static constexpr std::uint32_t kCapacity = kEnabled ? 32100 : 1;
  static constexpr std::uint32_t kMaxUncachedPlaneCount = 2 * kLaneCount;
  static constexpr std::uint32_t kPackCapacity = kEnabled ? 96 : 1;
  /// With more triangles in a patch, a block finds its own faster through the BVH.
  static constexpr int kMaxTriangleCount = 192;
  /// A smaller brush covers too few blocks to repay the cache.
  static constexpr float kMinScreenSize = 2 * kBlockSize;

  struct Patch {
    Beam beam;
    std::uint32_t id, plane_count, pack_count;
  };

  struct Entry {
    std::uint32_t patch_id, brush, first, count;
  };

  /// Some triangles of a BVH leaf.
  struct Selection {
    BvhStackEntry leaf;
    std::uint32_t slot_mask;
  };

  KERF_INLINE static float get_screen_size(const ProjectedBrush& projected) {
    return std::max(projected.rect.right - projected.rect.left, projected.rect.bottom - projected.rect.top);
  }

  KERF_INLINE Entry cache_planes(const CameraUniforms& camera, const ProjectedBrush& projected,
                                 const PlaneList& all_planes, std::uint32_t brush) {
    const Patch patch = patch_;
    std::uint32_t end = patch.plane_count;
    const auto copy_planes = [&](const PlaneVector& planes, std::uint32_t entry_mask,
                                 std::uint32_t exit_mask) KERF_INLINE_LAMBDA {
      for_each_bit(entry_mask | exit_mask, [&](int rank, int lane) {
        for (int k = 0; k < 4; ++k)
          values_[k * kCapacity + end + rank] = all_planes.values[k * all_planes.stride + planes.first + lane];
      });
      end += count_bits(entry_mask | exit_mask);
    };
    cull_planes(camera, projected, all_planes, patch.beam, kMiss, copy_planes);
    store_uniform(patch_.plane_count, end);
    return {patch.id, brush, patch.plane_count, end - patch.plane_count};
  }

  /// Returns an entry for no brush if the mesh is not cached.
  KERF_CPU_NOINLINE Entry cache_triangles(const FrameData& frame, std::uint32_t brush, Workspace& workspace) {
    const ProjectedBrush& projected = frame.projected_brushes[brush];
    const Entry uncached{patch_.id, kNoBrush, 0, 0};
    if (get_screen_size(projected) < kMinScreenSize || projected.shape.implicit_faces.row_length > 0) return uncached;

    const Beam beam = patch_.beam;
    const BeamTransform beam_transform(frame.camera, projected, beam);
    const int max_count =
        std::min(int{kMaxTriangleCount}, static_cast<int>(kPackCapacity - patch_.pack_count) * kPackSize);
    Selection selections[kMaxTriangleCount + 1];
    int selection_count = 0, triangle_count = 0;
    MeshQuery query{kRayStart, kMiss, false, true};
    const auto select_triangles = [&](const BvhStackEntry& leaf, Ballot /*ray_mask*/) KERF_INLINE_LAMBDA {
      const int count = count_leaf_triangles(leaf.ref);
      std::uint32_t slot_mask = 0;
      for (int first = 0; first < count; first += kLaneCount) {
        const BeamTriangles triangles(frame.camera, beam_transform,
                                      load_triangles(frame.scene.triangles[leaf.ref / kBvhRefScale], first));
        slot_mask |= find_possible_overlaps(frame.camera, beam, beam_transform, triangles) << first;
      }
      slot_mask &= (1U << count) - 1;
      if (slot_mask != 0) selections[selection_count++] = {leaf, slot_mask};
      triangle_count += count_bits(slot_mask);
      if (triangle_count > max_count) query.far = -kMiss;
    };
    traverse_bvh(
        frame, frame.scene.triangles, beam, beam_transform, query, {projected.shape.bvh, kRayStart, kUnboundedRect},
        workspace.stack, 0, [](const BvhStackEntry&) KERF_INLINE_LAMBDA { return kFullBallot; }, select_triangles);
    if (triangle_count > max_count) return uncached;

    const std::uint32_t first_pack = patch_.pack_count;
    int destination_slot = kPackSize;
    for (int i = 0; i < selection_count; ++i) {
      const TrianglePack& source = frame.scene.triangles[selections[i].leaf.ref / kBvhRefScale];
      for (std::uint32_t rest = selections[i].slot_mask; rest != 0; rest &= rest - 1, ++destination_slot) {
        if (destination_slot == kPackSize) {
          leaves_[patch_.pack_count] = {patch_.pack_count * kBvhRefScale, kMiss, kUnboundedRect};
          ++patch_.pack_count;
          destination_slot = 0;
        }
        BvhStackEntry& leaf = leaves_[patch_.pack_count - 1];
        ++leaf.ref;
        leaf.near = std::min(leaf.near, selections[i].leaf.near);
        copy_triangle(source, find_lowest_bit(rest), packs_[patch_.pack_count - 1], destination_slot);
      }
    }
    return {patch_.id, brush, first_pack, patch_.pack_count - first_pack};
  }

  KERF_INLINE static void copy_triangle(const TrianglePack& source, int source_slot, TrianglePack& destination,
                                        int destination_slot) {
    for (int k = 0; k < 3; ++k) {
      for (int axis = 0; axis < 3; ++axis)
        destination.vertices[k][axis][destination_slot] = source.vertices[k][axis][source_slot];
    }
    for (int k = 0; k < 4; ++k) destination.plane[k][destination_slot] = source.plane[k][source_slot];
  }

  TrianglePack packs_[kPackCapacity];
  BvhStackEntry leaves_[kPackCapacity];
  Patch patch_;
  Entry entries_[kEntryCount];
  float values_[4 * kCapacity];
};

}  // namespace kerf::KERF_TARGET
