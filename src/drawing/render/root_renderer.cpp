#include "drawing/render/root_renderer.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <variant>

#include "drawing/render/offscreen_renderer.h"
#include "drawing/render/target_region.h"
#include "support/parallel.h"

namespace kerf {
namespace {

constexpr double kMaxFilteredPixelCount = 1 << 24;
/// A GPU gains little from more queues, because the host launches their kernels one at a time.
constexpr int kMaxGpuQueueCount = 8;
constexpr std::size_t kMinConcurrentTaskCount = 4;

}  // namespace

void RootRenderer::begin_frame() {
  image_stack_.release_to({});
  bitmap_cache_.begin_frame();
  are_queues_in_use_ = false;
  for (const auto& renderer : queue_renderers_) renderer->begin_frame();
}

template <class FetchTask>
void RootRenderer::render_offscreen_targets(FetchTask fetch_task) {
  OffscreenRenderer renderer(*device_, image_stack_, bitmap_cache_, scene_.margin,
                             [this](const auto&... arguments) { render(arguments...); });
  while (const OffscreenTask* task = fetch_task()) {
    check_deadline();
    *task->binding =
        std::visit([&](const auto& kind) { return renderer.render(kind, task->to_pixels, task->visible_bounds); },
                   task->target->kind);
  }
}

double RootRenderer::count_filtered_pixels(const OffscreenTask& task) {
  const bool is_filter = std::holds_alternative<FilterTarget>(task.target->kind);
  return is_filter ? task.visible_bounds.width() * task.visible_bounds.height() : 0;
}

bool RootRenderer::render_small_filters(std::vector<OffscreenTask>& tasks, double filtered_pixel_count) {
  const DeviceTraits traits = device_->get_traits();
  // A CPU queue is one thread, so it takes only a filter that is a small part of that thread's share.
  const int max_queue_count = traits.gpu ? std::min(traits.queue_count, kMaxGpuQueueCount) : traits.queue_count;
  const double max_pixel_count = traits.gpu ? filtered_pixel_count : filtered_pixel_count / (2 * max_queue_count);
  const std::span small_tasks = std::ranges::stable_partition(tasks, [&](const OffscreenTask& task) {
    return count_filtered_pixels(task) == 0 || count_filtered_pixels(task) > max_pixel_count;
  });
  if (max_queue_count < 2 || small_tasks.size() < kMinConcurrentTaskCount) return false;
  std::ranges::sort(small_tasks, std::greater(), count_filtered_pixels);

  const std::size_t queue_count = std::min<std::size_t>(max_queue_count, small_tasks.size());
  while (queue_renderers_.size() < queue_count)
    queue_renderers_.push_back(std::make_unique<RootRenderer>(device_->create_queue(), subgroup_width_, scene_));
  device_->wait();
  std::atomic<std::size_t> next_index = 0;
  parallel_for_index(queue_count, [&](std::size_t queue_index) {
    RootRenderer& renderer = *queue_renderers_[queue_index];
    renderer.image_stack_.release_to({});
    renderer.render_offscreen_targets([&] {
      const std::size_t index = next_index++;
      return index < small_tasks.size() ? &small_tasks[index] : nullptr;
    });
    renderer.device_->wait();
  });
  tasks.resize(tasks.size() - small_tasks.size());
  return true;
}

std::vector<RootRenderer::OffscreenTask> RootRenderer::find_visible_tasks(const DrawingRoot& root,
                                                                          const Viewport& viewport,
                                                                          const DeviceImage& target,
                                                                          std::span<OffscreenBinding> bindings) const {
  std::vector<OffscreenTask> tasks;
  for (std::size_t index = 0; index < bindings.size(); ++index) {
    const OffscreenTarget& offscreen = root.offscreen_targets[index];
    const OffscreenTask task{&offscreen, viewport.to_pixels() * offscreen.to_root,
                             offscreen.bounds.mapped(viewport.to_pixels())
                                 .grown(scene_.margin, scene_.margin)
                                 .intersection(Rectangle::at(0, 0, target.width, target.height)),
                             &bindings[index]};
    if (!task.visible_bounds.empty() && task.to_pixels.is_regular()) tasks.push_back(task);
  }
  return tasks;
}

void RootRenderer::render(const DrawingRoot& root, const Viewport& viewport, const DeviceImage& target,
                          const Backdrop& backdrop) {
  std::vector<OffscreenBinding> bindings(root.offscreen_targets.size());
  std::vector<OffscreenTask> tasks = find_visible_tasks(root, viewport, target, bindings);
  double filtered_pixel_count = 0;
  for (const OffscreenTask& task : tasks) filtered_pixel_count += count_filtered_pixels(task);

  // Every offscreen image stays allocated until `target` is painted, so halving `target` bounds their memory.
  const TargetRegion region(target, viewport);
  const int tile_height = device_->get_traits().drawing.tile.height;
  const int split_row = (target.height / tile_height + 1) / 2 * tile_height;
  if (filtered_pixel_count > kMaxFilteredPixelCount && split_row > 0 && split_row < target.height &&
      backdrop.image.pixels == nullptr) {
    for (const TargetRegion& band : region.split_rows(split_row))
      render(root, band.get_viewport(), band.get_image(), backdrop);
    return;
  }

  const bool were_queues_in_use = are_queues_in_use_;
  if (!were_queues_in_use) are_queues_in_use_ = render_small_filters(tasks, filtered_pixel_count);
  const ImageStack::Marker marker = image_stack_.get_marker();
  render_offscreen_targets(
      [&, index = std::size_t{0}] mutable { return index < tasks.size() ? &tasks[index++] : nullptr; });
  rasterizer_.render({scene_, root, backdrop, bindings}, region);
  image_stack_.release_to(marker);
  are_queues_in_use_ = were_queues_in_use;
}

}  // namespace kerf
