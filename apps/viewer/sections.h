// Edits a section plane through one scalar, its position. Normals must have unit length.
//
// The position is the coordinate on the axis if the normal is axis-aligned, and otherwise the signed distance from the
// origin along the normal. `--section` takes the same number.
#pragma once

#include <optional>
#include <utility>

#include "kerf/renderer.h"

namespace kerf::viewer {

/// Returns the plane perpendicular to `axis` through the center of `bounds`, which removes the side that faces
/// `camera`. Throws `Error` for an invalid camera.
Section make_axis_section(int axis, const Bounds& bounds, const Camera& camera);

/// Returns the axis to which the normal is parallel, or `std::nullopt` for an oblique plane.
std::optional<int> find_section_axis(const Section& section);

/// Negates the normal, so that the other side is removed.
void flip_section(Section& section);

double get_section_position(const Section& section);
void set_section_position(Section& section, double position);

/// Returns the minimum and maximum positions at which the plane intersects `bounds`.
std::pair<double, double> compute_position_range(const Section& section, const Bounds& bounds);

}  // namespace kerf::viewer
