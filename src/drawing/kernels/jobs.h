// The parameters of each rasterizer kernel, and the records that the kernels pass to each other.
#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>

#include "compute/device_image.h"
#include "compute/launch.h"
#include "compute/traversal/traversal.h"
#include "drawing/encode/records.h"
#include "drawing/kernels/mip_selection.h"
#include "path/arc_cubic.h"

namespace kerf {

/// A visible leaf. Viewport culling writes its offset in drawing units and its leaf index. Tile binning replaces them
/// with the offset in pixels and the `DrawObject` index, and allocates its path tiles.
struct DrawInstance {
  double x, y;
  std::uint32_t object : 31;
  /// Set for a dashed stroke that is rendered solid with reduced opacity, which bounds the dash count.
  std::uint32_t has_fine_dashes : 1;
  std::uint32_t first_path_tile;
  /// The tiles that the draw overlaps, with a `PathTile` each. If `row_count` is 0, the draw uses the single `PathTile`
  /// that all draws of its object share.
  std::uint16_t column, row, column_count, row_count;
};

/// The lines and the winding number of one draw in one tile.
struct PathTile {
  std::uint32_t first_link;  ///< Word offset of the first `LineLink` in the line buffer, or 0.
  /// The winding number at the tile's top right corner. In a shared path tile, nonzero once the path is queued.
  std::uint32_t winding;
  /// With line batches, the length of the list, or `kHasCoverage` plus its index in `RasterUniforms::long_lists`.
  std::uint32_t link_count;

  static constexpr std::uint32_t kHasCoverage = 1U << 31;
};

/// A node in a tile's linked list of lines. It selects lanes of a line vector, which is four SIMD vectors in the line
/// buffer: start x, start y, end x and end y.
struct LineLink {
  std::uint32_t next, vector_offset, lane_mask;

  /// Whether the node stands for the batch in `RasterUniforms::list_parts` whose index is `lane_mask`.
  constexpr bool is_batch() const { return vector_offset == 0; }
};

/// Lines of one path tile whose coverage a subgroup of its own computes before painting, so that a crowded tile does
/// not determine the frame time. They are a whole list, or a part of one that ends at the next node that is a batch.
struct LineBatch {
  LineLink first;  ///< For a part. `AccumulateBatchesJob` replaces `first.next` with the node that follows it.
  std::uint32_t draw, path_tile;
};

struct LineBatches {
  std::uint32_t link_count;  ///< The least length of a whole list; or the length of a part, a power of two.
  std::uint32_t capacity;
  std::uint32_t* count;  ///< May exceed `capacity`.
  LineBatch* records;
  std::byte* coverages;
  std::uint32_t bytes_per_coverage;
};

/// Returns the size of a batch's coverage. Only a part of a list keeps its samples.
constexpr std::uint32_t get_batch_coverage_bytes(TileShape tile, bool has_samples) {
  return (has_samples ? 20 : 4) * tile.width * (tile.height + 1) + 16 * tile.width;
}

/// Up to `chunks_per_run` consecutive chunks of a draw's path, which one subgroup flattens.
struct ChunkRun {
  std::uint32_t draw, first_chunk;
};

/// An entry of a tile's draw list is the draw index times `kEntryKindCount`, plus its kind.
enum EntryKind : std::uint32_t { kTranslucentEntry, kOpaqueEntry, kBeginLayerEntry, kEndLayerEntry, kEntryKindCount };

/// The atomic counters of one rasterization pass.
struct RasterCounters {
  std::uint64_t draw_count, path_tile_count, run_count, entry_count, listed_entry_count;
  std::uint64_t estimated_line_count, estimated_dash_count;
  std::uint64_t line_word_count;  ///< The size that the line buffer needs, even if it overflowed.
  std::uint32_t list_part_count, long_list_count;
  std::uint32_t next_work_indices[16];
};

/// The parameters that all kernels after viewport culling share.
struct RasterUniforms {
  DrawingData scene;
  double scale_x, scale_y;
  double inverse_scale_x, inverse_scale_y;
  double margin;                ///< Pixels by which an outline may exceed its bounds. Viewport culling includes it.
  int column_count, row_count;  ///< In tiles.
  DrawInstance* draws;
  std::uint32_t draw_count;
  PathTile* path_tiles;
  PathTile* shared_path_tiles;  ///< Indexed by object.
  ChunkRun* runs;
  std::uint32_t run_capacity;
  std::uint32_t chunks_per_run;
  std::uint32_t* lines;
  std::uint32_t line_capacity;  ///< In words.
  LineBatches list_parts, long_lists;
  RasterCounters* counters;

