// Finds every crossing of the translucent products, and composites those on the boundary of each color's union.

namespace kerf::KERF_TARGET {

/// Appends a layer of entries into the convex brush `brush` and a layer of exits, unless no ray enters it before
/// `max_depth`.
KERF_INLINE void append_polytope_crossings(const TraceContext& context, std::uint32_t brush, const RayPacket& rays,
                                           float max_depth, CrossingBuffer& buffer) {
  Spans spans;
  Uint exit_faces[kPacketVectorCount];
  if (!compute_polytope_spans(context.frame, context.patch_cache, brush, rays, max_depth, false, context.workspace,
                              spans, exit_faces) ||
      !buffer.append_layers(context.frame.tree, 2))
    return;
  KERF_EACH_VECTOR(v) {
    buffer.store_crossing(v, buffer.layer_count - 2, {spans.entry[v], spans.face[v], Crossing::make_tag(brush, true)});
    buffer.store_crossing(v, buffer.layer_count - 1, {spans.exit[v], exit_faces[v], Crossing::make_tag(brush, false)});
  }
}

/// Appends each ray's crossings of a mesh to consecutive layers.
struct CrossingVisitor {
  const Quadtree& tree;
  const SamplePositions& samples;
  std::uint32_t brush;
  CrossingBuffer& buffer;
  Float next_layer[kPacketVectorCount];
  Float winding[kPacketVectorCount];  ///< Exits minus entries.

