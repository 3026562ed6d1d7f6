// Camera controls for models and drawings. Pixel coordinates start at the image's top left corner, with y down.
#pragma once

#include <optional>

#include "kerf/renderer.h"

namespace kerf::viewer {

/// An image size in pixels. Aligned so that `std::atomic<Size>` needs no libatomic under clang.
struct alignas(8) Size {
  int width = 0;
  int height = 0;

  Point2 get_center() const { return {width / 2.0, height / 2.0}; }
  bool operator==(const Size&) const = default;
};

/// Returns whether the renderer accepts `camera`. A script or `--camera` can set one that it rejects.
bool is_valid_camera(const Camera& camera);

/// Adds `delta_degrees` to the camera's rotation, and wraps each angle to [0, 360).
void orbit_camera(Camera& camera, const Point& delta_degrees);

/// Copies to `camera` each of `$vpt`, `$vpr`, `$vpd` and `$vpf` that differs between two evaluations of a script.
void follow_script_camera(Camera& camera, const std::optional<Camera>& previous, const std::optional<Camera>& current);

// The next three functions do not move the target of an invalid camera.

/// Moves the camera so that points at the target's depth move by `delta_pixels` in the image.
void pan_camera(Camera& camera, Size size, Point2 delta_pixels);
/// Moves the eye and the target forward along the view axis, by the distance of a pan of `delta_pixels`.
void dolly_camera(Camera& camera, Size size, double delta_pixels);
/// Magnifies the plane at the target's depth by `factor`, with `pixel` as the fixed point.
void zoom_camera(Camera& camera, Size size, Point2 pixel, double factor);

/// The 2D camera of a drawing. Unlike a `Viewport`, it preserves its center when the image is resized.
struct PageView {
  Point2 center;     ///< The page coordinates at the center of the image.
  double scale = 1;  ///< Pixels per page unit.

  /// Returns the view that fits `page` in an image of `size`, with a margin.
  static PageView fit_page(const Rectangle& page, Size size);

  /// Snaps the page's origin to the pixel grid, so that pixel-aligned content stays sharp.
  Viewport to_viewport(Size size) const;
  bool operator==(const PageView&) const = default;
};

/// Moves the page by `delta_pixels` in the image.
void pan_page(PageView& view, Point2 delta_pixels);
/// Magnifies the page by `factor`, with `pixel` as the fixed point.
void zoom_page(PageView& view, Size size, Point2 pixel, double factor);

}  // namespace kerf::viewer
