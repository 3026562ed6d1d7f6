#pragma once

#include <functional>

#include "kerf/image.h"
#include "solid/encode/scene.h"
#include "solid/render/camera_rays.h"

namespace kerf {

/// Returns the bounding box of a solid to within 1% of its size, and exactly where no Boolean reduces it. Sides that
/// `extent` leaves uncertain are measured from small axis-aligned orthographic depth images, which `render_depth`
/// renders.
Box estimate_bounds(const Extent& extent, const std::function<ImageView<float>(const CameraRays&)>& render_depth);

}  // namespace kerf
