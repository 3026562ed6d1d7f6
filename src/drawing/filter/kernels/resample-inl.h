// Filter kernels that resample or rearrange pixels: copy, transpose, tile and displacement.

namespace kerf::KERF_TARGET {

KERF_CPU_NOINLINE PackedColors convert_colors(const PackedColors& colors, Conversion conversion) {
  if (conversion == Conversion::kToAlpha) return {Uint(0U), colors.green_alpha & Uint(0xffff0000U)};
  if (!any(!equal(colors.red_blue | colors.green_alpha << 16, Uint(0U)))) return colors;
  const auto convert_channel = [&](Float c) KERF_INLINE_LAMBDA {
    if (conversion == Conversion::kToLinear)
      return select(c <= 0.04045F, c * (1 / 12.92F), approximate_pow((c + 0.055F) * (1 / 1.055F), 2.4F));
    return select(c <= 0.0031308F, c * 12.92F, mul_add(approximate_pow(c, 1 / 2.4F), 1.055F, -0.055F));
  };
  const Rgba color = unpremultiply(to_rgba(colors));
  return premultiply(
      {convert_channel(color.red), convert_channel(color.green), convert_channel(color.blue), color.alpha});
}

/// Interpolates linearly along an axis that is magnified or translated, and box-filters along one that is minified.
KERF_CPU_NOINLINE PackedColors resample(const CopyJob& job, int x, int y) {
  const auto get_first_center = [](int index, double scale, double offset) {
    return static_cast<float>(index * scale + offset + (std::min(scale, 1.0) - 1) / 2);
  };
  const Float left =
      mul_add(get_lane_offsets(), static_cast<float>(job.scale_x), get_first_center(x, job.scale_x, job.offset_x));
  const float top = get_first_center(y, job.scale_y, job.offset_y);
  const int column_count = static_cast<int>(std::max(job.scale_x, 1.0));
  const int row_count = static_cast<int>(std::max(job.scale_y, 1.0));
  const Float fraction_x = left - floor(left);
  const float fraction_y = top - std::floor(top);
  // Pixels outside the input are transparent, so the loops skip them at any minification.
  const PixelRect& rect = job.input.rect;
  const int first_row = static_cast<int>(std::max(static_cast<float>(rect.top) - std::floor(top), 0.0F));
  const int last_row = static_cast<int>(std::min(static_cast<float>(rect.top + rect.height) - std::floor(top),
                                                 fraction_y > 0 ? row_count : row_count - 1.0F));
  const Float first_column = max(static_cast<float>(rect.left) - floor(left), 0.0F);
  const int last_column = std::min(any(fraction_x > 0.0F) ? column_count : column_count - 1, rect.width);
  Rgba sum{0.0F, 0.0F, 0.0F, 0.0F};
  for (int row = first_row; row <= last_row; ++row) {
    const float row_weight = row == 0 ? 1 - fraction_y : row == row_count ? fraction_y : 1;
    for (int step = 0; step <= last_column; ++step) {
      const Float column = first_column + static_cast<float>(step);
      const Float weight = min(column + 1.0F - fraction_x, 1.0F) *
                           clamp(static_cast<float>(column_count) + fraction_x - column, 0.0F, 1.0F);
      sum = mul_add(to_rgba(gather_pixels(job.input, floor(left) + column, std::floor(top) + static_cast<float>(row))),
                    weight * row_weight, sum);
    }
  }
  return to_packed_colors(sum * (1 / (static_cast<float>(column_count) * static_cast<float>(row_count))));
}

KERF_FUNCTION void run(const CopyJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  const auto offset_x = static_cast<int>(job.offset_x);
  const auto offset_y = static_cast<int>(job.offset_y);
  const bool aligned = job.scale_x == 1 && job.scale_y == 1 && offset_x == job.offset_x && offset_y == job.offset_y;
  shade_image(job, workgroup, [&](int x, int y) KERF_INLINE_LAMBDA {
    const PackedColors colors = aligned ? load_row(job.input, x + offset_x, y + offset_y) : resample(job, x, y);
    return job.conversion == Conversion::kNone ? colors : convert_colors(colors, job.conversion);
  });
}

KERF_FUNCTION void run(const TransposeJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  shade_image(job, workgroup, [&](int x, int y) KERF_INLINE_LAMBDA {
    return gather_pixels(job.input, static_cast<float>(y), get_lane_offsets() + static_cast<float>(x));
  });
}

KERF_FUNCTION void run(const TileJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  shade_image(job, workgroup, [&](int x, int y) KERF_INLINE_LAMBDA {
    return gather_pixels(job.input,
                         wrap_coordinate(get_lane_offsets() + static_cast<float>(x), job.tile.left, job.tile.width),
                         wrap_coordinate(static_cast<float>(y), job.tile.top, job.tile.height));
  });
}

KERF_FUNCTION void run(const DisplacementJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  shade_image(job, workgroup, [&](int x, int y) KERF_INLINE_LAMBDA {
    const Rgba displacement = unpremultiply(to_rgba(load_row(job.displacement_map, x, y)));
    const auto compute_displacement = [&](int channel, float scale) KERF_INLINE_LAMBDA {
      const Float value = channel == 0   ? displacement.red
                          : channel == 1 ? displacement.green
                          : channel == 2 ? displacement.blue
                                         : displacement.alpha;
      return floor(mul_add(value - 0.5F, scale, 0.5F));
    };
    return gather_pixels(job.input,
                         get_lane_offsets() + static_cast<float>(x) + compute_displacement(job.x_channel, job.scale_x),
                         static_cast<float>(y) + compute_displacement(job.y_channel, job.scale_y));
  });
}

}  // namespace kerf::KERF_TARGET
