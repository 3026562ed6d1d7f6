// The subgroup traversal of a group tree, after Raph Levien's kernel 1 of piet-gpu.

namespace kerf::KERF_TARGET {

template <int Width>
using BinMask = std::conditional_t<Width == 32, std::uint32_t, std::uint64_t>;

/// A block of bins, 8 columns wide, with one lane for each bin.
struct BinGroup {
  int column, row;
  int column_count, row_count;  ///< Clipped to the image.
};

/// Returns a mask with `bits_per_bin` bits set for each bin in [`low`, `high`]. Both are in bins from the edge of the
/// bin group, and are clamped to [0, `count` - 1].
KERF_INLINE Ballot compute_bin_range_mask(float low, float high, int count, int bits_per_bin) {
  const auto last_bin = static_cast<float>(count - 1);
  const int first = static_cast<int>(std::min(std::max(low, 0.0F), last_bin));
  const int last = static_cast<int>(std::min(std::max(high, 0.0F), last_bin));
  return make_prefix_ballot((last + 1) * bits_per_bin) & ~make_prefix_ballot(first * bits_per_bin);
}

/// Traverses the items of `group` for one bin group. Calls `emit(position, item)` for each item of each bin, in order;
/// `position` counts up from the bin's cursor.
template <int Width, class Emit>
KERF_INLINE void traverse_bin_group(const Traversal& traversal, const BinGroup& bin_group, Group group,
                                    TraversalStackEntry* stack, PerLane<std::uint32_t, Width>& cursors, Emit emit) {
  const float inverse_bin_width = 1 / traversal.bin_width;
  const float inverse_bin_height = 1 / traversal.bin_height;
  const auto to_bin_column = [&](auto x, double offset) {
    return (x + static_cast<float>(offset)) * inverse_bin_width - static_cast<float>(bin_group.column);
  };
  const auto to_bin_row = [&](auto y, double offset) {
    return (y + static_cast<float>(offset)) * inverse_bin_height - static_cast<float>(bin_group.row);
  };
  int stack_size = 0;
  for (std::uint32_t index = 0;;) {
    if (index >= group.count) {
      if (stack_size == 0) return;
      group = stack[--stack_size].group;
      index = stack[stack_size].index;
    }
    const std::uint32_t base = group.first_item + index;
    const int count = static_cast<int>(std::min<std::uint32_t>(group.count - index, Width));
    Ballot hits = 0;
    Ballot groups = 0;
    for (int v = 0; v * kLaneCount < count; ++v) {
      const std::uint32_t item_index = base + v * kLaneCount;
      hits |=
          vector_to_ballot(v, (to_bin_column(load(traversal.rects.left + item_index), group.offset_x) <
                               static_cast<float>(bin_group.column_count)) &
                                  (to_bin_column(load(traversal.rects.right + item_index), group.offset_x) >= 0.0F) &
                                  (to_bin_row(load(traversal.rects.top + item_index), group.offset_y) <
                                   static_cast<float>(bin_group.row_count)) &
                                  (to_bin_row(load(traversal.rects.bottom + item_index), group.offset_y) >= 0.0F));
      groups |= vector_to_ballot(v, equal(load(traversal.items + item_index) & Uint(kGroupItem), Uint(kGroupItem)));
    }
    hits &= make_prefix_ballot(count);
    const int first_group = find_lowest_bit(hits & groups);

    const Ballot leaves = hits & make_prefix_ballot(first_group);
    if (bin_group.column_count == 1 && bin_group.row_count == 1) {
      const std::uint32_t cursor = broadcast_first_thread(cursors[0]);
      for_each_bit(leaves, [&](int rank, int lane) KERF_INLINE_LAMBDA {
        emit(cursor + rank, ItemInstance{traversal.items[base + lane], group.offset_x, group.offset_y});
      });
      cursors[0] += count_bits(leaves);
    } else if (leaves != 0) {
      PerLane<BinMask<Width>, Width> bins;
      for (int slot = 0; slot < bins.kSlotCount; ++slot) {
        const std::uint32_t item_index = base + bins.get_lane(slot);
        bins[slot] = 0;
        if ((leaves >> bins.get_lane(slot) & 1) == 0) continue;
        const Ballot column_mask = compute_bin_range_mask(
            to_bin_column(traversal.rects.left[item_index], group.offset_x),
            to_bin_column(traversal.rects.right[item_index], group.offset_x), bin_group.column_count, 1);
        const Ballot row_mask = compute_bin_range_mask(to_bin_row(traversal.rects.top[item_index], group.offset_y),
                                                       to_bin_row(traversal.rects.bottom[item_index], group.offset_y),
                                                       bin_group.row_count, 8);
        bins[slot] = static_cast<BinMask<Width>>(column_mask * 0x0101010101010101U & row_mask);
      }
      transpose<Width>(bins);
      for (int slot = 0; slot < bins.kSlotCount; ++slot) {
        for (Ballot rest = bins[slot]; rest != 0; rest &= rest - 1) {
          emit(cursors[slot]++,
               ItemInstance{traversal.items[base + find_lowest_bit(rest)], group.offset_x, group.offset_y});
        }
      }
    }

    sync_subgroup();
    if (first_group >= Width) {
      index += Width;
      continue;
    }
    const std::uint32_t resume_index =
        index + std::min(find_lowest_bit(hits & ~make_prefix_ballot(first_group + 1)), Width);
    if (resume_index < group.count) store_uniform(stack[stack_size++], TraversalStackEntry{group, resume_index});
    const Group child = traversal.groups[traversal.items[base + first_group] - kGroupItem];
    group = {child.first_item, child.count, group.offset_x + child.offset_x, group.offset_y + child.offset_y};
    index = 0;
  }
}

template <int Width, bool kCounting, class Emit>
KERF_INLINE void traverse_with_width(const Launch& launch, const Traversal& traversal, const Workgroup& workgroup,
                                     Emit emit) {
  auto* stack = reinterpret_cast<TraversalStackEntry*>(
      get_worker_scratch(traversal.stacks, workgroup, traversal.depth * sizeof(TraversalStackEntry)));
  if (stack == nullptr) return;
  for (std::uint32_t work_index;
       (work_index = workgroup.fetch_next_work_item(launch.next_work_index)) < launch.work_item_count;) {
    const std::uint32_t range = work_index % traversal.range_count;
    const int column =
        static_cast<int>(work_index / traversal.range_count % traversal.get_bin_group_column_count()) * 8;
    const int row = static_cast<int>(work_index / traversal.range_count / traversal.get_bin_group_column_count()) *
                    traversal.get_bin_group_height();
    const BinGroup bin_group{column, row, std::min(traversal.column_count - column, 8),
                             std::min(traversal.row_count - row, traversal.get_bin_group_height())};
    const auto get_range_start = [&](std::uint32_t index) {
      return traversal.root.count / traversal.range_count * index +
             std::min(traversal.root.count % traversal.range_count, index);
    };
    const std::uint32_t first = get_range_start(range), end = get_range_start(range + 1);

    PerLane<std::uint32_t, Width> cursors{};
    const auto for_each_bin = [&](auto body) {
      for (int slot = 0; slot < cursors.kSlotCount; ++slot) {
        const int x = cursors.get_lane(slot) % 8;
        const int y = cursors.get_lane(slot) / 8;
        const std::size_t bin = static_cast<std::size_t>(row + y) * traversal.column_count + column + x;
        if (x < bin_group.column_count && y < bin_group.row_count)
          body(cursors[slot], traversal.cursors[bin * traversal.range_count + range]);
      }
    };
    if (!kCounting) for_each_bin([](std::uint32_t& local, std::uint32_t stored) { local = stored; });
    traverse_bin_group<Width>(
        traversal, bin_group,
        {traversal.root.first_item + first, end - first, traversal.root.offset_x, traversal.root.offset_y}, stack,
        cursors, emit);
    if (kCounting) for_each_bin([](std::uint32_t local, std::uint32_t& stored) { stored = local; });
    sync_subgroup();
  }
}

template <bool kCounting, class Emit>
KERF_INLINE void traverse(const Launch& launch, const Traversal& traversal, const Workgroup& workgroup, Emit emit) {
  if (traversal.subgroup_width == 32) {
    traverse_with_width<32, kCounting>(launch, traversal, workgroup, emit);
  } else {
    traverse_with_width<64, kCounting>(launch, traversal, workgroup, emit);
  }
}

struct BinList {
  std::uint32_t first, count;
};

/// Allocates the list of `bin` from the counter `total`, and converts the counts of its ranges to start offsets.
KERF_INLINE BinList allocate_bin_list(const Traversal& traversal, std::uint32_t bin, std::uint64_t* total) {
  std::uint32_t* cursors = traversal.cursors + static_cast<std::size_t>(bin) * traversal.range_count;
  std::uint32_t count = 0;
  for (std::uint32_t base = 0; base < traversal.range_count; base += kSubgroupThreadCount) {
    const std::uint32_t range = base + get_thread_index();
    std::uint32_t sum = 0;
    const std::uint32_t prefix_sum = subgroup_exclusive_sum(range < traversal.range_count ? cursors[range] : 0, sum);
    if (range < traversal.range_count) cursors[range] = count + prefix_sum;
    count += sum;
  }
  const auto first = static_cast<std::uint32_t>(reserve_range<std::uint64_t>(total, count));
  for (std::uint32_t range = get_thread_index(); range < traversal.range_count; range += kSubgroupThreadCount)
    cursors[range] += first;
  return {first, count};
}

KERF_FUNCTION void run(const CountItemsJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  traverse<true>(job.launch, job.traversal, workgroup, [](std::uint32_t, const ItemInstance&) {});
}

}  // namespace kerf::KERF_TARGET
