#include "drawing/encode/paint_table.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <format>

#include "kerf/error.h"

namespace kerf {
namespace {

constexpr std::size_t kMaxTexelCount = std::size_t{1} << 30;
/// The width of the ramp that represents a hard stop.
constexpr float kMinRampWidth = 1e-6F;

float saturate(float value) {
  return value > 0 ? std::min(value, 1.0F) : 0;
}

WideColor pack_channels(const Color& color, float scale, float alpha) {
  const auto quantize = [](float value) { return static_cast<std::uint32_t>(std::rint(value * kWideChannelOne)); };
  return {quantize(saturate(color.red) * scale) | quantize(saturate(color.blue) * scale) << 16,
          quantize(saturate(color.green) * scale) | quantize(alpha) << 16};
}

WideColor pack_straight_alpha(const Color& color) {
  return pack_channels(color, 1, saturate(color.alpha));
}

/// Box filter: each texel of `target_level` is the mean of the area of `source_level` that it covers.
void downsample_level(const std::uint32_t* texels, const MipLevel& source_level, std::uint32_t* out,
                      const MipLevel& target_level) {
  // A target texel covers two source texels, or three with unequal weights if `source_size` is odd.
  const auto compute_weights = [](int index, int source_size, int target_size) -> std::array<float, 3> {
    if (source_size == 1) return {1, 0, 0};
    if (source_size % 2 == 0) return {0.5F, 0.5F, 0};
    const auto size = static_cast<float>(source_size);
    return {static_cast<float>(target_size - index) / size, static_cast<float>(target_size) / size,
            static_cast<float>(index + 1) / size};
  };
  std::vector<float> row_sums(4 * static_cast<std::size_t>(source_level.width + 2));
  for (int y = 0; y < target_level.height; ++y) {
    std::ranges::fill(row_sums, 0.0F);
    const std::array<float, 3> row_weights = compute_weights(y, source_level.height, target_level.height);
    for (int j = 0; j < 3 && row_weights[j] > 0; ++j) {
      const auto* bytes =
          reinterpret_cast<const std::uint8_t*>(texels + static_cast<std::size_t>(2 * y + j) * source_level.width);
      for (int i = 0; i < 4 * source_level.width; ++i) row_sums[i] += row_weights[j] * static_cast<float>(bytes[i]);
    }
    auto* bytes = reinterpret_cast<std::uint8_t*>(out + static_cast<std::size_t>(y) * target_level.width);
    for (int x = 0; x < target_level.width; ++x) {
      const std::array<float, 3> column_weights = compute_weights(x, source_level.width, target_level.width);
      for (int c = 0; c < 4; ++c) {
        const float* sums = &row_sums[8 * x + c];
        bytes[4 * x + c] = static_cast<std::uint8_t>(
            std::rint(column_weights[0] * sums[0] + column_weights[1] * sums[4] + column_weights[2] * sums[8]));
      }
    }
  }
}

}  // namespace

WideColor to_wide_color(const Color& color, float opacity) {
  const float alpha = saturate(color.alpha) * saturate(opacity);
  return pack_channels(color, alpha, alpha);
}

std::uint32_t PaintTable::add(const PaintRecord& paint) {
  paints.push_back(paint);
  return static_cast<std::uint32_t>(paints.size() - 1);
}

PaintTable::Range PaintTable::add_ramps(const Gradient& gradient) {
  const auto first = static_cast<std::uint32_t>(ramps.size());
  const std::vector<Gradient::Stop>& stops = gradient.stops;
  float start = saturate(stops[0].offset);
  for (std::size_t i = 0; i == 0 || i + 1 < stops.size(); ++i) {
    const Gradient::Stop& next = stops[std::min(i + 1, stops.size() - 1)];
    const float end = std::max(saturate(next.offset), start + kMinRampWidth);
    ramps.push_back(
        {start, end, 65535 / (end - start), pack_straight_alpha(stops[i].color), pack_straight_alpha(next.color)});
    start = end;
  }
  return {first, static_cast<std::uint32_t>(ramps.size() - first)};
}

std::uint32_t PaintTable::add(const Gradient& gradient, const Transform& to_object) {
  Range& range = cached_ranges_[&gradient];
  if (range.count == 0) range = add_ramps(gradient);
  PaintRecord paint{
      .first_index = range.first,
      .entry_count = range.count,
      .kind = PaintRecord::Kind::kLinear,
      .spread = gradient.spread,
      .opaque = std::ranges::all_of(gradient.stops, [](const auto& stop) { return stop.color.alpha >= 1; })};
  const Point2 axis = gradient.end - gradient.start;
  Transform from_unit{axis.x, axis.y, -axis.y, axis.x, gradient.start.x, gradient.start.y};
  if (gradient.radii) {
    const auto [start_radius, end_radius] = *gradient.radii;
    const double size = std::max(std::abs(end_radius - start_radius), std::hypot(axis.x, axis.y));
    from_unit = {size, 0, 0, size, gradient.start.x, gradient.start.y};
    paint.kind = PaintRecord::Kind::kRadial;
    paint.center_x = static_cast<float>(axis.x / size);
    paint.center_y = static_cast<float>(axis.y / size);
    paint.radius = static_cast<float>(start_radius / size);
    paint.radius_delta = static_cast<float>((end_radius - start_radius) / size);
  }
  paint.to_source = (to_object * from_unit).inverse();
  if (!from_unit.is_regular())
    paint = {.to_source = {0, 0, 0, 0, 2, 0},
             .first_index = range.first,
             .entry_count = range.count,
             .kind = PaintRecord::Kind::kLinear,
             .opaque = paint.opaque};
  return add(paint);
}

PaintTable::Range PaintTable::add_mip_levels(const Bitmap& bitmap) {
  if (texels.size() + 2 * bitmap.pixels.size() > kMaxTexelCount) {
    throw Error(std::format("a bitmap of {}x{} pixels takes the drawing's bitmaps over the limit of {} pixels",
                            bitmap.width, bitmap.height, kMaxTexelCount / 2));
  }
  const auto first = static_cast<std::uint32_t>(mip_levels.size());
  std::size_t texel_count = texels.size();
  for (int width = bitmap.width, height = bitmap.height;;
       width = std::max(width / 2, 1), height = std::max(height / 2, 1)) {
    mip_levels.push_back({static_cast<std::uint32_t>(texel_count), width, height});
    texel_count += static_cast<std::size_t>(width) * height;
    if (width == 1 && height == 1) break;
  }
  texels.resize(texel_count);
  std::memcpy(&texels[mip_levels[first].first_texel], bitmap.pixels.data(), bitmap.pixels.size() * sizeof(Pixel));
  for (std::size_t i = first + 1; i < mip_levels.size(); ++i) {
    downsample_level(&texels[mip_levels[i - 1].first_texel], mip_levels[i - 1], &texels[mip_levels[i].first_texel],
                     mip_levels[i]);
  }
  return {first, static_cast<std::uint32_t>(mip_levels.size() - first)};
}

std::uint32_t PaintTable::add(const Bitmap& bitmap, const Transform& to_object, bool pixelated) {
  Range& range = cached_ranges_[&bitmap];
  if (range.count == 0) range = add_mip_levels(bitmap);
  return add({.to_source = to_object.inverse(),
              .first_index = range.first,
              .entry_count = range.count,
              .kind = PaintRecord::Kind::kBitmap,
              .pixelated = pixelated});
}

std::uint32_t PaintTable::add_offscreen(std::uint32_t target_index) {
  return add({.first_index = target_index, .kind = PaintRecord::Kind::kOffscreen});
}

}  // namespace kerf
