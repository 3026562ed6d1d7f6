#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "compute/buffer.h"
#include "drawing/render/device_drawing.h"
#include "drawing/render/target_region.h"

namespace kerf {

/// A root to rasterize, with its inputs.
struct RasterTask {
  const DeviceDrawing& scene;
  const DrawingRoot& root;
  Backdrop backdrop;
  std::span<const OffscreenBinding> bindings;  ///< One for each of `root.offscreen_targets`, already rendered.
};

/// Runs the kernels that rasterize one root, on one device.
class Rasterizer {
 public:
  Rasterizer(std::shared_ptr<Device> device, int subgroup_width);

  /// Renders `region`, whose target must be padded to whole tiles, and waits for completion. Throws `Error` if a limit
  /// is exceeded.
  void render(const RasterTask& task, const TargetRegion& region);

 private:
  struct Outcome {
    enum Kind : std::uint8_t { kRendered, kRetry, kTooLarge, kOverLineBudget } kind;
    int part_count = 0;  ///< For `kOverLineBudget`: the number of columns to split the region into.
  };

  /// Retries or splits `region` until it is rendered. `may_split_columns` enables the split for cache locality.
  void render_region(const RasterTask& task, const TargetRegion& region, bool may_split_columns = false);
  Outcome try_render_region(const RasterTask& task, const TargetRegion& region, bool may_split_columns);
  void cull_draws(const RasterTask& task, const TargetRegion& region, RasterUniforms& uniforms);
  Traversal bin_draws(RasterUniforms& uniforms);
  void flatten_paths(const RasterUniforms& uniforms, const RasterCounters& counts);
  LineBatches allocate_line_batches(bool has_whole_lists);
  DrawBatches assign_batches(const std::uint32_t* lists, std::uint32_t tile_count, std::size_t entry_count);
  void paint_tiles(const RasterTask& task, const TargetRegion& region, const RasterUniforms& uniforms,
                   const Traversal& traversal, std::size_t entry_count);

  Traversal make_traversal(const Group& root, std::uint32_t depth, int column_count, int row_count,
                           std::size_t range_count);
  const std::uint32_t* allocate_lists(const Traversal& traversal, std::uint64_t* total_count);
  /// Returns a launch for `count` elements, with the next unused work counter.
  Launch make_launch(std::size_t count, std::size_t per_work_item = 1, bool is_small = false);
  RasterCounters read_counters() { return *counters_.fetch<RasterCounters>(*device_, 1); }

  std::shared_ptr<Device> device_;
  DeviceTraits traits_;
  int subgroup_width_;
  Buffer counters_, scratch_, cursors_, lists_, draws_, rects_, draw_entries_, tile_entries_, path_tiles_,
      shared_path_tiles_, runs_, lines_, bindings_, batch_owners_, batch_images_, list_parts_, long_lists_;
  std::size_t run_capacity_ = 0;
  std::size_t line_capacity_;
  std::size_t scratch_bytes_;
  std::size_t launch_count_ = 0;
};

}  // namespace kerf
