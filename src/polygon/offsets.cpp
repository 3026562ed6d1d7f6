// Offsetting by winding numbers: each edge is translated along its normal, and joins connect consecutive edges. The
// result is the area where this raw offset curve has a positive winding number.
#include "polygon/offsets.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <optional>
#include <utility>

#include "math/box_tree.h"
#include "polygon/clipping.h"
#include "polygon/rings.h"
#include "support/deadline.h"

namespace kerf {
namespace {

/// The geometry that connects two offset edges. A miter that exceeds the miter limit becomes a chamfer.
enum class JoinType { kArc, kMiter, kChamfer, kChord };

struct Join {
  JoinType type;
  /// If set, a miter ends halfway to this point.
  std::optional<Vec2> opposite_cusp;
};

class RawOffsetBuilder {
 public:
  /// Edges move to their right by `distance`. A miter may extend up to `miter_limit` times `distance` from its vertex.
  RawOffsetBuilder(double distance, int segment_count, double miter_limit)
      : distance_(distance), step_radians_(2 * std::numbers::pi / segment_count), miter_limit_(miter_limit) {}

  /// Appends the raw offset curve of `ring`, which must have no zero-length edge. `get_join(i)` selects the join
  /// at vertex i.
  template <class GetJoin>
  void add_ring(const Contour& ring, GetJoin get_join) {
    contours.emplace_back();
    Vec2 incoming = ring.front() - ring.back();
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const Vec2 outgoing = ring[i + 1 < ring.size() ? i + 1 : 0] - ring[i];
      add_join(ring[i], incoming, outgoing, get_join(i));
      incoming = outgoing;
    }
  }

  std::vector<Contour> contours;

 private:
  void add_join(const Vec2& vertex, const Vec2& incoming, const Vec2& outgoing, const Join& join) {
    const JoinType join_type = join.type;
    Contour& contour = contours.back();
    const Vec2 incoming_direction = glm::normalize(incoming);
    const Vec2 outgoing_direction = glm::normalize(outgoing);
    const Vec2 start_offset = Vec2(incoming_direction.y, -incoming_direction.x) * distance_;
    const Vec2 end_offset = Vec2(outgoing_direction.y, -outgoing_direction.x) * distance_;
    const double cosine = glm::dot(incoming_direction, outgoing_direction);
    const double gap = cross(incoming_direction, outgoing_direction) * distance_;
    const auto compute_miter_point = [&] { return vertex + (start_offset + end_offset) / (1 + cosine); };

    if (gap < 0) {
      // The offset edges overlap. A loop through `vertex` keeps the winding numbers correct, but can be omitted where
      // it lies inside the area that both edges sweep. One loop must remain, or a small ring would invert instead of
      // disappearing.
      const bool is_covered = cosine > 0 && -gap <= std::min(glm::length(incoming), glm::length(outgoing));
      if (is_covered && !contour.empty()) return contour.push_back(compute_miter_point());
      contour.insert(contour.end(), {vertex + start_offset, vertex, vertex + end_offset});
      return;
    }
    if (join.opposite_cusp) {
      // The edge that points more directly at the other cusp is the outline. It continues with zero width, as the edge
      // that it shared with the hole, to just past the middle of the gap, so that rounding leaves no crack there.
      const Vec2 chord = *join.opposite_cusp - vertex;
      const bool is_outline_first = glm::dot(incoming_direction + outgoing_direction, chord) > 0;
      const Vec2 direction = is_outline_first ? incoming_direction : -outgoing_direction;
      const Vec2 outline_offset = is_outline_first ? start_offset : end_offset;
      const auto extend_edge = [&](const Vec2& offset) {
        return vertex + offset + direction * (glm::dot(0.5001 * chord - offset, chord) / glm::dot(direction, chord));
      };
      const Vec2 hole_offset = is_outline_first ? end_offset : start_offset;
      std::array points{extend_edge(outline_offset), extend_edge(-outline_offset),
                        vertex + (hole_offset - outline_offset) / (1 - cosine)};
      if (!is_outline_first) std::ranges::reverse(points);
      contour.insert(contour.end(), points.begin(), points.end());
      return;
    }
    if (join_type == JoinType::kMiter && (1 + cosine) * miter_limit_ * miter_limit_ >= 2)
      return contour.push_back(compute_miter_point());
    const double angle = std::atan2(std::abs(gap / distance_), cosine);
    if (join_type == JoinType::kMiter || join_type == JoinType::kChamfer) {
      const double extension = std::abs(distance_) * std::tan(angle / 4);
      contour.insert(contour.end(), {vertex + start_offset + incoming_direction * extension,
                                     vertex + end_offset - outgoing_direction * extension});
      return;
    }
    // As in OpenSCAD, the last step of an arc absorbs the remaining angle. The epsilon rounds half a step up for every
    // rotation of the input.
    const int step_count = join_type == JoinType::kArc ? std::max(1L, std::lround(angle / step_radians_ + 1e-6)) : 1;
    if (step_count > 1) check_deadline();
    for (int i = 0; i < step_count; ++i) {
      contour.push_back(vertex + start_offset * std::cos(i * step_radians_) +
                        incoming_direction * (std::abs(distance_) * std::sin(i * step_radians_)));
    }
    contour.push_back(vertex + end_offset);
  }

