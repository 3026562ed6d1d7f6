#pragma once

#include <cstdint>
#include <utility>

#include "compute/buffer.h"
#include "compute/device_mirror.h"
#include "solid/encode/scene.h"
#include "solid/kernels/jobs.h"

namespace kerf {

/// A scene and its copy in device memory.
class DeviceScene {
 public:
  /// Replaces the scene, and uploads the arrays that it does not share with the previous one.
  void upload_scene(Device& device, Scene scene) {
    host = std::move(scene);
    mirror_.begin_update();
    const auto upload = [&](const auto& array) { return mirror_.upload(device, array); };
    data = {.brushes = upload(host.brushes),
            .signed_brushes = upload(host.signed_brushes),
            .nestings = upload(host.nestings),
            .colors = upload(host.colors),
            .leaf_ids = upload(host.leaf_ids),
            .chains = upload(host.chains),
            .shapes = upload(host.shapes.records),
            .planes = upload(host.shapes.planes),
            .nodes = upload(host.shapes.nodes),
            .triangles = upload(host.shapes.triangles),
            .vertex_colors = upload(host.shapes.vertex_colors),
            .item_boxes = upload(host.item_boxes),
            .brush_count = static_cast<std::uint32_t>(host.brushes.size()),
            .product_count = host.product_count,
            .item_count = static_cast<std::uint32_t>(host.items.size()),
            .has_translucent = host.has_translucent,
            .has_triangle_colors = host.shapes.vertex_colors.size() > 0 || host.marks_back_faces};
    items = upload(host.items);
    groups = upload(host.groups);
    // Other queues may read the scene as soon as this call returns.
    device.wait();
  }

  Scene host;
  SceneData data{};
  const ItemRef* items = nullptr;
  const Group* groups = nullptr;

 private:
  DeviceMirror mirror_;
};

}  // namespace kerf
