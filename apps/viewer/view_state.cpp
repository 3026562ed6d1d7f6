#include "view_state.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>

namespace kerf::viewer {
namespace {

/// Blends 25% of the selection color into a premultiplied `pixel`.
Pixel tint_pixel(Pixel pixel) {
  const auto blend_channel = [&](int value, int tint) {
    return static_cast<std::uint8_t>((3 * value + tint * pixel.alpha / 255) / 4);
  };
  return {blend_channel(pixel.red, 64), blend_channel(pixel.green, 160), blend_channel(pixel.blue, 255), pixel.alpha};
}

}  // namespace

std::optional<Point2> ViewState::project_point(const Point& point) const {
  if (document->get_page()) return get_page_to_pixels()({point[0], point[1]});
  return camera.project_point(point, frame.width, frame.height);
}

Frame render_frame(const ViewState& view, const FrameOptions& options) {
  Renderer& renderer = view.document->prepare_renderer(view.section);
  if (view.document->get_page()) {
    renderer.draw(view.page_view.to_viewport(view.get_size()), options);
  } else {
    renderer.draw(view.camera, options);
  }
  return renderer.read();
}

RenderedFrame render_view(const ViewState& view, std::optional<double> downsample_factor) {
  // The frame time excludes the encoding of a new section.
  const Renderer& renderer = view.document->prepare_renderer(view.section);
  const auto start_time = std::chrono::steady_clock::now();
  FrameOptions options = view.frame;
  options.ids = view.selected_shape_ids != nullptr;
  if (downsample_factor) {
    options.samples = 1;
    options.width = static_cast<int>(std::ceil(options.width / *downsample_factor));
    options.height = static_cast<int>(std::ceil(options.height / *downsample_factor));
  }
  const Frame frame = render_frame(view, options);
  RenderedFrame result{view, {options.width, options.height}};
  result.pixels.reserve(static_cast<std::size_t>(options.width) * options.height);
  for (int y = 0; y < options.height; ++y) {
    const auto row = result.pixels.insert(result.pixels.end(), frame.color.row(y), frame.color.row(y) + options.width);
    for (int x = 0; options.ids && x < options.width; ++x) {
      if (std::ranges::binary_search(*view.selected_shape_ids, frame.ids.at(x, y))) row[x] = tint_pixel(row[x]);
    }
  }
  result.duration_ms = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start_time).count();
  result.device_name = renderer.device_name();
  return result;
}

}  // namespace kerf::viewer
