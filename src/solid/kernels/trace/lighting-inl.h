// The color of a lit face.

namespace kerf::KERF_TARGET {

KERF_INLINE Float get_channel(Uint color, int index) {
  return to_float(color >> 8 * index & Uint(255U));
}

KERF_INLINE Uint pack_color(Float red, Float green, Float blue, Uint alpha_bits) {
  return to_int(red) | to_int(green) << 8 | to_int(blue) << 16 | alpha_bits;
}

struct Lighting {
  Float diffuse, specular;

  /// Returns channel `index` of the lit `color`, in [0, 255].
  KERF_INLINE Float light_channel(Uint color, int index) const {
    return min(mul_add(get_channel(color, index), diffuse, specular), 255.0F);
  }
};

/// Returns the lit `color`. Alpha is unchanged.
KERF_INLINE Uint apply_lighting(Uint color, const Lighting& lighting) {
  return pack_color(lighting.light_channel(color, 0), lighting.light_channel(color, 1),
                    lighting.light_channel(color, 2), color & Uint(0xff000000U));
}

/// OpenSCAD's lighting: two opposite directional lights along the view-space diagonal, and an ambient term.
KERF_INLINE Lighting compute_preview_lighting(Uint face) {
  return {compute_preview_diffuse(unpack_normal(face)) + 0.2F, 0.0F};
}

/// A key light from the upper left with a Blinn-Phong highlight, a fill light from the right, and a hemisphere light.
KERF_CPU_NOINLINE Lighting compute_studio_lighting(const CameraUniforms& camera, Uint face, Float x, Float y) {
  const LaneVec3 n = unpack_facing_normal(camera, face, x, y);
  const auto get_clamped_cosine = [&](const Float3& light_direction) {
    return max(dot(light_direction, n.x, n.y, n.z), 0.0F);
  };
  const Float key = get_clamped_cosine({-0.5F, -0.45F, -0.74F});
  const Float fill = get_clamped_cosine({0.82F, 0.1F, -0.56F});
  Float highlight = get_clamped_cosine({-0.268F, -0.241F, -0.933F});  // The key light's half vector.
  for (int squaring = 0; squaring < 5; ++squaring) highlight = highlight * highlight;
  return {0.44F - 0.1F * n.y + 0.52F * key + 0.15F * fill, 48.0F * highlight};
}

/// Returns the lighting of the faces that vector `v` of `rays` hits.
KERF_INLINE Lighting compute_lighting(const FrameData& frame, const RayPacket& rays, int v, Uint face) {
  if (!frame.uses_studio_lighting) return compute_preview_lighting(face);
  return compute_studio_lighting(frame.camera, face, rays.samples.x[v] + rays.beam.x, rays.samples.y[v] + rays.beam.y);
}

}  // namespace kerf::KERF_TARGET
