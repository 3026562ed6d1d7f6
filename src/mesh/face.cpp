#include "mesh/face.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "polygon/triangulate.h"

namespace kerf {
namespace {

/// Two diagonals are equally good if the magnitude of the flip gain is at most this.
constexpr double kFlipToleranceRadians = 0.01;

/// Returns how much better the diagonal `b`-`d` of a counter-clockwise quadrilateral is than `a`-`c`, by the Delaunay
/// criterion: the sine of the excess of the angles at `b` and `d` over 180 degrees.
double compute_flip_gain(const Vec2& a, const Vec2& b, const Vec2& c, const Vec2& d) {
  if (cross(b - a, d - a) <= 0 || cross(d - c, b - c) <= 0) return -1;
  const Vec2 angle_b(glm::dot(c - b, a - b), cross(c - b, a - b));
  const Vec2 angle_d(glm::dot(a - d, c - d), cross(a - d, c - d));
  if (angle_b.y <= 0 || angle_d.y <= 0) return 1;
  const Vec2 angle_sum = glm::normalize(
      Vec2(angle_b.x * angle_d.x - angle_b.y * angle_d.y, angle_b.y * angle_d.x + angle_b.x * angle_d.y));
  return angle_sum.x < 0 ? -angle_sum.y : std::copysign(1, -angle_sum.y);
}

/// Returns the vertex, 0 or 1, at which the diagonal of `quad` starts. A tie selects the diagonal through the second
/// vertex from the left.
std::size_t choose_diagonal_start(const std::array<Vec2, 4>& quad) {
  const auto is_reflex = [&](int i) { return cross(quad[i] - quad[(i + 3) % 4], quad[(i + 1) % 4] - quad[i]) <= 0; };
  if (is_reflex(1) || is_reflex(3)) return 1;
  const double gain = compute_flip_gain(quad[0], quad[1], quad[2], quad[3]);
  if (std::abs(gain) > kFlipToleranceRadians) return gain > 0 ? 1 : 0;
  std::array<std::size_t, 4> order{0, 1, 2, 3};
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(quad[i].x, quad[i].y); });
  return order[1] % 2;
}

/// Returns the dominant axis of the normal of the largest triangle whose base spans the face's longest extent.
int find_projection_axis(const Mesh& mesh, std::span<const std::uint32_t> indices) {
  Box box;
  for (const std::uint32_t index : indices) box.add(mesh.vertices[index]);
  const int longest_axis = find_largest_axis(box.size());
  std::uint32_t min_index = indices.front();
  std::uint32_t max_index = min_index;
  for (const std::uint32_t index : indices) {
    if (mesh.vertices[index][longest_axis] == box.low[longest_axis]) min_index = index;
    if (mesh.vertices[index][longest_axis] == box.high[longest_axis]) max_index = index;
  }
  Vec3 largest_normal(0);
  for (const std::uint32_t index : indices) {
    const Vec3& end = mesh.vertices[max_index];
    const Vec3 normal = glm::cross(mesh.vertices[min_index] - end, mesh.vertices[index] - end);
    if (glm::dot(normal, normal) > glm::dot(largest_normal, largest_normal)) largest_normal = normal;
  }
  return find_largest_axis(glm::abs(largest_normal));
}

/// Lawson's edge-flipping algorithm.
void make_delaunay(std::span<const Vec2> points, std::vector<Triangle>& triangles) {
  using Edge = std::pair<std::uint32_t, std::uint32_t>;
  std::map<Edge, std::uint32_t> edge_triangles;
  std::vector<Edge> pending_edges;
  const auto register_triangle = [&](std::uint32_t t) {
    for (int k = 0; k < 3; ++k)
      edge_triangles[pending_edges.emplace_back(triangles[t][k], triangles[t][(k + 1) % 3])] = t;
  };
  for (std::uint32_t t = 0; t < triangles.size(); ++t) register_triangle(t);
  // The flip limit guarantees termination for a self-intersecting face.
  for (std::size_t remaining_flips = 64 * triangles.size(); remaining_flips > 0 && !pending_edges.empty();) {
    const auto [a, c] = pending_edges.back();
    pending_edges.pop_back();
    if (!edge_triangles.contains({a, c}) || !edge_triangles.contains({c, a})) continue;
    const std::uint32_t left = edge_triangles[{a, c}];
    const std::uint32_t right = edge_triangles[{c, a}];
    const std::uint32_t b = triangles[right][0] ^ triangles[right][1] ^ triangles[right][2] ^ a ^ c;
    const std::uint32_t d = triangles[left][0] ^ triangles[left][1] ^ triangles[left][2] ^ a ^ c;
    if (edge_triangles.contains({b, d}) ||
        compute_flip_gain(points[a], points[b], points[c], points[d]) <= kFlipToleranceRadians)
      continue;
    edge_triangles.erase({a, c});
    edge_triangles.erase({c, a});
    triangles[left] = {a, b, d};
    triangles[right] = {b, c, d};
    register_triangle(left);
    register_triangle(right);
    --remaining_flips;
  }
}

}  // namespace

void add_face(Mesh& mesh, std::span<const std::uint32_t> indices) {
  if (indices.size() == 3) mesh.triangles.push_back({indices[0], indices[1], indices[2]});
  if (indices.size() <= 3) return;

  const auto get_relative_position = [&](std::size_t i) {
    return mesh.vertices[indices[i]] - mesh.vertices[indices[0]];
  };
  Vec3 normal(0);
  for (std::size_t i = 2; i < indices.size(); ++i)
    normal += glm::cross(get_relative_position(i - 1), get_relative_position(i));
  const int axis = find_projection_axis(mesh, indices);
  const auto project_vertex = [&](std::size_t i) {
    return Vec2(get_relative_position(i)[(axis + 1) % 3],
                get_relative_position(i)[(axis + 2) % 3] * (normal[axis] < 0 ? -1 : 1));
  };
  if (indices.size() == 4) {
    const std::size_t first =
        choose_diagonal_start({project_vertex(0), project_vertex(1), project_vertex(2), project_vertex(3)});
    mesh.triangles.push_back({indices[first], indices[first + 1], indices[first + 2]});
    mesh.triangles.push_back({indices[first], indices[first + 2], indices[(first + 3) % 4]});
    return;
  }

  std::vector<Vec2> points(indices.size());
  double max_plane_deviation = 0;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    points[i] = project_vertex(i);
    max_plane_deviation = std::max(max_plane_deviation, std::abs(glm::dot(normal, get_relative_position(i))));
  }
  std::vector<Triangle> triangles = triangulate_rings(points, std::array{static_cast<std::uint32_t>(points.size())});
  if (max_plane_deviation > 1e-4 * std::pow(glm::length(normal), 1.5)) make_delaunay(points, triangles);
  for (const auto& [a, b, c] : triangles) mesh.triangles.push_back({indices[a], indices[b], indices[c]});
}

}  // namespace kerf
