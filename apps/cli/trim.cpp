// Rectangles here are in the image plane at unit distance, relative to the view axis. An orthographic camera's are
// scaled by its distance, which does not change.
#include "trim.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kerf::cli {
namespace {

/// The margin, as a fraction of the image's shorter side.
constexpr double kMarginFraction = 0.04;
/// The side of the images in which the silhouette is measured.
constexpr int kProbeSize = 512;
/// The angles of a longer turntable are sampled. The margin covers the error.
constexpr int kMaxAngleCount = 72;
/// Less than the limit of `Camera::shift`.
constexpr double kMaxShift = 15;

/// Returns `camera`, zoomed and shifted so that `area` fits an image whose width / height is `aspect`.
Camera fit_area(Camera camera, const Rectangle& area, double aspect) {
  const double margin = kMarginFraction * std::min(aspect, 1.0);
  const Point2 center{(area.left + area.right) / 2, (area.top + area.bottom) / 2};
  const double height = std::max({area.width() / (aspect - 2 * margin), area.height() / (1 - 2 * margin),
                                  std::abs(center.x) / aspect / kMaxShift, std::abs(center.y) / kMaxShift});
  camera.field_of_view = std::atan(height / 2) * 360 / std::numbers::pi;
  camera.shift = {-center.x / (height * aspect), -center.y / height};
  return camera;
}

/// Returns the bounds of all that `camera` shows over a transparent background, in all frames of the turntable.
Rectangle measure_silhouette(Renderer& renderer, const Camera& camera, int turntable_frame_count) {
  const int angle_count = std::clamp(turntable_frame_count, 1, kMaxAngleCount);
  Rectangle pixel_bounds;
  for (int angle_index = 0; angle_index < angle_count; ++angle_index) {
    Camera rotated_camera = camera;
    rotated_camera.rotation[2] += 360.0 * angle_index / angle_count;
    renderer.draw(rotated_camera, {.width = kProbeSize, .height = kProbeSize});
    const ImageView<Pixel> image = renderer.read().color;
    for (int y = 0; y < image.height; ++y) {
      for (int x = 0; x < image.width; ++x) {
        if (image.at(x, y).alpha > 0) pixel_bounds.add(Rectangle::at(x, y, 1, 1));
      }
    }
  }
  const double side = 2 * std::tan(camera.field_of_view * std::numbers::pi / 360);
  return pixel_bounds.mapped(Transform::scaling(side, side) *
                             Transform::translation(-0.5 - camera.shift.x, -0.5 - camera.shift.y) *
                             Transform::scaling(1.0 / kProbeSize, 1.0 / kProbeSize));
}

}  // namespace

Camera compute_trimmed_camera(const apps::Options& options, const Solid& solid, const Camera& camera,
                              Renderer& renderer) {
  ColorScheme scheme = options.scheme;
  scheme.set_background({0, 0, 0, 0});
  renderer.set_solid(solid, scheme);
  const double aspect = static_cast<double>(options.frame.width) / options.frame.height;
  const Camera fitted_camera = renderer.fitted(camera);
  const Rectangle coarse_area = measure_silhouette(renderer, fitted_camera, options.turntable_frame_count);
  if (coarse_area.empty()) return renderer.fitted(camera, aspect);
  // A long model that is seen from its end covers few pixels of the first image, so it is measured again.
  const Rectangle area =
      measure_silhouette(renderer, fit_area(fitted_camera, coarse_area, 1), options.turntable_frame_count);
  return fit_area(fitted_camera, area.empty() ? coarse_area : area, aspect);
}

}  // namespace kerf::cli
