#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "drawing/filter/filter_plan.h"
#include "drawing/filter/image_stack.h"
#include "drawing/filter/kernels/jobs.h"

namespace kerf {

/// Renders a root into an image.
using RenderRootFunction = std::function<void(const DrawingRoot&, const Viewport&, const DeviceImage&)>;

/// Runs the kernels for one rectangle of a filter's result. The caller releases what this allocates from `image_stack`.
class FilterExecutor {
 public:
  FilterExecutor(Device& device, ImageStack& image_stack, const FilterPlan& plan, const RenderRootFunction& render_root)
      : device_(device), image_stack_(image_stack), plan_(plan), render_root_(render_root) {}

  /// Computes each image in `regions`, and writes the result to `output` as sRGB RGBA8.
  void run(const FilterPlan::RegionsOfInterest& regions, const FilterImage& output);

  /// Converts a full-resolution `rectangle` that lies on the grid of `level` to the pixels of `level`.
  static PixelRect to_pixel_rect(const Rectangle& rectangle, DownsampleLevel level);

 private:
  struct Result {
    FilterImage image;
    bool linear = false;
  };

  /// The image that is being computed.
  struct Task {
    FilterImageKey key;
    PixelRect rect;
    std::vector<FilterImage> inputs;  ///< In the step's color space.
    bool linear = false;
  };

  Result compute_image(const FilterImageKey& key, const PixelRect& rect);
  FilterImage render_input(const Task& task, const DrawingRoot& root, Conversion conversion);
  FilterImage convert_color_space(const Result& result, bool linear);

  FilterImage apply_effect(const Task& task, const effect::Flood& flood);
  FilterImage apply_effect(const Task& task, const effect::Picture& picture);
  FilterImage apply_effect(const Task& task, const effect::Turbulence& turbulence);
  FilterImage apply_effect(const Task& task, const effect::Blur& blur);
  FilterImage apply_effect(const Task& task, const effect::Offset& offset);
  FilterImage apply_effect(const Task& task, const effect::Morphology& morphology);
  FilterImage apply_effect(const Task& task, const effect::Tile& tile);
  FilterImage apply_effect(const Task& task, const effect::ColorMatrix& matrix);
  FilterImage apply_effect(const Task& task, const effect::Transfer& transfer);
  FilterImage apply_effect(const Task& task, const effect::Convolution& convolution);
  FilterImage apply_effect(const Task& task, const effect::Lighting& lighting);
  FilterImage apply_effect(const Task& task, const effect::Blend& blend);
  FilterImage apply_effect(const Task& task, const effect::Composite& composite);
  FilterImage apply_effect(const Task& task, const effect::Displacement& displacement);
  FilterImage apply_effect(const Task& task, const effect::Merge& merge);

  /// Each returns a job that fills an image: `output`, a new image over `rect`, or a new image for `task` that is
  /// clipped to the step's region.
  FilterImageJob make_job(const FilterImage& output, int rows_per_work_item = kFilterRowsPerWorkItem);
  FilterImageJob make_job(const PixelRect& rect, int rows_per_work_item = kFilterRowsPerWorkItem);
  FilterImageJob make_job(const Task& task);
  PixelRect get_input_region(const Task& task) const;

  template <class Job>
  FilterImage launch(const Job& job) {
    device_.run<FilterJob>(job);
    return job.output;
  }

  template <class T>
  const std::uint32_t* upload(std::span<const T> values) {
    static_assert(sizeof(T) == sizeof(std::uint32_t));
    std::uint32_t* words = image_stack_.allocate_words(device_, values.size());
    device_.upload(words, values.data(), values.size_bytes());
    return words;
  }

  Device& device_;
  ImageStack& image_stack_;
  const FilterPlan& plan_;
  const RenderRootFunction& render_root_;
  std::map<FilterImageKey, Result> results_;
  std::uint32_t* work_counters_ = nullptr;
  int free_counter_count_ = 0;
};

}  // namespace kerf
