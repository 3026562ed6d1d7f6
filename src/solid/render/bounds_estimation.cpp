#include "solid/render/bounds_estimation.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace kerf {
namespace {

constexpr int kResolution = 128;
constexpr int kMaxIterationCount = 4;

double get_sample_spacing(const Box& box) {
  const Vec3 size = box.size();
  return std::max({size.x, size.y, size.z}) / kResolution;
}

/// Whether a product could lie between the samples of every view.
bool is_too_thin_to_sample(const Box& product_bounds, double spacing) {
  std::array sides{product_bounds.size().x, product_bounds.size().y, product_bounds.size().z};
  std::ranges::sort(sides);
  return sides[1] < 3 * spacing;
}

CameraRays make_axis_view(const Box& box, int axis, double direction) {
  const double spacing = get_sample_spacing(box);
  const int horizontal_axis = (axis + 1) % 3;
  const int vertical_axis = (axis + 2) % 3;
  const auto get_sample_count = [&](int box_axis) { return static_cast<int>(box.size()[box_axis] / spacing) + 1; };
  CameraRays rays{box.get_center(),
                  Vec3(0),
                  Vec3(0),
                  Vec3(0),
                  spacing,
                  0,
                  false,
                  get_sample_count(horizontal_axis),
                  get_sample_count(vertical_axis)};
  rays.right[horizontal_axis] = direction;
  rays.down[vertical_axis] = 1;
  rays.forward[axis] = direction;
  return rays;
}

Box compute_hit_bounds(const CameraRays& rays, const ImageView<float>& depths) {
  Box hit_bounds;
  for (int y = 0; y < rays.height; ++y) {
    for (int x = 0; x < rays.width; ++x) {
      if (std::isfinite(depths.at(x, y)))
        hit_bounds.add(Vec3(x + 0.5 - rays.width / 2.0, y + 0.5 - rays.height / 2.0, depths.at(x, y)));
    }
  }
  return hit_bounds.empty()
             ? hit_bounds
             : hit_bounds.apply_transform(
                   {{rays.right * rays.pixel_size, rays.down * rays.pixel_size, rays.forward}, rays.eye});
}

/// Returns `hit_bounds`, with each side that is within one sample of `outer_bounds` moved onto it.
Box snap_bounds(Box hit_bounds, const Box& outer_bounds) {
  const double snap_distance = get_sample_spacing(outer_bounds);
  for (int axis = 0; axis < 3; ++axis) {
    if (hit_bounds.low[axis] < outer_bounds.low[axis] + snap_distance) hit_bounds.low[axis] = outer_bounds.low[axis];
    if (hit_bounds.high[axis] > outer_bounds.high[axis] - snap_distance)
      hit_bounds.high[axis] = outer_bounds.high[axis];
  }
  return hit_bounds;
}

}  // namespace

Box estimate_bounds(const Extent& extent, const std::function<ImageView<float>(const CameraRays&)>& render_depth) {
  Box outer_bounds = extent.exact_bounds;
  for (const Box& product_bounds : extent.conservative_bounds) outer_bounds.add(product_bounds);
  if (extent.conservative_bounds.empty() || get_sample_spacing(outer_bounds) == 0) return extent.exact_bounds;

  for (int iteration = 1;; ++iteration) {
    const double spacing = get_sample_spacing(outer_bounds);
    Box hit_bounds = extent.exact_bounds;
    for (const Box& product_bounds : extent.conservative_bounds) {
      if (is_too_thin_to_sample(product_bounds, spacing)) hit_bounds.add(product_bounds);
    }
    // The first view faces the largest side of the box, which gives the most information.
    const Vec3 size = outer_bounds.size();
    const int thinnest_axis = size.z <= std::min(size.x, size.y) ? 2 : size.y <= size.x ? 1 : 0;
    for (int view_index = 0; view_index < 6; ++view_index) {
      const Box snapped_bounds = snap_bounds(hit_bounds, outer_bounds);
      if (snapped_bounds.low == outer_bounds.low && snapped_bounds.high == outer_bounds.high) return outer_bounds;
      const CameraRays rays = make_axis_view(outer_bounds, (thinnest_axis + view_index) % 3, view_index < 3 ? 1 : -1);
      hit_bounds.add(compute_hit_bounds(rays, render_depth(rays)));
    }
    if (hit_bounds.empty()) return hit_bounds;
    if (iteration == kMaxIterationCount || get_sample_spacing(hit_bounds) > spacing / 2)
      return snap_bounds(hit_bounds, outer_bounds);
    outer_bounds = outer_bounds.intersect_with(hit_bounds.expand_by(Vec3(2 * spacing)));
  }
}

}  // namespace kerf
