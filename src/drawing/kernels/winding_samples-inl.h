// Multisampling of the winding number, which corrects the pixels where a sum of signed areas is not the coverage: those
// that contain anything but two consecutive winding numbers.
//
// The pattern is the Fibonacci lattice of 13 points, whose point at the origin is split among the pixel's four corners.
// A straight edge always separates the corners, so every edge that crosses a pixel is detected. The winding number of
// a sample is one byte of a 32-bit word, which accumulates down the columns as the signed area does.

namespace kerf::KERF_TARGET {

inline constexpr int kLatticeSize = 13;
/// The distance in pixels from a corner sample to the pixel's sides. It exceeds the rounding error of a crossing.
inline constexpr float kCornerInset = 1.0F / 256;
/// A word with 1 in each byte.
inline constexpr std::uint32_t kOnePerSample = 0x01010101;

/// A position within a pixel, and the location of its winding number.
struct WindingSample {
  float x, y;
  int word, byte;
};

/// Returns sample `index` of a pixel, in the order of x. The corners are the four bytes of word 0.
KERF_INLINE WindingSample make_winding_sample(int index) {
  const float corner_y = index % 2 == 0 ? kCornerInset : 1 - kCornerInset;
  if (index < 2) return {kCornerInset, corner_y, 0, index};
  if (index >= kSampleCount - 2) return {1 - kCornerInset, corner_y, 0, index % 4};
  return {static_cast<float>(index - 1) / kLatticeSize,
          static_cast<float>((index - 1) * 5 % kLatticeSize) / kLatticeSize, (index + 2) / 4, (index + 2) % 4};
}

/// Returns the sample whose winding number is byte `byte` of word `word`.
KERF_INLINE WindingSample make_winding_sample(int word, int byte) {
  return make_winding_sample(word > 0 ? 4 * word + byte - 2 : byte < 2 ? byte : byte + kSampleCount - 4);
}

/// Adds to memory that other threads of the subgroup may add to.
KERF_INLINE void add_shared(std::uint32_t& destination, std::uint32_t value) {
  if constexpr (kSubgroupThreadCount == 1) {
    destination += value;
  } else {
    atomic_add(&destination, value);
  }
}

/// Returns the number of samples in a row of the tile that are to the left of `x`, a multiple of 1/4096.
KERF_INLINE Float count_samples_before(Float x) {
  const Float column = floor(x);
  const Float fraction = x - column;
  const Float count = select(fraction > 1 - kCornerInset, Float(kSampleCount),
                             floor(fraction * static_cast<float>(kLatticeSize)) + 2.0F);
  return mul_add(column, static_cast<float>(kSampleCount), select(fraction > kCornerInset, count, Float(0.0F)));
}

class WindingSampler {
 public:
  KERF_INLINE explicit WindingSampler(SampleScratch& scratch) : scratch_(scratch) {}

  /// Must precede the first line. Many images need no samples, so the constructor does not initialize the buffer.
  KERF_INLINE void ensure_initialized() {
    if (!std::exchange(is_initialized_, true)) initialize();
  }

  /// Adds `sign` to the samples of `strip` that are among the first `sample_count` of the tile's top row.
  KERF_INLINE void add_top_crossing(int strip, std::uint32_t sample_count, std::uint32_t sign) {
    const std::uint32_t column = sample_count / kSampleCount;
    const Mask is_left = to_float(get_packet_lane_index(strip)) < static_cast<float>(column);
    store(scratch_.top_windings[strip], load(scratch_.top_windings[strip]) + select(is_left, Uint(sign), Uint(0U)));
    for (int word = get_thread_index(); word < kSampleWordCount; word += kSubgroupThreadCount)
      add_shared(scratch_.deltas[strip][0][word][column % kLaneCount],
                 sign * scratch_.prefix_units[sample_count % kSampleCount][word]);
  }

