#pragma once

#include <memory>

#include "drawing/render/drawing_pipeline.h"
#include "solid/render/pipeline.h"
#include "solid/render/solid_scenes.h"

namespace kerf {

/// Renders frames of a solid on one device queue, by sequencing passes of the solid pipeline and of the overlay's
/// drawing pipeline. Members throw `Error`.
class SolidRenderer {
 public:
  SolidRenderer(const std::shared_ptr<Device>& device, const Tuning& tuning, SolidScenes& scenes);

  Device& get_device() { return pipeline_.get_device(); }
  int get_subgroup_width() const { return pipeline_.get_subgroup_width(); }

  const DeviceScene& get_scene(SolidScenes::Content content = SolidScenes::Content::kPreview,
                               bool is_complement = false) {
    return scenes_.get_scene(get_device(), get_subgroup_width(), content, is_complement);
  }

  /// Returns the bounds of the visible geometry. Invalidates the last frame.
  Box compute_bounds();
  /// `options` must have been validated.
  void render(const Camera& camera, const FrameOptions& options);
  Frame read_frame(ReadbackTarget target);

 private:
  /// If the eye is inside the solid, repeats the pass with the solid's complement.
  void render_pass(SolidScenes::Content content, const CameraRays& rays, const RenderOutputs& outputs);

  SolidScenes& scenes_;
  SolidPipeline pipeline_;
  DrawingPipeline overlay_pipeline_;
  FrameOptions last_options_;
  bool has_overlay_ = false;
  int padding_row_count_ = 0;  ///< Overlap rows that were rendered above the last band.
};

}  // namespace kerf
