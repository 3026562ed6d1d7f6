#include "kerf/renderer.h"

#include <algorithm>
#include <chrono>
#include <format>

#include "renderer/multi_view_renderer.h"
#include "support/deadline.h"
#include "support/memory/memory_budget.h"

namespace kerf {
namespace {

using Seconds = std::chrono::duration<double>;

/// The time to initialize and shut down CUDA, and the time to copy one pixel from the GPU to the host.
constexpr Seconds kGpuStartupTime{0.4};
constexpr Seconds kGpuReadbackTimePerPixel{2e-10};

constexpr double kMinViewportScale = 1e-30;

}  // namespace

class Renderer::State {
 public:
  State(DeviceChoice choice, Tuning tuning) : choice_(choice), tuning_(std::move(tuning)) {
    switch_device(choice == DeviceChoice::kCuda ? open_cuda(tuning_.gpu) : open_cpu(tuning_.instruction_set));
  }

  void set_drawing(const Drawing& drawing, const Color& background) {
    drawing_ = {};
    run_with_cpu_fallback([&] { context_->drawing_pipeline.set_drawing(drawing); });
    drawing_ = drawing;
    background_ = background;
  }

  void set_solid(const Solid& solid, const ColorScheme& scheme, const std::optional<Section>& section) {
    const MemoryScope memory_scope;
    bounds_.reset();
    scenes_.set_solid(solid, scheme, section);
    run_with_cpu_fallback([&] { context_->solid_renderer.get_scene(); });
  }

  std::optional<Bounds> get_bounds() {
    last_frame_kind_.reset();
    if (!bounds_) run_with_cpu_fallback([&] { bounds_ = context_->solid_renderer.compute_bounds(); });
    return bounds_->empty() ? std::nullopt : std::optional(Bounds{to_point(bounds_->low), to_point(bounds_->high)});
  }

  void expect_frames(int frame_count) { remaining_frame_count_ = frame_count; }

  void render(const Camera& camera, const FrameOptions& options) {
    render_frames(1, options, FrameKind::kSolid, [&] { context_->solid_renderer.render(camera, options); });
  }

  void render(std::span<const Camera> cameras, const FrameOptions& options) {
    render_frames(std::ssize(cameras), options, FrameKind::kMultiView,
                  [&] { context_->multi_view_renderer.render(context_->solid_renderer, cameras, options); });
  }

  void render(const Viewport& viewport, const FrameOptions& options) {
    const auto is_valid_scale = [](double scale) {
      return scale >= kMinViewportScale && scale <= 1 / kMinViewportScale;
    };
    if (!is_valid_scale(viewport.scale.x) || !is_valid_scale(viewport.scale.y) || !viewport.to_pixels().is_regular()) {
      throw Error(
          std::format("viewport.origin must be finite and viewport.scale in [{:g}, {:g}], got origin ({:g}, {:g}) and "
                      "scale ({:g}, {:g})",
                      kMinViewportScale, 1 / kMinViewportScale, viewport.origin.x, viewport.origin.y, viewport.scale.x,
                      viewport.scale.y));
    }
    render_frames(1, options, FrameKind::kDrawing, [&] {
      const auto [top, height] = options.rows();
      context_->drawing_pipeline.render({viewport.origin + Point2{0, top / viewport.scale.y}, viewport.scale},
                                        options.width, height, {to_wide_color(background_)});
    });
  }

  Frame read_frame(Memory memory) {
    if (!last_frame_kind_) throw Error("there is no frame to read; call draw first");
    const ReadbackTarget target = memory == Memory::kHost ? ReadbackTarget::kHost : ReadbackTarget::kExternalLibrary;
    Frame frame = *last_frame_kind_ == FrameKind::kDrawing     ? Frame{context_->drawing_pipeline.read(target)}
                  : *last_frame_kind_ == FrameKind::kMultiView ? context_->multi_view_renderer.read_frame(target)
                                                               : context_->solid_renderer.read_frame(target);
    if (memory == Memory::kDevice) {
      device_->wait();
      frame.gpu = device_->get_traits().gpu;
    }
    return frame;
  }

  std::string get_device_name() const { return device_->get_traits().name; }

 private:
  /// The renderers and pipelines that are bound to one device.
  struct DeviceContext {
    DeviceContext(const std::shared_ptr<Device>& device, const Tuning& tuning, SolidScenes& scenes)
        : solid_renderer(device, tuning, scenes),
          multi_view_renderer(device, tuning, scenes),
          drawing_pipeline(device, solid_renderer.get_subgroup_width()) {}

