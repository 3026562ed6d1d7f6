#include "solid/render/camera_rays.h"

#include <cmath>
#include <format>

#include "kerf/error.h"
#include "solid/render/format_point.h"

namespace kerf {
namespace {

// Beyond these limits, single-precision screen coordinates no longer resolve a fraction of a pixel.
constexpr double kMaxShift = 16;
constexpr double kMaxPixelAspect = 64;

}  // namespace

CameraRays CameraRays::from_camera(const Camera& camera, int width, int height) {
  if (!std::isfinite(glm::length(to_vec3(camera.target)) + glm::length(to_vec3(camera.rotation)) + camera.distance)) {
    throw Error(std::format("camera target, rotation and distance must be finite, got {}, {} and {:g}",
                            format_point(camera.target), format_point(camera.rotation), camera.distance));
  }
  if (!(camera.field_of_view > 0 && camera.field_of_view < 180)) {
    throw Error(std::format("camera field_of_view must be in (0, 180) degrees, got {:g}", camera.field_of_view));
  }
  const bool is_perspective = camera.projection == Projection::kPerspective;
  if (camera.distance < 0 || (camera.distance == 0 && !is_perspective)) {
    throw Error(std::format("camera distance must be positive (or 0 in perspective), got {:g}", camera.distance));
  }
  if (!(std::abs(camera.shift.x) <= kMaxShift && std::abs(camera.shift.y) <= kMaxShift)) {
    throw Error(std::format("camera shift must be in [-{0:g}, {0:g}] image sizes, got ({1:g}, {2:g})", kMaxShift,
                            camera.shift.x, camera.shift.y));
  }
  if (!(camera.pixel_aspect >= 1 / kMaxPixelAspect && camera.pixel_aspect <= kMaxPixelAspect)) {
    throw Error(std::format("camera pixel_aspect must be in [1/{0:g}, {0:g}], got {1:g}", kMaxPixelAspect,
                            camera.pixel_aspect));
  }
  const glm::dmat3 rotation = make_rotation_matrix(camera.rotation);
  const Vec3 forward = -rotation[2];
  const Vec2 half_angle = compute_cos_sin(camera.field_of_view / 2);
  return {.eye = to_vec3(camera.target) - forward * camera.distance,
          .right = rotation[0],
          .down = -rotation[1],
          .forward = forward,
          .pixel_size = 2 * half_angle.y / half_angle.x / height * (is_perspective ? 1 : camera.distance),
          .focus_distance = camera.distance,
          .is_perspective = is_perspective,
          .width = width,
          .height = height,
          .shift = {camera.shift.x, camera.shift.y},
          .pixel_aspect = camera.pixel_aspect};
}

CameraRays CameraRays::crop_rows(int top, int bottom) const {
  CameraRays band = *this;
  band.row_count_above += top;
  band.row_count_below += height - bottom;
  band.height = bottom - top;
  return band;
}

}  // namespace kerf
