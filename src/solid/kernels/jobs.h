// The parameters of each solid kernel, and the data that kernels share. The host fills in a job, and a device runs it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>

#include "compute/launch.h"
#include "compute/traversal/traversal.h"
#include "solid/encode/records.h"

namespace kerf {

/// The maximum side of a quadtree root tile, in pixels.
inline constexpr int kMaxRootTileSize = 256;
/// The side of a block, in pixels. The rays of a block are traced as one packet.
inline constexpr int kBlockSize = 8;
static_assert(kBlockSize * kBlockSize == kPacketWidth);
inline constexpr int kMaxLevelCount = 9;
inline constexpr int kMaxSlotCount = 3;
/// The number of near depth ranges for which a long factor list can have a shorter sublist.
inline constexpr int kNearTierCount = kMaxSlotCount - 1;
inline constexpr int kMaxSampleCount = 16;
/// Strips are traced in classes of decreasing cost, so that a frame does not end with its slowest strip.
inline constexpr int kCostClassCount = 4;
/// The rows above and below an image that let edge detection read out of bounds.
inline constexpr int kPaddingRowCount = 1;

// Depth is linear in screen space over a plane: it is the distance along the view axis in an orthographic view, and
// minus the reciprocal of that distance in perspective. Every ray is then parallel to the depth axis, and a tile's
// frustum is a box.

/// The depth at which every ray starts.
inline constexpr float kRayStart = -1e12F;
/// The depth of a ray that hits nothing.
inline constexpr float kMiss = 1e30F;
/// The maximum distance from a hit to its probe (see trace/product-inl.h), in tolerances. It suffices unless the face
/// is within 2° of edge-on.
inline constexpr float kMaxProbeLength = 32;
/// A bound on the relative error of a few single-precision operations.
inline constexpr float kRelativeRoundingError = 4e-7F;
inline constexpr std::uint32_t kNoBrush = ~0U;

/// The camera in scene coordinates. Screen coordinates are pixels to the right of and below the view axis.
struct CameraUniforms {
  Double3 eye;
  Float3 right, down, forward;
  float pixel_size;    ///< A pixel's height in scene units; at unit distance in perspective.
  float pixel_aspect;  ///< A pixel's width divided by its height.
  float inverse_pixel_aspect;
  float perspective;     ///< 1 for perspective, 0 for orthographic.
  float position_error;  ///< A bound on the single-precision error of a position.
  float max_depth_bias;  ///< The maximum depth from a hit to its probe; relative to depth in perspective.
  /// The offset of samples from pixel centers, about one rounding error, so that a symmetric view puts no sample
  /// exactly on an edge.
  float sample_offset_x, sample_offset_y;
  float seam_offset_pixels;  ///< Moves a ray off a seam between touching products; less than 0.5.
  int width, height;
  float center_x, center_y;  ///< The pixel position of the view axis, which may lie outside a band.
  /// The mean of the full image's width and height, plus the view axis's offset from its center, in pixel heights.
  float mean_image_size;
};

/// The per-frame data of a brush.
struct ProjectedBrush {
  /// Maps a local point to screen x times w, screen y times w, and distance along the view axis.
  AffineRow to_screen[3];
  /// In local coordinates: the steps of one pixel along x and y, the view direction, and the eye.
  Float3 step_x, step_y, forward, eye;
  Rect rect;
  Float3 tolerance;
  /// For an oversized brush, the distance from its origin to the ray origins, in scene units; otherwise 0.
  float distance_to_eye;
  float tolerance_per_distance;
  float near, far;
  ShapeRecord shape;
  std::uint32_t product;
  std::uint32_t blend_group;
  bool is_mirrored;
  bool is_operand;
};

/// A signed brush in the list of one tile.
struct Factor {
  std::uint16_t tile_origin;  ///< `256 * y + x` of the tile's first pixel within its root tile.
  std::uint16_t product_tag;  ///< The low 16 bits of the product index.
  SignedBrush brush;
};
static_assert(sizeof(Factor) == 8);

/// A tile that is still to be culled.
struct QueuedTile {
  std::uint32_t root_index;
  std::uint32_t first_factor;
  std::uint32_t factor_count;
};

/// A texel of the brush id image, a pyramid that holds the factors that culling leaves in each tile.
struct alignas(16) BrushIdTexel {
  static constexpr std::uint32_t kSplit = ~0U;

