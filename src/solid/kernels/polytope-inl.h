// Intersects a beam with a convex brush. Lanes cull the planes against the beam, and only the survivors are evaluated
// for each ray.

namespace kerf::KERF_TARGET {

/// Planes as four arrays that start `stride` floats apart: normal x, y and z, then offset.
struct PlaneList {
  const float* values;
  std::uint32_t stride, count;

  /// Returns `dot(normal, point.xyz) + offset * point.w` for the vector of planes that starts at `first`.
  KERF_INLINE Float evaluate(std::uint32_t first, const AffineRow& point) const {
    const float* source = values + first;
    return mul_add(load(source + 3 * stride), point.w,
                   dot({point.x, point.y, point.z}, load(source), load(source + stride), load(source + 2 * stride)));
  }
};

KERF_INLINE PlaneList get_plane_list(const SceneData& scene, PlaneRange range) {
  return {scene.planes + range.first, range.count, range.count};
}

/// Up to `kLaneCount` planes of a list, starting at index `first`.
struct PlaneVector {
  std::uint32_t first;
  Float x, y, z;
  ScreenPlanes screen;
  Mask is_entry, is_exit;
};

KERF_INLINE PlaneVector load_planes(const CameraUniforms& camera, const ProjectedBrush& projected, const Beam& beam,
                                    const PlaneList& list, std::uint32_t first) {
  const float* source = list.values + first;
  const Float x = load(source);
  const Float y = load(source + list.stride);
  const Float z = load(source + 2 * list.stride);
  const ScreenPlanes screen = project_planes(camera, projected, beam, x, y, z, load(source + 3 * list.stride));
  const Mask is_valid = to_float(get_lane_index()) < static_cast<float>(list.count - first);
  return {first,
          x,
          y,
          z,
          screen,
          Mask(is_valid & (screen.denominator < 0.0F)),
          Mask(is_valid & (screen.denominator > 0.0F))};
}

/// Tracks the plane with the greatest key.
struct MaxPlaneTracker {
  Float key, slope_x, slope_y;

  KERF_INLINE explicit MaxPlaneTracker(float min_key) : key(min_key), slope_x(0.0F), slope_y(0.0F) {}

  KERF_INLINE void update(Mask is_eligible, Float candidate, const ScreenPlanes& planes) {
    const Mask is_greater = is_eligible & (candidate > key);
    key = select(is_greater, candidate, key);
    slope_x = select(is_greater, planes.slope_x, slope_x);
    slope_y = select(is_greater, planes.slope_y, slope_y);
  }

  KERF_INLINE LinearFunction get_max_plane(float sign) const {
    const float best = reduce_max(key);
    const int lane = find_lowest_bit(ballot(key >= best)) % kLaneCount;
    return {FloatLaneArray(slope_x)[lane], FloatLaneArray(slope_y)[lane], sign * best};
  }
};

KERF_INLINE AffineRow add_scaled(const AffineRow& a, const Float3& b, float scale) {
  return {a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale, a.w};
}

/// A beam's center ray in a brush's local space. Its signed distance from a plane at depth u is a positive multiple of
/// `evaluate(numerator) + u * evaluate(denominator)`.
struct CenterRay {
  AffineRow numerator, denominator;

