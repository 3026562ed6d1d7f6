#include "solid/boundary/convex_pieces.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "mesh/convex_hull.h"
#include "mesh/mesh.h"
#include "support/deadline.h"

namespace kerf {
namespace {

ShapePtr compute_facet_hull(const Facets& facets) {
  std::vector<Vec3> points;
  for (const Facet& facet : facets) points.insert(points.end(), facet.vertices.begin(), facet.vertices.end());
  return compute_convex_hull(points);
}

/// Returns the part of the convex `shape` that is behind `plane`.
ShapePtr clip_convex_shape(const Shape& shape, const Plane& plane) {
  std::vector<Vec3> points;
  for (const auto& triangle : shape.mesh.triangles) {
    for (int k = 0; k < 3; ++k) {
      const Vec3& a = shape.mesh.vertices[triangle[k]];
      const Vec3& b = shape.mesh.vertices[triangle[(k + 1) % 3]];
      const double distance_a = plane.get_signed_distance(a);
      const double distance_b = plane.get_signed_distance(b);
      if (distance_a <= 0) points.push_back(a);
      if (distance_a < 0 && distance_b > 0) points.push_back(glm::mix(a, b, distance_a / (distance_a - distance_b)));
    }
  }
  return compute_convex_hull(points);
}

/// Returns the sampled facet whose plane splits `facets` most evenly, or null if no facet's plane splits them.
const Facet* choose_splitter(const Facets& facets, double tolerance) {
  constexpr std::size_t kMinSampleCount = 16;
  const Facet* best = nullptr;
  std::ptrdiff_t best_score = 0;
  for (std::size_t i = 0; i < facets.size() && (i < kMinSampleCount || !best); ++i) {
    const Facet& candidate = facets[i * 2654435761U % facets.size()];
    std::array<std::ptrdiff_t, 4> counts{};
    for (const Facet& facet : facets)
      ++counts[static_cast<int>(classify_facet(facet, candidate.get_plane(), tolerance))];
    const auto [coplanar_count, front_count, back_count, spanning_count] = counts;
    const std::ptrdiff_t score = std::min(front_count, back_count) + coplanar_count - 2 * spanning_count;
    if (front_count + spanning_count == 0 || (best && score <= best_score)) continue;
    best = &candidate;
    best_score = score;
  }
  return best;
}

/// Whether a facet is far inside `hull`. That finds a cavity whose area and volume are negligible beside the hull's.
bool has_buried_facet(const Facets& boundary, const Shape& hull, double tolerance) {
  std::vector<Vec3> extreme_vertices;
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] =
        std::ranges::minmax(hull.mesh.vertices, {}, [&](const Vec3& vertex) { return vertex[axis]; });
    extreme_vertices.insert(extreme_vertices.end(), {low, high});
  }
  const double min_depth = 0.1 * glm::length(hull.bounds.size());
  return std::ranges::any_of(boundary, [&](const Facet& facet) {
    const auto is_in_front = [&](const Vec3& vertex) {
      return facet.get_plane().get_signed_distance(vertex) > min_depth;
    };
    return std::ranges::any_of(extreme_vertices, is_in_front) &&
           facet.compute_area() > 4 * tolerance * glm::length(facet.compute_bounds().size());
  });
}

}  // namespace

ShapePtr to_convex_shape(const Facets& boundary, double tolerance) {
  ShapePtr hull = compute_facet_hull(boundary);
  if (!hull) return nullptr;
  double surface_area = 0;
  double enclosed_volume = 0;
  for (const Facet& facet : boundary) {
    surface_area += facet.compute_area();
    enclosed_volume -= facet.compute_area() * facet.get_plane().get_signed_distance(hull->bounds.get_center()) / 3;
  }
  const bool matches_hull = std::abs(surface_area - compute_area(hull->mesh)) <= tolerance * std::sqrt(surface_area) &&
                            std::abs(enclosed_volume - compute_volume(hull->mesh)) <= tolerance * surface_area;
  return matches_hull && !has_buried_facet(boundary, *hull, tolerance) ? hull : nullptr;
}

std::vector<ShapePtr> decompose_into_convex_pieces(Facets boundary, double tolerance) {
  struct Cell {
    ShapePtr shape;
    Facets facets;
  };
  std::vector<ShapePtr> pieces;
  std::vector<Cell> cells;
  cells.push_back({compute_facet_hull(boundary), std::move(boundary)});
  while (!cells.empty()) {
    check_deadline();
    Cell cell = std::move(cells.back());
    cells.pop_back();
    const Facet* splitter = choose_splitter(cell.facets, tolerance);
    if (!splitter) {
      // Every facet has all the others behind it, so together they bound one convex piece.
      for (const Facet& facet : cell.facets) {
        const auto is_in_front = [&](const Vec3& vertex) {
          return facet.get_plane().get_signed_distance(vertex) > tolerance;
        };
        if (cell.shape && std::ranges::any_of(cell.shape->mesh.vertices, is_in_front)) {
          cell.shape = clip_convex_shape(*cell.shape, facet.get_plane());
        }
      }
      if (cell.shape) pieces.push_back(std::move(cell.shape));
    } else if (cell.shape) {
      const Plane plane = splitter->get_plane();
      Cell front{clip_convex_shape(*cell.shape, {-plane.normal, -plane.offset})};
      Cell back{clip_convex_shape(*cell.shape, plane)};
      for (Facet& facet : cell.facets) {
        const PlaneSide side = &facet == splitter ? PlaneSide::kCoplanar : classify_facet(facet, plane, tolerance);
        if (side == PlaneSide::kSpanning) split_facet(facet, plane, tolerance, &front.facets.emplace_back());
        if (side != PlaneSide::kCoplanar) (side == PlaneSide::kFront ? front : back).facets.push_back(std::move(facet));
      }
      if (!front.facets.empty()) cells.push_back(std::move(front));
      cells.push_back(std::move(back));
    }
  }
  return pieces;
}

}  // namespace kerf
