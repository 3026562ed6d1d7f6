// Resolves the camera and section options against a loaded model.
#pragma once

#include "common/options.h"

namespace kerf::apps {

/// Returns the script's camera, or else `options.camera`, which `options.view_all` fits to the aspect ratio of `frame`.
/// `renderer` must contain `model` without a section.
Camera compute_initial_camera(const Options& options, const Model& model, Renderer& renderer,
                              const FrameOptions& frame);

/// Returns the section plane of `requested`. `renderer` must contain the model without a section.
Section resolve_section(const SectionOptions& requested, Renderer& renderer);

}  // namespace kerf::apps
