#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "math/vectors.h"

namespace kerf {

/// Returns twice the signed area of the triangle: positive if (`a`, `b`, `c`) is counter-clockwise.
inline double orient2d(const Vec2& a, const Vec2& b, const Vec2& c) {
  return cross(b - a, c - a);
}

/// Polygons as circular doubly linked lists of vertices, with the interior on the left.
struct LinkedRings {
  struct Vertex {
    Vec2 position;
    /// The index of this vertex in the input points.
    std::uint32_t point_index;
    std::uint32_t previous;
    std::uint32_t next;
  };

  const Vec2& get_previous_position(std::uint32_t i) const { return vertices[vertices[i].previous].position; }
  const Vec2& get_next_position(std::uint32_t i) const { return vertices[vertices[i].next].position; }
  /// Positive if vertex `i` is convex, and negative if it is reflex.
  double get_orientation(std::uint32_t i) const {
    return orient2d(get_previous_position(i), vertices[i].position, get_next_position(i));
  }

  std::vector<Vertex> vertices;
};

/// Takes the same arguments as `triangulate_rings`. Vertex i is point i.
LinkedRings link_rings(std::span<const Vec2> points, std::span<const std::uint32_t> ring_ends);

/// Returns rings without holes: a bridge of two opposite edges connects each hole to its outer ring. Takes the same
/// arguments as `triangulate_rings`.
LinkedRings eliminate_holes(std::span<const Vec2> points, std::span<const std::uint32_t> ring_ends);

}  // namespace kerf
