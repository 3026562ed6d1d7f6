// Divides the image among workers. Only the strips that may contain a factor are queued for tracing.

namespace kerf::KERF_TARGET {

/// On a GPU, a block is enough work for a warp.
inline constexpr bool kIsStripOneBlock = kSubgroupThreadCount > 1 && kWarpWorkPartition.strip_width == kBlockSize;

/// Returns the leaf texel that contains pixel (`x`, `y`), and sets `tile_size` to its side in pixels.
KERF_INLINE const BrushIdTexel& find_texel(const Quadtree& tree, int x, int y, int& tile_size) {
  for (const QuadtreeLevel* level = tree.levels;; ++level) {
    const BrushIdTexel& texel =
        level->texels[static_cast<std::size_t>(y >> level->log2_tile_size) * level->column_count +
                      (x >> level->log2_tile_size)];
    tile_size = 1 << level->log2_tile_size;
    if (texel.factor_count != BrushIdTexel::kSplit) return texel;
  }
}

/// A strip, or a patch of it, clipped to the padded image. `right` and `bottom` are exclusive.
struct PixelRect {
  int left, top, right, bottom;
};

/// Returns the rectangle of `strip_count` consecutive strips from pixel (`x`, `y`).
KERF_INLINE PixelRect make_strip_rect(const RenderTargets& targets, int x, int y, int strip_count = 1) {
  return {x, y, std::min(x + strip_count * targets.work_partition.strip_width, targets.stride),
          std::min(y + targets.work_partition.patch_size, targets.row_count)};
}

/// Calls `body(strip)` for each strip of the image that this worker fetches.
template <class Body>
KERF_INLINE void for_each_strip(const BlockJob& job, const Workgroup& workgroup, Body body) {
  const WorkPartition& work_partition = job.targets.work_partition;
  const std::uint32_t column_count = job.targets.get_strip_column_count();
  for_each_assigned_index(
      job.launch, workgroup, job.launch.work_item_count, 1, [&](std::uint32_t index) KERF_INLINE_LAMBDA {
        body(make_strip_rect(job.targets, static_cast<int>(index % column_count) * work_partition.strip_width,
                             static_cast<int>(index / column_count) * work_partition.patch_size));
      });
}

/// Calls `body(strip, part)` for the strips that `QueueStripsJob` queued. Each of a strip's `kPartCount` parts is a
/// work item.
template <int kPartCount, class Body>
KERF_INLINE void for_each_queued_strip(const BlockJob& job, const Workgroup& workgroup, Body body) {
  const std::uint32_t* counts = job.frame.tree.counters->queued_strip_counts;
  const QueuedStrip* queue = job.targets.queued_strips;
  int cost_class = 0;
  for (std::uint32_t first = 0, end = counts[0];;) {
    const std::uint32_t work_index = workgroup.fetch_next_work_item(job.launch.next_work_index);
    const std::uint32_t index = work_index / kPartCount;
    for (; index >= end; queue += job.launch.work_item_count) {
      if (++cost_class == kCostClassCount) return;
      first = end;
      end += counts[cost_class];
    }
    const QueuedStrip strip = queue[index - first];
    body(make_strip_rect(job.targets, strip.column * kBlockSize, strip.row * kBlockSize),
         static_cast<int>(work_index % kPartCount));
    sync_subgroup();
  }
}

/// Calls `body(origin)` for each block of `rect`.
template <class Body>
KERF_INLINE void for_each_block(const PixelRect& rect, Body body) {
  if constexpr (kIsStripOneBlock) {
    body(TileOrigin{rect.left, rect.top});
  } else {
    for (int y = rect.top; y < rect.bottom; y += kBlockSize) {
      for (int x = rect.left; x < rect.right; x += kBlockSize) body(TileOrigin{x, y});
    }
  }
}

/// Returns 0 if the patch at pixel (`x`, `y`) contains no factor, and otherwise 1 plus those of its first pixel.
KERF_INLINE std::uint32_t estimate_patch_cost(const BlockJob& job, int x, int y) {
  int tile_size = 0;
  const std::uint32_t factor_count = find_texel(job.frame.tree, x, y, tile_size).factor_count;
  return factor_count == 0 && tile_size >= job.targets.work_partition.patch_size ? 0 : 1 + factor_count;
}

/// Calls `body(patch)` for each patch of the queued `strip` that may contain a factor.
template <class Body>
KERF_INLINE void for_each_nonempty_patch(const BlockJob& job, const PixelRect& strip, Body body) {
  if constexpr (kIsStripOneBlock) {
    body(strip);
  } else {
    const int patch_size = job.targets.work_partition.patch_size;
    for (int x = strip.left; x < strip.right; x += patch_size) {
      if (estimate_patch_cost(job, x, strip.top) > 0)
        body(PixelRect{x, strip.top, std::min(x + patch_size, strip.right), strip.bottom});
    }
  }
}

/// Fills `rect` of `image` with `value`, unless `image` is null. Row order gives the highest memory bandwidth.
template <class T>
KERF_INLINE void fill_image(const RenderTargets& targets, T* image, const PixelRect& rect, T value) {
  if (image == nullptr) return;
  constexpr unsigned kThreadsPerRow = kSubgroupThreadCount < kBlockSize ? kSubgroupThreadCount : kBlockSize;
  const unsigned thread = get_thread_index();
  KERF_NO_UNROLL
  for (int y = rect.top; y < rect.bottom; y += kSubgroupThreadCount / kThreadsPerRow) {
    T* row =
        image + static_cast<std::ptrdiff_t>(y + thread / kThreadsPerRow) * targets.stride + thread % kThreadsPerRow;
    KERF_NO_UNROLL
    for (int x = rect.left, end = rect.right; x < end; x += kThreadsPerRow) row[x] = value;
  }
  sync_subgroup();
}

/// Writes the values for a ray that hits nothing to `rect` of each output image.
KERF_INLINE void clear_images(const RenderTargets& targets, const PixelRect& rect) {
  fill_image(targets, targets.color, rect, targets.background);
  fill_image(targets, targets.depth, rect, INFINITY);
  fill_image(targets, targets.leaf_id, rect, kNoBrush);
}

KERF_FUNCTION void run(const QueueStripsJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  FrameCounters& counters = *job.frame.tree.counters;
  if (counters.has_overflowed != 0) return;
  const RenderTargets& targets = job.targets;
  const int strip_width = targets.work_partition.strip_width, patch_size = targets.work_partition.patch_size;
  const auto queue_packet = [&](std::uint32_t index) KERF_INLINE_LAMBDA {
    const int first_column = static_cast<int>(index / targets.get_strip_row_count()) * kPacketWidth;
    const int y = static_cast<int>(index % targets.get_strip_row_count()) * patch_size;
    const auto get_left = [&](int lane) { return (first_column + lane) * strip_width; };
    Ballot empty_mask = make_prefix_ballot(static_cast<int>(targets.get_strip_column_count()) - first_column);
    Ballot class_masks[kCostClassCount] = {};
    for_each_bit(empty_mask, [&](int /*rank*/, int lane) KERF_INLINE_LAMBDA {
      std::uint32_t cost = 0;
      for (int x = get_left(lane); x < std::min(get_left(lane + 1), targets.stride); x += patch_size)
        cost = std::max(cost, estimate_patch_cost(job, x, y));
      // Each class starts at four times the cost of the next.
      KERF_UNROLL
      for (int i = 0; i < kCostClassCount; ++i)
        class_masks[i] |= Ballot{cost > (i + 1 < kCostClassCount ? 4U << 2 * (kCostClassCount - 2 - i) : 0)} << lane;
    });
    KERF_UNROLL
    for (int i = 0; i < kCostClassCount; ++i) {
      const Ballot class_mask = subgroup_or(class_masks[i]) & empty_mask;
      empty_mask ^= class_mask;
      QueuedStrip* queue = targets.queued_strips + std::size_t{targets.get_strip_count()} * i +
                           reserve_range<std::uint32_t>(&counters.queued_strip_counts[i], count_bits(class_mask));
      for_each_bit(class_mask, [&](int rank, int lane) KERF_INLINE_LAMBDA {
        queue[rank] = {static_cast<std::uint16_t>(get_left(lane) / kBlockSize),
                       static_cast<std::uint16_t>(y / kBlockSize)};
      });
    }
    while (empty_mask != 0) {
      const int first = find_lowest_bit(empty_mask), count = find_lowest_bit(~(empty_mask >> first));
      clear_images(targets, make_strip_rect(targets, get_left(first), y, count));
      empty_mask &= ~make_prefix_ballot(first + count);
    }
  };
  for_each_assigned_index(job.launch, workgroup, job.launch.work_item_count, 1, queue_packet);
}

}  // namespace kerf::KERF_TARGET
