// Steps 3, 6, 7 and 8 of a culling pass: compaction fused with the split, and the writing of resolved tiles.

namespace kerf::KERF_TARGET {

/// The image position of a tile's top left pixel.
struct TileOrigin {
  int x, y;
};

/// The factors that survive within successively deeper near ranges of each child tile. `count` is 0 if no tiers were
/// computed.
struct NearDepthTiers {
  int count = 0;
  const Ballot* keep_masks;  ///< Indexed by `tier * tier_stride + factor`.
  int tier_stride;
  const float* end_depths;  ///< Indexed by tier, then child.
};

/// A shorter factor list is not divided into depth tiers.
inline constexpr int kMinTieredFactorCount = 48;

/// Copies factor i to each child tile in both `child_mask` and `keep_masks[i]`, in order, through a histopyramid with a
/// fan-out of 64. Its base is the masks, transposed so that a word covers 64 factors of one child. Their population
/// counts sum to each child's count, those sum to the apex, and one atomic addition allocates that total in the factor
/// array. `keep_masks` is overwritten, and must be padded to a multiple of 64 elements.
KERF_INLINE void split_tile(const Quadtree& tree, int level, const QueuedTile& tile, TileOrigin origin,
                            Ballot child_mask, Ballot* keep_masks, const NearDepthTiers& near_tiers = {}) {
  const QuadtreeLevel& next_level = tree.levels[level + 1];
  const int log2_children_per_side = tree.levels[level].log2_tile_size - next_level.log2_tile_size;
  const bool is_last_level = level + 2 == tree.level_count;
  using Counts = PerLane<std::uint32_t, kPacketWidth>;

  Counts counts{};
  for (std::uint32_t base = 0; base < tile.factor_count; base += kPacketWidth) {
    PerLane<Ballot, kPacketWidth> words;
    for (int slot = 0; slot < words.kSlotCount; ++slot) {
      words[slot] = base + words.get_lane(slot) < tile.factor_count ? keep_masks[base + words.get_lane(slot)] : 0;
    }
    transpose<kPacketWidth>(words);
    for (int slot = 0; slot < words.kSlotCount; ++slot) {
      keep_masks[base + words.get_lane(slot)] = words[slot];
      counts[slot] += count_bits(words[slot]);
    }
  }

  Counts offsets;
  Counts queue_offsets;
  for (int slot = 0; slot < counts.kSlotCount; ++slot) {
    const bool is_resolved = counts[slot] <= tree.slot_count;
    offsets[slot] = is_resolved ? 0 : counts[slot];
    queue_offsets[slot] = is_resolved || is_last_level ? 0 : 1;
  }
  const std::uint64_t total = exclusive_scan(offsets);
  const std::uint64_t first = reserve_range(&tree.counters->factor_count, total);
  if (first + total > tree.factor_capacity) return signal_overflow(tree);
  const std::uint32_t first_queued =
      reserve_range(&tree.counters->tile_counts[level + 1], exclusive_scan(queue_offsets));

  const int root_mask = (1 << tree.levels[0].log2_tile_size) - 1;
  const Factor* factors = tree.factors + tile.first_factor;
  for (int slot = 0; slot < counts.kSlotCount; ++slot) {
    const int child = counts.get_lane(slot);
    if ((child_mask >> child & 1) == 0) continue;
    const int x = origin.x + ((child & ((1 << log2_children_per_side) - 1)) << next_level.log2_tile_size);
    const int y = origin.y + (child >> log2_children_per_side << next_level.log2_tile_size);
    const auto tile_origin = static_cast<std::uint16_t>((y & root_mask) * kMaxRootTileSize + (x & root_mask));
    const std::uint32_t count = counts[slot];
    const auto start = static_cast<std::uint32_t>(first + offsets[slot]);
    const bool is_resolved = count <= tree.slot_count;
    BrushIdTexel& texel =
        next_level.texels[static_cast<std::size_t>(y >> next_level.log2_tile_size) * next_level.column_count +
                          (x >> next_level.log2_tile_size)];
    texel = {is_resolved || is_last_level ? count : BrushIdTexel::kSplit, {start}};
    std::uint32_t tier_counts[kNearTierCount]{};
    for (std::uint32_t base = 0, written_count = 0; written_count < count; base += kPacketWidth) {
      for (Ballot remaining = keep_masks[base + child]; remaining != 0; remaining &= remaining - 1, ++written_count) {
        const std::uint32_t i = base + find_lowest_bit(remaining);
        if (is_resolved) {
          texel.slots[written_count] = factors[i].brush.bits;
          continue;
        }
        std::uint32_t tier = 0;
        KERF_UNROLL
        for (std::uint32_t t = 0; t < kNearTierCount; ++t) {
          if (near_tiers.count > 0 && tier == t &&
              (near_tiers.keep_masks[t * near_tiers.tier_stride + i] >> child & 1) == 0)
            ++tier;
          tier_counts[t] += tier <= t ? 1 : 0;
        }
        tree.factors[start + written_count] = {
            tile_origin, factors[i].product_tag, {factors[i].brush.bits | tier << SignedBrush::kTierShift}};
      }
    }
    KERF_UNROLL
    for (int t = 0; t < kNearTierCount; ++t) {
      if (count >= kMinTieredFactorCount && 2 * tier_counts[t] < count)
        memcpy(&texel.slots[t + 1], &near_tiers.end_depths[t * kPacketWidth + child], sizeof(float));
    }
    if (is_resolved) continue;
    if (!is_last_level) next_level.tiles[first_queued + queue_offsets[slot]] = {tile.root_index, start, count};
    atomic_max(
        is_last_level ? &tree.counters->max_texel_factor_count : &tree.counters->max_tile_factor_counts[level + 1],
        count);
  }
  sync_subgroup();
}

}  // namespace kerf::KERF_TARGET
