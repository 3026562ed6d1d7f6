#include "path/path.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "math/angles.h"
#include "path/cubic.h"

namespace kerf {
namespace {

constexpr double kHalfPi = std::numbers::pi / 2;

/// Adds to `bounds` the interior extrema of a quadratic or cubic Bezier curve along `axis`.
void add_extrema(Rectangle& bounds, std::span<const Point2> control_points, double Point2::* axis) {
  const int degree = static_cast<int>(control_points.size()) - 1;
  const auto get_leg = [&](int i) { return control_points[i + 1].*axis - control_points[i].*axis; };
  const double a = degree == 3 ? get_leg(0) - 2 * get_leg(1) + get_leg(2) : 0;
  const double b = (get_leg(1) - get_leg(0)) * (degree - 1);
  const double q = -(b + std::copysign(std::sqrt(b * b - 4 * a * get_leg(0)), b)) / 2;
  for (const double t : {q / a, get_leg(0) / q}) {
    if (t > 0 && t < 1) bounds.add(Cubic(control_points).evaluate(t));
  }
}

}  // namespace

Transform Transform::rotation(double degrees) {
  const Vec2 cos_sin = compute_cos_sin(degrees);
  return {cos_sin.x, cos_sin.y, -cos_sin.y, cos_sin.x};
}

bool Transform::is_regular() const {
  return std::isnormal(determinant()) && std::isfinite(e + f);
}

Path Path::rectangle(const Rectangle& sides) {
  Path path;
  path.reserve(5, 4);
  path.move_to({sides.left, sides.top}).line_to({sides.right, sides.top}).line_to({sides.right, sides.bottom});
  path.line_to({sides.left, sides.bottom}).close();
  return path;
}

void Path::add_arc(const Transform& transform, double start_radians, double sweep_radians, Point2 end) {
  const int cubic_count = std::max(1, static_cast<int>(std::ceil(std::abs(sweep_radians) / kHalfPi - 1e-6)));
  const double handle_length = 4.0 / 3 * std::tan(sweep_radians / cubic_count / 4);
  Point2 a{std::cos(start_radians), std::sin(start_radians)};
  for (int cubic_index = 1; cubic_index <= cubic_count; ++cubic_index) {
    const double angle = start_radians + sweep_radians * cubic_index / cubic_count;
    const Point2 b{std::cos(angle), std::sin(angle)};
    cubic_to(transform(a + Point2{-a.y, a.x} * handle_length), transform(b - Point2{-b.y, b.x} * handle_length),
             cubic_index == cubic_count ? end : transform(b));
    arc_verb_indices_.push_back(static_cast<std::uint32_t>(verbs_.size() - 1));
    a = b;
  }
}

Path Path::ellipse(Point2 center, Point2 radii) {
  Path path;
  path.reserve(6, 13);
  path.arc_verb_indices_.reserve(4);
  path.move_to({center.x + radii.x, center.y});
  path.add_arc({radii.x, 0, 0, radii.y, center.x, center.y}, 0, 4 * kHalfPi, path.current_point());
  path.close();
  return path;
}

Path& Path::arc_to(Point2 radii, double rotation_degrees, bool large, bool sweep, Point2 end) {
  const Point2 start = current_point();
  if (start == end) return *this;
  // Computes in the space where the ellipse is a circle, with the origin at the midpoint of the chord.
  const Point2 midpoint = (start + end) * 0.5;
  const Transform transform = Transform::translation(midpoint.x, midpoint.y) * Transform::rotation(rotation_degrees) *
                              Transform::scaling(std::abs(radii.x), std::abs(radii.y));
  if (!transform.is_regular()) return line_to(end);
  const Point2 half_chord = transform.without_shift().inverse()(end - midpoint);
  const double half_chord_length = std::hypot(half_chord.x, half_chord.y);
  if (!std::isnormal(half_chord_length)) return line_to(end);
  const double radius = std::max(half_chord_length, 1.0);
  const double center_offset = std::sqrt(radius * radius - half_chord_length * half_chord_length) / half_chord_length;
  const Point2 center = Point2{-half_chord.y, half_chord.x} * (large == sweep ? -center_offset : center_offset);
  const double minor_arc_radians = 2 * std::asin(half_chord_length / radius);
  add_arc(transform * Transform{radius, 0, 0, radius, center.x, center.y},
          std::atan2(-half_chord.y - center.y, -half_chord.x - center.x),
          (large ? 4 * kHalfPi - minor_arc_radians : minor_arc_radians) * (sweep ? 1 : -1), end);
  return *this;
}

Path& Path::append(const Path& other, const Transform& transform) {
  if (&other == this) return append(Path(other), transform);
  for (const std::uint32_t index : other.arc_verb_indices_)
    arc_verb_indices_.push_back(static_cast<std::uint32_t>(verbs_.size() + index));
  verbs_.insert(verbs_.end(), other.verbs_.begin(), other.verbs_.end());
  for (const Point2& point : other.points_) points_.push_back(transform(point));
  if (!other.verbs_.empty()) subpath_start_ = transform(other.subpath_start_);
  return *this;
}

Rectangle Path::bounds(const Transform& transform) const {
  Rectangle bounds;
  std::array<Point2, 4> storage;
  for_each_curve(*this, [&](Verb verb, std::span<const Point2> control_points) {
    if (verb == Verb::kMove) return;
    const std::span transformed(storage.data(), control_points.size());
    for (std::size_t i = 0; i < transformed.size(); ++i) transformed[i] = transform(control_points[i]);
    bounds.add(transformed.front());
    bounds.add(transformed.back());
    if (transformed.size() == 2) return;
    add_extrema(bounds, transformed, &Point2::x);
    add_extrema(bounds, transformed, &Point2::y);
  });
  return bounds;
}

std::vector<Contour> flatten_path(const Path& path, int steps_per_curve) {
  std::vector<Contour> contours;
  for_each_curve(path, [&](Path::Verb verb, std::span<const Point2> control_points) {
    if (verb == Path::Verb::kClose) return;
    if (verb == Path::Verb::kMove) contours.emplace_back();
    const auto add_point = [&](Point2 point) { contours.back().emplace_back(point.x, point.y); };
    if (control_points.size() > 2) {
      const Cubic curve(control_points);
      for (int step = 1; step < steps_per_curve; ++step)
        add_point(curve.evaluate(static_cast<double>(step) / steps_per_curve));
    }
    add_point(control_points.back());
  });
  return contours;
}

}  // namespace kerf
