// The primary trace: each block of pixels traces the factors in the brush id image, and writes color and the G-buffer.

namespace kerf::KERF_TARGET {

/// On a GPU, kernels that are specialized for plain frames spill fewer registers and need less instruction cache.
inline constexpr bool kHasPlainKernels = kSubgroupThreadCount > 1;

KERF_INLINE bool is_plain_frame(const BlockJob& job) {
  return !job.frame.scene.has_translucent && !job.frame.scene.has_triangle_colors &&
         job.targets.picked.brush == nullptr;
}

/// Calls `prepare_strip(strip)` for each part of a queued strip, and then `body(context, origin, part)` for each of its
/// blocks that may contain a factor.
template <bool kIsPlain, int kPartCount, class Prepare, class Body>
KERF_INLINE void for_each_traced_block(const BlockJob& job, const Workgroup& workgroup, Workspace& workspace,
                                       Prepare prepare_strip, Body body) {
  constexpr std::size_t kBytesPerFactor = 2 * kBytesPerCrossingLayer + sizeof(FactorTraceState);
  constexpr std::size_t kFixedBytes = (sizeof(PatchCache) + 127) / 128 * 128;
  static_assert(kBytesPerFactor <= kScratchBytesPerFactor &&
                kFixedBytes + kMaxSlotCount * kBytesPerFactor + 128 <= kScratchBytesPerWorker);
  const std::size_t max_factor_count = job.frame.tree.counters->max_texel_factor_count + kMaxSlotCount;
  const std::size_t layer_capacity = 2 * max_factor_count + job.frame.extra_crossing_count;
  const std::size_t span_bytes = job.frame.scene.has_translucent ? layer_capacity * kBytesPerCrossingLayer
                                                                 : max_factor_count * sizeof(StoredSpans);
  std::byte* memory =
      allocate_scratch(job.frame, workgroup, kFixedBytes + span_bytes + max_factor_count * sizeof(FactorTraceState));
  if (memory == nullptr) return;
  LoadedFactors loaded_factors;
  const TraceContext context{job.frame,
                             workspace,
                             *reinterpret_cast<PatchCache*>(memory),
                             loaded_factors,
                             reinterpret_cast<FactorTraceState*>(memory + kFixedBytes + span_bytes),
                             reinterpret_cast<StoredSpans*>(memory + kFixedBytes),
                             static_cast<int>(layer_capacity),
                             kIsPlain};
  context.patch_cache.clear();
  for_each_queued_strip<kPartCount>(job, workgroup, [&](const PixelRect& strip, int part) KERF_INLINE_LAMBDA {
    prepare_strip(strip);
    for_each_nonempty_patch(job, strip, [&](const PixelRect& patch) KERF_INLINE_LAMBDA {
      context.patch_cache.begin_patch(
          make_beam(job.frame.camera, patch.left, patch.top, job.targets.work_partition.patch_size));
      for_each_block(patch, [&](TileOrigin origin) KERF_INLINE_LAMBDA { body(context, origin, part); });
    });
  });
}

/// Traces the rays in `lane_mask` against one texel, nearest depth tier first. For each tier, calls
/// `find_hits(factor_count, lane_mask, hits)`, and then `consume_hits` likewise with the mask of rays that the tier
/// resolved.
template <class FindHits, class ConsumeHits>
KERF_INLINE void trace_texel(const TraceContext& context, const BrushIdTexel& texel, TileOrigin block, Ballot lane_mask,
                             FindHits find_hits, ConsumeHits consume_hits) {
  for (int tier = texel.factor_count > context.frame.tree.slot_count ? 0 : kNearTierCount; lane_mask != 0; ++tier) {
    if (tier < kNearTierCount && texel.slots[tier + 1] == 0) continue;
    const int factor_count = load_texel_factors(context, texel, tier, block);
    if (factor_count == 0) continue;
    Hits hits;
    find_hits(factor_count, lane_mask, hits);
    Ballot resolved_mask = lane_mask;
    if (tier < kNearTierCount) {
      KERF_EACH_VECTOR(v) {
        resolved_mask &= ~vector_to_ballot(v, hits.depth[v] > bits_to_float(Uint(texel.slots[tier + 1])));
      }
    }
    if (resolved_mask != 0) consume_hits(factor_count, resolved_mask, hits);
    lane_mask &= ~resolved_mask;
  }
}

/// Traces each nonempty texel of a block with the rays of its pixels. See `trace_texel` for the callbacks.
template <class FindHits, class ConsumeHits>
KERF_INLINE void trace_block(const TraceContext& context, TileOrigin origin, const RayPacket& rays, FindHits find_hits,
                             ConsumeHits consume_hits) {
  for (Ballot remaining_pixels = rays.pixel_mask; remaining_pixels != 0;) {
    const int x = find_lowest_bit(remaining_pixels) % kBlockSize;
    const int y = find_lowest_bit(remaining_pixels) / kBlockSize;
    int tile_size = 0;
    const BrushIdTexel& texel = find_texel(context.frame.tree, origin.x + x, origin.y + y, tile_size);
    Ballot lane_mask = rays.get_lane_mask(kFullBallot);
    if (tile_size >= kBlockSize) {
      remaining_pixels = 0;
    } else {
      lane_mask = 0;
      for (int row = y & -tile_size; row <= (y | (tile_size - 1)); ++row) {
        const Ballot pixel_mask = make_pixel_mask(x & -tile_size, row, x | (tile_size - 1), row);
        lane_mask |= rays.get_lane_mask(pixel_mask);
        remaining_pixels &= ~pixel_mask;
      }
    }
    if (texel.factor_count > 0) trace_texel(context, texel, origin, lane_mask, find_hits, consume_hits);
  }
}

KERF_INLINE SamplePositions get_pixel_centers(const CameraUniforms& camera) {
  SamplePositions centers;
  KERF_EACH_VECTOR(v) {
    centers.x[v] = to_float(get_packet_lane_index(v) & Uint(7U)) + (kFirstPixelOffset + camera.sample_offset_x);
    centers.y[v] = to_float(get_packet_lane_index(v) >> 3) + (kFirstPixelOffset + camera.sample_offset_y);
  }
  return centers;
}

/// Addresses one block in any of the frame's images.
struct BlockImages {
  const RenderTargets& targets;
  std::ptrdiff_t first_pixel;

