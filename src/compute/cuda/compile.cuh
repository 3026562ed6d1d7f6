// Compiles a kernel family for CUDA. The including source file defines KERF_FAMILY as a namespace, KERF_JOB as the
// family's job variant, and KERF_KERNELS as the header that includes its kernels.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <type_traits>
#include <utility>
#include <variant>

#include "compute/kernel_family.h"
#include "compute/simd/warp.cuh"

#include KERF_KERNELS

namespace kerf::KERF_TARGET {

/// Only the return type is used. A family overloads this for a job that has a workspace of its own.
template <class Job>
Workspace select_workspace(const Job& job);

}  // namespace kerf::KERF_TARGET

namespace kerf {
namespace {

namespace gpu = KERF_TARGET;

template <class Alternative>
using JobWorkspace = decltype(gpu::select_workspace(std::declval<Alternative>()));

/// A block has at most 48 KiB of static shared memory.
template <class Alternative>
constexpr int kWarpsPerBlock = 4 * sizeof(JobWorkspace<Alternative>) <= (48 << 10) ? 4 : 2;

/// A workgroup of several subgroups is one thread block. The launch bounds limit the registers of each thread.
template <class Alternative>
constexpr int kMaxWarpCount =
    requires { Alternative::kUsesWorkgroups; } ? kMaxWorkgroupSize : kWarpsPerBlock<Alternative>;

template <class Alternative>
__global__ void __launch_bounds__(gpu::kLaneCount* kMaxWarpCount<Alternative>, 16 / kMaxWarpCount<Alternative>)
    run_kernel(const __grid_constant__ Alternative job, const std::uint32_t* stop_flag) {
  __shared__ JobWorkspace<Alternative> workspaces[kMaxWarpCount<Alternative>];
  const int block = static_cast<int>(blockIdx.x);
  const int warp = gpu::assume_uniform(static_cast<int>(threadIdx.y));
  const int subgroup_count = requires { Alternative::kUsesWorkgroups; } ? job.launch.workgroup_size : 1;
  gpu::run(job,
           subgroup_count > 1 ? gpu::Workgroup{block, warp, subgroup_count, stop_flag}
                              : gpu::Workgroup{block * kWarpsPerBlock<Alternative> + warp, 0, 1, stop_flag},
           workspaces[warp]);
}

template <class Alternative>
cudaError_t launch_job(const Alternative& job, const CudaQueue& queue) {
  const int subgroup_count = job.launch.workgroup_size;
  const int warp_count = subgroup_count > 1 ? subgroup_count : kWarpsPerBlock<Alternative>;
  // The occupancy is cached, because the query takes a significant fraction of a launch's time.
  static thread_local int resident_block_counts[kMaxWorkgroupSize + 1];
  int& resident_block_count = resident_block_counts[warp_count];
  const cudaError_t status = resident_block_count > 0
                                 ? cudaSuccess
                                 : cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                                       &resident_block_count, run_kernel<Alternative>, warp_count * gpu::kLaneCount, 0);
  if (status != cudaSuccess || job.launch.work_item_count == 0) return status;
  const unsigned requested_block_count = (job.launch.work_item_count - 1) / (warp_count / subgroup_count) + 1;
  const unsigned block_count =
      std::min<unsigned>(requested_block_count, resident_block_count * queue.multiprocessor_count);
  run_kernel<<<block_count, dim3(gpu::kLaneCount, warp_count), 0, queue.stream>>>(job, queue.stop_flag);
  return cudaGetLastError();
}

}  // namespace

template <>
int launch_cuda_kernel<KERF_JOB>(const void* job, const CudaQueue& queue) {
  return std::visit([&](const auto& alternative) { return launch_job(alternative, queue); },
                    *static_cast<const KERF_JOB*>(job));
}

}  // namespace kerf
