#pragma once

#include "kerf/renderer.h"
#include "solid/render/camera_rays.h"

namespace kerf {

/// Returns the axes, scale ticks and crosshairs that `guides` selects, in pixel coordinates, without the parts that
/// `depth` hides.
Drawing make_overlay(const ImageView<float>& depth, const CameraRays& rays, const Guides& guides,
                     const ColorScheme& scheme, Edges edges);

}  // namespace kerf
