#include "drawing/render/drawing_pipeline.h"

namespace kerf {

DrawingPipeline::DrawingPipeline(const std::shared_ptr<Device>& device, int subgroup_width)
    : device_(device), subgroup_width_(subgroup_width), root_renderer_(device, subgroup_width, device_scene_) {}

void DrawingPipeline::set_drawing(const Drawing& drawing) {
  constexpr std::size_t kMinGarbageBytes = std::size_t{1} << 20;
  // The scene is rebuilt once the records of earlier drawings may outweigh those in use.
  const bool rebuild = root_ == nullptr || scene_->get_byte_count() > 2 * initial_scene_bytes_ + kMinGarbageBytes;
  root_ = nullptr;
  if (rebuild) {
    scene_ = std::make_unique<DrawingScene>(subgroup_width_);
    device_scene_ = {};
  }
  const DrawingRoot& root = scene_->add(drawing);
  if (rebuild) initial_scene_bytes_ = scene_->get_byte_count();
  device_scene_.update(*device_, *scene_);
  root_ = &root;
}

void DrawingPipeline::render(const Viewport& viewport, int width, int height, const Backdrop& backdrop) {
  if (root_ == nullptr) set_drawing({});
  const TileShape tile = device_->get_traits().drawing.tile;
  frame_ = make_padded_image(tile, width, height);
  frame_.pixels = color_.ensure_capacity<std::uint32_t>(*device_, count_padded_pixels(tile, frame_));
  root_renderer_.begin_frame();
  root_renderer_.render(*root_, viewport, frame_, backdrop);
}

ImageView<Pixel> DrawingPipeline::read(ReadbackTarget readback_target) {
  return color_.create_shared_view<Pixel>(device_, readback_target,
                                          {nullptr, frame_.width, frame_.height, frame_.stride});
}

}  // namespace kerf
