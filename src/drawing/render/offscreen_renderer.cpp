#include "drawing/render/offscreen_renderer.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "drawing/render/target_region.h"
#include "kerf/error.h"

namespace kerf {
namespace {

/// The maximum width and height of a pattern's image. A larger one is rendered at a lower resolution.
constexpr double kMaxPatternSizePixels = 16384;

/// The layout of a pattern's image along one axis: a full tile, or only the visible interval if that is smaller.
struct PatternAxis {
  double scale, origin, visible_origin;
  int size;
  bool is_full_tile;

  PatternAxis(double tile_start, double tile_size, double visible_start, double visible_size, double pixels_per_unit) {
    scale = std::min(pixels_per_unit, kMaxPatternSizePixels / std::min(tile_size, visible_size));
    // A tile spans an integer number of pixels, so that it repeats without seams.
    const double tile_pixels = std::max(std::ceil(tile_size * scale - 0.01), 1.0);
    scale = tile_pixels / tile_size;
    const double first = std::floor((visible_start - tile_start) * scale) - 2;
    const double visible_pixels = std::ceil(visible_size * scale) + 5;
    is_full_tile = tile_pixels <= std::max(visible_pixels, 256.0);
    size = static_cast<int>(is_full_tile ? tile_pixels : visible_pixels);
    origin = is_full_tile ? tile_start : tile_start + (first - std::floor(first / tile_pixels) * tile_pixels) / scale;
    visible_origin = is_full_tile ? tile_start : tile_start + first / scale;
  }
};

/// A filter whose intermediate images exceed `kSoftLimitPixelCount` is computed in bands, if that saves memory. If a
/// band still exceeds `kMaxIntermediatePixelCount`, the resolution is halved.
constexpr double kSoftLimitPixelCount = 1 << 21;
constexpr double kMaxIntermediatePixelCount = 1 << 26;
/// Filter kernels hold pixel coordinates as floats.
constexpr double kMaxPixelCoordinate = 1 << 21;
constexpr int kMaxHalvingCount = 64;

/// Returns the total pixel count of `regions`, or infinity if one exceeds `kMaxPixelCoordinate`.
double count_required_pixels(const FilterPlan::RegionsOfInterest& regions) {
  double pixel_count = 0;
  for (const auto& [key, interest] : regions) {
    if (interest.empty()) continue;
    const Point2 pixel_size = key.level.get_pixel_size();
    const Rectangle level_bounds = interest.mapped(Transform::scaling(1 / pixel_size.x, 1 / pixel_size.y));
    if (!Rectangle{0, 0, 0, 0}.grown(kMaxPixelCoordinate, kMaxPixelCoordinate).contains(level_bounds)) return HUGE_VAL;
    pixel_count += (level_bounds.width() + kPacketWidth) * level_bounds.height();
  }
  return pixel_count;
}

FilterPlan::RegionsOfInterest compute_band_regions(const FilterPlan& plan, const PixelRect& rect) {
  const Point2 pixel_size = plan.get_result_key().level.get_pixel_size();
  return plan.compute_regions_of_interest(Rectangle::at(rect.left * pixel_size.x, rect.top * pixel_size.y,
                                                        rect.width * pixel_size.x, rect.height * pixel_size.y));
}

/// Returns the band height, which is halved while that saves enough memory. Sets `pixel_count` to the cost of a band.
int choose_band_height(const FilterPlan& plan, PixelRect rect, double& pixel_count) {
  const auto compute_cost = [&](int row_count) {
    return count_required_pixels(
        compute_band_regions(plan, {rect.left, rect.top + (rect.height - row_count) / 2, rect.width, row_count}));
  };
  int band_height = rect.height;
  for (pixel_count = compute_cost(band_height); pixel_count > kSoftLimitPixelCount && band_height > 16;
       pixel_count = compute_cost(band_height = (band_height + 1) / 2)) {
    if (compute_cost((band_height + 1) / 2) > (pixel_count > kMaxIntermediatePixelCount ? 0.8 : 0.6) * pixel_count)
      break;
  }
  return band_height;
}

}  // namespace

OffscreenBinding OffscreenRenderer::render(const PatternTarget& pattern, const Transform& to_pixels,
                                           const Rectangle& visible_bounds) {
  const Rectangle pattern_bounds = visible_bounds.mapped(to_pixels.inverse());
  const PatternAxis x(pattern.tile.left, pattern.tile.width(), pattern_bounds.left, pattern_bounds.width(),
                      std::hypot(to_pixels.a, to_pixels.b));
  const PatternAxis y(pattern.tile.top, pattern.tile.height(), pattern_bounds.top, pattern_bounds.height(),
                      std::hypot(to_pixels.c, to_pixels.d));
  CachedPattern requested{x.is_full_tile && y.is_full_tile ? pattern.single_tile : pattern.two_by_two_tiles,
                          {{x.origin, y.origin}, {x.scale, y.scale}}};
  if (!requested.viewport.to_pixels().is_regular()) return {};
  const auto cached = std::find_if(pattern_cache_.rbegin(), pattern_cache_.rend(), [&](const CachedPattern& other) {
    return other.root == requested.root && other.viewport == requested.viewport && other.image.width == x.size &&
           other.image.height == y.size;
  });
  if (cached == pattern_cache_.rend()) {
    requested.image = image_stack_.allocate_image(device_, x.size, y.size);
    render_root_(*requested.root, requested.viewport, requested.image);
    pattern_cache_.push_back(requested);
  } else {
    requested.image = cached->image;
  }
  return {requested.image,
          Viewport{{x.visible_origin, y.visible_origin}, requested.viewport.scale}.to_pixels() * to_pixels.inverse(),
          OffscreenBinding::Sampling::kRepeatTile};
}

OffscreenBinding OffscreenRenderer::render(const FilterTarget& filter, const Transform& to_pixels,
                                           const Rectangle& visible_bounds) {
  // The filter's pixel grid starts at the render target's origin, so an axis-aligned filter needs no resampling.
  Viewport viewport{to_pixels.inverse()({}),
                    {std::hypot(to_pixels.a, to_pixels.b), std::hypot(to_pixels.c, to_pixels.d)}};
  for (int halving_count = 0; halving_count < kMaxHalvingCount;
       ++halving_count, viewport.scale = viewport.scale * 0.5) {
    const FilterPlan plan(filter, viewport, margin_);
    const FilterImageKey result = plan.get_result_key();
    const Point2 pixel_size = result.level.get_pixel_size();
    const Transform to_filter = viewport.to_pixels() * to_pixels.inverse();
    // Sampling interpolates and clamps to the edge, so the border must be transparent unless the region ends there.
    const Rectangle visible_extent = visible_bounds.mapped(to_filter).intersection(plan.get_extent(result.step));
    const Rectangle requested = round_out_to_level(
        visible_extent.grown(3 * pixel_size.x, 3 * pixel_size.y)
            .intersection(plan.get_region(FilterStep::kSource).grown(pixel_size.x - 1, pixel_size.y - 1)),
        result.level);
    if (requested.empty()) return {};
    const PixelRect rect = FilterExecutor::to_pixel_rect(requested, result.level);
    double pixel_count = 0;
    const int band_height = choose_band_height(plan, rect, pixel_count);
    if (pixel_count > kMaxIntermediatePixelCount || 1.0 * rect.width * rect.height > 16 * kMaxIntermediatePixelCount)
      continue;

    const DeviceImage image = image_stack_.allocate_image(device_, rect.width, rect.height);
    for (const TargetRegion& band : TargetRegion(image).split_into_bands(band_height)) {
      const ImageStack::Marker marker = image_stack_.get_marker();
      const PixelRect band_rect{rect.left, rect.top + band.rect.top, band.rect.width, band.rect.height};
      FilterExecutor(device_, image_stack_, plan, render_root_)
          .run(compute_band_regions(plan, band_rect), {band.get_image().pixels, nullptr, band_rect, image.stride});
      image_stack_.release_to(marker);
    }
    return {image, Transform{1 / pixel_size.x, 0, 0, 1 / pixel_size.y, -1.0 * rect.left, -1.0 * rect.top} * to_filter,
            result.clipped ? OffscreenBinding::Sampling::kClamp : OffscreenBinding::Sampling::kClampBilinear};
  }
  throw Error(
      std::format("a filter with {} steps is over the limit of {:.0f} intermediate pixels, or of {:.0f} pixels from "
                  "the origin, at every resolution",
                  filter.filter->steps.size(), kMaxIntermediatePixelCount, kMaxPixelCoordinate));
}

}  // namespace kerf
