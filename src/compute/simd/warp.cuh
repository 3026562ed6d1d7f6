// The SIMD primitives on CUDA. A subgroup is a warp, with one lane per thread. highway-inl.h documents the contracts.
//
// A kernel is up to twice as fast if the compiler can prove that all its collectives run in uniform control flow. One
// branch that it cannot prove uniform adds convergence barriers and register spills to every loop around it; `BRA.DIV`
// in the disassembly is the sign. The causes are a condition that is read from local or volatile memory (see
// `assume_uniform`), a divergent branch at the very end of a loop (add `sync_subgroup`), and double-precision division.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cub/warp/warp_scan.cuh>

#include "compute/device_image.h"

#define KERF_TARGET KERF_FAMILY::gpu
#define KERF_INLINE __device__ __forceinline__
// nvcc would not inline a large lambda, which moves all that it captures from registers to local memory.
#define KERF_INLINE_LAMBDA __attribute__((always_inline))
#define KERF_FUNCTION KERF_INLINE
#define KERF_NOINLINE __device__ __noinline__ inline
// A call would move its object, and all that it refers to, from registers to local memory.
#define KERF_CPU_NOINLINE KERF_INLINE
#define KERF_UNROLL _Pragma("unroll")
#define KERF_NO_UNROLL _Pragma("unroll 1")

namespace kerf::KERF_TARGET {

inline constexpr int kLaneCount = 32;
inline constexpr int kSubgroupThreadCount = 32;
inline constexpr TileShape kTile = kWarpTile;
inline constexpr unsigned kFullWarpMask = ~0U;

using Float = float;
using Uint = std::uint32_t;
using Mask = bool;

// clang-format off
KERF_INLINE Float mul_add(Float a, Float b, Float c) { return __fmaf_rn(a, b, c); }
KERF_INLINE Float min(Float a, Float b) { return fminf(a, b); }
KERF_INLINE Float max(Float a, Float b) { return fmaxf(a, b); }
KERF_INLINE Float abs(Float a) { return fabsf(a); }
KERF_INLINE Float floor(Float a) { return floorf(a); }
KERF_INLINE Float sqrt(Float a) { return sqrtf(a); }
template <class T> KERF_INLINE Mask equal(T a, T b) { return a == b; }
KERF_INLINE bool any(Mask a) { return __any_sync(kFullWarpMask, a); }
KERF_INLINE std::uint32_t ballot(Mask a) { return __ballot_sync(kFullWarpMask, a); }

KERF_INLINE Uint float_to_bits(Float a) { return __float_as_uint(a); }
KERF_INLINE Float bits_to_float(Uint a) { return __uint_as_float(a); }
KERF_INLINE Float to_float(Uint a) { return static_cast<float>(a); }
KERF_INLINE Float select(Mask m, Float if_true, Float if_false) { return m ? if_true : if_false; }
KERF_INLINE Uint select(Mask m, Uint if_true, Uint if_false) { return m ? if_true : if_false; }
KERF_INLINE Uint abs_int(Uint a) { return ::abs(static_cast<int>(a)); }
KERF_INLINE Uint min_int(Uint a, Uint b) { return ::min(static_cast<int>(a), static_cast<int>(b)); }
KERF_INLINE Uint scale_halves(Uint a, Uint b) { return __byte_perm((a & 0xffff) * (b & 0xffff), (a >> 16) * (b >> 16), 0x7632); }
KERF_INLINE Uint add_halves(Uint a, Uint b) { return __vaddus2(a, b); }
KERF_INLINE Uint byte_distance(Uint a, Uint b) { return __vabsdiffu4(a, b); }

KERF_INLINE int get_thread_index() { return static_cast<int>(threadIdx.x); }
KERF_INLINE Uint get_lane_index() { return threadIdx.x; }
KERF_INLINE Mask bits_to_mask(std::uint64_t bits) { return (static_cast<std::uint32_t>(bits) >> get_lane_index() & 1) != 0; }
template <class T> KERF_INLINE T load(const T* source) { return source[get_lane_index()]; }
template <class T> KERF_INLINE void store(T* destination, T a) { destination[get_lane_index()] = a; }
KERF_INLINE void store_non_temporal(std::uint32_t* destination, Uint a) { store(destination, a); }
KERF_INLINE void prefetch(const void* address) { asm volatile("prefetch.L1 [%0];" ::"l"(address)); }
KERF_INLINE void flush_non_temporal_stores() {}
KERF_INLINE Uint gather(const std::uint32_t* table, Uint index) { return table[index]; }

KERF_INLINE void sync_subgroup() { __syncwarp(); }
KERF_INLINE int count_bits(std::uint64_t bits) { return __popcll(bits); }
KERF_INLINE int find_lowest_bit(std::uint64_t bits) { return __clzll(static_cast<long long>(__brevll(bits))); }
KERF_INLINE int find_highest_bit(std::uint64_t bits) { return 63 - __clzll(static_cast<long long>(bits)); }
template <class T> KERF_INLINE T shuffle_xor(T value, int distance) { return __shfl_xor_sync(kFullWarpMask, value, distance); }
template <class T> KERF_INLINE T broadcast_first_thread(T value) { return __shfl_sync(kFullWarpMask, value, 0); }
// clang-format on

template <class T>
KERF_INLINE T assume_uniform(T value) {
  std::uint32_t words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
  for (std::uint32_t& word : words) word = broadcast_first_thread(word);
  memcpy(&value, words, sizeof(T));
  return value;
}

KERF_INLINE float reduce_max(Float a) {
#if __CUDA_ARCH__ >= 800
  // The hardware reduces only integers. Inverting the magnitude bits of negative floats makes integer order match.
  const auto to_ordered_int = [](int bits) { return bits ^ (bits >> 31 & 0x7fffffff); };
  return __int_as_float(to_ordered_int(__reduce_max_sync(kFullWarpMask, to_ordered_int(__float_as_int(a)))));
#else
  for (int distance = 16; distance > 0; distance /= 2) a = max(a, shuffle_xor(a, distance));
  return a;
#endif
}

KERF_INLINE float reduce_min(Float a) {
  return -reduce_max(-a);
}

KERF_INLINE float reduce_sum(Float a) {
  for (int distance = 16; distance > 0; distance /= 2) a += shuffle_xor(a, distance);
  return a;
}

KERF_INLINE float subgroup_min(float value) {
  return reduce_min(value);
}

KERF_INLINE std::uint64_t subgroup_or(std::uint64_t bits) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(kFullWarpMask, static_cast<unsigned>(bits)) |
         std::uint64_t{__reduce_or_sync(kFullWarpMask, static_cast<unsigned>(bits >> 32))} << 32;
#else
  for (int distance = 16; distance > 0; distance /= 2) bits |= shuffle_xor(bits, distance);
  return bits;
#endif
}

