#include "polygon/clipping.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <iterator>
#include <optional>
#include <utility>

#include "kerf/error.h"
#include "polygon/huge_contours.h"
#include "polygon/rings.h"
#include "polygon/snap_rounding.h"
#include "polygon/winding_sweep.h"

namespace kerf {
namespace {

/// In grid steps: the size of the slivers and near-collinear vertices that rounding to the grid creates.
constexpr double kRoundingTolerance = 16;
/// Coordinates this many times as large as those that matter do not choose the grid, where that can be avoided.
constexpr double kHugeRatio = 1e4;

double compute_max_magnitude(std::span<const Contour> contours) {
  double max_magnitude = 0;
  for (const Contour& contour : contours) {
    for (const Vec2& point : contour) {
      if (!is_finite({point, 0})) {
        throw Error(std::format(
            "a vertex of a 2D shape is too large: coordinates must be below 1e100 in magnitude, got ({}, {})", point.x,
            point.y));
      }
      max_magnitude = std::max({max_magnitude, std::abs(point.x), std::abs(point.y)});
    }
  }
  return max_magnitude;
}

void add_contour_edges(std::vector<GridEdge>& edges, std::span<const Contour> contours, double scale,
                       const WindingNumbers& winding_delta) {
  for (const Contour& contour : contours) {
    if (contour.empty()) continue;
    Vec2 previous = glm::round(contour.back() * scale);
    for (const Vec2& point : contour) {
      const Vec2 current = glm::round(point * scale);
      add_edge(edges, std::exchange(previous, current), current, winding_delta);
    }
  }
}

/// Erases each vertex whose triangle with its two neighbors is thinner than `tolerance`, then the contours that have
/// fewer than 3 vertices.
void erase_collinear_vertices(std::vector<Contour>& contours, double tolerance) {
  const auto is_collinear = [&](const Vec2& a, const Vec2& b, const Vec2& c) {
    const double max_squared_length =
        std::max({glm::dot(b - a, b - a), glm::dot(c - b, c - b), glm::dot(a - c, a - c)});
    return orient2d(a, b, c) * orient2d(a, b, c) <= tolerance * tolerance * max_squared_length;
  };
  for (Contour& ring : contours) {
    std::size_t end = 0;
    for (const Vec2 vertex : ring) {
      while (end >= 2 && is_collinear(ring[end - 2], ring[end - 1], vertex)) --end;
      ring[end++] = vertex;
    }
    std::size_t first = 0;
    while (end - first >= 3) {
      if (is_collinear(ring[end - 2], ring[end - 1], ring[first])) {
        --end;
      } else if (is_collinear(ring[end - 1], ring[first], ring[first + 1])) {
        ++first;
      } else {
        break;
      }
    }
    ring.resize(end);
    ring.erase(ring.begin(), ring.begin() + first);
  }
  std::erase_if(contours, [](const Contour& ring) { return ring.size() < 3; });
}

/// Returns the area whose winding numbers satisfy `is_inside`. Snap rounding runs only if the first sweep finds an
/// intersection.
PolygonSet extract_on_grid(const InsidePredicate& is_inside, std::span<const Contour> subject,
                           std::span<const Contour> clip) {
  const double scale =
      std::ldexp(1.0, 39 - std::ilogb(std::max({compute_max_magnitude(subject), compute_max_magnitude(clip), 1e-100})));
  std::vector<GridEdge> edges;
  add_contour_edges(edges, subject, scale, {1, 0});
  add_contour_edges(edges, clip, scale, {0, 1});
  sort_and_merge_edges(edges);

  std::optional<std::vector<Contour>> contours = extract_contours(edges, is_inside);
  if (!contours) {
    snap_round_edges(edges);
    contours = extract_contours(edges, is_inside);
  }
  if (!contours) throw Error("internal error: contours still intersect after snap rounding");
  erase_collinear_vertices(*contours, kRoundingTolerance);
  for (Contour& contour : *contours) {
    for (Vec2& point : contour) point /= scale;
  }
  return {std::move(*contours)};
}

/// Returns the bounds of `contours` with a margin.
Box compute_padded_bounds(std::span<const Contour> contours) {
  Box bounds;
  for (const Contour& contour : contours) bounds.add(compute_contour_bounds(contour));
  return bounds.empty() ? bounds : bounds.expand_by(Vec3(glm::length(bounds.size()) / 8));
}

/// As `extract_on_grid`. Contours near the origin get a grid of their own if no larger contour comes near them, as in
/// the complement of a shape within a huge square.
PolygonSet extract_polygons(const InsidePredicate& is_inside, std::span<const Contour> subject,
                            std::span<const Contour> clip = {}) {
  const double max_small_magnitude = std::max(compute_max_magnitude(subject), compute_max_magnitude(clip)) / kHugeRatio;
  const auto is_small = [&](const Contour& contour) {
    const auto is_near_origin = [&](const Vec2& point) {
      return std::abs(point.x) + std::abs(point.y) < max_small_magnitude;
    };
    return !contour.empty() && std::ranges::all_of(contour, is_near_origin);
  };
  if (std::ranges::none_of(subject, is_small) && std::ranges::none_of(clip, is_small))
    return extract_on_grid(is_inside, subject, clip);
  std::array<std::vector<Contour>, 2> small, huge;
  std::ranges::partition_copy(subject, std::back_inserter(small[0]), std::back_inserter(huge[0]), is_small);
  std::ranges::partition_copy(clip, std::back_inserter(small[1]), std::back_inserter(huge[1]), is_small);
  Box bounds = compute_padded_bounds(small[0]);
  bounds.add(compute_padded_bounds(small[1]));
  if (may_cross_box(huge[0], bounds) || may_cross_box(huge[1], bounds))
    return extract_on_grid(is_inside, subject, clip);

  const Vec2 center(bounds.get_center());
  const WindingNumbers background(compute_winding_number(huge[0], center), compute_winding_number(huge[1], center));
  const bool is_background_inside = is_inside(background);
  const auto differs_from_background = [&](const WindingNumbers& windings) {
    return is_inside(background + windings) != is_background_inside;
  };
  PolygonSet result = extract_on_grid(is_inside, huge[0], huge[1]);
  for (Contour& contour : extract_on_grid(differs_from_background, small[0], small[1]).contours) {
    if (is_background_inside) std::ranges::reverse(contour);
    result.contours.push_back(std::move(contour));
  }
  return result;
}

}  // namespace

PolygonSet clip_contours(Boolean operation, std::span<const Contour> subject, std::span<const Contour> clip) {
  const auto is_inside = [=](const WindingNumbers& windings) {
    if (operation == Boolean::kUnion) return windings[0] > 0 || windings[1] > 0;
    return windings[0] > 0 && (windings[1] > 0) == (operation == Boolean::kIntersection);
  };
  // The result of an intersection or a difference lies within `subject`, so the rest of `clip` does not matter.
  const double subject_magnitude = compute_max_magnitude(subject);
  const double clip_magnitude = compute_max_magnitude(clip);
  if (operation == Boolean::kIntersection && subject_magnitude > kHugeRatio * clip_magnitude)
    return clip_contours(operation, clip, subject);
  if (operation != Boolean::kUnion && clip_magnitude > kHugeRatio * subject_magnitude) {
    const Box bounds = compute_padded_bounds(subject);
    return bounds.empty() ? PolygonSet() : extract_polygons(is_inside, subject, crop_contours(clip, bounds));
  }
  return extract_polygons(is_inside, subject, clip);
}

PolygonSet clip_contours(std::span<const Contour> contours, FillRule rule) {
  const auto is_inside = [=](const WindingNumbers& windings) {
    return rule == FillRule::kEvenOdd ? windings[0] % 2 != 0 : windings[0] != 0;
  };
  return extract_polygons(is_inside, contours);
}

PolygonSet remove_collinear_vertices(PolygonSet polygons, double tolerance) {
  erase_collinear_vertices(polygons.contours, tolerance);
  return clip_contours(Boolean::kUnion, polygons.contours);
}

}  // namespace kerf
