#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "math/box_tree.h"
#include "mesh/mesh.h"

namespace kerf {

/// The largest expected error in a direction that is computed from a short edge.
inline constexpr double kDirectionToleranceRadians = 1e-3;

/// The vertices of a convex solid, with their edge directions and normal cones. These determine which sums of two
/// vertices can be vertices of a Minkowski sum.
class ConvexVertices {
 public:
  explicit ConvexVertices(const Mesh& mesh) : vertices(mesh.vertices), offsets_(vertices.size() + 1) {
    for (const Triangle& triangle : mesh.triangles) {
      for (const std::uint32_t vertex_index : triangle) ++offsets_[vertex_index];
    }
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
    edge_directions_.resize(offsets_.back());
    normals_.resize(offsets_.back());
    for (const Triangle& triangle : mesh.triangles) {
      const auto get_vertex = [&](int k) { return vertices[triangle[k % 3]]; };
      const Vec3 normal = glm::normalize(compute_area_vector(mesh, triangle));
      for (int k = 0; k < 3; ++k) {
        const std::uint32_t slot = --offsets_[triangle[k]];
        edge_directions_[slot] = glm::normalize(get_vertex(k + 1) - get_vertex(k));
        // A degenerate triangle has no normal, and does not constrain its vertices.
        normals_[slot] = is_finite(normal) ? normal : Vec3(0);
      }
    }
    std::vector<BoxTree::Item> normal_bounds(vertices.size());
    for (std::uint32_t i = 0; i < vertices.size(); ++i) {
      center += vertices[i] / static_cast<double>(vertices.size());
      normal_bounds[i].index = i;
      for (const Vec3& normal : get_face_normals(i)) normal_bounds[i].box.add(normal);
    }
    normal_tree_ = BoxTree(std::move(normal_bounds));
  }

  /// Returns the unit directions of the edges that start at vertex `i`.
  std::span<const Vec3> get_edge_directions(std::size_t i) const {
    return {&edge_directions_[offsets_[i]], offsets_[i + 1] - offsets_[i]};
  }

  /// Visits each vertex that may be the support point for some direction d that has dot(d, v) <= 0 for every v in
  /// `directions`.
  template <class Visit>
  void for_each_support_candidate(std::span<const Vec3> directions, Visit visit) const {
    const auto may_hold_candidate = [&](const Box& normals) {
      return std::ranges::all_of(directions, [&](const Vec3& direction) {
        const Vec3 terms = glm::min(normals.low * direction, normals.high * direction);
        return terms.x + terms.y + terms.z <= kDirectionToleranceRadians;
      });
    };
    normal_tree_.for_each_matching(may_hold_candidate, [&](std::uint32_t i) {
      const auto has_opposed_face = [&](const Vec3& direction) {
        return std::ranges::any_of(get_face_normals(i), [&](const Vec3& normal) {
          return glm::dot(normal, direction) <= kDirectionToleranceRadians;
        });
      };
      if (std::ranges::all_of(directions, has_opposed_face)) visit(vertices[i]);
    });
  }

  std::vector<Vec3> vertices;
  Vec3 center{0};

 private:
  std::span<const Vec3> get_face_normals(std::size_t i) const {
    return {&normals_[offsets_[i]], offsets_[i + 1] - offsets_[i]};
  }

  /// For each vertex, the index of its first entry in `edge_directions_` and `normals_`.
  std::vector<std::uint32_t> offsets_;
  std::vector<Vec3> edge_directions_;
  std::vector<Vec3> normals_;
  /// Holds the bounding box of each vertex's face normals.
  BoxTree normal_tree_;
};

}  // namespace kerf
