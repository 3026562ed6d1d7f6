#pragma once

#include <vector>

#include "path/cubic.h"

namespace kerf {

/// Samples a path by arc length. Moves add no length.
class PathMeasure {
 public:
  struct Sample {
    Point2 point;
    Point2 direction;  ///< The unit tangent.
  };

  explicit PathMeasure(const Path& path);

  double get_length() const { return segments_.empty() ? 0 : segments_.back().end_distance; }
  /// Returns the sample at arc length `distance`. Beyond either end, extrapolates along the tangent.
  Sample get_sample(double distance) const;

 private:
  struct Segment {
    Cubic curve;
    double end_distance;  ///< The arc length from the start of the path to the end of `curve`.
  };

  std::vector<Segment> segments_;
};

}  // namespace kerf
