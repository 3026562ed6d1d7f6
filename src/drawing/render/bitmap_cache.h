#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <utility>

#include "compute/buffer.h"
#include "drawing/encode/drawing_scene.h"
#include "drawing/kernels/jobs.h"
#include "drawing/tree/bitmap_source.h"

namespace kerf {

/// The mip levels that recent frames have decoded from each `BitmapSource`, in device memory.
class BitmapCache {
 public:
  /// If the cache is large, evicts the levels that the previous frame did not use.
  void begin_frame();

  /// Returns the mip level of `target` that suits `to_pixels`, which transforms from the pixels of the full image.
  OffscreenBinding get_binding(Device& device, const BitmapTarget& target, const Transform& to_pixels);

 private:
  struct Entry {
    std::shared_ptr<const ScaledBitmap> scaled;
    Buffer device_copy;
    bool is_used = false;
  };

  std::map<std::pair<std::shared_ptr<const BitmapSource>, int>, Entry> entries_;
};

}  // namespace kerf
