// Intersects rays with the unit sphere, or the unit cylinder about z, in a brush's local space.

namespace kerf::KERF_TARGET {

struct DepthInterval {
  Float near, far;

  KERF_INLINE void clip(const DepthInterval& limits) {
    near = max(near, limits.near);
    far = min(far, limits.far);
  }
};

/// The radii of a brush's outer and inner quadrics, dilated and eroded by the radius of a square beam. The spans of the
/// beam's center ray in them bound those of all its rays in the brush.
struct BoundingRadii {
  float outer, inner;

  KERF_INLINE BoundingRadii(const CameraUniforms& camera, const ProjectedBrush& projected, float half_size) {
    const float z_scale = projected.shape.quadric == Quadric::kSphere ? 1 : 0;
    const auto get_squared_diagonal = [&](float sign) {
      const Float3 d{projected.step_x.x + sign * projected.step_y.x, projected.step_x.y + sign * projected.step_y.y,
                     (projected.step_x.z + sign * projected.step_y.z) * z_scale};
      return d.x * d.x + d.y * d.y + d.z * d.z;
    };
    const float max_w = camera.perspective != 0 ? -1 / projected.far : 1;
    const float radius = std::sqrt(std::max(get_squared_diagonal(1), get_squared_diagonal(-1))) * half_size * max_w +
                         std::max(projected.tolerance.x, projected.tolerance.y);
    outer = 1 + radius;
    inner = std::max(projected.shape.inner_radius - radius, 0.0F);
  }
};

/// The point of each ray that is closest to the sphere's center or the cylinder's axis.
struct ClosestApproach {
  LaneVec3 direction;  ///< Per unit distance along the view axis. z is 0 for a cylinder.
  LaneVec3 point;
  Float distance;  ///< Along the view axis.
  Float inverse_squared_length, squared_miss_distance;

  KERF_INLINE ClosestApproach(const CameraUniforms& camera, const ProjectedBrush& projected, Float x, Float y) {
    const float z_scale = projected.shape.quadric == Quadric::kSphere ? 1 : 0;
    const float p = camera.perspective;
    const LaneVec3 screen_offset{mul_add(x, projected.step_x.x, y * projected.step_y.x),
                                 mul_add(x, projected.step_x.y, y * projected.step_y.y),
                                 mul_add(x, projected.step_x.z, y * projected.step_y.z)};
    direction = {mul_add(screen_offset.x, p, projected.forward.x), mul_add(screen_offset.y, p, projected.forward.y),
                 mul_add(screen_offset.z, p, projected.forward.z) * z_scale};
    const LaneVec3 origin{mul_add(screen_offset.x, 1 - p, projected.eye.x),
                          mul_add(screen_offset.y, 1 - p, projected.eye.y),
                          mul_add(screen_offset.z, 1 - p, projected.eye.z) * z_scale};
    inverse_squared_length = 1.0F / max(dot(direction, direction), 1e-20F);
    distance = -dot(origin, direction) * inverse_squared_length;
    point = advance_point(origin, direction, distance);
    squared_miss_distance = dot(point, point);
  }

  /// Returns the square of half the chord through a quadric of `radius`; negative for a ray that misses.
  KERF_INLINE Float get_squared_half_chord(float radius) const {
    return (radius * radius - squared_miss_distance) * inverse_squared_length;
  }

  /// Returns the depths inside a quadric of `radius`. An empty interval starts at `kMiss`.
  KERF_INLINE DepthInterval get_span(const CameraUniforms& camera, float radius) const {
    const Float squared_half_chord = get_squared_half_chord(radius);
    const Float half_chord = sqrt(max(squared_half_chord, 0.0F));
    return {select(squared_half_chord > 0.0F, distance_to_depth(camera, distance - half_chord), Float(kMiss)),
            distance_to_depth(camera, distance + half_chord)};
  }
};

/// A depth interval of each ray, with the packed faces at its ends.
struct Chord {
  Float entry, exit;
  Uint entry_face, exit_face;
};

/// Returns the chords of the rays at (`x`, `y`) within `beam`. A ray that misses has `entry > exit`.
KERF_CPU_NOINLINE Chord intersect_quadric(const FrameData& frame, const ProjectedBrush& projected, const Beam& beam,
                                          Float x, Float y) {
  const CameraUniforms& camera = frame.camera;
  const ClosestApproach approach(camera, projected, x + beam.x, y + beam.y);
  const Float half_chord = sqrt(max(approach.get_squared_half_chord(1), 0.0F));
  if (!any(half_chord > 0.0F)) return {kMiss, kRayStart, 0U, 0U};
  const auto find_end = [&](float side) KERF_INLINE_LAMBDA {
    if (projected.shape.implicit_faces.row_length > 0) {
      return find_faceted_chord_end(frame.scene.planes, projected.shape.implicit_faces, approach.point,
                                    approach.direction, half_chord, side);
    }
    // A point of a unit quadric is its own normal.
    return ChordEnd{half_chord, {advance_point(approach.point, approach.direction, half_chord * side), 1.0F}};
  };
  const auto pack_end_face = [&](const ChordEnd& end) KERF_INLINE_LAMBDA {
    const LaneVec3& n = end.face.normal;
    return pack_face(camera, projected, project_planes(camera, projected, beam, n.x, n.y, n.z, end.face.offset), n.x,
                     n.y, n.z);
  };
  const ChordEnd entry = find_end(-1), exit = find_end(1);
  const Mask is_hit = (min(entry.distance, exit.distance) > -half_chord) & (entry.distance + exit.distance > 0.0F) &
                      (distance_to_w(camera, approach.distance + exit.distance) > 0.0F);
  return {select(is_hit, max(distance_to_depth(camera, approach.distance - entry.distance), kRayStart), Float(kMiss)),
          distance_to_depth(camera, approach.distance + exit.distance), pack_end_face(entry), pack_end_face(exit)};
}

}  // namespace kerf::KERF_TARGET
