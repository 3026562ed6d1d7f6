// The SIMD primitives on the CPU, implemented with Highway. This file is included once for each instruction set, inside
// its target region. A subgroup is one thread with one vector of lanes. warp.cuh has the same interface.

#define KERF_TARGET KERF_FAMILY::HWY_NAMESPACE
#if HWY_IS_ASAN  // Instrumenting fully inlined kernels takes a compiler over ten minutes.
#define KERF_INLINE_LAMBDA
#else
#define KERF_INLINE_LAMBDA __attribute__((always_inline))
#endif
#define KERF_INLINE inline KERF_INLINE_LAMBDA
#define KERF_FUNCTION inline
#define KERF_NOINLINE inline __attribute__((noinline))
#define KERF_CPU_NOINLINE KERF_NOINLINE
#define KERF_UNROLL _Pragma("GCC unroll 8")
#define KERF_NO_UNROLL  // Only a GPU is short of instruction cache.

namespace kerf::KERF_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, 16>;
using UintTag = hn::RebindToUnsigned<FloatTag>;
using IntTag = hn::RebindToSigned<FloatTag>;

inline constexpr int kLaneCount = static_cast<int>(hn::MaxLanes(FloatTag()));
inline constexpr int kSubgroupThreadCount = 1;
inline constexpr TileShape kTile = kThreadTile;

struct Float {
  hn::Vec<FloatTag> raw;

  Float() = default;
  KERF_INLINE Float(hn::Vec<FloatTag> lanes) : raw(lanes) {}
  KERF_INLINE Float(float value) : raw(hn::Set(FloatTag(), value)) {}
};

struct Uint {
  hn::Vec<UintTag> raw;

  Uint() = default;
  KERF_INLINE Uint(hn::Vec<UintTag> lanes) : raw(lanes) {}
  KERF_INLINE Uint(std::uint32_t value) : raw(hn::Set(UintTag(), value)) {}
};

struct Mask {
  hn::Mask<FloatTag> raw;
};

// clang-format off
KERF_INLINE Float operator+(Float a, Float b) { return hn::Add(a.raw, b.raw); }
KERF_INLINE Float operator-(Float a, Float b) { return hn::Sub(a.raw, b.raw); }
KERF_INLINE Float operator*(Float a, Float b) { return hn::Mul(a.raw, b.raw); }
KERF_INLINE Float operator/(Float a, Float b) { return hn::Div(a.raw, b.raw); }
KERF_INLINE Float operator-(Float a) { return hn::Neg(a.raw); }
KERF_INLINE Float mul_add(Float a, Float b, Float c) { return hn::MulAdd(a.raw, b.raw, c.raw); }
KERF_INLINE Float min(Float a, Float b) { return hn::Min(a.raw, b.raw); }
KERF_INLINE Float max(Float a, Float b) { return hn::Max(a.raw, b.raw); }
KERF_INLINE Float abs(Float a) { return hn::Abs(a.raw); }
KERF_INLINE Float floor(Float a) { return hn::Floor(a.raw); }
KERF_INLINE Float sqrt(Float a) { return hn::Sqrt(a.raw); }
KERF_INLINE Mask operator<(Float a, Float b) { return {hn::Lt(a.raw, b.raw)}; }
KERF_INLINE Mask operator<=(Float a, Float b) { return {hn::Le(a.raw, b.raw)}; }
KERF_INLINE Mask operator>(Float a, Float b) { return b < a; }
KERF_INLINE Mask operator>=(Float a, Float b) { return b <= a; }
KERF_INLINE Mask equal(Float a, Float b) { return {hn::Eq(a.raw, b.raw)}; }

