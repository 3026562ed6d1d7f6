#pragma once

#include <cmath>
#include <span>

#include "kerf/path.h"

namespace kerf {

constexpr double dot(Point2 a, Point2 b) {
  return a.x * b.x + a.y * b.y;
}
constexpr double cross(Point2 a, Point2 b) {
  return a.x * b.y - a.y * b.x;
}

/// A line or a Bezier curve in the power basis, for t in [0, 1]. Every member is `constexpr` so that CUDA kernels can
/// call it. The inner control points are not stored, because kernels use this type in hot loops.
class Cubic {
 public:
  constexpr Cubic(Point2 start, Point2 end) : start_(start), end_(end), linear_(end - start) {}
  /// Reads `degree` + 1 control points. `degree` must be in [1, 3].
  constexpr Cubic(const Point2* control_points, int degree) : start_(control_points[0]), end_(control_points[degree]) {
    const Point2 first_leg = control_points[1] - control_points[0];
    linear_ = first_leg * degree;
    if (degree < 2) return;
    const Point2 second_leg = control_points[2] - control_points[1];
    quadratic_ = (second_leg - first_leg) * (degree == 2 ? 1 : 3);
    if (degree == 3) cubic_ = (control_points[3] - control_points[2] - second_leg) - (second_leg - first_leg);
  }
  /// Takes 2 to 4 control points, as `for_each_curve` passes for every verb except a move.
  constexpr explicit Cubic(std::span<const Point2> control_points)
      : Cubic(control_points.data(), static_cast<int>(control_points.size()) - 1) {}

  constexpr Cubic apply_transform(const Transform& transform) const {
    Cubic transformed(transform(start_), transform(end_));
    transformed.linear_ = transform.without_shift()(linear_);
    transformed.quadratic_ = transform.without_shift()(quadratic_);
    transformed.cubic_ = transform.without_shift()(cubic_);
    return transformed;
  }

  /// Returns the point at `t`. Exact at t = 0 and t = 1.
  constexpr Point2 evaluate(double t) const {
    return t == 1 ? end_ : start_ + (linear_ + (quadratic_ + cubic_ * t) * t) * t;
  }
  constexpr Point2 evaluate_velocity(double t) const { return linear_ + (quadratic_ * 2 + cubic_ * (3 * t)) * t; }
  constexpr Point2 evaluate_acceleration(double t) const { return quadratic_ * 2 + cubic_ * (6 * t); }

  template <class Real>
  constexpr Real evaluate_speed(Real t) const {
    return std::sqrt(dot(evaluate_velocity(t), evaluate_velocity(t)));
  }

  /// Returns the arc length from `start_t` to `end_t`, by three-point Gauss-Legendre quadrature on intervals short
  /// enough for a cusp.
  template <class Real>
  constexpr Real compute_length(Real start_t, Real end_t) const {
    if (quadratic_ == Point2{} && cubic_ == Point2{}) return evaluate_speed(start_t) * (end_t - start_t);
    const int interval_count = 1 + static_cast<int>(15.99 * (end_t - start_t));
    const Real half_width = (end_t - start_t) / (2 * interval_count);
    Real sum = 0;
    for (int interval = 0; interval < interval_count; ++interval) {
      const Real midpoint = start_t + (2 * interval + 1) * half_width;
      const Real node_offset = 0.7745966692414834 * half_width;
      sum += 8 * evaluate_speed(midpoint) +
             5 * (evaluate_speed(midpoint - node_offset) + evaluate_speed(midpoint + node_offset));
    }
    return sum * half_width / 9;
  }

  /// Returns the parameter, at most `max_t`, at arc length `distance` after `start_t`. Uses Newton's method,
  /// safeguarded by bisection.
  template <class Real>
  constexpr Real advance_parameter(Real start_t, Real distance, Real max_t) const {
    Real low = start_t;
    Real high = max_t;
    Real t = start_t;
    Real residual = distance;
    for (int iteration = 0; iteration < 24 && std::abs(residual) > 1e-7 * distance; ++iteration) {
      (residual > 0 ? low : high) = t;
      t += residual / evaluate_speed(t);
      if (!(t > low && t < high)) t = (low + high) / 2;
      residual = distance - compute_length(start_t, t);
    }
    return t;
  }

 private:
  Point2 start_, end_;
  Point2 linear_, quadratic_, cubic_;  ///< The coefficients of t, t^2 and t^3.
};

/// Returns the largest factor by which the linear part of `m` scales a length.
template <class LinearTransform>
constexpr double compute_max_singular_value(const LinearTransform& m) {
  const Point2 conformal_part{m.a + m.d, m.b - m.c};
  const Point2 anticonformal_part{m.a - m.d, m.b + m.c};
  return (std::sqrt(dot(conformal_part, conformal_part)) + std::sqrt(dot(anticonformal_part, anticonformal_part))) / 2;
}

}  // namespace kerf
