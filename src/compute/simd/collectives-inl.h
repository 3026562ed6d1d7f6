// Subgroup collectives, built on the SIMD primitives of highway-inl.h or warp.cuh.

namespace kerf::KERF_TARGET {

/// One bit for each lane of a packet.
using Ballot = std::uint64_t;

/// The number of vectors in a packet of `kPacketWidth` lanes.
inline constexpr int kPacketVectorCount = kPacketWidth / kLaneCount;
inline constexpr Ballot kFullBallot = ~Ballot{0};

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare.
#define KERF_EACH_VECTOR(v) KERF_UNROLL for (int v = 0; (v) < kPacketVectorCount; ++(v))

/// Returns a ballot with the lowest `count` bits set. `count` is clamped to [0, 64].
KERF_INLINE Ballot make_prefix_ballot(int count) {
  return count >= 64 ? kFullBallot : count <= 0 ? 0 : (Ballot{1} << count) - 1;
}

KERF_INLINE Ballot vector_to_ballot(int v, Mask mask) {
  return Ballot{ballot(mask)} << v * kLaneCount;
}

KERF_INLINE Mask ballot_to_mask(int v, Ballot lanes) {
  return bits_to_mask(lanes >> v * kLaneCount);
}

KERF_INLINE bool any_in_vector(int v, Ballot lanes) {
  return (lanes >> v * kLaneCount & make_prefix_ballot(kLaneCount)) != 0;
}

KERF_INLINE Uint get_packet_lane_index(int v) {
  return get_lane_index() + Uint(static_cast<std::uint32_t>(v * kLaneCount));
}

/// Rounds `value`, in [-2^22, 2^22], to the nearest integer, in two's complement.
KERF_INLINE Uint to_int(Float value) {
  return float_to_bits(value + 12582912.0F) - Uint(0x4b400000U);
}

/// Returns `low` if `value` is NaN.
KERF_INLINE Float clamp(Float value, Float low, Float high) {
  return min(max(value, low), high);
}

/// Returns `table[index]` in the lanes of `mask`, which must not be empty. One load suffices if they share an index.
KERF_INLINE Uint gather_coherent(const std::uint32_t* table, Uint index, Mask mask) {
  const std::uint32_t first_index = LaneArray<std::uint32_t>(index)[find_lowest_bit(ballot(mask))];
  if (!any(mask & !equal(index, Uint(first_index)))) return table[first_index];
  return gather(table, select(mask, index, Uint(0U)));
}

KERF_INLINE Float gather_float(const float* table, Uint index) {
  return bits_to_float(gather(reinterpret_cast<const std::uint32_t*>(table), index));
}

KERF_INLINE bool is_leader() {
  return get_thread_index() == 0;
}

/// Stores a subgroup-uniform `value`, with barriers so that every thread of the subgroup may read it back.
template <class T>
KERF_INLINE void store_uniform(T& destination, const T& value) {
  sync_subgroup();
  if (is_leader()) destination = value;
  sync_subgroup();
}

/// One value for each lane of a subgroup of `Width` lanes, for divergent work. Each thread stores `kSlotCount` of them.
template <class T, int Width>
struct PerLane {
  static constexpr int kSlotCount = Width / kSubgroupThreadCount;

  T slots[kSlotCount];

