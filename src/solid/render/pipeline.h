#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "compute/device.h"
#include "compute/image_buffer.h"
#include "kerf/renderer.h"
#include "solid/render/camera_rays.h"
#include "solid/render/device_scene.h"

namespace kerf {

/// Selects arbitrary output variables (AOVs): images of the surface at each pixel's center.
struct AovSelection {
  bool depth = false;
  bool normals = false;
  bool ids = false;

  bool any() const { return depth || normals || ids; }
};

/// The images to render, and the options for the color image.
struct RenderOutputs {
  bool color = false;
  AovSelection aovs;
  int samples = 1;
  std::uint32_t background = 0;  ///< Premultiplied.
  bool feature_lines = false;
  Look look = Look::kPlain;
  bool facet_lines = false;  ///< Requires `feature_lines`.

  bool has_post_processing() const { return feature_lines || look != Look::kPlain; }
};

/// Returns the number of rows on each side of a band on which its colors depend.
int get_band_overlap(const FrameOptions& options);

/// Runs the kernels of a frame on one device. Buffers only grow, so repeated frames allocate nothing.
class SolidPipeline {
 public:
  /// Throws `Error` if a field of `tuning` is out of range.
  SolidPipeline(std::shared_ptr<Device> device, Tuning tuning);

  Device& get_device() { return *device_; }
  int get_subgroup_width() const { return tuning_.subgroup_width; }

  /// Renders `outputs`. Returns false if the eye is inside the opaque solid, in which case the images have holes.
  bool render(const DeviceScene& scene, const CameraRays& rays, const RenderOutputs& outputs);

  /// Returns the last color image, in device memory.
  DeviceImage get_color_image();
  ImageView<Pixel> read_color(ReadbackTarget target) { return read_image<Pixel>(color_, target, kPaddingRowCount); }
  ImageView<float> read_depth(ReadbackTarget target) { return read_image<float>(depth_, target); }
  ImageView<Normal> read_normals(ReadbackTarget target) { return read_image<Normal>(normals_, target); }
  ImageView<std::int32_t> read_ids(ReadbackTarget target) { return read_image<std::int32_t>(leaf_id_, target); }

 private:
  /// Runs every kernel once, and again after a buffer overflow. AOVs are valid only without supersampling.
  bool render_pass(const DeviceScene& scene, const CameraRays& output_rays, const RenderOutputs& outputs);
  Launch make_launch(std::size_t work_item_count, int workgroup_size = 1);
  Quadtree allocate_quadtree(const CameraRays& rays);
  BlockJob make_block_job(const FrameData& frame, const RenderTargets& targets);
  RenderTargets allocate_color_target(const CameraRays& rays, ImageBuffer* color);
  RenderTargets allocate_targets(const CameraRays& rays, const RenderOutputs& outputs, ImageBuffer& color);
  void seed_root_tiles(const DeviceScene& scene, FrameData& frame);
  void cull_tiles(const FrameData& frame);
  void trace_rays(const FrameData& frame, const RenderTargets& targets, int sample_count);
  void post_process(const FrameData& frame, const RenderTargets& targets, const CameraRays& rays,
                    const RenderOutputs& outputs);
  template <class T>
  ImageView<T> read_image(ImageBuffer& image, ReadbackTarget target, int padding_row_count = 0) {
    return image.create_shared_view<T>(device_, target, {nullptr, width_, height_, stride_},
                                       padding_row_count * stride_);
  }

  std::shared_ptr<Device> device_;
  Tuning tuning_;
  Buffer counters_, projected_brushes_, rects_, cursors_, factors_, scratch_, blocks_, brush_, picks_;
  Buffer face_, queued_strips_;
  ImageBuffer color_, supersampled_color_, depth_, leaf_id_, normals_;
  std::array<Buffer, kMaxLevelCount> texels_, tiles_;
  std::size_t factor_capacity_ = 0;
  std::uint32_t extra_crossing_count_ = 32;
  std::size_t scratch_bytes_ = 0;
  std::size_t launch_count_ = 0;
  int width_ = 0;
  int height_ = 0;
  int stride_ = 0;
};

}  // namespace kerf
