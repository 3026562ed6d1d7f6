// Filter kernels that read a neighborhood of each pixel: blur, morphology and convolution.

namespace kerf::KERF_TARGET {

KERF_FUNCTION void run(const BlurJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  const int step_x = job.horizontal ? 1 : 0;
  const int step_y = 1 - step_x;
  shade_image(job, workgroup, [&](int x, int y) KERF_INLINE_LAMBDA {
    PackedColors sum = to_packed_colors(WideColor{});
    for (int i = -job.radius; i <= job.radius; ++i) {
      const PackedColors weighted =
          scale_colors(load_row(job.input, x + i * step_x, y + i * step_y), Uint(job.weights[i < 0 ? -i : i]));
      sum = {sum.red_blue + weighted.red_blue, sum.green_alpha + weighted.green_alpha};
    }
    return sum;
  });
}

/// The van Herk/Gil-Werman algorithm. The windows of all rows of a work item contain one pivot row, so one scan up from
/// the pivot and one scan down give every window's extremum.
KERF_FUNCTION void run(const MorphologyJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  const auto select_extremum = [&](const PackedColors& a, const PackedColors& b) KERF_INLINE_LAMBDA {
    const auto select_halves = [&](Uint p, Uint q) KERF_INLINE_LAMBDA {
      const Uint excess = add_halves(q ^ Uint(~0U), p) ^ Uint(~0U);
      return job.dilate ? p + excess : q - excess;
    };
    return PackedColors{select_halves(a.red_blue, b.red_blue), select_halves(a.green_alpha, b.green_alpha)};
  };
  const PixelRect& rect = job.output.rect;
  const int work_items_per_row = (rect.width + job.work_item_width - 1) / job.work_item_width;
  const auto process_work_item = [&](std::uint32_t work_index) KERF_INLINE_LAMBDA {
    const int first_column = static_cast<int>(work_index % work_items_per_row) * job.work_item_width;
    const int first_row = rect.top + static_cast<int>(work_index / work_items_per_row) * (2 * job.radius + 1);
    const int end_row = std::min(first_row + 2 * job.radius + 1, rect.top + rect.height);
    const int pivot = first_row + job.radius;
    for (int column = first_column; column < std::min(first_column + job.work_item_width, rect.width);
         column += kLaneCount) {
      const int x = rect.left + column;
      PackedColors extremum = load_row(job.input, x, pivot);
      for (int y = pivot + job.radius; y >= first_row; --y) {
        extremum = select_extremum(extremum, load_row(job.input, x, y - job.radius));
        if (y < end_row) store_row(job.output, column, y - rect.top, extremum);
      }
      extremum = load_row(job.input, x, pivot);
      for (int y = first_row; y < end_row; ++y) {
        extremum = select_extremum(extremum, load_row(job.input, x, y + job.radius));
        store_row(job.output, column, y - rect.top, select_extremum(extremum, load_row(job.output, x, y)));
      }
    }
  };
  for_each_assigned_index(job.launch, workgroup, job.launch.work_item_count, 1, process_work_item);
}

KERF_FUNCTION void run(const ConvolutionJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  using Border = effect::Convolution::Border;
  const PixelRect& region = job.region;
  const auto apply_border_mode = [&](Float coordinate, int start, int size) KERF_INLINE_LAMBDA {
    return job.border == Border::kWrap
               ? wrap_coordinate(coordinate, start, size)
               : clamp(coordinate, static_cast<float>(start), static_cast<float>(start + size - 1));
  };
  shade_image(job, workgroup, [&](int x, int y) KERF_INLINE_LAMBDA {
    Rgba sum{0.0F, 0.0F, 0.0F, 0.0F};
    const float* weight = job.weights + job.column_count * job.row_count;
    for (int row = y - job.target_y; row < y - job.target_y + job.row_count; ++row) {
      for (int column = x - job.target_x; column < x - job.target_x + job.column_count; ++column) {
        const bool is_interior = column >= region.left && column + kLaneCount <= region.left + region.width &&
                                 row >= region.top && row < region.top + region.height;
        const Rgba color =
            to_rgba(is_interior || job.border == Border::kNone
                        ? load_row(job.input, column, row)
                        : gather_pixels(job.input,
                                        apply_border_mode(get_lane_offsets() + static_cast<float>(column), region.left,
                                                          region.width),
                                        apply_border_mode(static_cast<float>(row), region.top, region.height)));
        sum = mul_add(job.preserve_alpha ? unpremultiply(color) : color, *--weight, sum);
      }
    }
    const Float alpha =
        job.preserve_alpha ? to_rgba(load_row(job.input, x, y)).alpha : clamp(sum.alpha + job.bias, 0.0F, 1.0F);
    const Float scale = job.preserve_alpha ? alpha : Float(1.0F);
    const Float bias = alpha * job.bias;
    return to_packed_colors(
        Rgba{mul_add(sum.red, scale, bias), mul_add(sum.green, scale, bias), mul_add(sum.blue, scale, bias), alpha});
  });
}

}  // namespace kerf::KERF_TARGET