  /// The number of factors in the tile, or `kSplit` if the next level holds its children.
  std::uint32_t factor_count;
  /// If `factor_count <= Quadtree::slot_count`, the signed brushes themselves. Otherwise `slots[0]` is their offset in
  /// the factor array, and `slots[t + 1]` is 0 or the bits of a depth up to which tiers 0 to `t` suffice.
  std::uint32_t slots[kMaxSlotCount];
};

/// One level of the brush id image, and the queue of its tiles that need more culling.
struct QuadtreeLevel {
  BrushIdTexel* texels;
  QueuedTile* tiles;
  int log2_tile_size;
  int column_count;
};

/// The atomic counters of a frame. The host clears them first, and reads them afterward to detect buffer overflow.
struct FrameCounters {
  std::uint64_t factor_count;
  std::uint32_t tile_counts[kMaxLevelCount];
  std::uint32_t max_tile_factor_counts[kMaxLevelCount];
  std::uint32_t max_texel_factor_count;
  std::uint32_t queued_strip_counts[kCostClassCount];
  std::uint32_t is_eye_in_solid;
  std::uint32_t has_overflowed;         ///< Nonzero if the factor array or the scratch memory was too small.
  std::uint32_t has_crossing_overflow;  ///< Nonzero if `FrameData::extra_crossing_count` was too small.
  std::uint32_t next_work_indices[kMaxLevelCount + 11];
};

/// Upper bounds on a worker's scratch memory: for each factor of a tile, and fixed.
inline constexpr std::size_t kScratchBytesPerFactor = 1664;
inline constexpr std::size_t kScratchBytesPerWorker = 640 << 10;
/// The scratch memory for one crossing of each ray in a packet, and for their sort key.
inline constexpr std::size_t kBytesPerCrossingLayer = 12 * std::size_t{kPacketWidth} + 8;

struct Quadtree {
  QuadtreeLevel levels[kMaxLevelCount];
  int level_count;
  Factor* factors;
  std::uint32_t factor_capacity;
  std::uint32_t slot_count;
  FrameCounters* counters;
};

/// Projects the brushes and the group tree's boxes to the screen.
struct ProjectJob {
  Launch launch;
  std::uint32_t items_per_work_item;
  SceneData scene;
  CameraUniforms camera;
  ProjectedBrush* projected_brushes;
  ItemRects rects;
  bool disables_binning;  ///< Assigns every item to every tile, to measure what binning saves.
};

/// Allocates each root tile's range of the factor array from the item counts, and queues the root tiles.
struct AllocateSeedsJob {
  Launch launch;
  Traversal traversal;
  Quadtree tree;
};

/// Writes the factors of each root tile.
struct SeedJob {
  Launch launch;
  Traversal traversal;
  Quadtree tree;
  SceneData scene;
};

/// The parameters common to all kernels after seeding.
struct FrameData {
  SceneData scene;
  CameraUniforms camera;
  const ProjectedBrush* projected_brushes;
  Quadtree tree;
  Scratch scratch;
  bool uses_studio_lighting;
  /// A ray can store this many translucent crossings in addition to two for each factor.
  std::uint32_t extra_crossing_count;
};

struct CullJob {
  static constexpr bool kUsesWorkgroups = true;

  Launch launch;
  FrameData frame;
  int level;                ///< The tiles of this level are culled into those of the next.
  int work_items_per_tile;  ///< The work items that share a tile's children: 1, 2 or 4.
  bool enables_erasure;
  bool enables_occlusion;
};

/// The antialiasing state of a block, with a bit for each pixel.
struct BlockInfo {
  std::uint64_t traced_mask;    ///< The pixels whose tile has a factor.
  std::uint64_t resample_mask;  ///< The pixels with a visible near miss; after edge detection, also those on an edge.
  /// The pixels that differ in color from their left, right, upper and lower neighbor, except those of a
  /// feature that is one pixel wide.
  std::uint64_t edge_masks[4];

