#pragma once

#include <memory>

#include "viewer.h"

namespace kerf::viewer {

/// Draws the latest frame, overlaid with the measurements and any error. Its textures are freed with the GL context.
class Canvas {
 public:
  Canvas();

  /// Adds the canvas to Dear ImGui's background draw list. `pixel_ratio` is `Window::get_pixel_ratio`.
  void draw_canvas(const Viewer& viewer, double pixel_ratio);

 private:
  void upload_frame(const std::shared_ptr<const RenderedFrame>& frame);
  /// Draws `uploaded_frame_`, and returns the view that it represents after reprojection to the current view.
  ViewState draw_frame(const Viewer& viewer, double pixel_ratio) const;

  unsigned frame_texture_;
  unsigned checker_texture_;
  std::shared_ptr<const RenderedFrame> uploaded_frame_;
  bool is_opaque_ = false;
};

}  // namespace kerf::viewer
