// The interface between devices and kernels. A kernel family is a std::variant of job types, which the directory of
// those kernels compiles with cpu/compile-inl.h and cuda/compile.cuh. Devices receive jobs with their type erased.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

struct CUstream_st;

namespace kerf {

/// Fastest first.
inline constexpr std::array kInstructionSets{"avx512", "avx2", "ssse3", "baseline"};

/// Runs the kernel of `job`, a `Family`, until no work item is left. `instruction_set` indexes `kInstructionSets`.
template <class Family>
void run_cpu_kernel(const void* job, std::size_t instruction_set, int worker_index);

struct CudaQueue {
  CUstream_st* stream;
  int multiprocessor_count;
  /// In device memory, or null without a deadline. Once the host sets it, no worker takes another work item, so later
  /// kernels never read the incomplete output of earlier ones.
  const std::uint32_t* stop_flag;
};

/// Enqueues the kernel of `job`, a `Family`, with as many workers as can be resident. Returns a `cudaError_t`.
template <class Family>
int launch_cuda_kernel(const void* job, const CudaQueue& queue);

/// A job, and the entry points of its family.
struct KernelCall {
  const void* job;
  std::uint32_t work_item_count;
  void (*run_on_cpu)(const void* job, std::size_t instruction_set, int worker_index);
  int (*launch_on_cuda)(const void* job, const CudaQueue& queue);  ///< Null without CUDA.
};

}  // namespace kerf
