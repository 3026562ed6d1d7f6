// The two traversals of a drawing: viewport culling, and building the draw list of each tile.

namespace kerf::KERF_TARGET {

KERF_FUNCTION void run(const AllocateListsJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  const auto bin_count = static_cast<std::uint32_t>(job.traversal.column_count * job.traversal.row_count);
  for_each_assigned_index(job.launch, workgroup, bin_count, job.bins_per_work_item,
                          [&](std::uint32_t bin) KERF_INLINE_LAMBDA {
                            const BinList list = allocate_bin_list(job.traversal, bin, job.total_count);
                            if (!is_leader()) return;
                            job.lists[2 * bin] = list.first;
                            job.lists[2 * bin + 1] = list.count;
                          });
}

KERF_FUNCTION void run(const ListDrawsJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  traverse<false>(job.launch, job.traversal, workgroup, [&](std::uint32_t index, const ItemInstance& leaf) {
    job.draws[index] = {leaf.offset_x, leaf.offset_y, leaf.item};
  });
}

KERF_FUNCTION void run(const ListEntriesJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  traverse<false>(job.launch, job.traversal, workgroup,
                  [&](std::uint32_t index, const ItemInstance& entry) { job.entries[index] = entry.item; });
}

KERF_FUNCTION void run(const AssignBatchesJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  const DrawBatches& batches = job.batches;
  for_each_assigned_index(job.launch, workgroup, job.launch.work_item_count, 1, [&](std::uint32_t packet) {
    const std::uint32_t first_tile = packet * kPacketWidth;
    for_each_bit(make_prefix_ballot(static_cast<int>(job.tile_count - first_tile)), [&](int /*rank*/, int lane) {
      const std::uint32_t tile = first_tile + lane;
      const std::uint32_t batch_count = job.lists[2 * tile + 1] / batches.size;
      if (batch_count < 2) return;
      for (std::uint32_t i = 0; i < batch_count; ++i) batches.owners[job.lists[2 * tile] / batches.size + i] = tile + 1;
    });
  });
}

}  // namespace kerf::KERF_TARGET
