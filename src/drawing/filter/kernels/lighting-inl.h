// feDiffuseLighting and feSpecularLighting, which treat the input's alpha as a height field.

namespace kerf::KERF_TARGET {

struct Directions {
  Float x, y, z;

  KERF_INLINE Float dot(const Directions& other) const { return mul_add(x, other.x, mul_add(y, other.y, z * other.z)); }
  KERF_INLINE Directions normalize() const {
    const Float scale = 1.0F / sqrt(max(dot(*this), 1e-30F));
    return {x * scale, y * scale, z * scale};
  }
};

/// Returns the normal from the Sobel operator, and sets `height`. At the region's border, missing neighbors are
/// omitted, which gives the edge kernels that SVG specifies.
KERF_INLINE Directions compute_surface_normal(const LightingJob& job, int x, int y, Float& height) {
  const PixelRect& region = job.region;
  const Float column = get_lane_offsets() + static_cast<float>(x - region.left);
  const Mask has_left = column > 0.0F;
  const Mask has_right = column < static_cast<float>(region.width - 1);
  const Float left_weight = select(has_left, Float(1.0F), Float(0.0F));
  const Float right_weight = select(has_right, Float(1.0F), Float(0.0F));
  const int row_count_above = y > region.top ? 1 : 0;
  const int row_count_below = y + 1 < region.top + region.height ? 1 : 0;
  Float gradient_x = 0.0F;
  Float gradient_y = 0.0F;
  for (int dy = -row_count_above; dy <= row_count_below; ++dy) {
    const Float middle = to_rgba(load_row(job.input, x, y + dy)).alpha;
    const Float left = select(has_left, to_rgba(load_row(job.input, x - 1, y + dy)).alpha, middle);
    const Float right = select(has_right, to_rgba(load_row(job.input, x + 1, y + dy)).alpha, middle);
    if (dy == 0) height = middle * job.surface_scale;
    gradient_x = mul_add(right - left, dy == 0 ? 2.0F : 1.0F, gradient_x);
    gradient_y = mul_add(left * left_weight + 2.0F * middle + right * right_weight,
                         (dy == row_count_below ? 1.0F : 0.0F) - (dy == -row_count_above ? 1.0F : 0.0F), gradient_y);
  }
  const Float neighbor_column_count = left_weight + right_weight;
  const auto neighbor_row_count = static_cast<float>(row_count_above + row_count_below);
  const float scale = -2 * job.surface_scale;
  return Directions{gradient_x * scale / (max(neighbor_column_count, 1.0F) * (neighbor_row_count + 2)),
                    gradient_y * scale / ((neighbor_column_count + 2.0F) * std::max(neighbor_row_count, 1.0F)), 1.0F}
      .normalize();
}

KERF_FUNCTION void run(const LightingJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  using Source = effect::Lighting::Source;
  shade_image(job, workgroup, [&](int x, int y) KERF_INLINE_LAMBDA {
    Float height = 0.0F;
    const Directions normal = compute_surface_normal(job, x, y, height);
    Directions light{job.position[0], job.position[1], job.position[2]};
    if (job.source != Source::kDistant) {
      light = Directions{light.x - get_lane_offsets() - (static_cast<float>(x - job.output.rect.left) + 0.5F),
                         light.y - (static_cast<float>(y - job.output.rect.top) + 0.5F), light.z - height}
                  .normalize();
    }
    Float intensity = job.constant;
    if (job.source == Source::kSpot) {
      const Float cosine = -light.dot({job.axis[0], job.axis[1], job.axis[2]});
      // SVG requires a smooth cone edge. Browsers fade it over 0.016 of the cosine.
      const Float cone_attenuation = clamp((cosine - job.cone_cosine) * (1 / 0.016F), 0.0F, 1.0F);
      intensity = intensity * cone_attenuation * min(approximate_pow(cosine, job.spot_exponent), 1.0F);
    }
    const Float incidence =
        max(normal.dot(job.specular ? Directions{light.x, light.y, light.z + 1.0F}.normalize() : light), 0.0F);
    intensity = intensity * (job.specular ? approximate_pow(incidence, job.specular_exponent) : incidence);
    Rgba color{intensity * job.color.red, intensity * job.color.green, intensity * job.color.blue, 1.0F};
    if (job.specular) color.alpha = get_max_channel(color);
    return to_packed_colors(color);
  });
}

}  // namespace kerf::KERF_TARGET
