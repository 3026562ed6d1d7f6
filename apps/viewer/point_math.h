// Vector arithmetic on the public `Point`.
#pragma once

#include <cmath>

#include "kerf/camera.h"

namespace kerf::viewer {

/// Returns `point` + `factor` * `direction`.
inline Point add_scaled(const Point& point, const Point& direction, double factor) {
  return PixelRay{point, direction}.get_point(factor);
}

inline Point subtract_points(const Point& a, const Point& b) {
  return add_scaled(a, b, -1);
}

inline double compute_dot_product(const Point& a, const Point& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Point compute_cross_product(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline double compute_length(const Point& vector) {
  return std::sqrt(compute_dot_product(vector, vector));
}

inline double compute_distance(const Point& a, const Point& b) {
  return compute_length(subtract_points(a, b));
}

inline Point normalize_vector(const Point& vector) {
  return add_scaled({}, vector, 1 / compute_length(vector));
}

/// Returns the component of `vector` that is perpendicular to `direction`.
inline Point remove_component(const Point& vector, const Point& direction) {
  return add_scaled(vector, direction,
                    -compute_dot_product(vector, direction) / compute_dot_product(direction, direction));
}

}  // namespace kerf::viewer
