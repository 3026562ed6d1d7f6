#include "navigation.h"

#include <algorithm>
#include <cmath>

#include "kerf/error.h"

namespace kerf::viewer {
namespace {

constexpr double kMinCameraDistance = 1e-9;
constexpr double kMaxCameraDistance = 1e12;
constexpr double kMaxPageScale = 1e6;
/// The fraction of the image's width or height that a fitted page spans.
constexpr double kPageFitFraction = 0.96;

/// Returns the point at the target's depth that is `offset_pixels` from the center of the image.
Point unproject_offset(const Camera& camera, Size size, Point2 offset_pixels) {
  return camera.compute_pixel_ray(size.get_center() + offset_pixels, size.width, size.height)
      .get_point(camera.distance);
}

}  // namespace

bool is_valid_camera(const Camera& camera) {
  try {
    camera.compute_basis();
    return true;
  } catch (const Error&) {
    return false;
  }
}

void orbit_camera(Camera& camera, const Point& delta_degrees) {
  for (int axis = 0; axis < 3; ++axis) {
    const double angle_degrees = camera.rotation[axis] + delta_degrees[axis];
    camera.rotation[axis] = angle_degrees - 360 * std::floor(angle_degrees / 360);
  }
}

void follow_script_camera(Camera& camera, const std::optional<Camera>& previous, const std::optional<Camera>& current) {
  if (!previous || !current) return;
  if (current->target != previous->target) camera.target = current->target;
  if (current->rotation != previous->rotation) camera.rotation = current->rotation;
  if (current->distance != previous->distance) camera.distance = current->distance;
  if (current->field_of_view != previous->field_of_view) camera.field_of_view = current->field_of_view;
}

void pan_camera(Camera& camera, Size size, Point2 delta_pixels) {
  if (is_valid_camera(camera)) camera.target = unproject_offset(camera, size, delta_pixels * -1);
}

void dolly_camera(Camera& camera, Size size, double delta_pixels) {
  if (!is_valid_camera(camera)) return;
  const CameraBasis basis = camera.compute_basis();
  const Point panned_target = unproject_offset(camera, size, {0, delta_pixels});
  double distance = 0;
  for (int axis = 0; axis < 3; ++axis) distance += (panned_target[axis] - camera.target[axis]) * basis.down[axis];
  for (int axis = 0; axis < 3; ++axis) camera.target[axis] += basis.forward[axis] * distance;
}

void zoom_camera(Camera& camera, Size size, Point2 pixel, double factor) {
  pan_camera(camera, size, size.get_center() - pixel);
  camera.distance = std::clamp(camera.distance / factor, kMinCameraDistance, kMaxCameraDistance);
  pan_camera(camera, size, pixel - size.get_center());
}

PageView PageView::fit_page(const Rectangle& page, Size size) {
  return {{(page.left + page.right) / 2, (page.top + page.bottom) / 2},
          kPageFitFraction * std::min(size.width / page.width(), size.height / page.height())};
}

Viewport PageView::to_viewport(Size size) const {
  const Point2 origin_pixels = center * scale - size.get_center();
  return {{std::round(origin_pixels.x) / scale, std::round(origin_pixels.y) / scale}, {scale, scale}};
}

void pan_page(PageView& view, Point2 delta_pixels) {
  view.center = view.center - delta_pixels * (1 / view.scale);
}

void zoom_page(PageView& view, Size size, Point2 pixel, double factor) {
  pan_page(view, size.get_center() - pixel);
  view.scale = std::clamp(view.scale * factor, 1 / kMaxPageScale, kMaxPageScale);
  pan_page(view, pixel - size.get_center());
}

}  // namespace kerf::viewer