KERF_INLINE void store_packed(float* destination, Float value, Mask mask) {
  const int rank = __popc(ballot(mask) & ((1U << get_lane_index()) - 1));
  if (mask) destination[rank] = value;
}

KERF_INLINE std::uint32_t subgroup_exclusive_sum(std::uint32_t value, std::uint32_t& total) {
  using Scan = cub::WarpScan<std::uint32_t>;
  Scan::TempStorage unused;  // A full warp scans with shuffles only.
  Scan(unused).ExclusiveSum(value, value, total);
  return value;
}

template <class T>
KERF_INLINE T load_rows(const T* block, std::ptrdiff_t stride, int v) {
  return block[(v * 4 + get_thread_index() / 8) * stride + get_thread_index() % 8];
}

template <class T>
KERF_INLINE void store_rows(T* block, std::ptrdiff_t stride, int v, T value) {
  block[(v * 4 + get_thread_index() / 8) * stride + get_thread_index() % 8] = value;
}

template <class T>
class LaneArray {
 public:
  KERF_INLINE explicit LaneArray(T value) : value_(value) {}
  KERF_INLINE T operator[](int lane) const { return __shfl_sync(kFullWarpMask, value_, lane); }

 private:
  T value_;
};
using FloatLaneArray = LaneArray<float>;

inline constexpr int kScatterCost = 2;

KERF_INLINE void scatter_add(std::uint32_t* table, Uint index, Uint value, Mask mask) {
  if (mask) atomicAdd(table + index, value);
}

template <class Body>
KERF_INLINE void for_each_lane(Mask mask, Float value, Body body) {
  if (mask) body(get_thread_index(), value);
}

template <class Body>
KERF_INLINE void for_each_active_vector(std::uint64_t lanes, Body body) {
  // Constant indices let the vectors of a packet stay in registers.
  if (static_cast<std::uint32_t>(lanes) != 0) body(0);
  if (lanes >> 32 != 0) body(1);
}

template <class Body>
KERF_INLINE void for_each_bit(std::uint64_t lanes, Body body) {
  for (int lane = get_thread_index(); lane < 64; lane += kSubgroupThreadCount) {
    if ((lanes >> lane & 1) != 0) body(count_bits(lanes & ((std::uint64_t{1} << lane) - 1)), lane);
  }
}

KERF_INLINE std::uint32_t atomic_add(std::uint32_t* counter, std::uint32_t amount) {
  return atomicAdd(counter, amount);
}

KERF_INLINE std::uint64_t atomic_add(std::uint64_t* counter, std::uint64_t amount) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(counter), amount);
}

KERF_INLINE std::uint32_t atomic_exchange(std::uint32_t* address, std::uint32_t value) {
  return atomicExch(address, value);
}

KERF_INLINE std::uint32_t atomic_read(const std::uint32_t* address) {
  return *static_cast<const volatile std::uint32_t*>(address);
}

KERF_INLINE void atomic_max(std::uint32_t* address, std::uint32_t value) {
  if (__ldcg(address) < value) atomicMax(address, value);
}

/// A workgroup of several warps is one thread block.
struct Workgroup {
  int worker_index;
  int rank;
  int size;
  const std::uint32_t* stop_flag;  ///< See `CudaQueue`.

  KERF_INLINE void sync() const { size > 1 ? __syncthreads() : __syncwarp(); }
  KERF_INLINE bool vote_all(bool vote) const {
    return size > 1 ? __syncthreads_and(vote) : __all_sync(kFullWarpMask, vote);
  }

  /// Once the stop flag is set, returns an index past every work item.
  KERF_INLINE std::uint32_t fetch_next_work_item(std::uint32_t* counter) const {
    const auto take_index = [&] {
      return stop_flag != nullptr && atomic_read(stop_flag) != 0 ? ~0U : atomic_add(counter, 1U);
    };
    sync();
    if (size == 1) return broadcast_first_thread(get_thread_index() == 0 ? take_index() : 0U);
    __shared__ std::uint32_t work_index;
    if (rank == 0 && get_thread_index() == 0) work_index = take_index();
    sync();
    return work_index;
  }
};

}  // namespace kerf::KERF_TARGET
