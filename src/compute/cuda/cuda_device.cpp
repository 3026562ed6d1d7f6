#include <algorithm>
#include <format>
#include <map>
#include <thread>

#include <cuda_runtime_api.h>

#include "compute/cuda/scoped_device.h"
#include "compute/device.h"
#include "kerf/error.h"
#include "support/deadline.h"
#include "support/memory/memory_budget.h"

namespace kerf {
namespace {

void check_cuda_status(cudaError_t status, const char* operation) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw DeviceError(std::format("CUDA could not {}: {}", operation, cudaGetErrorString(status)));
}

/// The current CUDA device is per thread, and any thread may call a `CudaDevice`, so each call has such a scope.
struct CheckedScopedDevice : ScopedDevice {
  explicit CheckedScopedDevice(int gpu) : ScopedDevice(gpu) { check_cuda_status(get_status(), "find a GPU"); }
};

/// Frees memory with `gpu` current. It may outlive the `CudaDevice`.
struct CudaDeleter {
  int gpu;
  cudaError_t (*free_memory)(void*);
  std::size_t byte_count;

  void operator()(std::byte* memory) const {
    const ScopedDevice scope(gpu);
    free_memory(memory);
    add_device_memory(-static_cast<std::ptrdiff_t>(byte_count));
  }
};

/// Allocates `byte_count` bytes that count against the memory budget. `gpu` must be current.
DeviceMemory allocate_cuda_memory(int gpu, std::size_t byte_count, cudaError_t (*allocate_memory)(void**, std::size_t),
                                  cudaError_t (*free_memory)(void*)) {
  check_memory(static_cast<double>(byte_count), "a GPU buffer");
  void* memory = nullptr;
  check_cuda_status(allocate_memory(&memory, byte_count), "allocate memory");
  add_device_memory(static_cast<std::ptrdiff_t>(byte_count));
  return {static_cast<std::byte*>(memory), CudaDeleter{gpu, free_memory, byte_count}};
}

constexpr int kMaxQueueCount = 16;

class CudaDevice final : public Device {
 public:
  CudaDevice(int gpu, bool is_secondary_queue) : gpu_(gpu), is_secondary_queue_(is_secondary_queue) {
    const CheckedScopedDevice scope(gpu_);
    check_cuda_status(cudaDeviceGetAttribute(&multiprocessor_count_, cudaDevAttrMultiProcessorCount, gpu),
                      "find a GPU");
    check_cuda_status(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
    // Less scratch memory only idles some workers, so a small memory budget reduces it.
    constexpr std::size_t kScratchBytesPerMultiprocessor = std::size_t{8} << 20;
    constexpr std::size_t kMinScratchBytes = std::size_t{32} << 20;
    scratch_bytes_ =
        std::min(multiprocessor_count_ * kScratchBytesPerMultiprocessor / (is_secondary_queue ? kMaxQueueCount : 1),
                 std::max(get_remaining_memory() / 4, kMinScratchBytes));
  }
  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;
  ~CudaDevice() override {
    const ScopedDevice scope(gpu_);
    cudaStreamDestroy(stream_);
    if (stop_stream_ != nullptr) cudaStreamDestroy(stop_stream_);
  }

  DeviceTraits get_traits() const override {
    return {.name = "cuda",
            .subgroup_width = 32,
            .splits_per_pass = 3,
            .log2_root_tile_size = 6,
            .max_root_workgroup_size = kMaxWorkgroupSize,
            .root_band_count = 1,
            .work_partition = kWarpWorkPartition,
            .items_per_work_item = 32,
            .items_per_range = 64,
            .scratch_bytes = scratch_bytes_,
            .drawing = {.tile = kWarpTile,
                        .chunks_per_run = 1,
                        .runs_per_work_item = 1,
                        .min_flatten_item_count = 32768,
                        .min_long_list_size = is_secondary_queue_ ? 0U : 3U,
                        .list_part_size = 32,
                        .line_block_words = 1024,
                        .initial_line_word_count = is_secondary_queue_ ? 1U << 20 : 1U << 25,
                        .initial_scratch_bytes = is_secondary_queue_ ? 8U << 20 : 128U << 20,
                        .line_budget = ~0U,
                        .max_range_count = 128,
                        .bins_per_work_item = 2,
                        .tiles_per_work_item = 1,
                        .min_batch_size = 16,
                        .filter_work_item_width = 32},
            .queue_count = is_secondary_queue_ ? 1 : kMaxQueueCount,
            .gpu = gpu_};
  }

  DeviceMemory allocate(std::size_t byte_count, bool /*use_huge_pages*/) override {
    const CheckedScopedDevice scope(gpu_);
    return allocate_cuda_memory(gpu_, byte_count + 1, cudaMalloc, cudaFree);
  }

  std::unique_ptr<Device> create_queue() const override { return std::make_unique<CudaDevice>(gpu_, true); }

  void upload(void* memory, const void* host, std::size_t byte_count) override {
    const CheckedScopedDevice scope(gpu_);
    if (byte_count > 0)
      check_cuda_status(cudaMemcpyAsync(memory, host, byte_count, cudaMemcpyHostToDevice, stream_), "upload the scene");
  }

  void clear(void* memory, std::size_t byte_count) override {
    const CheckedScopedDevice scope(gpu_);
    check_cuda_status(cudaMemsetAsync(memory, 0, byte_count, stream_), "clear memory");
  }

  void copy_rows(void* target, const void* source, std::size_t source_pitch, std::size_t row_bytes,
                 int row_count) override {
    const CheckedScopedDevice scope(gpu_);
    check_cuda_status(cudaMemcpy2DAsync(target, row_bytes, source, source_pitch, row_bytes, row_count,
                                        cudaMemcpyDeviceToDevice, stream_),
                      "copy a frame");
  }

  void wait() override {
    const CheckedScopedDevice scope(gpu_);
    if (get_current_deadline().can_pass()) poll_until_idle();
    check_cuda_status(cudaStreamSynchronize(stream_), "finish a frame");
  }

  void wait_for_all_users() override {
    const CheckedScopedDevice scope(gpu_);
    check_cuda_status(cudaDeviceSynchronize(), "wait for the GPU");
  }

  void enqueue(const KernelCall& call) override {
    const CheckedScopedDevice scope(gpu_);
    const CudaQueue queue{stream_, multiprocessor_count_,
                          get_current_deadline().can_pass() ? get_stop_flag() : nullptr};
    check_cuda_status(static_cast<cudaError_t>(call.launch_on_cuda(call.job, queue)), "launch a kernel");
  }

  const std::byte* fetch(const DeviceMemory& memory, std::size_t byte_count) override {
    const CheckedScopedDevice scope(gpu_);
    std::erase_if(staging_buffers_, [](const auto& entry) { return entry.first.expired(); });
    StagingBuffer& staging = staging_buffers_[memory];
    if (staging.size < byte_count)
      staging = {allocate_cuda_memory(gpu_, byte_count, cudaMallocHost, cudaFreeHost), byte_count};
    check_cuda_status(cudaMemcpyAsync(staging.memory.get(), memory.get(), byte_count, cudaMemcpyDeviceToHost, stream_),
                      "read a frame");
    wait();
    return staging.memory.get();
  }

 private:
  /// Pinned host memory for readback. It is retained as long as the corresponding device memory exists.
  struct StagingBuffer {
    std::shared_ptr<std::byte> memory;
    std::size_t size = 0;
  };

  std::uint32_t* get_stop_flag() {
    if (!stop_flag_) {
      check_cuda_status(cudaStreamCreateWithFlags(&stop_stream_, cudaStreamNonBlocking), "create a stream");
      stop_flag_ = allocate(sizeof(std::uint32_t), false);
      set_stop_flag(0);
    }
    return reinterpret_cast<std::uint32_t*>(stop_flag_.get());
  }

  /// A copy on another stream overtakes the kernels, and unlike a memset needs no free multiprocessor.
  void set_stop_flag(std::uint32_t value) {
    check_cuda_status(cudaMemcpyAsync(stop_flag_.get(), &value, sizeof value, cudaMemcpyHostToDevice, stop_stream_),
                      "stop a kernel");
    check_cuda_status(cudaStreamSynchronize(stop_stream_), "stop a kernel");
  }

  /// Waits for the stream. If `check_deadline` throws, stops the stream's kernels first.
  void poll_until_idle() {
    try {
      while (cudaStreamQuery(stream_) == cudaErrorNotReady) {
        cudaGetLastError();  // Otherwise the next launch could report the status.
        check_deadline();
        std::this_thread::yield();
      }
    } catch (...) {
      if (stop_flag_) {
        set_stop_flag(1);
        cudaStreamSynchronize(stream_);
        set_stop_flag(0);
      }
      throw;
    }
  }

  int gpu_;
  bool is_secondary_queue_;
  std::size_t scratch_bytes_ = 0;
  int multiprocessor_count_ = 0;
  cudaStream_t stream_ = nullptr;
  cudaStream_t stop_stream_ = nullptr;
  DeviceMemory stop_flag_;  ///< Allocated by the first launch under a deadline.
  std::map<std::weak_ptr<std::byte>, StagingBuffer, std::owner_less<>> staging_buffers_;
};

}  // namespace

int get_cuda_device_count() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();
  return 0;
}

std::unique_ptr<Device> open_cuda(std::optional<int> gpu) {
  // Without a context, the runtime would report the last device that kerf itself selected.
  if (!gpu && ScopedDevice::get_current_context() != nullptr)
    check_cuda_status(cudaGetDevice(&gpu.emplace()), "find a GPU");
  return std::make_unique<CudaDevice>(gpu.value_or(0), false);
}

}  // namespace kerf