  CenterRay() = default;
  KERF_INLINE CenterRay(const CameraUniforms& camera, const ProjectedBrush& projected, const Beam& beam) {
    const bool is_perspective = camera.perspective != 0;
    const AffineRow axis{projected.forward.x, projected.forward.y, projected.forward.z, 0};
    const AffineRow eye{projected.eye.x, projected.eye.y, projected.eye.z, -1};
    numerator = add_scaled(add_scaled(is_perspective ? axis : eye, projected.step_x, beam.x), projected.step_y, beam.y);
    denominator = is_perspective ? AffineRow{-eye.x, -eye.y, -eye.z, 1} : axis;
  }
};

/// Finds the offsets in `list` of the vectors that contain the entry plane and the exit plane of `ray`.
KERF_INLINE void find_entry_and_exit_vectors(const PlaneList& list, const CenterRay& ray,
                                             std::uint32_t (&vector_offsets)[2]) {
  Float best[2] = {-kMiss, -kMiss};
  Uint best_offsets[2] = {0U, 0U};
  for (std::uint32_t next = 0; next < list.count; next += kLaneCount) {
    const std::uint32_t first = std::min(next, list.count - kLaneCount);
    const Float denominator = list.evaluate(first, ray.denominator);
    const Float key = list.evaluate(first, ray.numerator) / abs(denominator);
    KERF_UNROLL
    for (int side = 0; side < 2; ++side) {
      const Float candidate = select(side == 0 ? denominator < 0.0F : denominator > 0.0F, key, Float(-kMiss));
      best_offsets[side] = select(candidate > best[side], Uint(first), best_offsets[side]);
      best[side] = max(candidate, best[side]);
    }
  }
  KERF_UNROLL
  for (int side = 0; side < 2; ++side) {
    const Float first = select(best[side] >= reduce_max(best[side]), to_float(best_offsets[side]), Float(0.0F));
    vector_offsets[side] = static_cast<std::uint32_t>(reduce_max(first));
  }
}

/// A bounding sphere of the intersection of a plane and a beam, in the brush's local space.
struct HitSphere {
  AffineRow center{0, 0, 0, -1};
  float radius = kMiss;

  HitSphere() = default;
  KERF_INLINE HitSphere(const ProjectedBrush& projected, const CenterRay& ray, const Beam& beam,
                        const LinearFunction& plane) {
    const float scale = -(ray.numerator.w + plane.center * ray.denominator.w);
    const float min_scale = scale - plane.get_half_range(beam) * ray.denominator.w;
    if (min_scale <= 0 || std::fabs(plane.center) >= kMiss) return;
    const auto get_hit_coordinate = [&](float numerator, float denominator) {
      return (numerator + plane.center * denominator) / scale;
    };
    center = {get_hit_coordinate(ray.numerator.x, ray.denominator.x),
              get_hit_coordinate(ray.numerator.y, ray.denominator.y),
              get_hit_coordinate(ray.numerator.z, ray.denominator.z), -1};
    const AffineRow ray_direction = add_scaled(ray.denominator, {center.x, center.y, center.z}, ray.denominator.w);
    const auto get_step_length = [&](const Float3& step, float slope) {
      const AffineRow v =
          add_scaled({step.x, step.y, step.z, 0}, {ray_direction.x, ray_direction.y, ray_direction.z}, slope);
      return std::sqrt(v.x * v.x + v.y * v.y + v.z * v.z);
    };
    radius = (get_step_length(projected.step_x, plane.slope_x) * beam.half_width +
              get_step_length(projected.step_y, plane.slope_y) * beam.half_height) /
                 min_scale +
             projected.tolerance.x + projected.tolerance.y + projected.tolerance.z;
  }

