#include "polygon/polygon_set.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "math/angles.h"
#include "polygon/clipping.h"

namespace kerf {
namespace {

/// Returns whether `contour` is strictly convex and counter-clockwise, with a turning number of 1.
bool is_convex_contour(const Contour& contour) {
  const std::size_t n = contour.size();
  int reversal_count = 0;
  const auto is_rightward = [](const Vec2& v) { return v.x > 0 || (v.x == 0 && v.y > 0); };
  for (std::size_t i = 0; i < n; ++i) {
    const Vec2 incoming = contour[i] - contour[(i + n - 1) % n];
    const Vec2 outgoing = contour[(i + 1) % n] - contour[i];
    if (cross(incoming, outgoing) <= 0) return false;
    reversal_count += is_rightward(incoming) != is_rightward(outgoing) ? 1 : 0;
  }
  return reversal_count == 2;
}

}  // namespace

Box PolygonSet::compute_bounds() const {
  Box box;
  for (const Contour& contour : contours) box.add(compute_contour_bounds(contour));
  return box;
}

bool PolygonSet::is_convex() const {
  return contours.size() == 1 && is_convex_contour(contours.front());
}

void PolygonSet::add(PolygonSet other) {
  if (other.empty()) return;
  is_simple = empty() && other.is_simple;
  std::ranges::move(other.contours, std::back_inserter(contours));
}

RingList to_ring_list(const PolygonSet& polygons) {
  RingList list;
  for (const Contour& contour : polygons.contours) {
    list.points.insert(list.points.end(), contour.begin(), contour.end());
    list.ring_ends.push_back(list.points.size());
  }
  return list;
}

Box compute_contour_bounds(const Contour& contour) {
  Box box;
  for (const Vec2& point : contour) box.add(Vec3(point, 0));
  return box;
}

double compute_signed_area(const Contour& contour) {
  double sum = 0;
  for (std::size_t i = 2; i < contour.size(); ++i) sum += cross(contour[i - 1] - contour[0], contour[i] - contour[0]);
  return sum / 2;
}

Contour make_regular_polygon(int side_count, double radius) {
  Contour contour(side_count);
  for (int k = 0; k < side_count; ++k) contour[k] = radius * compute_cos_sin(360.0 * k / side_count);
  return contour;
}

PolygonSet fill_contours(std::vector<Contour> contours, FillRule rule) {
  if (contours.size() == 1) {
    if (compute_signed_area(contours.front()) < 0) std::ranges::reverse(contours.front());
    if (is_convex_contour(contours.front())) return {std::move(contours)};
  }
  return clip_contours(contours, rule);
}

PolygonSet apply_transform(const Affine& transform, PolygonSet polygons) {
  const bool is_mirroring = cross(Vec2(transform.linear[0]), Vec2(transform.linear[1])) < 0;
  for (Contour& contour : polygons.contours) {
    for (Vec2& point : contour) point = transform(Vec3(point, 0));
    if (is_mirroring) std::ranges::reverse(contour);
  }
  return polygons;
}

PolygonSet remove_holes(PolygonSet polygons) {
  polygons = simplify_polygons(std::move(polygons));
  polygons.is_simple =
      std::erase_if(polygons.contours, [](const Contour& contour) { return compute_signed_area(contour) < 0; }) == 0;
  return simplify_polygons(std::move(polygons));
}

PolygonSet compute_convex_hull(std::vector<Vec2> points) {
  std::ranges::sort(points, [](const Vec2& a, const Vec2& b) { return is_lexicographically_less(a, b); });
  Contour hull;
  for (int chain = 0; chain < 2 && !points.empty(); ++chain) {
    const std::size_t chain_start = hull.size();
    for (const Vec2& point : points) {
      while (hull.size() >= chain_start + 2 && cross(hull.back() - hull[hull.size() - 2], point - hull.back()) <= 0) {
        hull.pop_back();
      }
      hull.push_back(point);
    }
    hull.pop_back();
    std::ranges::reverse(points);
  }
  return hull.size() < 3 ? PolygonSet{} : PolygonSet{{std::move(hull)}};
}

}  // namespace kerf
