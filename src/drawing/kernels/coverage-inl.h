// Analytic coverage: computes the exact signed area of an outline in each pixel of a tile.
//
// Areas are summed in fixed point, so that the result is independent of line order and a closed outline cancels
// exactly. An outline that may overlap itself is also multisampled, and a crisp one is only sampled at pixel centers.

namespace kerf::KERF_TARGET {

/// Integrates the area below a line down one pixel column per lane. The integral is quadratic in y while the line
/// crosses the column, and linear after that.
class ColumnIntegrator {
 public:
  template <class Number>
  KERF_INLINE ColumnIntegrator(const OrientedLine<Number>& line, Float column) : curvature_(line.curvature) {
    const Float from = max(column, line.left);
    const Float width = max(min(column + 1.0F, line.right) - from, 0.0F);
    const Float delta_y = width * line.slope;
    extent_ = abs(delta_y);
    weight_ = width * line.sign;
    top_ = mul_add(from - line.left, line.slope, line.left_y) + min(delta_y, 0.0F);
  }

  KERF_INLINE Float get_top() const { return top_; }
  KERF_INLINE Float get_bottom() const { return top_ + extent_; }

  /// Returns the area in `row` minus the area in the previous row. The first call's `row` must contain `get_top()`.
  KERF_INLINE Uint integrate_row(Float row) {
    const Float depth = max(row + 1.0F - top_, 0.0F);
    const Float overlap = min(depth, extent_);
    const Float sum = mul_add(overlap, mul_add(overlap, curvature_, -weight_), weight_ * depth);
    const Uint area = to_int(sum - sum_above_);
    const Uint delta = area - area_above_;
    sum_above_ = sum;
    area_above_ = area;
    return delta;
  }

  /// Returns the delta of the row after the one that contains `get_bottom()`.
  KERF_INLINE Uint get_final_delta() const { return to_int(weight_) - area_above_; }

 private:
  Float curvature_, extent_, weight_, top_;
  Float sum_above_ = 0.0F;
  Uint area_above_ = 0U;
};

/// The position of a list of lines relative to the tile at (`left`, `top`). Shared lines are not tiled: they are
/// translated by the offset, and the tile's winding number is computed from them.
struct LinePlacement {
  bool is_shared;
  float offset_x, offset_y;
  float left, top;
};

KERF_INLINE BatchCoverage& get_batch_coverage(const LineBatches& batches, std::size_t index) {
  return *reinterpret_cast<BatchCoverage*>(batches.coverages + index * batches.bytes_per_coverage);
}

/// The accumulation buffer of one tile. It stores area deltas between rows, and tracks which rows have any.
class CoverageAccumulator {
 public:
  KERF_INLINE CoverageAccumulator(CoverageScratch& scratch, SampleScratch& samples)
      : scratch_(scratch), sampler_(samples) {
    for (int strip = 0; strip < kStripCount; ++strip) {
      for (int row = 0; row < kTile.height; ++row) store(scratch.deltas[strip][row], Uint(0U));
      store(scratch.top_areas[strip], Uint(0U));
      dirty_rows_[strip] = 0;
    }
  }

  /// Accumulates the lines of `path_tile`, and resolves their samples.
  KERF_CPU_NOINLINE void accumulate(const RasterUniforms& uniforms, const DrawStyle& style, PathTile path_tile,
                                    const LinePlacement& placement) {
    const bool has_coverage = path_tile.link_count >= PathTile::kHasCoverage;
    begin_outline(style, path_tile.first_link != 0 && !has_coverage);
    if (has_coverage)
      return add_batch(get_batch_coverage(uniforms.long_lists, path_tile.link_count - PathTile::kHasCoverage));
    winding_ = placement.is_shared ? 0 : path_tile.winding;
    for (std::uint32_t next = path_tile.first_link; next != 0;) {
      const LineLink link = *reinterpret_cast<const LineLink*>(uniforms.lines + next);
      if (link.is_batch()) {
        add_batch(get_batch_coverage(uniforms.list_parts, link.lane_mask));
        next = uniforms.list_parts.records[link.lane_mask].first.next;
      } else {
        add_link(uniforms.lines, link, placement);
        next = link.next;
      }
    }
    Ballot wound_strips = 0;
    has_strip_windings_ |= winding_ != 0;
    for (int strip = kStripCount - 1; has_strip_windings_ && strip >= 0; --strip) {
      wound_strips |= Ballot{winding_ != 0} << strip;
      winding_ += std::exchange(strip_windings_[strip], winding_);
    }
    if (std::exchange(is_multisampled_, false))
      sampler_.resolve(scratch_, dirty_strips_, dirty_rows_, strip_windings_, style.rule);
    dirty_strips_ |= wound_strips;
  }

