#include "solid/boundary/transformed_shape.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "mesh/implicit_shapes.h"

namespace kerf {
namespace {

/// A segment of the intersection of a mesh with a facet.
struct IntersectionSegment {
  Vec3 from;
  Vec3 to;
};

/// Returns the part of `segment` behind `plane`, or nullopt if no point of it is behind by more than `tolerance`.
std::optional<IntersectionSegment> clip_segment(IntersectionSegment segment, const Plane& plane, double tolerance) {
  const double from_distance = plane.get_signed_distance(segment.from);
  const double to_distance = plane.get_signed_distance(segment.to);
  if (std::min(from_distance, to_distance) >= -tolerance) return std::nullopt;
  if (std::max(from_distance, to_distance) > 0)
    (from_distance > 0 ? segment.from : segment.to) =
        glm::mix(segment.from, segment.to, from_distance / (from_distance - to_distance));
  return segment;
}

/// Returns the plane through `from` and `to` that is perpendicular to the facet, with the left side of that line behind
/// it.
Plane make_perpendicular_plane(const Vec3& from, const Vec3& to, const Vec3& facet_normal) {
  const Vec3 normal = glm::normalize(glm::cross(to - from, facet_normal));
  return {normal, glm::dot(normal, from)};
}

/// Returns the intersection of a triangle with `plane`, or nullopt if it is not a segment.
std::optional<IntersectionSegment> intersect_triangle(const std::array<Vec3, 3>& vertices, const Plane& plane,
                                                      CoplanarQuery& query) {
  std::array<double, 3> distances{};
  for (int k = 0; k < 3; ++k) {
    distances[k] = plane.get_signed_distance(vertices[k]);
    if (std::abs(distances[k]) <= query.tolerance) distances[k] = 0;
  }
  std::array<Vec3, 3> points{};
  int point_count = 0;
  for (int k = 0; k < 3; ++k) {
    const int next = (k + 1) % 3;
    if (distances[k] == 0) {
      points[point_count++] = vertices[k];
    } else if (distances[k] * distances[next] < 0) {
      points[point_count++] = glm::mix(vertices[k], vertices[next], distances[k] / (distances[k] - distances[next]));
    }
  }
  query.has_coplanar_contact |= point_count == 3;
  if (point_count != 2) return std::nullopt;
  return IntersectionSegment{points[0], points[1]};
}

}  // namespace

TransformedShape::TransformedShape(ShapePtr shape, const Affine& transform)
    : shape_(std::move(shape)), transform_(transform), bounds_(shape_->bounds.apply_transform(transform)) {}

Mesh TransformedShape::compute_mesh() const {
  Mesh mesh = get_explicit_shape(shape_)->mesh;
  for (Vec3& vertex : mesh.vertices) vertex = transform_(vertex);
  if (transform_.is_mirroring()) {
    for (auto& triangle : mesh.triangles) std::swap(triangle[1], triangle[2]);
  }
  return mesh;
}

void TransformedShape::build_query_data() const {
  const glm::dmat3 normal_matrix = glm::transpose(glm::inverse(transform_.linear));
  const ShapePtr shape = get_explicit_shape(shape_);
  planes_.reserve(shape->planes.size());
  for (const Plane& plane : shape->planes) {
    const Vec3 normal = glm::normalize(normal_matrix * plane.normal);
    planes_.push_back({normal, glm::dot(normal, transform_(plane.normal * plane.offset))});
  }
  if (shape_->is_convex()) return;

  mesh_ = compute_mesh();
  std::vector<BoxTree::Item> items(mesh_.triangles.size());
  for (std::uint32_t t = 0; t < items.size(); ++t) {
    items[t].index = t;
    for (const std::uint32_t vertex_index : mesh_.triangles[t]) items[t].box.add(mesh_.vertices[vertex_index]);
  }
  triangle_tree_ = BoxTree(std::move(items));
}

Containment TransformedShape::partition_facet(const Facet& facet, CoplanarQuery& query, FacetPartition& parts) const {
  std::call_once(query_data_flag_, [&] { build_query_data(); });
  if (shape_->is_convex()) return partition_by_planes(facet, query, parts);
  partition_by_mesh(facet, query, parts);
  return Containment::kSplit;
}

Containment TransformedShape::partition_by_planes(const Facet& facet, CoplanarQuery& query,
                                                  FacetPartition& result) const {
  const double tolerance = query.tolerance;
  const Box box = facet.compute_bounds();
  const Vec3 center = box.get_center();
  const double radius = glm::length(box.size()) / 2 + 2 * tolerance;
  std::vector<const Plane*> spanned_planes;
  for (const Plane& plane : planes_) {
    if (plane.get_signed_distance(center) < -radius) continue;
    const PlaneSide side = classify_facet(facet, plane, tolerance);
    query.has_coplanar_contact |= side == PlaneSide::kCoplanar;
    if (side == PlaneSide::kFront ||
        (side == PlaneSide::kCoplanar && query.side * glm::dot(plane.normal, facet.normal) > 0)) {
      return Containment::kOutside;
    }
    if (side == PlaneSide::kSpanning) spanned_planes.push_back(&plane);
  }
  if (spanned_planes.empty()) return Containment::kInside;

  // Clipping the inside part first shows which planes bound it. Only those planes need to split the outside part.
  Facet inner = facet;
  for (const Plane* plane : spanned_planes) {
    const PlaneSide side = classify_facet(inner, *plane, tolerance);
    if (side == PlaneSide::kFront || side == PlaneSide::kCoplanar) return Containment::kOutside;
    if (side == PlaneSide::kSpanning) split_facet(inner, *plane, tolerance);
  }
  std::erase_if(spanned_planes, [&](const Plane* plane) {
    const auto is_on_plane = [&](const Vec3& vertex) { return plane->get_signed_distance(vertex) >= -tolerance; };
    return std::ranges::count_if(inner.vertices, is_on_plane) < 2;
  });
  Facet remaining = facet;
  for (const Plane* plane : spanned_planes) {
    if (classify_facet(remaining, *plane, tolerance) == PlaneSide::kSpanning)
      split_facet(remaining, *plane, tolerance, &result.outside.emplace_back());
  }
  result.inside.push_back(std::move(inner));
  return Containment::kSplit;
}

void TransformedShape::partition_by_mesh(const Facet& facet, CoplanarQuery& query, FacetPartition& result) const {
  const double tolerance = query.tolerance;
  std::vector<IntersectionSegment> segments;
  triangle_tree_.for_each_overlapping(facet.compute_bounds().expand_by(Vec3(tolerance)), [&](std::uint32_t t) {
    const auto& [a, b, c] = mesh_.triangles[t];
    auto segment =
        intersect_triangle({mesh_.vertices[a], mesh_.vertices[b], mesh_.vertices[c]}, facet.get_plane(), query);
    for (std::size_t k = 0; segment && k < facet.vertices.size(); ++k) {
      const Vec3& from = facet.vertices[k];
      const Vec3& to = facet.vertices[(k + 1) % facet.vertices.size()];
      if (glm::distance(from, to) > tolerance)
        segment = clip_segment(*segment, make_perpendicular_plane(from, to, facet.normal), tolerance);
    }
    if (segment) segments.push_back(*segment);
  });

  // Once no segment crosses a piece, a single point classifies it.
  std::vector<std::pair<Facet, std::vector<IntersectionSegment>>> pieces;
  pieces.emplace_back(facet, std::move(segments));
  while (!pieces.empty()) {
    auto [piece, crossing_segments] = std::move(pieces.back());
    pieces.pop_back();
    std::optional<Plane> split_plane;
    while (!split_plane && !crossing_segments.empty()) {
      const IntersectionSegment segment =
          std::exchange(crossing_segments[crossing_segments.size() / 2], crossing_segments.back());
      crossing_segments.pop_back();
      if (glm::distance(segment.from, segment.to) <= tolerance) continue;
      split_plane = make_perpendicular_plane(segment.from, segment.to, facet.normal);
      if (classify_facet(piece, *split_plane, tolerance) != PlaneSide::kSpanning) split_plane.reset();
    }
    if (!split_plane) {
      const bool is_inside = contains(piece.compute_centroid() + facet.normal * (query.side * tolerance));
      (is_inside ? result.inside : result.outside).push_back(std::move(piece));
      continue;
    }
    Facet front;
    split_facet(piece, *split_plane, tolerance, &front);
    for (const double sign : {1.0, -1.0}) {
      std::vector<IntersectionSegment>& piece_segments =
          pieces.emplace_back(std::move(sign > 0 ? piece : front), std::vector<IntersectionSegment>()).second;
      for (const IntersectionSegment& segment : crossing_segments) {
        if (const auto part =
                clip_segment(segment, {split_plane->normal * sign, split_plane->offset * sign}, tolerance))
          piece_segments.push_back(*part);
      }
    }
  }
}

bool TransformedShape::may_overlap(const Box& box) const {
  if (!shape_->is_convex() || box_contains(box, bounds_)) return true;
  std::call_once(query_data_flag_, [&] { build_query_data(); });
  const Vec3 center = box.get_center();
  const Vec3 half_size = box.size() / 2.0;
  return std::ranges::none_of(planes_, [&](const Plane& plane) {
    return plane.get_signed_distance(center) > glm::dot(glm::abs(plane.normal), half_size);
  });
}

bool TransformedShape::contains(const Vec3& point) const {
  std::call_once(query_data_flag_, [&] { build_query_data(); });
  if (shape_->is_convex())
    return std::ranges::all_of(planes_, [&](const Plane& plane) { return plane.get_signed_distance(point) < 0; });
  // Sums the signed crossings of a ray in +z. Both triangles of an edge evaluate it identically, so the test is
  // watertight.
  int winding = 0;
  triangle_tree_.for_each_overlapping({point, {point.x, point.y, kInfinity}}, [&](std::uint32_t t) {
    int triangle_winding = 0;
    double weighted_height = 0;
    for (int k = 0; k < 3; ++k) {
      const auto get_relative_vertex = [&](int step) {
        return mesh_.vertices[mesh_.triangles[t][(k + step) % 3]] - point;
      };
      const Vec2 a = get_relative_vertex(0);
      const Vec2 b = get_relative_vertex(1);
      const double weight = cross(a, b);
      triangle_winding += (a.y <= 0 && b.y > 0 && weight > 0 ? 1 : 0) - (b.y <= 0 && a.y > 0 && weight < 0 ? 1 : 0);
      weighted_height += weight * get_relative_vertex(2).z;
    }
    if (triangle_winding * weighted_height > 0) winding += triangle_winding;
  });
  return winding > 0;
}

}  // namespace kerf
