// A render request, and its result.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "document.h"

namespace kerf::viewer {

/// Everything that determines an image. A drawing uses `page_view`; a model uses the members after it.
struct ViewState {
  std::shared_ptr<Document> document;
  FrameOptions frame;
  PageView page_view;
  Camera camera;
  std::optional<Section> section;
  /// The shapes whose pixels are tinted, in ascending order, or null.
  std::shared_ptr<const std::vector<int>> selected_shape_ids;

  Size get_size() const { return {frame.width, frame.height}; }
  Transform get_page_to_pixels() const { return page_view.to_viewport(get_size()).to_pixels(); }
  /// Returns the pixel coordinates of a model or page `point`, or `std::nullopt` if it is behind the eye.
  std::optional<Point2> project_point(const Point& point) const;
  PixelRay compute_pixel_ray(Point2 pixel) const { return camera.compute_pixel_ray(pixel, frame.width, frame.height); }
  bool operator==(const ViewState&) const = default;
};

struct RenderedFrame {
  ViewState view;
  Size size;  ///< Smaller than `view.get_size()` in a downsampled preview.
  std::vector<Pixel> pixels;
  double duration_ms = 0;
  std::string device_name;
};

// The following functions use the renderer of `view.document`, and throw `Error`.

/// Renders the camera and the section of `view` with `options`.
Frame render_frame(const ViewState& view, const FrameOptions& options);

/// Renders `view` for the window. With a `downsample_factor`, renders a preview: each side is divided by it, and
/// antialiasing is off.
RenderedFrame render_view(const ViewState& view, std::optional<double> downsample_factor);

}  // namespace kerf::viewer
