#include "document.h"

#include <algorithm>
#include <utility>

#include "common/camera_setup.h"

namespace kerf::viewer {
namespace {

/// About 1 s of dragging. With this count, `DeviceChoice::kAuto` switches to a GPU once a frame exceeds about 8 ms.
constexpr int kExpectedFrameCount = 50;

}  // namespace

Document::Document(std::shared_ptr<Renderer> renderer, const apps::Options& options, Model model,
                   const PartFilter& filter, Size image_size)
    : renderer_(std::move(renderer)),
      model_(std::move(model)),
      filtered_(apply_part_filter(model_, filter)),
      scheme_(options.scheme) {
  renderer_->set_solid(filtered_.solid, scheme_);
  bounds_ = renderer_->bounds();
  initial_camera_ = apps::compute_initial_camera(options, model_, *renderer_, {image_size.width, image_size.height});
  if (options.section) initial_section_ = apps::resolve_section(*options.section, *renderer_);
}

Document::Document(std::shared_ptr<Renderer> renderer, const apps::Options& options, const Svg& svg)
    : renderer_(std::move(renderer)), page_(Rectangle::at(0, 0, svg.width, svg.height)) {
  renderer_->set_drawing(svg.drawing, options.background.value_or(Color{0, 0, 0, 0}));
}

std::vector<SourceFrame> Document::find_call_stack(int shape_id) const {
  if (filtered_.original_ids.empty()) return model_.find_call_stack(shape_id);
  if (shape_id >= std::ssize(filtered_.original_ids)) return {};
  return model_.find_call_stack(filtered_.original_ids[shape_id]);
}

std::vector<int> Document::find_statement_shapes(const SourceFrame& statement) const {
  std::vector<int> original_ids = kerf::find_statement_shapes(model_, statement);
  if (filtered_.original_ids.empty()) return original_ids;
  std::vector<int> ids;
  for (int id = 0; id < std::ssize(filtered_.original_ids); ++id) {
    if (std::ranges::binary_search(original_ids, filtered_.original_ids[id])) ids.push_back(id);
  }
  return ids;
}

Renderer& Document::prepare_renderer(const std::optional<Section>& section) {
  if (!is_encoded_ || section != encoded_section_) {
    is_encoded_ = false;
    renderer_->set_solid(filtered_.solid, scheme_, section);
    encoded_section_ = section;
    is_encoded_ = true;
  }
  renderer_->expect_frames(kExpectedFrameCount);
  return *renderer_;
}

}  // namespace kerf::viewer
