#include "drawing/render/rasterizer.h"

#include <algorithm>
#include <bit>
#include <format>
#include <utility>

#include "kerf/error.h"
#include "support/deadline.h"
#include "support/memory/huge_page_allocator.h"

namespace kerf {
namespace {

// A region that exceeds one of these limits is halved, which bounds the memory.
constexpr std::size_t kMaxEntryCount = std::size_t{1} << 25;
constexpr std::size_t kMaxDrawCount = std::size_t{1} << 23;
constexpr std::size_t kMaxLineWordCount = std::size_t{1} << 27;
constexpr std::uint64_t kMaxDashCount = 100'000'000;
/// The maximum width and height of a region, at which single precision resolves 1/1000 pixel.
constexpr int kMaxRegionSizePixels = 8192;

// The bounds of `Launch::is_small`.
constexpr std::uint64_t kMaxSmallLineCount = 4096;
constexpr std::uint64_t kMaxSmallRunCount = 512;
constexpr std::size_t kMaxSmallEntryCount = 512;
constexpr std::size_t kMaxSmallTileCount = 64;

/// From this many lines on, page faults in the line buffer take longer than clearing a huge page.
constexpr std::uint64_t kMinHugePageLineCount = 16384;

/// Batches grow to keep their images within this size, which also bounds the serial compositing in a crowded tile.
constexpr std::size_t kMaxBatchImageBytes = std::size_t{64} << 20;
/// The memory of each kind of `LineBatches`. Lines that do not fit are accumulated when they are painted.
constexpr std::size_t kLongListBytes = std::size_t{64} << 20;
constexpr std::size_t kListPartBytes = std::size_t{16} << 20;

}  // namespace

Rasterizer::Rasterizer(std::shared_ptr<Device> device, int subgroup_width)
    : device_(std::move(device)),
      traits_(device_->get_traits()),
      subgroup_width_(subgroup_width),
      line_capacity_(traits_.drawing.initial_line_word_count),
      scratch_bytes_(traits_.drawing.initial_scratch_bytes) {}

Launch Rasterizer::make_launch(std::size_t count, std::size_t per_work_item, bool is_small) {
  return {&counters_.ensure_capacity<RasterCounters>(*device_, 1)->next_work_indices[launch_count_++],
          static_cast<std::uint32_t>(divide_round_up(count, per_work_item)), 1, is_small};
}

Traversal Rasterizer::make_traversal(const Group& root, std::uint32_t depth, int column_count, int row_count,
                                     std::size_t range_count) {
  range_count = std::clamp<std::size_t>(range_count, 1, std::max(root.count, 1U));
  return {.root = root,
          .depth = depth,
          .subgroup_width = subgroup_width_,
          .column_count = column_count,
          .row_count = row_count,
          .bin_width = 1,
          .bin_height = 1,
          .range_count = static_cast<std::uint32_t>(range_count),
          .cursors = cursors_.ensure_capacity<std::uint32_t>(*device_, range_count * column_count * row_count),
          .stacks = {scratch_.ensure_capacity<std::byte>(*device_, scratch_bytes_), scratch_bytes_}};
}

const std::uint32_t* Rasterizer::allocate_lists(const Traversal& traversal, std::uint64_t* total_count) {
  const std::size_t bin_count = static_cast<std::size_t>(traversal.column_count) * traversal.row_count;
  auto* lists = lists_.ensure_capacity<std::uint32_t>(*device_, 2 * bin_count);
  const std::uint32_t per_work_item = traits_.drawing.bins_per_work_item;
  device_->run<DrawingJob>(CountItemsJob{make_launch(traversal.get_work_item_count()), traversal});
  device_->run<DrawingJob>(
      AllocateListsJob{make_launch(bin_count, per_work_item), traversal, per_work_item, total_count, lists});
  return lists;
}

void Rasterizer::cull_draws(const RasterTask& task, const TargetRegion& region, RasterUniforms& uniforms) {
  const TileShape tile = traits_.drawing.tile;
  const Viewport& viewport = region.target_viewport;
  Group root = task.root.group;
  root.offset_x = (uniforms.margin - region.rect.left) / viewport.scale.x - viewport.origin.x;
  root.offset_y = (uniforms.margin - region.rect.top) / viewport.scale.y - viewport.origin.y;
  Traversal traversal = make_traversal(root, task.root.depth, 1, 1,
                                       std::min<std::size_t>(task.root.leaf_count / traits_.items_per_range, 4096));
  traversal.rects = task.scene.rects;
  traversal.items = task.scene.items;
  traversal.groups = task.scene.groups;
  traversal.bin_width =
      static_cast<float>((uniforms.column_count * tile.width + 2 * uniforms.margin) / viewport.scale.x);
  traversal.bin_height =
      static_cast<float>((uniforms.row_count * tile.height + 2 * uniforms.margin) / viewport.scale.y);
  allocate_lists(traversal, &uniforms.counters->draw_count);
  uniforms.draw_count = static_cast<std::uint32_t>(read_counters().draw_count);
  if (uniforms.draw_count > kMaxDrawCount) return;
  uniforms.draws = draws_.ensure_capacity<DrawInstance>(*device_, uniforms.draw_count, true);
  device_->run<DrawingJob>(ListDrawsJob{make_launch(traversal.get_work_item_count()), traversal, uniforms.draws});
}

Traversal Rasterizer::bin_draws(RasterUniforms& uniforms) {
  const std::size_t draw_count = uniforms.draw_count;
  run_capacity_ = std::max(run_capacity_, draw_count + (1 << 16));
  uniforms.runs = runs_.ensure_capacity<ChunkRun>(*device_, run_capacity_);
  uniforms.run_capacity = static_cast<std::uint32_t>(run_capacity_);
  auto* coordinates = rects_.ensure_capacity<float>(*device_, 4 * draw_count, true);
  auto* draw_entries = draw_entries_.ensure_capacity<std::uint32_t>(*device_, draw_count, true);
  Traversal traversal = make_traversal(
      {0, uniforms.draw_count, 0, 0}, 1, uniforms.column_count, uniforms.row_count,
      std::min<std::size_t>(draw_count / (8 * traits_.items_per_range), traits_.drawing.max_range_count));
  traversal.rects = {coordinates, coordinates + draw_count, coordinates + 2 * draw_count, coordinates + 3 * draw_count};
  traversal.items = draw_entries;
  traversal.subgroup_width = kPacketWidth;  // Every bin group scans all draws, so the largest group is the fastest.
  const std::uint32_t per_work_item = std::max<std::uint32_t>(traits_.items_per_work_item, kPacketWidth);
  device_->run<DrawingJob>(
      TileBinningJob{make_launch(draw_count, per_work_item), uniforms, per_work_item, traversal.rects, draw_entries});
  return traversal;
}

LineBatches Rasterizer::allocate_line_batches(bool has_whole_lists) {
  const std::uint32_t coverage_bytes = get_batch_coverage_bytes(traits_.drawing.tile, !has_whole_lists);
  const std::size_t capacity = (has_whole_lists ? kLongListBytes : kListPartBytes) / coverage_bytes;
  std::byte* memory = (has_whole_lists ? long_lists_ : list_parts_)
                          .ensure_capacity<std::byte>(*device_, capacity * (coverage_bytes + sizeof(LineBatch)));
  auto* counters = counters_.ensure_capacity<RasterCounters>(*device_, 1);
  return {has_whole_lists ? traits_.drawing.min_long_list_size : traits_.drawing.list_part_size,
          static_cast<std::uint32_t>(capacity),
          has_whole_lists ? &counters->long_list_count : &counters->list_part_count,
          reinterpret_cast<LineBatch*>(memory + capacity * coverage_bytes),
          memory,
          coverage_bytes};
}

void Rasterizer::flatten_paths(const RasterUniforms& uniforms, const RasterCounters& counts) {
  const auto run_count = static_cast<std::uint32_t>(counts.run_count);
  const bool is_small =
      run_count <= kMaxSmallRunCount && counts.estimated_line_count + counts.estimated_dash_count <= kMaxSmallLineCount;
  const std::uint32_t per_work_item = std::clamp(run_count / 256, 1U, traits_.drawing.runs_per_work_item);
  const std::uint32_t parts_per_run = std::bit_floor(
      std::clamp(traits_.drawing.min_flatten_item_count / std::max(run_count, 1U), 1U, kSegmentsPerChunk));
  device_->run<DrawingJob>(FlattenJob{{make_launch(std::size_t{run_count} * parts_per_run, per_work_item, is_small),
                                       uniforms, run_count, per_work_item},
                                      traits_.drawing.line_block_words,
                                      parts_per_run});
  const std::uint32_t runs_per_propagation_item =
      traits_.drawing.runs_per_work_item * traits_.drawing.runs_per_work_item;
  device_->run<DrawingJob>(PropagateWindingJob{
      {make_launch(run_count, runs_per_propagation_item), uniforms, run_count, runs_per_propagation_item}});
  if (!uniforms.has_line_batches()) return;
  device_->run<DrawingJob>(
      AccumulateBatchesJob{make_launch(uniforms.list_parts.capacity, 1, is_small), uniforms, false});
  device_->run<DrawingJob>(
      AccumulateBatchesJob{make_launch(uniforms.long_lists.capacity, 1, is_small), uniforms, true});
}

DrawBatches Rasterizer::assign_batches(const std::uint32_t* lists, std::uint32_t tile_count, std::size_t entry_count) {
  const std::size_t image_bytes = kLayerBytesPerPixel * traits_.drawing.tile.width * traits_.drawing.tile.height;
  DrawBatches batches{.size = traits_.drawing.min_batch_size};
  while (entry_count / batches.size * image_bytes > kMaxBatchImageBytes) batches.size *= 2;
  if (entry_count / batches.size < 2) return batches;
  batches.slot_count = static_cast<std::uint32_t>(entry_count / batches.size);
  batches.owners = batch_owners_.ensure_capacity<std::uint32_t>(*device_, batches.slot_count);
  batches.images = batch_images_.ensure_capacity<std::byte>(*device_, batches.slot_count * image_bytes);
  device_->clear(batches.owners, batches.slot_count * sizeof(std::uint32_t));
  device_->run<DrawingJob>(AssignBatchesJob{make_launch(tile_count, kPacketWidth), tile_count, lists, batches});
  return batches;
}

void Rasterizer::paint_tiles(const RasterTask& task, const TargetRegion& region, const RasterUniforms& uniforms,
                             const Traversal& traversal, std::size_t entry_count) {
  const std::uint32_t* lists = allocate_lists(traversal, &uniforms.counters->listed_entry_count);
  auto* tile_entries = tile_entries_.ensure_capacity<std::uint32_t>(*device_, entry_count, true);
  device_->run<DrawingJob>(ListEntriesJob{make_launch(traversal.get_work_item_count()), traversal, tile_entries});

  auto* bindings = bindings_.ensure_capacity<OffscreenBinding>(*device_, task.bindings.size());
  device_->upload(bindings, task.bindings.data(), task.bindings.size_bytes());
  const auto tile_count = static_cast<std::uint32_t>(uniforms.column_count * uniforms.row_count);
  const DrawBatches batches = assign_batches(lists, tile_count, entry_count);
  const bool is_small = tile_count <= kMaxSmallTileCount && entry_count <= kMaxSmallEntryCount;
  const auto paint = [&](std::uint32_t count, std::uint32_t per_work_item, const Backdrop& backdrop,
                         bool paints_batches) {
    device_->run<DrawingJob>(PaintJob{make_launch(count, per_work_item, is_small), uniforms, per_work_item, lists,
                                      tile_entries, bindings, traversal.stacks, task.root.layer_depth, region.target,
                                      region.rect.left, region.rect.top, backdrop, batches, paints_batches});
  };
  if (batches.slot_count > 0) paint(batches.slot_count, 1, {}, true);
  paint(tile_count, traits_.drawing.tiles_per_work_item, task.backdrop, false);
}

Rasterizer::Outcome Rasterizer::try_render_region(const RasterTask& task, const TargetRegion& region,
                                                  bool may_split_columns) {
  check_deadline();
  launch_count_ = 0;
  RasterUniforms uniforms{
      .scene = task.scene.data,
      .scale_x = region.target_viewport.scale.x,
      .scale_y = region.target_viewport.scale.y,
      .inverse_scale_x = 1 / region.target_viewport.scale.x,
      .inverse_scale_y = 1 / region.target_viewport.scale.y,
      .margin = task.scene.margin,
      .column_count = divide_round_up(region.rect.width, traits_.drawing.tile.width),
      .row_count = divide_round_up(region.rect.height, traits_.drawing.tile.height),
      .shared_path_tiles = shared_path_tiles_.ensure_capacity<PathTile>(*device_, task.scene.object_count),
      .chunks_per_run = traits_.drawing.chunks_per_run,
      .lines = lines_.ensure_capacity<std::uint32_t>(*device_, line_capacity_),
      .line_capacity = static_cast<std::uint32_t>(line_capacity_),
      .counters = counters_.ensure_capacity<RasterCounters>(*device_, 1)};
  device_->clear(uniforms.counters, sizeof(RasterCounters));
  device_->clear(uniforms.shared_path_tiles, task.scene.object_count * sizeof(PathTile));
  cull_draws(task, region, uniforms);
  if (uniforms.draw_count > kMaxDrawCount) return {Outcome::kTooLarge};

  const Traversal traversal = bin_draws(uniforms);
  const RasterCounters counts = read_counters();
  if (counts.estimated_dash_count > kMaxDashCount) {
    throw Error(std::format("the viewport contains about {} million dashes, over the limit of {} million",
                            counts.estimated_dash_count / 1'000'000, kMaxDashCount / 1'000'000));
  }
  if (counts.entry_count > kMaxEntryCount || counts.run_count > kMaxEntryCount) return {Outcome::kTooLarge};
  const auto part_count = static_cast<int>(
      std::min<std::uint64_t>(counts.estimated_line_count / traits_.drawing.line_budget, uniforms.column_count / 2));
  if (may_split_columns && part_count > 1) return {Outcome::kOverLineBudget, part_count};
  if (counts.run_count > run_capacity_) {
    run_capacity_ = 2 * counts.run_count;
    return {Outcome::kRetry};
  }
  uniforms.path_tiles = path_tiles_.ensure_capacity<PathTile>(*device_, counts.path_tile_count, true);
  device_->clear(uniforms.path_tiles, counts.path_tile_count * sizeof(PathTile));
  if (!traits_.gpu && counts.estimated_line_count >= kMinHugePageLineCount)
    advise_huge_pages(uniforms.lines, line_capacity_ * sizeof(std::uint32_t));
  const std::uint32_t min_long_list_size = traits_.drawing.min_long_list_size;
  if (min_long_list_size > 0 && counts.estimated_line_count + counts.estimated_dash_count >= min_long_list_size) {
    uniforms.list_parts = allocate_line_batches(false);
    uniforms.long_lists = allocate_line_batches(true);
  }
  flatten_paths(uniforms, counts);
  paint_tiles(task, region, uniforms, traversal, counts.entry_count);

  const std::size_t line_word_count = read_counters().line_word_count + traits_.drawing.line_block_words;
  if (line_word_count <= line_capacity_) return {Outcome::kRendered};
  if (line_word_count > kMaxLineWordCount) return {Outcome::kTooLarge};
  line_capacity_ = std::min(2 * line_word_count, kMaxLineWordCount);
  return {Outcome::kRetry};
}

void Rasterizer::render_region(const RasterTask& task, const TargetRegion& region, bool may_split_columns) {
  using Axis = TargetRegion::Axis;
  const TileShape tile = traits_.drawing.tile;
  const int column_count = divide_round_up(region.rect.width, tile.width);
  const int row_count = divide_round_up(region.rect.height, tile.height);
  const int width = column_count * tile.width;
  const int height = row_count * tile.height;
  Outcome outcome{std::max(width, height) > kMaxRegionSizePixels ? Outcome::kTooLarge : Outcome::kRetry};
  while (outcome.kind == Outcome::kRetry) outcome = try_render_region(task, region, may_split_columns);
  if (outcome.kind == Outcome::kRendered) return;
  if (column_count == 1 && row_count == 1) {
    throw Error(std::format("the tile at pixel ({}, {}) is over the limit of 8 million paths or 30 million lines",
                            region.rect.left, region.rect.top));
  }
  const bool is_over_budget = outcome.kind == Outcome::kOverLineBudget;
  const Axis axis = is_over_budget || (column_count > 1 && (width > height || row_count == 1)) ? Axis::kX : Axis::kY;
  for (const TargetRegion& part : region.split_evenly(axis, is_over_budget ? outcome.part_count : 2, tile)) {
    render_region(task, part);
  }
}

void Rasterizer::render(const RasterTask& task, const TargetRegion& region) {
  const std::size_t layer_bytes =
      kLayerBytesPerPixel * traits_.drawing.tile.width * traits_.drawing.tile.height + kLayerHeaderBytes;
  scratch_bytes_ = std::max(scratch_bytes_, task.root.layer_depth * layer_bytes);
  render_region(task, region, true);
}

}  // namespace kerf
