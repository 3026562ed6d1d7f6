// 2D geometry. As in SVG, x points right and y points down.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "kerf/export.h"

namespace kerf {

struct Point2 {
  double x = 0;
  double y = 0;

  constexpr Point2 operator+(Point2 other) const { return {x + other.x, y + other.y}; }
  constexpr Point2 operator-(Point2 other) const { return {x - other.x, y - other.y}; }
  constexpr Point2 operator*(double factor) const { return {x * factor, y * factor}; }
  bool operator==(const Point2&) const = default;
};

/// SVG's `matrix(a b c d e f)`.
struct KERF_API Transform {
  double a = 1, b = 0, c = 0, d = 1, e = 0, f = 0;

  static constexpr Transform translation(double x, double y) { return {1, 0, 0, 1, x, y}; }
  static constexpr Transform scaling(double x, double y) { return {x, 0, 0, y, 0, 0}; }
  /// A positive angle rotates the x axis toward the y axis.
  static Transform rotation(double degrees);

  constexpr Point2 operator()(Point2 p) const { return {a * p.x + c * p.y + e, b * p.x + d * p.y + f}; }
  /// Applies `inner` first.
  constexpr Transform operator*(const Transform& inner) const {
    const Point2 offset = (*this)({inner.e, inner.f});
    return {a * inner.a + c * inner.b,
            b * inner.a + d * inner.b,
            a * inner.c + c * inner.d,
            b * inner.c + d * inner.d,
            offset.x,
            offset.y};
  }
  /// Returns the linear part, without the translation.
  constexpr Transform without_shift() const { return {a, b, c, d, 0, 0}; }
  constexpr double determinant() const { return a * d - b * c; }
  /// Returns whether the transform is finite and invertible.
  bool is_regular() const;
  constexpr Transform inverse() const {
    const double scale = 1 / determinant();
    return Transform{d * scale, -b * scale, -c * scale, a * scale} * translation(-e, -f);
  }
  bool operator==(const Transform&) const = default;
};

/// An axis-aligned rectangle, empty by default. A degenerate one, such as a point, is not empty.
struct Rectangle {
  double left = std::numeric_limits<double>::infinity();
  double top = std::numeric_limits<double>::infinity();
  double right = -std::numeric_limits<double>::infinity();
  double bottom = -std::numeric_limits<double>::infinity();

  static constexpr Rectangle at(double x, double y, double width, double height) {
    return {x, y, x + width, y + height};
  }

  constexpr bool empty() const { return !(left <= right && top <= bottom); }
  constexpr double width() const { return right - left; }
  constexpr double height() const { return bottom - top; }
  constexpr void add(Point2 p) { add({p.x, p.y, p.x, p.y}); }
  constexpr void add(const Rectangle& other) {
    *this = {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
             std::max(bottom, other.bottom)};
  }
  constexpr Rectangle intersection(const Rectangle& other) const {
    const Rectangle overlap{std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
                            std::min(bottom, other.bottom)};
    return overlap.empty() ? Rectangle{} : overlap;
  }
  constexpr bool contains(const Rectangle& other) const {
    return left <= other.left && top <= other.top && right >= other.right && bottom >= other.bottom;
  }
  constexpr Rectangle grown(double x, double y) const { return {left - x, top - y, right + x, bottom + y}; }
  constexpr Rectangle moved(Point2 offset) const {
    return {left + offset.x, top + offset.y, right + offset.x, bottom + offset.y};
  }
  /// Returns the bounding box of this rectangle under `transform`.
  constexpr Rectangle mapped(const Transform& transform) const {
    Rectangle result;
    if (empty()) return result;
    for (const Point2 corner : {Point2{left, top}, {right, top}, {left, bottom}, {right, bottom}})
      result.add(transform(corner));
    return result;
  }
  bool operator==(const Rectangle&) const = default;
};

/// Lines and Bezier curves.
class KERF_API Path {
 public:
  enum class Verb : std::uint8_t { kMove, kLine, kQuadratic, kCubic, kClose };

  /// Returns the number of points that `verb` consumes.
  static constexpr int points_of(Verb verb) { return verb == Verb::kClose ? 0 : std::max(1, static_cast<int>(verb)); }

  static Path rectangle(const Rectangle& bounds);
  /// The subpath starts at the rightmost point, in the direction of +y.
  static Path ellipse(Point2 center, Point2 radii);

  // Without a `move_to`, a subpath starts where the last closed subpath started, or at the origin.

  Path& move_to(Point2 end) { return add_verb(Verb::kMove, subpath_start_ = end); }
  Path& line_to(Point2 end) { return add_verb(Verb::kLine, end); }
  Path& quadratic_to(Point2 control, Point2 end) { return add_verb(Verb::kQuadratic, control, end); }
  Path& cubic_to(Point2 control1, Point2 control2, Point2 end) {
    return add_verb(Verb::kCubic, control1, control2, end);
  }
  /// Appends SVG's elliptical arc, as cubics of at most 90 degrees each.
  Path& arc_to(Point2 radii, double rotation_degrees, bool large_arc, bool sweep, Point2 end);
  Path& close() { return add_verb(Verb::kClose); }
  Path& append(const Path& other, const Transform& transform = {});

  void reserve(std::size_t verb_count, std::size_t point_count) {
    verbs_.reserve(verb_count);
    points_.reserve(point_count);
  }

  /// Removes all verbs and points, and retains the capacity.
  void clear() {
    verbs_.clear();
    points_.clear();
    arc_verb_indices_.clear();
    subpath_start_ = {};
  }

  /// Every subpath starts with `kMove`.
  const std::vector<Verb>& verbs() const { return verbs_; }
  const std::vector<Point2>& points() const { return points_; }
  /// The ascending indices into `verbs()` of the cubics that approximate elliptical arcs, and are rendered as such.
  const std::vector<std::uint32_t>& get_arc_verb_indices() const { return arc_verb_indices_; }
  Point2 current_point() const { return is_open() ? points_.back() : subpath_start_; }
  /// Returns the tight bounds of the path under `transform`.
  Rectangle bounds(const Transform& transform = {}) const;

 private:
  bool is_open() const { return !verbs_.empty() && verbs_.back() != Verb::kClose; }

  /// Appends an arc of the unit circle, mapped by `transform`, as cubics of at most 90 degrees. The last cubic ends
  /// exactly at `end`.
  void add_arc(const Transform& transform, double start_radians, double sweep_radians, Point2 end);

  template <class... Points>
  Path& add_verb(Verb verb, Points... points) {
    if (verb != Verb::kMove && !is_open()) {
      verbs_.push_back(Verb::kMove);
      points_.push_back(subpath_start_);
    }
    verbs_.push_back(verb);
    ((points_.emplace_back() = points), ...);
    return *this;
  }

  std::vector<Verb> verbs_;
  std::vector<Point2> points_;
  std::vector<std::uint32_t> arc_verb_indices_;
  Point2 subpath_start_;
};

}  // namespace kerf
