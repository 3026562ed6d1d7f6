// Filter kernels whose output pixel depends only on the input pixels at the same position.

namespace kerf::KERF_TARGET {

KERF_FUNCTION void run(const FloodJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  shade_image(job, workgroup, [&](int, int) KERF_INLINE_LAMBDA { return to_packed_colors(job.color); });
}

KERF_FUNCTION void run(const ColorMatrixJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  shade_image(job, workgroup, [&](int x, int y) KERF_INLINE_LAMBDA {
    const Rgba c = unpremultiply(to_rgba(load_row(job.input, x, y)));
    const auto multiply_row = [&](int index) KERF_INLINE_LAMBDA {
      const float* m = &job.values[5 * index];
      return mul_add(c.red, m[0], mul_add(c.green, m[1], mul_add(c.blue, m[2], mul_add(c.alpha, m[3], m[4]))));
    };
    return premultiply({multiply_row(0), multiply_row(1), multiply_row(2), multiply_row(3)});
  });
}

KERF_INLINE Float apply_transfer(const TransferJob::Function& function, Float value) {
  if (function.entry_count == 0)
    return mul_add(function.exponent == 1 ? value : approximate_pow(value, function.exponent), function.amplitude,
                   function.offset);
  const auto last_index = static_cast<float>(function.entry_count - 1);
  const auto get_entry = [&](Float index) KERF_INLINE_LAMBDA {
    return bits_to_float(gather(function.table, to_int(clamp(index, 0.0F, last_index))));
  };
  if (function.discrete) return get_entry(floor(value * (last_index + 1)));
  const Float index = floor(value * last_index);
  const Float low = get_entry(index);
  return mul_add(get_entry(index + 1.0F) - low, value * last_index - index, low);
}

KERF_FUNCTION void run(const TransferJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  shade_image(job, workgroup, [&](int x, int y) KERF_INLINE_LAMBDA {
    const Rgba c = unpremultiply(to_rgba(load_row(job.input, x, y)));
    return premultiply({apply_transfer(job.channels[0], c.red), apply_transfer(job.channels[1], c.green),
                        apply_transfer(job.channels[2], c.blue), apply_transfer(job.channels[3], c.alpha)});
  });
}

KERF_INLINE Rgba apply_composite(const effect::Composite& composite, const Rgba& a, const Rgba& b) {
  using Operator = effect::Composite::Operator;
  if (composite.op == Operator::kArithmetic) {
    const auto apply_arithmetic = [&](Float p, Float q) KERF_INLINE_LAMBDA {
      return mul_add(mul_add(q, composite.k[0], composite.k[1]), p, mul_add(q, composite.k[2], composite.k[3]));
    };
    return {apply_arithmetic(a.red, b.red), apply_arithmetic(a.green, b.green), apply_arithmetic(a.blue, b.blue),
            apply_arithmetic(a.alpha, b.alpha)};
  }
  const Rgba weighted_source =
      a * (composite.op == Operator::kIn || composite.op == Operator::kAtop ? b.alpha : 1.0F - b.alpha);
  return composite.op == Operator::kIn || composite.op == Operator::kOut ? weighted_source
                                                                         : mul_add(b, 1.0F - a.alpha, weighted_source);
}

KERF_FUNCTION void run(const CombineJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  shade_image(job, workgroup, [&](int x, int y) KERF_INLINE_LAMBDA {
    const PackedColors source = load_row(job.source, x, y);
    const PackedColors backdrop = load_row(job.backdrop, x, y);
    if (job.mode != BlendMode::kNormal)
      return to_packed_colors(blend_colors(job.mode, to_rgba(backdrop), to_rgba(source)));
    if (job.composite.op == effect::Composite::Operator::kOver)
      return attenuate_and_add(backdrop, get_alpha_weight(source), source);
    return to_packed_colors(apply_composite(job.composite, to_rgba(source), to_rgba(backdrop)));
  });
}

}  // namespace kerf::KERF_TARGET
