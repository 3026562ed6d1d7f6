// Gradients are evaluated from their stops, not from a lookup table, so that a hard stop stays sharp.

namespace kerf::KERF_TARGET {

template <bool kRadial>
class GradientSource {
 public:
  KERF_INLINE GradientSource(const PaintRecord& paint, const Ramp* ramps, const Transform& from_tile)
      : paint_(paint),
        transform_(from_tile),
        ramp_(ramps + paint.first_index),
        min_t_(ramp_->start),
        max_t_(ramp_[paint.entry_count - 1].end) {}

  KERF_INLINE bool is_opaque() const { return paint_.opaque; }

  KERF_INLINE PackedColors operator()(int strip, int row) {
    const Points point = transform_(strip, row);
    if constexpr (!kRadial) {
      return evaluate(point.x);
    } else {
      const Points center{paint_.center_x, paint_.center_y};
      const float radius = paint_.radius;
      const float radius_delta = paint_.radius_delta;
      if (paint_.center_x == 0 && paint_.center_y == 0)
        return evaluate((sqrt(dot(point, point)) - radius) * (1 / radius_delta));
      // Two-point conical gradient: the largest root of a t^2 - 2 b t + c = 0 whose radius is not negative.
      const float a =
          paint_.center_x * paint_.center_x + paint_.center_y * paint_.center_y - radius_delta * radius_delta;
      const Float b = dot(point, center) + radius * radius_delta;
      const Float c = dot(point, point) - radius * radius;
      const Float discriminant = b * b - a * c;
      const Float root = sqrt(max(discriminant, 0.0F));
      const Float t = std::abs(a) < 1e-5F ? c / (b + b)
                                          : (b + (radius_delta < 0 ? -root
                                                  : a > 0          ? root
                                                                   : -root)) *
                                                (1 / a);
      const Mask has_solution = (discriminant >= 0.0F) & (mul_add(t, radius_delta, radius) >= -1e-6F);
      const PackedColors colors = evaluate(t);
      return {select(has_solution, colors.red_blue, Uint(0U)), select(has_solution, colors.green_alpha, Uint(0U))};
    }
  }

 private:
  KERF_INLINE PackedColors interpolate_ramp(Float t) const {
    const Uint weights = duplicate_halves(to_int((t - ramp_->start) * ramp_->scale));
    return attenuate_and_add(to_packed_colors(ramp_->start_color), weights,
                             scale_colors(to_packed_colors(ramp_->end_color), weights));
  }

  KERF_INLINE PackedColors evaluate(Float t) {
    if (paint_.spread != Gradient::Spread::kPad) {
      t = paint_.spread == Gradient::Spread::kRepeat ? t - floor(t) : abs(t - 2.0F * floor(mul_add(t, 0.5F, 0.5F)));
    }
    t = clamp(t, min_t_, max_t_);
    while (any(t < ramp_->start)) --ramp_;
    PackedColors colors = interpolate_ramp(t);
    while (any(t > ramp_->end)) {
      const Mask is_past_ramp = t > ramp_->end;
      ++ramp_;
      const PackedColors next = interpolate_ramp(t);
      colors = {select(is_past_ramp, next.red_blue, colors.red_blue),
                select(is_past_ramp, next.green_alpha, colors.green_alpha)};
    }
    if (paint_.opaque) return colors;
    const Uint alpha = get_alpha_weight(colors);
    return {scale_halves(colors.red_blue, alpha), scale_halves(colors.green_alpha, alpha | Uint(0xffff0000U))};
  }

  PaintRecord paint_;
  TileTransform transform_;
  const Ramp* ramp_;  ///< The most recently used ramp, where the next search starts.
  float min_t_, max_t_;
};

}  // namespace kerf::KERF_TARGET