  KERF_INLINE BlockImages(const RenderTargets& render_targets, TileOrigin origin)
      : targets(render_targets),
        first_pixel(static_cast<std::ptrdiff_t>(origin.y) * render_targets.stride + origin.x) {}

  KERF_INLINE std::ptrdiff_t get_pixel_index(int pixel) const {
    return first_pixel + (pixel >> 3) * targets.stride + (pixel & 7);
  }

  template <class T>
  KERF_INLINE auto read_vector(const T* image, int v) const {
    return load_rows(image + first_pixel, targets.stride, v);
  }

  /// Has no effect on a GPU, where the instructions cost more than the latency that they hide.
  KERF_INLINE void prefetch_rows(const std::uint32_t* image) const {
    if constexpr (kSubgroupThreadCount == 1) {
      for (int row = 0; row < kBlockSize; ++row) prefetch(image + get_pixel_index(row * kBlockSize));
    }
  }

  /// Writes `get_value(v)` to the pixels of `image` in `pixel_mask`, unless `image` is null.
  template <class T, class GetValue>
  KERF_INLINE void write_pixels(T* image, Ballot pixel_mask, GetValue get_value) const {
    if (image == nullptr) return;
    KERF_EACH_VECTOR(v) {
      store_rows(image + first_pixel, targets.stride, v,
                 pixel_mask == kFullBallot
                     ? get_value(v)
                     : select(ballot_to_mask(v, pixel_mask), get_value(v), read_vector(image, v)));
    }
  }
};

KERF_INLINE std::size_t get_block_index(const RenderTargets& targets, TileOrigin origin) {
  return static_cast<std::size_t>(origin.y / kBlockSize) * (targets.stride / kBlockSize) + origin.x / kBlockSize;
}

/// Prefetches the `BlockInfo` one CPU patch to the right of `block`.
KERF_INLINE void prefetch_next_patch(const BlockInfo& block) {
  constexpr int kBlocksPerPatchRow = 4;
  if constexpr (kSubgroupThreadCount == 1) prefetch(&block + kBlocksPerPatchRow);
}

KERF_INLINE void store_picked_hits(const BlockImages& images, Ballot pixel_mask, const Hits& hits) {
  const PickedHits& picked = images.targets.picked;
  images.write_pixels(picked.brush, pixel_mask, [&](int v) { return hits.brush[v]; });
  images.write_pixels(picked.depth, pixel_mask, [&](int v) { return hits.depth[v]; });
  images.write_pixels(picked.face, pixel_mask, [&](int v) { return hits.face[v]; });
}

KERF_INLINE void load_picked_hits(const BlockImages& images, Ballot pixel_mask, Hits& hits) {
  const PickedHits& picked = images.targets.picked;
  KERF_EACH_VECTOR(v) {
    const Mask is_selected = ballot_to_mask(v, pixel_mask);
    hits.brush[v] = select(is_selected, images.read_vector(picked.brush, v), Uint(0U));
    hits.depth[v] = select(is_selected, images.read_vector(picked.depth, v), Float(-kMiss));
    hits.face[v] = select(is_selected, images.read_vector(picked.face, v), Uint(0U));
  }
}

/// Shades `hits`, and writes them to the pixels in `pixel_mask` of each output image.
KERF_INLINE void write_hits(const TraceContext& context, const BlockImages& images, int factor_count,
                            const RayPacket& rays, Ballot pixel_mask, const Hits& hits) {
  const FrameData& frame = context.frame;
  const RenderTargets& targets = images.targets;
  Uint colors[kPacketVectorCount];
  if (targets.color != nullptr) shade_hits(context, factor_count, rays, hits, targets.background, colors);
  images.write_pixels(targets.color, pixel_mask, [&](int v) { return colors[v]; });
  images.write_pixels(targets.depth, pixel_mask, [&](int v) {
    const Float distance =
        mul_add(depth_to_distance(frame.camera, hits.depth[v]), targets.depth_scale, targets.depth_offset);
    return select(hits.depth[v] < kMiss, distance, Float(INFINITY));
  });
  images.write_pixels(targets.face, pixel_mask, [&](int v) { return hits.face[v]; });
  images.write_pixels(targets.leaf_id, pixel_mask, [&](int v) {
    return select(hits.depth[v] < kMiss, gather(frame.scene.leaf_ids, hits.brush[v]), Uint(kNoBrush));
  });
}

template <bool kIsPlain>
KERF_INLINE void trace_strips(const TraceJob& job, const Workgroup& workgroup, Workspace& workspace) {
  const RenderTargets& targets = job.targets;
  const CameraUniforms& camera = job.frame.camera;
  const TracePass pass = kIsPlain ? TracePass::kTraceAndShade : job.pass;
  RayPacket rays{{}, get_pixel_centers(camera)};
  const bool is_antialiased = targets.blocks != nullptr;
  if (is_antialiased) rays.shade_threshold = static_cast<float>(targets.contrast_threshold) / 255;
  NearMisses& misses = workspace.near_misses;
  clear_near_misses(misses);
  const auto clear_strip = [&](const PixelRect& strip) KERF_INLINE_LAMBDA { clear_images(targets, strip); };
  const auto process_block = [&](const TraceContext& context, TileOrigin origin, int /*part*/) KERF_INLINE_LAMBDA {
    const BlockImages images(targets, origin);
    rays.beam = make_beam(camera, origin.x, origin.y, kBlockSize);
    BlockInfo block{};
    if (is_antialiased) images.prefetch_rows(targets.brush);
    const auto find_hits = [&](int factor_count, Ballot pixel_mask, Hits& hits) KERF_INLINE_LAMBDA {
      if (pass == TracePass::kShadePicked) return load_picked_hits(images, pixel_mask, hits);
      find_nearest_hits(context, factor_count, rays, pixel_mask, hits);
    };
    const auto consume_hits = [&](int factor_count, Ballot pixel_mask, const Hits& hits) KERF_INLINE_LAMBDA {
      if (pass == TracePass::kPick) store_picked_hits(images, pixel_mask, hits);
      write_hits(context, images, factor_count, rays, pixel_mask, hits);
      if (!is_antialiased) return;
      images.write_pixels(targets.brush, pixel_mask,
                          [&](int v) { return select(hits.depth[v] < kMiss, hits.brush[v], Uint(kNoBrush)); });
      block.traced_mask |= pixel_mask;
      if (!has_near_misses(misses)) return;
      KERF_EACH_VECTOR(v) {
        block.resample_mask |=
            pixel_mask & find_visible_near_misses(camera, rays, misses, v, hits.depth[v], hits.face[v], hits.brush[v]);
      }
    };
    trace_block(context, origin, rays, find_hits, consume_hits);
    if (!is_antialiased) return;
    if (has_near_misses(misses)) clear_near_misses(misses);
    BlockInfo& stored_block = targets.blocks[get_block_index(targets, origin)];
    prefetch_next_patch(stored_block);
    if (is_leader()) stored_block = block;
  };
  for_each_traced_block<kIsPlain, 1>(job, workgroup, workspace, clear_strip, process_block);
}

KERF_FUNCTION void run(const TraceJob& job, const Workgroup& workgroup, Workspace& workspace) {
  if constexpr (kHasPlainKernels) {
    if (is_plain_frame(job)) return trace_strips<true>(job, workgroup, workspace);
  }
  trace_strips<false>(job, workgroup, workspace);
}

}  // namespace kerf::KERF_TARGET