  KERF_INLINE Mask may_intersect(const PlaneList& list, std::uint32_t first) const {
    return list.evaluate(first, center) > -radius;
  }
};

/// Finds the planes that can be the last entry or the first exit of a ray of `beam`, and calls `emit_planes(planes,
/// entry_mask, exit_mask)` for each vector that contains any. Returns false, with no call, if no ray enters the
/// polytope before `max_depth`.
template <class Emit>
KERF_INLINE bool cull_planes(const CameraUniforms& camera, const ProjectedBrush& projected, const PlaneList& list,
                             const Beam& beam, float max_depth, Emit emit_planes) {
  // In a long list, cheaper tests reject most vectors before they are projected.
  const bool is_long_list = list.count > 5 * kLaneCount;
  const std::uint32_t last_offset = (list.count - 1) / kLaneCount * kLaneCount;
  std::uint32_t vector_offsets[2] = {0, last_offset};
  const CenterRay ray = is_long_list ? CenterRay(camera, projected, beam) : CenterRay();
  if (is_long_list) find_entry_and_exit_vectors(list, ray, vector_offsets);
  MaxPlaneTracker last_entry(-kMiss);
  MaxPlaneTracker first_exit(-kMiss);
  PlaneVector planes;
  for (std::uint32_t first = vector_offsets[0];; first = is_long_list ? vector_offsets[1] : first + kLaneCount) {
    planes = load_planes(camera, projected, beam, list, first);
    last_entry.update(planes.is_entry, planes.screen.center, planes.screen);
    first_exit.update(planes.is_exit, -planes.screen.center, planes.screen);
    if (first == vector_offsets[1]) break;
  }
  const LinearFunction entry = last_entry.get_max_plane(1);
  const LinearFunction exit = first_exit.get_max_plane(-1);
  const LinearFunction chord{exit.slope_x - entry.slope_x, exit.slope_y - entry.slope_y, exit.center - entry.center};
  if (chord.center + chord.get_half_range(beam) < 0 || entry.center - entry.get_half_range(beam) > max_depth)
    return false;

  // A plane is needed only if it crosses the center ray's entry or exit plane within the beam.
  const HitSphere entry_sphere = is_long_list ? HitSphere(projected, ray, beam, entry) : HitSphere();
  const HitSphere exit_sphere = is_long_list ? HitSphere(projected, ray, beam, exit) : HitSphere();
  for (std::uint32_t first = last_offset; first <= last_offset; first -= kLaneCount) {
    if (is_long_list && !any(entry_sphere.may_intersect(list, first) | exit_sphere.may_intersect(list, first)))
      continue;
    if (first != planes.first) planes = load_planes(camera, projected, beam, list, first);
    const ScreenPlanes& screen = planes.screen;
    const auto select_reference = [&](float entry_value, float exit_value) {
      return select(planes.is_entry, Float(entry_value), exit_value);
    };
    const Mask crosses_reference = select(planes.is_entry, entry.center - screen.center, screen.center - exit.center) <=
                                   beam.get_half_range(screen.slope_x - select_reference(entry.slope_x, exit.slope_x),
                                                       screen.slope_y - select_reference(entry.slope_y, exit.slope_y));
    const std::uint32_t entry_mask = ballot(crosses_reference & planes.is_entry);
    const std::uint32_t exit_mask = ballot(crosses_reference & planes.is_exit);
    if ((entry_mask | exit_mask) != 0) emit_planes(planes, entry_mask, exit_mask);
  }
  return true;
}

/// Calls `on_entry(depth, face)` or `on_exit(depth, face)` for each plane that `cull_planes` keeps, and returns its
/// result.
template <class OnEntry, class OnExit>
KERF_INLINE bool visit_planes(const CameraUniforms& camera, const ProjectedBrush& projected, const PlaneList& list,
                              const Beam& beam, float max_depth, OnEntry on_entry, OnExit on_exit) {
  const auto visit_vector = [&](const PlaneVector& planes, std::uint32_t entry_mask,
                                std::uint32_t exit_mask) KERF_INLINE_LAMBDA {
    const ScreenPlanes& screen = planes.screen;
    const LinearFunctionLanes depths(screen.slope_x, screen.slope_y, screen.center);
    const FloatLaneArray faces(bits_to_float(pack_face(camera, projected, screen, planes.x, planes.y, planes.z)));
    for (; entry_mask != 0; entry_mask &= entry_mask - 1) {
      on_entry(depths[find_lowest_bit(entry_mask)], float_to_bits(faces[find_lowest_bit(entry_mask)]));
    }
    for (; exit_mask != 0; exit_mask &= exit_mask - 1)
      on_exit(depths[find_lowest_bit(exit_mask)], float_to_bits(faces[find_lowest_bit(exit_mask)]));
  };
  return cull_planes(camera, projected, list, beam, max_depth, visit_vector);
}

}  // namespace kerf::KERF_TARGET
