// Shades opaque hits, and composites the translucent surfaces in front of them.

namespace kerf::KERF_TARGET {

/// Whether all vectors of `hits` have the same faces and brushes, as they do within a large face.
KERF_INLINE bool are_vectors_equal(const Hits& hits) {
  Uint differences = 0U;
  KERF_EACH_VECTOR(v) differences = differences | (hits.face[v] ^ hits.face[0]) | (hits.brush[v] ^ hits.brush[0]);
  return !any(!equal(differences, Uint(0U)));
}

/// Writes the premultiplied color of each ray to `colors`, using the factors from `load_texel_factors`.
KERF_INLINE void shade_hits(const TraceContext& context, int factor_count, const RayPacket& rays, const Hits& hits,
                            std::uint32_t background, Uint (&colors)[kPacketVectorCount]) {
  const SceneData& scene = context.frame.scene;
  if (!scene.has_triangle_colors && !context.frame.uses_studio_lighting && are_vectors_equal(hits)) {
    const Uint color = apply_lighting(gather(scene.colors, hits.brush[0]), compute_preview_lighting(hits.face[0]));
    KERF_EACH_VECTOR(v) colors[v] = color;
  } else {
    Uint base_colors[kPacketVectorCount];
    KERF_EACH_VECTOR(v) colors[v] = base_colors[v] = 0U;
    KERF_EACH_USED_VECTOR(v, rays) base_colors[v] = gather(scene.colors, hits.brush[v]);
    if (!context.is_plain && scene.has_triangle_colors) apply_vertex_colors(context, rays, hits, base_colors);
    KERF_EACH_USED_VECTOR(v, rays)
    colors[v] = apply_lighting(base_colors[v], compute_lighting(context.frame, rays, v, hits.face[v]));
  }
  KERF_EACH_VECTOR(v) colors[v] = select(hits.depth[v] < kMiss, colors[v] | Uint(0xff000000U), Uint(background));
  // Translucent products come last in every list.
  if (context.is_plain || !scene.has_translucent || context.states[factor_count - 1].near < kMiss) return;
  // The call is not inlined. It gets copies, so that the opaque trace can keep the originals in registers.
  BlendPacket packet{rays, hits};
  KERF_EACH_VECTOR(v) packet.colors[v] = colors[v];
  blend_translucent(context, factor_count, packet);
  KERF_EACH_VECTOR(v) colors[v] = packet.colors[v];
}

}  // namespace kerf::KERF_TARGET
