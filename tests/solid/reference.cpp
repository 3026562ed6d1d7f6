#include "solid/reference.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <glm/trigonometric.hpp>

#include "solid/ray_caster.h"

namespace kerf::testing {

::testing::AssertionResult matches_ray_caster(Renderer& renderer, const SolidPtr& solid, const Camera& camera,
                                              int width, int height, int pixel_stride, int& hit_count,
                                              double min_thickness) {
  constexpr Color kGray = Color::from_rgb(0xC8C8C8);
  constexpr double kTolerance = 6e-4;
  renderer.set_solid(Solid(solid), {Color{0, 0, 0}, kGray, kGray});
  renderer.draw(camera, {.width = width, .height = height, .samples = 1, .depth = true});
  const Frame frame = renderer.read();
  const RayCaster caster(solid, camera, width, height);

  for (int pixel_index = 0; pixel_index < width * height; pixel_index += pixel_stride) {
    const int x = pixel_index % width;
    const int y = pixel_index / width;
    const double depth = frame.depth.at(x, y);
    const int shade = frame.color.at(x, y).red;
    const auto matches_reference = [&](double dx, double dy, double relative_tolerance) {
      const std::optional<RayHit> expected = caster.cast_ray(x + 0.5 + dx, y + 0.5 + dy);
      if (!expected) return std::isinf(depth) && shade == 0;
      const double slope = 1 / std::max(expected->cosine, 0.01);
      return std::abs(depth - expected->depth) <
                 relative_tolerance * slope * (camera.distance + std::abs(expected->depth)) &&
             std::abs(shade - 200 * compute_brightness(expected->normal)) < 1;
    };
    bool is_match = matches_reference(2e-4, 3e-4, 1e-5);
    hit_count += std::isfinite(depth) ? 1 : 0;
    if (is_match) continue;

    const std::vector<RayHit> crossings = caster.find_visible_crossings(x + 0.5, y + 0.5);
    const auto is_thin = [&](const RayHit& a, const RayHit& b) {
      return (b.depth - a.depth) * a.cosine < min_thickness;
    };
    if (crossings.size() > 1 && is_thin(crossings[0], crossings[1])) continue;

    // Within the tolerance of an edge, either side is correct, so search a golden-angle spiral around the center.
    const double nearest_depth =
        std::min(camera.distance / 2, caster.cast_ray(x + 0.5, y + 0.5).value_or(RayHit{depth}).depth);
    const double pixels_per_unit = height / 2.0 / std::tan(glm::radians(camera.field_of_view / 2)) /
                                   (camera.projection == Projection::kPerspective ? nearest_depth : camera.distance);
    const double search_radius_pixels = std::clamp(kTolerance * pixels_per_unit, 0.02, 0.5);
    for (int attempt = 0; attempt < 200 && !is_match; ++attempt) {
      const double radius = search_radius_pixels * (attempt + 1) / 200;
      is_match = matches_reference(radius * std::cos(2.4 * attempt), radius * std::sin(2.4 * attempt), 3e-4);
    }
    if (is_match) continue;
    const RayHit expected = caster.cast_ray(x + 0.501, y + 0.502).value_or(RayHit{INFINITY});
    return ::testing::AssertionFailure() << "pixel " << x << ", " << y << " has depth " << depth << " and shade "
                                         << shade << ", expected " << expected.depth << " and "
                                         << 200 * compute_brightness(expected.normal);
  }
  return ::testing::AssertionSuccess();
}

}  // namespace kerf::testing
