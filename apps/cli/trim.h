#pragma once

#include "common/options.h"

namespace kerf::cli {

/// Implements `--trim`: returns a camera with the rotation and projection of `camera`, whose field of view and shift
/// fit the silhouette of `solid` to the image, with a margin. One camera fits every frame of a turntable. Replaces the
/// solid of `renderer`.
Camera compute_trimmed_camera(const apps::Options& options, const Solid& solid, const Camera& camera,
                              Renderer& renderer);

}  // namespace kerf::cli
