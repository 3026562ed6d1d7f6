#pragma once

#include <utility>
#include <vector>

#include "drawing/filter/filter_executor.h"
#include "drawing/kernels/jobs.h"
#include "drawing/render/bitmap_cache.h"

namespace kerf {

/// Renders pattern tiles and filter results for one viewport. The caller releases what this allocates from
/// `image_stack`.
class OffscreenRenderer {
 public:
  OffscreenRenderer(Device& device, ImageStack& image_stack, BitmapCache& bitmap_cache, double margin,
                    RenderRootFunction render_root)
      : device_(device),
        image_stack_(image_stack),
        bitmap_cache_(bitmap_cache),
        margin_(margin),
        render_root_(std::move(render_root)) {}

  /// `to_pixels` transforms from the pattern's or filter's coordinates to the pixels of the render target, and
  /// `visible_bounds` is the part of the render target that the result may paint.
  OffscreenBinding render(const PatternTarget& pattern, const Transform& to_pixels, const Rectangle& visible_bounds);
  OffscreenBinding render(const FilterTarget& filter, const Transform& to_pixels, const Rectangle& visible_bounds);
  OffscreenBinding render(const BitmapTarget& bitmap, const Transform& to_pixels, const Rectangle& /*visible_bounds*/) {
    return bitmap_cache_.get_binding(device_, bitmap, to_pixels);
  }

 private:
  struct CachedPattern {
    const DrawingRoot* root;
    Viewport viewport;
    DeviceImage image;
  };

  Device& device_;
  ImageStack& image_stack_;
  BitmapCache& bitmap_cache_;
  double margin_;
  RenderRootFunction render_root_;
  std::vector<CachedPattern> pattern_cache_;
};

}  // namespace kerf
