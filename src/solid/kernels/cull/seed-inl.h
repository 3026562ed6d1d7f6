// Seeds each root tile of the quadtree with the factors that traversal finds in it.

namespace kerf::KERF_TARGET {

/// Flags a buffer overflow. Later kernels return at once, and the host renders the frame again with larger buffers.
KERF_INLINE void signal_overflow(const Quadtree& tree) {
  atomic_max(&tree.counters->has_overflowed, 1);
}

/// Returns `bytes` of scratch memory for this worker, or null if the worker must exit. Signals overflow if even worker
/// 0 gets none.
KERF_INLINE std::byte* allocate_scratch(const FrameData& frame, const Workgroup& workgroup, std::size_t bytes) {
  std::byte* memory = get_worker_scratch(frame.scratch, workgroup, bytes);
  if (memory == nullptr && workgroup.worker_index == 0) signal_overflow(frame.tree);
  return workgroup.vote_all(atomic_read(&frame.tree.counters->has_overflowed) == 0) ? memory : nullptr;
}

KERF_FUNCTION void run(const AllocateSeedsJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  const Quadtree& tree = job.tree;
  for (std::uint32_t root_index;
       (root_index = workgroup.fetch_next_work_item(job.launch.next_work_index)) < job.launch.work_item_count;) {
    const auto [first, count] = allocate_bin_list(job.traversal, root_index, &tree.counters->factor_count);
    if (!is_leader()) continue;
    tree.levels[0].texels[root_index] = {count > 0 ? BrushIdTexel::kSplit : 0};
    if (count == 0) continue;
    tree.levels[0].tiles[atomic_add(&tree.counters->tile_counts[0], 1U)] = {root_index, first, count};
    atomic_max(&tree.counters->max_tile_factor_counts[0], count);
  }
}

KERF_FUNCTION void run(const SeedJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  if (job.tree.counters->factor_count > job.tree.factor_capacity) return signal_overflow(job.tree);
  traverse<false>(job.launch, job.traversal, workgroup, [&](std::uint32_t position, const ItemInstance& instance) {
    const auto product_tag = static_cast<std::uint16_t>(job.scene.brushes[instance.item].product);
    job.tree.factors[position] = {0, product_tag, job.scene.signed_brushes[instance.item]};
  });
}

}  // namespace kerf::KERF_TARGET
