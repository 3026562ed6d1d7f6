#include "drawing_layout.h"

#include <algorithm>
#include <cmath>
#include <memory>

namespace kerf::cli {
namespace {

/// Returns the page that shows `area` at `size` pixels, rounded up.
Page stretch_area(const Rectangle& area, Point2 size) {
  Page page = Page::of({0, 0, size.x, size.y});
  page.viewport = {{area.left, area.top}, {page.size.width / area.width(), page.size.height / area.height()}};
  return page;
}

/// Returns the size in pixels of `area` before any zoom. resvg rounds it, where kerf would round up after the zoom.
Point2 get_natural_size(const Rectangle& area, const apps::Options& options) {
  if (options.convention != apps::Convention::kResvg) return {area.width(), area.height()};
  return {std::max(std::round(area.width()), 1.0), std::max(std::round(area.height()), 1.0)};
}

Page scale_area(const Rectangle& area, const apps::Options& options) {
  const apps::DrawingLayout& layout = options.layout;
  const auto [width, height, zoom] = options.page;
  const Point2 natural_size = get_natural_size(area, options);
  Point2 size{natural_size.x * zoom * layout.stretch.x, natural_size.y * zoom * layout.stretch.y};
  if (width == 0 && height == 0) {
    return stretch_area(area, get_natural_size({0, 0, size.x, size.y}, options));
  }
  const bool exceeds_size = (width > 0 && size.x > width) || (height > 0 && size.y > height);
  if (!layout.keeps_aspect_ratio && !layout.is_size_a_maximum && width > 0 && height > 0) {
    size = {static_cast<double>(width), static_cast<double>(height)};
  } else if (exceeds_size || !layout.is_size_a_maximum) {
    const FrameOptions fitted_size = Page::of({0, 0, size.x, size.y}, options.page).size;
    size = {static_cast<double>(fitted_size.width), static_cast<double>(fitted_size.height)};
  }
  return stretch_area(area, size);
}

/// Returns the whole pixels of `page` that `content` overlaps.
Page crop_page(Page page, const Rectangle& content) {
  constexpr double kTolerancePixels = 1e-6;
  const Rectangle pixels = content.mapped(page.viewport.to_pixels()).grown(-kTolerancePixels, -kTolerancePixels);
  const Point2 corner{std::floor(pixels.left), std::floor(pixels.top)};
  page.size = Page::of({corner.x, corner.y, std::ceil(pixels.right), std::ceil(pixels.bottom)}).size;
  page.viewport.origin =
      page.viewport.origin + Point2{corner.x / page.viewport.scale.x, corner.y / page.viewport.scale.y};
  return page;
}

}  // namespace

DrawingFrame lay_out_drawing(const Svg& svg, const apps::Options& options) {
  const apps::DrawingLayout& layout = options.layout;
  Rectangle area{0, 0, svg.width, svg.height};
  Rectangle content;
  if (layout.fits_content || layout.crops_page) content = compute_content_bounds(svg.drawing);
  // Only an element that is exported may lie outside the page.
  if (options.svg.element_id.empty() || !layout.fits_content) content = content.intersection(area);
  const bool has_content = content.width() > 0 && content.height() > 0;
  if (layout.fits_content && has_content) area = content;
  Page page = scale_area(area, options);
  if (layout.crops_page && has_content) page = crop_page(page, content);
  if (layout.canvas_width == 0 && layout.offset == Point2{}) return {page, svg.drawing};

  if (layout.canvas_width > 0) page.size = {layout.canvas_width, layout.canvas_height};
  Viewport& viewport = page.viewport;
  viewport.origin = viewport.origin - Point2{layout.offset.x / viewport.scale.x, layout.offset.y / viewport.scale.y};
  return {page, svg.drawing.layered({.clip = Drawing::fill(std::make_shared<const Path>(Path::rectangle(area)), {})})};
}

}  // namespace kerf::cli
