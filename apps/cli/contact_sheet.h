#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/options.h"

namespace kerf::cli {

/// The image of `--sheet`: a grid of labeled views of one model, all at the same scale.
class ContactSheet {
 public:
  /// Chooses the grid that maximizes a cell's shorter side. Throws `Error` if a cell would have no pixels.
  explicit ContactSheet(const apps::Options& options);

  /// Returns the frame options of a single view.
  const FrameOptions& get_cell_options() const { return cell_options_; }
  const std::vector<Warning>& get_warnings() const { return labels_.warnings; }

  /// Makes each view show the overall dimensions of `solid`. Throws `Error`.
  void set_measured_solid(const Solid& solid);

  /// Renders the band `frame.rows()` of the sheet. `renderer` must contain the model. Each view replaces the rotation
  /// of `camera` with its own, plus `turntable_degrees` about z.
  void render_band(Renderer& renderer, Camera camera, double turntable_degrees, const FrameOptions& frame);
  /// Returns the last rendered band, which is valid until the next `render_band`.
  Frame read_band() const;

 private:
  /// Returns the x and y of the cell's top left pixel.
  std::pair<int, int> get_cell_origin(int view_index) const;
  /// Returns whether pixel (x, y) of the sheet belongs to a cell that has a view.
  bool is_inside_view(int x, int y) const;
  Camera make_view_camera(Camera camera, int view_index, double turntable_degrees) const;
  /// Returns the SVG elements of the dimension lines of one view.
  std::string format_dimensions(const Camera& view_camera, int view_index) const;
  /// Renders the background, labels and grid lines of a band.
  void render_labels(Renderer& renderer, const Drawing& label_drawing, const FrameOptions& frame);

  const apps::Options& options_;
  FrameOptions cell_options_;
  int column_count_ = 1;
  double font_size_ = 0;
  std::string svg_start_tag_;
  Svg labels_;
  std::optional<Bounds> measured_bounds_;
  Band band_;
  std::vector<Pixel> pixels_;
  /// The label pixels to composite over the views: an index into `pixels_`, and a color.
  std::vector<std::pair<std::size_t, Pixel>> label_pixels_;
};

}  // namespace kerf::cli
