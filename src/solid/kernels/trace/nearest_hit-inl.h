// Finds the nearest opaque hit among the products in a texel of the brush id image.

namespace kerf::KERF_TARGET {

/// In a product with at least this many spheres and cylinders, most are far enough from a ray's hit for their bounding
/// quadrics to prove them true. Fewer, or the boxes of other shapes, do not repay the test.
inline constexpr int kMinBoundedFactorCount = 10;

/// Sets the bounds of the factors of `product` for the rays of `beam`, if it has enough quadrics.
KERF_INLINE void compute_factor_bounds(const TraceContext& context, const FactorRange& product, const Beam& beam) {
  std::uint32_t quadric_count = 0;
  for (int i = product.first + get_thread_index(); i < product.end; i += kSubgroupThreadCount) {
    const ProjectedBrush& projected = context.frame.projected_brushes[context.states[i].link.brush.get_index()];
    quadric_count += projected.shape.quadric != Quadric::kNone ? 1 : 0;
  }
  subgroup_exclusive_sum(quadric_count, quadric_count);
  if (quadric_count < kMinBoundedFactorCount) return;
  store_uniform(context.states[product.first].has_bounds, true);
  const CameraUniforms& camera = context.frame.camera;
  for (int i = product.first; i < product.end; ++i) {
    FactorTraceState& state = context.states[i];
    const ProjectedBrush& projected = context.frame.projected_brushes[state.link.brush.get_index()];
    const ShapeRecord& shape = projected.shape;
    const bool is_negative = state.link.brush.is_negative();
    DepthInterval bounds{is_negative ? projected.near : kMiss, projected.far};
    if (shape.quadric != Quadric::kNone && (is_negative || (shape.fills_bounds && shape.bounding_planes.count == 0))) {
      const BoundingRadii radii(camera, projected, beam.half_width);
      bounds.near = projected.near;
      bounds.clip(
          ClosestApproach(camera, projected, beam.x, beam.y).get_span(camera, is_negative ? radii.outer : radii.inner));
    }
    const float near = FloatLaneArray(bounds.near)[0], far = FloatLaneArray(bounds.far)[0];
    if (is_leader()) {
      state.bound_near = near;
      state.bound_far = far;
    }
  }
  sync_subgroup();
}

/// Initializes `context.states` with the factors of `texel` up to `last_tier`, and returns their count. A translucent
/// product gets `near = kMiss`, so that the opaque trace skips it.
KERF_INLINE int load_texel_factors(const TraceContext& context, const BrushIdTexel& texel, int last_tier,
                                   TileOrigin block) {
  const FrameData& frame = context.frame;
  LoadedFactors& loaded = context.loaded_factors;
  if (loaded.texel == &texel && loaded.last_tier == last_tier) return loaded.count;
  int factor_count = 0;
  sync_subgroup();
  for (std::uint32_t base = 0; base < texel.factor_count; base += kSubgroupThreadCount) {
    const std::uint32_t i = std::min(base + get_thread_index(), texel.factor_count - 1);
    const SignedBrush brush = texel.factor_count <= frame.tree.slot_count
                                  ? SignedBrush{texel.slots[i]}
                                  : frame.tree.factors[texel.slots[0] + i].brush;
    const bool is_included = base + get_thread_index() < texel.factor_count && brush.get_tier() <= last_tier;
    std::uint32_t total = 0;
    const std::uint32_t offset = subgroup_exclusive_sum(is_included ? 1 : 0, total);
    if (is_included) context.states[factor_count + offset].link.brush = brush;
    factor_count += static_cast<int>(total);
  }
  sync_subgroup();
  for (int i = get_thread_index(); i < factor_count; i += kSubgroupThreadCount) {
    const SignedBrush brush = context.states[i].link.brush;
    const SignedBrush previous = context.states[std::max(i - 1, 0)].link.brush;
    const ProjectedBrush& projected = frame.projected_brushes[brush.get_index()];
    const bool starts_product = i == 0 || projected.product != frame.projected_brushes[previous.get_index()].product;
    const float near = projected.blend_group != 0 ? kMiss : brush.encloses_product() ? projected.near : kRayStart;
    context.states[i] = {make_formula_link(frame.scene, previous, brush, starts_product), FactorTraceState::kUnknown, 0,
                         near};
  }
  sync_subgroup();
  for (int i = get_thread_index(); i < factor_count; i += kSubgroupThreadCount) {
    FactorTraceState& first_state = context.states[i];
    if (!first_state.link.starts_product) continue;
    for (first_state.end = i + 1;
         first_state.end < factor_count && !context.states[first_state.end].link.starts_product; ++first_state.end) {
      first_state.near = std::max(first_state.near, context.states[first_state.end].near);
    }
  }
  sync_subgroup();
  // The bounds are for one block, and a long list is in a tile of the last level.
  if (factor_count >= kMinBoundedFactorCount &&
      1 << frame.tree.levels[frame.tree.level_count - 1].log2_tile_size <= kBlockSize) {
    for (int i = 0; i < factor_count; i = context.states[i].end) {
      if (context.states[i].end - i >= kMinBoundedFactorCount && context.states[i].near < kMiss)
        compute_factor_bounds(context, {i, context.states[i].end},
                              make_beam(frame.camera, block.x, block.y, kBlockSize));
    }
  }
  loaded = {&texel, last_tier, factor_count};
  return factor_count;
}

/// Updates `nearest` with a hit if that hit is nearer. Of two coincident faces, the one with the greater leaf id is
/// visible. `is_first_product` tells that `nearest` has no hits.
KERF_INLINE void merge_nearer_hit(const FrameData& frame, int v, Float depth, Uint face, Uint brush,
                                  bool is_first_product, Hits& nearest) {
  Mask is_nearer = depth < nearest.depth[v];
  const auto is_close = [&] { return are_close(frame.camera, depth, face, nearest.depth[v], nearest.face[v], 1); };
  if (!is_first_product && any(is_close())) {
    const Mask is_tied = is_close() & are_parallel(face, nearest.face[v]);
    const auto get_leaf_id = [&](Uint brush_index) {
      return to_float(gather(frame.scene.leaf_ids, select(is_tied, brush_index, Uint(0U))));
    };
    is_nearer = (is_nearer & !is_tied) | (is_tied & (get_leaf_id(brush) > get_leaf_id(nearest.brush[v])));
  }
  nearest.depth[v] = select(is_nearer, depth, nearest.depth[v]);
  nearest.face[v] = select(is_nearer, face, nearest.face[v]);
  nearest.brush[v] = select(is_nearer, brush, nearest.brush[v]);
}

/// Whether the probe of some ray is beyond the exit of its span.
KERF_INLINE bool has_thin_span(const CameraUniforms& camera, const RayPacket& rays, const Spans& spans) {
  const auto is_thin = [&](int v) {
    return Mask((offset_depth(camera, spans.entry[v], unpack_depth_bias(spans.face[v])) >= spans.exit[v]) &
                (spans.entry[v] < kMiss));
  };
  Mask is_any_thin = is_thin(0);
  KERF_EACH_USED_VECTOR(v, rays) is_any_thin = is_any_thin | is_thin(v);
  return any(is_any_thin);
}

KERF_INLINE void trace_product(const TraceContext& context, const FactorRange& product, const RayPacket& rays,
                               float packet_max_depth, bool is_first_product, Hits& nearest, SkippedFaces& skipped) {
  const FrameData& frame = context.frame;
  const SignedBrush first_brush = context.states[product.first].link.brush;
  const ProjectedBrush& projected = frame.projected_brushes[first_brush.get_index()];
  Float max_depth[kPacketVectorCount];
  const auto compute_max_depths = [&] {
    KERF_EACH_VECTOR(v) max_depth[v] = offset_depth(frame.camera, nearest.depth[v], frame.camera.max_depth_bias);
  };

  // A product of one positive brush needs no probes, unless the eye may be inside it. If culling removed its other
  // brushes, a ray that grazes an edge needs one too, or its depth would depend on the size of the tiles.
  if (product.end - product.first == 1 && !first_brush.is_negative() &&
      (projected.near > kRayStart || !projected.shape.is_closed)) {
    const bool tests_grazing = projected.is_operand && projected.shape.is_closed;
    Spans spans;
    if (projected.shape.faces.count > 0) {
      if (!compute_polytope_spans(frame, context.patch_cache, first_brush.get_index(), rays, packet_max_depth, false,
                                  context.workspace, spans))
        return;
    } else {
      const LeafList leaves = context.get_leaves(first_brush.get_index());
      if (leaves.is_empty()) return;
      compute_max_depths();
      KERF_EACH_VECTOR(v) {
        spans.entry[v] = max_depth[v];
        spans.exit[v] = kMiss;
        spans.face[v] = 0U;
      }
      const CrossedFaces faces = tests_grazing               ? CrossedFaces::kEntriesAndNearExits
                                 : projected.shape.is_closed ? CrossedFaces::kEntries
                                                             : CrossedFaces::kAll;
      find_nearest_crossing(frame, projected, leaves, rays, kRayStart, faces, context.workspace, spans);
      KERF_EACH_VECTOR(v) spans.entry[v] = select(spans.entry[v] < max_depth[v], spans.entry[v], Float(kMiss));
    }
    if (!tests_grazing || !has_thin_span(frame.camera, rays, spans)) {
      KERF_EACH_USED_VECTOR(v, rays)
      merge_nearer_hit(frame, v, spans.entry[v], spans.face[v], first_brush.get_index(), is_first_product, nearest);
      return;
    }
  }

  compute_max_depths();
  MarchState march(skipped);
  march_product(context, product, rays, max_depth, march);
  // A ray that misses one of a mesh's faces through rounding also appears to start inside the mesh.
  const bool may_contain_eye = context.states[product.first].near <= kRayStart;
  for_each_active_vector(march.active_mask, [&](int v) {
    const Mask is_at_start = march.hits.depth[v] <= kRayStart;
    if (may_contain_eye && any(is_at_start)) atomic_max(&frame.tree.counters->is_eye_in_solid, 1);
    merge_nearer_hit(frame, v, select(is_at_start, Float(kMiss), march.hits.depth[v]), march.hits.face[v],
                     march.hits.brush[v], is_first_product, nearest);
  });
}

/// With more factors than this, the selection sort of products costs more than front-to-back order saves.
inline constexpr int kMaxSortedFactorCount = 512;

KERF_INLINE void trace_products(const TraceContext& context, int factor_count, const RayPacket& rays,
                                Ballot active_mask, Hits& nearest, SkippedFaces& skipped) {
  FactorTraceState* states = context.states;
  KERF_EACH_VECTOR(v) {
    nearest.depth[v] = select(ballot_to_mask(v, active_mask), Float(kMiss), Float(-kMiss));
    nearest.face[v] = 0U;
    nearest.brush[v] = 0U;
  }
  const bool is_sorted = factor_count <= kMaxSortedFactorCount;
  float packet_max_depth = kMiss;
  // Products are traced front to back, ordered by near depth and then by index.
  int last = -1;
  for (float last_near = -kMiss;;) {
    int next = factor_count;
    float next_near = packet_max_depth < kMiss ? packet_max_depth : kMiss;
    for (int i = (is_sorted || last < 0 ? 0 : states[last].end) + get_thread_index();
         i < factor_count && (is_sorted || next == factor_count);
         i = kSubgroupThreadCount == 1 ? states[i].end : i + kSubgroupThreadCount) {
      const float near = states[i].near;
      if (states[i].link.starts_product && near < next_near &&
          (!is_sorted || near > last_near || (near == last_near && i > last))) {
        next = i;
        next_near = near;
      }
    }
    const float min_near = subgroup_min(next_near);
    next =
        static_cast<int>(subgroup_min(static_cast<float>(!is_sorted || next_near == min_near ? next : factor_count)));
    if (next == factor_count) return;
    trace_product(context, {next, states[next].end}, rays, packet_max_depth, last < 0, nearest, skipped);
    if (next == 0 && states[0].end == factor_count) return;
    packet_max_depth = add_max_depth_bias(context.frame.camera, reduce_packet_max(nearest.depth));
    last = next;
    last_near = min_near;
  }
}

/// Traces the rays in `active_mask` against the factors from `load_texel_factors`. Other rays get a depth below
/// `kRayStart`.
///
/// Where two products touch, the depth bias can move a ray past the visible face to a hidden one. Such a ray is
/// retraced at an offset within its pixel, off the seam, and takes the skipped face if that face is visible there.
KERF_INLINE void find_nearest_hits(const TraceContext& context, int factor_count, const RayPacket& rays,
                                   Ballot active_mask, Hits& nearest) {
  const CameraUniforms& camera = context.frame.camera;
  Uint skipped_face[kPacketVectorCount];
  // Selecting between two packets by reference would move both from registers to memory.
  RayPacket offset_rays = rays;
  for (int attempt = 0; attempt < 3 && active_mask != 0; ++attempt) {
    Hits hits;
    SkippedFaces skipped;
    trace_products(context, factor_count, offset_rays, active_mask, hits, skipped);
    if (attempt == 0) nearest = hits;
    if (attempt == 0 && !skipped.has_any) return;
    KERF_EACH_VECTOR(v) {
      if (attempt == 0) {
        skipped_face[v] = skipped.face[v];
        const Mask is_close =
            are_close(camera, skipped.depth[v], skipped_face[v], nearest.depth[v], nearest.face[v], 2);
        active_mask &= ~vector_to_ballot(v, (!is_close) | are_parallel(skipped_face[v], nearest.face[v]));
      } else {
        const Mask is_found =
            ballot_to_mask(v, active_mask) & (hits.depth[v] < kMiss) & are_parallel(skipped_face[v], hits.face[v]);
        nearest.face[v] = select(is_found, hits.face[v], nearest.face[v]);
        nearest.brush[v] = select(is_found, hits.brush[v], nearest.brush[v]);
        active_mask &= ~vector_to_ballot(v, is_found);
      }
      offset_rays.samples.x[v] = rays.samples.x[v] + camera.seam_offset_pixels * (attempt == 0 ? 0.8F : -0.6F);
      offset_rays.samples.y[v] = rays.samples.y[v] + camera.seam_offset_pixels * (attempt == 0 ? 0.6F : 0.8F);
    }
    offset_rays.shade_threshold = 0;
    offset_rays.max_sample_offset = camera.seam_offset_pixels;
  }
}

}  // namespace kerf::KERF_TARGET