  /// Adds each line's crossings of the sample columns.
  KERF_INLINE void add_lines(const OrientedLine<Float>& lines, Mask active_mask) {
    const Float firsts = count_samples_before(lines.left);
    const Float ends = count_samples_before(lines.right);
    active_mask = active_mask & (firsts < ends);
    // Narrow lines are processed one per lane, if there are enough of them to amortize the scatters.
    if constexpr (kHasCheapScatter) {
      const int line_count = count_bits(ballot(active_mask));
      const Mask is_narrow =
          active_mask & ((ends - firsts) * kScatterCost <= static_cast<float>(kLineCost * line_count));
      if (2 * count_bits(ballot(is_narrow)) > line_count) {
        add_line_parallel(lines, firsts, ends, is_narrow);
        active_mask = active_mask & !is_narrow;
      }
    }
    // The cost is proportional to the crossings with a sample in each lane, and to the rows with a pixel in each lane.
    constexpr float kCrossingsPerRow = 2.0F * kLaneCount;
    const Float row_count = mul_add(abs(lines.slope) + 2.0F / kLaneCount, lines.right - lines.left, 3.0F);
    const Mask is_wide = active_mask & (ends - firsts > row_count * kCrossingsPerRow);
    const LineArray line_array(lines);
    const LaneArray<std::uint32_t> first_array(to_int(firsts)), end_array(to_int(ends));
    std::uint32_t crossing_count = crossing_count_;
    for (Ballot remaining = ballot(active_mask & !is_wide); remaining != 0; remaining &= remaining - 1) {
      const int lane = find_lowest_bit(remaining);
      add_sample_parallel(line_array[lane], first_array[lane], end_array[lane], crossing_count);
    }
    crossing_count_ = crossing_count;
    for (Ballot remaining = ballot(is_wide); remaining != 0; remaining &= remaining - 1)
      add_pixel_parallel(line_array[find_lowest_bit(remaining)]);
  }

  /// Applies the queued crossings, and returns the buffer.
  KERF_INLINE SampleScratch& flush() {
    flush_crossings(std::exchange(crossing_count_, 0U));
    return scratch_;
  }

  /// Adjusts the area deltas in `coverage` so that each pixel's area yields its coverage under `rule`, and clears the
  /// samples. `dirty_rows` has the rows of each strip that lines cross, and receives the other rows that are adjusted.
  KERF_CPU_NOINLINE void resolve(CoverageScratch& coverage, Ballot dirty_strips, Ballot (&dirty_rows)[kStripCount],
                                 const std::uint32_t (&strip_windings)[kStripCount], FillRule rule) {
    flush();
    for (; dirty_strips != 0; dirty_strips &= dirty_strips - 1) {
      const int strip = kStripCount == 1 ? 0 : find_lowest_bit(dirty_strips);
      Uint windings[kSampleWordCount];
      for (Uint& word : windings)
        word = (load(scratch_.top_windings[strip]) + Uint(strip_windings[strip])) * Uint(kOnePerSample);
      store(scratch_.top_windings[strip], Uint(0U));
      Uint area = load(coverage.top_areas[strip]) + Uint(strip_windings[strip] * kUnitArea);
      Uint correction_above(0U);
      for (Ballot rows = (dirty_rows[strip] | 1) & make_prefix_ballot(kTile.height); rows != 0; rows &= rows - 1) {
        const int row = find_lowest_bit(rows);
        const Uint area_delta = load(coverage.deltas[strip][row]);
        area = area + area_delta;
        // Two consecutive winding numbers are the floor of the area and its successor.
        const Uint floors = (((area ^ Uint(0x80000000U)) >> 16) - Uint(0x8000U)) * Uint(kOnePerSample);
        Uint excess(0U);
        KERF_UNROLL for (int word = 0; word < kSampleWordCount; ++word) {
          windings[word] = windings[word] + load(scratch_.deltas[strip][row][word]);
          store(scratch_.deltas[strip][row][word], Uint(0U));
          excess = excess | (windings[word] - floors);
        }
        Mask is_inexact = !equal(excess & Uint(~kOnePerSample), Uint(0U));
        if (rule == FillRule::kNonZero && any(is_inexact)) is_inexact = is_inexact & !is_saturated(windings, area);
        Uint correction(0U);
        if (any(is_inexact)) {
          correction = select(is_inexact, estimate_coverage(windings, area, rule) - area, correction);
          dirty_rows[strip] |= Ballot{1} << row;
        }
        store(coverage.deltas[strip][row], area_delta + correction - correction_above);
        correction_above = correction;
      }
    }
    sync_subgroup();
  }

 private:
  static constexpr bool kHasCheapScatter = kScatterCost < kLaneCount;
  /// The approximate cost of `add_sample_parallel` for a narrow line, in the units of `kScatterCost`.
  static constexpr int kLineCost = 4;

