#pragma once

#include <cstddef>
#include <vector>

#include "compute/buffer.h"
#include "compute/device_image.h"
#include "drawing/filter/kernels/jobs.h"
#include "kerf/renderer.h"

namespace kerf {

/// A rectangle of a render target. Each split returns regions of the same target that partition `rect`, in order of
/// increasing coordinate.
struct TargetRegion {
  enum class Axis : bool { kX, kY };

  DeviceImage target;
  Viewport target_viewport;  ///< The viewport of the full target.
  PixelRect rect;            ///< In the pixels of `target`.

  /// The region that covers all of `image`.
  explicit TargetRegion(const DeviceImage& image, const Viewport& viewport = {})
      : target(image), target_viewport(viewport), rect{0, 0, image.width, image.height} {}

  /// Returns `rect` as an image that aliases the pixels of `target`.
  DeviceImage get_image() const {
    return {target.pixels + static_cast<std::ptrdiff_t>(rect.top) * target.stride + rect.left, rect.width, rect.height,
            target.stride};
  }

  /// Returns the viewport of `get_image()`.
  Viewport get_viewport() const {
    const auto& [origin, scale] = target_viewport;
    return {origin + Point2{rect.left / scale.x, rect.top / scale.y}, scale};
  }

  /// Returns the first `row_count` rows and the remaining rows.
  std::vector<TargetRegion> split_rows(int row_count) const {
    return split(Axis::kY, 2, [&](int /*index*/) { return row_count; });
  }

  /// Returns bands of `band_height` rows. The last band may be shorter.
  std::vector<TargetRegion> split_into_bands(int band_height) const {
    if (rect.height == 0) return {};
    return split(Axis::kY, divide_round_up(rect.height, band_height), [&](int index) { return index * band_height; });
  }

  /// Splits at tile boundaries along `axis`, into parts whose tile counts differ by at most one. `part_count` must not
  /// exceed the tile count.
  std::vector<TargetRegion> split_evenly(Axis axis, int part_count, TileShape tile) const {
    const int tile_size = axis == Axis::kX ? tile.width : tile.height;
    const int tile_count = divide_round_up(get_size(axis), tile_size);
    return split(axis, part_count, [&](int index) { return tile_count * index / part_count * tile_size; });
  }

 private:
  int get_size(Axis axis) const { return axis == Axis::kX ? rect.width : rect.height; }

  /// `get_start(index)` returns the offset of a part from the start of `rect`, for `index` in [1, part_count).
  template <class GetStart>
  std::vector<TargetRegion> split(Axis axis, int part_count, GetStart get_start) const {
    std::vector<TargetRegion> parts(part_count, *this);
    int start = 0;
    for (int index = 0; index < part_count; ++index) {
      const int end = index + 1 < part_count ? get_start(index + 1) : get_size(axis);
      parts[index].rect = axis == Axis::kX ? PixelRect{rect.left + start, rect.top, end - start, rect.height}
                                           : PixelRect{rect.left, rect.top + start, rect.width, end - start};
      start = end;
    }
    return parts;
  }
};

}  // namespace kerf
