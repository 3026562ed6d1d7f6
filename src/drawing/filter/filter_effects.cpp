// Converts each filter effect to kernel jobs, with lengths in pixels.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include <glm/geometric.hpp>

#include "color/color_spaces.h"
#include "drawing/filter/filter_executor.h"
#include "math/vectors.h"

namespace kerf {
namespace {

Color to_color_space(Color color, bool linear) {
  if (!linear) return color;
  const Channels linear_rgb = *from_srgb("srgb-linear", {color.red, color.green, color.blue});
  return {static_cast<float>(linear_rgb[0]), static_cast<float>(linear_rgb[1]), static_cast<float>(linear_rgb[2]),
          color.alpha};
}

/// Sets the radius and the weights of `job`. `deviation` is in full-resolution pixels. The variance that downsampling
/// and upsampling add, 0.25, is subtracted.
void set_gaussian(BlurJob& job, double deviation, double pixel_size) {
  const double variance = std::pow(deviation / pixel_size, 2) - (pixel_size > 1 ? 0.25 : 0);
  job.radius = static_cast<int>(
      std::min<double>(std::ceil(effect::Blur::kReach * std::sqrt(std::max(variance, 0.0))), kMaxBlurRadius));
  std::array<double, kMaxBlurRadius + 1> weights{1};
  for (int i = 1; i <= job.radius; ++i) weights[i] = std::exp(-i * i / (2 * variance));
  const double sum = 2 * std::reduce(weights.begin(), weights.end()) - 1;
  for (int i = 0; i <= job.radius; ++i)
    job.weights[i] = static_cast<std::uint32_t>(std::lround(weights[i] / sum * 65535)) * 0x10001;
}

/// Returns the permutation and the gradients that SVG specifies for `seed`, from the Park-Miller generator.
std::vector<std::uint32_t> make_noise_lattice(std::int64_t seed) {
  constexpr std::int64_t kModulus = 2147483647;
  seed = seed <= 0 ? -(seed % (kModulus - 1)) + 1 : std::min(seed, kModulus - 1);
  const auto next_random = [&] { return seed = seed * 16807 % kModulus; };
  std::vector<std::uint32_t> lattice(9 * kLatticeSize);
  for (int channel = 0; channel < 4; ++channel) {
    for (int i = 0; i < kLatticeSize; ++i) {
      const auto x = static_cast<float>(next_random() % (2 * kLatticeSize) - kLatticeSize);
      const auto y = static_cast<float>(next_random() % (2 * kLatticeSize) - kLatticeSize);
      const float length = std::max(std::hypot(x, y), 1.0F);
      lattice[(1 + 2 * channel) * kLatticeSize + i] = std::bit_cast<std::uint32_t>(x / length);
      lattice[(2 + 2 * channel) * kLatticeSize + i] = std::bit_cast<std::uint32_t>(y / length);
    }
  }
  std::iota(lattice.begin(), lattice.begin() + kLatticeSize, 0);
  for (int i = kLatticeSize - 1; i > 0; --i) std::swap(lattice[i], lattice[next_random() % kLatticeSize]);
  return lattice;
}

/// Stitching adjusts `frequency` to the nearest value that gives an integer number of cells across the region.
TurbulenceJob::Axis make_noise_axis(double frequency, bool stitch, double region_start, double region_size,
                                    double first_pixel, double pixel_size) {
  if (!stitch || frequency == 0) return {first_pixel * frequency, pixel_size * frequency};
  const double cell_count = frequency * region_size;
  const double period = cell_count * cell_count < std::floor(cell_count) * std::ceil(cell_count)
                            ? std::floor(cell_count)
                            : std::ceil(cell_count);
  frequency = period / region_size;
  return {first_pixel * frequency, pixel_size * frequency, std::floor(region_start * frequency) + period, period};
}

std::array<float, 3> to_floats(const Vec3& v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

}  // namespace

FilterImage FilterExecutor::apply_effect(const Task& task, const effect::Flood& flood) {
  return launch(FloodJob{make_job(task), to_wide_color(to_color_space(flood.color, task.linear))});
}

FilterImage FilterExecutor::apply_effect(const Task& task, const effect::Picture& /*picture*/) {
  return render_input(task, *plan_.get_target().image_roots[task.key.step], Conversion::kNone);
}

FilterImage FilterExecutor::apply_effect(const Task& task, const effect::Turbulence& turbulence) {
  const Rectangle& region = plan_.get_target().filter->steps[task.key.step].region;
  const Transform from_pixels = plan_.get_viewport().to_pixels().inverse();
  const Point2 first = from_pixels({task.rect.left + 0.5, task.rect.top + 0.5});
  return launch(TurbulenceJob{
      make_job(task), upload<std::uint32_t>(make_noise_lattice(turbulence.seed)),
      make_noise_axis(turbulence.frequency.x, turbulence.stitch, region.left, region.width(), first.x, from_pixels.a),
      make_noise_axis(turbulence.frequency.y, turbulence.stitch, region.top, region.height(), first.y, from_pixels.d),
      std::min(turbulence.octaves, effect::Turbulence::kMostOctaves), turbulence.fractal});
}

FilterImage FilterExecutor::apply_effect(const Task& task, const effect::Blur& blur) {
  const Point2 deviation = plan_.to_pixel_length(blur.deviation);
  const Point2 pixel_size = task.key.level.get_pixel_size();
  const PixelRect& input_rect = task.inputs[0].rect;
  BlurJob horizontal_pass{make_job(PixelRect{task.rect.left, input_rect.top, task.rect.width, input_rect.height}),
                          task.inputs[0], true};
  set_gaussian(horizontal_pass, deviation.x, pixel_size.x);
  BlurJob vertical_pass{make_job(task), launch(horizontal_pass), false};
  set_gaussian(vertical_pass, deviation.y, pixel_size.y);
  return launch(vertical_pass);
}

FilterImage FilterExecutor::apply_effect(const Task& task, const effect::Offset& offset) {
  const Point2 translation = plan_.to_pixel_length(offset.shift);
  const Point2 pixel_size = task.key.level.get_pixel_size();
  // Kernels store the offset as an int. No two images are this far apart, so clamping does not change the result.
  constexpr double kMaxOffsetPixels = 1 << 24;
  const auto to_input_offset = [&](double distance, double size) {
    return std::clamp(-std::round(distance) / size, -kMaxOffsetPixels, +kMaxOffsetPixels);
  };
  return launch(CopyJob{make_job(task), task.inputs[0], 1, 1, to_input_offset(translation.x, pixel_size.x),
                        to_input_offset(translation.y, pixel_size.y)});
}

FilterImage FilterExecutor::apply_effect(const Task& task, const effect::Morphology& morphology) {
  const Point2 radii = plan_.to_pixel_length(morphology.radius);
  FilterImage image = task.inputs[0];
  const PixelRect transposed{task.rect.top, task.rect.left, task.rect.height, task.rect.width};
  for (const auto& [radius_pixels, requested] : {std::pair(radii.y, task.rect), std::pair(radii.x, transposed)}) {
    // A radius above the combined span of the input and the output gives the same result.
    const int span = std::max(image.rect.top + image.rect.height, requested.top + requested.height) -
                     std::min(image.rect.top, requested.top);
    const auto radius = static_cast<int>(std::clamp<double>(std::round(radius_pixels), 0, span));
    const PixelRect rect{image.rect.left, requested.top, image.rect.width, requested.height};
    image = launch(MorphologyJob{make_job(rect, 2 * radius + 1), image, radius, morphology.dilate});
    image = launch(TransposeJob{make_job(PixelRect{rect.top, rect.left, rect.height, rect.width}), image});
  }
  return image;
}

FilterImage FilterExecutor::apply_effect(const Task& task, const effect::Tile& /*tile*/) {
  return launch(TileJob{make_job(task), task.inputs[0], get_input_region(task)});
}

FilterImage FilterExecutor::apply_effect(const Task& task, const effect::ColorMatrix& matrix) {
  return launch(ColorMatrixJob{make_job(task), task.inputs[0], matrix.values});
}

FilterImage FilterExecutor::apply_effect(const Task& task, const effect::Transfer& transfer) {
  TransferJob job{make_job(task), task.inputs[0]};
  std::ranges::transform(transfer.channels, job.channels.begin(), [&](const effect::Transfer::Function& function) {
    return TransferJob::Function{function.amplitude,
                                 function.exponent,
                                 function.offset,
                                 upload<float>(function.table),
                                 static_cast<int>(function.table.size()),
                                 function.discrete};
  });
  return launch(job);
}

FilterImage FilterExecutor::apply_effect(const Task& task, const effect::Convolution& convolution) {
  return launch(ConvolutionJob{make_job(task), task.inputs[0], get_input_region(task),
                               reinterpret_cast<const float*>(upload<float>(convolution.weights)), convolution.columns,
                               convolution.rows, convolution.target_x, convolution.target_y, convolution.bias,
                               convolution.border, convolution.preserve_alpha});
}

FilterImage FilterExecutor::apply_effect(const Task& task, const effect::Lighting& lighting) {
  const Transform to_pixels =
      Transform::translation(-task.rect.left, -task.rect.top) * plan_.get_viewport().to_pixels();
  const auto to_pixel_space = [&](const std::array<double, 3>& p) {
    const Point2 pixel = to_pixels({p[0], p[1]});
    return Vec3(pixel.x, pixel.y, p[2] * std::hypot(to_pixels.a, to_pixels.d) / std::numbers::sqrt2);
  };
  const auto& [x, y, z] = lighting.position;
  const Vec3 position = lighting.source == effect::Lighting::Source::kDistant ? glm::normalize(Vec3(x, y, z))
                                                                              : to_pixel_space(lighting.position);
  const double cone = std::min(std::abs(lighting.cone_degrees.value_or(90)), 90.0F) * std::numbers::pi / 180;
  return launch(LightingJob{make_job(task), task.inputs[0], to_pixel_rect(plan_.get_region(task.key.step), {}),
                            lighting.source, to_floats(position),
                            to_floats(glm::normalize(to_pixel_space(lighting.points_at) - position)),
                            lighting.spot_exponent, static_cast<float>(std::cos(cone)),
                            to_color_space(lighting.color, task.linear), lighting.surface_scale, lighting.constant,
                            lighting.specular_exponent.value_or(1), lighting.specular_exponent.has_value()});
}

FilterImage FilterExecutor::apply_effect(const Task& task, const effect::Blend& blend) {
  return launch(CombineJob{make_job(task), task.inputs[0], task.inputs[1], blend.mode});
}

FilterImage FilterExecutor::apply_effect(const Task& task, const effect::Composite& composite) {
  return launch(CombineJob{make_job(task), task.inputs[0], task.inputs[1], BlendMode::kNormal, composite});
}

FilterImage FilterExecutor::apply_effect(const Task& task, const effect::Displacement& displacement) {
  const Point2 scale = plan_.to_pixel_length(displacement.scale);
  return launch(DisplacementJob{make_job(task), task.inputs[0], task.inputs[1], static_cast<float>(scale.x),
                                static_cast<float>(scale.y), displacement.x_channel, displacement.y_channel});
}

FilterImage FilterExecutor::apply_effect(const Task& task, const effect::Merge& /*merge*/) {
  // All passes but the last accumulate into one unclipped image.
  const std::size_t input_count = task.inputs.size();
  FilterImage below = input_count > 1 ? task.inputs[0] : FilterImage{};
  for (std::size_t i = 1; i + 1 < input_count; ++i)
    below = launch(CombineJob{i == 1 ? make_job(task.rect) : make_job(below), task.inputs[i], below});
  return launch(CombineJob{make_job(task), task.inputs.back(), below});
}

}  // namespace kerf
