#include "solid/boundary/facet.h"

#include <array>
#include <cstdint>
#include <utility>

#include "support/index_table.h"

namespace kerf {
namespace {

/// Finds the twin of each half-edge of a mesh. Half-edge 3t + k starts at vertex k of triangle t.
class EdgeTable {
 public:
  explicit EdgeTable(const Mesh& mesh) : mesh_(mesh), table_(3 * mesh.triangles.size()) {
    for (std::uint32_t edge = 0; edge < 3 * mesh.triangles.size(); ++edge)
      find_or_add_edge(get_start_index(edge), get_start_index(get_next_edge(edge)), edge);
  }

  static std::uint32_t get_next_edge(std::uint32_t edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }
  std::uint32_t get_start_index(std::uint32_t edge) const { return mesh_.triangles[edge / 3][edge % 3]; }
  /// Returns `edge` itself if it has no twin.
  std::uint32_t find_twin(std::uint32_t edge) {
    return find_or_add_edge(get_start_index(get_next_edge(edge)), get_start_index(edge), edge);
  }

 private:
  std::uint32_t find_or_add_edge(std::uint32_t start, std::uint32_t end, std::uint32_t default_edge) {
    const std::array endpoints{start, end};
    return table_.find_or_add(hash_bytes<std::uint32_t>(endpoints), default_edge, [&](std::uint32_t edge) {
      return get_start_index(edge) == start && get_start_index(get_next_edge(edge)) == end;
    });
  }

  const Mesh& mesh_;
  IndexTable table_;
};

/// Returns the point at `fraction` of an edge, where it crosses `plane`. A coordinate that is constant along the edge
/// or across the plane has no rounding error.
Vec3 intersect_edge(const Vec3& from, const Vec3& to, double fraction, const Plane& plane) {
  return glm::mix(from + (to - from) * fraction, plane.normal * plane.offset,
                  glm::equal(glm::abs(plane.normal), Vec3(1)));
}

}  // namespace

Box Facet::compute_bounds() const {
  Box box;
  for (const Vec3& vertex : vertices) box.add(vertex);
  return box;
}

Vec3 Facet::compute_centroid() const {
  Vec3 sum(0);
  for (const Vec3& vertex : vertices) sum += vertex;
  return sum / static_cast<double>(vertices.size());
}

double Facet::compute_area() const {
  Vec3 sum(0);
  for (std::size_t i = 2; i < vertices.size(); ++i) {
    sum += glm::cross(vertices[i - 1] - vertices[0], vertices[i] - vertices[0]);
  }
  return glm::length(sum) / 2;
}

void split_facet(Facet& facet, const Plane& plane, double tolerance, Facet* front) {
  std::vector<Vec3> back_vertices;
  back_vertices.reserve(facet.vertices.size() + 1);
  if (front) {
    *front = {{}, facet.normal};
    front->vertices.reserve(facet.vertices.size() + 1);
  }
  Vec3 previous = facet.vertices.back();
  double previous_distance = plane.get_signed_distance(previous);
  for (const Vec3& vertex : facet.vertices) {
    const double distance = plane.get_signed_distance(vertex);
    if ((previous_distance > tolerance && distance < -tolerance) ||
        (previous_distance < -tolerance && distance > tolerance)) {
      back_vertices.push_back(
          intersect_edge(previous, vertex, previous_distance / (previous_distance - distance), plane));
      if (front) front->vertices.push_back(back_vertices.back());
    }
    if (distance <= tolerance) back_vertices.push_back(vertex);
    if (front && distance >= -tolerance) front->vertices.push_back(vertex);
    previous = vertex;
    previous_distance = distance;
  }
  facet.vertices = std::move(back_vertices);
}

Facets extract_facets(const Mesh& mesh) {
  constexpr double kAngleToleranceRadians = 1e-9;
  EdgeTable edges(mesh);
  const auto get_start_position = [&](std::uint32_t edge) -> const Vec3& {
    return mesh.vertices[edges.get_start_index(edge)];
  };
  // Zero for a triangle that is too thin to have a reliable normal, or that already belongs to a facet.
  std::vector<Vec3> normals(mesh.triangles.size());
  for (std::uint32_t t = 0; t < normals.size(); ++t) {
    const Vec3 u = get_start_position(3 * t + 1) - get_start_position(3 * t);
    const Vec3 v = get_start_position(3 * t + 2) - get_start_position(3 * t);
    const Vec3 normal = glm::cross(u, v);
    const double length = glm::length(normal);
    normals[t] = length > 1e-12 * (glm::dot(u, u) + glm::dot(v, v)) ? normal / length : Vec3(0);
  }

  Facets facets;
  std::vector<std::uint32_t> ring;
  for (std::uint32_t seed = 0; seed < normals.size(); ++seed) {
    const Vec3 normal = std::exchange(normals[seed], Vec3(0));
    if (normal == Vec3(0)) continue;
    const auto is_convex_vertex = [&](const Vec3& a, const Vec3& b, const Vec3& c) {
      return glm::dot(glm::cross(b - a, c - b), normal) >= -kAngleToleranceRadians * glm::dot(c - a, c - a);
    };
    ring = {3 * seed, 3 * seed + 1, 3 * seed + 2};
    for (std::size_t i = 0; i < ring.size();) {
      const auto get_ring_vertex = [&](int step) {
        return get_start_position(ring[(i + ring.size() + step) % ring.size()]);
      };
      const std::uint32_t first_new_edge = EdgeTable::get_next_edge(edges.find_twin(ring[i]));
      const std::uint32_t second_new_edge = EdgeTable::get_next_edge(first_new_edge);
      if (glm::distance(normals[first_new_edge / 3], normal) < kAngleToleranceRadians &&
          is_convex_vertex(get_ring_vertex(-1), get_ring_vertex(0), get_start_position(second_new_edge)) &&
          is_convex_vertex(get_start_position(second_new_edge), get_ring_vertex(1), get_ring_vertex(2))) {
        normals[first_new_edge / 3] = Vec3(0);
        ring[i] = first_new_edge;
        ring.insert(ring.begin() + i + 1, second_new_edge);
      } else {
        ++i;
      }
    }
    Facet& facet = facets.emplace_back(Facet{{}, normal});
    facet.vertices.reserve(ring.size());
    for (const std::uint32_t edge : ring) facet.vertices.push_back(get_start_position(edge));
  }
  return facets;
}

}  // namespace kerf
