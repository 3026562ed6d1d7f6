// Tile binning: computes the tiles that each draw overlaps, allocates its path tiles, and queues its chunk runs.

namespace kerf::KERF_TARGET {

/// An instanced object up to this width and height is flattened once for all its draws, and is not tiled.
inline constexpr double kMaxSharedSizePixels = 2 * kTile.width;
/// Flattening may exceed a curve's bounds by a fraction of a pixel, and a crisp stroke is at least one pixel wide.
inline constexpr double kBoundsMarginPixels = 0.5;

KERF_INLINE Rectangle compute_pixel_bounds(const RasterUniforms& uniforms, const DrawObject& object,
                                           const DrawInstance& draw) {
  double margin = object.style.edges == Edges::kCrisp ? 2 * kBoundsMarginPixels : kBoundsMarginPixels;
  if (object.style.command != DrawCommand::kPath) {
    margin = uniforms.margin;
  } else if (object.stroke_index != kNoRecord && uniforms.scene.stroke_styles[object.stroke_index].in_pixels) {
    margin += uniforms.scene.stroke_styles[object.stroke_index].half_width *
              uniforms.scene.stroke_styles[object.stroke_index].outset;
  }
  const Rectangle& bounds = object.bounds;
  return Rectangle{bounds.left * uniforms.scale_x + draw.x, bounds.top * uniforms.scale_y + draw.y,
                   bounds.right * uniforms.scale_x + draw.x, bounds.bottom * uniforms.scale_y + draw.y}
      .grown(margin, margin);
}

KERF_INLINE Transform compute_linear_transform(const RasterUniforms& uniforms, const DrawObject& object) {
  return {object.a * uniforms.scale_x, object.b * uniforms.scale_y, object.c * uniforms.scale_x,
          object.d * uniforms.scale_y};
}

/// Returns whether the dashes are much finer than a pixel or than the stroke width.
KERF_INLINE bool are_dashes_too_fine(const RasterUniforms& uniforms, const DrawObject& object) {
  const StrokeStyle& stroke = uniforms.scene.stroke_styles[object.stroke_index];
  const DashPattern& pattern = uniforms.scene.dash_patterns[stroke.dash_index];
  const Transform to_pixels = compute_linear_transform(uniforms, object);
  const double max_scale = stroke.in_pixels ? 1 : compute_max_singular_value(to_pixels);
  const double min_scale = stroke.in_pixels ? 1 : std::abs(to_pixels.determinant()) / max_scale;
  const double spacing = pattern.period / pattern.dash_count;
  return spacing * max_scale < 0.25 || spacing * min_scale < 0.002 ||
         spacing < stroke.half_width * (stroke.cap == Stroke::Cap::kButt ? 1e-5 : 1e-3);
}

/// Returns the factor from the arc lengths in a `DashPattern` to the units of `stroke`.
KERF_INLINE double compute_length_scale(const RasterUniforms& uniforms, const StrokeStyle& stroke) {
  return stroke.in_pixels ? std::sqrt(uniforms.scale_x * uniforms.scale_y) : 1;
}

/// Adds the dashes in `visible_fraction` of the path's length to `estimated_dash_count`.
KERF_INLINE void estimate_dash_count(const RasterUniforms& uniforms, const DrawInstance& draw,
                                     double visible_fraction) {
  const DrawObject& object = uniforms.scene.objects[draw.object];
  if (!object.style.dashed || draw.has_fine_dashes) return;
  const StrokeStyle& stroke = uniforms.scene.stroke_styles[object.stroke_index];
  const DashPattern& pattern = uniforms.scene.dash_patterns[stroke.dash_index];
  const double dash_count = visible_fraction * pattern.path_length * compute_length_scale(uniforms, stroke) /
                            pattern.period * pattern.dash_count;
  atomic_add(&uniforms.counters->estimated_dash_count,
             static_cast<std::uint64_t>(dash_count < 1e12 ? dash_count : 1e12));
}

KERF_INLINE EntryKind get_entry_kind(const DrawStyle& style) {
  if (style.command == DrawCommand::kPath) return style.opaque_or_passthrough ? kOpaqueEntry : kTranslucentEntry;
  return style.command == DrawCommand::kEndLayer    ? kEndLayerEntry
         : style.command == DrawCommand::kBeginMask ? kTranslucentEntry
                                                    : kBeginLayerEntry;
}

struct AllocationCounts {
  std::uint32_t entry_count, path_tile_count, run_count, estimated_line_count;
};

/// Converts the draw at `index` to pixels, writes its tile rectangle and list entry, and returns what it must allocate.
KERF_INLINE AllocationCounts bin_draw(const TileBinningJob& job, std::uint32_t index) {
  const RasterUniforms& uniforms = job.uniforms;
  DrawInstance& draw = uniforms.draws[index];
  const Leaf& leaf = uniforms.scene.leaves[draw.object];
  const DrawObject& object = uniforms.scene.objects[leaf.object];
  draw = {(draw.x + leaf.x) * uniforms.scale_x - uniforms.margin,
          (draw.y + leaf.y) * uniforms.scale_y - uniforms.margin, leaf.object,
          object.style.dashed && are_dashes_too_fine(uniforms, object)};
  job.entries[index] = index * kEntryKindCount + get_entry_kind(object.style);

  const Rectangle bounds = compute_pixel_bounds(uniforms, object, draw);
  const double right = uniforms.column_count * kTile.width - 1;
  const double bottom = uniforms.row_count * kTile.height - 1;
  if (!(bounds.right > 0 && bounds.bottom > 0 && bounds.left < right + 1 && bounds.top < bottom + 1)) {
    job.rects.left[index] = job.rects.top[index] = job.rects.right[index] = job.rects.bottom[index] = -1;
    return {};
  }
  const auto first_column = static_cast<std::uint32_t>(std::max(bounds.left, 0.0)) / kTile.width;
  const auto first_row = static_cast<std::uint32_t>(std::max(bounds.top, 0.0)) / kTile.height;
  const auto last_column = static_cast<std::uint32_t>(std::min(bounds.right, right)) / kTile.width;
  const auto last_row = static_cast<std::uint32_t>(std::min(bounds.bottom, bottom)) / kTile.height;
  job.rects.left[index] = static_cast<float>(first_column);
  job.rects.top[index] = static_cast<float>(first_row);
  job.rects.right[index] = static_cast<float>(last_column);
  job.rects.bottom[index] = static_cast<float>(last_row);

  const std::uint32_t tile_count = (last_column - first_column + 1) * (last_row - first_row + 1);
  if (object.path.segment_count == 0) return {tile_count};
  const auto count_runs = [&] {
    return (object.path.get_chunk_count() + uniforms.chunks_per_run - 1) / uniforms.chunks_per_run;
  };
  if (object.style.shared && std::max(bounds.width(), bounds.height()) <= kMaxSharedSizePixels) {
    std::uint32_t* is_queued = &uniforms.shared_path_tiles[leaf.object].winding;
    if (atomic_read(is_queued) != 0 || atomic_exchange(is_queued, 1) != 0) return {tile_count};
    estimate_dash_count(uniforms, draw, 1);
    return {tile_count, 0, count_runs()};
  }
  draw.column = static_cast<std::uint16_t>(first_column);
  draw.row = static_cast<std::uint16_t>(first_row);
  draw.column_count = static_cast<std::uint16_t>(last_column - first_column + 1);
  draw.row_count = static_cast<std::uint16_t>(last_row - first_row + 1);
  // The estimate assumes that the segments are distributed uniformly over the bounds.
  const double visible_fraction = std::min(draw.column_count * kTile.width / bounds.width(), 1.0) *
                                  std::min(draw.row_count * kTile.height / bounds.height(), 1.0);
  estimate_dash_count(uniforms, draw, visible_fraction);
  return {tile_count, tile_count, count_runs(),
          static_cast<std::uint32_t>(visible_fraction * object.path.segment_count *
                                     (object.stroke_index == kNoRecord ? 1 : 3))};
}

KERF_FUNCTION void run(const TileBinningJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  const RasterUniforms& uniforms = job.uniforms;
  const std::uint32_t packet_count = (uniforms.draw_count + kPacketWidth - 1) / kPacketWidth;
  std::uint64_t entry_count = 0;
  std::uint64_t line_count = 0;
  for_each_assigned_index(
      job.launch, workgroup, packet_count, job.draws_per_work_item / kPacketWidth,
      [&](std::uint32_t packet) KERF_INLINE_LAMBDA {
        PerLane<std::uint32_t, kPacketWidth> entry_counts, path_tile_offsets, run_counts, line_counts;
        for (int slot = 0; slot < path_tile_offsets.kSlotCount; ++slot) {
          const std::uint32_t index = packet * kPacketWidth + path_tile_offsets.get_lane(slot);
          const AllocationCounts counts = index < uniforms.draw_count ? bin_draw(job, index) : AllocationCounts{};
          entry_counts[slot] = counts.entry_count;
          path_tile_offsets[slot] = counts.path_tile_count;
          run_counts[slot] = counts.run_count;
          line_counts[slot] = counts.estimated_line_count;
        }
        entry_count += exclusive_scan(entry_counts);
        line_count += exclusive_scan(line_counts);
        PerLane<std::uint32_t, kPacketWidth> run_offsets = run_counts;
        const auto first_path_tile =
            reserve_range<std::uint64_t>(&uniforms.counters->path_tile_count, exclusive_scan(path_tile_offsets));
        const auto first_run = reserve_range<std::uint64_t>(&uniforms.counters->run_count, exclusive_scan(run_offsets));
        for (int slot = 0; slot < path_tile_offsets.kSlotCount; ++slot) {
          if (run_counts[slot] == 0) continue;
          const std::uint32_t index = packet * kPacketWidth + path_tile_offsets.get_lane(slot);
          uniforms.draws[index].first_path_tile = static_cast<std::uint32_t>(first_path_tile) + path_tile_offsets[slot];
          const std::uint64_t start = first_run + run_offsets[slot];
          if (start + run_counts[slot] > uniforms.run_capacity) continue;
          for (std::uint32_t i = 0; i < run_counts[slot]; ++i)
            uniforms.runs[start + i] = {index, i * uniforms.chunks_per_run};
        }
      });
  reserve_range(&uniforms.counters->entry_count, entry_count);
  reserve_range(&uniforms.counters->estimated_line_count, line_count);
}

}  // namespace kerf::KERF_TARGET
