#pragma once

#include <cstddef>
#include <cstdint>

namespace kerf {

/// The number of logical lanes in a packet. It is the same on every device, and may span several vectors.
inline constexpr int kPacketWidth = 64;
/// In subgroups. A job type whose workgroups may have several subgroups declares a member `kUsesWorkgroups`.
inline constexpr int kMaxWorkgroupSize = 16;

/// The launch parameters of a kernel. Persistent workers take work items from the atomic counter `next_work_index`
/// until it reaches `work_item_count`.
struct Launch {
  std::uint32_t* next_work_index;
  std::uint32_t work_item_count;
  int workgroup_size = 1;  ///< The number of subgroups that process each work item.
  /// Whether the job takes less time than starting or waking a thread pool, so that a CPU runs it on one thread.
  bool is_small = false;
};

/// How an image is partitioned among workers.
struct WorkPartition {
  int patch_size;   ///< In pixels. A patch is a square of blocks that share work.
  int strip_width;  ///< In pixels. A strip is a row of patches, and one work item.
};

inline constexpr WorkPartition kWarpWorkPartition{8, 8};

/// Scratch memory, which a kernel divides among as many workers as fit.
struct Scratch {
  std::byte* memory;
  std::size_t size;
};

}  // namespace kerf
