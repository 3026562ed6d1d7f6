// The first antialiasing kernel: selects the pixels whose center differs from that of a neighbor. An edge that crosses
// a pixel separates its center from the center of at least one of its four neighbors.

namespace kerf::KERF_TARGET {

/// Whether a byte of `distances` is at least `contrast`, which is even.
KERF_INLINE Mask has_contrast(Uint distances, std::uint32_t contrast) {
  constexpr std::uint32_t kOnes = 0x01010101U;
  const Uint biased_halves = (distances >> 1 & Uint(127 * kOnes)) + Uint((128 - contrast / 2) * kOnes);
  return !equal(biased_halves & Uint(128 * kOnes), Uint(0U));
}

/// Whether each pixel of a block has the color and the brush of its four neighbors, as it does within a large face.
KERF_INLINE bool is_block_uniform(const BlockImages& images) {
  const auto find_differences = [&](const std::uint32_t* image) KERF_INLINE_LAMBDA {
    const Uint first = image[images.first_pixel];
    Uint differences = 0U;
    KERF_EACH_VECTOR(v) {
      const auto compare_at_offset = [&](std::ptrdiff_t offset) KERF_INLINE_LAMBDA {
        differences = differences | (images.read_vector(image + offset, v) ^ first);
      };
      compare_at_offset(-1);
      compare_at_offset(1);
      if (v * kLaneCount < kBlockSize) compare_at_offset(-images.targets.stride);
      if ((v + 1) * kLaneCount > kPacketWidth - kBlockSize) compare_at_offset(images.targets.stride);
    }
    return differences;
  };
  return !any(!equal(find_differences(images.targets.color) | find_differences(images.targets.brush), Uint(0U)));
}

/// Sets `block.edge_masks`, and selects the pixels that differ from a neighbor in color or in brush. The second test
/// finds a thin rim between two faces of equal color.
KERF_INLINE void detect_edges(const DetectEdgesJob& job, TileOrigin origin, BlockInfo& block) {
  const CameraUniforms& camera = job.frame.camera;
  const RenderTargets& targets = job.targets;
  const BlockImages images(targets, origin);
  constexpr int kPrefetchDistance = 3 * kBlockSize;
  images.prefetch_rows(targets.color + kPrefetchDistance);
  images.prefetch_rows(targets.brush + kPrefetchDistance);
  const auto make_column_mask = [](int count) { return make_prefix_ballot(std::min(count, 8)) * 0x0101010101010101U; };
  const auto make_row_mask = [](int count) { return make_prefix_ballot(std::min(count, 8) * kBlockSize); };
  // A pixel at the border of the image has no neighbor to reveal an edge in its outer half.
  const Ballot interior_mask = ~make_column_mask(1 - origin.x) & make_column_mask(camera.width - 1 - origin.x) &
                               ~make_row_mask(1 - origin.y) & make_row_mask(camera.height - 1 - origin.y);
  if (interior_mask == kFullBallot && is_block_uniform(images)) return;

  const std::uint32_t contrast = targets.contrast_threshold;
  BlockInfo result{block.traced_mask, 0, {~interior_mask, ~interior_mask, ~interior_mask, ~interior_mask}};
  Ballot brush_edge_mask = 0, thin_line_mask = 0;
  KERF_EACH_VECTOR(v) {
    const Uint color = images.read_vector(targets.color, v);
    const Uint brush = images.read_vector(targets.brush, v);
    const auto compare_with_neighbor = [&](int side, std::ptrdiff_t offset) KERF_INLINE_LAMBDA {
      const Uint neighbor = images.read_vector(targets.color + offset, v);
      result.edge_masks[side] |= vector_to_ballot(v, has_contrast(byte_distance(color, neighbor), contrast));
      return equal(brush, images.read_vector(targets.brush + offset, v)) | equal(neighbor, Uint(targets.background));
    };
    brush_edge_mask |=
        vector_to_ballot(v, !(compare_with_neighbor(0, -1) & compare_with_neighbor(1, 1) &
                              compare_with_neighbor(2, -targets.stride) & compare_with_neighbor(3, targets.stride)));
  }
  for (int side = 0; side < 4; side += 2) {
    const std::ptrdiff_t step = side == 0 ? 1 : targets.stride;
    const Ballot peak_mask = result.edge_masks[side] & result.edge_masks[side + 1] & interior_mask;
    for_each_active_vector(peak_mask, [&](int v) {
      thin_line_mask |= peak_mask & vector_to_ballot(v, equal(images.read_vector(targets.color - step, v),
                                                              images.read_vector(targets.color + step, v)));
    });
  }
  const Ballot image_mask = make_column_mask(camera.width - origin.x) & make_row_mask(camera.height - origin.y);
  result.resample_mask =
      (block.resample_mask | result.get_edge_mask() | brush_edge_mask) & image_mask & block.traced_mask;
  for (Ballot& edge_mask : result.edge_masks) edge_mask &= ~thin_line_mask;
  store_uniform(block, result);
}

KERF_FUNCTION void run(const DetectEdgesJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  if (job.frame.tree.counters->has_overflowed != 0) return;
  const auto process_block = [&](TileOrigin origin) KERF_INLINE_LAMBDA {
    BlockInfo& block = job.targets.blocks[get_block_index(job.targets, origin)];
    prefetch_next_patch(block);
    if (block.traced_mask != 0) detect_edges(job, origin, block);
  };
  for_each_queued_strip<1>(job, workgroup, [&](const PixelRect& strip, int /*part*/) {
    for_each_nonempty_patch(job, strip, [&](const PixelRect& patch) { for_each_block(patch, process_block); });
  });
}

}  // namespace kerf::KERF_TARGET
