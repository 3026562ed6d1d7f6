// Quickhull with exact predicates, on points snapped to an integer grid. Models have many coplanar points, which exact
// predicates handle without merging facets during construction.
#include "mesh/convex_hull.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/deadline.h"

namespace kerf {
namespace {

/// Cross products of differences of grid points fit in 64 bits.
constexpr double kGridSize = 1 << 30;
/// In grid steps. A point at most this far above a face is treated as on it.
constexpr double kOnFaceTolerance = 4;
/// In grid steps. Triangles within this distance of one plane are merged into one face.
constexpr double kCoplanarTolerance = 64;

using IntegerVec3 = glm::vec<3, std::int64_t>;

class HullBuilder {
 public:
  HullBuilder(std::span<const Vec3> points, const Box& bounds) : points_(points), scale_(kGridSize / bounds.size()) {
    grid_points_.reserve(points.size());
    for (const Vec3& point : points) grid_points_.emplace_back(glm::ivec3((point - bounds.low) * scale_ + 0.5));
    next_outside_.resize(points.size());
    new_face_by_vertex_.resize(points.size());
    faces_.reserve(std::min<std::size_t>(3 * points.size(), 4096));
  }

  ShapePtr build_hull() {
    if (!create_initial_tetrahedron()) return nullptr;
    for (std::size_t i = 0; i < pending_faces_.size(); ++i) {
      check_deadline();
      const Face& face = faces_[pending_faces_[i]];
      if (face.is_alive && face.outside_head != kNoIndex) add_farthest_point(pending_faces_[i]);
    }
    Shape shape;
    copy_mesh(shape);
    merge_coplanar_faces(shape);
    return std::make_shared<const Shape>(std::move(shape));
  }

 private:
  struct Face {
    std::array<std::uint32_t, 3> vertices;
    /// `neighbors[k]` is the face across the edge that starts at `vertices[k]`.
    std::array<std::uint32_t, 3> neighbors;
    Vec3 normal;
    double offset;
    double area;
    /// The head of the outside set, a linked list of points above the face. The head is the farthest point.
    std::uint32_t outside_head = kNoIndex;
    bool is_alive = true;
    double max_distance = 0;

    double get_signed_distance(const Vec3& point) const { return glm::dot(normal, point) - offset; }
  };

  struct HorizonEdge {
    std::uint32_t from;
    std::uint32_t to;
    std::uint32_t neighbor;
  };

