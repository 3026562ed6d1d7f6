// Converts the curves of DXF to polylines. Each function appends to `points`, and keeps chords within about `tolerance`
// of the curve. A reversed curve gives the same points, so that duplicates can be detected.
#pragma once

#include <span>
#include <vector>

#include <glm/vec4.hpp>

#include "math/vectors.h"

namespace kerf {

inline constexpr int kMaxSplineDegree = 25;

/// The points `center + cos(t) * x_axis + sin(t) * y_axis`, for t from `start_radians` through the signed
/// `sweep_radians`.
struct EllipticalArc {
  Vec3 center;
  Vec3 x_axis;
  Vec3 y_axis;
  double start_radians;
  double sweep_radians;  ///< At most a full turn.
};

void flatten_arc(const EllipticalArc& arc, double tolerance, std::vector<Vec3>& points);

/// Flattens a NURBS curve by de Boor's algorithm. `control_points` are homogeneous, with positive weights. `knots` must
/// not decrease, and number `control_points.size() + degree + 1`.
void flatten_nurbs(std::span<const glm::dvec4> control_points, std::span<const double> knots, int degree,
                   double tolerance, std::vector<Vec3>& points);

/// Returns the control points of the cubic Bézier segments of the C2 spline through `fit_points`, parameterized by
/// chord length. The tangents give the directions at its ends; zero means no curvature there.
std::vector<Vec3> interpolate_fit_points(std::vector<Vec3> fit_points, const Vec3& start_tangent,
                                         const Vec3& end_tangent, bool is_closed);

}  // namespace kerf