  /// Accumulates the lines from `link` up to the next batch, and returns the offset of that batch's node or 0.
  KERF_INLINE std::uint32_t accumulate_part(const std::uint32_t* lines, const DrawStyle& style, LineLink link,
                                            const LinePlacement& placement) {
    begin_outline(style, true);
    for (;;) {
      add_link(lines, link, placement);
      const std::uint32_t next = link.next;
      if (next == 0) return 0;
      link = *reinterpret_cast<const LineLink*>(lines + next);
      if (link.is_batch()) return next;
    }
  }

  /// Moves what is accumulated to `batch`.
  KERF_INLINE void store_batch(BatchCoverage& batch) {
    store_uniform(batch.dirty_strips, std::exchange(dirty_strips_, 0));
    for (int strip = 0; strip < kStripCount; ++strip) {
      store_uniform(batch.dirty_rows[strip], std::exchange(dirty_rows_[strip], 0));
      store_uniform(batch.strip_windings[strip], strip_windings_[strip]);
    }
    for_each_batch_vector(batch, [](std::uint32_t* sum, std::uint32_t* stored) KERF_INLINE_LAMBDA {
      store(stored, load(sum));
      store(sum, Uint(0U));
    });
  }

  /// Calls `visit_span(strip, first, end, area)` for each range of rows with equal nonzero areas, and `visit_row(strip,
  /// row, area)` for each row that has deltas. Clears the buffer for the next outline.
  template <class VisitSpan, class VisitRow>
  KERF_INLINE void sweep(VisitSpan visit_span, VisitRow visit_row) {
    for (Ballot strips = dirty_strips_; strips != 0; strips &= strips - 1) {
      const int strip = kStripCount == 1 ? 0 : find_lowest_bit(strips);
      Uint area = load(scratch_.top_areas[strip]) + Uint(strip_windings_[strip] * kUnitArea);
      store(scratch_.top_areas[strip], Uint(0U));
      Ballot rows = dirty_rows_[strip] & make_prefix_ballot(kTile.height);
      dirty_rows_[strip] = 0;
      for (int y = 0;;) {
        const int first = std::min(find_lowest_bit(rows), int{kTile.height});
        if (any(!equal(area, Uint(0U))) && first > y) visit_span(strip, y, first, area);
        if (rows == 0) break;
        const Ballot run_end_bits = rows + (rows & -rows);
        const int end = find_lowest_bit(run_end_bits);
        rows &= run_end_bits;
        for (y = first; y < end; ++y) {
          area = area + load(scratch_.deltas[strip][y]);
          store(scratch_.deltas[strip][y], Uint(0U));
          visit_row(strip, y, area);
        }
      }
    }
    dirty_strips_ = 0;
  }

 private:
  KERF_INLINE void begin_outline(const DrawStyle& style, bool has_lines) {
    if (std::exchange(has_strip_windings_, false)) {
      for (std::uint32_t& winding : strip_windings_) winding = 0;
    }
    is_crisp_ = style.edges == Edges::kCrisp;
    is_multisampled_ = !is_crisp_ && !style.is_simple && has_lines;
    if (is_multisampled_) sampler_.ensure_initialized();
  }

