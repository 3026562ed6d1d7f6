#include "contact_sheet.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>
#include <string>

#include "common/dimensions.h"
#include "kerf/measure.h"

namespace kerf::cli {
namespace {

/// Porter-Duff source-over, on premultiplied colors.
Pixel composite_over(Pixel source, Pixel backdrop) {
  const auto blend_channel = [&](std::uint8_t Pixel::* channel) {
    return static_cast<std::uint8_t>(source.*channel + (backdrop.*channel * (255 - source.alpha) + 127) / 255);
  };
  return {blend_channel(&Pixel::red), blend_channel(&Pixel::green), blend_channel(&Pixel::blue),
          blend_channel(&Pixel::alpha)};
}

}  // namespace

ContactSheet::ContactSheet(const apps::Options& options) : options_(options), cell_options_(options.frame) {
  const int view_count = static_cast<int>(options.sheet_views.size());
  int best_short_side = 0;
  for (int column_count = 1; column_count <= view_count; ++column_count) {
    const int width = options.frame.width / column_count;
    const int height = options.frame.height / ((view_count + column_count - 1) / column_count);
    if (std::min(width, height) <= best_short_side) continue;
    best_short_side = std::min(width, height);
    column_count_ = column_count;
    cell_options_.width = width;
    cell_options_.height = height;
  }
  if (best_short_side == 0) {
    throw Error(std::format("an image of {}x{} pixels is too small for a sheet of {} views", options.frame.width,
                            options.frame.height, view_count));
  }

  font_size_ = std::max(best_short_side / 22.0, 11.0);
  const Color& label_color = options.scheme.axes;
  svg_start_tag_ = std::format(
      R"svg(<svg xmlns="http://www.w3.org/2000/svg" color="rgb({},{},{})" font-family="Liberation Sans, sans-serif" font-size="{}">)svg",
      255 * label_color.red, 255 * label_color.green, 255 * label_color.blue, font_size_);
  std::string svg = svg_start_tag_;
  for (int view_index = 0; view_index < view_count || view_index % column_count_ != 0; ++view_index) {
    const auto [x, y] = get_cell_origin(view_index);
    svg += std::format(R"(<text x="{}" y="{}" fill="currentColor">{}</text>)", x + 0.6 * font_size_,
                       y + 1.4 * font_size_, view_index < view_count ? options.sheet_views[view_index] : "");
    svg += std::format(R"(<path d="M{},{}h{}M{},{}v{}" stroke="currentColor" stroke-opacity="0.25"/>)", x, y - 0.5,
                       cell_options_.width, x - 0.5, y, cell_options_.height);
  }
  labels_ = parse_svg(svg + "</svg>", "the sheet's labels");
}

std::pair<int, int> ContactSheet::get_cell_origin(int view_index) const {
  return {view_index % column_count_ * cell_options_.width, view_index / column_count_ * cell_options_.height};
}

void ContactSheet::set_measured_solid(const Solid& solid) {
  measured_bounds_ = compute_exact_bounds(solid);
  pixels_.clear();
}

Camera ContactSheet::make_view_camera(Camera camera, int view_index, double turntable_degrees) const {
  camera.rotation = view_rotation(options_.sheet_views[view_index]);
  camera.rotation[2] += turntable_degrees;
  // Leaves a margin for the dimension lines.
  if (options_.has_dimensions) camera.distance *= 1.25;
  return camera;
}

std::string ContactSheet::format_dimensions(const Camera& view_camera, int view_index) const {
  const auto [left, top] = get_cell_origin(view_index);
  std::string svg;
  for (const auto& [from, to, outward, length] :
       apps::find_box_dimensions(*measured_bounds_, view_camera, cell_options_.width, cell_options_.height)) {
    // In local coordinates, the edge lies on the x axis, and the text is upright or reads from the right.
    const Point2 center = (from + to) * 0.5 + Point2(left, top);
    const int decimal_count = static_cast<int>(std::clamp(3 - std::floor(std::log10(length)), 3.0, 15.0));
    svg += std::format(R"svg(<g transform="matrix({0} {1} {2} {0} {3} {4})">)svg", outward.y, -outward.x, outward.x,
                       center.x, center.y);
    svg += std::format(R"(<path d="M-{0},{1}V{3}M{0},{1}V{3}M-{0},{2}H{0}" stroke="currentColor"/>)",
                       std::hypot(to.x - from.x, to.y - from.y) / 2, 0.2 * font_size_, 0.7 * font_size_, font_size_);
    svg += std::format(R"(<text y="{}" text-anchor="middle" fill="currentColor">{}</text></g>)", 1.8 * font_size_,
                       apps::format_trimmed_number(length, decimal_count));
  }
  return svg;
}

void ContactSheet::render_labels(Renderer& renderer, const Drawing& label_drawing, const FrameOptions& frame) {
  const auto render_layer = [&](const Drawing& drawing, const Color& background) {
    renderer.set_drawing(drawing, background);
    renderer.draw(Viewport{}, frame);
    return renderer.read().color;
  };
  band_ = frame.rows();
  const ImageView<Pixel> labels_on_background = render_layer(label_drawing, options_.scheme.background);
  const ImageView<Pixel> labels = render_layer(label_drawing, {0, 0, 0, 0});
  pixels_.clear();
  pixels_.reserve(static_cast<std::size_t>(frame.width) * band_.height);
  label_pixels_.clear();
  for (int y = 0; y < band_.height; ++y) {
    for (int x = 0; x < frame.width; ++x) {
      if (labels.at(x, y).alpha > 0 && is_inside_view(x, band_.top + y))
        label_pixels_.emplace_back(pixels_.size() + x, labels.at(x, y));
    }
    pixels_.insert(pixels_.end(), labels_on_background.row(y), labels_on_background.row(y) + frame.width);
  }
}

bool ContactSheet::is_inside_view(int x, int y) const {
  return x / cell_options_.width < column_count_ &&
         y / cell_options_.height * column_count_ + x / cell_options_.width < std::ssize(options_.sheet_views);
}

void ContactSheet::render_band(Renderer& renderer, Camera camera, double turntable_degrees, const FrameOptions& frame) {
  if (measured_bounds_) {
    std::string svg = svg_start_tag_;
    for (int view_index = 0; view_index < std::ssize(options_.sheet_views); ++view_index)
      svg += format_dimensions(make_view_camera(camera, view_index, turntable_degrees), view_index);
    const std::vector<Placed> layers{{labels_.drawing}, {parse_svg(svg + "</svg>", "the sheet's dimensions").drawing}};
    render_labels(renderer, Drawing::group(layers), frame);
  } else if (frame.rows().top != band_.top || pixels_.empty()) {
    render_labels(renderer, labels_.drawing, frame);
  }
  for (int view_index = 0; view_index < std::ssize(options_.sheet_views); ++view_index) {
    const auto [cell_left, cell_top] = get_cell_origin(view_index);
    const int top = std::max(band_.top - cell_top, 0);
    const int bottom = std::min(band_.top + band_.height - cell_top, cell_options_.height);
    if (top >= bottom) continue;
    FrameOptions band_options = cell_options_;
    band_options.band = {top, bottom - top};
    renderer.draw(make_view_camera(camera, view_index, turntable_degrees), band_options);
    const ImageView<Pixel> image = renderer.read().color;
    for (int y = top; y < bottom; ++y)
      std::copy_n(image.row(y - top), cell_options_.width,
                  &pixels_[std::ptrdiff_t{cell_top + y - band_.top} * frame.width + cell_left]);
  }
  for (const auto& [index, color] : label_pixels_) pixels_[index] = composite_over(color, pixels_[index]);
}

Frame ContactSheet::read_band() const {
  return {{pixels_.data(), options_.frame.width, band_.height, options_.frame.width}};
}

}  // namespace kerf::cli
