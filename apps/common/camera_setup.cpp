#include "common/camera_setup.h"

#include <optional>

namespace kerf::apps {

Camera compute_initial_camera(const Options& options, const Model& model, Renderer& renderer,
                              const FrameOptions& frame) {
  Camera camera = model.camera.value_or(options.camera);
  if (!model.camera && !options.has_camera) camera.rotation = view_rotation(model.default_view);
  camera.projection = options.camera.projection;
  const std::optional<Bounds> bounds = options.view_all && !model.camera ? renderer.bounds() : std::nullopt;
  if (bounds) camera.view_all(*bounds, static_cast<double>(frame.width) / frame.height, options.auto_center);
  return camera;
}

Section resolve_section(const SectionOptions& requested, Renderer& renderer) {
  if (requested.point) return {requested.normal, *requested.point};
  const Bounds bounds = renderer.bounds().value_or(Bounds{});
  Section section{requested.normal};
  for (int axis = 0; axis < 3; ++axis) section.point[axis] = (bounds.low[axis] + bounds.high[axis]) / 2;
  return section;
}

}  // namespace kerf::apps
