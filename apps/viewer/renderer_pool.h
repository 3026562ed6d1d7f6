#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "kerf/renderer.h"

namespace kerf::viewer {

/// Recycles renderers, so that the evaluations of one script reuse their devices, buffers and encoded shapes.
/// Thread-safe. It must be owned by a `std::shared_ptr`.
class RendererPool : public std::enable_shared_from_this<RendererPool> {
 public:
  RendererPool(DeviceChoice device, Tuning tuning) : device_(device), tuning_(std::move(tuning)) {}

  /// Returns a renderer that rejoins the pool when its last owner releases it. Throws `Error`.
  std::shared_ptr<Renderer> acquire_renderer() {
    std::unique_ptr<Renderer> renderer = take_idle_renderer();
    if (!renderer) renderer = std::make_unique<Renderer>(device_, tuning_);
    return {renderer.release(), [pool = shared_from_this()](Renderer* released) {
              const std::lock_guard lock(pool->mutex_);
              pool->idle_renderers_.emplace_back(released);
            }};
  }

 private:
  std::unique_ptr<Renderer> take_idle_renderer() {
    const std::lock_guard lock(mutex_);
    if (idle_renderers_.empty()) return nullptr;
    std::unique_ptr<Renderer> renderer = std::move(idle_renderers_.back());
    idle_renderers_.pop_back();
    return renderer;
  }

  DeviceChoice device_;
  Tuning tuning_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Renderer>> idle_renderers_;
};

}  // namespace kerf::viewer
