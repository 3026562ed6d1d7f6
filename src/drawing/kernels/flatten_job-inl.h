// The kernel of `FlattenJob`: flattens, strokes and tiles each run of a path's chunks.

namespace kerf::KERF_TARGET {

/// Crisp outlines are offset by this amount, to break the tie for an edge that passes through a pixel center. The two
/// differ, so that the offset is not along a diagonal edge.
inline constexpr double kCrispOffsetXPixels = 1.0 / 64, kCrispOffsetYPixels = 1.0 / 90;

KERF_INLINE ProjectedPath project_path(const RasterUniforms& uniforms, const DrawObject& object,
                                       const DrawInstance& draw) {
  ProjectedPath path{
      {uniforms.scene.points[object.path.path_index], uniforms.scene.segments + object.path.first_segment},
      compute_linear_transform(uniforms, object)};
  Point2 origin{draw.x, draw.y};
  path.clip_bounds = Rectangle::at(draw.column * kTile.width, draw.row * kTile.height, draw.column_count * kTile.width,
                                   draw.row_count * kTile.height)
                         .grown(1, 1);
  if (draw.row_count == 0) {
    // A shared outline is relative to the top left of its bounds, and is not clipped, since its draws lie anywhere.
    origin = {-object.bounds.left * uniforms.scale_x, -object.bounds.top * uniforms.scale_y};
    path.clip_bounds = Rectangle{0, 0, 0, 0}.grown(2 * kMaxSharedSizePixels, 2 * kMaxSharedSizePixels);
  }
  if (object.style.edges == Edges::kCrisp) origin = origin - Point2{kCrispOffsetXPixels, kCrispOffsetYPixels};
  path.to_pixels.e = origin.x;
  path.to_pixels.f = origin.y;
  path.guard_band = path.clip_bounds.grown(kGuardBandPixels, kGuardBandPixels);
  return path;
}

/// One of the work items that share a run.
struct RunPart {
  std::uint32_t first_chunk;
  std::uint32_t index, count;
};

/// A chunk is divided into parts of at least this size. Smaller parts would cross the same tiles, and each would link a
/// sparse vector of lines to them.
inline constexpr double kMinPartSizePixels = 2 * kTile.width;

/// Calls `flatten(segment, slice, restart, all_visible, push)` for the share of `part` in each visible chunk, and
/// `drain(vertex_count)` when the vertex buffer is full and at the end.
template <bool kStroke, class Flatten, class Drain>
KERF_INLINE void flatten_run(const RasterUniforms& uniforms, const PathRecord& record, const ProjectedPath& path,
                             const RunPart& part, bool is_dashed, FlattenScratch& scratch, Flatten flatten,
                             Drain drain) {
  static_assert(kSubgroupThreadCount == 1 || kSubgroupThreadCount == kSegmentsPerChunk);
  const auto store_vertex = [&scratch](int index, const Vertex& vertex) KERF_INLINE_LAMBDA {
    scratch.positions.store_point(index + 1, vertex.position);
    scratch.kinds[index] = vertex.kind;
    if constexpr (kStroke) {
      scratch.incoming.store_point(index, vertex.incoming);
      scratch.outgoing.store_point(index, vertex.outgoing);
    }
  };
  int vertex_count = 0;
  bool restart = true;
  for (std::uint32_t chunk = part.first_chunk;
       chunk < std::min(part.first_chunk + uniforms.chunks_per_run, record.get_chunk_count()); ++chunk) {
    Rectangle bounds = uniforms.scene.chunk_bounds[record.first_chunk + chunk].mapped(path.to_pixels);
    const bool all_visible = (kStroke ? path.clip_bounds : path.guard_band).contains(bounds);
    const double size = is_dashed ? bounds.width() + bounds.height() : bounds.width();
    // A chunk of a fill above the clip bounds still contributes to the winding number.
    if (!kStroke) bounds.bottom = std::max(bounds.bottom, path.clip_bounds.top);
    const std::uint32_t first_segment = chunk * kSegmentsPerChunk;
    const std::uint32_t segment_count =
        std::min(record.segment_count - first_segment, std::uint32_t{kSegmentsPerChunk});
    const int log2_segment_count = find_highest_bit(2 * segment_count - 1);
    int log2_part_count = 0;
    while (2U << log2_part_count <= part.count && (2 << log2_part_count) * kMinPartSizePixels <= size)
      ++log2_part_count;
    // A dashed segment may have any number of vertices, so it is sliced until every thread of every part has a slice.
    const int log2_slice_count =
        is_dashed && all_visible
            ? std::max(log2_part_count + find_highest_bit(kSubgroupThreadCount) - log2_segment_count, 0)
            : 0;
    const std::uint32_t part_size = 1U << std::max(log2_segment_count + log2_slice_count - log2_part_count, 0);
    const std::uint32_t first = part.index * part_size;
    const std::uint32_t end = std::min(first + part_size, segment_count << log2_slice_count);
    if (first >= end || !path.is_visible(bounds)) {
      restart = true;
      continue;
    }
    restart |= part.index > 0;
    append_in_order(vertex_count, kVertexCapacity, store_vertex, drain, [&](auto push) KERF_INLINE_LAMBDA {
      for (std::uint32_t index = first + get_thread_index(); index < end; index += kSubgroupThreadCount) {
        const SegmentSlice slice{index & ((1U << log2_slice_count) - 1), 1U << log2_slice_count};
        flatten(first_segment + (index >> log2_slice_count), slice, restart && index == first, all_visible, push);
      }
    });
    restart = log2_part_count > 0;
  }
  sync_subgroup();
  drain(vertex_count);
}

/// Emits a line from the previous vertex to each connected vertex of a fill.
KERF_CPU_NOINLINE void drain_fill(FlattenScratch& scratch, Tiler& tiler, int vertex_count) {
  for (int index = 0; index < vertex_count; index += kLaneCount) {
    tiler.add_lines(bits_to_mask(make_prefix_ballot(vertex_count - index)) &
                        equal(load(scratch.kinds + index), Uint(Vertex::kConnected)),
                    scratch.positions.load_vector(index), scratch.positions.load_vector(index + 1));
  }
  scratch.positions.move_to_front(vertex_count);
}

KERF_FUNCTION void run(const FlattenJob& job, const Workgroup& workgroup, Workspace& workspace) {
  const RasterUniforms& uniforms = job.uniforms;
  FlattenScratch& scratch = workspace.flatten;
  LineAllocator allocator(job);
  const auto process_run = [&](std::uint32_t index) KERF_INLINE_LAMBDA {
    const ChunkRun run = uniforms.runs[index / job.parts_per_run];
    const RunPart part{run.first_chunk, index % job.parts_per_run, job.parts_per_run};
    const DrawInstance draw = uniforms.draws[run.draw];
    const DrawObject& object = uniforms.scene.objects[draw.object];
    ProjectedPath path = project_path(uniforms, object, draw);
    Tiler tiler(uniforms, run.draw, allocator, scratch);
    if (object.stroke_index == kNoRecord) {
      flatten_run<false>(
          uniforms, object.path, path, part, false, scratch,
          [&](std::uint32_t segment, SegmentSlice /*slice*/, auto... arguments)
              KERF_INLINE_LAMBDA { flatten_fill_segment(path, segment, arguments...); },
          [&](int count) { drain_fill(scratch, tiler, count); });
    } else {
      const ProjectedStroke stroke(uniforms.scene.stroke_styles[object.stroke_index], path.to_pixels,
                                   object.style.edges);
      const double outset = stroke.radius * stroke.style.outset;
      path.clip_bounds = path.clip_bounds.grown(outset, outset);
      path.guard_band = path.guard_band.grown(outset, outset);
      const StrokeFlattener flattener(uniforms, path, stroke, draw.has_fine_dashes);
      Stroker stroker(stroke, scratch, tiler);
      flatten_run<true>(
          uniforms, object.path, path, part, flattener.is_dashed(), scratch,
          [&](auto... arguments) KERF_INLINE_LAMBDA { flattener.flatten(arguments...); },
          [&](int count) { stroker.drain(count); });
    }
    tiler.finish();
  };
  for_each_assigned_index(job.launch, workgroup, job.run_count * job.parts_per_run, job.runs_per_work_item,
                          process_run);
  allocator.finish();
}

}  // namespace kerf::KERF_TARGET
