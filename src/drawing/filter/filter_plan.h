#pragma once

#include <compare>
#include <cstddef>
#include <map>
#include <vector>

#include "drawing/encode/drawing_scene.h"
#include "kerf/renderer.h"

namespace kerf {

/// The number of resolution halvings along each axis.
struct DownsampleLevel {
  int x = 0, y = 0;

  /// Returns the size of a pixel of this level, in full-resolution pixels.
  Point2 get_pixel_size() const { return {static_cast<double>(1 << x), static_cast<double>(1 << y)}; }
  auto operator<=>(const DownsampleLevel&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// Identifies the result of one step at one level. The ordering is topological: an image sorts after its inputs.
struct FilterImageKey {
  int step;
  bool clipped = true;  ///< False for a blur at its own level, before clipping to the step's region.
  DownsampleLevel level;

  auto operator<=>(const FilterImageKey&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// Computes the region of interest and the resolution of each step of a filter. A wide blur and the linear steps before
/// it are downsampled, so that the cost is independent of the blur radius. Rectangles are in full-resolution pixels.
class FilterPlan {
 public:
  using RegionsOfInterest = std::map<FilterImageKey, Rectangle>;

  /// `viewport` maps the filter's coordinates to pixels. An outline may exceed its bounds by `margin` pixels.
  FilterPlan(const FilterTarget& target, const Viewport& viewport, double margin);

  const FilterTarget& get_target() const { return target_; }
  const Viewport& get_viewport() const { return viewport_; }
  Point2 to_pixel_length(Point2 length) const { return {length.x * viewport_.scale.x, length.y * viewport_.scale.y}; }

  FilterImageKey get_result_key() const;
  /// Returns each image that the rectangle `requested` of the result depends on, with the rectangle of it that is read.
  RegionsOfInterest compute_regions_of_interest(const Rectangle& requested) const;
  /// Returns the images that `key` is computed from. An input of the same step means that `key` is only resampled.
  std::vector<FilterImageKey> get_input_keys(const FilterImageKey& key) const;

  /// A step's result is clipped to its region. Its extent is the part of the region that may have visible pixels.
  const Rectangle& get_region(int step) const { return regions_[step + kSourceCount]; }
  const Rectangle& get_extent(int step) const { return extents_[step + kSourceCount]; }
  /// Returns whether the region of `step` removes any visible pixel.
  bool is_clipped_by_region(int step) const { return clipped_by_region_[step + kSourceCount]; }

 private:
  static constexpr int kSourceCount = 2;

  const FilterStep& get_step(int step) const { return target_.filter->steps[step]; }
  void add_step(const Rectangle& region, const Rectangle& unclipped_extent);
  Rectangle compute_unclipped_extent(int step) const;
  Rectangle compute_input_region(const FilterImageKey& key, const Rectangle& requested, std::size_t input_index) const;
  bool can_downsample(int step) const;
  DownsampleLevel compute_blur_level(int step) const;

  const FilterTarget& target_;
  Viewport viewport_;
  double margin_;
  std::vector<Rectangle> regions_, extents_;
  std::vector<bool> clipped_by_region_;
};

/// Rounds `rectangle` outward to the pixel grid of `level`.
Rectangle round_out_to_level(const Rectangle& rectangle, DownsampleLevel level);

}  // namespace kerf
