#include "scad/builtins/trigonometry.h"

#include <cmath>
#include <numbers>

namespace kerf::scad {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;
constexpr double kDegreesPerRadian = 180 / std::numbers::pi;
/// From here on, consecutive doubles are a full turn apart.
constexpr double kMaxReducibleAngle = 360 * 0x1p52;

/// Into [0, period), or NaN.
double reduce_angle(double angle, double period) {
  if (angle >= 0 && angle < period) [[likely]]
    return angle;
  return std::abs(angle) < kMaxReducibleAngle ? angle - period * std::floor(angle / period) : NAN;
}

/// The sine of `angle` in [0, 90], whose complement is `complement`. The smaller of the two is the more precise.
double compute_quadrant_sine(double angle, double complement) {
  if (angle == 30) return 0.5;
  if (angle == 45) return std::numbers::sqrt2 / 2;
  if (angle == 60) return std::numbers::sqrt3 / 2;
  return angle < 45 ? std::sin(angle * kRadiansPerDegree) : std::cos(complement * kRadiansPerDegree);
}

double snap_to_integer(double radians, double (*forward)(double), double expected) {
  const double degrees = radians * kDegreesPerRadian;
  return forward(std::round(degrees)) == expected ? std::round(degrees) : degrees;
}

}  // namespace

double sin_degrees(double angle) {
  angle = reduce_angle(angle, 360);
  const double sign = angle >= 180 ? -1 : 1;
  if (angle >= 180) angle -= 180;
  if (angle > 90) angle = 180 - angle;
  return sign * compute_quadrant_sine(angle, 90 - angle);
}

double cos_degrees(double angle) {
  angle = reduce_angle(angle, 360);
  const double sign = angle > 90 && angle <= 270 ? -1 : 1;
  if (angle >= 180) angle -= 180;
  if (angle > 90) angle = 180 - angle;
  return sign * compute_quadrant_sine(90 - angle, angle);
}

double tan_degrees(double angle) {
  const double half_turn_sign = std::fmod(std::floor(angle / 180), 2) == 0 ? 1 : -1;
  angle = reduce_angle(angle, 180);
  if (angle == 0) return half_turn_sign * 0.0;
  if (angle == 90) return half_turn_sign * HUGE_VAL;
  const double sign = angle > 90 ? -1 : 1;
  if (angle > 90) angle = 180 - angle;
  if (angle == 30) return sign * std::numbers::inv_sqrt3;
  if (angle == 60) return sign * std::numbers::sqrt3;
  return sign * (angle == 45 ? 1 : std::tan(angle * kRadiansPerDegree));
}

double asin_degrees(double sine) {
  return snap_to_integer(std::asin(sine), sin_degrees, sine);
}

double acos_degrees(double cosine) {
  return snap_to_integer(std::acos(cosine), cos_degrees, cosine);
}

double atan_degrees(double tangent) {
  return snap_to_integer(std::atan(tangent), tan_degrees, tangent);
}

double atan2_degrees(double y, double x) {
  constexpr double kSnapTolerance = 3e-14;
  const double degrees = std::atan2(y, x) * kDegreesPerRadian;
  return std::abs(degrees - std::round(degrees)) < kSnapTolerance ? std::round(degrees) : degrees;
}

}  // namespace kerf::scad
