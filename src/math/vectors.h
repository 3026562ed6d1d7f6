// Double-precision vectors, affine transforms, boxes and planes.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/mat4x3.hpp>
#include <glm/matrix.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vector_relational.hpp>

namespace kerf {

using Vec2 = glm::dvec2;
using Vec3 = glm::dvec3;
/// Vertex indices.
using Triangle = std::array<std::uint32_t, 3>;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr std::uint32_t kNoIndex = ~0U;

/// Returns the 2D cross product, which is positive if `b` is counter-clockwise from `a`.
inline double cross(const Vec2& a, const Vec2& b) {
  return a.x * b.y - a.y * b.x;
}

/// Orders points by x, then by y.
inline bool is_lexicographically_less(const Vec2& a, const Vec2& b) {
  return a.x < b.x || (a.x == b.x && a.y < b.y);
}

/// Returns the index of the largest component of `v`, or the lowest such index in a tie.
inline int find_largest_axis(const Vec3& v) {
  return v.x >= v.y && v.x >= v.z ? 0 : v.y >= v.z ? 1 : 2;
}

/// Returns whether every component of `v` has a magnitude below 1e100, so that sums of squares cannot overflow.
inline bool is_finite(const Vec3& v) {
  return glm::all(glm::lessThan(glm::abs(v), Vec3(1e100)));
}

/// The transform p -> linear * p + translation.
struct Affine {
  glm::dmat3 linear{1};
  Vec3 translation{0};

  /// Returns the transform that scales each axis, then translates.
  static Affine from_scale(const Vec3& scale, const Vec3& translation = Vec3(0)) {
    return {{scale.x, 0, 0, 0, scale.y, 0, 0, 0, scale.z}, translation};
  }

  Vec3 operator()(const Vec3& point) const { return linear * point + translation; }
  /// Returns the composition that applies `inner` first.
  Affine operator*(const Affine& inner) const { return {linear * inner.linear, (*this)(inner.translation)}; }
  bool is_mirroring() const { return glm::determinant(linear) < 0; }
  Affine inverse() const {
    const glm::dmat3 inverse_linear = glm::inverse(linear);
    return {inverse_linear, -(inverse_linear * translation)};
  }
};

/// An axis-aligned box, empty by default.
struct Box {
  Vec3 low{kInfinity};
  Vec3 high{-kInfinity};

  static Box make_infinite() { return {Vec3(-kInfinity), Vec3(kInfinity)}; }

  bool empty() const { return !(low.x <= high.x && low.y <= high.y && low.z <= high.z); }
  Vec3 get_center() const { return (low + high) / 2.0; }
  Vec3 size() const { return high - low; }
  void add(const Vec3& point) { add(Box{point, point}); }
  void add(const Box& other) {
    low = glm::min(low, other.low);
    high = glm::max(high, other.high);
  }
  Box intersect_with(const Box& other) const {
    const Box intersection{glm::max(low, other.low), glm::min(high, other.high)};
    return intersection.empty() ? Box{} : intersection;
  }
  bool overlaps(const Box& other) const { return !intersect_with(other).empty(); }
  Box expand_by(const Vec3& margin) const { return {low - margin, high + margin}; }
  /// Returns the bounds of the transformed box. This box must be finite and not empty.
  Box apply_transform(const Affine& transform) const {
    const Vec3 half_size = size() / 2.0;
    const Vec3 center = transform(get_center());
    const glm::dmat3& m = transform.linear;
    return Box{center, center}.expand_by(glm::abs(m[0]) * half_size.x + glm::abs(m[1]) * half_size.y +
                                         glm::abs(m[2]) * half_size.z);
  }
};

/// The half-space dot(normal, p) <= offset. `normal` has unit length and points outward.
struct Plane {
  Vec3 normal;
  double offset;

  double get_signed_distance(const Vec3& point) const { return glm::dot(normal, point) - offset; }
};

}  // namespace kerf
