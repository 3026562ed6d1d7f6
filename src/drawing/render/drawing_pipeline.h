#pragma once

#include <cstddef>
#include <memory>

#include "compute/image_buffer.h"
#include "drawing/render/root_renderer.h"

namespace kerf {

/// Renders a drawing on one device.
class DrawingPipeline {
 public:
  DrawingPipeline(const std::shared_ptr<Device>& device, int subgroup_width);

  /// Encodes and uploads `drawing`. Throws `Error` if a limit is exceeded, after which the pipeline has no drawing.
  void set_drawing(const Drawing& drawing);
  void render(const Viewport& viewport, int width, int height, const Backdrop& backdrop);
  ImageView<Pixel> read(ReadbackTarget readback_target);

 private:
  std::shared_ptr<Device> device_;
  int subgroup_width_;
  std::unique_ptr<DrawingScene> scene_;
  std::size_t initial_scene_bytes_ = 0;  ///< The size of `scene_` after its first drawing.
  const DrawingRoot* root_ = nullptr;
  DeviceDrawing device_scene_;
  RootRenderer root_renderer_;
  ImageBuffer color_;
  DeviceImage frame_{};
};

}  // namespace kerf
