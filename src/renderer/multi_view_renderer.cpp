#include "renderer/multi_view_renderer.h"

#include <algorithm>
#include <atomic>
#include <format>
#include <limits>

#include "support/parallel.h"

namespace kerf {
namespace {

/// A larger view saturates the device by itself.
constexpr std::int64_t kMaxConcurrentViewPixels = 1 << 20;

}  // namespace

template <class Visit>
void MultiViewRenderer::for_each_image(Visit visit) {
  visit(color_, &Frame::color);
  if (last_options_.depth) visit(depth_, &Frame::depth);
  if (last_options_.normals) visit(normals_, &Frame::normals);
  if (last_options_.ids) visit(ids_, &Frame::ids);
}

void MultiViewRenderer::render(SolidRenderer& primary_renderer, std::span<const Camera> cameras,
                               const FrameOptions& options) {
  const int height = options.rows().height;
  if (cameras.empty()) throw Error("cameras must contain at least 1 camera, got 0");
  if (std::ssize(cameras) > std::numeric_limits<int>::max() / height) {
    throw Error(std::format("the views must have fewer than 2^31 rows in total, got {} cameras of {} rows each",
                            cameras.size(), height));
  }
  last_options_ = options;
  row_count_ = static_cast<int>(cameras.size()) * height;
  const std::int64_t pixel_count = static_cast<std::int64_t>(options.width) * height;
  for_each_image([&]<class T>(ImageBuffer& buffer, ImageView<T> Frame::*) {
    buffer.ensure_capacity<T>(*device_, cameras.size() * pixel_count);
  });

  std::atomic<std::size_t> next_view_index = 0;
  const auto render_views = [&](SolidRenderer& renderer) {
    for (std::size_t view_index; (view_index = next_view_index++) < cameras.size();) {
      check_deadline();
      renderer.render(cameras[view_index], options);
      const Frame frame = renderer.read_frame(ReadbackTarget::kSameQueue);
      for_each_image([&]<class T>(ImageBuffer& buffer, ImageView<T> Frame::* member) {
        const ImageView<T>& image = frame.*member;
        renderer.get_device().copy_rows(buffer.data<T>() + view_index * pixel_count, image.data,
                                        image.stride * sizeof(T), image.width * sizeof(T), height);
      });
    }
    renderer.get_device().wait();
  };
  // A CPU queue is one thread, so queues outperform the primary renderer only if every thread has a view.
  const DeviceTraits traits = device_->get_traits();
  const int queue_count = std::min(traits.queue_count, static_cast<int>(cameras.size()));
  if (pixel_count > kMaxConcurrentViewPixels || queue_count == 1 || (!traits.gpu && queue_count < traits.queue_count))
    return render_views(primary_renderer);
  while (std::ssize(queue_renderers_) < queue_count)
    queue_renderers_.push_back(std::make_unique<SolidRenderer>(device_->create_queue(), tuning_, scenes_));
  parallel_for_index(queue_count, [&](std::size_t queue_index) { render_views(*queue_renderers_[queue_index]); });
}

Frame MultiViewRenderer::read_frame(ReadbackTarget target) {
  Frame frame;
  for_each_image([&]<class T>(ImageBuffer& buffer, ImageView<T> Frame::* member) {
    frame.*member =
        buffer.create_shared_view<T>(device_, target, {nullptr, last_options_.width, row_count_, last_options_.width});
  });
  return frame;
}

}  // namespace kerf
