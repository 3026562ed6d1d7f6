// Loads and stores of filter images, one vector of a row at a time.

namespace kerf::KERF_TARGET {

struct Workspace {};

KERF_INLINE Float get_lane_offsets() {
  return to_float(get_lane_index());
}

KERF_INLINE PackedColors mask_colors(Mask mask, const PackedColors& colors) {
  return {select(mask, colors.red_blue, Uint(0U)), select(mask, colors.green_alpha, Uint(0U))};
}

/// Returns the pixels of row `y` from column `x`, one per lane.
KERF_INLINE PackedColors load_row(const FilterImage& image, int x, int y) {
  x -= image.rect.left;
  y -= image.rect.top;
  if (y < 0 || y >= image.rect.height || x <= -kLaneCount || x >= image.rect.width)
    return to_packed_colors(WideColor{});
  const std::ptrdiff_t index = static_cast<std::ptrdiff_t>(y) * image.stride + x;
  const PackedColors colors = image.green_alpha == nullptr
                                  ? unpack_rgba8(load(image.red_blue + index))
                                  : PackedColors{load(image.red_blue + index), load(image.green_alpha + index)};
  if (x >= 0 && x + kLaneCount <= image.rect.width) return colors;
  return mask_colors(bits_to_mask(make_prefix_ballot(image.rect.width - x) & ~make_prefix_ballot(-x)), colors);
}

/// Returns the pixel at each lane's integer coordinates.
KERF_INLINE PackedColors gather_pixels(const FilterImage& image, Float x, Float y) {
  x = x - static_cast<float>(image.rect.left);
  y = y - static_cast<float>(image.rect.top);
  const Mask inside = (x >= 0.0F) & (y >= 0.0F) & (x < static_cast<float>(image.rect.width)) &
                      (y < static_cast<float>(image.rect.height));
  if (!any(inside)) return to_packed_colors(WideColor{});
  const Uint index = select(inside, to_int(y) * Uint(static_cast<std::uint32_t>(image.stride)) + to_int(x), Uint(0U));
  return mask_colors(inside, image.green_alpha == nullptr
                                 ? unpack_rgba8(gather(image.red_blue, index))
                                 : PackedColors{gather(image.red_blue, index), gather(image.green_alpha, index)});
}

/// Wraps an integer `coordinate` into [start, start + size).
KERF_INLINE Float wrap_coordinate(Float coordinate, int start, int size) {
  const Float from_start = coordinate - static_cast<float>(start);
  return coordinate - floor((from_start + 0.5F) * (1 / static_cast<float>(size))) * static_cast<float>(size);
}

/// `column` and `row` are relative to the top left of `output`.
KERF_INLINE void store_row(const FilterImage& output, int column, int row, const PackedColors& colors) {
  const std::ptrdiff_t index = static_cast<std::ptrdiff_t>(row) * output.stride + column;
  if (output.green_alpha == nullptr) return store(output.red_blue + index, pack_rgba8(colors));
  store(output.red_blue + index, colors.red_blue);
  store(output.green_alpha + index, colors.green_alpha);
}

/// Fills and clips `job.output`. `shade(x, y)` returns the colors of row `y` from column `x`.
template <class Shade>
KERF_INLINE void shade_image(const FilterImageJob& job, const Workgroup& workgroup, Shade shade) {
  const PixelRect& rect = job.output.rect;
  const int work_items_per_row = (rect.width + job.work_item_width - 1) / job.work_item_width;
  for_each_assigned_index(
      job.launch, workgroup, job.launch.work_item_count, 1, [&](std::uint32_t work_index) KERF_INLINE_LAMBDA {
        const int first_column = static_cast<int>(work_index % work_items_per_row) * job.work_item_width;
        const int first_row = static_cast<int>(work_index / work_items_per_row) * kFilterRowsPerWorkItem;
        for (int row = first_row; row < std::min(first_row + kFilterRowsPerWorkItem, rect.height); ++row) {
          const float row_coverage = std::max(std::min(row + 1.0F, job.bottom) - std::max(row + 0.0F, job.top), 0.0F);
          for (int column = first_column; column < std::min(first_column + job.work_item_width, rect.width);
               column += kLaneCount) {
            PackedColors colors = shade(rect.left + column, rect.top + row);
            if (row_coverage < 1 || column < job.left || column + kLaneCount > job.right) {
              const Float x = get_lane_offsets() + static_cast<float>(column);
              colors =
                  scale_colors(colors, duplicate_halves(to_int(max(min(x + 1.0F, job.right) - max(x, job.left), 0.0F) *
                                                               (row_coverage * kFullWeight))));
            }
            store_row(job.output, column, row, colors);
          }
        }
      });
}

/// Returns base^exponent to about five significant digits, for `base` >= 0.
KERF_INLINE Float approximate_pow(Float base, float exponent) {
  const Uint bits = float_to_bits(max(base, 1e-30F));
  const Float mantissa = bits_to_float((bits & Uint(0x7fffffU)) | Uint(0x3f800000U));
  const Float s = (mantissa - 1.0F) / (mantissa + 1.0F);
  const Float s2 = s * s;
  const Float series = mul_add(mul_add(mul_add(mul_add(s2, 1.0F / 9, 1.0F / 7), s2, 1.0F / 5), s2, 1.0F / 3), s2, 1.0F);
  const Float logarithm =
      clamp(mul_add(s * series, 2.885390082F, to_float(bits >> 23) - 127.0F) * exponent, -120.0F, 120.0F);
  const Float integer_part = floor(logarithm + 0.5F);
  const Float r = (logarithm - integer_part) * 0.693147181F;
  const Float exp_remainder =
      mul_add(mul_add(mul_add(mul_add(mul_add(r, 1.0F / 120, 1.0F / 24), r, 1.0F / 6), r, 0.5F), r, 1.0F), r, 1.0F);
  return exp_remainder * bits_to_float(to_int(integer_part + 127.0F) << 23);
}

/// Converts from straight alpha, and clamps the channels.
KERF_INLINE PackedColors premultiply(const Rgba& color) {
  const Float alpha = clamp(color.alpha, 0.0F, 1.0F);
  return to_packed_colors(Rgba{color.red, color.green, color.blue, 1.0F} * alpha);
}

}  // namespace kerf::KERF_TARGET
