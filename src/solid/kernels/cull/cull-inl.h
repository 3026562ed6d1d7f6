// A culling pass of Leonard Ritter's screen-space CSG quadtree. One pass descends up to three quadtree levels.
//
// Invariant: at every point of a tile, the tile's factors give the same hits as the whole model, up to the first opaque
// hit.

namespace kerf::KERF_TARGET {

KERF_INLINE ChildTiles make_child_tiles(const CameraUniforms& camera, TileOrigin origin, int log2_size,
                                        int log2_child_size, Ballot child_mask) {
  const int log2_children_per_side = log2_size - log2_child_size;
  const auto size = static_cast<float>(1 << log2_child_size);
  const float first_center = 0.5F * (size - static_cast<float>(1 << log2_size));
  ChildTiles children;
  children.parent = make_beam(camera, origin.x, origin.y, 1 << log2_size);
  children.half_size = make_beam(camera, 0, 0, 1 << log2_child_size).half_width;
  children.in_image_mask = 0;
  KERF_EACH_VECTOR(v) {
    const Float x = to_float(get_packet_lane_index(v) & Uint((1U << log2_children_per_side) - 1)) * size;
    const Float y = to_float(get_packet_lane_index(v) >> log2_children_per_side) * size;
    children.centers.x[v] = x + first_center;
    children.centers.y[v] = y + first_center;
    children.in_image_mask |= vector_to_ballot(
        v, (x < static_cast<float>(camera.width - origin.x)) & (y < static_cast<float>(camera.height - origin.y)));
  }
  children.in_image_mask &= child_mask;
  return children;
}

KERF_INLINE FormulaLink get_factor_link(const FrameData& frame, const Factor* factors, int i) {
  const Factor factor = factors[i];
  const Factor previous = factors[std::max(i - 1, 0)];
  // Tags are 16 bits, so with more than 65,536 products, equal tags do not imply the same product.
  const bool starts_product =
      i == 0 || factor.product_tag != previous.product_tag ||
      (frame.scene.product_count > 0x10000 && frame.projected_brushes[factor.brush.get_index()].product !=
                                                  frame.projected_brushes[previous.brush.get_index()].product);
  return make_formula_link(frame.scene, previous.brush, factor.brush, starts_product);
}

/// Returns the mean number of surviving factors in a child tile, or 0 if `tile` has fewer than `kMinTieredFactorCount`.
KERF_INLINE int compute_mean_factor_count(const TileFactors& tile, const ChildTiles& children) {
  if (tile.count < kMinTieredFactorCount) return 0;
  std::uint32_t survivor_count = 0;
  for (int i = get_thread_index(); i < tile.count; i += kSubgroupThreadCount)
    survivor_count += count_bits(tile.keep_masks[i]);
  subgroup_exclusive_sum(survivor_count, survivor_count);
  return static_cast<int>(survivor_count) / std::max(count_bits(children.in_image_mask), 1);
}

/// Culls `queued_tile` into the children in `child_mask`. `tile` and `shared_depths` are the workgroup's scratch
/// memory.
KERF_INLINE void cull_tile(const CullJob& job, const Workgroup& workgroup, const QueuedTile& queued_tile,
                           Ballot child_mask, TileFactors tile, float* shared_depths) {
  const FrameData& frame = job.frame;
  const CameraUniforms& camera = frame.camera;
  const QuadtreeLevel* levels = frame.tree.levels;
  const Factor* factors = frame.tree.factors + queued_tile.first_factor;
  const int root_size = 1 << levels[0].log2_tile_size;
  const TileOrigin origin{static_cast<int>(queued_tile.root_index % levels[0].column_count) * root_size +
                              factors->tile_origin % kMaxRootTileSize,
                          static_cast<int>(queued_tile.root_index / levels[0].column_count) * root_size +
                              factors->tile_origin / kMaxRootTileSize};
  const ChildTiles children = make_child_tiles(camera, origin, levels[job.level].log2_tile_size,
                                               levels[job.level + 1].log2_tile_size, child_mask);
  tile.count = static_cast<int>(queued_tile.factor_count);

  for (int i = workgroup.rank; i < tile.count; i += workgroup.size) {
    const FormulaLink link = get_factor_link(frame, factors, i);
    const Ballot overlap_mask = compute_brush_depth_bounds(frame, frame.projected_brushes[link.brush.get_index()],
                                                           children, tile.depths[i].bounds);
    if (is_leader()) tile.states[i] = {link, overlap_mask, 0, 0};
  }
  workgroup.sync();

  // A segmented minimum, with a segment for each child, of the depths at which an opaque product covers every ray.
  Float occlusion_depth[kPacketVectorCount];
  KERF_EACH_VECTOR(v) occlusion_depth[v] = kMiss;
  for (int i = workgroup.rank; i < tile.count; i += workgroup.size) {
    if (!tile.states[i].link.starts_product) continue;
    const bool is_occluder =
        job.enables_occlusion && frame.projected_brushes[tile.states[i].link.brush.get_index()].blend_group == 0;
    compute_product_depth_bounds(camera, tile, tile.get_product_range(i), children.in_image_mask, is_occluder,
                                 occlusion_depth);
  }
  if (workgroup.size > 1) {
    KERF_EACH_VECTOR(v) store(shared_depths + workgroup.rank * kPacketWidth + v * kLaneCount, occlusion_depth[v]);
    workgroup.sync();
    for (int rank = 0; rank < workgroup.size; ++rank) {
      KERF_EACH_VECTOR(v) {
        occlusion_depth[v] = min(occlusion_depth[v], load(shared_depths + rank * kPacketWidth + v * kLaneCount));
      }
    }
  }

  // Where the bounds prove no occlusion, as among thin layers, lists stay long although most rays terminate early. The
  // last pass therefore repeats erasure with nearer depth limits, once for each tier.
  Ballot* const keep_masks = tile.keep_masks;
  const int tier_stride = tile.count + kPacketWidth;
  NearDepthTiers near_tiers{0, keep_masks + tier_stride, tier_stride, shared_depths};
  DepthInterval occupied[kPacketVectorCount];
  for (int mean_factor_count = 0;;) {
    // Another product may tie with a hit up to one depth bias behind it, and probes one more from there.
    Float max_depth[kPacketVectorCount];
    KERF_EACH_VECTOR(v) max_depth[v] = offset_depth(camera, occlusion_depth[v], 2 * camera.max_depth_bias);
    for (int i = workgroup.rank; i < tile.count; i += workgroup.size) {
      if (tile.states[i].link.starts_product)
        erase_factors(camera, tile, tile.get_product_range(i), max_depth, job.enables_erasure);
    }
    workgroup.sync();
    if (near_tiers.count == kNearTierCount || job.level + 2 != frame.tree.level_count) break;
    if (near_tiers.count == 0) {
      mean_factor_count = compute_mean_factor_count(tile, children);
      if (!workgroup.vote_all(mean_factor_count >= kMinTieredFactorCount)) break;
      compute_occupied_depths(tile, occupied);
      KERF_EACH_VECTOR(v) occupied[v].far = min(occupied[v].far, occlusion_depth[v]);
    }
    const float depth_fraction = near_tiers.count == 0 ? 0.012F + 12.0F / static_cast<float>(mean_factor_count)
                                                       : 0.1F + 24.0F / static_cast<float>(mean_factor_count);
    KERF_EACH_VECTOR(v) {
      occlusion_depth[v] =
          min(mul_add(occupied[v].far - occupied[v].near, depth_fraction, occupied[v].near), occupied[v].far);
      if (workgroup.rank == 0)
        store(shared_depths + near_tiers.count * kPacketWidth + v * kLaneCount, occlusion_depth[v]);
    }
    tile.keep_masks += tier_stride;
    ++near_tiers.count;
  }
  if (workgroup.rank == 0) split_tile(frame.tree, job.level, queued_tile, origin, child_mask, keep_masks, near_tiers);
}

KERF_FUNCTION void run(const CullJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  const Quadtree& tree = job.frame.tree;
  const std::uint32_t tile_count = tree.counters->tile_counts[job.level];
  const std::size_t max_factor_count = tree.counters->max_tile_factor_counts[job.level];
  constexpr std::size_t kBytesPerFactor =
      sizeof(FactorDepths) + sizeof(FactorCullState) + (1 + kNearTierCount) * sizeof(Ballot);
  constexpr std::size_t kFixedBytes =
      kMaxWorkgroupSize * kPacketWidth * sizeof(float) + (1 + kNearTierCount) * kPacketWidth * sizeof(Ballot);
  static_assert(kBytesPerFactor <= kScratchBytesPerFactor && kFixedBytes + 128 <= kScratchBytesPerWorker);
  std::byte* memory = allocate_scratch(job.frame, workgroup, max_factor_count * kBytesPerFactor + kFixedBytes);
  if (memory == nullptr) return;

  auto* shared_depths = reinterpret_cast<float*>(memory);
  TileFactors tile{};
  tile.depths = reinterpret_cast<FactorDepths*>(shared_depths + kMaxWorkgroupSize * kPacketWidth);
  tile.states = reinterpret_cast<FactorCullState*>(tile.depths + max_factor_count);
  tile.keep_masks = reinterpret_cast<Ballot*>(tile.states + max_factor_count);
  const int children_per_work_item =
      (1 << 2 * (tree.levels[job.level].log2_tile_size - tree.levels[job.level + 1].log2_tile_size)) /
      job.work_items_per_tile;
  for (std::uint32_t work_index; (work_index = workgroup.fetch_next_work_item(job.launch.next_work_index)) <
                                 tile_count * job.work_items_per_tile;) {
    const Ballot child_mask = make_prefix_ballot(children_per_work_item)
                              << work_index % job.work_items_per_tile * children_per_work_item;
    cull_tile(job, workgroup, tree.levels[job.level].tiles[work_index / job.work_items_per_tile], child_mask, tile,
              shared_depths);
  }
}

}  // namespace kerf::KERF_TARGET