  KERF_CPU_NOINLINE void initialize() {
    for (int strip = 0; strip < kStripCount; ++strip) {
      for (int row = 0; row < kTile.height; ++row) {
        for (std::uint32_t* word : scratch_.deltas[strip][row]) store(word, Uint(0U));
      }
      store(scratch_.top_windings[strip], Uint(0U));
    }
    for (int index = get_thread_index(); index < kSampleCount + kLaneCount; index += kSubgroupThreadCount) {
      const WindingSample sample = make_winding_sample(index % kSampleCount);
      const int column = index / kSampleCount;
      // Rounding to 1/4096 makes the sum with any column exact, so a crossing does not depend on how it is added.
      scratch_.xs[index] = static_cast<float>(column) + ((sample.x + 2048.0F) - 2048.0F);
      scratch_.complement_ys[index] = 1 - sample.y;
      scratch_.word_offsets[index] = static_cast<float>(sample.word * kLaneCount);
      scratch_.units[0][index] = 1U << 8 * sample.byte;
      scratch_.units[1][index] = ~0U << 8 * sample.byte;
    }
    for (int word = get_thread_index(); word < kSampleWordCount; word += kSubgroupThreadCount) {
      std::uint32_t sum = 0;
      for (int index = 0; index < kSampleCount; ++index) {
        scratch_.prefix_units[index][word] = sum;
        if (const WindingSample sample = make_winding_sample(index); sample.word == word) sum += 1U << 8 * sample.byte;
      }
    }
    sync_subgroup();
  }

  /// Returns the offset in `deltas` of the crossing of `line` with the sample column at `x`.
  template <class Number>
  KERF_INLINE static Uint locate_crossing(const OrientedLine<Number>& line, Float x, Float complement_y,
                                          Float word_offset) {
    constexpr int kRowWordCount = kSampleWordCount * kLaneCount;
    constexpr float kStripStep = (kTile.height + 1) * kRowWordCount - kLaneCount;
    const Float row = floor(mul_add(x - line.left, line.slope, complement_y + line.left_y));
    const Float offset = mul_add(row, static_cast<float>(kRowWordCount), word_offset + floor(x));
    return to_int(mul_add(floor(x * (1.0F / kLaneCount)), kStripStep, offset));
  }

  /// Adds the crossings of each lane's line with the sample columns in [`firsts`, `ends`).
  KERF_INLINE void add_line_parallel(const OrientedLine<Float>& lines, Float firsts, Float ends, Mask active_mask) {
    const Uint sign_offset = select(lines.sign < 0.0F, Uint(kSampleCount + kLaneCount), Uint(0U));
    sync_subgroup();
    for (Float next = firsts; any(active_mask); active_mask = active_mask & (next < ends)) {
      const Uint index = to_int(next) & Uint(kSampleCount - 1);
      const Float x = gather_float(scratch_.xs, index) + floor(next * (1.0F / kSampleCount));
      scatter_add(scratch_.deltas[0][0][0],
                  locate_crossing(lines, x, gather_float(scratch_.complement_ys, index),
                                  gather_float(scratch_.word_offsets, index)),
                  gather(scratch_.units[0], index + sign_offset), active_mask);
      next = next + 1.0F;
    }
    sync_subgroup();
  }

  /// Adds the crossings of `line` with the sample columns in [first, end), or queues them where a scatter is costly.
  KERF_INLINE void add_sample_parallel(const OrientedLine<float>& line, std::uint32_t first, std::uint32_t end,
                                       std::uint32_t& crossing_count) {
    const std::uint32_t* units = scratch_.units[line.sign < 0 ? 1 : 0];
    do {
      const std::uint32_t index = first % kSampleCount;
      const std::uint32_t column = first / kSampleCount;
      const Float x = load(scratch_.xs + index) + static_cast<float>(column);
      const Uint offsets =
          locate_crossing(line, x, load(scratch_.complement_ys + index), load(scratch_.word_offsets + index));
      if constexpr (kHasCheapScatter) {
        scatter_add(scratch_.deltas[0][0][0], offsets, load(units + index),
                    to_float(get_lane_index()) < static_cast<float>(end - first));
      } else {
        store(scratch_.crossing_offsets + crossing_count, offsets);
        store(scratch_.crossing_values + crossing_count, load(units + index));
        crossing_count += std::min(end - first, std::uint32_t{kLaneCount});
        if (crossing_count >= kCrossingCapacity) flush_crossings(std::exchange(crossing_count, 0U));
      }
      first += kLaneCount;
    } while (first < end);
  }

  KERF_INLINE void flush_crossings(std::uint32_t crossing_count) {
    std::uint32_t* deltas = scratch_.deltas[0][0][0];
    KERF_UNROLL for (std::uint32_t i = 0; i < crossing_count; ++i) deltas[scratch_.crossing_offsets[i]] +=
        scratch_.crossing_values[i];
    sync_subgroup();
  }

