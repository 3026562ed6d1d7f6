#include "kerf/page.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace kerf {
namespace {

double compute_page_scale(const PageOptions& page, const Rectangle& area) {
  if (page.width == 0 && page.height == 0) return page.zoom;
  const auto compute_fit_scale = [](int requested_size, double length) {
    return requested_size > 0 ? requested_size / length : HUGE_VAL;
  };
  return std::min(compute_fit_scale(page.width, area.width()), compute_fit_scale(page.height, area.height()));
}

int round_up_page_size(double length) {
  // The tolerance keeps rounding error from adding a pixel to an integer length.
  const double pixel_count = std::max(std::ceil(length - 0.01), 1.0);
  if (!(pixel_count <= FrameOptions::kMaxSize)) {
    throw Error(
        std::format("the image's width and height must be at most {} pixels, got {:.0f}; use a smaller width or zoom",
                    FrameOptions::kMaxSize, pixel_count));
  }
  return static_cast<int>(pixel_count);
}

}  // namespace

Page Page::of(const Rectangle& area, const PageOptions& options) {
  if (!(area.width() > 0 && area.height() > 0)) {
    throw Error(
        std::format("the page's width and height must be positive, got {:g} by {:g}", area.width(), area.height()));
  }
  if (options.width < 0 || options.height < 0 || !(options.zoom > 0)) {
    throw Error(std::format("width and height must be at least 0 and zoom must be positive, got {}, {} and {:g}",
                            options.width, options.height, options.zoom));
  }
  const double scale = compute_page_scale(options, area);
  const FrameOptions size{round_up_page_size(area.width() * scale), round_up_page_size(area.height() * scale)};
  return {size, {{area.left, area.top}, {size.width / area.width(), size.height / area.height()}}};
}

}  // namespace kerf
