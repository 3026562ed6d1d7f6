// Finds detail that falls between pixel centers. The primary trace rasterizes brushes conservatively, and records each
// near miss: a surface that may overlap a pixel but does not cover its center. A pixel is resampled if such a surface
// is not behind the center's hit and may differ from it in color.

namespace kerf::KERF_TARGET {

/// The shade key of a surface whose color is unknown, and that of the background. Each differs from every other key.
inline constexpr float kUnknownShadeKey = -2;
inline constexpr float kBackgroundShadeKey = -4;

/// Returns the diffuse term of OpenSCAD's two opposite lights, in [0, 1], for a view-space normal of any length.
KERF_INLINE Float compute_preview_diffuse(const LaneVec3& normal) {
  return abs(normal.x + normal.y + normal.z) / sqrt(3.0F * dot(normal, normal));
}

/// Returns a number that is close for two faces if they belong to one brush and receive similar light.
KERF_INLINE Float compute_shade_key(Uint brush, const LaneVec3& normal) {
  return mul_add(to_float(brush & Uint(1023U)), 2.0F, min(compute_preview_diffuse(normal), 1.0F));
}

KERF_INLINE void clear_near_misses(NearMisses& misses) {
  KERF_EACH_VECTOR(v) {
    store(misses.depth + v * kLaneCount, Float(kMiss));
    store(misses.shade_key + v * kLaneCount, Float(kUnknownShadeKey));
    store(misses.other_depth + v * kLaneCount, Float(kMiss));
  }
}

KERF_INLINE bool has_near_misses(const NearMisses& misses) {
  Float min_depth = kMiss;
  KERF_EACH_VECTOR(v) min_depth = min(min_depth, load(misses.depth + v * kLaneCount));
  return any(min_depth < kMiss);
}

/// Records a surface for the pixels of vector `v` in which `depth` is less than `kMiss`.
KERF_INLINE void record_near_miss(const RayPacket& rays, int v, Float depth, Float shade_key, NearMisses& misses) {
  const int first = v * kLaneCount;
  const Float nearest_depth = load(misses.depth + first);
  const Float nearest_key = load(misses.shade_key + first);
  const Mask has_other_key = abs(shade_key - nearest_key) > rays.shade_threshold;
  store(misses.other_depth + first,
        min(load(misses.other_depth + first), select(has_other_key, max(depth, nearest_depth), Float(kMiss))));
  store(misses.shade_key + first, select(depth < nearest_depth, shade_key, nearest_key));
  store(misses.depth + first, min(depth, nearest_depth));
}

/// Returns the lanes of vector `v` in which a near miss may change the color of the hit (`depth`, `face`, `brush`).
KERF_INLINE Ballot find_visible_near_misses(const CameraUniforms& camera, const RayPacket& rays,
                                            const NearMisses& misses, int v, Float depth, Uint face, Uint brush) {
  const int first = v * kLaneCount;
  const Mask is_hit = depth < kMiss;
  const Float max_depth = select(is_hit, offset_depth(camera, depth, camera.max_depth_bias), Float(kMiss));
  const Mask is_nearest_visible = load(misses.depth + first) < max_depth;
  if (!any(is_nearest_visible)) return 0;
  const Float hit_key = select(is_hit, compute_shade_key(brush, unpack_normal(face)), Float(kBackgroundShadeKey));
  return vector_to_ballot(
      v, (is_nearest_visible & (abs(load(misses.shade_key + first) - hit_key) > rays.shade_threshold)) |
             (load(misses.other_depth + first) < max_depth));
}

}  // namespace kerf::KERF_TARGET
