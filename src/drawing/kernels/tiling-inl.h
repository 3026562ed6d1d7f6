// Tiling: links each line to the tiles that it crosses, and propagates winding numbers down each column of tiles.
//
// A line contributes signed area to everything below it, positive if it runs to the right. Within a column, the
// contributions of the lines above a tile cancel at shared end points. What remains is their crossings of the column's
// right edge, which are counted here, and of the tile's top edge, which belong to lines that the tile has.

namespace kerf::KERF_TARGET {

struct Lines {
  Points start, end;
};

KERF_INLINE Lines load_line_vector(const std::uint32_t* words) {
  const auto load_component = [&](int index)
                                  KERF_INLINE_LAMBDA { return bits_to_float(load(words + index * kLaneCount)); };
  return {{load_component(0), load_component(1)}, {load_component(2), load_component(3)}};
}

/// Prefetches the line vector and the successor of the link at `link_offset`.
KERF_INLINE void prefetch_line_vector(const std::uint32_t* lines, std::uint32_t link_offset) {
  if (link_offset == 0) return;
  const LineLink& link = *reinterpret_cast<const LineLink*>(lines + link_offset);
  for (int word = 0; word < 4 * kLaneCount; word += 16) prefetch(lines + link.vector_offset + word);
  prefetch(lines + link.next);
}

/// Lines clipped to the tile column that starts at `left`. Tiling and coverage must compute bit-identical results.
struct ColumnClip {
  Mask overlaps;
  Lines lines;
  Mask exits, enters;  ///< Through the column's right edge.

  KERF_INLINE ColumnClip(const Lines& unclipped, float left) {
    const Points& start = unclipped.start;
    const Points& end = unclipped.end;
    const float right = left + kTile.width;
    const Float slope = (end.y - start.y) / (end.x - start.x);
    const auto clip_point = [&](const Points& point) KERF_INLINE_LAMBDA {
      const Float x = clamp(point.x, left, right);
      const Float y = clamp(mul_add(x - start.x, slope, start.y), min(start.y, end.y), max(start.y, end.y));
      return Points{x, select(equal(x, point.x), point.y, y)};
    };
    overlaps = (max(start.x, end.x) >= left) & (min(start.x, end.x) < right);
    lines = {clip_point(start), clip_point(end)};
    exits = end.x >= right;
    enters = start.x >= right;
  }
};

/// A worker's bump allocator in the line buffer. After the buffer overflows, it only counts the required size.
class LineAllocator {
 public:
  KERF_INLINE explicit LineAllocator(const FlattenJob& job) : job_(job) {}

  /// Returns the word offset of a new line vector, or 0 after an overflow. Vectors are allocated from the front of a
  /// block, which keeps them aligned, and links from the back.
  KERF_INLINE std::uint32_t allocate_vector() {
    ensure_capacity(4 * kLaneCount);
    front_ += 4 * kLaneCount;
    return is_valid_ ? front_ - 4 * kLaneCount : 0;
  }

  /// Each thread buffers one link, so that the latencies of the subgroup's atomic exchanges overlap.
  KERF_INLINE void add_link(std::uint32_t draw, PathTile& path_tile, std::uint32_t vector_offset,
                            std::uint32_t lane_mask) {
    if (get_thread_index() == pending_count_) {
      pending_draw_ = draw;
      pending_tile_ = &path_tile;
      pending_link_ = {0, vector_offset, lane_mask};
    }
    if (++pending_count_ == kSubgroupThreadCount) finish();
  }

  KERF_INLINE void finish() {
    const int count = std::exchange(pending_count_, 0);
    ensure_capacity(count * kLinkWordCount);
    back_ -= count * kLinkWordCount;
    if (!is_valid_ || get_thread_index() >= count) return;
    const std::uint32_t offset = back_ + get_thread_index() * kLinkWordCount;
    pending_link_.next = atomic_exchange(&pending_tile_->first_link, offset);
    if (job_.uniforms.has_line_batches()) count_link();
    *reinterpret_cast<LineLink*>(job_.uniforms.lines + offset) = pending_link_;
  }

 private:
  static constexpr std::uint32_t kLinkWordCount = sizeof(LineLink) / 4;

  /// Adds the pending link to the length of its list. If it completes a part, it becomes the node of that batch.
  KERF_INLINE void count_link() {
    const RasterUniforms& uniforms = job_.uniforms;
    const std::uint32_t link_count = atomic_add(&pending_tile_->link_count, 1U) + 1;
    if (link_count == uniforms.long_lists.link_count) add_batch(uniforms.long_lists);
    if ((link_count & (uniforms.list_parts.link_count - 1)) != 0) return;
    if (const std::uint32_t index = add_batch(uniforms.list_parts); index != kNoRecord) pending_link_ = {0, 0, index};
  }

