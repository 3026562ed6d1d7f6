#include "polygon/huge_contours.h"

#include <algorithm>

namespace kerf {
namespace {

/// One step of the Sutherland-Hodgman algorithm: keeps the side where `sign * (point[axis] - limit)` is at most 0.
Contour crop_to_half_plane(const Contour& contour, int axis, double limit, double sign) {
  Contour cropped;
  for (std::size_t i = 0; i < contour.size(); ++i) {
    const Vec2& from = contour[i];
    const Vec2& to = contour[(i + 1) % contour.size()];
    const bool is_kept = sign * (from[axis] - limit) <= 0;
    if (is_kept) cropped.push_back(from);
    if (is_kept == (sign * (to[axis] - limit) <= 0)) continue;
    // Starting from the kept end gives the same point for both directions of an edge.
    const Vec2& inner = is_kept ? from : to;
    const Vec2 direction = (is_kept ? to : from) - inner;
    cropped.emplace_back(inner + direction * ((limit - inner[axis]) / direction[axis]))[axis] = limit;
  }
  return cropped;
}

}  // namespace

std::vector<Contour> crop_contours(std::span<const Contour> contours, const Box& box) {
  std::vector<Contour> cropped(contours.begin(), contours.end());
  for (Contour& contour : cropped) {
    for (int axis = 0; axis < 2; ++axis)
      contour = crop_to_half_plane(crop_to_half_plane(contour, axis, box.low[axis], -1), axis, box.high[axis], 1);
  }
  return cropped;
}

bool may_cross_box(std::span<const Contour> contours, const Box& box) {
  const Vec2 center(box.get_center());
  const double radius = glm::length(Vec2(box.size())) / 2;
  for (const Contour& contour : contours) {
    for (std::size_t i = 0; i < contour.size(); ++i) {
      const Vec2 start = contour[i] - center;
      const Vec2 direction = contour[(i + 1) % contour.size()] - contour[i];
      const double fraction = -glm::dot(start, direction) / std::max(glm::dot(direction, direction), 1e-300);
      if (glm::length(start + std::clamp(fraction, 0.0, 1.0) * direction) <= radius) return true;
    }
  }
  return false;
}

int compute_winding_number(std::span<const Contour> contours, const Vec2& point) {
  int winding = 0;
  for (const Contour& contour : contours) {
    for (std::size_t i = 0; i < contour.size(); ++i)
      winding += count_ray_crossing(contour[i] - point, contour[(i + 1) % contour.size()] - point);
  }
  return winding;
}

}  // namespace kerf