KERF_INLINE Uint operator+(Uint a, Uint b) { return hn::Add(a.raw, b.raw); }
KERF_INLINE Uint operator-(Uint a, Uint b) { return hn::Sub(a.raw, b.raw); }
KERF_INLINE Uint operator*(Uint a, Uint b) { return hn::Mul(a.raw, b.raw); }
/// `abs_int` and `min_int` treat lanes as signed.
KERF_INLINE Uint abs_int(Uint a) { return hn::BitCast(UintTag(), hn::Abs(hn::BitCast(IntTag(), a.raw))); }
KERF_INLINE Uint min_int(Uint a, Uint b) { return hn::BitCast(UintTag(), hn::Min(hn::BitCast(IntTag(), a.raw), hn::BitCast(IntTag(), b.raw))); }
KERF_INLINE Uint operator&(Uint a, Uint b) { return hn::And(a.raw, b.raw); }
KERF_INLINE Uint operator|(Uint a, Uint b) { return hn::Or(a.raw, b.raw); }
KERF_INLINE Uint operator^(Uint a, Uint b) { return hn::Xor(a.raw, b.raw); }
KERF_INLINE Uint operator<<(Uint a, int bits) { return hn::ShiftLeftSame(a.raw, bits); }
KERF_INLINE Uint operator>>(Uint a, int bits) { return hn::ShiftRightSame(a.raw, bits); }
KERF_INLINE Mask equal(Uint a, Uint b) { return {hn::RebindMask(FloatTag(), hn::Eq(a.raw, b.raw))}; }

KERF_INLINE Mask operator&(Mask a, Mask b) { return {hn::And(a.raw, b.raw)}; }
KERF_INLINE Mask operator|(Mask a, Mask b) { return {hn::Or(a.raw, b.raw)}; }
KERF_INLINE Mask operator!(Mask a) { return {hn::Not(a.raw)}; }
KERF_INLINE bool any(Mask a) { return !hn::AllFalse(FloatTag(), a.raw); }

KERF_INLINE Uint float_to_bits(Float a) { return hn::BitCast(UintTag(), a.raw); }
KERF_INLINE Float bits_to_float(Uint a) { return hn::BitCast(FloatTag(), a.raw); }
KERF_INLINE Float to_float(Uint a) { return hn::ConvertTo(FloatTag(), hn::BitCast(IntTag(), a.raw)); }
KERF_INLINE Float select(Mask m, Float if_true, Float if_false) { return hn::IfThenElse(m.raw, if_true.raw, if_false.raw); }
KERF_INLINE Uint select(Mask m, Uint if_true, Uint if_false) { return float_to_bits(select(m, bits_to_float(if_true), bits_to_float(if_false))); }

KERF_INLINE Uint get_lane_index() { return hn::Iota(UintTag(), 0); }
KERF_INLINE Float load(const float* source) { return hn::LoadU(FloatTag(), source); }
KERF_INLINE Uint load(const std::uint32_t* source) { return hn::LoadU(UintTag(), source); }
KERF_INLINE void store(float* destination, Float a) { hn::StoreU(a.raw, FloatTag(), destination); }
KERF_INLINE void store(std::uint32_t* destination, Uint a) { hn::StoreU(a.raw, UintTag(), destination); }
/// An aligned non-temporal store. Other threads observe it after `flush_non_temporal_stores`.
KERF_INLINE void store_non_temporal(std::uint32_t* destination, Uint a) { hn::Stream(a.raw, UintTag(), destination); }
KERF_INLINE void prefetch(const void* address) { __builtin_prefetch(address); }
KERF_INLINE void flush_non_temporal_stores() { hwy::FlushStream(); }
KERF_INLINE float reduce_min(Float a) { return hn::GetLane(hn::MinOfLanes(FloatTag(), a.raw)); }
KERF_INLINE float reduce_max(Float a) { return hn::GetLane(hn::MaxOfLanes(FloatTag(), a.raw)); }
KERF_INLINE float reduce_sum(Float a) { return hn::GetLane(hn::SumOfLanes(FloatTag(), a.raw)); }

KERF_INLINE int get_thread_index() { return 0; }
KERF_INLINE void sync_subgroup() {}
KERF_INLINE int count_bits(std::uint64_t bits) { return std::popcount(bits); }
/// Returns 64 if `bits` is 0.
KERF_INLINE int find_lowest_bit(std::uint64_t bits) { return std::countr_zero(bits); }
KERF_INLINE int find_highest_bit(std::uint64_t bits) { return 63 - std::countl_zero(bits); }
/// Operations across the threads of a subgroup. `exchange` returns the `value` of the thread whose index is this
/// thread's XOR `distance`.
template <class T> KERF_INLINE T shuffle_xor(T value, int /*distance*/) { return value; }
template <class T> KERF_INLINE T broadcast_first_thread(T value) { return value; }
/// Returns `value`, which must be equal in all threads. It tells that to a compiler that cannot prove it.
template <class T> KERF_INLINE T assume_uniform(T value) { return value; }
KERF_INLINE float subgroup_min(float value) { return value; }
KERF_INLINE std::uint64_t subgroup_or(std::uint64_t bits) { return bits; }
KERF_INLINE std::uint32_t subgroup_exclusive_sum(std::uint32_t value, std::uint32_t& total) { total = value; return 0; }
// clang-format on

