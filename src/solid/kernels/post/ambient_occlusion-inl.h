// Screen-space ambient occlusion: darkens each pixel by the elevation of nearby surfaces above its tangent plane.

namespace kerf::KERF_TARGET {

/// The taps for each output pixel, which are divided among its samples.
inline constexpr int kOcclusionTapCount = 36;
/// An elevation up to this sine causes no occlusion, so that the facets of a curved surface do not occlude each other.
inline constexpr float kMinElevationSine = 0.08F;
/// The distance at which occlusion falls to 0, in radii of the sampling disk. It prevents halos around foreground
/// objects.
inline constexpr float kOcclusionFalloffRadii = 2.5F;
inline constexpr float kOcclusionStrength = 3.5F;
/// Consecutive taps differ by the golden angle.
inline constexpr float kGoldenAngleCosine = -0.73736888F;
inline constexpr float kGoldenAngleSine = 0.67549029F;

/// A unit vector on the screen.
struct Direction2 {
  Float x, y;

  KERF_INLINE void rotate(const Direction2& rotation) {
    *this = {x * rotation.x - y * rotation.y, mul_add(x, rotation.y, y * rotation.x)};
  }
};

/// Stores the directions of the first 64 multiples of the golden angle in `workspace`, for `load_golden_direction`.
KERF_INLINE void store_golden_directions(Workspace& workspace) {
  KERF_EACH_VECTOR(v) {
    Direction2 direction{1.0F, 0.0F};
    for (int multiple = 1; multiple < kPacketWidth; ++multiple) {
      const Mask is_rotating = to_float(get_packet_lane_index(v)) >= static_cast<float>(multiple);
      direction.rotate({select(is_rotating, Float(kGoldenAngleCosine), Float(1.0F)),
                        select(is_rotating, Float(kGoldenAngleSine), Float(0.0F))});
    }
    store(workspace.lane_words[0] + v * kLaneCount, float_to_bits(direction.x));
    store(workspace.lane_words[1] + v * kLaneCount, float_to_bits(direction.y));
  }
  sync_subgroup();
}

KERF_INLINE Direction2 load_golden_direction(const Workspace& workspace, Float multiple) {
  return {bits_to_float(gather(workspace.lane_words[0], to_int(multiple))),
          bits_to_float(gather(workspace.lane_words[1], to_int(multiple)))};
}

/// Returns the mean sine of the elevation of the surfaces around `center`. A pixel's taps lie on a spiral, and its
/// sample s of n takes taps s, s + n, and so on.
KERF_INLINE Float compute_occlusion(const AmbientOcclusionJob& job, const Workspace& workspace,
                                    const GBufferSamples& center, Uint face) {
  const CameraUniforms& camera = job.frame.camera;
  const auto grid_size = static_cast<float>(job.grid_size);
  const int sample_count = job.grid_size * job.grid_size;
  const int tap_count = (kOcclusionTapCount + sample_count - 1) / sample_count;
  const float spacing = job.radius / static_cast<float>(tap_count * sample_count);
  const float inverse_falloff_distance = 1 / (kOcclusionFalloffRadii * job.radius);
  const PixelPositions pixel{floor((center.positions.column + 0.5F) * (1 / grid_size)),
                             floor((center.positions.row + 0.5F) * (1 / grid_size))};
  const Float sample = mul_add(center.positions.row - pixel.row * grid_size, grid_size,
                               center.positions.column - pixel.column * grid_size);
  // Adjacent pixels rotate their spirals differently, which replaces banding with fine noise.
  const Uint dither = to_int(mul_add(pixel.row, 3.0F, pixel.column * 8.0F)) & Uint(31U);
  Direction2 direction = load_golden_direction(workspace, sample + to_float(dither));
  const Direction2 rotation = load_golden_direction(workspace, static_cast<float>(sample_count));

  const LaneVec3 normal = center.get_normal(camera, face);
  const ViewSpaceMetric metric(job, center);
  Float sum = 0.0F;
  for (int tap = 0; tap < tap_count; ++tap, direction.rotate(rotation)) {
    const Float radius = mul_add(sample + static_cast<float>(tap * sample_count), spacing, grid_size);
    const auto to_pixel_offset = [&](Float component) { return floor(mul_add(component, radius, 0.5F)); };
    const GBufferSamples other = GBufferSamples::from_positions(
        job.targets,
        center.positions.offset_clamped(camera, to_pixel_offset(direction.x), to_pixel_offset(direction.y)));
    const LaneVec3 displacement = metric.get_displacement(other);
    const Float length = sqrt(max(dot(displacement, displacement), 1.0F));
    const Float elevation = max(dot(normal, displacement) / length - kMinElevationSine, 0.0F);
    sum = sum + select(other.is_hit(), elevation * max(1.0F - length * inverse_falloff_distance, 0.0F), Float(0.0F));
  }
  return sum * (1 / static_cast<float>(tap_count));
}

KERF_FUNCTION void run(const AmbientOcclusionJob& job, const Workgroup& workgroup, Workspace& workspace) {
  const RenderTargets& targets = job.targets;
  store_golden_directions(workspace);
  for_each_gbuffer_block(job, workgroup, [&](const BlockImages& images, TileOrigin origin) KERF_INLINE_LAMBDA {
    if (is_region_empty(job.frame.tree, origin, kBlockSize, 0)) return;
    for (int v = 0; v < kPacketVectorCount; ++v) {
      const GBufferSamples center{PixelPositions::from_block(origin, v), images.read_vector(targets.depth, v)};
      if (!any(center.is_hit())) continue;
      const Float occlusion = compute_occlusion(job, workspace, center, images.read_vector(targets.face, v));
      const Uint color = images.read_vector(targets.color, v);
      store_rows(targets.color + images.first_pixel, targets.stride, v,
                 select(center.is_hit(),
                        apply_lighting(color, {1.0F / mul_add(occlusion, kOcclusionStrength, 1.0F), 0.0F}), color));
    }
  });
}

}  // namespace kerf::KERF_TARGET
