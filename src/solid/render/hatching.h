#pragma once

#include "kerf/renderer.h"
#include "solid/render/camera_rays.h"

namespace kerf {

/// Returns diagonal lines, in pixel coordinates, across the pixels whose `depth` lies in the plane `section`.
Drawing make_hatching(const ImageView<float>& depth, const CameraRays& rays, const Plane& section, Edges edges);

}  // namespace kerf
