#include "mesh/mesh.h"

#include <algorithm>
#include <cmath>

#include "mesh/convex_hull.h"
#include "support/index_table.h"

namespace kerf {
namespace {

/// Tests the planes of a few triangles against all vertices, which rejects nearly every non-convex mesh.
bool may_be_convex(const Mesh& mesh, double diagonal) {
  constexpr std::size_t kMaxSampleCount = 24;
  const std::size_t triangle_count = mesh.triangles.size();
  for (std::size_t sample = 0; sample < std::min(kMaxSampleCount, triangle_count); ++sample) {
    const auto& triangle = mesh.triangles[sample * 2654435761U % triangle_count];
    const Vec3 normal = compute_area_vector(mesh, triangle);
    const double max_offset = glm::dot(normal, mesh.vertices[triangle[0]]) +
                              (glm::length(normal) * 1e-7 + 1e-14 * diagonal * diagonal) * diagonal;
    if (std::ranges::any_of(mesh.vertices, [&](const Vec3& v) { return glm::dot(normal, v) > max_offset; }))
      return false;
  }
  return true;
}

}  // namespace

Vec3 compute_area_vector(const Mesh& mesh, const Triangle& triangle) {
  const auto& [a, b, c] = triangle;
  return glm::cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]) / 2.0;
}

double compute_volume(const Mesh& mesh) {
  double sum = 0;
  for (const auto& triangle : mesh.triangles) {
    sum += glm::dot(compute_area_vector(mesh, triangle), mesh.vertices[triangle[0]] - mesh.vertices.front());
  }
  return sum / 3;
}

double compute_area(const Mesh& mesh) {
  double sum = 0;
  for (const auto& triangle : mesh.triangles) sum += glm::length(compute_area_vector(mesh, triangle));
  return sum;
}

void weld_vertices(Mesh& mesh) {
  constexpr std::uint32_t kUnvisited = ~0U;
  std::vector<std::uint32_t> new_indices(mesh.vertices.size(), kUnvisited);
  std::vector<Vec3> unique_vertices;
  unique_vertices.reserve(std::min(mesh.vertices.size(), mesh.triangles.size()));
  IndexTable table(unique_vertices.capacity());
  std::size_t triangle_count = 0;
  for (auto triangle : mesh.triangles) {
    const auto get_position = [&](int k) -> const Vec3& { return mesh.vertices[triangle[k]]; };
    if (get_position(0) == get_position(1) || get_position(1) == get_position(2) || get_position(2) == get_position(0))
      continue;
    for (std::uint32_t& vertex_index : triangle) {
      if (new_indices[vertex_index] == kUnvisited) {
        const Vec3 point = mesh.vertices[vertex_index] + 0.0;  // Adding zero turns -0 into 0, for the hash.
        new_indices[vertex_index] =
            table.find_or_add(hash_bytes(std::span(&point, 1)), unique_vertices.size(),
                              [&](std::uint32_t existing_index) { return unique_vertices[existing_index] == point; });
        if (new_indices[vertex_index] == unique_vertices.size()) unique_vertices.push_back(point);
      }
      vertex_index = new_indices[vertex_index];
    }
    mesh.triangles[triangle_count++] = triangle;
  }
  mesh.triangles.resize(triangle_count);
  mesh.vertices = std::move(unique_vertices);
}

bool is_watertight(const Mesh& mesh) {
  // Maps each vertex to a pseudorandom 2D point. The signed triangle areas then sum to zero only if the edges cancel.
  std::vector<XXH128_hash_t> points(mesh.vertices.size());
  for (std::uint32_t i = 0; i < points.size(); ++i) points[i] = XXH3_128bits(&i, sizeof i);
  std::uint64_t sum = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    sum += (points[b].low64 - points[a].low64) * (points[c].high64 - points[a].high64) -
           (points[c].low64 - points[a].low64) * (points[b].high64 - points[a].high64);
  }
  return sum == 0;
}

ShapePtr make_open_shape(Mesh mesh) {
  if (mesh.triangles.empty()) return nullptr;
  Shape shape{.mesh = std::move(mesh), .is_closed = false};
  for (const Vec3& vertex : shape.mesh.vertices) shape.bounds.add(vertex);
  return std::make_shared<const Shape>(std::move(shape));
}

ShapePtr make_shape(Mesh mesh, bool is_simple) {
  if (mesh.triangles.empty()) return nullptr;
  Shape shape;
  shape.is_simple = is_simple;
  for (const Vec3& vertex : mesh.vertices) shape.bounds.add(vertex);
  if (may_be_convex(mesh, glm::length(shape.bounds.size()))) {
    ShapePtr hull = compute_convex_hull(mesh.vertices);
    const auto is_nearly_equal = [](double a, double b) { return std::abs(a - b) <= 1e-7 * a; };
    if (!hull || (is_nearly_equal(compute_volume(hull->mesh), compute_volume(mesh)) &&
                  is_nearly_equal(compute_area(hull->mesh), compute_area(mesh))))
      return hull;
  }
  shape.mesh = std::move(mesh);
  return std::make_shared<const Shape>(std::move(shape));
}

}  // namespace kerf