  IntegerVec3 compute_exact_normal(std::uint32_t a, std::uint32_t b, std::uint32_t c) const {
    const IntegerVec3 u(grid_points_[b] - grid_points_[a]);
    const IntegerVec3 v(grid_points_[c] - grid_points_[a]);
    return {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
  }

  bool is_above_face(std::uint32_t point_index, const Face& face) const {
    const double distance = face.get_signed_distance(grid_points_[point_index]);
    if (std::abs(distance) > 1e-4) return distance > 0;
    const auto& [a, b, c] = face.vertices;
    const IntegerVec3 n = compute_exact_normal(a, b, c);
    const IntegerVec3 d(grid_points_[point_index] - grid_points_[a]);
    return __int128_t{n.x} * d.x + __int128_t{n.y} * d.y + __int128_t{n.z} * d.z > 0;
  }

  std::uint32_t create_face(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    Vec3 normal(compute_exact_normal(a, b, c));
    const double area = glm::length(normal);
    normal *= 1 / area;
    const Face face{{a, b, c}, {}, normal, glm::dot(normal, grid_points_[a]), area};
    if (free_faces_.empty()) {
      faces_.push_back(face);
      return faces_.size() - 1;
    }
    const std::uint32_t face_index = free_faces_.back();
    free_faces_.pop_back();
    faces_[face_index] = face;
    return face_index;
  }

  /// Adds a point to the outside set of the first new face that it is above, if any.
  void assign_to_outside_set(std::uint32_t point_index) {
    for (const std::uint32_t face_index : new_faces_) {
      Face& face = faces_[face_index];
      const double distance = face.get_signed_distance(grid_points_[point_index]);
      if (distance <= kOnFaceTolerance) continue;
      if (face.outside_head == kNoIndex) pending_faces_.push_back(face_index);
      std::uint32_t& slot = distance > face.max_distance ? face.outside_head : next_outside_[face.outside_head];
      next_outside_[point_index] = slot;
      slot = point_index;
      face.max_distance = std::max(face.max_distance, distance);
      return;
    }
  }

  template <class GetDistance>
  std::uint32_t find_farthest_point(GetDistance get_distance) const {
    return std::ranges::max_element(grid_points_, {}, get_distance) - grid_points_.begin();
  }

  /// Returns false if the points are coplanar.
  bool create_initial_tetrahedron() {
    const auto get_squared_length = [](const Vec3& v) { return glm::dot(v, v); };
    const std::uint32_t a = find_farthest_point([&](const Vec3& p) { return get_squared_length(p - grid_points_[0]); });
    std::uint32_t b = find_farthest_point([&](const Vec3& p) { return get_squared_length(p - grid_points_[a]); });
    std::uint32_t c = find_farthest_point([&](const Vec3& p) {
      return get_squared_length(glm::cross(p - grid_points_[a], grid_points_[b] - grid_points_[a]));
    });
    const Vec3 normal(compute_exact_normal(a, b, c));
    const std::uint32_t d =
        find_farthest_point([&](const Vec3& p) { return std::abs(glm::dot(normal, p - grid_points_[a])); });
    const double distance = glm::dot(normal, grid_points_[d] - grid_points_[a]);
    if (std::abs(distance) <= kCoplanarTolerance * glm::length(normal)) return false;
    if (distance > 0) std::swap(b, c);

    new_faces_ = {create_face(a, b, c), create_face(b, a, d), create_face(c, b, d), create_face(a, c, d)};
    faces_[0].neighbors = {1, 2, 3};
    faces_[1].neighbors = {0, 3, 2};
    faces_[2].neighbors = {0, 1, 3};
    faces_[3].neighbors = {0, 2, 1};
    for (std::uint32_t point_index = 0; point_index < grid_points_.size(); ++point_index)
      assign_to_outside_set(point_index);
    return true;
  }

  /// Takes the farthest point above face `seed`, and replaces the faces visible from it with a cone from it to the
  /// horizon.
  void add_farthest_point(std::uint32_t seed) {
    const std::uint32_t apex = faces_[seed].outside_head;
    face_queue_.assign(1, seed);
    faces_[seed].is_alive = false;
    horizon_.clear();
    for (std::size_t i = 0; i < face_queue_.size(); ++i) {
      const Face& face = faces_[face_queue_[i]];
      for (int edge = 0; edge < 3; ++edge) {
        Face& neighbor = faces_[face.neighbors[edge]];
        if (!neighbor.is_alive) continue;
        if (is_above_face(apex, neighbor)) {
          neighbor.is_alive = false;
          face_queue_.push_back(face.neighbors[edge]);
        } else {
          horizon_.push_back({face.vertices[edge], face.vertices[(edge + 1) % 3], face.neighbors[edge]});
        }
      }
    }

    new_faces_.clear();
    for (const auto& [from, to, neighbor] : horizon_) {
      const std::uint32_t face_index = new_face_by_vertex_[from] = new_faces_.emplace_back(create_face(from, to, apex));
      faces_[face_index].neighbors[0] = neighbor;
      Face& retained_face = faces_[neighbor];
      retained_face.neighbors[std::ranges::find(retained_face.vertices, to) - retained_face.vertices.begin()] =
          face_index;
    }
    for (const std::uint32_t face_index : new_faces_) {
      const std::uint32_t next_face = faces_[face_index].neighbors[1] =
          new_face_by_vertex_[faces_[face_index].vertices[1]];
      faces_[next_face].neighbors[2] = face_index;
    }
    for (const std::uint32_t face_index : face_queue_) {
      for (std::uint32_t point_index = faces_[face_index].outside_head; point_index != kNoIndex;) {
        assign_to_outside_set(std::exchange(point_index, next_outside_[point_index]));
      }
      free_faces_.push_back(face_index);
    }
  }

  void copy_mesh(Shape& shape) {
    std::vector<std::uint32_t>& output_indices = new_face_by_vertex_;
    std::ranges::fill(output_indices, kNoIndex);
    auto& [vertices, triangles] = shape.mesh;
    triangles.reserve(faces_.size() - free_faces_.size());
    vertices.reserve(triangles.capacity() / 2 + 2);
    for (const Face& face : faces_) {
      if (!face.is_alive) continue;
      for (std::uint32_t& vertex_index : triangles.emplace_back(face.vertices)) {
        if (output_indices[vertex_index] == kNoIndex) {
          output_indices[vertex_index] = vertices.size();
          shape.bounds.add(vertices.emplace_back(points_[vertex_index]));
        }
        vertex_index = output_indices[vertex_index];
      }
    }
  }

  /// Computes the planes by flood-filling each planar face from its largest triangle, whose normal is the most
  /// accurate.
  void merge_coplanar_faces(Shape& shape) {
    std::vector<std::pair<float, std::uint32_t>> faces_by_area;
    faces_by_area.reserve(shape.mesh.triangles.size());
    for (std::uint32_t face_index = 0; face_index < faces_.size(); ++face_index) {
      if (faces_[face_index].is_alive) faces_by_area.emplace_back(-faces_[face_index].area, face_index);
    }
    std::ranges::sort(faces_by_area);
    for (const auto& [negated_area, face_index] : faces_by_area) {
      Face& seed = faces_[face_index];
      if (!std::exchange(seed.is_alive, false)) continue;
      const Vec3 normal = glm::normalize(seed.normal * scale_);
      shape.planes.push_back({normal, glm::dot(normal, points_[seed.vertices[0]])});
      const auto is_on_plane = [&](std::uint32_t vertex_index) {
        return seed.get_signed_distance(grid_points_[vertex_index]) > -kCoplanarTolerance;
      };
      face_queue_.assign(1, face_index);
      for (std::size_t i = 0; i < face_queue_.size(); ++i) {
        for (const std::uint32_t neighbor_index : faces_[face_queue_[i]].neighbors) {
          Face& face = faces_[neighbor_index];
          if (face.is_alive && glm::dot(face.normal, seed.normal) > 0.5 &&
              std::ranges::all_of(face.vertices, is_on_plane)) {
            face.is_alive = false;
            face_queue_.push_back(neighbor_index);
          }
        }
      }
    }
  }

  std::span<const Vec3> points_;
  Vec3 scale_;
  std::vector<Vec3> grid_points_;
  std::vector<Face> faces_;
  std::vector<std::uint32_t> next_outside_;
  /// For each horizon vertex, the new face whose first edge starts there.
  std::vector<std::uint32_t> new_face_by_vertex_;
  std::vector<std::uint32_t> pending_faces_;
  std::vector<std::uint32_t> free_faces_;
  std::vector<std::uint32_t> face_queue_;
  std::vector<std::uint32_t> new_faces_;
  std::vector<HorizonEdge> horizon_;
};

}  // namespace

ShapePtr compute_convex_hull(std::span<const Vec3> points) {
  Box bounds;
  for (const Vec3& point : points) bounds.add(point);
  const Vec3 size = bounds.size();
  if (points.size() < 4 || !is_finite(size) || !is_finite(1.0 / size)) return nullptr;
  if (std::min({size.x, size.y, size.z}) < 1e-12 * glm::length(size)) return nullptr;
  return HullBuilder(points, bounds).build_hull();
}

}  // namespace kerf
