// G-buffer access for the post-processing kernels.

namespace kerf::KERF_TARGET {

/// Calls `body(images, origin)` for each block of the work items that this worker fetches, unless the frame has
/// overflowed.
template <class Body>
KERF_INLINE void for_each_gbuffer_block(const BlockJob& job, const Workgroup& workgroup, Body body) {
  if (job.frame.tree.counters->has_overflowed != 0) return;
  for_each_strip(job, workgroup, [&](const PixelRect& strip) KERF_INLINE_LAMBDA {
    for_each_block(strip,
                   [&](TileOrigin origin) KERF_INLINE_LAMBDA { body(BlockImages(job.targets, origin), origin); });
  });
}

/// Whether one empty texel covers the square of `region_size` pixels at `origin`, and `margin` pixels around it.
KERF_INLINE bool is_region_empty(const Quadtree& tree, TileOrigin origin, int region_size, int margin) {
  int tile_size = 0;
  if (find_texel(tree, origin.x, origin.y, tile_size).factor_count != 0) return false;
  const int x = origin.x & (tile_size - 1);
  const int y = origin.y & (tile_size - 1);
  return std::min(x, y) >= margin && std::max(x, y) + region_size + margin <= tile_size;
}

/// A pixel position in each lane.
struct PixelPositions {
  Float column, row;

  KERF_INLINE static PixelPositions from_block(TileOrigin origin, int v) {
    return {to_float(get_packet_lane_index(v) & Uint(7U)) + static_cast<float>(origin.x),
            to_float(get_packet_lane_index(v) >> 3) + static_cast<float>(origin.y)};
  }

  /// Clamps the result to the image.
  KERF_INLINE PixelPositions offset_clamped(const CameraUniforms& camera, Float dx, Float dy) const {
    return {clamp(column + dx, 0.0F, static_cast<float>(camera.width - 1)),
            clamp(row + dy, 0.0F, static_cast<float>(camera.height - 1))};
  }

  KERF_INLINE Uint get_index(int stride) const {
    return to_int(row) * Uint(static_cast<std::uint32_t>(stride)) + to_int(column);
  }
  KERF_INLINE Float get_screen_x(const CameraUniforms& camera) const { return column + (0.5F - camera.center_x); }
  KERF_INLINE Float get_screen_y(const CameraUniforms& camera) const { return row + (0.5F - camera.center_y); }
};

/// Returns the depth image as integers, the only type that `gather` loads.
KERF_INLINE const std::uint32_t* get_depth_bits(const RenderTargets& targets) {
  return reinterpret_cast<const std::uint32_t*>(targets.depth);
}

/// Pixel positions and their distances in the depth image.
struct GBufferSamples {
  PixelPositions positions;
  Float distance;

  KERF_INLINE static GBufferSamples from_positions(const RenderTargets& targets, const PixelPositions& positions) {
    return {positions, gather_float(targets.depth, positions.get_index(targets.stride))};
  }

  KERF_INLINE Mask is_hit() const { return distance < INFINITY; }

  KERF_INLINE LaneVec3 get_normal(const CameraUniforms& camera, Uint face) const {
    return unpack_facing_normal(camera, face, positions.get_screen_x(camera), positions.get_screen_y(camera));
  }
};

/// Computes view-space displacements from the `reference` hits, in units of the height of a pixel at those hits.
class ViewSpaceMetric {
 public:
  KERF_INLINE ViewSpaceMetric(const BlockJob& job, const GBufferSamples& reference)
      : camera_(job.frame.camera),
        reference_(reference),
        pixels_per_unit_(1.0F / (camera_.pixel_size *
                                 (camera_.perspective != 0 ? reference.distance : Float(job.targets.depth_scale)))) {}

  KERF_INLINE Float get_depth_difference(Float distance) const {
    return (distance - reference_.distance) * pixels_per_unit_;
  }

  KERF_INLINE LaneVec3 get_displacement(const GBufferSamples& other) const {
    const Float depth_difference = get_depth_difference(other.distance);
    const Float perspective_scale = depth_difference * (camera_.pixel_size * camera_.perspective);
    return {mul_add(other.positions.get_screen_x(camera_), perspective_scale,
                    other.positions.column - reference_.positions.column) *
                camera_.pixel_aspect,
            mul_add(other.positions.get_screen_y(camera_), perspective_scale,
                    other.positions.row - reference_.positions.row),
            depth_difference};
  }

 private:
  const CameraUniforms& camera_;
  GBufferSamples reference_;
  Float pixels_per_unit_;
};

}  // namespace kerf::KERF_TARGET
