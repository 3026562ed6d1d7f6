#pragma once

#include <gtest/gtest.h>

#include "kerf/renderer.h"
#include "solid/tree/solid_node.h"

namespace kerf::testing {

/// Renders `solid` in gray without antialiasing, and compares the depth and shade of every `pixel_stride`th pixel with
/// `RayCaster`. A pixel on an edge may instead match a nearby ray within the tolerance. Adds the number of compared
/// pixels that hit the solid to `hit_count`. A pixel may show anything if its ray first hits a solid thinner than
/// `min_thickness`.
::testing::AssertionResult matches_ray_caster(Renderer& renderer, const SolidPtr& solid, const Camera& camera,
                                              int width, int height, int pixel_stride, int& hit_count,
                                              double min_thickness = 0);

}  // namespace kerf::testing
