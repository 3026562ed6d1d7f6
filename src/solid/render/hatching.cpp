#include "solid/render/hatching.h"

#include <algorithm>
#include <cmath>

namespace kerf {

Drawing make_hatching(const ImageView<float>& depth, const CameraRays& rays, const Plane& section, Edges edges) {
  // Bounds the relative rounding error of a single-precision depth.
  constexpr double kDepthTolerance = 1e-5;
  const int spacing_pixels = std::max(std::min(rays.width, rays.get_full_height()) / 64, 6);
  const auto get_pixel_center = [&](int x, int y) { return Vec2(x + 0.5, y + rays.row_count_above + 0.5); };
  const auto is_cap = [&](int x, int y) {
    const double hit_depth = depth.at(x, y);
    const Vec2 offset = (get_pixel_center(x, y) - rays.get_principal_point()) * rays.get_pixel_extent() *
                        (rays.is_perspective ? hit_depth : 1);
    const Vec3 point = rays.eye + rays.right * offset.x + rays.down * offset.y + rays.forward * hit_depth;
    return std::isfinite(hit_depth) && std::abs(section.get_signed_distance(point)) <
                                           kDepthTolerance * std::max(std::abs(hit_depth), rays.focus_distance);
  };

  // Each line runs through the centers of the pixels that have one value of x + y in the full image.
  Path path;
  for (int sum = -(rays.row_count_above % spacing_pixels); sum < rays.width + rays.height; sum += spacing_pixels) {
    const int end_x = std::min(sum + 1, rays.width);
    for (int x = std::max(sum - rays.height + 1, 0); x < end_x; ++x) {
      const int first_x = x;
      while (x < end_x && is_cap(x, sum - x)) ++x;
      // A single pixel is usually another face that crosses the plane.
      if (x - first_x < 2) continue;
      const Vec2 from = get_pixel_center(first_x, sum - first_x);
      const Vec2 to = get_pixel_center(x - 1, sum - x + 1);
      path.move_to({from.x, from.y}).line_to({to.x, to.y});
    }
  }
  return Drawing::stroke(std::make_shared<const Path>(std::move(path)), {Color{0, 0, 0, 0.6F}},
                         {.width = std::max(spacing_pixels / 12.0, 1.0)}, edges);
}

}  // namespace kerf
