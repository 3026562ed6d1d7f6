// Advances the rays of a block to the first surface of one product.
//
// A ray at a face tests the product at its probe: the point one tolerance beneath the face. A conjunct that is false at
// the probe advances the ray to where that conjunct is true. Rays therefore pass through material thinner than the
// tolerance, such as the film between touching subtrahends.
//
// A conjunct is tested at the hit too if the probe has stepped over one of its faces, or if one coincides with the face
// of a later conjunct. Otherwise the result would depend on the hidden faces at which the ray stopped on its way, and
// so on how many of them culling removed.

namespace kerf::KERF_TARGET {

/// The state of one factor while a block is traced.
struct FactorTraceState {
  FormulaLink link;
  /// `kPartial` spans are recomputed when a probe passes their exit. Only a convex brush has `kFinal` ones.
  enum : std::uint8_t { kUnknown, kMissed, kFinal, kPartial } span_status;
  /// For a product's first factor: the end of the product's range, and a lower bound on its depth.
  int end;
  float near;
  bool has_bounds;  ///< For a product's first factor.
  /// The block's bounds on the brush: outer for a negative factor, and inner for a positive one.
  float bound_near, bound_far;
};

struct StoredSpans {
  float entry[kPacketWidth], exit[kPacketWidth];
  std::uint32_t face[kPacketWidth];
};

/// The list that `TraceContext::states` holds. Adjacent blocks, and the packets of one block, mostly share it.
struct LoadedFactors {
  const BrushIdTexel* texel = nullptr;
  int last_tier = 0;
  int count = 0;
};

/// The inputs and scratch memory for tracing the factors of one tile.
struct TraceContext {
  const FrameData& frame;
  Workspace& workspace;
  PatchCache& patch_cache;
  LoadedFactors& loaded_factors;
  FactorTraceState* states;
  StoredSpans* spans;  ///< For the factors of one product at a time, or for a `CrossingBuffer`.
  int crossing_layer_capacity;
  bool is_plain;  ///< If set, a compile-time promise that `is_plain_frame` holds.

  KERF_INLINE LeafList get_leaves(std::uint32_t brush) const { return patch_cache.get_leaves(frame, brush, workspace); }
};

/// The last face on each ray that the depth bias rejected, because the material beneath it was too thin.
struct SkippedFaces {
  Float depth[kPacketVectorCount];
  Uint face[kPacketVectorCount];
  bool has_any = false;

  KERF_INLINE SkippedFaces() {
    KERF_EACH_VECTOR(v) {
      depth[v] = kRayStart;
      face[v] = 0U;
    }
  }
};

/// The state of a packet of rays within one product.
struct MarchState {
  Hits hits;  ///< `kRayStart` where no factor has moved the ray.
  Float probe[kPacketVectorCount];
  /// The depth from the hit to the probe; negative if the ray is at no face.
  Float depth_bias[kPacketVectorCount];
  SkippedFaces& skipped;
  Ballot active_mask;
  float max_probe_depth;

  KERF_INLINE explicit MarchState(SkippedFaces& skipped_faces) : skipped(skipped_faces) {
    KERF_EACH_VECTOR(v) {
      probe[v] = kRayStart;
      hits.face[v] = hits.brush[v] = 0U;
    }
  }

  /// Deactivates the rays at or beyond `max_depth`, and updates `depth_bias` and `max_probe_depth`.
  KERF_INLINE void update_active_rays(const Float (&max_depth)[kPacketVectorCount]) {
    Float max_probe = kRayStart;
    active_mask = 0;
    KERF_EACH_VECTOR(v) {
      const Mask is_active = hits.depth[v] < min(max_depth[v], kMiss);
      active_mask |= vector_to_ballot(v, is_active);
      max_probe = max(max_probe, select(is_active, probe[v], Float(kRayStart)));
      hits.depth[v] = select(is_active, hits.depth[v], Float(kMiss));
      probe[v] = select(is_active, probe[v], Float(kMiss));
      depth_bias[v] = select(probe[v] > hits.depth[v], probe[v] - hits.depth[v], Float(-1.0F));
    }
    max_probe_depth = reduce_max(max_probe);
  }

