// Measures lower bounds on GPU frame time, and compares the quadtree's compaction with CUB's. Prints one line of JSON
// for each measurement.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <random>
#include <stdexcept>
#include <vector>

#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <cub/device/device_select.cuh>

#define KERF_FAMILY solids
#include "compute/simd/warp.cuh"
#include "orbit.h"
#include "solid/kernels/jobs.h"

#include "solid/kernels/all-inl.h"

namespace {

using namespace kerf;
namespace gpu = KERF_TARGET;
using gpu::Ballot;

constexpr int kLaunchesPerFrame = 7;
constexpr int kTileCount = 4096;
constexpr int kFactorsPerTile = 64;
constexpr int kFactorCount = kTileCount * kFactorsPerTile;
constexpr int kChildCount = 16;

template <class Work>
void report_time(const char* name, Work work) {
  const double ms = bench::measure_median_orbit_ms(101, [&](double) {
    work();
    if (const cudaError_t status = cudaDeviceSynchronize()) throw std::runtime_error(cudaGetErrorString(status));
  });
  std::printf("{\"work\": \"%s\", \"ms\": %.4f}\n", name, ms);
}

__global__ void do_nothing() {}

__global__ void split_tiles(const __grid_constant__ Quadtree tree, const Ballot* keep_masks, Ballot* scratch) {
  const std::uint32_t tile = blockIdx.x * blockDim.y + threadIdx.y;
  const std::uint32_t first = tile * kFactorsPerTile;
  for (int i = threadIdx.x; i < kFactorsPerTile; i += gpu::kLaneCount) scratch[first + i] = keep_masks[first + i];
  gpu::sync_subgroup();
  const gpu::TileOrigin origin{static_cast<int>(tile % 64 * 32), static_cast<int>(tile / 64 * 32)};
  gpu::split_tile(tree, 0, {0, first, kFactorsPerTile}, origin, gpu::make_prefix_ballot(kChildCount), scratch + first);
}

/// The input of CUB's select: every pair of a child tile and a factor, in output order.
struct ChildFactorPairs {
  const Factor* factors;
  const Ballot* keep_masks;

  __host__ __device__ static int get_factor_index(int pair) {
    return pair / (kChildCount * kFactorsPerTile) * kFactorsPerTile + pair % kFactorsPerTile;
  }
  __host__ __device__ static int get_child_index(int pair) { return pair / kFactorsPerTile % kChildCount; }
};

struct SurvivalPredicate : ChildFactorPairs {
  __host__ __device__ bool operator()(int pair) const {
    return (keep_masks[get_factor_index(pair)] >> get_child_index(pair) & 1) != 0;
  }
};

struct ChildFactorTransform : ChildFactorPairs {
  __host__ __device__ Factor operator()(int pair) const {
    Factor factor = factors[get_factor_index(pair)];
    factor.tile_origin += get_child_index(pair);
    return factor;
  }
};

void compare_compactions() {
  std::mt19937 random(1);
  // Each factor survives in a quarter of the children, on average.
  std::vector<Ballot> random_keep_masks(kFactorCount);
  for (Ballot& ballot : random_keep_masks) ballot = random() & random() & ((1 << kChildCount) - 1);
  const thrust::device_vector<Ballot> keep_masks = random_keep_masks;
  thrust::device_vector<Ballot> scratch(kFactorCount);
  thrust::device_vector<Factor> factors((1 + kChildCount) * kFactorCount);
  thrust::device_vector<BrushIdTexel> texels(kTileCount * kChildCount);
  thrust::device_vector<FrameCounters> counters(1);
  const thrust::device_vector<FrameCounters> initial_counters(1, FrameCounters{kFactorCount});

  const Quadtree tree{{{nullptr, nullptr, 5, 64}, {texels.data().get(), nullptr, 3, 256}},
                      2,
                      factors.data().get(),
                      static_cast<std::uint32_t>(factors.size()),
                      kMaxSlotCount,
                      counters.data().get()};
  const auto reset_counters = [&] {
    cudaMemcpyAsync(tree.counters, initial_counters.data().get(), sizeof(FrameCounters), cudaMemcpyDeviceToDevice);
  };
  report_time("Split 262,144 factors among 16 children each: histopyramid", [&] {
    reset_counters();
    split_tiles<<<kTileCount / 4, dim3(gpu::kLaneCount, 4)>>>(tree, keep_masks.data().get(), scratch.data().get());
  });

  const ChildFactorPairs pairs{tree.factors, keep_masks.data().get()};
  const thrust::counting_iterator<int> pair_indices(0);
  std::size_t temporary_bytes = 0;
  const auto run_cub_select = [&](void* memory) {
    cub::DeviceSelect::Flagged(
        memory, temporary_bytes, thrust::make_transform_iterator(pair_indices, ChildFactorTransform{pairs}),
        thrust::make_transform_iterator(pair_indices, SurvivalPredicate{pairs}), tree.factors + kFactorCount,
        &tree.counters->max_texel_factor_count, kFactorCount * kChildCount);
  };
  run_cub_select(nullptr);
  thrust::device_vector<char> memory(temporary_bytes);
  report_time("The same factors with CUB's select, which writes no brush id image", [&] {
    reset_counters();
    run_cub_select(memory.data().get());
  });
}

}  // namespace

int main() try {
  thrust::device_vector<std::uint32_t> image(3840 * 2160);
  report_time("Launch floor: as many empty kernels as a frame has", [] {
    for (int launch = 0; launch < kLaunchesPerFrame; ++launch) do_nothing<<<1, 1>>>();
  });
  report_time("Memory floor: fill a 3840x2160 image",
              [&] { cudaMemsetAsync(image.data().get(), 1, image.size() * sizeof(std::uint32_t)); });
  compare_compactions();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
