// Stores and sorts the points at which the rays of a packet cross translucent surfaces.

namespace kerf::KERF_TARGET {

/// One crossing for each ray of a vector. A ray without one has the depth `kMiss`.
struct Crossing {
  static constexpr std::uint32_t kTagMask = (2U << SignedBrush::kTierShift) - 1;
  /// In a sorted list, a ray without a crossing may instead have this tag on a copy of an adjacent crossing.
  static constexpr std::uint32_t kPlaceholderTag = 1U << 30;

  Float depth;
  Uint face;
  /// The brush index for an exit, and its complement in `kTagMask` for an entry. Coincident faces are blended in
  /// ascending order of tags, which puts exits before entries, and later brushes outside earlier ones.
  Uint tag;

  KERF_INLINE static std::uint32_t make_tag(std::uint32_t brush, bool is_entry) {
    return is_entry ? brush ^ kTagMask : brush;
  }
  KERF_INLINE Mask is_placeholder() const { return equal(tag, Uint(kPlaceholderTag)); }
  KERF_INLINE Mask is_entry() const { return equal(tag >> SignedBrush::kTierShift, Uint(1U)); }
  KERF_INLINE Uint get_brush() const { return select(is_entry(), tag ^ Uint(kTagMask), tag); }
};

KERF_INLINE Crossing select_crossing(Mask mask, const Crossing& if_true, const Crossing& if_false) {
  return {select(mask, if_true.depth, if_false.depth), select(mask, if_true.face, if_false.face),
          select(mask, if_true.tag, if_false.tag)};
}

/// The storage of a layer, which is fixed while the layers are reordered by `min_depth`.
struct LayerSlot {
  int storage_index;
  float min_depth;
};

/// An A-buffer in scratch memory: a list of layers, each with one crossing for each ray of a packet. A thread accesses
/// only its own lanes.
class CrossingBuffer {
 public:
  int layer_count = 0;

  KERF_INLINE CrossingBuffer(StoredSpans* memory, int capacity)
      : words_(reinterpret_cast<std::uint32_t*>(memory)),
        slots_(reinterpret_cast<LayerSlot*>(memory + capacity)),
        capacity_(capacity) {
    static_assert(sizeof(StoredSpans) + sizeof(LayerSlot) == kBytesPerCrossingLayer);
  }

  /// Appends `count` uninitialized layers. Returns false, and flags the overflow to the host, if they do not fit.
  KERF_INLINE bool append_layers(const Quadtree& tree, int count) {
    if (layer_count + count > capacity_) {
      atomic_max(&tree.counters->has_crossing_overflow, 1);
      signal_overflow(tree);
      return false;
    }
    sync_subgroup();
    for (int layer = layer_count + get_thread_index(); layer < layer_count + count; layer += kSubgroupThreadCount)
      slots_[layer].storage_index = layer;
    sync_subgroup();
    layer_count += count;
    return true;
  }

  KERF_INLINE LayerSlot& get_slot(int layer) const { return slots_[layer]; }

  KERF_INLINE Crossing load_crossing(int v, int layer) const {
    const std::uint32_t* words = get_words(v, layer);
    return {bits_to_float(load(words)), load(words + kLaneCount), load(words + 2 * kLaneCount)};
  }

  KERF_INLINE void store_crossing(int v, int layer, const Crossing& crossing) const {
    std::uint32_t* words = get_words(v, layer);
    store(words, float_to_bits(crossing.depth));
    store(words + kLaneCount, crossing.face);
    store(words + 2 * kLaneCount, crossing.tag);
  }

 private:
  KERF_INLINE std::uint32_t* get_words(int v, int layer) const {
    return words_ + (static_cast<std::size_t>(v) * capacity_ + slots_[layer].storage_index) * 3 * kLaneCount;
  }

