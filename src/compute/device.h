#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "compute/device_image.h"
#include "compute/kernel_family.h"
#include "compute/launch.h"
#include "kerf/error.h"

namespace kerf {

/// The device is missing, is out of memory or has failed. The input is not the cause.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// Device memory, which the host may be unable to read directly.
using DeviceMemory = std::shared_ptr<std::byte>;

/// The work granularity of the drawing kernels on a device.
struct DrawingTraits {
  TileShape tile;
  std::uint32_t chunks_per_run;
  std::uint32_t runs_per_work_item;
  std::uint32_t min_flatten_item_count;  ///< With fewer runs, each is divided among several work items.
  /// In links; see `LineBatches`. If the first is 0, there are no batches.
  std::uint32_t min_long_list_size, list_part_size;
  std::uint32_t line_block_words;
  std::uint32_t initial_line_word_count;
  std::uint32_t initial_scratch_bytes;
  std::uint32_t line_budget;  ///< An image with more lines is rendered in columns, so that the lines stay in the cache.
  std::uint32_t max_range_count;
  std::uint32_t bins_per_work_item;
  std::uint32_t tiles_per_work_item;
  std::uint32_t min_batch_size;  ///< The entries of a long draw list that one subgroup composites.
  int filter_work_item_width;
};

/// The properties of a device, and the work granularity that suits it.
struct DeviceTraits {
  std::string name;
  int subgroup_width;
  int splits_per_pass;
  /// Small root tiles repeat more work for large brushes, but their lists are short enough for many slow workers.
  int log2_root_tile_size;
  int max_root_workgroup_size;  ///< The subgroups that cull one root tile together.
  /// Few root tiles have work, so with many workers the child tiles of each are split into this many subsets.
  int root_band_count;
  WorkPartition work_partition;
  std::uint32_t items_per_work_item;
  std::uint32_t items_per_range;
  std::size_t scratch_bytes;
  DrawingTraits drawing;
  int queue_count;         ///< The number of small frames that the device can usefully render concurrently.
  std::optional<int> gpu;  ///< The CUDA device index. Unset if the device uses host memory.
};

/// An in-order queue of jobs, which may run asynchronously. All members throw `DeviceError` if the device fails.
/// Once the thread's deadline expires, kernels stop between work items, and `run`, `wait` or `fetch` throws `Error`.
class Device {
 public:
  virtual ~Device() = default;

  virtual DeviceTraits get_traits() const = 0;
  /// Returns another queue on the same hardware and memory, for rendering small frames concurrently.
  virtual std::unique_ptr<Device> create_queue() const = 0;
  /// Set `use_huge_pages` if most of the memory will be used.
  virtual DeviceMemory allocate(std::size_t byte_count, bool use_huge_pages) = 0;
  /// The caller may modify `host` as soon as this returns.
  virtual void upload(void* memory, const void* host, std::size_t byte_count) = 0;
  virtual void clear(void* memory, std::size_t byte_count) = 0;
  virtual void copy_rows(void* target, const void* source, std::size_t source_pitch, std::size_t row_bytes,
                         int row_count) = 0;
  /// Enqueues the kernel of `job`, which is one of the alternatives of the kernel family `Family`.
  template <class Family>
  void run(const std::type_identity_t<Family>& job) {
    const Launch launch = std::visit([](const auto& alternative) { return alternative.launch; }, job);
    KernelCall call{&job, launch.is_small && launch.work_item_count > 1 ? 1 : launch.work_item_count,
                    run_cpu_kernel<Family>, nullptr};
#ifdef KERF_HAS_CUDA
    call.launch_on_cuda = launch_cuda_kernel<Family>;
#endif
    enqueue(call);
  }
  /// Waits for all jobs of this queue.
  virtual void wait() = 0;
  /// Also waits for other libraries' work on the same hardware, which may be reading a shared view of an image.
  virtual void wait_for_all_users() = 0;
  /// Waits for all jobs, and returns a host pointer to the contents of `memory`. It is valid until `memory` is written
  /// or fetched again.
  virtual const std::byte* fetch(const DeviceMemory& memory, std::size_t byte_count) = 0;

 private:
  virtual void enqueue(const KernelCall& call) = 0;
};

/// Returns the instruction sets that this CPU can run the kernels with, fastest first.
std::vector<std::string> get_cpu_instruction_sets();

/// An empty `instruction_set` selects the fastest. Throws `Error` if the CPU does not support it.
std::unique_ptr<Device> open_cpu(std::string_view instruction_set = {});

/// Opens the GPU with index `gpu`, by default this thread's current one. Throws `DeviceError` if it is unusable, or if
/// kerf was built without CUDA.
std::unique_ptr<Device> open_cuda(std::optional<int> gpu = {});

int get_cuda_device_count();

}  // namespace kerf