    SolidRenderer solid_renderer;
    MultiViewRenderer multi_view_renderer;
    DrawingPipeline drawing_pipeline;
  };

  enum class FrameKind { kSolid, kMultiView, kDrawing };

  template <class Render>
  void render_frames(std::ptrdiff_t frame_count, const FrameOptions& options, FrameKind kind, Render render) {
    options.validate();
    check_deadline();
    last_frame_kind_.reset();
    // Without `expect_frames`, the number of future frames is estimated as the number rendered so far.
    if (choice_ == DeviceChoice::kAuto && !has_tried_gpu_ &&
        gpu_saving_per_frame_ * std::max(frame_count, remaining_frame_count_.value_or(rendered_frame_count_)) >
            kGpuStartupTime)
      try_switch_to_gpu();
    const auto start = std::chrono::steady_clock::now();
    run_with_cpu_fallback(render);
    last_frame_kind_ = kind;
    // Frames are double-buffered, so the times of the first two include allocation and are not representative.
    rendered_frame_count_ += frame_count;
    if (rendered_frame_count_ > 2)
      gpu_saving_per_frame_ = Seconds(std::chrono::steady_clock::now() - start) / frame_count -
                              kGpuReadbackTimePerPixel * options.width * options.rows().height;
    if (remaining_frame_count_)
      remaining_frame_count_ = std::max<std::ptrdiff_t>(*remaining_frame_count_ - frame_count, 0);
  }

  /// Calls `operation`. If that fails on a GPU that `DeviceChoice::kAuto` selected, repeats it on the CPU, which also
  /// needs less memory.
  template <class Operation>
  void run_with_cpu_fallback(Operation operation) {
    const MemoryScope memory_scope;
    try {
      return operation();
    } catch (const DeviceError&) {
      if (choice_ != DeviceChoice::kAuto) throw;
    } catch (const MemoryLimitError&) {
      if (choice_ != DeviceChoice::kAuto || !device_->get_traits().gpu) throw;
    }
    switch_device(open_cpu(tuning_.instruction_set));
    operation();
  }

  void try_switch_to_gpu() {
    has_tried_gpu_ = true;
    try {
      switch_device(open_cuda(tuning_.gpu));
    } catch (const DeviceError&) {
      return;
    } catch (const MemoryLimitError&) {
      return;
    }
  }

  void switch_device(const std::shared_ptr<Device>& device) {
    auto context = std::make_unique<DeviceContext>(device, tuning_, scenes_);
    if (!drawing_.empty()) context->drawing_pipeline.set_drawing(drawing_);
    scenes_.release_device();
    context_ = std::move(context);
    device_ = device;
    last_frame_kind_.reset();
  }

  DeviceChoice choice_;
  Tuning tuning_;
  std::shared_ptr<Device> device_;
  SolidScenes scenes_;
  std::unique_ptr<DeviceContext> context_;
  Drawing drawing_;
  Color background_{0, 0, 0, 0};
  std::optional<Box> bounds_;
  std::optional<FrameKind> last_frame_kind_;
  bool has_tried_gpu_ = false;
  std::optional<std::ptrdiff_t> remaining_frame_count_;
  std::ptrdiff_t rendered_frame_count_ = 0;
  Seconds gpu_saving_per_frame_{0};
};

int gpu_count() {
  return get_cuda_device_count();
}

Renderer::Renderer(DeviceChoice device, const Tuning& tuning) : state_(std::make_unique<State>(device, tuning)) {}
Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

void Renderer::set_solid(const Solid& solid, const ColorScheme& scheme, const std::optional<Section>& section) {
  state_->set_solid(solid, scheme, section);
}

void Renderer::set_drawing(const Drawing& drawing, const Color& background) {
  state_->set_drawing(drawing, background);
}

std::optional<Bounds> Renderer::bounds() {
  return state_->get_bounds();
}

Camera Renderer::fitted(Camera camera, double aspect) {
  if (const std::optional<Bounds> box = bounds()) camera.view_all(*box, aspect, true);
  return camera;
}

void Renderer::expect_frames(int frame_count) {
  state_->expect_frames(frame_count);
}

void Renderer::draw(const Camera& camera, const FrameOptions& options) {
  state_->render(camera, options);
}

void Renderer::draw(const Viewport& viewport, const FrameOptions& options) {
  state_->render(viewport, options);
}

void Renderer::draw(std::span<const Camera> cameras, const FrameOptions& options) {
  state_->render(cameras, options);
}

Frame Renderer::read(Memory memory) {
  return state_->read_frame(memory);
}

std::string Renderer::device_name() const {
  return state_->get_device_name();
}

}  // namespace kerf
