#include "solid/render/pipeline.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>
#include <limits>
#include <utility>

#include "kerf/error.h"
#include "solid/render/sample_patterns.h"

namespace kerf {
namespace {

constexpr std::uint32_t kMaxRangeCount = 256;
/// The least color difference that is antialiased by default, and with a requested sample count.
constexpr std::uint32_t kDefaultContrastThreshold = 4;
constexpr std::uint32_t kRequestedContrastThreshold = 2;
constexpr std::uint32_t kMaxExtraCrossingCount = 1 << 17;
/// A supersampled image uses a smaller grid if it would exceed this many samples in total.
constexpr double kMaxSupersampleCount = 1 << 25;
/// The default grid is 3x3 up to this many samples in total, and otherwise 2x2.
constexpr double kMaxSampleCountFor3x3 = 1 << 22;

/// Returns the sampling radius of ambient occlusion. The upper limit bounds the overlap between bands.
float get_occlusion_radius_pixels(int width, int height) {
  return std::min(0.06F * static_cast<float>(std::min(width, height)), 256.0F);
}

int round_up_to_blocks(int pixel_count) {
  return divide_round_up(pixel_count, kBlockSize) * kBlockSize;
}

/// Returns how far to move an orthographic eye along the view axis. The move does not change the image, and depths are
/// most precise when the eye is level with the focus point, clamped to the scene.
double compute_eye_offset(const Scene& scene, const CameraRays& rays) {
  const double distance_to_center = glm::dot(scene.center - rays.eye, rays.forward);
  return rays.is_perspective
             ? 0
             : std::clamp(rays.focus_distance, distance_to_center - scene.radius, distance_to_center + scene.radius);
}

CameraUniforms make_camera_uniforms(const Scene& scene, const CameraRays& rays) {
  const Vec3 eye = (rays.eye + rays.forward * compute_eye_offset(scene, rays) - scene.center) / scene.radius;
  const double position_error = kRelativeRoundingError * (glm::length(eye) + 1);
  const double max_probe_distance = kMaxProbeLength * (scene.max_tolerance + position_error);
  const double min_distance =
      std::max(glm::length(eye) - 1, std::min(rays.focus_distance / scene.radius, glm::length(eye)) / 2);
  const double pixel_size = rays.is_perspective ? rays.pixel_size : rays.pixel_size / scene.radius;
  const double depth_bias =
      rays.is_perspective ? max_probe_distance / std::max(min_distance, 16 * max_probe_distance) : max_probe_distance;
  const double sample_offset =
      std::clamp(position_error / pixel_size / (rays.is_perspective ? glm::length(eye) + 1 : 1), 1e-4, 0.008);
  return {.eye = to_double3(eye),
          .right = to_float3(rays.right),
          .down = to_float3(rays.down),
          .forward = to_float3(rays.forward),
          .pixel_size = static_cast<float>(pixel_size),
          .pixel_aspect = static_cast<float>(rays.pixel_aspect),
          .inverse_pixel_aspect = static_cast<float>(1 / rays.pixel_aspect),
          .perspective = rays.is_perspective ? 1.0F : 0.0F,
          .position_error = static_cast<float>(position_error),
          .max_depth_bias = static_cast<float>(depth_bias),
          .sample_offset_x = static_cast<float>(0.62 * sample_offset),
          .sample_offset_y = static_cast<float>(sample_offset),
          .seam_offset_pixels = static_cast<float>(std::min(3 * depth_bias / kMaxProbeLength / pixel_size, 0.49)),
          .width = rays.width,
          .height = rays.height,
          .center_x = static_cast<float>(rays.get_principal_point().x),
          .center_y = static_cast<float>(rays.get_principal_point().y - rays.row_count_above),
          .mean_image_size = static_cast<float>(rays.width * rays.pixel_aspect * (0.5 + std::abs(rays.shift.x)) +
                                                rays.get_full_height() * (0.5 + std::abs(rays.shift.y)))};
}

/// Returns `rays` with each pixel divided into `grid_size` by `grid_size` pixels.
CameraRays supersample_rays(CameraRays rays, int grid_size) {
  rays.width *= grid_size;
  for (int* row_count : {&rays.height, &rays.row_count_above, &rays.row_count_below}) *row_count *= grid_size;
  rays.pixel_size /= grid_size;
  return rays;
}

/// Returns the number of samples along each side of a pixel. Feature lines and ambient occlusion depend on neighboring
/// hits, so a post-processed image is antialiased by supersampling every pixel.
int choose_grid_size(const CameraRays& rays, const RenderOutputs& outputs) {
  // A heat map shows the tiles at the output resolution.
  if (!outputs.has_post_processing() || outputs.look == Look::kHeat) return 1;
  const double pixel_count = static_cast<double>(rays.width) * rays.get_full_height();
  const double requested_size = outputs.samples > 0                        ? std::ceil(std::sqrt(outputs.samples))
                                : 9 * pixel_count <= kMaxSampleCountFor3x3 ? 3
                                                                           : 2;
  const int max_grid_size = FrameOptions::kMaxSize / std::max(rays.width, rays.get_full_height());
  return std::clamp(static_cast<int>(std::min(requested_size, std::sqrt(kMaxSupersampleCount / pixel_count))), 1,
                    max_grid_size);
}

}  // namespace

int get_band_overlap(const FrameOptions& options) {
  // The overlap is a multiple of the patch size, so that a band's blocks and dither pattern align with those of the
  // full image.
  constexpr int kPatchRowCount = 32;
  const float support_radius =
      options.look == Look::kStudio ? get_occlusion_radius_pixels(options.width, options.height) + 2 : 1;
  return divide_round_up(static_cast<std::size_t>(support_radius), kPatchRowCount) * kPatchRowCount;
}

SolidPipeline::SolidPipeline(std::shared_ptr<Device> device, Tuning tuning)
    : device_(std::move(device)), tuning_(std::move(tuning)) {
  if (tuning_.splits_per_pass == 0) tuning_.splits_per_pass = device_->get_traits().splits_per_pass;
  if (tuning_.subgroup_width == 0) tuning_.subgroup_width = device_->get_traits().subgroup_width;
  if (!std::has_single_bit(static_cast<unsigned>(tuning_.stop_size)) || tuning_.stop_size < 1 ||
      tuning_.stop_size > 128) {
    throw Error(std::format("stop_size must be a power of two in [1, 128], got {}", tuning_.stop_size));
  }
  if (tuning_.slots < 1 || tuning_.slots > kMaxSlotCount) {
    throw Error(std::format("slots must be in [1, {}], got {}", kMaxSlotCount, tuning_.slots));
  }
  if (tuning_.splits_per_pass < 1 || tuning_.splits_per_pass > 3) {
    throw Error(std::format("splits_per_pass must be in [0, 3], got {}", tuning_.splits_per_pass));
  }
  if (tuning_.subgroup_width != 32 && tuning_.subgroup_width != 64) {
    throw Error(std::format("subgroup_width must be 0, 32 or 64, got {}", tuning_.subgroup_width));
  }
}

Launch SolidPipeline::make_launch(std::size_t work_item_count, int workgroup_size) {
  return {&counters_.ensure_capacity<FrameCounters>(*device_, 1)->next_work_indices[launch_count_++],
          static_cast<std::uint32_t>(work_item_count), workgroup_size};
}

Quadtree SolidPipeline::allocate_quadtree(const CameraRays& rays) {
  Quadtree tree{};
  // If `stop_size` is 1, `TracePass::kPick` makes the last split.
  const int log2_stop_size = std::max(std::countr_zero(static_cast<unsigned>(tuning_.stop_size)), 1);
  const int log2_root_size = std::max(device_->get_traits().log2_root_tile_size, log2_stop_size + 1);
  const int root_column_count = divide_round_up(rays.width, 1 << log2_root_size);
  const std::size_t root_count =
      static_cast<std::size_t>(root_column_count) * divide_round_up(rays.height, 1 << log2_root_size);
  for (int log2_tile_size = log2_root_size;;
       log2_tile_size = std::max(log2_tile_size - tuning_.splits_per_pass, log2_stop_size)) {
    const int index = tree.level_count++;
    const int split_count = log2_root_size - log2_tile_size;
    const std::size_t texel_count = root_count << 2 * split_count;
    tree.levels[index] = {texels_[index].ensure_capacity<BrushIdTexel>(*device_, texel_count), nullptr, log2_tile_size,
                          root_column_count << split_count};
    if (log2_tile_size == log2_stop_size) break;
    tree.levels[index].tiles = tiles_[index].ensure_capacity<QueuedTile>(*device_, texel_count);
  }
  tree.factors = factors_.ensure_capacity<Factor>(*device_, factor_capacity_);
  tree.factor_capacity = static_cast<std::uint32_t>(factor_capacity_);
  tree.slot_count = tuning_.slots;
  tree.counters = counters_.ensure_capacity<FrameCounters>(*device_, 1);
  return tree;
}

BlockJob SolidPipeline::make_block_job(const FrameData& frame, const RenderTargets& targets) {
  return {make_launch(targets.get_strip_count()), frame, targets};
}

RenderTargets SolidPipeline::allocate_color_target(const CameraRays& rays, ImageBuffer* color) {
  RenderTargets targets{};
  targets.stride = round_up_to_blocks(rays.width);
  targets.row_count = round_up_to_blocks(rays.height);
  targets.work_partition = device_->get_traits().work_partition;
  const std::size_t stride = targets.stride;
  const std::size_t padding = kPaddingRowCount * stride;
  if (color != nullptr)
    targets.color = color->ensure_capacity<std::uint32_t>(*device_, stride * targets.row_count + 2 * padding) + padding;
  return targets;
}

RenderTargets SolidPipeline::allocate_targets(const CameraRays& rays, const RenderOutputs& outputs,
                                              ImageBuffer& color) {
  RenderTargets targets = allocate_color_target(rays, outputs.color ? &color : nullptr);
  targets.background = outputs.background;
  targets.queued_strips =
      queued_strips_.ensure_capacity<QueuedStrip>(*device_, std::size_t{targets.get_strip_count()} * kCostClassCount);
  const std::size_t pixel_count = static_cast<std::size_t>(targets.stride) * targets.row_count;
  const bool needs_gbuffer = outputs.has_post_processing() || outputs.aovs.normals;
  if (outputs.aovs.depth || needs_gbuffer) targets.depth = depth_.ensure_capacity<float>(*device_, pixel_count);
  if (needs_gbuffer) targets.face = face_.ensure_capacity<std::uint32_t>(*device_, pixel_count, true);
  if (outputs.aovs.ids || outputs.facet_lines)
    targets.leaf_id = leaf_id_.ensure_capacity<std::uint32_t>(*device_, pixel_count);
  const bool is_antialiased = outputs.color && outputs.samples != 1 && !outputs.has_post_processing();
  if (is_antialiased) {
    const std::size_t padding = kPaddingRowCount * static_cast<std::size_t>(targets.stride);
    targets.blocks = blocks_.ensure_capacity<BlockInfo>(*device_, pixel_count / kPacketWidth);
    targets.brush = brush_.ensure_capacity<std::uint32_t>(*device_, pixel_count + 2 * padding) + padding;
    targets.contrast_threshold = outputs.samples == 0 ? kDefaultContrastThreshold : kRequestedContrastThreshold;
  }
  if (tuning_.stop_size == 1) {
    auto* picks = picks_.ensure_capacity<std::uint32_t>(*device_, 3 * pixel_count, true);
    targets.picked = {picks, reinterpret_cast<float*>(picks + pixel_count), picks + 2 * pixel_count};
  }
  return targets;
}

void SolidPipeline::seed_root_tiles(const DeviceScene& scene, FrameData& frame) {
  const DeviceTraits traits = device_->get_traits();
  const std::size_t item_count = scene.data.item_count;
  auto* rects = rects_.ensure_capacity<float>(*device_, 4 * item_count);
  auto* projected_brushes = projected_brushes_.ensure_capacity<ProjectedBrush>(*device_, scene.data.brush_count, true);
  frame.projected_brushes = projected_brushes;

  const std::uint32_t range_count =
      std::min({scene.host.root.count, kMaxRangeCount, scene.data.item_count / traits.items_per_range});
  const int root_size = 1 << frame.tree.levels[0].log2_tile_size;
  Traversal traversal{.rects = {rects, rects + item_count, rects + 2 * item_count, rects + 3 * item_count},
                      .items = scene.items,
                      .groups = scene.groups,
                      .root = scene.host.root,
                      .depth = scene.host.tree_depth,
                      .subgroup_width = tuning_.subgroup_width,
                      .column_count = frame.tree.levels[0].column_count,
                      .row_count = divide_round_up(frame.camera.height, root_size),
                      .bin_width = static_cast<float>(root_size),
                      .bin_height = static_cast<float>(root_size),
                      .range_count = std::max(range_count, 1U),
                      .stacks = frame.scratch};
  const std::size_t root_count = static_cast<std::size_t>(traversal.column_count) * traversal.row_count;
  traversal.cursors = cursors_.ensure_capacity<std::uint32_t>(*device_, root_count * traversal.range_count);

  device_->run<SolidJob>(ProjectJob{make_launch(divide_round_up(item_count, traits.items_per_work_item)),
                                    traits.items_per_work_item, scene.data, frame.camera, projected_brushes,
                                    traversal.rects, !tuning_.traversal});
  device_->run<SolidJob>(CountItemsJob{make_launch(traversal.get_work_item_count()), traversal});
  device_->run<SolidJob>(AllocateSeedsJob{make_launch(root_count), traversal, frame.tree});
  device_->run<SolidJob>(SeedJob{make_launch(traversal.get_work_item_count()), traversal, frame.tree, scene.data});
}

void SolidPipeline::cull_tiles(const FrameData& frame) {
  const DeviceTraits traits = device_->get_traits();
  // The short lists of a small scene would leave most subgroups of a large workgroup idle.
  const int root_workgroup_size = std::min(static_cast<int>(std::bit_floor(std::max(frame.scene.brush_count / 16, 4U))),
                                           traits.max_root_workgroup_size);
  for (int level = 0; level + 1 < frame.tree.level_count; ++level) {
    const int log2_tile_size = frame.tree.levels[level].log2_tile_size;
    const std::size_t tile_count = static_cast<std::size_t>(divide_round_up(frame.camera.width, 1 << log2_tile_size)) *
                                   divide_round_up(frame.camera.height, 1 << log2_tile_size);
    const int workgroup_size = level == 0 ? root_workgroup_size : 1;
    const int work_items_per_tile = level == 0 ? traits.root_band_count : 1;
    device_->run<SolidJob>(CullJob{make_launch(tile_count * work_items_per_tile, workgroup_size), frame, level,
                                   work_items_per_tile, tuning_.erasure, tuning_.occlusion});
  }
}

void SolidPipeline::trace_rays(const FrameData& frame, const RenderTargets& targets, int sample_count) {
  const std::size_t packets_per_row = divide_round_up(targets.get_strip_column_count(), kPacketWidth);
  device_->run<SolidJob>(
      QueueStripsJob{{make_launch(packets_per_row * targets.get_strip_row_count()), frame, targets}});
  if (targets.picked.brush == nullptr) {
    device_->run<SolidJob>(TraceJob{make_block_job(frame, targets)});
  } else {
    // Only the first pass tests every factor, so it is the one that selects pixels for antialiasing.
    RenderTargets pick_targets = targets, shade_targets = targets;
    pick_targets.color = nullptr;
    shade_targets.blocks = nullptr;
    device_->run<SolidJob>(TraceJob{make_block_job(frame, pick_targets), TracePass::kPick});
    device_->run<SolidJob>(TraceJob{make_block_job(frame, shade_targets), TracePass::kShadePicked});
  }
  if (targets.blocks == nullptr) return;
  device_->run<SolidJob>(DetectEdgesJob{make_block_job(frame, targets)});
  device_->run<SolidJob>(ResampleJob{make_block_job(frame, targets), get_sample_pattern(sample_count)});
}

void SolidPipeline::post_process(const FrameData& frame, const RenderTargets& targets, const CameraRays& rays,
                                 const RenderOutputs& outputs) {
  const int grid_size = choose_grid_size(rays, outputs);
  if (outputs.aovs.normals) {
    const std::size_t pixel_count = static_cast<std::size_t>(targets.stride) * targets.row_count;
    device_->run<SolidJob>(
        NormalsJob{make_block_job(frame, targets), normals_.ensure_capacity<float>(*device_, 3 * pixel_count)});
  }
  if (outputs.look == Look::kHeat) device_->run<SolidJob>(HeatMapJob{make_block_job(frame, targets)});
  if (outputs.look == Look::kStudio) {
    device_->run<SolidJob>(AmbientOcclusionJob{
        make_block_job(frame, targets), grid_size,
        get_occlusion_radius_pixels(rays.width, rays.get_full_height()) * static_cast<float>(grid_size)});
  }
  if (outputs.feature_lines)
    device_->run<SolidJob>(FeatureLinesJob{make_block_job(frame, targets), grid_size, outputs.facet_lines});
  if (grid_size > 1)
    device_->run<SolidJob>(DownsampleJob{make_block_job(frame, allocate_color_target(rays, &color_)), grid_size,
                                         targets.color, targets.stride});
}

bool SolidPipeline::render(const DeviceScene& scene, const CameraRays& rays, const RenderOutputs& outputs) {
  if (!outputs.aovs.any() || choose_grid_size(rays, outputs) == 1) return render_pass(scene, rays, outputs);
  RenderOutputs color_outputs = outputs;
  color_outputs.aovs = {};
  const bool is_eye_outside = render_pass(scene, rays, color_outputs);
  return render_pass(scene, rays, {.aovs = outputs.aovs}) && is_eye_outside;
}

bool SolidPipeline::render_pass(const DeviceScene& scene, const CameraRays& output_rays, const RenderOutputs& outputs) {
  width_ = output_rays.width;
  height_ = output_rays.height;
  stride_ = round_up_to_blocks(width_);
  const int grid_size = choose_grid_size(output_rays, outputs);
  const CameraRays rays = supersample_rays(output_rays, grid_size);
  RenderTargets targets = allocate_targets(rays, outputs, grid_size > 1 ? supersampled_color_ : color_);
  targets.depth_scale = static_cast<float>(scene.host.radius);
  targets.depth_offset = static_cast<float>(compute_eye_offset(scene.host, rays));
  const std::size_t block_count = static_cast<std::size_t>(targets.stride) * targets.row_count / kPacketWidth;
  constexpr std::size_t kMaxFactorCount = std::numeric_limits<std::int32_t>::max();
  factor_capacity_ = std::clamp(32 * (block_count + scene.data.brush_count), factor_capacity_, kMaxFactorCount);
  scratch_bytes_ = std::max(scratch_bytes_, device_->get_traits().scratch_bytes);

  for (;;) {
    launch_count_ = 0;
    FrameData frame{scene.data,
                    make_camera_uniforms(scene.host, rays),
                    nullptr,
                    allocate_quadtree(rays),
                    {scratch_.ensure_capacity<std::byte>(*device_, scratch_bytes_), scratch_bytes_},
                    outputs.look == Look::kStudio,
                    extra_crossing_count_};
    device_->clear(frame.tree.counters, sizeof(FrameCounters));
    seed_root_tiles(scene, frame);
    cull_tiles(frame);
    trace_rays(frame, targets, outputs.samples);
    post_process(frame, targets, output_rays, outputs);
    const auto& counters = *counters_.fetch<FrameCounters>(*device_, 1);
    if (counters.has_overflowed == 0)
      return counters.is_eye_in_solid == 0 || glm::distance(rays.eye, scene.host.center) > scene.host.radius;

    if (counters.factor_count > kMaxFactorCount) {
      throw Error(std::format(
          "the tiles of a {}x{} frame need {} factors, which exceeds the limit of {}; reduce width or height", width_,
          height_, counters.factor_count, kMaxFactorCount));
    }
    if (counters.factor_count > factor_capacity_)
      factor_capacity_ = std::min<std::size_t>(3 * counters.factor_count, kMaxFactorCount);
    if (counters.has_crossing_overflow != 0) {
      if (extra_crossing_count_ >= kMaxExtraCrossingCount)
        throw Error(std::format("a ray crosses more translucent faces than the limit of {}", kMaxExtraCrossingCount));
      extra_crossing_count_ *= 4;
    }
    scratch_bytes_ =
        std::max(scratch_bytes_, counters.max_tile_factor_counts[0] * kScratchBytesPerFactor + kScratchBytesPerWorker +
                                     extra_crossing_count_ * kBytesPerCrossingLayer);
  }
}

DeviceImage SolidPipeline::get_color_image() {
  return {color_.data<std::uint32_t>() + kPaddingRowCount * stride_, width_, height_, stride_};
}

}  // namespace kerf
