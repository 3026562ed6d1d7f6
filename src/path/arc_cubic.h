#pragma once

#include <cmath>

#include "path/cubic.h"

namespace kerf {

/// A cubic whose points can be projected onto the elliptical arc that it approximates. The inherited members describe
/// the cubic itself.
///
/// In the space where the ellipse is the unit circle and the arc spans the angle 4a, the squared radius of the cubic is
/// 1 + 16 sin^6(a) / cos^2(a) * (t (1 - t) (1 - 2t))^2 (Goldapp, 1991).
class ArcCubic : public Cubic {
 public:
  /// An upper bound on the distance from the cubic to its arc, relative to the largest acceleration of the cubic.
  static constexpr double kMaxRelativeError = 2e-4;

  constexpr explicit ArcCubic(const Cubic& cubic) : Cubic(cubic) {}

  /// Enables the projection. The cubic must be one that `Path::get_arc_verb_indices` lists.
  constexpr void project_onto_arc() {
    const Point2 start = evaluate(0);
    const Point2 chord = evaluate(1) - start;
    const Point2 start_velocity = evaluate_velocity(0);
    const Point2 end_velocity = evaluate_velocity(1);
    // The sum of the end velocities is parallel to the chord, and their ratio is an affine invariant.
    const double ratio = dot(start_velocity + end_velocity, chord) / (4 * dot(chord, chord));
    const double cosine = ratio / (1 - ratio);  // Of half the arc's angle.
    if (!(cosine > 0.7 && cosine < 1 - 1e-7)) return;
    center_ = start + chord * 0.5 - (start_velocity - end_velocity) * (cosine / (8 * (1 - cosine)));
    error_scale_ = 4 * (1 - cosine) * (1 - cosine) * (1 - cosine) / (1 + cosine);
  }

  template <class Real>
  constexpr Point2 evaluate_arc(Real t) const {
    const Point2 point = evaluate(t);
    if (error_scale_ == 0) return point;
    const double shape = t * (1.0 - t) * (1.0 - 2 * t);
    return point + (point - center_) * (1 / std::sqrt(1 + error_scale_ * shape * shape) - 1);
  }

  /// Exact to first order in the projection distance.
  constexpr Point2 evaluate_arc_velocity(double t) const {
    const Point2 velocity = evaluate_velocity(t);
    if (error_scale_ == 0) return velocity;
    const double shape = t * (1 - t) * (1 - 2 * t);
    return velocity * (1 - error_scale_ * shape * shape / 2) -
           (evaluate(t) - center_) * (error_scale_ * shape * (1 - 6 * t * (1 - t)));
  }

 private:
  Point2 center_;
  double error_scale_ = 0;
};

}  // namespace kerf
