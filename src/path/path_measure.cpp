#include "path/path_measure.h"

#include <algorithm>
#include <cmath>

#include "path/path.h"

namespace kerf {

PathMeasure::PathMeasure(const Path& path) {
  for_each_curve(path, [&](Path::Verb verb, std::span<const Point2> control_points) {
    if (verb == Path::Verb::kMove) return;
    const Cubic curve(control_points);
    const double end_distance = get_length() + curve.compute_length(0.0, 1.0);
    if (end_distance > get_length()) segments_.push_back({curve, end_distance});
  });
}

PathMeasure::Sample PathMeasure::get_sample(double distance) const {
  if (segments_.empty()) return {{}, {1, 0}};
  const double clamped_distance = std::clamp(distance, 0.0, get_length());
  const auto segment =
      std::ranges::lower_bound(segments_.begin(), segments_.end() - 1, clamped_distance, {}, &Segment::end_distance);
  const Cubic& curve = segment->curve;
  const double t =
      clamped_distance == segment->end_distance
          ? 1
          : curve.advance_parameter(
                0.0, clamped_distance - (segment == segments_.begin() ? 0 : segment[-1].end_distance), 1.0);
  // Unlike the derivative, a short chord has a direction even at a cusp.
  const Point2 chord = curve.evaluate(std::min(t + 1e-4, 1.0)) - curve.evaluate(std::max(t - 1e-4, 0.0));
  const double chord_length = std::hypot(chord.x, chord.y);
  const Point2 direction = chord_length > 0 ? chord * (1 / chord_length) : Point2{1, 0};
  return {curve.evaluate(t) + direction * (distance - clamped_distance), direction};
}

}  // namespace kerf
