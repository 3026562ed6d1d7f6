// Draws feature lines at silhouettes, creases and depth discontinuities. Brush ids are not used, so a flush joint has
// no line. A wireframe adds lines between facets and between leaves.

namespace kerf::KERF_TARGET {

/// cos(28°): a prism with 12 sides has crease lines, and one with more sides has none.
inline constexpr float kCreaseCosine = 0.883F;
/// The smallest depth discontinuity that gets a line, in line widths.
inline constexpr float kMinDepthStep = 0.3F;
/// A bound on the quantization error of a packed normal.
inline constexpr float kNormalErrorRadians = 3e-3F;
inline constexpr std::uint32_t kLineColor = 0xff201a18U;

/// Whether a line passes between two hits.
KERF_INLINE Mask is_line_between(const LaneVec3& normal, const LaneVec3& other_normal, const LaneVec3& displacement,
                                 int line_width) {
  // On a continuous surface, the displacement between two points is below one tangent plane and above the other.
  const Float heights[2] = {dot(normal, displacement), dot(other_normal, displacement)};
  const Float min_step =
      mul_add(abs(displacement.z), kNormalErrorRadians, kMinDepthStep * static_cast<float>(line_width));
  const Mask is_discontinuous = (min(heights[0], heights[1]) > min_step) | (max(heights[0], heights[1]) < -min_step);
  return is_discontinuous | (dot(normal, other_normal) < kCreaseCosine);
}

/// Returns the signed distance to the neighbor on `side`: 0 and 1 are forward along x and y, and 2 and 3 backward. A
/// line's width is divided between the two sides of the feature.
KERF_INLINE int get_line_half_width(const FeatureLinesJob& job, int side) {
  return side < 2 ? (job.line_width + 1) / 2 : -(job.line_width / 2);
}

/// Returns the lanes of vector `v` of a block that are next to another leaf, or to another facet of a flat surface.
KERF_CPU_NOINLINE Mask detect_facet_lines(const FeatureLinesJob& job, TileOrigin origin, int v) {
  const RenderTargets& targets = job.targets;
  const PixelPositions center = PixelPositions::from_block(origin, v);
  const auto get_neighbor_index = [&](int axis, int offset) {
    return center
        .offset_clamped(job.frame.camera, static_cast<float>(axis == 0 ? offset : 0),
                        static_cast<float>(axis == 1 ? offset : 0))
        .get_index(targets.stride);
  };
  const Uint face = gather(targets.face, get_neighbor_index(0, 0));
  const Uint leaf_id = gather(targets.leaf_id, get_neighbor_index(0, 0));
  Mask is_line = bits_to_mask(0);
  for (int side = 0; side < 4; ++side) {
    const Uint index = get_neighbor_index(side % 2, get_line_half_width(job, side));
    // The normal of an exact quadric differs on both sides.
    const Mask is_flat = equal(face >> 8, gather(targets.face, get_neighbor_index(side % 2, side < 2 ? -1 : 1)) >> 8);
    is_line = is_line | (!equal(leaf_id, gather(targets.leaf_id, index))) |
              (is_flat & !are_parallel(face, gather(targets.face, index)));
  }
  return is_line & !equal(leaf_id, Uint(kNoBrush));
}

/// Returns the lanes of vector `v` of a block that a line covers. Neighbors may lie outside the image only if
/// `is_at_image_border`.
KERF_INLINE Mask detect_feature_lines(const FeatureLinesJob& job, const BlockImages& images, TileOrigin origin,
                                      bool is_at_image_border, int v) {
  const CameraUniforms& camera = job.frame.camera;
  const RenderTargets& targets = job.targets;
  const auto get_neighbor_offset = [&](int side, int axis) {
    return side % 2 != axis ? 0 : get_line_half_width(job, side);
  };
  const GBufferSamples center{PixelPositions::from_block(origin, v), images.read_vector(targets.depth, v)};
  const auto get_neighbor_positions = [&](int side) KERF_INLINE_LAMBDA {
    return center.positions.offset_clamped(camera, static_cast<float>(get_neighbor_offset(side, 0)),
                                           static_cast<float>(get_neighbor_offset(side, 1)));
  };
  const auto load_neighbor = [&](const std::uint32_t* image, int side) KERF_INLINE_LAMBDA {
    if (is_at_image_border) return gather(image, get_neighbor_positions(side).get_index(targets.stride));
    return images.read_vector(
        image + std::ptrdiff_t{get_neighbor_offset(side, 1)} * targets.stride + get_neighbor_offset(side, 0), v);
  };

  Float distances[4];
  Mask is_line = bits_to_mask(0);
  KERF_UNROLL
  for (int side = 0; side < 4; ++side) {
    distances[side] = bits_to_float(load_neighbor(get_depth_bits(targets), side));
    is_line = is_line | ((min(center.distance, distances[side]) < INFINITY) &
                         equal(max(center.distance, distances[side]), Float(INFINITY)));
  }
  if (!any(center.is_hit())) return is_line;

  const Uint face = images.read_vector(targets.face, v);
  const ViewSpaceMetric metric(job, center);
  // Most pixels are in the interior of a face, where depth is linear. That test needs no normals.
  Mask is_nonplanar = bits_to_mask(job.line_width > 1 ? 0 : kFullBallot);
  KERF_UNROLL
  for (int axis = 0; axis < 2; ++axis) {
    const Float second_difference =
        metric.get_depth_difference(distances[axis]) * static_cast<float>(get_neighbor_offset(axis + 2, axis)) -
        metric.get_depth_difference(distances[axis + 2]) * static_cast<float>(get_neighbor_offset(axis, axis));
    is_nonplanar =
        is_nonplanar | !((abs(second_difference) < kMinDepthStep) & equal(face, load_neighbor(targets.face, axis)) &
                         equal(face, load_neighbor(targets.face, axis + 2)));
  }
  if (!any(is_nonplanar & center.is_hit() & !is_line)) return is_line;

  const LaneVec3 normal = center.get_normal(camera, face);
  KERF_UNROLL
  for (int side = 0; side < 4; ++side) {
    const GBufferSamples other{get_neighbor_positions(side), distances[side]};
    const Uint other_face = load_neighbor(targets.face, side);
    const LaneVec3 other_normal = any(!equal(face, other_face)) ? other.get_normal(camera, other_face) : normal;
    is_line = is_line | (is_nonplanar & center.is_hit() &
                         is_line_between(normal, other_normal, metric.get_displacement(other), job.line_width));
  }
  return is_line;
}

KERF_FUNCTION void run(const FeatureLinesJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  const CameraUniforms& camera = job.frame.camera;
  for_each_gbuffer_block(job, workgroup, [&](const BlockImages& images, TileOrigin origin) KERF_INLINE_LAMBDA {
    if (is_region_empty(job.frame.tree, origin, kBlockSize, job.line_width)) return;
    const bool is_at_image_border = std::min(origin.x, origin.y) < job.line_width ||
                                    origin.x + kBlockSize + job.line_width > camera.width ||
                                    origin.y + kBlockSize + job.line_width > camera.height;
    Ballot line_mask = 0;
    for (int v = 0; v < kPacketVectorCount; ++v) {
      line_mask |= vector_to_ballot(v, detect_feature_lines(job, images, origin, is_at_image_border, v));
      if (job.draws_facets) line_mask |= vector_to_ballot(v, detect_facet_lines(job, origin, v));
    }
    if (line_mask != 0) images.write_pixels(job.targets.color, line_mask, [](int) { return Uint(kLineColor); });
  });
}

}  // namespace kerf::KERF_TARGET