  KERF_INLINE void add_link(const std::uint32_t* lines, const LineLink& link, const LinePlacement& placement) {
    const auto [is_shared, offset_x, offset_y, left, top] = placement;
    prefetch_line_vector(lines, link.next);
    Lines line_vector = load_line_vector(lines + link.vector_offset);
    line_vector = {line_vector.start + Points{offset_x, offset_y}, line_vector.end + Points{offset_x, offset_y}};
    Mask active_mask = bits_to_mask(link.lane_mask);
    const auto& [start, end] = line_vector;
    const Mask inside = (min(start.x, end.x) >= left) & (max(start.x, end.x) < left + kTile.width) &
                        (min(start.y, end.y) >= top) & (max(start.y, end.y) < top + kTile.height);
    if (any(active_mask & !inside)) {
      active_mask = clip_lines(line_vector, active_mask, is_shared, left, top);
    } else {
      line_vector = {{snap_x(start.x - left), start.y - top}, {snap_x(end.x - left), end.y - top}};
    }
    add_lines(line_vector, active_mask);
  }

  /// Calls `visit(sum, stored)` with each vector of the buffers that `batch` affects, and its counterpart in `batch`.
  template <class Visit>
  KERF_INLINE void for_each_batch_vector(BatchCoverage& batch, Visit visit) {
    SampleScratch& samples = sampler_.flush();
    for (Ballot strips = batch.dirty_strips; strips != 0; strips &= strips - 1) {
      const int strip = kStripCount == 1 ? 0 : find_lowest_bit(strips);
      const Ballot dirty_rows = batch.dirty_rows[strip] | 1;
      // Unrolled loops overlap the latencies of a GPU's loads.
      visit(scratch_.top_areas[strip], batch.areas[strip][kTile.height]);
      KERF_UNROLL for (int row = 0; row < kTile.height; ++row) {
        if ((dirty_rows >> row & 1) != 0) visit(scratch_.deltas[strip][row], batch.areas[strip][row]);
      }
      if (!is_multisampled_) continue;
      visit(samples.top_windings[strip], batch.samples[strip][kTile.height][0]);
      KERF_UNROLL for (int row = 0; row < kTile.height; ++row) {
        KERF_UNROLL for (int word = 0; word < kSampleWordCount; ++word) {
          if ((dirty_rows >> row & 1) != 0) visit(samples.deltas[strip][row][word], batch.samples[strip][row][word]);
        }
      }
    }
    sync_subgroup();
  }

  KERF_CPU_NOINLINE void add_batch(BatchCoverage& batch) {
    has_strip_windings_ = true;
    dirty_strips_ |= batch.dirty_strips;
    for (int strip = 0; strip < kStripCount; ++strip) {
      dirty_rows_[strip] |= batch.dirty_rows[strip];
      strip_windings_[strip] += batch.strip_windings[strip];
    }
    for_each_batch_vector(batch, [](std::uint32_t* sum, const std::uint32_t* stored)
                                     KERF_INLINE_LAMBDA { store(sum, load(sum) + load(stored)); });
  }

  /// Rounds `x` to 1/4096 pixel, so that differences are exact.
  KERF_INLINE static Float snap_x(Float x) { return (x + 2048.0F) - 2048.0F; }

