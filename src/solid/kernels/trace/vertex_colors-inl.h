// Interpolates the vertex colors of opaque hits, and marks back faces. A hit does not record its triangle, which would
// slow every trace. Instead, such a mesh is traversed a second time, within the depth range of its hits.

namespace kerf::KERF_TARGET {

inline constexpr std::uint32_t kBackFaceColor = 0xffff00ffU;

/// Interpolates the colors of the triangle that is nearest to each hit.
struct VertexColorVisitor {
  const std::uint32_t* vertex_colors;  ///< Null to mark back faces.
  const SamplePositions& samples;
  const Hits& hits;
  std::uint32_t brush_color;
  Uint* colors;
  /// The greatest depth difference that a better triangle may have; negative for a ray that hit another brush.
  Float max_error[kPacketVectorCount];

  KERF_INLINE void visit_triangle(const ScreenTriangle& triangle) {
    for_each_active_vector(triangle.lane_mask, [&](int v) KERF_INLINE_LAMBDA {
      const Float error = abs(triangle.get_depth(samples, v) - hits.depth[v]);
      const Mask is_better = triangle.covers_samples(samples, v) & (error <= max_error[v]);
      if (!any(is_better)) return;
      max_error[v] = select(is_better, error, max_error[v]);
      if (vertex_colors == nullptr) {
        colors[v] = select(is_better, Uint(triangle.is_entry ? brush_color : kBackFaceColor), colors[v]);
        return;
      }
      const std::uint32_t* triangle_colors = vertex_colors + 3 * std::size_t{triangle.index};
      // Homogeneous edge functions are proportional to the perspective-correct barycentric coordinates.
      Float weights[3];
      for (int k = 0; k < 3; ++k) weights[k] = select(is_better, triangle.edges[k].evaluate(samples, v), Float(1.0F));
      const Float total_weight = weights[0] + weights[1] + weights[2];
      const auto interpolate_channel = [&](int channel) {
        Float sum = 0.0F;
        for (int k = 0; k < 3; ++k) sum = mul_add(weights[k], get_channel(Uint(triangle_colors[k]), channel), sum);
        return min(sum / total_weight, 255.0F);
      };
      const Uint color = triangle_colors[0] == 0 ? Uint(brush_color)
                                                 : pack_color(interpolate_channel(0), interpolate_channel(1),
                                                              interpolate_channel(2), Uint(brush_color & 0xff000000U));
      colors[v] = select(is_better, color, colors[v]);
    });
  }
  KERF_INLINE Float get_max_depth(int v) const { return select(max_error[v] >= 0.0F, Float(kMiss), Float(-kMiss)); }
  KERF_INLINE void narrow_query(const CameraUniforms& /*camera*/, MeshQuery& /*query*/) const {}
};

/// Replaces the unlit `colors` for the hits on brushes that use vertex colors or mark back faces. The arguments are
/// copies, so that the caller can keep the originals in registers.
KERF_CPU_NOINLINE void apply_vertex_colors(TraceContext context, RayPacket rays, Hits hits, Uint* colors) {
  const FrameData& frame = context.frame;
  rays.shade_threshold = 0;  // The trace has already recorded the near misses.
  // The brush index of each hit that is still to be colored. Indices are below 2^24, so a float holds them exactly.
  Float pending_brush[kPacketVectorCount];
  KERF_EACH_VECTOR(v) {
    const Mask is_hit = (hits.depth[v] > kRayStart) & (hits.depth[v] < kMiss);
    pending_brush[v] = select(is_hit, to_float(hits.brush[v]), Float(kMiss));
  }
  for (float next = reduce_packet_min(pending_brush); next < kMiss; next = reduce_packet_min(pending_brush)) {
    const auto brush = static_cast<std::uint32_t>(next);
    const bool uses_vertex_colors = frame.scene.brushes[brush].uses_vertex_colors;
    VertexColorVisitor visitor{uses_vertex_colors ? frame.scene.vertex_colors : nullptr, rays.samples, hits,
                               frame.scene.colors[brush], colors};
    Float near[kPacketVectorCount], far[kPacketVectorCount];
    KERF_EACH_VECTOR(v) {
      const Mask is_selected = pending_brush[v] <= next;
      const Float margin = distance_to_w(frame.camera, abs(hits.depth[v])) * frame.camera.max_depth_bias;
      pending_brush[v] = select(is_selected, Float(kMiss), pending_brush[v]);
      visitor.max_error[v] = select(is_selected, margin, Float(-1.0F));
      near[v] = select(is_selected, hits.depth[v] - margin, Float(kMiss));
      far[v] = select(is_selected, hits.depth[v] + margin, Float(kRayStart));
    }
    if (!uses_vertex_colors && !frame.scene.brushes[brush].marks_back_faces) continue;
    ProjectedBrush projected = frame.projected_brushes[brush];
    if (uses_vertex_colors) projected.shape.bvh = projected.shape.color_bvh;
    visit_triangles(frame, projected, {}, rays, {reduce_packet_min(near), reduce_packet_max(far), false, false},
                    context.workspace, visitor);
  }
}

}  // namespace kerf::KERF_TARGET
