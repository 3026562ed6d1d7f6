#pragma once

#include <memory>
#include <span>
#include <vector>

#include "renderer/solid_renderer.h"

namespace kerf {

/// Renders many views of a solid into vertically stacked images. Small views are rendered concurrently, one on each
/// queue of the device. Members throw `Error`.
class MultiViewRenderer {
 public:
  MultiViewRenderer(std::shared_ptr<Device> device, Tuning tuning, SolidScenes& scenes)
      : device_(std::move(device)), tuning_(std::move(tuning)), scenes_(scenes) {}

  /// `primary_renderer` uses the entire device. It renders the views if they are too large or too few for the queues.
  void render(SolidRenderer& primary_renderer, std::span<const Camera> cameras, const FrameOptions& options);
  Frame read_frame(ReadbackTarget target);

 private:
  /// Calls `visit(buffer, member)` for each requested image, where `member` points to the image's member of `Frame`.
  template <class Visit>
  void for_each_image(Visit visit);

  std::shared_ptr<Device> device_;
  Tuning tuning_;
  SolidScenes& scenes_;
  std::vector<std::unique_ptr<SolidRenderer>> queue_renderers_;
  ImageBuffer color_, depth_, normals_, ids_;
  FrameOptions last_options_;
  int row_count_ = 0;
};

}  // namespace kerf
