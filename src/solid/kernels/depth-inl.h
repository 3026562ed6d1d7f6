// Beams, ray packets, depth conversions and packed faces: the types that culling and tracing share.

namespace kerf::KERF_TARGET {

/// The frustum of a rectangle of the screen, centered on (`x`, `y`).
struct Beam {
  float x, y, half_width, half_height;

  /// Returns the maximum deviation of a linear function from its value at the center.
  KERF_INLINE Float get_half_range(Float slope_x, Float slope_y) const {
    return mul_add(abs(slope_x), half_width, abs(slope_y) * half_height);
  }
};

/// One screen position for each lane of a packet, relative to a beam's center.
struct SamplePositions {
  Float x[kPacketVectorCount], y[kPacketVectorCount];
};

/// The offset from a block's center to the center of its first pixel, along either axis.
inline constexpr float kFirstPixelOffset = 0.5F * (1 - kBlockSize);

/// The rays of one block: consecutive lanes for each pixel in `pixel_mask`, in pixel order.
struct RayPacket {
  Beam beam;
  SamplePositions samples;
  float beam_offset_x = 0, beam_offset_y = 0;  ///< From the center of the block to that of the beam.
  Ballot pixel_mask = kFullBallot;
  int lane_count = kPacketWidth;           ///< The other lanes hold valid rays whose results are unused.
  const LaneRange* pixel_lanes = nullptr;  ///< Indexed by pixel; null if each pixel has one lane.
  float max_sample_offset = 0;  ///< The maximum offset of a ray from its pixel's primary sample, along x or y.
  /// For a block's primary rays under antialiasing, the least difference between two shade keys that is visible.
  float shade_threshold = 0;

  KERF_INLINE bool records_near_misses() const { return shade_threshold > 0; }