  KERF_INLINE static int get_lane(int slot) { return slot * kSubgroupThreadCount + get_thread_index(); }
  KERF_INLINE T& operator[](int slot) { return slots[slot]; }
};

/// Transposes a bit matrix by recursive block swaps: bit i of lane j becomes bit j of lane i.
template <int Width, int Distance = Width / 2, class Word>
KERF_INLINE void transpose(PerLane<Word, Width>& matrix) {
  constexpr Word kLowMask = static_cast<Word>(~Word{0} / ((Word{1} << Distance) + 1));
  if constexpr (Distance >= kSubgroupThreadCount) {
    constexpr int kSlotDistance = Distance / kSubgroupThreadCount;
    for (int block = 0; block < matrix.kSlotCount; block += 2 * kSlotDistance) {
      for (int slot = block; slot < block + kSlotDistance; ++slot) {
        const Word swap_bits = (matrix[slot] >> Distance ^ matrix[slot + kSlotDistance]) & kLowMask;
        matrix[slot] ^= swap_bits << Distance;
        matrix[slot + kSlotDistance] ^= swap_bits;
      }
    }
  } else {
    const bool is_upper = (get_thread_index() & Distance) != 0;
    for (Word& local : matrix.slots) {
      const Word remote = shuffle_xor(local, Distance);
      local = is_upper ? (local & ~kLowMask) | (remote >> Distance & kLowMask)
                       : (local & kLowMask) | (remote & kLowMask) << Distance;
    }
  }
  if constexpr (Distance > 1) transpose<Width, Distance / 2>(matrix);
}

/// Replaces `values` with their exclusive prefix sums, and returns the total.
template <int Width>
KERF_INLINE std::uint32_t exclusive_scan(PerLane<std::uint32_t, Width>& values) {
  std::uint32_t total = 0;
  for (std::uint32_t& value : values.slots) {
    std::uint32_t sum = 0;
    value = total + subgroup_exclusive_sum(value, sum);
    total += sum;
  }
  return total;
}

/// Adds `amount` to `counter` with one atomic operation for the subgroup, and returns the previous value.
template <class T>
KERF_INLINE T reserve_range(T* counter, T amount) {
  return broadcast_first_thread(is_leader() && amount > 0 ? atomic_add(counter, amount) : T{0});
}

/// Calls `body(i)` for each index in [0, `count`) that belongs to a work item which `workgroup` fetches.
template <class Body>
KERF_INLINE void for_each_assigned_index(const Launch& launch, const Workgroup& workgroup, std::uint32_t count,
                                         std::uint32_t indices_per_work_item, Body body) {
  for (std::uint32_t work_index;
       (work_index = workgroup.fetch_next_work_item(launch.next_work_index)) < launch.work_item_count;) {
    for (std::uint32_t i = work_index * indices_per_work_item;
         i < std::min((work_index + 1) * indices_per_work_item, count); ++i) {
      body(i);
      sync_subgroup();
    }
  }
}

/// Returns the subset of `lanes` that satisfy `predicate(lane)`. Any thread may evaluate any lane.
template <class Predicate>
KERF_INLINE Ballot ballot_if(Ballot lanes, Predicate predicate) {
  Ballot found = 0;
  for_each_bit(lanes, [&](int /*rank*/, int lane) KERF_INLINE_LAMBDA { found |= Ballot{predicate(lane)} << lane; });
  return subgroup_or(found);
}

/// Appends the values that each thread's `generate(push)` pushes, in thread order, to a buffer that already has `count`
/// values. `store_value(index, value)` stores one value, and `flush(count)` consumes a full buffer. `generate` may be
/// called more than once.
template <class Store, class Flush, class Generate>
KERF_INLINE void append_in_order(int& count, int capacity, Store store_value, Flush flush, Generate generate) {
  if constexpr (kSubgroupThreadCount == 1) {
    generate([&count, capacity, store_value, flush](const auto& value) KERF_INLINE_LAMBDA {
      store_value(count, value);
      if (++count == capacity) flush(std::exchange(count, 0));
    });
  } else {
    // The first iteration only counts: `first` is out of range, so nothing is stored.
    int first = capacity;
    int local_count = 1;
    for (bool is_counting = true;; is_counting = false) {
      int index = first;
      if (is_counting || (first < capacity && first + local_count > 0)) {
        generate([&index, capacity, store_value](const auto& value) {
          if (index >= 0 && index < capacity) store_value(index, value);
          ++index;
        });
      }
      if (is_counting) {
        std::uint32_t total = 0;
        local_count = index - first;
        first = count + static_cast<int>(subgroup_exclusive_sum(local_count, total));
        count += static_cast<int>(total);
        continue;
      }
      if (count < capacity) return;
      sync_subgroup();
      flush(capacity);
      sync_subgroup();
      count -= capacity;
      first -= capacity;
    }
  }
}

/// Returns this worker's `byte_count` bytes of `scratch`, or null if `scratch` is too small to include this worker.
KERF_INLINE std::byte* get_worker_scratch(const Scratch& scratch, const Workgroup& workgroup, std::size_t byte_count) {
  byte_count = (byte_count + 127) / 128 * 128;
  return (workgroup.worker_index + 1) * byte_count <= scratch.size
             ? scratch.memory + workgroup.worker_index * byte_count
             : nullptr;
}

}  // namespace kerf::KERF_TARGET
