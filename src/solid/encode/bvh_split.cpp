#include "solid/encode/bvh_split.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "math/vectors.h"

namespace kerf {
namespace {

constexpr int kBinCount = 8;
/// The approximate number of triangles that are binned to choose a split.
constexpr std::size_t kSplitSampleCount = 64;

using Int4 = std::int32_t __attribute__((vector_size(16)));
/// One box for each axis of splitting.
using AxisBoxes = std::array<FloatBox, 3>;

/// The triangles whose doubled center is below `threshold` on `axis` come first.
struct SplitPlane {
  int axis;
  float threshold;

  float get_sort_key(const TriangleBox& triangle) const { return triangle.low[axis] + triangle.high[axis]; }
};

Float4 get_doubled_center(const TriangleBox& triangle) {
  return triangle.low + triangle.high;
}

void add_boxes(AxisBoxes& boxes, const AxisBoxes& others) {
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) boxes[axis].add(others[axis]);
}

/// Returns half the surface area of box i in lane i.
Float4 compute_half_areas(const AxisBoxes& boxes) {
  const Float4 a = boxes[0].high - boxes[0].low;
  const Float4 b = boxes[1].high - boxes[1].low;
  const Float4 c = boxes[2].high - boxes[2].low;
  const Float4 xy = __builtin_shufflevector(a, b, 0, 4, 1, 5);
  const Float4 x = __builtin_shufflevector(xy, c, 0, 1, 4, 4);
  const Float4 y = __builtin_shufflevector(xy, c, 2, 3, 5, 5);
  const Float4 z = __builtin_shufflevector(__builtin_shufflevector(a, b, 2, 2, 6, 6), c, 0, 2, 6, 6);
  return x * y + y * z + z * x;
}

/// Evaluates the three axes at once, one in each lane.
SplitPlane choose_split_plane(std::span<const TriangleBox> triangles) {
  const std::size_t stride = triangles.size() / kSplitSampleCount | 1;
  FloatBox centers;
  for (std::size_t i = 0; i < triangles.size(); i += stride)
    centers.add({get_doubled_center(triangles[i]), get_doubled_center(triangles[i])});
  const Float4 extent = centers.high - centers.low;
  const Float4 scale = (kBinCount - 0.01F) / (extent + 1e-30F);

  // A separate loop keeps this arithmetic out of the dependency chain through the bins.
  Int4 sample_bins[2 * kSplitSampleCount];
  std::size_t sample_count = 0;
  for (std::size_t i = 0; i < triangles.size(); i += stride) {
    const Float4 position = (get_doubled_center(triangles[i]) - centers.low) * scale;
    sample_bins[sample_count++] = __builtin_convertvector(position, Int4) & (kBinCount - 1);
  }
  std::array<AxisBoxes, kBinCount> bins;
  std::array<std::array<std::int32_t, 4>, kBinCount> bin_counts{};
  for (std::size_t sample = 0; sample < sample_count; ++sample) {
    const TriangleBox triangle = triangles[sample * stride];
    const int bin[3] = {sample_bins[sample][0], sample_bins[sample][1], sample_bins[sample][2]};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      bins[bin[axis]][axis].add(triangle);
      ++bin_counts[bin[axis]][axis];
    }
  }

  AxisBoxes side_boxes;
  Float4 side_count{};
  // The cost of an empty side is NaN, which is never the least.
  const auto add_bin_to_side = [&](int bin) __attribute__((always_inline)) {
    add_boxes(side_boxes, bins[bin]);
    side_count += __builtin_convertvector(std::bit_cast<Int4>(bin_counts[bin]), Float4);
    return compute_half_areas(side_boxes) * side_count;
  };
  std::array<Float4, kBinCount> cost_above{};
  for (int bin = kBinCount - 1; bin > 0; --bin) cost_above[bin] = add_bin_to_side(bin);
  side_boxes = {};
  side_count = Float4{};
  Float4 best_cost = Float4{} + std::numeric_limits<float>::max();
  Float4 best_bin{};
  for (int bin = 1; bin < kBinCount; ++bin) {
    const Float4 cost = add_bin_to_side(bin - 1) + cost_above[bin];
    best_bin = cost < best_cost ? Float4{} + static_cast<float>(bin) : best_bin;
    best_cost = compute_minimum(cost, best_cost);
  }
  const int axis = find_largest_axis(-Vec3(best_cost[0], best_cost[1], best_cost[2]));
  return {axis, centers.low[axis] + best_bin[axis] / scale[axis]};
}

/// Returns a bit for each of at most 64 `triangles`, which is set if it is below `plane`.
std::uint64_t classify_triangles(std::span<const TriangleBox> triangles, const SplitPlane& plane) {
  std::uint64_t below_mask = 0;
  for (const TriangleBox& triangle : std::views::reverse(triangles))
    below_mask = 2 * below_mask + static_cast<int>(plane.get_sort_key(triangle) < plane.threshold);
  return below_mask;
}

/// Swaps the elements that the masks select in pairs, and clears their bits, until one mask is 0.
void swap_selected(TriangleBox* left, std::uint64_t& left_mask, TriangleBox* right, std::uint64_t& right_mask) {
  for (; left_mask != 0 && right_mask != 0; left_mask &= left_mask - 1, right_mask &= right_mask - 1)
    std::swap(left[std::countr_zero(left_mask)], right[std::countr_zero(right_mask)]);
}

/// Hoare's partition in blocks, as in BlockQuicksort, so that no branch depends on one comparison. Returns the number
/// of triangles below `plane`.
std::size_t partition_by_plane(std::span<TriangleBox> triangles, const SplitPlane& plane) {
  constexpr std::size_t kBlockSize = 32;
  std::span<TriangleBox> pending = triangles;
  std::uint64_t left_mask = 0;
  std::uint64_t right_mask = 0;
  while (pending.size() >= 2 * kBlockSize) {
    const auto left = pending.first(kBlockSize);
    const auto right = pending.last(kBlockSize);
    if (left_mask == 0) left_mask = ~classify_triangles(left, plane) & 0xffff'ffff;
    if (right_mask == 0) right_mask = classify_triangles(right, plane);
    swap_selected(left.data(), left_mask, right.data(), right_mask);
    if (left_mask == 0) pending = pending.subspan(kBlockSize);
    if (right_mask == 0) pending = pending.first(pending.size() - kBlockSize);
  }
  const std::uint64_t below_mask = classify_triangles(pending, plane);
  const int below_count = std::popcount(below_mask);
  const std::uint64_t first_part_mask = (std::uint64_t{1} << below_count) - 1;
  left_mask = ~below_mask & first_part_mask;
  right_mask = below_mask & ~first_part_mask;
  swap_selected(pending.data(), left_mask, pending.data(), right_mask);
  return pending.data() - triangles.data() + below_count;
}

}  // namespace

std::uint32_t partition_triangles(std::span<TriangleBox> triangles) {
  const SplitPlane plane = choose_split_plane(triangles);
  const std::size_t below_count = partition_by_plane(triangles, plane);
  // A split more unbalanced than 1:7 is replaced by a median split, which bounds the depth.
  if (std::min(below_count, triangles.size() - below_count) * 8 >= triangles.size()) return below_count;
  std::ranges::nth_element(triangles, triangles.begin() + triangles.size() / 2, {},
                           [&](const TriangleBox& triangle) { return plane.get_sort_key(triangle); });
  return triangles.size() / 2;
}

}  // namespace kerf
