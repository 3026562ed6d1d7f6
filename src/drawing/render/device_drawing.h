#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "compute/buffer.h"
#include "compute/device_mirror.h"
#include "drawing/encode/drawing_scene.h"
#include "drawing/kernels/jobs.h"

namespace kerf {

/// A `DrawingScene` in memory that a device's kernels can read.
class DeviceDrawing {
 public:
  /// Uploads the records that were appended to `scene` since the last call. `scene` must not change until the next
  /// call.
  void update(Device& device, const DrawingScene& scene) {
    upload_points(device, scene.paths.paths);
    mirror_.begin_update();
    const auto upload = [&](const auto& array) { return mirror_.upload(device, array); };
    data = {upload(points_),
            upload(scene.paths.segments),
            upload(scene.paths.chunk_bounds),
            upload(scene.paths.lengths),
            upload(scene.paths.stroke_styles),
            upload(scene.paths.dash_patterns),
            upload(scene.paints.paints),
            upload(scene.paints.ramps),
            upload(scene.paints.mip_levels),
            upload(scene.paints.texels),
            upload(scene.objects),
            upload(scene.leaves)};
    const auto upload_bounds = [&](int side_index) {
      return const_cast<float*>(upload(scene.item_bounds[side_index]));
    };
    rects = {upload_bounds(0), upload_bounds(1), upload_bounds(2), upload_bounds(3)};
    items = upload(scene.tree.get_refs());
    groups = upload(scene.tree.get_groups());
    object_count = scene.objects.size();
    margin = 2 + scene.max_pixel_stroke_outset;
  }

  DrawingData data{};
  ItemRects rects{};
  const ItemRef* items = nullptr;
  const Group* groups = nullptr;
  std::size_t object_count = 0;
  double margin = 0;  ///< Pixels by which an outline may exceed its bounds.

 private:
  /// A GPU receives the points of all new paths as one block. The CPU reads them where they are.
  void upload_points(Device& device, std::span<const Path* const> paths) {
    paths = paths.subspan(points_.size());
    if (paths.empty() || !device.get_traits().gpu) {
      for (const Path* path : paths) points_.push_back(path->points().data());
      return;
    }
    std::vector<Point2> points;
    for (const Path* path : paths) points.insert(points.end(), path->points().begin(), path->points().end());
    Point2* next_point = point_blocks_.emplace_back().ensure_capacity<Point2>(device, points.size());
    device.upload(next_point, points.data(), points.size() * sizeof(Point2));
    for (const Path* path : paths) points_.push_back(std::exchange(next_point, next_point + path->points().size()));
  }

  std::vector<const Point2*> points_;
  std::vector<Buffer> point_blocks_;
  DeviceMirror mirror_;
};

}  // namespace kerf
