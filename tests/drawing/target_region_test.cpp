#include "drawing/render/target_region.h"

#include <array>
#include <cstdint>
#include <vector>

#include <gtest/gtest.h>

namespace kerf::testing {
namespace {

/// Left, top, width and height of each region.
using RegionRects = std::vector<std::array<int, 4>>;

RegionRects get_rects(const std::vector<TargetRegion>& regions) {
  RegionRects rects;
  for (const TargetRegion& region : regions) {
    rects.push_back({region.rect.left, region.rect.top, region.rect.width, region.rect.height});
  }
  return rects;
}

TEST(TargetRegions, SplitsPartitionTheRectangle) {
  const TargetRegion region({nullptr, 150, 40, 160});
  EXPECT_EQ(get_rects(region.split_rows(16)), (RegionRects{{0, 0, 150, 16}, {0, 16, 150, 24}}));
  EXPECT_EQ(get_rects(region.split_into_bands(16)), (RegionRects{{0, 0, 150, 16}, {0, 16, 150, 16}, {0, 32, 150, 8}}));
  EXPECT_EQ(get_rects(region.split_into_bands(40)), (RegionRects{{0, 0, 150, 40}}));
  EXPECT_EQ(get_rects(region.split_evenly(TargetRegion::Axis::kX, 3, {32, 16})),
            (RegionRects{{0, 0, 32, 40}, {32, 0, 64, 40}, {96, 0, 54, 40}}));
}

TEST(TargetRegions, NestedSplitsOffsetImageAndViewport) {
  std::vector<std::uint32_t> pixels(160 * 48);
  const TargetRegion region({pixels.data(), 150, 40, 160}, {{10, 20}, {2, 4}});
  const TargetRegion right = region.split_evenly(TargetRegion::Axis::kX, 2, {32, 16})[1];
  const TargetRegion bottom_right = right.split_evenly(TargetRegion::Axis::kY, 2, {32, 16})[1];
  const DeviceImage image = bottom_right.get_image();
  EXPECT_EQ(image.pixels, &pixels[16 * 160 + 64]);
  EXPECT_EQ((std::array{image.width, image.height, image.stride}), (std::array{86, 24, 160}));
  EXPECT_EQ(bottom_right.get_viewport(), (Viewport{{42, 24}, {2, 4}}));
}

}  // namespace
}  // namespace kerf::testing