  /// Clips `lines` to the tile, and makes them relative to its top left. Returns the mask of the remaining lines.
  KERF_INLINE Mask clip_lines(Lines& lines, Mask active_mask, bool shared, float left, float top) {
    const ColumnClip clipped(lines, left);
    active_mask = active_mask & clipped.overlaps;
    const Mask starts_above = clipped.lines.start.y < top;
    const Mask ends_above = clipped.lines.end.y < top;
    if (shared) {
      winding_ += count_bits(ballot(active_mask & clipped.exits & ends_above));
      winding_ -= count_bits(ballot(active_mask & clipped.enters & starts_above));
    }
    const Points start{clipped.lines.start.x - left, clipped.lines.start.y - top};
    const Points end{clipped.lines.end.x - left, clipped.lines.end.y - top};
    active_mask = active_mask & !(starts_above & ends_above) & (min(start.y, end.y) < static_cast<float>(kTile.height));
    const Float inverse_slope = (end.x - start.x) / (end.y - start.y);
    const auto clip_point = [&](const Points& point) KERF_INLINE_LAMBDA {
      const Float y = clamp(point.y, 0.0F, static_cast<float>(kTile.height));
      const Float x = clamp(mul_add(y - start.y, inverse_slope, start.x), min(start.x, end.x), max(start.x, end.x));
      return Points{snap_x(select(equal(y, point.y), point.x, x)), y};
    };
    lines = {clip_point(start), clip_point(end)};

    if (const Mask crosses_top = active_mask & (starts_above | ends_above); any(crosses_top))
      add_top_crossings(select(starts_above, lines.start.x, lines.end.x), select(starts_above, Uint(1U), Uint(~0U)),
                        crosses_top);
    return active_mask;
  }

  /// Adds each of `signs` to the winding number to the left of its `xs`, where a line crosses the tile's top edge.
  KERF_INLINE void add_top_crossings(Float xs, Uint signs, Mask active_mask) {
    has_strip_windings_ = true;
    if (is_crisp_) xs = -floor(0.5F - xs);
    const FloatLaneArray x_array(xs);
    const LaneArray<std::uint32_t> sign_array(signs), sample_counts(to_int(count_samples_before(xs)));
    for (Ballot remaining = ballot(active_mask); remaining != 0; remaining &= remaining - 1) {
      const int lane = find_lowest_bit(remaining);
      const float x = x_array[lane];
      const std::uint32_t sign = sign_array[lane];
      const int strip = kStripCount == 1 ? 0 : std::min(static_cast<int>(x) / kLaneCount, kStripCount - 1);
      const Float left_fraction = clamp(x - to_float(get_packet_lane_index(strip)), 0.0F, 1.0F);
      store(scratch_.top_areas[strip],
            load(scratch_.top_areas[strip]) + to_int(left_fraction * (1.0F * kUnitArea)) * Uint(sign));
      strip_windings_[strip] += sign;
      dirty_strips_ |= Ballot{1} << strip;
      if (is_multisampled_) sampler_.add_top_crossing(strip, sample_counts[lane], sign);
    }
  }

  KERF_INLINE static Float to_row(Float y) { return floor(clamp(y, 0.0F, kTile.height - 0.5F)); }

  KERF_INLINE void add_lines(const Lines& lines, Mask active_mask) {
    const auto& [start, end] = lines;
    active_mask = active_mask & !equal(start.x, end.x);
    const Mask rightward = start.x < end.x;
    const Points left = select(rightward, start, end);
    const Points right = select(rightward, end, start);
    const Float slope = (right.y - left.y) / (right.x - left.x);
    const Float sign = select(rightward, Float(1.0F * kUnitArea), Float(-1.0F * kUnitArea));
    const OrientedLine<Float> oriented{left.x, right.x, left.y, slope, sign, sign * 0.5F / max(abs(slope), 1e-6F)};
    if (is_crisp_) return sample_pixel_centers(oriented, active_mask);
    if (is_multisampled_) sampler_.add_lines(oriented, active_mask);

    // Narrow lines are processed one per lane, if there are enough of them to amortize the scatter.
    const auto line_count = static_cast<float>(count_bits(ballot(active_mask)));
    const Mask narrow = active_mask & ((floor(right.x) - floor(left.x) + 1.0F) * kScatterCost <= line_count);
    if (count_bits(ballot(narrow)) >= kScatterCost) {
      add_line_parallel(oriented, narrow);
      active_mask = active_mask & !narrow;
    }
    if (any(active_mask)) add_pixel_parallel(oriented, active_mask);
  }

