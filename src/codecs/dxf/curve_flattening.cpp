#include "codecs/dxf/curve_flattening.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "codecs/dxf/dxf_entities.h"
#include "support/deadline.h"

namespace kerf {
namespace {

constexpr double kMinSegmentsPerCircle = 48;
constexpr double kMaxSegmentsPerCircle = 1024;
/// Bounds on the bisections of one knot span. The minimum finds inflections, where a midpoint lies on its chord.
constexpr int kMinBisectionDepth = 2;
constexpr int kMaxBisectionDepth = 9;

struct CurvePoint {
  double parameter;
  Vec3 position;
};

/// Appends the points after `from`, up to and including `to`.
template <class Evaluate>
void bisect_curve(const Evaluate& evaluate, const CurvePoint& from, const CurvePoint& to, int depth, double tolerance,
                  std::vector<Vec3>& points) {
  const CurvePoint middle = evaluate((from.parameter + to.parameter) / 2);
  const bool is_flat = !(glm::distance(middle.position, (from.position + to.position) / 2.0) > tolerance);
  if (depth >= (is_flat ? kMinBisectionDepth : kMaxBisectionDepth)) return points.push_back(to.position);
  bisect_curve(evaluate, from, middle, depth + 1, tolerance, points);
  bisect_curve(evaluate, middle, to, depth + 1, tolerance, points);
}

/// Solves the tridiagonal system for the derivative at each point, by the Thomas algorithm.
std::vector<Vec3> solve_spline_derivatives(std::span<const Vec3> points, const Vec3& start_tangent,
                                           const Vec3& end_tangent) {
  const std::size_t last = points.size() - 1;
  std::vector<double> upper(points.size());
  std::vector<Vec3> derivatives(points.size());
  for (std::size_t i = 0; i <= last; ++i) {
    const Vec3 before = i > 0 ? points[i] - points[i - 1] : Vec3(0);
    const Vec3 after = i < last ? points[i + 1] - points[i] : Vec3(0);
    if (const Vec3 tangent = i == 0 ? start_tangent : i == last ? end_tangent : Vec3(0); glm::length(tangent) > 0) {
      derivatives[i] = glm::normalize(tangent);
      continue;
    }
    const double lower = i > 0 ? 1 / glm::length(before) : 0;
    const double next = i < last ? 1 / glm::length(after) : 0;
    const std::size_t previous = std::max<std::size_t>(i, 1) - 1;
    const double pivot = 2 * (lower + next) - lower * upper[previous];
    derivatives[i] = (3.0 * (before * lower * lower + after * next * next) - lower * derivatives[previous]) / pivot;
    upper[i] = next / pivot;
  }
  for (std::size_t i = last; i-- > 0;) derivatives[i] -= upper[i] * derivatives[i + 1];
  return derivatives;
}

}  // namespace

void flatten_arc(const EllipticalArc& arc, double tolerance, std::vector<Vec3>& points) {
  using std::numbers::pi;
  const double radius = std::max(glm::length(arc.x_axis), glm::length(arc.y_axis));
  const double ideal_count = pi * std::sqrt(radius / (2 * tolerance));
  // A multiple of four makes a circle symmetric, and gives it exact bounds.
  const double circle_count = ideal_count > kMinSegmentsPerCircle
                                  ? 4 * std::ceil(std::min(ideal_count, kMaxSegmentsPerCircle) / 4)
                                  : kMinSegmentsPerCircle;
  const int step_count =
      std::max(static_cast<int>(std::ceil(circle_count * std::abs(arc.sweep_radians) / (2 * pi) - 1e-6)), 1);
  for (int step = 0; step <= step_count; ++step) {
    const double angle = arc.start_radians + arc.sweep_radians * step / step_count;
    points.push_back(arc.center + std::cos(angle) * arc.x_axis + std::sin(angle) * arc.y_axis);
  }
  check_dxf_segment_count(points.size());
}

void flatten_nurbs(std::span<const glm::dvec4> control_points, std::span<const double> knots, int degree,
                   double tolerance, std::vector<Vec3>& points) {
  for (std::size_t span = degree; span < control_points.size(); ++span) {
    if (knots[span] == knots[span + 1]) continue;
    const std::size_t first = span - degree;
    const auto evaluate = [&](double parameter) {
      std::array<glm::dvec4, kMaxSplineDegree + 1> blended;
      std::ranges::copy(control_points.subspan(first, degree + 1), blended.begin());
      for (int level = 1; level <= degree; ++level) {
        for (int j = degree; j >= level; --j) {
          const double fraction = (parameter - knots[first + j]) / (knots[span + j + 1 - level] - knots[first + j]);
          blended[j] = glm::mix(blended[j - 1], blended[j], fraction);
        }
      }
      return CurvePoint{parameter, Vec3(blended[degree]) / blended[degree].w};
    };
    const CurvePoint start = evaluate(knots[span]);
    points.push_back(start.position);
    bisect_curve(evaluate, start, evaluate(knots[span + 1]), degree == 1 ? kMaxBisectionDepth : 0, tolerance, points);
    check_dxf_segment_count(points.size());
    check_deadline();
  }
}

std::vector<Vec3> interpolate_fit_points(std::vector<Vec3> fit_points, const Vec3& start_tangent,
                                         const Vec3& end_tangent, bool is_closed) {
  fit_points.erase(std::unique(fit_points.begin(), fit_points.end()), fit_points.end());
  if (is_closed && fit_points.size() > 1 && fit_points.front() == fit_points.back()) fit_points.pop_back();
  const std::size_t count = fit_points.size();
  if (count < 2) return {};
  // An end condition's influence falls by half or more at each point, so wrapped padding gives the periodic spline.
  const bool is_periodic = is_closed && start_tangent == Vec3(0) && end_tangent == Vec3(0);
  const std::size_t padding = is_periodic ? 32 : 0;
  std::vector<Vec3> points(count + (is_closed ? 1 : 0) + 2 * padding);
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = fit_points[(i + (count - 1) * padding) % count];
  const std::vector<Vec3> derivatives = solve_spline_derivatives(points, start_tangent, end_tangent);
  std::vector<Vec3> control_points{points[padding]};
  for (std::size_t i = padding; i + 1 + padding < points.size(); ++i) {
    const double step = glm::distance(points[i], points[i + 1]) / 3;
    control_points.insert(control_points.end(), {points[i] + step * derivatives[i],
                                                 points[i + 1] - step * derivatives[i + 1], points[i + 1]});
  }
  return control_points;
}

}  // namespace kerf
