// Steps 2, 4 and 5 of a culling pass: each product's outer and inner depth bounds, occlusion, and Goldfeather erasure
// of the factors that cannot affect a hit.

namespace kerf::KERF_TARGET {

/// The state of one factor during a pass. Each mask has a bit for each child tile.
struct FactorCullState {
  FormulaLink link;
  Ballot overlap_mask;
  /// For a conjunct's first factor: the children in which the conjunct advanced its product's front.
  Ballot advanced_mask;
  Ballot nonempty_mask;  ///< Valid for a product's first factor.
};

struct FactorDepths {
  DepthBounds bounds;
  /// For a product's first factor: the product is empty outside this range.
  float front[kPacketWidth], back[kPacketWidth];
};

/// The scratch arrays of the tile being culled, with one element for each of its `count` factors.
struct TileFactors {
  FactorCullState* states;
  FactorDepths* depths;
  Ballot* keep_masks;
  int count;

  /// Returns the range of the product that starts at factor `first`.
  KERF_INLINE FactorRange get_product_range(int first) const {
    int end = first + 1;
    while (end < count && !states[end].link.starts_product) ++end;
    return {first, end};
  }

  /// Whether `product` is a single positive brush, and so has that brush's bounds.
  KERF_INLINE bool is_single_brush(const FactorRange& product) const {
    return product.end - product.first == 1 && states[product.first].link.brush.encloses_product();
  }

  KERF_INLINE DepthInterval get_outer_interval(int i, int v) const {
    return load_interval(i, v, depths[i].bounds.outer_near, depths[i].bounds.outer_far);
  }
  KERF_INLINE DepthInterval get_inner_interval(int i, int v) const {
    return load_interval(i, v, depths[i].bounds.inner_near, depths[i].bounds.inner_far);
  }

