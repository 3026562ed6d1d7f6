// Booleans of the lists of points at which rays cross the surfaces of solids, by sorting and sweeping. The translucent
// trace needs every crossing of a ray, and finds n of them in one pass and a few sorts.

namespace kerf::KERF_TARGET {

KERF_INLINE Mask differs(Mask a, Mask b) {
  return (a | b) & !(a & b);
}

/// `a` and `b` must be below 2^31.
KERF_INLINE Mask is_less(Uint a, Uint b) {
  return equal((a - b) >> 31, Uint(1U));
}

/// Whether `a` and `b` are at most one depth bias apart.
KERF_INLINE Mask are_coincident(const CameraUniforms& camera, const Crossing& a, const Crossing& b) {
  const Float far = max(a.depth, b.depth);
  const Float depth_bias = max(unpack_depth_bias(a.face), unpack_depth_bias(b.face));
  return (offset_depth(camera, min(a.depth, b.depth), depth_bias) >= far) & (far < kMiss);
}

/// A solid along each ray, as layers [`first`, `end`) of a `CrossingBuffer`. A Boolean is deferred, so that all its
/// operands share one sort.
struct CrossingList {
  enum class Operation : std::uint8_t { kNone, kAnd, kOr };

  int first, end;
  /// The deferred operation, whose operands' crossings the layers hold.
  Operation operation;
  /// A ray is inside while this number, plus its entries and minus its exits, is positive.
  int initial_winding;

  KERF_INLINE bool is_empty() const { return first == end && initial_winding <= 0; }
};

/// Replaces the crossings of the operands of `list` with those of the result. A run of coincident crossings counts as
/// one step, which removes films and the faces between touching operands.
KERF_NOINLINE void sweep_crossings(const CameraUniforms& camera, CrossingBuffer buffer, CrossingList list) {
  const bool is_or = list.operation == CrossingList::Operation::kOr;
  list.end = presort_layers(buffer, list.first, list.end);
  for (int v = 0; v < kPacketVectorCount; ++v) {
    const bool may_coincide = sort_crossings(camera, buffer, v, list.first, list.end);
    Float winding = static_cast<float>(list.initial_winding);
    Mask was_inside = winding > 0.0F;
    Crossing selected{kMiss, 0U, 0U};
    Crossing next = buffer.load_crossing(v, list.first);
    for (int i = list.first; i < list.end && any(next.depth < kMiss); ++i) {
      const Crossing current = next;
      next = i + 1 < list.end ? buffer.load_crossing(v, i + 1) : Crossing{kMiss, 0U, 0U};
      const Mask is_entry = current.is_entry();
      const Mask is_present = !current.is_placeholder();
      winding = winding + select(is_present, select(is_entry, Float(1.0F), Float(-1.0F)), Float(0.0F));

      if (!may_coincide) {
        const Mask has_changed = differs(winding > 0.0F, was_inside);
        if (any(!has_changed))
          buffer.store_crossing(v, i, {select(has_changed, current.depth, Float(kMiss)), current.face, current.tag});
        was_inside = winding > 0.0F;
        continue;
      }

      // A union is entered at the first entry of a run and left at its last exit, and an intersection the other way
      // round. Among parallel faces, a union shows the latest brush, and an intersection the earliest.
      Mask is_preferred = selected.depth >= kMiss;
      if (any(!is_preferred)) {
        const Mask is_parallel = are_parallel(current.face, selected.face);
        const Mask is_later = is_less(selected.get_brush(), current.get_brush());
        is_preferred = is_preferred | (is_parallel & (is_or ? is_later : !is_later)) |
                       ((!is_parallel) & (is_or ? was_inside : !was_inside));
      }
      selected = select_crossing(is_present & is_preferred & differs(is_entry, was_inside), current, selected);

      const Mask ends_run = !are_coincident(camera, current, next);
      const Mask has_changed = ends_run & differs(winding > 0.0F, was_inside);
      buffer.store_crossing(v, i, {select(has_changed, selected.depth, Float(kMiss)), selected.face, selected.tag});
      was_inside = differs(was_inside, has_changed);
      selected.depth = select(ends_run, Float(kMiss), selected.depth);
    }
  }
}

/// Applies the deferred operation of `list`.
KERF_INLINE CrossingList evaluate_list(const CameraUniforms& camera, const CrossingBuffer& buffer,
                                       const CrossingList& list) {
  if (list.operation != CrossingList::Operation::kNone && list.first < list.end) sweep_crossings(camera, buffer, list);
  return {list.first, list.end, CrossingList::Operation::kNone, list.initial_winding > 0 ? 1 : 0};
}

/// Returns the union or the intersection of `a` and `b`, whose layers must be adjacent.
KERF_INLINE CrossingList combine_lists(const CameraUniforms& camera, const CrossingBuffer& buffer, bool is_or,
                                       CrossingList a, CrossingList b) {
  const auto operation = is_or ? CrossingList::Operation::kOr : CrossingList::Operation::kAnd;
  if (a.operation != operation) a = evaluate_list(camera, buffer, a);
  if (b.operation != operation) b = evaluate_list(camera, buffer, b);
  return {a.first, b.end, operation, a.initial_winding + b.initial_winding - (is_or ? 0 : 1)};
}

KERF_INLINE CrossingList complement_list(const CameraUniforms& camera, const CrossingBuffer& buffer,
                                         CrossingList list) {
  list = evaluate_list(camera, buffer, list);
  for (int v = 0; v < kPacketVectorCount; ++v) {
    for (int i = list.first; i < list.end; ++i) {
      const Crossing crossing = buffer.load_crossing(v, i);
      buffer.store_crossing(v, i, {crossing.depth, crossing.face, crossing.tag ^ Uint(Crossing::kTagMask)});
    }
  }
  list.initial_winding = 1 - list.initial_winding;
  return list;
}

}  // namespace kerf::KERF_TARGET