  std::uint32_t* words_;
  LayerSlot* slots_;
  int capacity_;
};

/// Moves the crossing `moving` from layer `position` toward `first`, in steps of `gap`, while it `precedes` the one
/// there. Returns the number of steps.
template <class Precedes>
KERF_INLINE int insert_crossing(const CrossingBuffer& buffer, int v, int first, int position, int gap, Crossing moving,
                                Precedes precedes) {
  int step_count = 0;
  for (; position - gap >= first; position -= gap, ++step_count) {
    const Crossing previous = buffer.load_crossing(v, position - gap);
    const Mask is_swapped = precedes(moving, previous);
    if (!any(is_swapped)) break;
    buffer.store_crossing(v, position, select_crossing(is_swapped, previous, moving));
    moving = select_crossing(is_swapped, moving, previous);
  }
  if (step_count > 0) buffer.store_crossing(v, position, moving);
  return step_count;
}

/// An insertion sort of every `gap`-th crossing in layers [`first`, `end`) of vector `v`.
template <class Precedes>
KERF_INLINE void run_insertion_pass(const CrossingBuffer& buffer, int v, int first, int end, int gap,
                                    Precedes precedes) {
  for (int i = first + gap; i < end; ++i)
    insert_crossing(buffer, v, first, i, gap, buffer.load_crossing(v, i), precedes);
}

/// Returns the first gap of a Shellsort of `count` elements. Each further gap is a third of the previous one.
KERF_INLINE int get_first_sort_gap(int count) {
  int gap = 1;
  while (gap < count / 3) gap = 3 * gap + 1;
  return gap;
}

/// A list of more layers is ordered once for the whole packet, which leaves little to sort for each ray.
inline constexpr int kMaxDirectlySortedLayerCount = 8;

/// Orders the layers of a long range [`first`, `end`) by their nearest crossing. Returns an end beyond which the layers
/// are empty.
KERF_NOINLINE int presort_layers(CrossingBuffer buffer, int first, int end) {
  if (end - first <= kMaxDirectlySortedLayerCount) return end;
  int nonempty_end = first;
  for (int layer = first; layer < end; ++layer) {
    Float depth = kMiss;
    KERF_EACH_VECTOR(v) depth = min(depth, buffer.load_crossing(v, layer).depth);
    const float min_depth = reduce_min(depth);
    if (is_leader()) buffer.get_slot(layer).min_depth = min_depth;
    if (min_depth < kMiss) ++nonempty_end;
  }
  sync_subgroup();
  for (int gap = get_first_sort_gap(end - first); gap > 0 && is_leader(); gap /= 3) {
    for (int layer = first + gap; layer < end; ++layer) {
      const LayerSlot moving = buffer.get_slot(layer);
      int position = layer;
      for (; position - gap >= first && moving.min_depth < buffer.get_slot(position - gap).min_depth; position -= gap)
        buffer.get_slot(position) = buffer.get_slot(position - gap);
      buffer.get_slot(position) = moving;
    }
  }
  sync_subgroup();
  return nonempty_end;
}

/// Sorts each ray's crossings by depth. Returns false only if no two crossings of a ray are coincident.
///
/// Presorted layers are nearly in order, so an insertion sort runs until it has taken too many steps. It replaces each
/// absent crossing with a placeholder, which need not move to the end of the list. The fallback is Shellsort, which
/// needs no gathers.
KERF_NOINLINE bool sort_crossings(const CameraUniforms& camera, CrossingBuffer buffer, int v, int first, int end) {
  const auto is_nearer = [](const Crossing& a, const Crossing& b) KERF_INLINE_LAMBDA { return a.depth < b.depth; };
  Float min_separation = kMiss;
  const auto measure_separation = [&](Mask is_included, Float depth, Float other_depth) KERF_INLINE_LAMBDA {
    const Float separation =
        max(depth, other_depth) - offset_depth(camera, min(depth, other_depth), camera.max_depth_bias);
    min_separation = min(min_separation, select(is_included, separation, Float(kMiss)));
  };
  int remaining_step_count = end - first > kMaxDirectlySortedLayerCount ? 6 * (end - first) : -1;
  Crossing last{-kMiss, 0U, 0U};
  for (int layer = first; layer < end && remaining_step_count >= 0; ++layer) {
    Crossing crossing = buffer.load_crossing(v, layer);
    const Mask is_absent = crossing.depth >= kMiss;
    if (!any(is_absent | (crossing.depth <= offset_depth(camera, last.depth, camera.max_depth_bias)))) {
      last = crossing;
      continue;
    }
    crossing = select_crossing(is_absent, {last.depth, last.face, Crossing::kPlaceholderTag}, crossing);
    buffer.store_crossing(v, layer, crossing);
    Mask is_moving = !is_absent;
    remaining_step_count -= insert_crossing(buffer, v, first, layer, 1, crossing,
                                            [&](const Crossing& a, const Crossing& b) KERF_INLINE_LAMBDA {
                                              measure_separation(is_moving, a.depth, b.depth);
                                              return is_moving = is_moving & is_nearer(a, b);
                                            });
    last = buffer.load_crossing(v, layer);
  }
  if (remaining_step_count >= 0) return any(min_separation <= 0.0F);
  for (int gap = get_first_sort_gap(end - first); gap > 0; gap /= 3)
    run_insertion_pass(buffer, v, first, end, gap, is_nearer);
  return true;
}

}  // namespace kerf::KERF_TARGET
