// Intersects rays with a faceted unit sphere whose faces are not stored. A point's longitude and latitude select the
// face above or below it, so Newton's method finds a ray's face in a few steps from the circumscribed sphere.

namespace kerf::KERF_TARGET {

/// Returns the angle of (`x`, `y`) in turns, in [0, 1], with an error below 1e-6.
KERF_INLINE Float compute_angle_turns(Float x, Float y) {
  const Float tangent = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-30F);
  // The half-angle formula brings the argument below 0.42, where the Taylor series converges quickly.
  const Float half_tangent = tangent / (sqrt(mul_add(tangent, tangent, 1.0F)) + 1.0F);
  const Float square = half_tangent * half_tangent;
  Float series = -1.0F / 11;
  KERF_UNROLL
  for (int degree = 9; degree > 0; degree -= 2)
    series = mul_add(series, square, (degree % 4 == 1 ? 1.0F : -1.0F) / static_cast<float>(degree));
  constexpr float kInversePi = 0.318309886F;
  Float turns = series * half_tangent * kInversePi;
  turns = select(abs(y) > abs(x), 0.25F - turns, turns);
  turns = select(x < 0.0F, 0.5F - turns, turns);
  return select(y < 0.0F, 1.0F - turns, turns);
}

/// Returns the plane of the face that the half-line from the center through `point` crosses.
KERF_INLINE PlaneLanes find_sphere_face(const float* values, ImplicitFaces faces, const LaneVec3& point) {
  const std::uint32_t ring_count = (faces.row_length + 1) / 2;
  const auto to_index = [](Float position, std::uint32_t max_index) {
    return to_int(clamp(floor(position), 0.0F, static_cast<float>(max_index)));
  };
  const float* table = values + faces.first_value;
  const float* sectors = table + 1;
  const float* bands = sectors + 2 * faces.row_length;
  const Uint sector =
      to_index(compute_angle_turns(point.x, point.y) * static_cast<float>(faces.row_length), faces.row_length - 1) << 1;
  const Float cosine = gather_float(sectors, sector);
  const Float sine = gather_float(sectors + 1, sector);
  const Float radius = abs(mul_add(point.x, cosine, point.y * sine)) * table[0];
  const Uint band =
      to_index(mul_add(compute_angle_turns(-point.z, radius), static_cast<float>(2 * ring_count), 0.5F), ring_count) *
      Uint(3U);
  const Float horizontal = gather_float(bands, band);
  return {{horizontal * cosine, horizontal * sine, gather_float(bands + 1, band)}, gather_float(bands + 2, band)};
}

/// One end of each ray's chord, as a distance from its closest approach to the center.
struct ChordEnd {
  Float distance;
  PlaneLanes face;
};

/// Moves each ray inward from `half_chord` on the circumscribed sphere, at its exit if `side` is 1 and at its entry if
/// `side` is -1. A ray that misses gets a distance of at most `-half_chord`.
KERF_CPU_NOINLINE ChordEnd find_faceted_chord_end(const float* values, ImplicitFaces faces, LaneVec3 point,
                                                  LaneVec3 direction, Float half_chord, float side) {
  constexpr int kMaxStepCount = 16;
  constexpr float kMaxHeight = 2e-7F;
  ChordEnd end{half_chord};
  for (int step = 0; step < kMaxStepCount; ++step) {
    const LaneVec3 position = advance_point(point, direction, end.distance * side);
    end.face = find_sphere_face(values, faces, position);
    const Float height = dot(end.face.normal, position) - end.face.offset;
    const Float slope = dot(end.face.normal, direction) * side;
    const Mask is_outside = (height > kMaxHeight) & (end.distance > -half_chord);
    if (!any(is_outside)) break;
    const Float next_distance = select(slope > 0.0F, end.distance - height / max(slope, 1e-30F), -half_chord);
    end.distance = select(is_outside, max(next_distance, -half_chord), end.distance);
  }
  return end;
}

}  // namespace kerf::KERF_TARGET
