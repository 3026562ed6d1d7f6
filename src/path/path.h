#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "kerf/path.h"
#include "polygon/polygon_set.h"

namespace kerf {

/// Calls `visit(verb, control_points)` for each verb of `path`. `control_points` is a `std::span<const Point2>` that
/// includes both endpoints, and is valid during the call. A move has one point, and a close has the two of the closing
/// line. Construct a `Cubic` from two or more points to evaluate the curve.
template <class Visit>
void for_each_curve(const Path& path, Visit visit) {
  const Point2* next_point = path.points().data();
  std::array<Point2, 2> closing_line{};  // Ends at the start of the current subpath.
  for (const Path::Verb verb : path.verbs()) {
    const std::size_t point_count = Path::points_of(verb);
    std::span<const Point2> control_points;
    if (verb == Path::Verb::kMove) {
      closing_line[1] = *next_point;
      control_points = {next_point, 1};
    } else if (verb == Path::Verb::kClose) {
      closing_line[0] = next_point[-1];
      control_points = closing_line;
    } else {
      control_points = {next_point - 1, point_count + 1};
    }
    visit(verb, control_points);
    next_point += point_count;
  }
}

/// Returns a contour for each subpath. Each Bezier curve becomes `steps_per_curve` lines, uniform in its parameter.
std::vector<Contour> flatten_path(const Path& path, int steps_per_curve);

}  // namespace kerf
