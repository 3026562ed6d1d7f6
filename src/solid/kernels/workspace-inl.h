namespace kerf::KERF_TARGET {

struct BvhStackEntry {
  BvhRef ref;
  float near;
  std::uint32_t rect;  ///< The result of `pack_screen_range` for x, and above it for y.
};

/// For each pixel of a block, the surfaces that overlap the pixel but miss its center. See antialias/near_misses-inl.h.
struct NearMisses {
  float depth[kPacketWidth];        ///< The depth of the nearest surface.
  float shade_key[kPacketWidth];    ///< The shade key of the nearest surface.
  float other_depth[kPacketWidth];  ///< The depth of the nearest surface whose shade key differs from `shade_key`.
};

struct LaneRange {
  std::uint8_t first, end;

  /// The range must not be empty.
  KERF_INLINE Ballot get_mask() const { return kFullBallot >> (kPacketWidth - end) & kFullBallot << first; }
};

/// The state of the pixels of a block that is being resampled, and of the lanes of its current packet.
struct ResampleScratch {
  /// The sum of the traced samples' differences from the center, modulo 2^64, with 16 bits for each channel.
  std::uint64_t difference_sums[kPacketWidth];
  std::uint16_t pending_samples[kPacketWidth];  ///< The samples to trace next; bit i is offset i of the pattern.
  LaneRange lanes[kPacketWidth];
  /// Each lane's element of `SamplePattern::samples`, moved to its pixel, and a spare slot for each thread.
  std::uint32_t samples[kPacketWidth + kSubgroupThreadCount];
  std::uint32_t colors[kPacketWidth];
};

/// The local memory of one subgroup: shared memory on a GPU.
struct Workspace {
  BvhStackEntry stack[kMaxBvhDepth * kPackSize];
  union {
    NearMisses near_misses;
    ResampleScratch resampling;
    std::uint32_t lane_words[2][kPacketWidth];  ///< For each lane of a packet; other lanes may read them.
  };
};

}  // namespace kerf::KERF_TARGET