  double distance_;
  double step_radians_;
  double miter_limit_;
};

/// Erases each vertex that is too close to its predecessor for the edge between them to have a reliable direction.
void erase_duplicate_vertices(Contour& polyline) {
  const auto is_duplicate = [](const Vec2& a, const Vec2& b) { return glm::distance(a, b) <= 1e-13 * glm::length(a); };
  polyline.erase(std::unique(polyline.begin(), polyline.end(), is_duplicate), polyline.end());
}

/// Splits each ring into simple loops at the vertices that it visits twice. A hole that touches the outline is then a
/// ring of its own, and the thin wedges of area beside the contact point get no miters.
std::vector<Contour> split_into_loops(const std::vector<Contour>& rings) {
  std::vector<Contour> loops;
  for (const Contour& ring : rings) {
    Contour walk;
    std::map<Vec2, std::size_t, decltype(&is_lexicographically_less)> walk_indices(is_lexicographically_less);
    for (const Vec2& vertex : ring) {
      if (const auto [visited, is_new] = walk_indices.try_emplace(vertex, walk.size()); !is_new) {
        const std::size_t first = visited->second;
        loops.emplace_back(walk.begin() + first, walk.end());
        for (; walk.size() > first + 1; walk.pop_back()) walk_indices.erase(walk.back());
      } else {
        walk.push_back(vertex);
      }
    }
    loops.push_back(std::move(walk));
  }
  return loops;
}

/// A hole that shares its outermost edges with the outline leaves a crescent, whose two cusps point at each other
/// across those edges. Returns the other cusp for each such vertex of `ring` whose miter would extend beyond it.
std::vector<std::optional<Vec2>> find_opposite_cusps(const Contour& ring, double distance) {
  constexpr double kMinCosine = 0.85;
  struct Cusp {
    std::size_t index;
    Vec2 directions[2];  ///< Of both edges, toward the cusp.
    double max_gap;
  };
  std::vector<Cusp> cusps;
  std::vector<Vec2> positions;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Vec2 incoming = ring[i] - ring[(i + ring.size() - 1) % ring.size()];
    const Vec2 outgoing = ring[(i + 1) % ring.size()] - ring[i];
    const Vec2 a = glm::normalize(incoming);
    const Vec2 b = -glm::normalize(outgoing);
    if (cross(incoming, outgoing) <= 0 || glm::dot(a, b) < kMinCosine) continue;
    // The gap is at most the two edges beside the hole's outermost vertex.
    const double max_edge_gap = 2.01 * std::max(glm::length(incoming), glm::length(outgoing));
    cusps.push_back({i, {a, b}, std::min(2 * distance / glm::distance(a, b), max_edge_gap)});
    positions.push_back(ring[i]);
  }
  const auto points_at = [&](const Cusp& cusp, const Cusp& target) {
    const Vec2 chord = ring[target.index] - ring[cusp.index];
    const double gap = glm::length(chord);
    return gap < cusp.max_gap &&
           std::min(glm::dot(cusp.directions[0], chord), glm::dot(cusp.directions[1], chord)) > kMinCosine * gap;
  };
  std::vector<std::optional<Vec2>> opposite_cusps(ring.size());
  const BoxTree tree = BoxTree::from_points(positions);
  for (const Cusp& cusp : cusps) {
    check_deadline();
    const Vec3 position(ring[cusp.index], 0);
    tree.for_each_overlapping(Box{position, position}.expand_by(Vec3(cusp.max_gap)), [&](std::uint32_t i) {
      if (points_at(cusp, cusps[i]) && points_at(cusps[i], cusp)) opposite_cusps[cusp.index] = positions[i];
    });
  }
  return opposite_cusps;
}