  constexpr bool has_line_batches() const { return long_lists.capacity > 0; }
};

/// Converts the item count of each bin to a range in one array.
struct AllocateListsJob {
  Launch launch;
  Traversal traversal;
  std::uint32_t bins_per_work_item;
  std::uint64_t* total_count;
  std::uint32_t* lists;  ///< Receives the start and the count of each bin.
};

/// Viewport culling: writes the visible leaves to `draws`, in paint order.
struct ListDrawsJob {
  Launch launch;
  Traversal traversal;
  DrawInstance* draws;
};

/// Computes the tile rectangle and the list entry of each draw, and queues its chunk runs.
struct TileBinningJob {
  Launch launch;
  RasterUniforms uniforms;
  std::uint32_t draws_per_work_item;
  ItemRects rects;  ///< In tiles.
  std::uint32_t* entries;
};

struct ChunkRunJob {
  Launch launch;
  RasterUniforms uniforms;
  std::uint32_t run_count;
  std::uint32_t runs_per_work_item;
};

/// Flattens, dashes and strokes each chunk run, and links the lines to their tiles.
struct FlattenJob : ChunkRunJob {
  std::uint32_t block_word_count;  ///< How much of the line buffer a worker reserves at once.
  std::uint32_t parts_per_run;     ///< The work items that may share the segments of a wide chunk; a power of two.
};
/// Computes the prefix sum of winding deltas down each column of a draw's path tiles.
struct PropagateWindingJob : ChunkRunJob {};

/// Computes the coverage of each batch in `long_lists` or in `list_parts`.
struct AccumulateBatchesJob {
  Launch launch;
  RasterUniforms uniforms;
  bool has_whole_lists;
};

/// Writes the draw list of each tile, in paint order.
struct ListEntriesJob {
  Launch launch;
  Traversal traversal;
  std::uint32_t* entries;
};

/// A pattern tile, a filter result or a mip level, for the current viewport.
struct OffscreenBinding {
  enum class Sampling : std::uint8_t { kClamp, kClampBilinear, kClampPixelated, kRepeatTile };

  DeviceImage image;    ///< `pixels` is null if the target paints nothing.
  Transform to_texels;  ///< From the pixels of the render target.
  Sampling sampling;
};

/// What a drawing is composited over.
struct Backdrop {
  WideColor color{};
  /// An optional image of the target's size, over a vertical gradient from `color` to `bottom_color`.
  DeviceImage image{};
  WideColor bottom_color{};
};

/// The batches of a pass. A draw list with at least two batches is split into them, from its start, and each batch that
/// has only paths is composited by a subgroup of its own. Batch `i` of the list at `start` has slot `start / size + i`.
struct DrawBatches {
  std::uint32_t size;  ///< In entries; a power of two.
  std::uint32_t slot_count;
  std::uint32_t* owners;  ///< For each slot, 1 plus the index of its tile, or 0 if it is unused.
  std::byte* images;      ///< For each slot, a tile of `kLayerBytesPerPixel`.
};

/// Assigns the slots of `batches` to their tiles.
struct AssignBatchesJob {
  Launch launch;
  std::uint32_t tile_count;
  const std::uint32_t* lists;
  DrawBatches batches;
};

/// Computes coverage and composites each tile, or each batch.
struct PaintJob {
  Launch launch;
  RasterUniforms uniforms;
  std::uint32_t tiles_per_work_item;
  const std::uint32_t* lists;
  const std::uint32_t* entries;
  const OffscreenBinding* bindings;
  Scratch layer_stacks;
  std::uint32_t layer_depth;
  DeviceImage target;  ///< Padded to whole tiles.
  int left, top;       ///< The pixel offset of the first tile in `target`.
  Backdrop backdrop;
  DrawBatches batches;
  bool paints_batches;
};

/// The scratch memory of an open layer: bytes for each pixel of a tile, and an upper bound on the rest.
inline constexpr std::size_t kLayerBytesPerPixel = 8;
inline constexpr std::size_t kLayerHeaderBytes = 128;

using DrawingJob = std::variant<CountItemsJob, AllocateListsJob, ListDrawsJob, TileBinningJob, FlattenJob,
                                PropagateWindingJob, AccumulateBatchesJob, ListEntriesJob, AssignBatchesJob, PaintJob>;

}  // namespace kerf
