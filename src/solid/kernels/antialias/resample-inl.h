// The second antialiasing kernel: traces extra samples in the selected pixels, and averages them.

namespace kerf::KERF_TARGET {

/// A pixel is refined if a sample differs from its center by at least this much in a color channel.
inline constexpr std::uint32_t kRefinementContrast = 24;

/// A 1 in each of the four 16-bit fields that hold the channels of a color.
inline constexpr std::uint64_t kChannelOnes = 0x0001000100010001U;

KERF_INLINE std::uint64_t widen_channels(std::uint64_t color) {
  return (color | color << 24) & 255 * kChannelOnes;
}

/// Returns the color whose channels are the fields of `sums` divided by `count`.
KERF_INLINE std::uint32_t average_channels(std::uint64_t sums, std::uint32_t count) {
  const std::uint32_t reciprocal = (0x10000 + count - 1) / count;
  sums += count / 2 * kChannelOnes;
  const std::uint64_t low = (sums & 0x0000ffff0000ffffU) * reciprocal >> 16 & 0x000000ff000000ffU;
  const std::uint64_t high = (sums >> 16 & 0x0000ffff0000ffffU) * reciprocal & 0x00ff000000ff0000U;
  return static_cast<std::uint32_t>((low | high) | (low | high) >> 24);
}

/// A GPU frame ends with its slowest block, so two warps share a block with more than `kMaxUnsplitPixelCount` pixels to
/// resample. The halves of a block are independent on every device, so that the image is the same.
inline constexpr int kResamplePartCount = kSubgroupThreadCount > 1 ? 2 : 1;
inline constexpr int kMaxUnsplitPixelCount = 24;

/// Returns the pixels of `resample_mask` that work item `part` of their block resamples.
KERF_INLINE Ballot get_part_pixels(Ballot resample_mask, int part) {
  const bool is_split = kResamplePartCount > 1 && count_bits(resample_mask) > kMaxUnsplitPixelCount;
  const Ballot first_part_mask = is_split ? make_pixel_mask(0, 0, 7, 3) : kFullBallot;
  return resample_mask & (part == 0 ? first_part_mask : ~first_part_mask);
}

/// Adds the eight neighbors of each pixel, within its half of the block.
KERF_INLINE Ballot dilate_pixel_mask(Ballot pixel_mask) {
  const Ballot crossing_mask = make_pixel_mask(0, 3, 7, 3);
  pixel_mask |= (pixel_mask & ~crossing_mask) << kBlockSize | (pixel_mask >> kBlockSize & ~crossing_mask);
  return pixel_mask | (pixel_mask << 1 & make_pixel_mask(1, 0, 7, 7)) | (pixel_mask >> 1 & make_pixel_mask(0, 0, 6, 7));
}

/// Writes the color of each ray to `ResampleScratch::colors`.
KERF_INLINE void trace_samples(const TraceContext& context, std::uint32_t background, TileOrigin origin,
                               const RayPacket& rays) {
  std::uint32_t* sample_colors = context.workspace.resampling.colors;
  // One sample that passes through a seam is not worth the further traces of `find_nearest_hits`.
  const auto find_hits = [&](int factor_count, Ballot lane_mask, Hits& hits) KERF_INLINE_LAMBDA {
    SkippedFaces skipped;
    trace_products(context, factor_count, rays, lane_mask, hits, skipped);
  };
  const auto store_colors = [&](int factor_count, Ballot lane_mask, const Hits& hits) KERF_INLINE_LAMBDA {
    Uint colors[kPacketVectorCount];
    shade_hits(context, factor_count, rays, hits, background, colors);
    KERF_EACH_USED_VECTOR(v, rays) {
      std::uint32_t* destination = sample_colors + v * kLaneCount;
      store(destination, select(ballot_to_mask(v, lane_mask), colors[v], load(destination)));
    }
  };
  trace_block(context, origin, rays, find_hits, store_colors);
  sync_subgroup();
}

/// The pixels in which a sample differs from the center at all, and by `kRefinementContrast`.
struct SampleDifferences {
  Ballot changed_mask = 0, contrast_mask = 0;
};

/// Adds the traced samples of `rays` to the sums of their pixels. In each changed pixel, replaces the pending
/// samples with those that refine them.
KERF_INLINE void accumulate_samples(const BlockImages& images, const RayPacket& rays, ResampleScratch& scratch,
                                    SampleDifferences& differences) {
  const std::uint32_t* centers = images.targets.color + images.first_pixel;
  Ballot changed_lanes = 0, contrast_lanes = 0;
  KERF_EACH_USED_VECTOR(v, rays) {
    const Uint x = unpack_sample_coordinate(scratch, v, 0) >> SamplePattern::kFractionBits;
    const Uint y = unpack_sample_coordinate(scratch, v, 1) >> SamplePattern::kFractionBits;
    const Uint center = gather(centers, y * Uint(static_cast<std::uint32_t>(images.targets.stride)) + x);
    const Uint distances = byte_distance(load(scratch.colors + v * kLaneCount), center);
    changed_lanes |= vector_to_ballot(v, !equal(distances, Uint(0U)));
    contrast_lanes |= vector_to_ballot(v, has_contrast(distances, kRefinementContrast));
  }
  const Ballot changed_mask =
      ballot_if(rays.pixel_mask, [&](int pixel) { return (changed_lanes & scratch.lanes[pixel].get_mask()) != 0; });
  differences.changed_mask |= changed_mask;
  differences.contrast_mask |= ballot_if(changed_mask, [&](int pixel) KERF_INLINE_LAMBDA {
    const Ballot pixel_lanes = scratch.lanes[pixel].get_mask();
    const std::uint64_t center = widen_channels(images.targets.color[images.get_pixel_index(pixel)]);
    std::uint32_t sample_bits = 0;
    for (Ballot lanes = changed_lanes & pixel_lanes; lanes != 0; lanes &= lanes - 1) {
      const int lane = find_lowest_bit(lanes);
      scratch.difference_sums[pixel] += widen_channels(scratch.colors[lane]) - center;
      sample_bits |= scratch.samples[lane];
    }
    scratch.pending_samples[pixel] = static_cast<std::uint16_t>(sample_bits >> SamplePattern::kRefiningSampleShift);
    return (contrast_lanes & pixel_lanes) != 0;
  });
}

/// Returns the samples of the first stage that an edge through `pixel` may separate from its center.
KERF_INLINE std::uint32_t get_first_stage_samples(const SamplePattern& pattern, const BlockInfo& block, int pixel) {
  std::uint32_t samples = 0;
  KERF_UNROLL
  for (int side = 0; side < 4; ++side) samples |= (block.edge_masks[side] >> pixel & 1) * pattern.side_samples[side];
  return samples != 0 ? samples : (1U << pattern.first_stage_count) - 1;
}

/// A sample that is not traced counts as the pixel's center.
KERF_INLINE void resample_block(const ResampleJob& job, const TraceContext& context, TileOrigin origin, int part) {
  const SamplePattern& pattern = job.pattern;
  const BlockInfo& block = job.targets.blocks[get_block_index(job.targets, origin)];
  prefetch_next_patch(block);
  const Ballot pixel_mask = get_part_pixels(block.resample_mask, part);
  if (pixel_mask == 0) return;
  const BlockImages images(job.targets, origin);
  images.prefetch_rows(job.targets.color);
  ResampleScratch& scratch = context.workspace.resampling;
  sync_subgroup();
  for_each_bit(pixel_mask, [&](int /*rank*/, int pixel) {
    scratch.difference_sums[pixel] = 0;
    scratch.pending_samples[pixel] = static_cast<std::uint16_t>(get_first_stage_samples(pattern, block, pixel));
  });

  SampleDifferences differences;
  Ballot refined_mask = 0;
  for (Ballot remaining_mask = pixel_mask; remaining_mask != 0; remaining_mask = refined_mask) {
    while (remaining_mask != 0) {
      const RayPacket rays = make_resampling_rays(job.frame.camera, pattern, origin, remaining_mask, scratch);
      trace_samples(context, job.targets.background, origin, rays);
      accumulate_samples(images, rays, scratch, differences);
      remaining_mask ^= rays.pixel_mask;
    }
    if (refined_mask != 0 || pattern.first_stage_count == pattern.sample_count) break;
    refined_mask = differences.contrast_mask;
    // Contrast that no edge explains means detail thinner than a pixel, which the first stage may have missed in
    // adjacent pixels. Refining only where it was hit would leave a wire dotted.
    const Ballot detail_mask = dilate_pixel_mask(refined_mask & ~block.get_edge_mask()) & pixel_mask;
    refined_mask |= detail_mask;
    sync_subgroup();
    for_each_bit(detail_mask, [&](int /*rank*/, int pixel) {
      scratch.pending_samples[pixel] = static_cast<std::uint16_t>(((1U << pattern.sample_count) - 1) ^
                                                                  get_first_stage_samples(pattern, block, pixel));
    });
  }

  sync_subgroup();
  const auto write_means = [&](Ballot written_mask, std::uint32_t sample_count) KERF_INLINE_LAMBDA {
    for_each_bit(written_mask, [&](int /*rank*/, int pixel) {
      std::uint32_t& color = job.targets.color[images.get_pixel_index(pixel)];
      color = average_channels(widen_channels(color) * sample_count + scratch.difference_sums[pixel], sample_count);
    });
  };
  write_means(differences.changed_mask & ~refined_mask, 1 + pattern.first_stage_count);
  write_means(differences.changed_mask & refined_mask, 1 + pattern.sample_count);
}

KERF_FUNCTION void run(const ResampleJob& job, const Workgroup& workgroup, Workspace& workspace) {
  const auto process_block = [&](const TraceContext& context, TileOrigin origin, int part)
                                 KERF_INLINE_LAMBDA { resample_block(job, context, origin, part); };
  const auto skip_strip = [](const PixelRect&) {};
  if constexpr (kHasPlainKernels) {
    if (is_plain_frame(job))
      return for_each_traced_block<true, kResamplePartCount>(job, workgroup, workspace, skip_strip, process_block);
  }
  for_each_traced_block<false, kResamplePartCount>(job, workgroup, workspace, skip_strip, process_block);
}

}  // namespace kerf::KERF_TARGET