  /// Returns a superset of the lanes whose pixels are in `selected`.
  KERF_INLINE Ballot get_lane_mask(Ballot selected) const {
    selected &= pixel_mask;
    if (pixel_lanes == nullptr || selected == 0) return selected;
    return LaneRange{pixel_lanes[find_lowest_bit(selected)].first, pixel_lanes[find_highest_bit(selected)].end}
        .get_mask();
  }
};

// As `KERF_EACH_VECTOR`, without the vectors beyond the `lane_count` of a `RayPacket`.
// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare.
#define KERF_EACH_USED_VECTOR(v, rays) \
  KERF_UNROLL for (int v = 0; (v) < kPacketVectorCount && ((v) == 0 || (v) * kLaneCount < (rays).lane_count); ++(v))
// NOLINTEND(bugprone-macro-parentheses)

/// Returns the mask of a block's pixels within the given inclusive column and row ranges.
KERF_INLINE Ballot make_pixel_mask(int left, int top, int right, int bottom) {
  return (0xffU << left & 0xffU >> (7 - right)) * 0x0101010101010101U & kFullBallot << 8 * top &
         kFullBallot >> 8 * (7 - bottom);
}

/// Returns the beam of the `width` by `height` pixels from (`x`, `y`), with a margin for the camera's sample offset.
KERF_INLINE Beam make_beam(const CameraUniforms& camera, int x, int y, int width, int height) {
  const float half_width = 0.5F * static_cast<float>(width), half_height = 0.5F * static_cast<float>(height);
  return {static_cast<float>(x) + half_width - camera.center_x, static_cast<float>(y) + half_height - camera.center_y,
          half_width + 0.01F, half_height + 0.01F};
}

KERF_INLINE Beam make_beam(const CameraUniforms& camera, int x, int y, int size) {
  return make_beam(camera, x, y, size, size);
}

/// `distance` is measured along the view axis.
KERF_INLINE Float distance_to_depth(const CameraUniforms& camera, Float distance) {
  return camera.perspective != 0 ? max(-1.0F / max(distance, 1e-20F), kRayStart) : distance;
}

KERF_INLINE Float depth_to_distance(const CameraUniforms& camera, Float depth) {
  return camera.perspective != 0 ? -1.0F / depth : depth;
}

/// Returns the homogeneous w at `distance` along the view axis.
KERF_INLINE Float distance_to_w(const CameraUniforms& camera, Float distance) {
  return mul_add(distance, camera.perspective, 1 - camera.perspective);
}

/// Moves `depth` along its ray by `depth_bias`, which is relative to `depth` in perspective.
KERF_INLINE Float offset_depth(const CameraUniforms& camera, Float depth, Float depth_bias) {
  return mul_add(distance_to_w(camera, abs(depth)), depth_bias, depth);
}

KERF_INLINE float add_max_depth_bias(const CameraUniforms& camera, float depth) {
  return depth + (std::fabs(depth) * camera.perspective + 1 - camera.perspective) * camera.max_depth_bias;
}

KERF_INLINE Float dot(const Float3& a, Float x, Float y, Float z) {
  return mul_add(x, a.x, mul_add(y, a.y, z * a.z));
}

struct LaneVec3 {
  Float x, y, z;
};

struct PlaneLanes {
  LaneVec3 normal;
  Float offset;
};

KERF_INLINE Float dot(const LaneVec3& a, const LaneVec3& b) {
  return mul_add(a.x, b.x, mul_add(a.y, b.y, a.z * b.z));
}

KERF_INLINE LaneVec3 advance_point(const LaneVec3& origin, const LaneVec3& direction, Float distance) {
  return {mul_add(direction.x, distance, origin.x), mul_add(direction.y, distance, origin.y),
          mul_add(direction.z, distance, origin.z)};
}

KERF_INLINE Float transform_point(const AffineRow& row, Float x, Float y, Float z) {
  return mul_add(x, row.x, mul_add(y, row.y, mul_add(z, row.z, row.w)));
}

/// One plane of a brush in each lane, as a depth over a beam: `center + slope_x * x + slope_y * y`.
struct ScreenPlanes {
  Float slope_x, slope_y, center;
  Float denominator;  ///< The denominator of the ray-plane intersection; negative if rays enter the half-space.
  Float normal_x, normal_y, normal_z;
};

KERF_INLINE ScreenPlanes project_planes(const CameraUniforms& camera, const ProjectedBrush& projected, const Beam& beam,
                                        Float x, Float y, Float z, Float offset) {
  const Float dot_x = dot(projected.step_x, x, y, z);
  const Float dot_y = dot(projected.step_y, x, y, z);
  const Float dot_forward = dot(projected.forward, x, y, z);
  const Float eye_distance = offset - dot(projected.eye, x, y, z);
  const bool is_perspective = camera.perspective != 0;
  const Float numerator = mul_add(dot_x, beam.x, mul_add(dot_y, beam.y, is_perspective ? dot_forward : -eye_distance));
  // An edge-on plane is treated as a very steep entry plane. In perspective the threshold is a distance from the eye,
  // which a close-up needs to be tiny.
  const Float edge_on_threshold = (is_perspective ? 1e-10F : 1e-6F) * (abs(dot_x) + abs(dot_y));
  const Float exact_denominator = is_perspective ? eye_distance : dot_forward;
  const Float denominator =
      select(abs(exact_denominator) <= edge_on_threshold, -max(edge_on_threshold, 1e-25F), exact_denominator);
  const Float scale = -1.0F / denominator;
  return {dot_x * scale,
          dot_y * scale,
          numerator * scale,
          denominator,
          dot_x * camera.inverse_pixel_aspect,
          dot_y,
          dot_forward * camera.pixel_size};
}

/// Packs a face into 32 bits: 12 bits each for x and y of the octahedron-encoded view-space normal, flipped so that z
/// >= 0, and the 8-bit exponent of the depth bias. The depth bias takes a ray one tolerance beneath the face.
KERF_INLINE Uint pack_face(const CameraUniforms& camera, const ProjectedBrush& projected, const ScreenPlanes& planes,
                           Float x, Float y, Float z) {
  const Float l1_norm = abs(planes.normal_x) + abs(planes.normal_y) + abs(planes.normal_z);
  Float tolerance = dot(projected.tolerance, abs(x), abs(y), abs(z));
  if (projected.distance_to_eye > 0) {
    // An oversized brush uses the tolerance at the beam's hit, whose distance from the brush's origin is bounded by the
    // triangle inequality through the eye.
    // Near a face's horizon, the beam's center is much farther than the nearest ray of a block.
    const Float nearest_depth = planes.center - (abs(planes.slope_x) + abs(planes.slope_y)) * (0.5F * kBlockSize);
    const Float depth = camera.perspective != 0 ? min(planes.center, 0.25F * nearest_depth) : planes.center;
    const Float max_distance = abs(depth_to_distance(camera, depth)) + projected.distance_to_eye;
    tolerance = min(max_distance * l1_norm * (projected.tolerance_per_distance / camera.pixel_size), tolerance);
  }
  const Float depth_bias = min(1.5F * tolerance / abs(planes.denominator), camera.max_depth_bias);
  const Float scale = select(planes.normal_z < 0.0F, Float(-2047.0F), Float(2047.0F)) / max(l1_norm, 1e-30F);
  return to_int(mul_add(planes.normal_x, scale, 2048.0F)) << 20 |
         to_int(mul_add(planes.normal_y, scale, 2048.0F)) << 8 | float_to_bits(depth_bias) >> 23;
}

// clang-format off
KERF_INLINE Float unpack_depth_bias(Uint face) { return bits_to_float((face & Uint(255U)) << 23); }
/// The components of the packed normal, whose L1 norm is 2047.
KERF_INLINE Float unpack_normal_x(Uint face) { return to_float(face >> 20) - 2048.0F; }
KERF_INLINE Float unpack_normal_y(Uint face) { return to_float(face >> 8 & Uint(4095U)) - 2048.0F; }
KERF_INLINE Float unpack_normal_z(Uint face) {
  return 2047.0F - abs(unpack_normal_x(face)) - abs(unpack_normal_y(face));
}
// clang-format on

KERF_INLINE LaneVec3 unpack_normal(Uint face) {
  return {unpack_normal_x(face), unpack_normal_y(face), unpack_normal_z(face)};
}

/// Returns the view-space unit normal of `face`, oriented toward the ray through screen position (`x`, `y`).
KERF_INLINE LaneVec3 unpack_facing_normal(const CameraUniforms& camera, Uint face, Float x, Float y) {
  const LaneVec3 n = unpack_normal(face);
  const Float ray_dot_normal =
      mul_add(mul_add(n.x, x * camera.pixel_aspect, n.y * y), camera.pixel_size * camera.perspective, n.z);
  const Float scale = select(ray_dot_normal < 0.0F, Float(1.0F), Float(-1.0F)) / sqrt(dot(n, n));
  return {n.x * scale, n.y * scale, n.z * scale};
}

/// Whether the packed faces `a` and `b` have the same normal, within quantization error.
KERF_INLINE Mask are_parallel(Uint a, Uint b) {
  return abs(unpack_normal_x(a) - unpack_normal_x(b)) + abs(unpack_normal_y(a) - unpack_normal_y(b)) < 4.0F;
}

/// A linear function of the position within a beam.
struct LinearFunction {
  float slope_x, slope_y, center;

  KERF_INLINE Float evaluate(const SamplePositions& samples, int v) const {
    return mul_add(samples.x[v], slope_x, mul_add(samples.y[v], slope_y, center));
  }
  /// Returns the maximum deviation from the central value over a square of the given `half_size`.
  KERF_INLINE float get_half_range(float half_size) const {
    return (std::fabs(slope_x) + std::fabs(slope_y)) * half_size;
  }
  KERF_INLINE float get_half_range(const Beam& beam) const {
    return std::fabs(slope_x) * beam.half_width + std::fabs(slope_y) * beam.half_height;
  }
};

/// One linear function in each lane, with indexed access.
class LinearFunctionLanes {
 public:
  KERF_INLINE LinearFunctionLanes(Float slope_x, Float slope_y, Float center)
      : x_(slope_x), y_(slope_y), center_(center) {}
  KERF_INLINE LinearFunction operator[](int lane) const { return {x_[lane], y_[lane], center_[lane]}; }

 private:
  FloatLaneArray x_, y_, center_;
};

}  // namespace kerf::KERF_TARGET
