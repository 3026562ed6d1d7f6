#pragma once

#include "kerf/camera.h"
#include "math/points.h"

namespace kerf {

/// The primary rays of an image or of a band of it, in model coordinates.
struct CameraRays {
  Vec3 eye, right, down, forward;
  double pixel_size;      ///< A pixel's height in model units; at unit distance in perspective.
  double focus_distance;  ///< The distance from the eye to the camera's target.
  bool is_perspective;
  int width, height;
  int row_count_above = 0, row_count_below = 0;  ///< The rows of the full image above and below this band.
  Vec2 shift{0};                                 ///< See `Camera::shift`.
  double pixel_aspect = 1;                       ///< A pixel's width divided by its height.

  int get_full_height() const { return row_count_above + height + row_count_below; }
  /// Returns a pixel's width and height, in the units of `pixel_size`.
  Vec2 get_pixel_extent() const { return {pixel_size * pixel_aspect, pixel_size}; }
  /// Returns the pixel coordinates of the view axis in the full image.
  Vec2 get_principal_point() const { return (shift + 0.5) * Vec2(width, get_full_height()); }
  /// Returns the rays of rows [`top`, `bottom`).
  CameraRays crop_rows(int top, int bottom) const;

  /// Throws `Error` if a field of `camera` is not finite or is out of range.
  static CameraRays from_camera(const Camera& camera, int width, int height);
};

}  // namespace kerf
