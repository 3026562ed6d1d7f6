#include "measurement.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "point_math.h"

namespace kerf::viewer {
namespace {

/// Smaller angles would be printed as 0, and are within the rounding error of a `.csg` file.
constexpr double kMaxParallelDegrees = 5e-4;

/// Returns the dimension of the affine subspace that `pick` stands for.
int get_dimension(const Pick& pick) {
  return pick.kind == Pick::Kind::kFace ? 2 : pick.kind == Pick::Kind::kEdge ? 1 : 0;
}

}  // namespace

Relation compute_relation(const Pick& first, const Pick& second) {
  const bool is_first_larger = get_dimension(first) >= get_dimension(second);
  const Pick& larger = is_first_larger ? first : second;
  const Pick& smaller = is_first_larger ? second : first;
  if (get_dimension(larger) == 0) return {};
  if (get_dimension(smaller) > 0) {
    const double degrees = std::atan2(compute_length(compute_cross_product(larger.direction, smaller.direction)),
                                      compute_dot_product(larger.direction, smaller.direction)) *
                           180 / std::numbers::pi;
    const double acute_degrees = std::min(degrees, 180 - degrees);
    const double tilt_degrees = larger.kind == smaller.kind ? acute_degrees : 90 - acute_degrees;
    if (tilt_degrees > kMaxParallelDegrees)
      return {.angle_degrees = smaller.kind == Pick::Kind::kFace ? 180 - degrees : tilt_degrees};
  }
  const double offset = compute_dot_product(subtract_points(smaller.point, larger.point), larger.direction);
  const Point foot = larger.kind == Pick::Kind::kFace ? add_scaled(smaller.point, larger.direction, -offset)
                                                      : add_scaled(larger.point, larger.direction, offset);
  return {.perpendicular = FeatureEdge{foot, smaller.point}};
}

}  // namespace kerf::viewer