  KERF_CPU_NOINLINE void add_pixel_parallel(const OrientedLine<float>& line) {
    const std::uint32_t sign = line.sign > 0 ? 1U : ~0U;
    float entry_y = line.left_y;
    sync_subgroup();
    for (int strip = static_cast<int>(line.left) / kLaneCount; static_cast<float>(strip * kLaneCount) < line.right;
         ++strip) {
      const float exit_x = std::min(static_cast<float>((strip + 1) * kLaneCount), line.right);
      const float exit_y = (exit_x - line.left) * line.slope + line.left_y;
      const int first_row = static_cast<int>(std::min(entry_y, exit_y));
      const int last_row = std::min(static_cast<int>(std::max(entry_y, exit_y)) + 1, kTile.height - 1);
      entry_y = exit_y;
      const Float columns = to_float(get_packet_lane_index(strip));
      const Float lefts = line.left - columns;
      const Float rights = line.right - columns;
      const Float column_ys = mul_add(-lefts, line.slope, line.left_y + 1);
      KERF_UNROLL for (int word = 0; word < kSampleWordCount; ++word) {
        Float rows[4];
        KERF_UNROLL for (int byte = 0; byte < 4; ++byte) {
          const WindingSample sample = make_winding_sample(word, byte);
          rows[byte] = select((lefts <= sample.x) & (rights > sample.x),
                              floor(mul_add(Float(sample.x), line.slope, column_ys) - sample.y), Float(-1.0F));
        }
        Float row_y = static_cast<float>(first_row);
        for (int row = first_row; row <= last_row; ++row, row_y = row_y + 1.0F) {
          Uint sum = load(scratch_.deltas[strip][row][word]);
          KERF_UNROLL for (int byte = 0; byte < 4; ++byte) {
            sum = sum + select(equal(rows[byte], row_y), Uint(sign << 8 * byte), Uint(0U));
          }
          store(scratch_.deltas[strip][row][word], sum);
        }
      }
    }
    sync_subgroup();
  }

  /// Returns whether `area` is at least one unit and no sample is 0, as in the interior of a dense stroke.
  KERF_INLINE static Mask is_saturated(const Uint (&windings)[kSampleWordCount], Uint area) {
    const Mask is_negative = !equal(area, abs_int(area));
    Uint borrows(0U);
    KERF_UNROLL for (const Uint word : windings) borrows =
        borrows | (select(is_negative, Uint(0U) - word, word) - Uint(kOnePerSample));
    return equal(borrows & Uint(0x80 * kOnePerSample), Uint(0U)) & !equal(abs_int(area) >> 16, Uint(0U));
  }

  /// Returns the coverage in units of `kUnitArea`, or `area` where the winding numbers may have overflowed a byte.
  KERF_INLINE static Uint estimate_coverage(const Uint (&windings)[kSampleWordCount], Uint area, FillRule rule) {
    constexpr float kTotalWeight = 4 * kLatticeSize;
    constexpr float kMaxArea = 96.0F * kUnitArea;
    const Uint bias(0x80 * kOnePerSample);
    const Uint even_bytes(0x00ff00ffU);
    Uint inside_weights(0U), magnitude_sums(0U);
    Uint non_negative = bias, non_positive = bias;
    KERF_UNROLL for (int word = kSampleWordCount - 1; word >= 0; --word) {
      if (word == 0) {  // A corner has a quarter of the weight.
        inside_weights = inside_weights << 2;
        magnitude_sums = magnitude_sums << 2;
      }
      const Uint magnitudes = byte_distance(bias + windings[word], bias);
      const Uint inside = rule == FillRule::kEvenOdd ? magnitudes : (magnitudes + Uint(0x7f * kOnePerSample)) >> 7;
      inside_weights = inside_weights + (inside & Uint(kOnePerSample));
      magnitude_sums = magnitude_sums + (magnitudes & even_bytes) + (magnitudes >> 8 & even_bytes);
      non_negative = non_negative & (bias + windings[word]);
      non_positive = non_positive & (bias - windings[word]);
    }
    const Float inside_weight = to_float(inside_weights * Uint(kOnePerSample) >> 24);
    const Float area_magnitude = to_float(abs_int(area));
    Float coverage = inside_weight * (kUnitArea / kTotalWeight);
    if (rule == FillRule::kNonZero) {
      // Where the winding numbers have one sign, the area divided by their mean is exact for a retraced edge.
      constexpr float kMaxSamplingError = 0.08F * kUnitArea;
      const Float magnitude_sum = to_float((magnitude_sums + (magnitude_sums << 16)) >> 16);
      const Float ratio_estimate = area_magnitude * max(inside_weight, 1.0F) / max(magnitude_sum, 1.0F);
      const Mask has_one_sign = equal(non_negative, bias) | equal(non_positive, bias);
      coverage = select(has_one_sign & (inside_weight < kTotalWeight),
                        clamp(ratio_estimate, coverage - kMaxSamplingError, coverage + kMaxSamplingError), coverage);
    }
    return select(area_magnitude < kMaxArea, to_int(coverage), area);
  }

  SampleScratch& scratch_;
  std::uint32_t crossing_count_ = 0;
  bool is_initialized_ = false;
};

}  // namespace kerf::KERF_TARGET