  KERF_INLINE void add_line_parallel(const OrientedLine<Float>& lines, Mask active_mask) {
    sync_subgroup();
    std::uint32_t* deltas = scratch_.deltas[0][0];
    for (Float column = floor(lines.left); any(active_mask); active_mask = active_mask & (column < lines.right)) {
      ColumnIntegrator integrator(lines, column);
      const Float first_row = to_row(integrator.get_top());
      const Float last_row = to_row(integrator.get_bottom());
      const Uint column_offset = compute_column_offset(column);
      Float row = first_row;
      for (Mask row_mask = active_mask; any(row_mask); row_mask = row_mask & (row <= last_row + 1.0F)) {
        const Uint final_delta = integrator.get_final_delta();
        scatter_add(deltas, column_offset + to_int(row * static_cast<float>(kLaneCount)),
                    select(row > last_row, final_delta, integrator.integrate_row(row)), row_mask);
        row = row + 1.0F;
      }
      mark_dirty_rows(active_mask, column, first_row, last_row);
      column = column + 1.0F;
    }
    merge_dirty_masks();
  }

  /// Adds a full unit of area to each pixel whose center is below a line. A lane holds a line.
  KERF_CPU_NOINLINE void sample_pixel_centers(const OrientedLine<Float>& lines, Mask active_mask) {
    sync_subgroup();
    for (Float column = -floor(0.5F - lines.left); any(active_mask = active_mask & (column + 0.5F < lines.right));
         column = column + 1.0F) {
      const Float row = max(floor(mul_add(column + 0.5F - lines.left, lines.slope, lines.left_y + 0.5F)), 0.0F);
      const Mask is_inside = active_mask & (row < static_cast<float>(kTile.height));
      scatter_add(scratch_.deltas[0][0], compute_column_offset(column) + to_int(row * static_cast<float>(kLaneCount)),
                  to_int(lines.sign), is_inside);
      mark_dirty_rows(is_inside, column, row, row);
    }
    merge_dirty_masks();
  }

  /// Returns the offset in `deltas` of the first row of `column`.
  KERF_INLINE static Uint compute_column_offset(Float column) {
    return to_int(
        mul_add(floor(column * (1.0F / kLaneCount)), static_cast<float>((kTile.height + 1) * kLaneCount), column));
  }

  /// Marks the rows that each lane's line crosses in `column`, on that lane's thread.
  KERF_INLINE void mark_dirty_rows(Mask active_mask, Float column, Float first_row, Float last_row) {
    for_each_lane(active_mask,
                  mul_add(mul_add(floor(column * (1.0F / kLaneCount)), 256.0F, last_row), 256.0F, first_row),
                  [&](int /*lane*/, float packed_range) { mark_dirty(static_cast<std::uint32_t>(packed_range)); });
  }

  /// Combines what each thread of the subgroup has marked.
  KERF_INLINE void merge_dirty_masks() {
    for (Ballot& rows : dirty_rows_) rows = subgroup_or(rows);
    dirty_strips_ = subgroup_or(dirty_strips_);
    sync_subgroup();
  }

  /// Lanes hold lines while the lines are clipped to strips, and then the pixels of one strip.
  KERF_INLINE void add_pixel_parallel(const OrientedLine<Float>& lines, Mask active_mask) {
    const LineArray line_array(lines);
    Float strip = floor(lines.left * (1.0F / kLaneCount));
    for (Float entry_y = lines.left_y; any(active_mask); strip = strip + 1.0F) {
      const Float strip_right = (strip + 1.0F) * static_cast<float>(kLaneCount);
      const Float exit_y = mul_add(min(strip_right, lines.right) - lines.left, lines.slope, lines.left_y);
      // Most lines cross one or two rows. Integrating at least two makes the loop below predictable.
      const Float first_row = to_row(min(entry_y, exit_y));
      const Float last_row = to_row(max(max(entry_y, exit_y), first_row + 1.0F));
      const LaneArray<std::uint32_t> packed_ranges(
          to_int(mul_add(mul_add(strip, 256.0F, last_row), 256.0F, first_row)));
      for (Ballot remaining = ballot(active_mask); remaining != 0; remaining &= remaining - 1) {
        const int lane = find_lowest_bit(remaining);
        const RowRange range = mark_dirty(packed_ranges[lane]);
        ColumnIntegrator integrator(line_array[lane], to_float(get_packet_lane_index(range.strip)));
        std::uint32_t* deltas = scratch_.deltas[range.strip][range.first];
        Float row_y = static_cast<float>(range.first);
        for (int row = range.first; row <= range.last; ++row, deltas += kLaneCount, row_y = row_y + 1.0F) {
          store(deltas, load(deltas) + integrator.integrate_row(row_y));
        }
        store(deltas, load(deltas) + integrator.get_final_delta());
      }
      entry_y = exit_y;
      active_mask = active_mask & (lines.right > strip_right);
    }
  }