  /// Records the current hits in `is_too_thin` as skipped.
  KERF_INLINE void record_thin_faces(int v, Mask is_too_thin) {
    skipped.has_any = skipped.has_any || any(is_too_thin);
    skipped.depth[v] = select(is_too_thin, hits.depth[v], skipped.depth[v]);
    skipped.face[v] = select(is_too_thin, hits.face[v], skipped.face[v]);
  }
};

/// Computes a factor's spans for the rays whose probes have passed them. A negative factor that no probe has reached is
/// deferred.
KERF_INLINE void update_spans(const TraceContext& context, FactorTraceState& state, StoredSpans& stored,
                              bool is_negative, const RayPacket& rays, const MarchState& march) {
  if (state.span_status == FactorTraceState::kFinal || state.span_status == FactorTraceState::kMissed) return;
  const ProjectedBrush& projected = context.frame.projected_brushes[state.link.brush.get_index()];
  const bool is_first_update = state.span_status == FactorTraceState::kUnknown;
  if (is_first_update && is_negative && projected.near > march.max_probe_depth) return;
  Spans spans;
  auto status = FactorTraceState::kFinal;
  if (projected.shape.faces.count == 0) {
    const LeafList leaves = context.get_leaves(state.link.brush.get_index());
    if (leaves.is_empty()) return store_uniform(state.span_status, FactorTraceState::kMissed);
    Float min_depth[kPacketVectorCount];
    Ballot passed_mask = is_first_update ? march.active_mask : 0;
    KERF_EACH_VECTOR(v) {
      min_depth[v] = march.probe[v];
      if (is_first_update) continue;
      const Float exit = load(stored.exit + v * kLaneCount);
      // Nothing follows the exit of a convex brush, but an empty span stands for one whose exit is not yet known.
      const Mask is_nonempty = load(stored.entry + v * kLaneCount) < exit;
      Mask has_passed = march.probe[v] >= (projected.shape.is_convex ? select(is_nonempty, Float(kMiss), exit) : exit);
      if (const Mask is_ahead = has_passed & is_nonempty & (exit > march.hits.depth[v]); is_negative && any(is_ahead)) {
        // The ray may still have to stop at that exit.
        has_passed = has_passed & ((!is_ahead) | are_parallel(load(stored.face + v * kLaneCount), march.hits.face[v]));
      }
      min_depth[v] = select(has_passed, march.probe[v], Float(kMiss));
      passed_mask |= vector_to_ballot(v, min_depth[v] < kMiss);
    }
    if (passed_mask == 0) return;
    compute_mesh_spans(context.frame, projected, leaves, rays, min_depth, is_negative, context.workspace, spans);
    KERF_EACH_VECTOR(v) {
      if (is_first_update) continue;
      const Mask has_passed = min_depth[v] < kMiss;
      spans.entry[v] = select(has_passed, spans.entry[v], load(stored.entry + v * kLaneCount));
      spans.exit[v] = select(has_passed, spans.exit[v], load(stored.exit + v * kLaneCount));
      spans.face[v] = select(has_passed, spans.face[v], load(stored.face + v * kLaneCount));
    }
    if (is_negative || !projected.shape.is_convex) status = FactorTraceState::kPartial;
  } else if (!compute_polytope_spans(context.frame, context.patch_cache, state.link.brush.get_index(), rays, kMiss,
                                     is_negative, context.workspace, spans)) {
    return store_uniform(state.span_status, FactorTraceState::kMissed);
  }
  KERF_EACH_VECTOR(v) {
    store(stored.entry + v * kLaneCount, spans.entry[v]);
    store(stored.exit + v * kLaneCount, spans.exit[v]);
    store(stored.face + v * kLaneCount, spans.face[v]);
  }
  store_uniform(state.span_status, status);
}

/// Whether both hits are valid, and at most `bias_scale` depth biases apart.
KERF_INLINE Mask are_close(const CameraUniforms& camera, Float depth, Uint face, Float other_depth, Uint other_face,
                           float bias_scale) {
  const Float near = min(depth, other_depth);
  const Float far = max(depth, other_depth);
  const Float depth_bias = max(unpack_depth_bias(face), unpack_depth_bias(other_face)) * bias_scale;
  return (offset_depth(camera, near, depth_bias) >= far) & (far < kMiss) & (near > kRayStart);
}

/// The depth to which a conjunct advances a vector of rays, and the surface at that depth.
struct MarchStep {
  Float depth;
  Uint face, brush;
};

/// Returns the nearer step for a union, and the farther one for an intersection. Of two coincident faces, a union shows
/// the second and an intersection the first, so that rounding does not choose the color.
KERF_INLINE MarchStep combine_steps(const CameraUniforms& camera, bool is_or, const MarchStep& a, const MarchStep& b) {
  Mask shows_second = is_or ? b.depth < a.depth : b.depth > a.depth;
  const Mask is_close = are_close(camera, a.depth, a.face, b.depth, b.face, 1);
  if (any(is_close)) {
    const Mask is_tied = is_close & are_parallel(a.face, b.face);
    shows_second = is_or ? shows_second | is_tied : shows_second & !is_tied;
  }
  return {is_or ? min(a.depth, b.depth) : max(a.depth, b.depth), select(shows_second, b.face, a.face),
          select(shows_second, b.brush, a.brush)};
}

/// Whether the bounds of its factors prove that `conjunct` is true at every depth from `near` to `far`.
KERF_INLINE bool is_proven_true(const FactorTraceState* states, const FactorRange& conjunct, float near, float far) {
  const auto evaluate_factor = [&](int i) {
    const FactorTraceState& state = states[i];
    return state.link.brush.is_negative() ? far < state.bound_near || near > state.bound_far
                                          : near > state.bound_near && far < state.bound_far;
  };
  return assume_uniform(fold_formula(states, conjunct, evaluate_factor,
                                     [](bool is_or, bool a, bool b) { return is_or ? a || b : a && b; }));
}

/// The depth of each ray at which a conjunct is evaluated.
enum class TestPoint : std::uint8_t { kProbe, kHit };

/// The rays that a conjunct moved, and those whose result at the probe may differ from that at the hit.
struct ConjunctResult {
  Ballot moved_mask = 0, ambiguous_mask = 0;
};

/// Returns the step that one factor of a conjunct requires of vector `v`. `last_brush` is the conjunct's last one.
KERF_INLINE MarchStep compute_step(SignedBrush brush, const StoredSpans& spans, int v, TestPoint point,
                                   float last_brush, MarchState& march, Ballot& ambiguous_mask) {
  const Float entry = load(spans.entry + v * kLaneCount);
  const Float exit = load(spans.exit + v * kLaneCount);
  const Uint face = load(spans.face + v * kLaneCount);
  const bool is_negative = brush.is_negative();
  const Float hit_depth = march.hits.depth[v];
  const auto is_close = [&](Float depth) { return Mask(abs(depth - hit_depth) <= march.depth_bias[v]); };
  const Float face_depth = is_negative ? exit : entry;
  const Mask is_face_close = is_close(face_depth) & !equal(march.hits.brush[v], Uint(brush.get_index()));
  const Mask is_too_thin = is_close(is_negative ? entry : exit);
  Float test_depth = march.probe[v];
  if (point == TestPoint::kHit || any(is_too_thin | is_face_close)) {
    const Mask is_coincident = is_face_close & are_parallel(face, march.hits.face[v]);
    const Mask wins_tie = is_coincident & (to_float(march.hits.brush[v]) > last_brush);
    if (point == TestPoint::kHit) {
      test_depth = select(wins_tie, face_depth - march.depth_bias[v], select(is_coincident, test_depth, hit_depth));
    } else {
      march.record_thin_faces(v, is_too_thin);
      ambiguous_mask |= vector_to_ballot(v, wins_tie | (is_face_close & (face_depth > hit_depth) & !is_coincident));
    }
  }
  return {compute_next_depth(is_negative, test_depth, entry, exit), face, brush.get_index()};
}

/// Moves the rays of vector `v` that are in `ray_mask` and need `step`, and returns them. A step from the hit must end
/// before the probe; if its face coincides with the hit's, it only replaces that face.
KERF_INLINE Ballot apply_step(const CameraUniforms& camera, const MarchStep& step, int v, TestPoint point,
                              Ballot ray_mask, MarchState& march) {
  Hits& hits = march.hits;
  Mask is_moving = (step.depth > kRayStart) & (march.probe[v] < kMiss);
  if (point == TestPoint::kHit) {
    const Mask is_found = is_moving & ballot_to_mask(v, ray_mask) & (step.depth <= march.probe[v]);
    const Mask is_tied = is_found & are_parallel(step.face, hits.face[v]);
    hits.face[v] = select(is_tied, step.face, hits.face[v]);
    hits.brush[v] = select(is_tied, step.brush, hits.brush[v]);
    is_moving = is_found & (!is_tied) & (step.depth > hits.depth[v]);
  }
  hits.depth[v] = select(is_moving, step.depth, hits.depth[v]);
  hits.face[v] = select(is_moving, step.face, hits.face[v]);
  hits.brush[v] = select(is_moving, step.brush, hits.brush[v]);
  march.probe[v] = select(is_moving, offset_depth(camera, step.depth, unpack_depth_bias(step.face)), march.probe[v]);
  return vector_to_ballot(v, is_moving);
}

/// Evaluates `conjunct` at `point` for the rays in `ray_mask`, and moves those for which it is false.
KERF_INLINE ConjunctResult test_conjunct(const TraceContext& context, const FactorRange& conjunct,
                                         const StoredSpans* spans, TestPoint point, Ballot ray_mask,
                                         MarchState& march) {
  const CameraUniforms& camera = context.frame.camera;
  const FactorTraceState* states = context.states;
  const auto has_spans = [&](int i) { return states[i].span_status >= FactorTraceState::kFinal; };
  const auto last_brush = static_cast<float>(states[conjunct.end - 1].link.brush.get_index());
  ConjunctResult result;
  const auto compute_factor_step = [&](int i, int v) KERF_INLINE_LAMBDA {
    return compute_step(states[i].link.brush, spans[i], v, point, last_brush, march, result.ambiguous_mask);
  };
  const auto combine_values = [&](bool is_or, const MarchStep& a, const MarchStep& b) {
    return combine_steps(camera, is_or, a, b);
  };
  if (conjunct.end - conjunct.first == 1 && has_spans(conjunct.first)) {
    for_each_active_vector(ray_mask, [&](int v) KERF_INLINE_LAMBDA {
      result.moved_mask |= apply_step(camera, compute_factor_step(conjunct.first, v), v, point, ray_mask, march);
    });
  } else if (conjunct.end - conjunct.first > 1 || !states[conjunct.first].link.brush.is_negative()) {
    for_each_active_vector(ray_mask, [&](int v) KERF_INLINE_LAMBDA {
      const auto evaluate_factor = [&](int i) KERF_INLINE_LAMBDA {
        return has_spans(i) ? compute_factor_step(i, v)
                            : MarchStep{states[i].link.brush.is_negative() ? kRayStart : kMiss, 0U, 0U};
      };
      const MarchStep step = fold_formula(states, conjunct, evaluate_factor, combine_values);
      result.moved_mask |= apply_step(camera, step, v, point, ray_mask, march);
    });
  }
  return result;
}

/// Tests `conjunct` at the probes of the active rays, and then at the hits of the ambiguous ones. Returns whether a ray
/// moved.
KERF_INLINE bool advance_rays(const TraceContext& context, const FactorRange& conjunct, const StoredSpans* spans,
                              MarchState& march) {
  Ballot moved_mask = 0, ray_mask = march.active_mask;
  // A loop inlines `test_conjunct` once.
  for (TestPoint point = TestPoint::kProbe; ray_mask != 0; point = TestPoint::kHit) {
    const ConjunctResult result = test_conjunct(context, conjunct, spans, point, ray_mask, march);
    moved_mask |= result.moved_mask;
    ray_mask = result.ambiguous_mask & ~moved_mask;
  }
  return moved_mask != 0;
}

/// Advances each ray to the first point at or beyond its probe that is inside `product`.
KERF_INLINE void march_product(const TraceContext& context, const FactorRange& product, const RayPacket& rays,
                               const Float (&max_depth)[kPacketVectorCount], MarchState& march) {
  FactorTraceState* states = context.states;
  StoredSpans* spans = context.spans - product.first;
  sync_subgroup();
  for (int i = product.first + get_thread_index(); i < product.end; i += kSubgroupThreadCount)
    states[i].span_status = FactorTraceState::kUnknown;
  sync_subgroup();
  KERF_EACH_VECTOR(v) march.hits.depth[v] = kRayStart;
  march.update_active_rays(max_depth);

  // Conjuncts are tested round-robin until all are satisfied.
  const bool has_bounds = states[product.first].has_bounds;
  float range_near = kRayStart, range_far = kMiss;  // The depths at which a face may affect an active ray.
  FactorRange conjunct{0, product.first};
  for (int satisfied_count = 0; satisfied_count < product.end - product.first && march.active_mask != 0;) {
    conjunct = get_conjunct_range(states, conjunct.end == product.end ? product.first : conjunct.end, product);
    const int size = conjunct.end - conjunct.first;
    satisfied_count += size;
    if (has_bounds && is_proven_true(states, conjunct, range_near, range_far)) continue;
    for (int i = conjunct.first; i < conjunct.end; ++i)
      update_spans(context, states[i], spans[i], states[i].link.brush.is_negative(), rays, march);
    if (!advance_rays(context, conjunct, spans, march)) continue;

    // The rays that a single convex subtrahend has moved are known to satisfy it.
    const FactorTraceState& first = states[conjunct.first];
    const bool is_final = size == 1 && first.link.brush.is_negative() && first.span_status == FactorTraceState::kFinal;
    satisfied_count = is_final ? 1 : 0;
    march.update_active_rays(max_depth);
    if (has_bounds) {
      range_near = -add_max_depth_bias(context.frame.camera, -reduce_packet_min(march.hits.depth));
      range_far = add_max_depth_bias(context.frame.camera, march.max_probe_depth);
    }
  }
}

}  // namespace kerf::KERF_TARGET