  KERF_INLINE void append_crossing(int v, Mask is_pending, const Crossing& crossing) {
    winding[v] = winding[v] + select(is_pending, select(crossing.is_entry(), Float(-1.0F), Float(1.0F)), Float(0.0F));
    while (any(is_pending)) {
      const float min_layer = reduce_min(select(is_pending, next_layer[v], Float(kMiss)));
      const auto layer = static_cast<int>(min_layer);
      if (layer == buffer.layer_count) {
        if (!buffer.append_layers(tree, 1)) return;
        for (int other = 0; other < kPacketVectorCount; ++other) buffer.store_crossing(other, layer, {kMiss, 0U, 0U});
      }
      const Mask is_stored = is_pending & equal(next_layer[v], Float(min_layer));
      buffer.store_crossing(v, layer, select_crossing(is_stored, crossing, buffer.load_crossing(v, layer)));
      next_layer[v] = select(is_stored, Float(min_layer + 1), next_layer[v]);
      is_pending = is_pending & !is_stored;
    }
  }
  KERF_INLINE void visit_triangle(const ScreenTriangle& triangle) {
    for_each_active_vector(triangle.lane_mask, [&](int v) KERF_INLINE_LAMBDA {
      append_crossing(v, triangle.covers_samples(samples, v),
                      {triangle.get_depth(samples, v), triangle.face, Crossing::make_tag(brush, triangle.is_entry)});
    });
  }
  KERF_INLINE Float get_max_depth(int /*v*/) const { return kMiss; }
  KERF_INLINE void narrow_query(const CameraUniforms& /*camera*/, MeshQuery& /*query*/) const {}
};

/// Appends the crossings of the mesh `brush`, including at least those before `max_depth`.
KERF_INLINE void append_mesh_crossings(const TraceContext& context, std::uint32_t brush, const RayPacket& rays,
                                       float max_depth, CrossingBuffer& buffer) {
  const ProjectedBrush& projected = context.frame.projected_brushes[brush];
  const bool may_contain_eye = projected.near <= kRayStart && projected.shape.is_closed;
  CrossingVisitor visitor{context.frame.tree, rays.samples, brush, buffer};
  KERF_EACH_VECTOR(v) visitor.next_layer[v] = static_cast<float>(buffer.layer_count);
  visit_triangles(context.frame, projected, context.get_leaves(brush), rays,
                  {kRayStart, may_contain_eye ? kMiss : max_depth, false, true}, context.workspace, visitor);
  for_each_active_vector(may_contain_eye ? kFullBallot : 0, [&](int v) KERF_INLINE_LAMBDA {
    while (any(visitor.winding[v] > 0.0F))
      visitor.append_crossing(v, visitor.winding[v] > 0.0F, {kRayStart, 0U, Crossing::make_tag(brush, true)});
  });
}

/// Appends the crossings of `product` to `buffer`, and returns their list. It is valid up to `max_depth`.
KERF_INLINE CrossingList append_product_crossings(const TraceContext& context, const FactorRange& product,
                                                  const RayPacket& rays, float max_depth, CrossingBuffer& buffer) {
  using Operation = CrossingList::Operation;
  const CameraUniforms& camera = context.frame.camera;
  const auto evaluate_factor = [&](int i) KERF_INLINE_LAMBDA {
    const SignedBrush brush = context.states[i].link.brush;
    const ShapeRecord& shape = context.frame.projected_brushes[brush.get_index()].shape;
    CrossingList list{buffer.layer_count, 0, Operation::kNone, 0};
    if (shape.faces.count > 0) {
      append_polytope_crossings(context, brush.get_index(), rays, max_depth, buffer);
    } else {
      append_mesh_crossings(context, brush.get_index(), rays, max_depth, buffer);
      // A positive winding number is the union of the shells. An open surface by itself shows every crossing.
      if (shape.is_closed || product.end - product.first > 1) list.operation = Operation::kOr;
    }
    list.end = buffer.layer_count;
    return brush.is_negative() ? complement_list(camera, buffer, list) : list;
  };
  const auto combine_values = [&](bool is_or, const CrossingList& a, const CrossingList& b) KERF_INLINE_LAMBDA {
    return combine_lists(camera, buffer, is_or, assume_uniform(a), b);
  };

  const int first_layer = buffer.layer_count;
  CrossingList result{};
  for (FactorRange conjunct{0, product.first}; conjunct.end < product.end;) {
    conjunct = get_conjunct_range(context.states, conjunct.end, product);
    const CrossingList list = fold_formula(context.states, conjunct, evaluate_factor, combine_values);
    if (list.is_empty()) {
      buffer.layer_count = first_layer;
      return {first_layer, first_layer, Operation::kNone, 0};
    }
    result = conjunct.first == product.first ? list : combine_values(false, result, list);
  }
  return result;
}

/// The rays of a block with their opaque hits, and the premultiplied colors over which translucent faces are blended.
struct BlendPacket {
  RayPacket rays;
  Hits opaque_hits;
  Uint colors[kPacketVectorCount];
};

/// Composites the sorted crossings of vector `v` front to back, up to and including those that coincide with the opaque
/// hit.
KERF_INLINE void composite_crossings(const FrameData& frame, const CrossingBuffer& buffer, int v, BlendPacket& packet) {
  constexpr float kMinTransmittance = 1 / 512.0F;
  const Crossing opaque_hit{packet.opaque_hits.depth[v], packet.opaque_hits.face[v], 0U};
  Float sum[3] = {0.0F, 0.0F, 0.0F};
  Float transmittance = 1.0F;
  Uint lit_face = 0U, lit_brush = kNoBrush;
  Lighting lighting{0.0F, 0.0F};
  Float lit_color[3] = {0.0F, 0.0F, 0.0F};
  Float opacity = 0.0F;
  for (int i = 0; i < buffer.layer_count && any(transmittance > kMinTransmittance); ++i) {
    const Crossing crossing = buffer.load_crossing(v, i);
    Mask is_visible = crossing.depth < opaque_hit.depth;
    if (any(!is_visible)) is_visible = is_visible | are_coincident(frame.camera, crossing, opaque_hit);
    is_visible = is_visible & (!crossing.is_placeholder()) & (crossing.depth > kRayStart);
    // Parallel faces share their lighting, and those of one brush their lit color too.
    const Mask has_other_normal = is_visible & !equal((crossing.face ^ lit_face) >> 8, Uint(0U));
    if (any(has_other_normal | (is_visible & !equal(crossing.get_brush(), lit_brush)))) {
      if (any(has_other_normal)) {
        lit_face = crossing.face;
        lighting = compute_lighting(frame, packet.rays, v, lit_face);
      }
      lit_brush = select(is_visible, crossing.get_brush(), Uint(kNoBrush));
      const Uint color = gather_coherent(frame.scene.colors, lit_brush, is_visible);
      opacity = get_channel(color, 3) * (1 / 255.0F);
      KERF_UNROLL
      for (int c = 0; c < 3; ++c) lit_color[c] = lighting.light_channel(color, c);
    }
    const Float weight = select(is_visible & (transmittance > kMinTransmittance), opacity, Float(0.0F)) * transmittance;
    KERF_UNROLL
    for (int c = 0; c < 3; ++c) sum[c] = mul_add(weight, lit_color[c], sum[c]);
    transmittance = transmittance - weight;
  }
  const auto composite_channel = [&](int c) {
    return min(mul_add(transmittance, get_channel(packet.colors[v], c), sum[c]), 255.0F);
  };
  const Float alpha = mul_add(transmittance, get_channel(packet.colors[v], 3) - 255.0F, 255.0F);
  packet.colors[v] = pack_color(composite_channel(0), composite_channel(1), composite_channel(2), to_int(alpha) << 24);
}

/// Blends the translucent products among the factors from `load_texel_factors` over `packet.colors`.
KERF_CPU_NOINLINE void blend_translucent(TraceContext context, int factor_count, BlendPacket& packet) {
  const FrameData& frame = context.frame;
  const CameraUniforms& camera = frame.camera;
  const float max_depth = add_max_depth_bias(camera, reduce_packet_max(packet.opaque_hits.depth));
  CrossingBuffer buffer(context.spans, context.crossing_layer_capacity);
  // The products of a blend group are consecutive.
  CrossingList group{};
  std::uint32_t group_id = 0;
  const float shade_threshold = packet.rays.shade_threshold;
  for (int i = 0; i < factor_count; i = context.states[i].end) {
    if (context.states[i].near < kMiss) continue;
    const std::uint32_t brush = context.states[i].link.brush.get_index();
    // A face whose opacity is below the contrast threshold cannot be a visible near miss.
    const float opacity = static_cast<float>(frame.scene.colors[brush] >> 24) / 255;
    packet.rays.shade_threshold = opacity < shade_threshold ? 0 : shade_threshold;
    const CrossingList list =
        append_product_crossings(context, {i, context.states[i].end}, packet.rays, max_depth, buffer);
    if (list.is_empty()) continue;
    const std::uint32_t next_group_id = frame.projected_brushes[brush].blend_group;
    if (next_group_id != group_id) evaluate_list(camera, buffer, group);
    group = next_group_id == group_id ? combine_lists(camera, buffer, true, group, list) : list;
    group_id = next_group_id;
  }
  if (buffer.layer_count == 0) return;
  evaluate_list(camera, buffer, group);

  const bool is_sorted = group.first == 0 && group.operation != CrossingList::Operation::kNone;
  const auto precedes_coincident = [&](const Crossing& a, const Crossing& b) KERF_INLINE_LAMBDA {
    return are_coincident(camera, a, b) & is_less(a.tag, b.tag);
  };
  if (!is_sorted) buffer.layer_count = presort_layers(buffer, 0, buffer.layer_count);
  for_each_active_vector(kFullBallot, [&](int v) KERF_INLINE_LAMBDA {
    if (!is_sorted && sort_crossings(camera, buffer, v, 0, buffer.layer_count) && group.first > 0)
      run_insertion_pass(buffer, v, 0, buffer.layer_count, 1, precedes_coincident);
    composite_crossings(frame, buffer, v, packet);
  });
}

}  // namespace kerf::KERF_TARGET
