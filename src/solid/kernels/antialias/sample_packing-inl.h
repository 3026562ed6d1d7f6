// Packs the extra samples of a block's pixels into ray packets. Each pixel has its own set of samples.

namespace kerf::KERF_TARGET {

/// Writes the pending samples of `pixel` to consecutive lanes from `lane`.
KERF_INLINE void store_pending_samples(const SamplePattern& pattern, int pixel, std::uint32_t lane,
                                       ResampleScratch& scratch) {
  const std::uint32_t corner = SamplePattern::pack_position(pixel % kBlockSize << SamplePattern::kFractionBits,
                                                            pixel / kBlockSize << SamplePattern::kFractionBits);
  // Four samples at a time, with the excess written to a spare slot, avoid a mispredicted branch for most pixels.
  for (std::uint32_t samples = scratch.pending_samples[pixel]; samples != 0;) {
    KERF_UNROLL
    for (int i = 0; i < 4; ++i, ++lane, samples &= samples - 1) {
      scratch.samples[samples != 0 ? lane : kPacketWidth + get_thread_index()] =
          corner + pattern.samples[find_lowest_bit(samples | 1U << (kMaxSampleCount - 1))];
    }
  }
}

/// Assigns lanes to the pending samples of the first pixels of `remaining_mask`, and returns the pixels that fit.
KERF_INLINE Ballot assign_lanes(const SamplePattern& pattern, Ballot remaining_mask, ResampleScratch& scratch) {
  Ballot assigned_mask = 0;
  sync_subgroup();
  for (std::uint32_t lane_count = 0; remaining_mask != 0 && lane_count < kPacketWidth;) {
    const int first_pixel = find_lowest_bit(remaining_mask), pixel = first_pixel + get_thread_index();
    const bool is_remaining = (remaining_mask >> first_pixel >> get_thread_index() & 1) != 0;
    const std::uint32_t sample_count = is_remaining ? count_bits(scratch.pending_samples[pixel]) : 0;
    std::uint32_t total = 0;
    const std::uint32_t lane = lane_count + subgroup_exclusive_sum(sample_count, total);
    if (is_remaining && lane + sample_count <= kPacketWidth) {
      assigned_mask |= Ballot{1} << pixel;
      scratch.lanes[pixel] = {static_cast<std::uint8_t>(lane), static_cast<std::uint8_t>(lane + sample_count)};
      store_pending_samples(pattern, pixel, lane, scratch);
    }
    lane_count += total;
    remaining_mask &= ~(make_prefix_ballot(kSubgroupThreadCount) << first_pixel);
  }
  sync_subgroup();
  return subgroup_or(assigned_mask);
}

/// Returns the fixed-point x or y coordinates of the samples in vector `v` of `scratch`.
KERF_INLINE Uint unpack_sample_coordinate(const ResampleScratch& scratch, int v, int axis) {
  return load(scratch.samples + v * kLaneCount) >> axis * SamplePattern::kCoordinateBits &
         Uint((1U << SamplePattern::kCoordinateBits) - 1);
}

/// Returns the rays of the first pixels of `remaining_mask`, in the smallest beam that contains them.
KERF_INLINE RayPacket make_resampling_rays(const CameraUniforms& camera, const SamplePattern& pattern,
                                           TileOrigin origin, Ballot remaining_mask, ResampleScratch& scratch) {
  RayPacket rays;
  rays.pixel_mask = assign_lanes(pattern, remaining_mask, scratch);
  rays.pixel_lanes = scratch.lanes;
  rays.lane_count = scratch.lanes[find_highest_bit(rays.pixel_mask)].end;
  rays.max_sample_offset = 0.5F;

  Ballot columns = rays.pixel_mask;
  for (int shift = 32; shift >= 8; shift /= 2) columns |= columns >> shift;
  const int left = find_lowest_bit(columns & 255), right = find_highest_bit(columns & 255);
  const int top = find_lowest_bit(rays.pixel_mask) / kBlockSize;
  const int bottom = find_highest_bit(rays.pixel_mask) / kBlockSize;
  rays.beam = make_beam(camera, origin.x + left, origin.y + top, right + 1 - left, bottom + 1 - top);
  rays.beam_offset_x = 0.5F * static_cast<float>(left + right) + kFirstPixelOffset;
  rays.beam_offset_y = 0.5F * static_cast<float>(top + bottom) + kFirstPixelOffset;

  KERF_EACH_VECTOR(v) {
    const auto get_position = [&](int axis, float offset) {
      const Float position = mul_add(to_float(unpack_sample_coordinate(scratch, v, axis)),
                                     1.0F / (1 << SamplePattern::kFractionBits), offset - 0.5F * kBlockSize);
      return select(ballot_to_mask(v, make_prefix_ballot(rays.lane_count)), position, Float(0.0F));
    };
    rays.samples.x[v] = get_position(0, camera.sample_offset_x - rays.beam_offset_x);
    rays.samples.y[v] = get_position(1, camera.sample_offset_y - rays.beam_offset_y);
  }
  return rays;
}

}  // namespace kerf::KERF_TARGET
