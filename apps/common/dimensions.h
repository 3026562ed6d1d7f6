// Dimension lines, which annotate a length in an image.
#pragma once

#include <string>
#include <vector>

#include "kerf/camera.h"

namespace kerf::apps {

/// An edge of a bounding box, in pixel coordinates.
struct BoxDimension {
  Point2 from;
  Point2 to;
  Point2 outward;  ///< The unit normal of the edge that points away from the box.
  double length;   ///< In model units.
};

/// Returns, for each axis that is not seen end on, the edge of `bounds` that is lowest in an image of `width` by
/// `height` pixels, or rightmost if the axis is steep.
std::vector<BoxDimension> find_box_dimensions(const Bounds& bounds, const Camera& camera, int width, int height);

/// Formats `number` in fixed notation, without a negative zero.
std::string format_fixed_number(double number, int decimal_count);

/// Like `format_fixed_number`, but omits trailing zeros.
std::string format_trimmed_number(double number, int decimal_count);

}  // namespace kerf::apps
