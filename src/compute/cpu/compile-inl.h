// Compiles a kernel family for each instruction set. The including source file defines HWY_TARGET_INCLUDE as its own
// path, KERF_FAMILY as a namespace, KERF_JOB as the family's job variant, and KERF_KERNELS as the header that includes
// its kernels. Ordinary headers are included before the target region, so that their inline functions are compiled for
// the baseline instruction set.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <utility>
#include <variant>

#include "compute/device_image.h"
#include "compute/kernel_family.h"
#include "support/deadline.h"

#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();

#include "compute/simd/highway-inl.h"

#include KERF_KERNELS

namespace kerf::KERF_TARGET {

/// Only the return type is used. A family overloads this for a job that has a workspace of its own.
template <class Job>
Workspace select_workspace(const Job& job);

inline void run_worker(const KERF_JOB& job, int worker_index) {
  const auto run_job = [&](const auto& alternative) {
    decltype(select_workspace(alternative)) workspace{};
    run(alternative, Workgroup{worker_index}, workspace);
  };
  std::visit(run_job, job);
}

}  // namespace kerf::KERF_TARGET

HWY_AFTER_NAMESPACE();

#if HWY_ONCE

template <>
void kerf::run_cpu_kernel<kerf::KERF_JOB>(const void* job, std::size_t instruction_set, int worker_index) {
  using namespace KERF_FAMILY;
  constexpr std::array<void (*)(const KERF_JOB&, int), kInstructionSets.size()> kernels{
      HWY_CHOOSE_AVX3(run_worker), HWY_CHOOSE_AVX2(run_worker), HWY_CHOOSE_SSSE3(run_worker),
      &HWY_STATIC_DISPATCH(run_worker)};
  kernels.at(instruction_set)(*static_cast<const KERF_JOB*>(job), worker_index);
}

#endif