  constexpr std::uint64_t get_edge_mask() const {
    return edge_masks[0] | edge_masks[1] | edge_masks[2] | edge_masks[3];
  }
};

/// The position of a strip that may contain a factor, in blocks.
struct alignas(4) QueuedStrip {
  std::uint16_t column, row;
};

/// The 1x1 level of the brush id image: the one brush that survives in each pixel, with its depth and packed face.
struct PickedHits {
  std::uint32_t* brush;
  float* depth;
  std::uint32_t* face;
};

/// The images of a frame, padded to whole blocks. An image that is not requested is null.
struct RenderTargets {
  std::uint32_t* color;  ///< Premultiplied RGBA bytes, with `kPaddingRowCount` rows above and below.
  float* depth;
  std::uint32_t* face;     ///< The result of `pack_face`; uninitialized on a miss.
  std::uint32_t* leaf_id;  ///< The brush's leaf id, or `kNoBrush`.
  /// Null without antialiasing. Uninitialized in patches that contain no factor.
  BlockInfo* blocks;
  /// For antialiasing, the brush of each hit or `kNoBrush`; padded like `color`, and uninitialized in empty tiles.
  std::uint32_t* brush;
  /// The least difference in a color channel that antialiasing smooths: an even number.
  std::uint32_t contrast_threshold;
  PickedHits picked;  ///< Null unless `Tuning::stop_size` is 1.
  int stride, row_count;
  WorkPartition work_partition;
  QueuedStrip* queued_strips;  ///< `get_strip_count()` elements for each cost class.
  std::uint32_t background;
  float depth_scale, depth_offset;  ///< Convert a distance from scene to model units.

  constexpr std::uint32_t get_strip_column_count() const {
    return (stride + work_partition.strip_width - 1) / work_partition.strip_width;
  }
  constexpr std::uint32_t get_strip_row_count() const {
    return (row_count + work_partition.patch_size - 1) / work_partition.patch_size;
  }
  constexpr std::uint32_t get_strip_count() const { return get_strip_column_count() * get_strip_row_count(); }
};

/// The base of the jobs that process the image block by block.
struct BlockJob {
  Launch launch;
  FrameData frame;
  RenderTargets targets;
};

/// Queues the strips that may contain a factor, and clears the others. A work item is a packet of strips in one row.
struct QueueStripsJob : BlockJob {};
/// `kPick` is the last culling pass if `Tuning::stop_size` is 1: its bounds have zero width, so they are rays.
enum class TracePass : std::uint8_t { kTraceAndShade, kPick, kShadePicked };
struct TraceJob : BlockJob {
  TracePass pass = TracePass::kTraceAndShade;
};
struct DetectEdgesJob : BlockJob {};
/// The extra samples of a pixel. Those of the first stage are for every selected pixel. The others refine the pixels in
/// which the first stage finds high contrast. A set of samples is a bit mask.
struct SamplePattern {
  /// A coordinate is a fixed-point number of pixels within a block.
  static constexpr int kFractionBits = 7, kCoordinateBits = 10;
  static constexpr int kRefiningSampleShift = 2 * kCoordinateBits;

  int first_stage_count, sample_count;
  /// Each sample's position from the pixel's corner, and above it the samples to trace if it differs from the center.
  std::uint32_t samples[kMaxSampleCount];
  /// The samples of the first stage to trace for each of `BlockInfo::edge_masks`.
  std::uint32_t side_samples[4];

  static constexpr std::uint32_t pack_position(int x, int y) { return x | y << kCoordinateBits; }
};
struct ResampleJob : BlockJob {
  SamplePattern pattern;
};

// The jobs below post-process the G-buffer (the depth and face images). `grid_size` is the number of samples along each
// side of an output pixel.

struct NormalsJob : BlockJob {
  float* normals;  ///< Three components for each pixel.
};
struct HeatMapJob : BlockJob {};
struct AmbientOcclusionJob : BlockJob {
  int grid_size;
  float radius;  ///< In samples.
};
struct FeatureLinesJob : BlockJob {
  int line_width;  ///< In samples.
  bool draws_facets;
};

/// `targets` describes the output image, and `frame.camera` the supersampled `source`.
struct DownsampleJob : BlockJob {
  int grid_size;
  const std::uint32_t* source;
  int source_stride;
};

using SolidJob = std::variant<ProjectJob, CountItemsJob, AllocateSeedsJob, SeedJob, CullJob, QueueStripsJob, TraceJob,
                              DetectEdgesJob, ResampleJob, NormalsJob, HeatMapJob, AmbientOcclusionJob, FeatureLinesJob,
                              DownsampleJob>;

}  // namespace kerf
