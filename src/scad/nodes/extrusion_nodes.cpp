#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>

#include "mesh/extrude.h"
#include "scad/nodes/node_types.h"
#include "support/memory/memory_budget.h"

namespace kerf::scad {
namespace {

double get_finite_or(double value, double fallback) {
  return is_finite(Vec3(value)) ? value : fallback;
}

Sweep read_sweep(const NodeArguments& arguments) {
  Sweep sweep;
  sweep.translation = arguments.get_vector("v", Vec3(0, 0, 1));
  if (arguments.contains({"height", 0}) || !arguments.contains("v")) {
    const double height = get_finite_or(arguments.get_number({"height", 0}, 100), 100);
    sweep.translation = height > 0 ? glm::normalize(sweep.translation) * height : Vec3(0);
  }
  sweep.twist_degrees = get_finite_or(arguments.get_number("twist", 0), 0);
  const Vec2 scale = arguments.get_vector("scale", Vec2(1));
  sweep.scale = glm::max(Vec2(get_finite_or(scale.x, 1), get_finite_or(scale.y, 1)), 0.0);
  return sweep;
}

PolygonSet read_profile(const NodeContext& node) {
  return simplify_polygons(node.arguments.get_text("file").empty() ? node.unite_polygons() : import_polygons(node));
}

double count_vertices(const PolygonSet& polygons) {
  double count = 0;
  for (const Contour& contour : polygons.contours) count += contour.size();
  return count;
}

/// The number of slices at which the paths of the profile's vertices satisfy `$fn`, or to `$fa` and `$fs`.
double count_slices(const NodeArguments& arguments, const PolygonSet& polygons, const Sweep& sweep) {
  if (const double given = get_finite_or(arguments.get_number("slices", 0), 0); given >= 1) return std::floor(given);
  const double count = get_finite_or(arguments.get_number("$fn", 0), 3);
  const double max_step_length = std::max(0.01, arguments.get_number("$fs", 2));
  double radius = 0;
  double max_displacement = 0;
  for (const Contour& contour : polygons.contours) {
    for (const Vec2& point : contour) {
      radius = std::max(radius, glm::length(point));
      max_displacement = std::max(max_displacement, glm::distance(point, point * sweep.scale));
    }
  }
  const bool is_uniform = sweep.scale.x == sweep.scale.y;
  const double twist = std::abs(sweep.twist_degrees);
  if (twist == 0)
    return is_uniform ? 1
                      : std::ceil(count > 0 ? std::max(1.0, std::floor(count))
                                            : std::hypot(max_displacement, sweep.translation.z) / max_step_length);

  // The outermost point's path, seen from above, as if the profile were at its given size at the wider end.
  const double radius_change = is_uniform ? (std::min(sweep.scale.x, 1 / sweep.scale.x) - 1) * radius : 0;
  constexpr int kChordCount = 64;
  double spiral_length = 0;
  for (int chord = 0; chord < kChordCount; ++chord) {
    spiral_length += std::hypot(radius_change, (radius + radius_change * (chord + 0.5) / kChordCount) * twist *
                                                   std::numbers::pi / 180) /
                     kChordCount;
  }
  const double count_by_angle = twist / std::max(0.01, arguments.get_number("$fa", 12));
  const double count_by_twist =
      count > 0 ? twist / 360 * count
                : std::min(count_by_angle, std::hypot(spiral_length, sweep.translation.z) / max_step_length);
  return std::ceil(std::max({1.0, count_by_twist, twist / 120}));
}

/// Subdivides edges, the longest first, until the contour has `count` of them. Edges of equal length are subdivided
/// together or not at all, which preserves symmetry.
Contour subdivide_contour(const Contour& contour, const Sweep& sweep, int count) {
  const std::size_t edge_count = contour.size();
  std::vector<double> lengths(edge_count);
  std::vector<int> piece_counts(edge_count, 1);
  std::vector<std::size_t> queue(edge_count);
  for (std::size_t i = 0; i < edge_count; ++i) {
    const Vec2 edge = contour[(i + 1) % edge_count] - contour[i];
    for (int layer = 0; layer <= sweep.slice_count; ++layer) {
      lengths[i] = std::max(lengths[i],
                            glm::length(sweep.transform_point(edge, static_cast<double>(layer) / sweep.slice_count)));
    }
    queue[i] = i;
  }
  const auto get_priority = [&](std::size_t i) { return lengths[i] / (piece_counts[i] + 0.5); };
  std::ranges::make_heap(queue, {}, get_priority);
  for (std::ptrdiff_t remaining_count = count - std::ssize(contour); remaining_count > 0;) {
    auto end = queue.end();
    const double threshold = 0.999 * get_priority(queue.front());
    while (end != queue.begin() && get_priority(queue.front()) >= threshold)
      std::ranges::pop_heap(queue.begin(), end--, {}, get_priority);
    remaining_count -= queue.end() - end;
    while (remaining_count >= 0 && end != queue.end()) {
      ++piece_counts[*end];
      std::ranges::push_heap(queue.begin(), ++end, {}, get_priority);
    }
  }
  Contour result;
  for (std::size_t i = 0; i < edge_count; ++i) {
    for (int k = 0; k < piece_counts[i]; ++k)
      result.push_back(glm::mix(contour[i], contour[(i + 1) % edge_count], 1.0 * k / piece_counts[i]));
  }
  return result;
}

}  // namespace

bool is_straight_extrusion(const NodeArguments& arguments) {
  const Sweep sweep = read_sweep(arguments);
  return sweep.twist_degrees == 0 && sweep.scale == Vec2(1) && arguments.get_text("file").empty();
}

Geometry evaluate_linear_extrude(const NodeContext& node) {
  Sweep sweep = read_sweep(node.arguments);
  if (!(sweep.translation.z > 0) || !is_finite(sweep.translation))
    return node.skip_node(3, std::format("the height must be positive and finite, got {}", sweep.translation.z));
  const Vec3 start = node.arguments.get_flag("center") ? -sweep.translation / 2.0 : Vec3(0);
  if (is_straight_extrusion(node.arguments)) {
    SolidPtr prism = node.has_prism_operands ? node.unite_solids() : make_solid(make_unit_prism(read_profile(node)));
    const bool is_one_shape =
        prism && std::holds_alternative<ShapePtr>(
                     (std::holds_alternative<Affine>(prism->content) ? prism->children.front() : prism)->content);
    prism =
        apply_transform({{{1, 0, 0}, {0, 1, 0}, sweep.translation}, start + sweep.translation / 2.0}, std::move(prism));
    return {3, is_one_shape ? prism : apply_modifier(Modifier::kMerged, prism)};
  }

  PolygonSet polygons = read_profile(node);
  if (polygons.empty()) return {3};
  const double slice_count = count_slices(node.arguments, polygons, sweep);
  const double segment_count = std::max(0.0, get_finite_or(node.arguments.get_number("segments", 0), 0));
  check_element_count((slice_count + 1) * (count_vertices(polygons) + segment_count * polygons.contours.size()),
                      kBytesPerVertex, "vertices");
  sweep.slice_count = static_cast<int>(slice_count);
  for (Contour& contour : polygons.contours) {
    if (segment_count > contour.size()) contour = subdivide_contour(contour, sweep, static_cast<int>(segment_count));
  }
  return {3, apply_transform({.translation = start}, make_solid(extrude_polygons(polygons, sweep)))};
}

Geometry evaluate_rotate_extrude(const NodeContext& node) {
  PolygonSet polygons = read_profile(node);
  if (polygons.empty()) return {3};
  const Box bounds = polygons.compute_bounds();
  const double radius = std::max(-bounds.low.x, bounds.high.x);
  // A profile that was clipped at the axis may cross it by a rounding error.
  const double tolerance = 1e-6 * radius;
  if (bounds.low.x < -tolerance && bounds.high.x > tolerance) {
    return node.skip_node(
        3, std::format("the profile crosses the axis: x runs from {:g} to {:g}", bounds.low.x, bounds.high.x));
  }
  for (Contour& contour : polygons.contours) {
    for (Vec2& point : contour) point.x = std::abs(point.x) <= tolerance ? 0 : point.x;
  }

  double angle = get_finite_or(node.arguments.get_number("angle", 360), 360);
  if (angle > 360 || angle <= -360) angle = 360;
  if (angle == 0) return node.skip_node(3, "the angle is zero");
  // Only the development dialect has `start`, and only it rounds the number of segments up.
  const double start = get_finite_or(node.arguments.get_number("start", angle == 360 ? 180 : 0), 0);
  const double exact_segment_count = node.count_segments(radius) * std::abs(angle) / 360;
  const double rounded =
      node.arguments.contains("start") ? std::ceil(exact_segment_count) : std::floor(exact_segment_count);
  const double segment_count = std::max(rounded, compute_min_segment_count(angle));
  check_element_count((segment_count + 1) * count_vertices(polygons), kBytesPerVertex, "vertices");
  return {3, make_solid(revolve_polygons(polygons, start, angle, static_cast<int>(segment_count)))};
}

}  // namespace kerf::scad
