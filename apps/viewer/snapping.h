// Finds what lies under the pointer: first in a frame's depth image, and then among the exact features.
#pragma once

#include <optional>

#include "measurement.h"
#include "view_state.h"

namespace kerf::viewer {

/// The depths and shape ids of one view of a model, and a pointer position in it.
class PickQuery {
 public:
  /// Renders `view`, so it must run on the render thread. Throws `Error`.
  PickQuery(ViewState view, Point2 pointer, double snap_radius_pixels);

  const ViewState& get_view() const { return view_; }
  /// Returns the rendered point that is nearest to the pointer in the image. Returns `std::nullopt` unless that is
  /// within the snap radius, or the pointer is in a hole.
  std::optional<Point> find_focus() const;
  /// Returns the shape under the pointer, or else the nearest one within the snap radius.
  std::optional<int> find_shape_id() const;
  /// Returns the rendered point under the pointer.
  std::optional<Pick> pick_rendered_point() const;
  /// Returns the visible vertex, circle center or edge near the pointer, in that order of preference, or else the face
  /// under it. An edge of a circle gives that circle.
  std::optional<Pick> snap_to_features(const Features& features) const;

 private:
  struct PixelIndex {
    int x;
    int y;
  };
  class NearestCandidate;

  std::optional<PixelIndex> find_nearest_hit(double max_distance_pixels) const;
  bool is_pointer_enclosed() const;
  Point get_hit_point(PixelIndex pixel) const;
  double compute_depth(const Point& point) const;
  /// Returns the model-space size of a pixel at `depth`.
  double compute_pixel_size(double depth) const;
  bool is_visible(const Point& point, Point2 projected_point) const;
  Pick make_pick(Pick::Kind kind, const Point& point) const;
  Pick make_circle_pick(const Features& features, int circle_index) const;

  ViewState view_;
  CameraBasis basis_;
  PixelIndex pixel_;
  Point2 pointer_;  ///< The center of `pixel_`.
  double snap_radius_pixels_;
  Frame frame_;
};

/// Returns the point of a drawing's page at the center of the pixel that contains `pointer`.
std::optional<Pick> pick_page_point(const ViewState& view, Point2 pointer);

}  // namespace kerf::viewer
