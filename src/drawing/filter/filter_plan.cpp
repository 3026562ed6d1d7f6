#include "drawing/filter/filter_plan.h"

#include <algorithm>
#include <cmath>

namespace kerf {
namespace {

using Operator = effect::Composite::Operator;

/// A blur is downsampled by 2 while its standard deviation stays at or above this value.
constexpr double kMinDeviationPixels = 2.5;
constexpr int kMaxDownsampleLevel = 20;

Point2 round_offset(Point2 offset) {
  return {std::round(offset.x), std::round(offset.y)};
}

Rectangle expand(const Rectangle& rectangle, Point2 radius) {
  return rectangle.grown(std::abs(radius.x), std::abs(radius.y));
}

/// Returns whether `step` may produce visible pixels where its inputs are transparent black.
bool affects_transparent_black(const FilterStep& step) {
  if (const auto* matrix = std::get_if<effect::ColorMatrix>(&step.effect)) return matrix->values[19] > 0;
  if (const auto* composite = std::get_if<effect::Composite>(&step.effect))
    return composite->op == Operator::kArithmetic && composite->k[3] > 0;
  if (const auto* transfer = std::get_if<effect::Transfer>(&step.effect)) {
    const effect::Transfer::Function& alpha = transfer->channels[3];
    return alpha.table.empty() ? alpha.offset > 0 || alpha.exponent <= 0 : alpha.table[0] > 0;
  }
  return !std::holds_alternative<effect::Blend>(step.effect) && !std::holds_alternative<effect::Merge>(step.effect);
}

}  // namespace

Rectangle round_out_to_level(const Rectangle& rectangle, DownsampleLevel level) {
  // A coordinate within this distance of the grid snaps to it.
  constexpr double kRoundingTolerance = 1e-3;
  const Point2 pixel_size = level.get_pixel_size();
  const Rectangle rounded{std::floor((rectangle.left + kRoundingTolerance) / pixel_size.x) * pixel_size.x,
                          std::floor((rectangle.top + kRoundingTolerance) / pixel_size.y) * pixel_size.y,
                          std::ceil((rectangle.right - kRoundingTolerance) / pixel_size.x) * pixel_size.x,
                          std::ceil((rectangle.bottom - kRoundingTolerance) / pixel_size.y) * pixel_size.y};
  return rounded.width() > 0 && rounded.height() > 0 ? rounded : Rectangle{};
}

FilterPlan::FilterPlan(const FilterTarget& target, const Viewport& viewport, double margin)
    : target_(target), viewport_(viewport), margin_(margin) {
  const Transform to_pixels = viewport.to_pixels();
  const Rectangle filter_region = round_out_to_level(target.filter->region.mapped(to_pixels), {});
  for (int source = 0; source < kSourceCount; ++source)
    add_step(filter_region, target.source->bounds.mapped(to_pixels).grown(margin, margin));
  for (int step = 0; step < std::ssize(target.filter->steps); ++step) {
    add_step(round_out_to_level(get_step(step).region.mapped(to_pixels), {}).intersection(filter_region),
             compute_unclipped_extent(step));
  }
}

void FilterPlan::add_step(const Rectangle& region, const Rectangle& unclipped_extent) {
  regions_.push_back(region);
  extents_.push_back(round_out_to_level(unclipped_extent.intersection(region), {}));
  clipped_by_region_.push_back(!region.contains(unclipped_extent));
}

Rectangle FilterPlan::compute_unclipped_extent(int index) const {
  const FilterStep& step = get_step(index);
  const Rectangle unbounded = Rectangle{0, 0, 0, 0}.grown(1e300, 1e300);
  Rectangle inputs;
  for (const int input : step.inputs) inputs.add(get_extent(input));
  if (const auto* flood = std::get_if<effect::Flood>(&step.effect))
    return flood->color.alpha > 0 ? unbounded : Rectangle{};
  if (const DrawingRoot* image_root = target_.image_roots[index])
    return image_root->bounds.mapped(viewport_.to_pixels()).grown(margin_, margin_);
  if (const auto* blur = std::get_if<effect::Blur>(&step.effect))
    return expand(inputs, to_pixel_length(blur->deviation) * effect::Blur::kReach);
  if (const auto* offset = std::get_if<effect::Offset>(&step.effect))
    return inputs.moved(round_offset(to_pixel_length(offset->shift)));
  if (const auto* morphology = std::get_if<effect::Morphology>(&step.effect))
    return morphology->dilate ? expand(inputs, to_pixel_length(morphology->radius)) : inputs;
  if (const auto* displacement = std::get_if<effect::Displacement>(&step.effect))
    return expand(get_extent(step.inputs[0]), to_pixel_length(displacement->scale) * 0.5);
  if (const auto* composite = std::get_if<effect::Composite>(&step.effect);
      composite != nullptr && composite->op == Operator::kIn) {
    return get_extent(step.inputs[0]).intersection(get_extent(step.inputs[1]));
  }
  return affects_transparent_black(step) ? unbounded : inputs;
}

bool FilterPlan::can_downsample(int index) const {
  // Downsampled rendering averages in sRGB. That differs from the mean in linear RGB, unless there is only one paint.
  const auto can_render_downsampled = [&](const DrawingRoot& root) {
    return root.is_scalable &&
           (root.leaf_count <= 1 || std::ranges::none_of(target_.filter->steps, &FilterStep::linear_rgb));
  };
  if (index < 0)
    return index == FilterStep::kSourceAlpha ? target_.source->is_scalable : can_render_downsampled(*target_.source);
  const auto& effect = get_step(index).effect;
  if (const DrawingRoot* image_root = target_.image_roots[index]) return can_render_downsampled(*image_root);
  if (const auto* blend = std::get_if<effect::Blend>(&effect)) return blend->mode == BlendMode::kNormal;
  if (const auto* composite = std::get_if<effect::Composite>(&effect)) return composite->op == Operator::kOver;
  return std::holds_alternative<effect::Flood>(effect) || std::holds_alternative<effect::Offset>(effect) ||
         std::holds_alternative<effect::Merge>(effect);
}

DownsampleLevel FilterPlan::compute_blur_level(int step) const {
  const Point2 deviation = to_pixel_length(std::get<effect::Blur>(get_step(step).effect).deviation);
  const auto compute_level = [](double deviation_pixels) {
    return std::clamp(std::ilogb(std::max(deviation_pixels / kMinDeviationPixels, 1.0)), 0, kMaxDownsampleLevel);
  };
  return {compute_level(deviation.x), compute_level(deviation.y)};
}

FilterImageKey FilterPlan::get_result_key() const {
  const int last = static_cast<int>(target_.filter->steps.size()) - 1;
  // A final blur stays downsampled: texture sampling magnifies it, and the painted path clips it to the filter region.
  if (std::holds_alternative<effect::Blur>(get_step(last).effect) &&
      get_region(last) == get_region(FilterStep::kSource))
    return {last, false, compute_blur_level(last)};
  return {last};
}

std::vector<FilterImageKey> FilterPlan::get_input_keys(const FilterImageKey& key) const {
  if (key.clipped && key.step >= 0 && std::holds_alternative<effect::Blur>(get_step(key.step).effect)) {
    const DownsampleLevel blur_level = compute_blur_level(key.step);
    return {{key.step, false, {std::max(blur_level.x, key.level.x), std::max(blur_level.y, key.level.y)}}};
  }
  if (key.clipped && key.level != DownsampleLevel{} && !can_downsample(key.step)) return {{key.step}};
  std::vector<FilterImageKey> keys;
  if (key.step < 0) return keys;
  for (const int input : get_step(key.step).inputs) keys.push_back({input, true, key.level});
  return keys;
}

Rectangle FilterPlan::compute_input_region(const FilterImageKey& key, const Rectangle& requested,
                                           std::size_t input_index) const {
  const FilterStep& step = get_step(key.step);
  const Point2 pixel_size = key.level.get_pixel_size();
  if (const auto* blur = std::get_if<effect::Blur>(&step.effect))
    return expand(requested, to_pixel_length(blur->deviation) * effect::Blur::kReach + pixel_size);
  if (const auto* offset = std::get_if<effect::Offset>(&step.effect))
    return requested.moved(round_offset(to_pixel_length(offset->shift)) * -1);
  if (const auto* morphology = std::get_if<effect::Morphology>(&step.effect))
    return expand(requested, to_pixel_length(morphology->radius) + pixel_size);
  if (const auto* displacement = std::get_if<effect::Displacement>(&step.effect);
      displacement != nullptr && input_index == 0) {
    return expand(requested, to_pixel_length(displacement->scale) * 0.5).grown(1, 1);
  }
  const Rectangle& input_region = get_region(step.inputs[input_index]);
  if (const auto* convolution = std::get_if<effect::Convolution>(&step.effect)) {
    const Rectangle neighborhood = requested.grown(convolution->columns, convolution->rows);
    return input_region.contains(neighborhood) ||
                   (convolution->border != effect::Convolution::Border::kWrap && input_region.contains(requested))
               ? neighborhood
               : input_region;
  }
  if (std::holds_alternative<effect::Tile>(step.effect))
    return input_region.contains(requested) ? requested : input_region;
  return std::holds_alternative<effect::Lighting>(step.effect) ? requested.grown(1, 1) : requested;
}

FilterPlan::RegionsOfInterest FilterPlan::compute_regions_of_interest(const Rectangle& requested) const {
  RegionsOfInterest regions{{get_result_key(), requested}};
  // In reverse topological order, each image is visited after all images that read it.
  for (auto next = regions.end(); next != regions.begin();) {
    auto& [key, interest] = *--next;
    const Point2 pixel_size = key.level.get_pixel_size();
    // Upsampling an unclipped image reads one pixel beyond its extent.
    interest = round_out_to_level(
        interest.intersection(key.clipped ? get_extent(key.step) : expand(get_extent(key.step), pixel_size)),
        key.level);
    const std::vector<FilterImageKey> sources = get_input_keys(key);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const FilterImageKey& source = sources[i];
      Rectangle& input_interest = regions[source];
      if (interest.empty()) continue;
      input_interest.add(source.step != key.step    ? compute_input_region(key, interest, i)
                         : source.level > key.level ? expand(interest, source.level.get_pixel_size())
                                                    : interest);
    }
  }
  return regions;
}

}  // namespace kerf