/// Returns whether `ring` is convex and so narrow that the offset erases it. Skipping such a ring saves work, because
/// all its offset edges would cross each other.
bool is_erased_by_offset(const Contour& ring, double distance) {
  for (std::size_t i = 0; i < ring.size(); ++i) {
    if (orient2d(ring[i], ring[(i + 1) % ring.size()], ring[(i + 2) % ring.size()]) * distance > 0) return false;
  }
  const Vec3 size = compute_contour_bounds(ring).size();
  return std::min(size.x, size.y) <= 2 * std::abs(distance);
}

}  // namespace

PolygonSet offset_in_single_sweep(const PolygonSet& polygons, double distance, JoinStyle join_style,
                                  int segment_count) {
  constexpr double kMiterLimit = 1e6;
  const JoinType join_type = join_style == JoinStyle::kRound   ? JoinType::kArc
                             : join_style == JoinStyle::kMiter ? JoinType::kMiter
                                                               : JoinType::kChamfer;
  RawOffsetBuilder builder(distance, segment_count, kMiterLimit);
  // A round offset does not depend on how touching rings are linked.
  std::vector<Contour> rings = join_type == JoinType::kArc ? polygons.contours : split_into_loops(polygons.contours);
  for (Contour& ring : rings) {
    ring.push_back(ring.front());
    erase_duplicate_vertices(ring);
    ring.pop_back();
    if (ring.size() < 3 || is_erased_by_offset(ring, distance)) continue;
    const auto opposite_cusps = join_type == JoinType::kMiter && distance > 0
                                    ? find_opposite_cusps(ring, distance)
                                    : std::vector<std::optional<Vec2>>(ring.size());
    builder.add_ring(ring, [&](std::size_t i) { return Join{join_type, opposite_cusps[i]}; });
  }
  return clip_contours(Boolean::kUnion, builder.contours);
}

PolygonSet stroke_contours(Contour polyline, const Stroke& stroke, int segment_count) {
  const JoinType join = stroke.join == Stroke::Join::kRound   ? JoinType::kArc
                        : stroke.join == Stroke::Join::kBevel ? JoinType::kChamfer
                                                              : JoinType::kMiter;
  const JoinType cap = stroke.cap == Stroke::Cap::kRound  ? JoinType::kArc
                       : stroke.cap == Stroke::Cap::kButt ? JoinType::kChord
                                                          : JoinType::kChamfer;
  erase_duplicate_vertices(polyline);
  if (polyline.empty() || !(stroke.width > 0)) return {};
  if (polyline.size() == 1) {
    const double radius = stroke.width / 2;
    const Contour square{{-radius, -radius}, {radius, -radius}, {radius, radius}, {-radius, radius}};
    return apply_transform({.translation = {polyline.front(), 0}},
                           {{join == JoinType::kArc ? make_regular_polygon(segment_count, radius) : square}});
  }
  // `ring` traverses the polyline forward, then backward.
  Contour ring = polyline;
  ring.insert(ring.end(), polyline.rbegin() + 1, polyline.rend() - 1);
  RawOffsetBuilder builder(stroke.width / 2, segment_count, stroke.miter_limit);
  builder.add_ring(ring, [&](std::size_t i) { return Join{i == 0 || i + 1 == polyline.size() ? cap : join}; });
  return clip_contours(Boolean::kUnion, builder.contours);
}

}  // namespace kerf