  KERF_INLINE DepthInterval load_interval(int i, int v, const float* near, const float* far) const {
    if (!any_in_vector(v, states[i].overlap_mask)) return {kMiss, kRayStart};
    return {load(near + v * kLaneCount), load(far + v * kLaneCount)};
  }
};

/// Limits the iterations of `advance_bound`, which would be quadratic in a long chain of subtrahends. Bounds stay
/// conservative if it stops early.
KERF_INLINE int get_max_sweep_count(const FactorRange& product) {
  return std::min(2 + 1024 / (product.end - product.first), 12);
}

/// Advances `depth` for each child tile in `active` until every conjunct of `product` is satisfied. If `kInnerBound` is
/// false, the result is a lower bound on the entry depth. If it is true, every ray of the tile is inside the product at
/// the result, by at least `camera.max_depth_bias`. Returns the mask of child tiles that did not converge.
template <bool kInnerBound>
KERF_INLINE Ballot advance_bound(const CameraUniforms& camera, const TileFactors& tile, const FactorRange& product,
                                 Ballot active, Float* depth) {
  const auto get_factor_depth = [&](int i, int v) {
    const bool is_negative = tile.states[i].link.brush.is_negative();
    DepthInterval span = is_negative == kInnerBound ? tile.get_outer_interval(i, v) : tile.get_inner_interval(i, v);
    if (kInnerBound && is_negative) span.near = offset_depth(camera, span.near, -camera.max_depth_bias);
    if (kInnerBound && !is_negative) span.far = offset_depth(camera, span.far, -camera.max_depth_bias);
    return compute_next_depth(is_negative, depth[v], span.near, span.far);
  };
  const auto combine_values = [](bool is_or, Float a, Float b) { return is_or ? min(a, b) : max(a, b); };
  for (int remaining_sweeps = get_max_sweep_count(product); remaining_sweeps > 0 && active != 0; --remaining_sweeps) {
    Ballot moved_mask = 0;
    for (FactorRange conjunct{0, product.first}; conjunct.end < product.end && active != 0;) {
      conjunct = get_conjunct_range(tile.states, conjunct.end, product);
      FactorCullState& state = tile.states[conjunct.first];
      const bool is_nested = state.link.brush.is_nested();
      Ballot conjunct_moved_mask = 0;
      for_each_active_vector(
          !is_nested && state.link.brush.is_negative() ? active & state.overlap_mask : active, [&](int v) {
            const Float next =
                is_nested ? fold_formula(
                                tile.states, conjunct, [&](int i) { return get_factor_depth(i, v); }, combine_values)
                          : get_factor_depth(conjunct.first, v);
            conjunct_moved_mask |= vector_to_ballot(v, next > depth[v]);
            depth[v] = max(depth[v], next);
            active &= ~vector_to_ballot(v, next >= kMiss);
          });
      if (!kInnerBound && conjunct_moved_mask != 0)
        store_uniform(state.advanced_mask, state.advanced_mask | conjunct_moved_mask);
      moved_mask |= conjunct_moved_mask;
    }
    active &= moved_mask;
  }
  return active;
}

/// Stores the depth range outside which `product` is empty, for the children in `nonempty_mask`. If `is_occluder`,
/// lowers `occlusion_depth` to where the product covers every ray.
KERF_INLINE void compute_product_depth_bounds(const CameraUniforms& camera, const TileFactors& tile,
                                              const FactorRange& product, Ballot nonempty_mask, bool is_occluder,
                                              Float* occlusion_depth) {
  FactorCullState& first_state = tile.states[product.first];
  const auto encloses_product = [&](int i) { return tile.states[i].link.brush.encloses_product(); };
  if (tile.is_single_brush(product)) {
    if (is_occluder)
      for_each_active_vector(first_state.overlap_mask, [&](int v) {
        occlusion_depth[v] = min(occlusion_depth[v], tile.get_inner_interval(product.first, v).near);
      });
    return;
  }
  for (int i = product.first; i < product.end; ++i) {
    if (encloses_product(i)) nonempty_mask &= tile.states[i].overlap_mask;
  }
  Float front[kPacketVectorCount];
  Float back[kPacketVectorCount];
  for_each_active_vector(nonempty_mask, [&](int v) {
    front[v] = kRayStart;
    back[v] = kMiss;
  });
  for (FactorRange conjunct{0, product.first}; conjunct.end < product.end && nonempty_mask != 0;) {
    conjunct = get_conjunct_range(tile.states, conjunct.end, product);
    if (encloses_product(conjunct.first)) {
      for_each_active_vector(nonempty_mask, [&](int v) {
        const DepthInterval outer = tile.get_outer_interval(conjunct.first, v);
        front[v] = max(front[v], outer.near);
        back[v] = min(back[v], outer.far);
      });
    } else if (tile.states[conjunct.first].link.brush.is_nested()) {
      for_each_active_vector(nonempty_mask, [&](int v) {
        const auto get_far_bound = [&](int i) {
          return tile.states[i].link.brush.is_negative() ? Float(kMiss) : tile.get_outer_interval(i, v).far;
        };
        const auto combine_values = [](bool is_or, Float a, Float b) { return is_or ? max(a, b) : min(a, b); };
        back[v] = min(back[v], fold_formula(tile.states, conjunct, get_far_bound, combine_values));
      });
    }
  }
  for (int i = product.first; i < product.end && nonempty_mask != 0; ++i) {
    if (!encloses_product(i)) continue;
    Ballot last_entered_mask = 0;
    for_each_active_vector(nonempty_mask, [&](int v) {
      last_entered_mask |= vector_to_ballot(v, tile.get_outer_interval(i, v).near >= front[v]);
    });
    store_uniform(tile.states[i].advanced_mask, last_entered_mask);
  }
  advance_bound<false>(camera, tile, product, nonempty_mask, front);

  Ballot nearer_mask = 0;
  FactorDepths& depths = tile.depths[product.first];
  for_each_active_vector(nonempty_mask, [&](int v) {
    store(depths.front + v * kLaneCount, front[v]);
    store(depths.back + v * kLaneCount, back[v]);
    nonempty_mask &= ~vector_to_ballot(v, (front[v] > back[v]) | (front[v] >= kMiss));
    nearer_mask |= vector_to_ballot(v, front[v] < occlusion_depth[v]);
  });
  store_uniform(first_state.nonempty_mask, nonempty_mask);
  if (!is_occluder) return;
  const Ballot occluding_mask =
      nonempty_mask & nearer_mask & ~advance_bound<true>(camera, tile, product, nonempty_mask & nearer_mask, front);
  for_each_active_vector(occluding_mask, [&](int v) {
    occlusion_depth[v] =
        select(ballot_to_mask(v, occluding_mask), min(occlusion_depth[v], front[v]), occlusion_depth[v]);
  });
}

/// Writes to `occupied` the union of all products' depth ranges in each child tile.
KERF_INLINE void compute_occupied_depths(const TileFactors& tile, DepthInterval* occupied) {
  KERF_EACH_VECTOR(v) occupied[v] = {kMiss, kRayStart};
  for (FactorRange product{0, 0}; product.end < tile.count;) {
    product = tile.get_product_range(product.end);
    const FactorCullState& first_state = tile.states[product.first];
    const FactorDepths& depths = tile.depths[product.first];
    const bool is_single = tile.is_single_brush(product);
    const Ballot nonempty_mask = is_single ? first_state.overlap_mask : first_state.nonempty_mask;
    for_each_active_vector(nonempty_mask, [&](int v) {
      const DepthInterval range =
          is_single ? tile.get_outer_interval(product.first, v)
                    : DepthInterval{load(depths.front + v * kLaneCount), load(depths.back + v * kLaneCount)};
      occupied[v].near = select(ballot_to_mask(v, nonempty_mask), min(occupied[v].near, range.near), occupied[v].near);
      occupied[v].far = select(ballot_to_mask(v, nonempty_mask), max(occupied[v].far, range.far), occupied[v].far);
    });
  }
}

/// The child tiles in which the subexpression `factors` is constant over its product's depth range.
struct TruthMasks {
  Ballot always_true, always_false;
  FactorRange factors;
};

/// Writes to `tile.keep_masks` the children in which each factor of `product` survives. Nothing beyond `max_depth` is
/// visible.
KERF_INLINE void erase_factors(const CameraUniforms& camera, const TileFactors& tile, const FactorRange& product,
                               const Float* max_depth, bool enables_erasure) {
  const FactorCullState& first_state = tile.states[product.first];
  Ballot nonempty_mask = 0;
  if (tile.is_single_brush(product)) {
    for_each_active_vector(first_state.overlap_mask, [&](int v) {
      nonempty_mask |= vector_to_ballot(v, tile.get_outer_interval(product.first, v).near <= max_depth[v]);
    });
    store_uniform(tile.keep_masks[product.first], nonempty_mask & first_state.overlap_mask);
    return;
  }
  DepthInterval occupied[kPacketVectorCount];
  for_each_active_vector(first_state.nonempty_mask, [&](int v) {
    const Float front = load(tile.depths[product.first].front + v * kLaneCount);
    const Float back = load(tile.depths[product.first].back + v * kLaneCount);
    occupied[v] = {offset_depth(camera, front, -camera.max_depth_bias),
                   min(offset_depth(camera, back, camera.max_depth_bias), max_depth[v])};
    nonempty_mask |= vector_to_ballot(v, front <= max_depth[v]);
  });
  nonempty_mask &= first_state.nonempty_mask;
  if (nonempty_mask == 0 || !enables_erasure) {
    for (int i = product.first + get_thread_index(); i < product.end; i += kSubgroupThreadCount)
      tile.keep_masks[i] = nonempty_mask;
    return;
  }

  for (FactorRange conjunct{0, product.first}; conjunct.end < product.end;) {
    conjunct = get_conjunct_range(tile.states, conjunct.end, product);
    // A conjunct that advanced the front must stay, since nothing else makes the product empty before that depth.
    const Ballot removable_mask = ~tile.states[conjunct.first].advanced_mask;
    const auto classify_factor = [&](int i) {
      Ballot intersects_mask = 0;
      Ballot contains_mask = 0;
      for_each_active_vector(nonempty_mask & tile.states[i].overlap_mask, [&](int v) {
        const DepthInterval outer = tile.get_outer_interval(i, v);
        const DepthInterval inner = tile.get_inner_interval(i, v);
        intersects_mask |= vector_to_ballot(v, (outer.near <= occupied[v].far) & (outer.far >= occupied[v].near));
        contains_mask |= vector_to_ballot(v, (inner.near < occupied[v].near) & (inner.far > occupied[v].far));
      });
      const bool is_negative = tile.states[i].link.brush.is_negative();
      const TruthMasks truth{(is_negative ? ~intersects_mask : contains_mask) & removable_mask,
                             is_negative ? contains_mask : ~intersects_mask,
                             {i, i + 1}};
      if (is_leader()) tile.keep_masks[i] = nonempty_mask & ~(truth.always_true | truth.always_false);
      return truth;
    };
    if (conjunct.end - conjunct.first == 1) {
      const TruthMasks truth = classify_factor(conjunct.first);
      nonempty_mask &= ~truth.always_false;
      continue;
    }
    const auto combine_values = [&](bool is_or, const TruthMasks& accumulator, const TruthMasks& b) {
      const TruthMasks a = assume_uniform(accumulator);
      const TruthMasks combined{is_or ? a.always_true | b.always_true : a.always_true & b.always_true,
                                is_or ? a.always_false & b.always_false : a.always_false | b.always_false,
                                {a.factors.first, b.factors.end}};
      const auto erase_redundant = [&](const TruthMasks& operand) {
        const Ballot redundant_mask = nonempty_mask & (combined.always_true | combined.always_false) &
                                      ~(operand.always_true | operand.always_false);
        for (int i = operand.factors.first; redundant_mask != 0 && is_leader() && i < operand.factors.end; ++i)
          tile.keep_masks[i] &= ~redundant_mask;
      };
      erase_redundant(a);
      erase_redundant(b);
      return combined;
    };
    nonempty_mask &= ~fold_formula(tile.states, conjunct, classify_factor, combine_values).always_false;
  }
  // If `advance_bound` stopped early, a conjunct may be always false, which removes the whole product.
  sync_subgroup();
  for (int i = product.first + get_thread_index(); i < product.end; i += kSubgroupThreadCount)
    tile.keep_masks[i] &= nonempty_mask;
}

}  // namespace kerf::KERF_TARGET
