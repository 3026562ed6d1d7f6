#include "renderer/solid_renderer.h"

#include <algorithm>
#include <cmath>

#include "solid/render/bounds_estimation.h"
#include "solid/render/hatching.h"
#include "solid/render/overlay.h"

namespace kerf {
namespace {

using Content = SolidScenes::Content;

/// Returns the color of the background gradient at `row` of the full image.
Color compute_background_color(const ColorScheme& scheme, const CameraRays& rays, int row) {
  const Color& top = scheme.background;
  const Color bottom = scheme.horizon.value_or(top);
  const float fraction = static_cast<float>(row) / static_cast<float>(rays.get_full_height());
  const auto interpolate = [&](float Color::* channel) { return std::lerp(top.*channel, bottom.*channel, fraction); };
  return {interpolate(&Color::red), interpolate(&Color::green), interpolate(&Color::blue), interpolate(&Color::alpha)};
}

}  // namespace

SolidRenderer::SolidRenderer(const std::shared_ptr<Device>& device, const Tuning& tuning, SolidScenes& scenes)
    : scenes_(scenes), pipeline_(device, tuning), overlay_pipeline_(device, pipeline_.get_subgroup_width()) {}

void SolidRenderer::render_pass(Content content, const CameraRays& rays, const RenderOutputs& outputs) {
  const auto render_scene = [&](bool is_complemented) {
    return pipeline_.render(
        *scenes_.get_scene_for_view(get_device(), get_subgroup_width(), content, is_complemented, rays), rays, outputs);
  };
  if (!render_scene(false) && rays.is_perspective) render_scene(true);
}

Box SolidRenderer::compute_bounds() {
  const Extent& extent = get_scene().host.extent;
  return estimate_bounds(extent, [&](const CameraRays& rays) {
    render_pass(extent.has_uncertain_translucent_bounds ? Content::kAllOpaque : Content::kPreview, rays,
                {.aovs = {.depth = true}});
    return pipeline_.read_depth(ReadbackTarget::kHost);
  });
}

void SolidRenderer::render(const Camera& camera, const FrameOptions& options) {
  const ColorScheme& scheme = scenes_.get_color_scheme();
  const bool has_hatching = options.guides.hatching && scenes_.get_section();
  const bool has_guides = options.guides.axes || options.guides.crosshairs || has_hatching;
  has_overlay_ = has_guides || scheme.horizon;
  last_options_ = options;
  const auto [top, height] = options.rows();
  const int overlap = get_band_overlap(options);
  const CameraRays rays = CameraRays::from_camera(camera, options.width, options.height)
                              .crop_rows(std::max(top - overlap, 0), std::min(top + height + overlap, options.height));
  padding_row_count_ = top - rays.row_count_above;
  const Color clear_color = has_overlay_ ? Color{0, 0, 0, 0} : scheme.background;
  const AovSelection requested_aovs{options.depth, options.normals, options.ids};
  const bool needs_aov_pass = requested_aovs.any() && get_scene().host.has_effects;
  AovSelection color_pass_aovs = needs_aov_pass ? AovSelection{} : requested_aovs;
  color_pass_aovs.depth |= has_guides;
  render_pass(Content::kPreview, rays,
              {true, color_pass_aovs, options.samples,
               pack_color({clear_color.red * clear_color.alpha, clear_color.green * clear_color.alpha,
                           clear_color.blue * clear_color.alpha, clear_color.alpha}),
               options.edges || options.wireframe, options.look, options.wireframe});
  if (has_overlay_) {
    const Edges edges = options.samples == 1 ? Edges::kCrisp : Edges::kSmooth;
    std::vector<Placed> layers;
    if (has_guides) {
      const ImageView<float> depth = pipeline_.read_depth(ReadbackTarget::kHost);
      if (has_hatching) layers.push_back({make_hatching(depth, rays, *scenes_.get_section(), edges)});
      layers.push_back({make_overlay(depth, rays, options.guides, scheme, edges)});
    }
    overlay_pipeline_.set_drawing(Drawing::group(layers));
    overlay_pipeline_.render(
        {{0, static_cast<double>(rays.row_count_above)}}, rays.width, rays.height,
        {to_wide_color(compute_background_color(scheme, rays, rays.row_count_above)), pipeline_.get_color_image(),
         to_wide_color(compute_background_color(scheme, rays, rays.row_count_above + rays.height))});
  }
  if (needs_aov_pass) render_pass(Content::kSolid, rays, {.aovs = requested_aovs});
}

Frame SolidRenderer::read_frame(ReadbackTarget target) {
  const auto crop_to_band = [&](const auto& image) {
    return image.rows(padding_row_count_, last_options_.rows().height);
  };
  Frame frame{crop_to_band(has_overlay_ ? overlay_pipeline_.read(target) : pipeline_.read_color(target))};
  if (last_options_.depth) frame.depth = crop_to_band(pipeline_.read_depth(target));
  if (last_options_.normals) frame.normals = crop_to_band(pipeline_.read_normals(target));
  if (last_options_.ids) frame.ids = crop_to_band(pipeline_.read_ids(target));
  return frame;
}

}  // namespace kerf
