// Computes the images of a filter in dependency order, and converts between their color spaces.
#include "drawing/filter/filter_executor.h"

#include <algorithm>
#include <cmath>

#include "support/deadline.h"

namespace kerf {
namespace {

constexpr float kUnbounded = 1e9F;

}  // namespace

PixelRect FilterExecutor::to_pixel_rect(const Rectangle& rectangle, DownsampleLevel level) {
  constexpr double kMaxCoordinate = 1 << 29;
  const Point2 pixel_size = level.get_pixel_size();
  const Rectangle clamped = rectangle.mapped(Transform::scaling(1 / pixel_size.x, 1 / pixel_size.y))
                                .intersection({-kMaxCoordinate, -kMaxCoordinate, kMaxCoordinate, kMaxCoordinate});
  if (clamped.empty()) return {};
  return {static_cast<int>(clamped.left), static_cast<int>(clamped.top), static_cast<int>(clamped.width()),
          static_cast<int>(clamped.height())};
}

FilterImageJob FilterExecutor::make_job(const FilterImage& output, int rows_per_work_item) {
  if (free_counter_count_ == 0) {
    free_counter_count_ = 64;
    work_counters_ = image_stack_.allocate_words(device_, free_counter_count_);
    device_.clear(work_counters_, free_counter_count_ * sizeof *work_counters_);
  }
  const int width = device_.get_traits().drawing.filter_work_item_width;
  const std::uint32_t work_item_count =
      (output.rect.width + width - 1) / width * ((output.rect.height + rows_per_work_item - 1) / rows_per_work_item);
  constexpr double kMaxSmallPixelCount = 128 * 128;
  const bool is_small = 1.0 * output.rect.width * output.rect.height <= kMaxSmallPixelCount;
  return {{work_counters_ + --free_counter_count_, work_item_count, 1, is_small},
          width,
          output,
          -kUnbounded,
          -kUnbounded,
          kUnbounded,
          kUnbounded};
}

FilterImageJob FilterExecutor::make_job(const PixelRect& rect, int rows_per_work_item) {
  // A stride that is an odd multiple of 32 words avoids cache set conflicts between the rows of a column.
  const int stride = ((rect.width + 31) / 32 | 1) * 32;
  const auto allocate_plane = [&] {
    return image_stack_.allocate_words(device_, static_cast<std::size_t>(stride) * rect.height);
  };
  return make_job(FilterImage{allocate_plane(), allocate_plane(), rect, stride}, rows_per_work_item);
}

FilterImageJob FilterExecutor::make_job(const Task& task) {
  FilterImageJob job = make_job(task.rect);
  if (!task.key.clipped || !plan_.is_clipped_by_region(task.key.step)) return job;
  const Rectangle& region = plan_.get_region(task.key.step);
  const Point2 pixel_size = task.key.level.get_pixel_size();
  const auto to_relative = [](double coordinate, int origin) {
    return static_cast<float>(std::clamp<double>(coordinate - origin, -kUnbounded, kUnbounded));
  };
  job.left = to_relative(region.left / pixel_size.x, task.rect.left);
  job.top = to_relative(region.top / pixel_size.y, task.rect.top);
  job.right = to_relative(region.right / pixel_size.x, task.rect.left);
  job.bottom = to_relative(region.bottom / pixel_size.y, task.rect.top);
  return job;
}

PixelRect FilterExecutor::get_input_region(const Task& task) const {
  const PixelRect region =
      to_pixel_rect(plan_.get_region(plan_.get_target().filter->steps[task.key.step].inputs[0]), {});
  return {region.left, region.top, std::max(region.width, 1), std::max(region.height, 1)};
}

FilterImage FilterExecutor::render_input(const Task& task, const DrawingRoot& root, Conversion conversion) {
  const Point2 pixel_size = task.key.level.get_pixel_size();
  const Viewport& full_resolution = plan_.get_viewport();
  const Point2 scale{full_resolution.scale.x / pixel_size.x, full_resolution.scale.y / pixel_size.y};
  const DeviceImage image = image_stack_.allocate_image(device_, task.rect.width, task.rect.height);
  render_root_(root, {full_resolution.origin + Point2{task.rect.left / scale.x, task.rect.top / scale.y}, scale},
               image);
  const FilterImage rgba8_image{image.pixels, nullptr, task.rect, image.stride};
  if (conversion == Conversion::kNone && task.key.level == DownsampleLevel{}) return rgba8_image;
  CopyJob copy{make_job(task), rgba8_image};
  copy.conversion = conversion;
  return launch(copy);
}

FilterImage FilterExecutor::convert_color_space(const Result& result, bool linear) {
  if (result.linear == linear || result.image.rect.width == 0) return result.image;
  CopyJob copy{make_job(result.image.rect), result.image};
  copy.conversion = linear ? Conversion::kToLinear : Conversion::kToSrgb;
  return launch(copy);
}

FilterExecutor::Result FilterExecutor::compute_image(const FilterImageKey& key, const PixelRect& rect) {
  check_deadline();
  Task task{key, rect};
  const std::vector<FilterStep>& steps = plan_.get_target().filter->steps;
  const std::vector<FilterImageKey> inputs = plan_.get_input_keys(key);
  if (!inputs.empty() && inputs[0].step == key.step) {
    const Result& source = results_.at(inputs[0]);
    // A filter's source is downsampled in the color space that the filter uses.
    const bool linear = source.linear || (key.step < 0 && std::ranges::any_of(steps, &FilterStep::linear_rgb));
    const Point2 source_pixel_size = inputs[0].level.get_pixel_size();
    const Point2 target_pixel_size = key.level.get_pixel_size();
    CopyJob copy{make_job(task), convert_color_space(source, linear), target_pixel_size.x / source_pixel_size.x,
                 target_pixel_size.y / source_pixel_size.y};
    // The input is already clipped, unless it is a downsampled blur.
    if (inputs[0].clipped) copy.left = copy.top = -(copy.right = copy.bottom = kUnbounded);
    return {launch(copy), linear};
  }
  if (key.step < 0)
    return {render_input(task, *plan_.get_target().source,
                         key.step == FilterStep::kSourceAlpha ? Conversion::kToAlpha : Conversion::kNone)};

  const FilterStep& step = steps[key.step];
  const auto is_effect = [&]<class Effect>(const Effect&) { return std::holds_alternative<Effect>(step.effect); };
  // An effect that only moves pixels preserves the color space of its input.
  const bool only_moves_pixels =
      is_effect(effect::Offset{}) || is_effect(effect::Tile{}) || is_effect(effect::Displacement{});
  task.linear = only_moves_pixels ? results_.at(inputs[0]).linear : step.linear_rgb && !is_effect(effect::Picture{});
  for (const FilterImageKey& input : inputs) {
    const Result& result = results_.at(input);
    const bool skips_conversion = input.step == FilterStep::kSourceAlpha || is_effect(effect::Lighting{}) ||
                                  (only_moves_pixels && task.inputs.empty());
    task.inputs.push_back(skips_conversion ? result.image : convert_color_space(result, step.linear_rgb));
  }
  return {std::visit([&](const auto& effect) { return apply_effect(task, effect); }, step.effect), task.linear};
}

void FilterExecutor::run(const FilterPlan::RegionsOfInterest& regions, const FilterImage& output) {
  for (const auto& [key, interest] : regions)
    results_[key] = interest.empty() ? Result{} : compute_image(key, to_pixel_rect(interest, key.level));
  const Result& result = results_.at(plan_.get_result_key());
  CopyJob copy{make_job(output), result.image};
  copy.conversion = result.linear ? Conversion::kToSrgb : Conversion::kNone;
  launch(copy);
}

}  // namespace kerf