KERF_INLINE Uint gather(const std::uint32_t* table, Uint index) {
  return hn::GatherIndex(UintTag(), table, hn::BitCast(IntTag(), index.raw));
}

/// Bit i is lane i.
KERF_INLINE std::uint32_t ballot(Mask mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(FloatTag(), mask.raw, reinterpret_cast<std::uint8_t*>(&bits));
  return static_cast<std::uint32_t>(bits);
}

KERF_INLINE Mask bits_to_mask(std::uint64_t bits) {
  return {hn::LoadMaskBits(FloatTag(), reinterpret_cast<const std::uint8_t*>(&bits))};
}

/// Returns the absolute difference of each of the four bytes of a lane.
KERF_INLINE Uint byte_distance(Uint a, Uint b) {
#if HWY_TARGET == HWY_SCALAR
  std::uint32_t distance = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    distance |= std::abs(int(a.raw.raw >> shift & 255) - int(b.raw.raw >> shift & 255)) << shift;
  }
  return distance;
#else
  const hn::Repartition<std::uint8_t, UintTag> bytes;
  const auto x = hn::BitCast(bytes, a.raw);
  const auto y = hn::BitCast(bytes, b.raw);
  return hn::BitCast(UintTag(), hn::Or(hn::SaturatedSub(x, y), hn::SaturatedSub(y, x)));
#endif
}

// Operations on each 16-bit half of a lane: the high 16 bits of a product, and a saturating sum.
#if HWY_TARGET == HWY_SCALAR
KERF_INLINE Uint scale_halves(Uint a, Uint b) {
  return (a.raw.raw & 0xffff) * (b.raw.raw & 0xffff) >> 16 | ((a.raw.raw >> 16) * (b.raw.raw >> 16) & 0xffff0000);
}
KERF_INLINE Uint add_halves(Uint a, Uint b) {
  return std::min((a.raw.raw & 0xffff) + (b.raw.raw & 0xffff), 0xffffU) |
         std::min((a.raw.raw >> 16) + (b.raw.raw >> 16), 0xffffU) << 16;
}
#else
KERF_INLINE auto to_halves(Uint a) {
  return hn::BitCast(hn::Repartition<std::uint16_t, UintTag>(), a.raw);
}
KERF_INLINE Uint scale_halves(Uint a, Uint b) {
  return hn::BitCast(UintTag(), hn::MulHigh(to_halves(a), to_halves(b)));
}
KERF_INLINE Uint add_halves(Uint a, Uint b) {
  return hn::BitCast(UintTag(), hn::SaturatedAdd(to_halves(a), to_halves(b)));
}
#endif

/// Stores the lanes of `mask` contiguously (a compress store). It may overwrite up to a full vector at `destination`.
KERF_INLINE void store_packed(float* destination, Float value, Mask mask) {
#if HWY_TARGET == HWY_AVX2  // Highway 1.0 copies its table to the stack on every call.
  static constexpr auto kPermutations = [] {
    std::array<std::array<std::int32_t, 8>, 256> permutations{};
    for (int bits = 0; bits < 256; ++bits) {
      for (int lane = 0, rank = 0; lane < 8; ++lane) {
        if ((bits >> lane & 1) != 0) permutations[bits][rank++] = lane;
      }
    }
    return permutations;
  }();
  store(destination,
        hn::TableLookupLanes(value.raw, hn::SetTableIndices(FloatTag(), kPermutations[ballot(mask)].data())));
#else
  store(destination, hn::Compress(value.raw, mask.raw));
#endif
}

/// Loads vector `v` of an 8x8 block of an image.
template <class T>
KERF_INLINE auto load_rows(const T* block, std::ptrdiff_t stride, int v) {
  const T* source = block + v * kLaneCount / 8 * stride + v * kLaneCount % 8;
#if HWY_MAX_BYTES < 64
  return load(source);
#else
  const hn::CappedTag<T, 8> half;
  const hn::CappedTag<T, 16> full;
  return decltype(load(source))(hn::Combine(full, hn::LoadU(half, source + stride), hn::LoadU(half, source)));
#endif
}

