#pragma once

#include <memory>
#include <span>
#include <vector>

#include "drawing/filter/image_stack.h"
#include "drawing/render/bitmap_cache.h"
#include "drawing/render/rasterizer.h"

namespace kerf {

/// Renders a root on one queue: first each visible offscreen target, recursively, and then the image. Many small
/// filters are distributed over secondary queues, since each is a long chain of kernels that cannot fill a device.
class RootRenderer {
 public:
  /// `scene` must outlive the renderer.
  RootRenderer(const std::shared_ptr<Device>& device, int subgroup_width, const DeviceDrawing& scene)
      : device_(device), subgroup_width_(subgroup_width), scene_(scene), rasterizer_(device, subgroup_width) {}

  /// Frees the offscreen images that an error may have left, and the bitmaps that the last frame did not use.
  void begin_frame();
  /// Waits for completion.
  void render(const DrawingRoot& root, const Viewport& viewport, const DeviceImage& target,
              const Backdrop& backdrop = {});

 private:
  /// A visible offscreen target, and where to store its result.
  struct OffscreenTask {
    const OffscreenTarget* target;
    Transform to_pixels;
    Rectangle visible_bounds;
    OffscreenBinding* binding;
  };

  static double count_filtered_pixels(const OffscreenTask& task);
  /// `bindings` has an element for each offscreen target of `root`.
  std::vector<OffscreenTask> find_visible_tasks(const DrawingRoot& root, const Viewport& viewport,
                                                const DeviceImage& target, std::span<OffscreenBinding> bindings) const;
  /// Renders the tasks that `fetch_task` returns, until it returns null.
  template <class FetchTask>
  void render_offscreen_targets(FetchTask fetch_task);
  /// If enough of `tasks` are small filters, renders them on the secondary queues, removes them, and returns true.
  bool render_small_filters(std::vector<OffscreenTask>& tasks, double filtered_pixel_count);

  std::shared_ptr<Device> device_;
  int subgroup_width_;
  const DeviceDrawing& scene_;
  Rasterizer rasterizer_;
  ImageStack image_stack_;
  BitmapCache bitmap_cache_;
  std::vector<std::unique_ptr<RootRenderer>> queue_renderers_;
  bool are_queues_in_use_ = false;  ///< Whether the image stacks of `queue_renderers_` hold an outer root's images.
};

}  // namespace kerf