  /// Adds a batch for the pending link, and returns its index; or `kNoRecord` if `batches` is full or the list is
  /// shared.
  KERF_INLINE std::uint32_t add_batch(const LineBatches& batches) const {
    if (job_.uniforms.draws[pending_draw_].row_count == 0) return kNoRecord;
    const std::uint32_t index = atomic_add(batches.count, 1U);
    if (index >= batches.capacity) return kNoRecord;
    batches.records[index] = {pending_link_, pending_draw_,
                              static_cast<std::uint32_t>(pending_tile_ - job_.uniforms.path_tiles)};
    return index;
  }

  KERF_INLINE void ensure_capacity(std::uint32_t word_count) {
    if (back_ - front_ >= word_count) return;
    // The first block is unused, so that offset 0 can mean null.
    const std::uint64_t start =
        reserve_range<std::uint64_t>(&job_.uniforms.counters->line_word_count, job_.block_word_count) +
        job_.block_word_count;
    is_valid_ = start + job_.block_word_count <= job_.uniforms.line_capacity;
    front_ = static_cast<std::uint32_t>(start);
    back_ = front_ + job_.block_word_count;
  }

  const FlattenJob& job_;
  std::uint32_t front_ = 0;
  std::uint32_t back_ = 0;
  bool is_valid_ = false;
  int pending_count_ = 0;
  std::uint32_t pending_draw_ = 0;
  PathTile* pending_tile_ = nullptr;
  LineLink pending_link_{};
};

/// Receives the lines of one draw in any order, compacts them into vectors, and links the vectors to path tiles.
class Tiler {
 public:
  KERF_INLINE Tiler(const RasterUniforms& uniforms, std::uint32_t draw_index, LineAllocator& allocator,
                    FlattenScratch& scratch)
      : lines_(uniforms.lines),
        draw_index_(draw_index),
        draw_(uniforms.draws[draw_index]),
        path_tiles_(draw_.row_count == 0 ? uniforms.shared_path_tiles + draw_.object
                                         : uniforms.path_tiles + draw_.first_path_tile),
        allocator_(allocator),
        scratch_(scratch) {}

  KERF_INLINE void add_lines(Mask active_mask, const Points& start, const Points& end) {
    store_packed(scratch_.starts.xs + pending_count_, start.x, active_mask);
    store_packed(scratch_.starts.ys + pending_count_, start.y, active_mask);
    store_packed(scratch_.ends.xs + pending_count_, end.x, active_mask);
    store_packed(scratch_.ends.ys + pending_count_, end.y, active_mask);
    pending_count_ += count_bits(ballot(active_mask));
    if (pending_count_ >= kPacketWidth) flush(kPacketWidth);
  }

  KERF_INLINE void finish() { flush(pending_count_); }

 private:
  KERF_CPU_NOINLINE void flush(int line_count) {
    sync_subgroup();
    for (int index = 0; index < line_count; index += kLaneCount) {
      bin_lines({scratch_.starts.load_vector(index), scratch_.ends.load_vector(index)},
                bits_to_mask(make_prefix_ballot(line_count - index)));
    }
    const Lines remaining{scratch_.starts.load_vector(kPacketWidth), scratch_.ends.load_vector(kPacketWidth)};
    scratch_.starts.store_vector(0, remaining.start);
    scratch_.ends.store_vector(0, remaining.end);
    pending_count_ -= line_count;
    sync_subgroup();
  }

  KERF_INLINE std::uint32_t store_line_vector(const Lines& lines) {
    const std::uint32_t vector_offset = allocator_.allocate_vector();
    if (vector_offset == 0) return 0;
    store(lines_ + vector_offset, float_to_bits(lines.start.x));
    store(lines_ + vector_offset + kLaneCount, float_to_bits(lines.start.y));
    store(lines_ + vector_offset + 2 * kLaneCount, float_to_bits(lines.end.x));
    store(lines_ + vector_offset + 3 * kLaneCount, float_to_bits(lines.end.y));
    return vector_offset;
  }

  KERF_INLINE Float to_tile_column(Float x) const {
    return floor(x * (1.0F / kTile.width)) - static_cast<float>(draw_.column);
  }
  KERF_INLINE Float to_tile_row(Float y) const {
    return floor(y * (1.0F / kTile.height)) - static_cast<float>(draw_.row);
  }