  /// The rows that a line crosses in one strip.
  struct RowRange {
    int strip, first, last;
  };

  /// Bytes 0, 1 and 2 of `packed_range` are the first row, the last row and the strip.
  KERF_INLINE RowRange mark_dirty(std::uint32_t packed_range) {
    const RowRange range{kStripCount == 1 ? 0 : static_cast<int>(packed_range >> 16),
                         static_cast<int>(packed_range & 255), static_cast<int>(packed_range >> 8 & 255)};
    dirty_rows_[range.strip] |= (Ballot{4} << range.last) - (Ballot{1} << range.first);
    dirty_strips_ |= Ballot{1} << range.strip;
    return range;
  }

  CoverageScratch& scratch_;
  WindingSampler sampler_;
  bool is_crisp_ = false, is_multisampled_ = false;
  Ballot dirty_rows_[kStripCount];  ///< A bit for each row that has deltas.
  Ballot dirty_strips_ = 0;
  std::uint32_t winding_ = 0;  ///< At the tile's top right corner.
  /// At each strip's top right corner. While lines are added, the sum of the signs of the strip's top crossings.
  std::uint32_t strip_windings_[kStripCount] = {};
  bool has_strip_windings_ = false;  ///< If false, they are all 0.
};

KERF_FUNCTION void run(const AccumulateBatchesJob& job, const Workgroup& workgroup, PaintWorkspace& workspace) {
  const RasterUniforms& uniforms = job.uniforms;
  const LineBatches& batches = job.has_whole_lists ? uniforms.long_lists : uniforms.list_parts;
  const std::uint32_t count = std::min(*batches.count, batches.capacity);
  if (static_cast<std::uint32_t>(workgroup.worker_index) >= count) return;
  CoverageAccumulator coverage(workspace.coverage, workspace.samples);
  for (std::uint32_t index; (index = workgroup.fetch_next_work_item(job.launch.next_work_index)) < count;) {
    LineBatch& batch = batches.records[index];
    const DrawInstance& draw = uniforms.draws[batch.draw];
    const std::uint32_t tile = batch.path_tile - draw.first_path_tile;
    const std::uint32_t column = draw.column + tile % draw.column_count, row = draw.row + tile / draw.column_count;
    const LinePlacement placement{false, 0, 0, static_cast<float>(column * kTile.width),
                                  static_cast<float>(row * kTile.height)};
    const DrawStyle& style = uniforms.scene.objects[draw.object].style;
    if (job.has_whole_lists) {
      PathTile& path_tile = uniforms.path_tiles[batch.path_tile];
      coverage.accumulate(uniforms, style, path_tile, placement);
      store_uniform(path_tile.link_count, PathTile::kHasCoverage + index);
    } else {
      store_uniform(batch.first.next, coverage.accumulate_part(uniforms.lines, style, batch.first, placement));
    }
    coverage.store_batch(get_batch_coverage(batches, index));
  }
}

/// Converts signed areas to coverage, in both 16-bit halves.
KERF_INLINE Uint apply_fill_rule(FillRule rule, Uint area) {
  area = abs_int(area);
  if (rule == FillRule::kEvenOdd)
    area = abs_int(((area + Uint(kUnitArea)) & Uint(2 * kUnitArea - 1)) - Uint(kUnitArea));
  return duplicate_halves(min_int(area, Uint(kFullWeight)));
}

}  // namespace kerf::KERF_TARGET