template <class T, class Lanes>
KERF_INLINE void store_rows(T* block, std::ptrdiff_t stride, int v, Lanes value) {
  T* destination = block + v * kLaneCount / 8 * stride + v * kLaneCount % 8;
#if HWY_MAX_BYTES < 64
  store(destination, value);
#else
  const hn::CappedTag<T, 8> half;
  hn::StoreU(hn::LowerHalf(half, value.raw), half, destination);
  hn::StoreU(hn::UpperHalf(half, value.raw), half, destination + stride);
#endif
}

/// A vector with indexed lane access. All threads of the subgroup must read together.
template <class T>
class LaneArray {
 public:
  template <class Lanes>
  KERF_INLINE explicit LaneArray(Lanes value) {
    store(lanes_, value);
  }
  KERF_INLINE T operator[](int lane) const { return lanes_[lane]; }

 private:
  T lanes_[kLaneCount];
};
using FloatLaneArray = LaneArray<float>;

/// The approximate cost of one `scatter_add`, in vector stores.
inline constexpr int kScatterCost = kLaneCount;

/// Adds `value` to `table[index]` in each lane of `mask`. Several lanes may have the same index.
KERF_INLINE void scatter_add(std::uint32_t* table, Uint index, Uint value, Mask mask) {
  const LaneArray<std::uint32_t> indices(select(mask, index, Uint(0U)));
  const LaneArray<std::uint32_t> values(select(mask, value, Uint(0U)));
  for (int lane = 0; lane < kLaneCount; ++lane) table[indices[lane]] += values[lane];
}

/// Calls `body(lane, value)` for each lane of `mask`, only on that lane's thread.
template <class Body>
KERF_INLINE void for_each_lane(Mask mask, Float values, Body body) {
  const FloatLaneArray lane_values(values);
  for (std::uint32_t rest = ballot(mask); rest != 0; rest &= rest - 1)
    body(find_lowest_bit(rest), lane_values[find_lowest_bit(rest)]);
}

/// Calls `body(v)` for each vector of a packet that has a lane in `lanes`.
template <class Body>
KERF_INLINE void for_each_active_vector(std::uint64_t lanes, Body body) {
  while (lanes != 0) {
    const int v = find_lowest_bit(lanes) / kLaneCount;
    lanes &= ~(((std::uint64_t{1} << kLaneCount) - 1) << v * kLaneCount);
    body(v);
  }
}

/// Calls `body(rank, lane)` for each set bit, on any thread of the subgroup. `rank` counts the set bits below it.
template <class Body>
KERF_INLINE void for_each_bit(std::uint64_t lanes, Body body) {
  for (int rank = 0; lanes != 0; lanes &= lanes - 1) body(rank++, find_lowest_bit(lanes));
}

/// Returns the old value.
template <class T>
KERF_INLINE T atomic_add(T* counter, T amount) {
  return __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}

KERF_INLINE std::uint32_t atomic_exchange(std::uint32_t* address, std::uint32_t value) {
  return __atomic_exchange_n(address, value, __ATOMIC_RELAXED);
}

KERF_INLINE std::uint32_t atomic_read(const std::uint32_t* address) {
  return __atomic_load_n(address, __ATOMIC_RELAXED);
}

KERF_INLINE void atomic_max(std::uint32_t* address, std::uint32_t value) {
  std::uint32_t current = atomic_read(address);
  while (current < value &&
         !__atomic_compare_exchange_n(address, &current, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
}

/// The subgroups that process one work item together. On the CPU there is always exactly one.
struct Workgroup {
  static constexpr int rank = 0;
  static constexpr int size = 1;

  int worker_index;

  KERF_INLINE void sync() const {}
  /// Returns whether `vote` is true on every thread of the workgroup.
  KERF_INLINE bool vote_all(bool vote) const { return vote; }
  /// An expired deadline stops the kernel here, by an exception.
  KERF_INLINE std::uint32_t fetch_next_work_item(std::uint32_t* counter) const {
    check_deadline();
    return atomic_add(counter, 1U);
  }
};

}  // namespace kerf::KERF_TARGET