  KERF_INLINE void bin_lines(const Lines& lines, Mask active_mask) {
    const auto& [start, end] = lines;
    active_mask = active_mask & (abs(start.x) + abs(start.y) + abs(end.x) + abs(end.y) < 1e30F);
    if (draw_.row_count == 0)
      return allocator_.add_link(draw_index_, *path_tiles_, store_line_vector(lines), ballot(active_mask));

    const auto column_count = static_cast<float>(draw_.column_count);
    const auto row_count = static_cast<float>(draw_.row_count);
    const Float left = to_tile_column(min(start.x, end.x));
    const Float right = to_tile_column(max(start.x, end.x));
    const Float top = to_tile_row(min(start.y, end.y));
    const Float bottom = to_tile_row(max(start.y, end.y));
    active_mask = active_mask & (right >= 0.0F) & (left < column_count) & (top < row_count);
    if (!any(active_mask)) return;
    const std::uint32_t vector_offset = store_line_vector(lines);

    // Fast path: most lines lie within one tile, and consecutive lines usually share that tile.
    const Mask in_one_tile = active_mask & equal(left, right) & equal(top, bottom) & (top >= 0.0F);
    const Float tile_index = mul_add(top, column_count, left);
    const FloatLaneArray tile_indices(tile_index);
    if (!any(active_mask & !in_one_tile)) {
      for (std::uint32_t remaining = ballot(in_one_tile); remaining != 0;) {
        const float current_index = tile_indices[find_lowest_bit(remaining)];
        const std::uint32_t lane_mask = ballot(equal(tile_index, Float(current_index))) & remaining;
        allocator_.add_link(draw_index_, path_tiles_[static_cast<int>(current_index)], vector_offset, lane_mask);
        remaining &= ~lane_mask;
      }
      return;
    }
    const int last_column = static_cast<int>(std::min(reduce_max(select(active_mask, right, 0.0F)), column_count - 1));
    for (int column = static_cast<int>(std::max(reduce_min(select(active_mask, left, column_count)), 0.0F));
         column <= last_column; ++column) {
      const auto current_column = static_cast<float>(column);
      if (any(active_mask & (left <= current_column) & (right >= current_column)))
        bin_column(lines, active_mask, vector_offset, column);
    }
  }

  KERF_INLINE void bin_column(const Lines& lines, Mask active_mask, std::uint32_t vector_offset, int column) {
    const ColumnClip clipped(lines, static_cast<float>((draw_.column + column) * kTile.width));
    active_mask = active_mask & clipped.overlaps;
    const auto row_count = static_cast<float>(draw_.row_count);
    const Float start_row = to_tile_row(clipped.lines.start.y);
    const Float end_row = to_tile_row(clipped.lines.end.y);
    PathTile* path_tiles = path_tiles_ + column;

    const Float row_below = max(select(clipped.exits, end_row, start_row) + 1.0F, 0.0F);
    const std::uint32_t exit_lanes = ballot(clipped.exits);
    for_each_lane(active_mask & (clipped.exits | clipped.enters) & (row_below < row_count), row_below,
                  [&](int lane, float row) {
                    atomic_add(&path_tiles[static_cast<int>(row) * draw_.column_count].winding,
                               (exit_lanes >> lane & 1) != 0 ? 1U : ~0U);
                  });

    const Float top = select(active_mask, min(start_row, end_row), row_count);
    const Float bottom = select(active_mask, max(start_row, end_row), -1.0F);
    const int last_row = static_cast<int>(std::min(std::max(reduce_max(bottom), -1.0F), row_count - 1));
    for (int row = static_cast<int>(std::min(std::max(reduce_min(top), 0.0F), row_count)); row <= last_row; ++row) {
      const auto current_row = static_cast<float>(row);
      const std::uint32_t lane_mask = ballot((top <= current_row) & (bottom >= current_row));
      if (lane_mask != 0)
        allocator_.add_link(draw_index_, path_tiles[row * draw_.column_count], vector_offset, lane_mask);
    }
  }

  std::uint32_t* lines_;
  std::uint32_t draw_index_;
  DrawInstance draw_;
  PathTile* path_tiles_;
  LineAllocator& allocator_;
  FlattenScratch& scratch_;
  int pending_count_ = 0;
};

KERF_FUNCTION void run(const PropagateWindingJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  for_each_assigned_index(
      job.launch, workgroup, job.run_count, job.runs_per_work_item, [&](std::uint32_t index) KERF_INLINE_LAMBDA {
        const ChunkRun run = job.uniforms.runs[index];
        const DrawInstance draw = job.uniforms.draws[run.draw];
        if (run.first_chunk != 0 || draw.row_count < 2) return;
        // Loading several rows before the first store overlaps the latencies of a GPU's loads.
        constexpr int kUnrolledRowCount = kSubgroupThreadCount == 1 ? 1 : 16;
        for (int column = get_thread_index(); column < draw.column_count; column += kSubgroupThreadCount) {
          PathTile* path_tiles = job.uniforms.path_tiles + draw.first_path_tile + column;
          std::uint32_t winding = 0;
          for (int first = 0; first < draw.row_count; first += kUnrolledRowCount) {
            std::uint32_t deltas[kUnrolledRowCount];
            for (int i = 0; i < kUnrolledRowCount; ++i)
              deltas[i] = first + i < draw.row_count ? path_tiles[(first + i) * draw.column_count].winding : 0;
            for (int i = 0; i < kUnrolledRowCount; ++i) {
              if (first + i < draw.row_count)
                path_tiles[(first + i) * draw.column_count].winding = winding += deltas[i];
            }
          }
        }
      });
}

}  // namespace kerf::KERF_TARGET
