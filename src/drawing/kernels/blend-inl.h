// The blend modes of CSS Compositing and Blending. Only `blend_colors` takes premultiplied colors.

namespace kerf::KERF_TARGET {

KERF_INLINE Float blend_hard_light(Float below, Float above) {
  return select(above <= 0.5F, 2.0F * below * above, 1.0F - 2.0F * (1.0F - below) * (1.0F - above));
}

KERF_CPU_NOINLINE Float blend_separable(BlendMode mode, Float below, Float above) {
  switch (mode) {
    case BlendMode::kMultiply:
      return below * above;
    case BlendMode::kScreen:
      return below + above - below * above;
    case BlendMode::kOverlay:
      return blend_hard_light(above, below);
    case BlendMode::kDarken:
      return min(below, above);
    case BlendMode::kLighten:
      return max(below, above);
    case BlendMode::kColorDodge:
      return min((below - 1e-3F) / max(1.0F - above, 1e-6F), 1.0F);
    case BlendMode::kColorBurn:
      return 1.0F - min((0.999F - below) / max(above, 1e-6F), 1.0F);
    case BlendMode::kHardLight:
      return blend_hard_light(below, above);
    case BlendMode::kSoftLight: {
      const Float lightened = select(below <= 0.25F, ((16.0F * below - 12.0F) * below + 4.0F) * below, sqrt(below));
      return below + (2.0F * above - 1.0F) * select(above <= 0.5F, below * (1.0F - below), lightened - below);
    }
    case BlendMode::kDifference:
      return abs(below - above);
    case BlendMode::kExclusion:
      return below + above - 2.0F * below * above;
    default:
      return above;
  }
}

// clang-format off
KERF_INLINE Float compute_luminosity(const Rgba& c) { return 0.3F * c.red + 0.59F * c.green + 0.11F * c.blue; }
KERF_INLINE Float get_min_channel(const Rgba& c) { return min(min(c.red, c.green), c.blue); }
KERF_INLINE Float get_max_channel(const Rgba& c) { return max(max(c.red, c.green), c.blue); }
// clang-format on

/// Combines the hue, the saturation and the luminosity of three colors. Saturation is reduced to stay within the gamut.
KERF_INLINE Rgba blend_nonseparable(const Rgba& hue, const Rgba& saturation, const Rgba& luminosity) {
  const Float hue_luminosity = compute_luminosity(hue);
  const Float target_luminosity = compute_luminosity(luminosity);
  Float scale = (get_max_channel(saturation) - get_min_channel(saturation)) /
                max(get_max_channel(hue) - get_min_channel(hue), 1e-6F);
  scale = select(get_max_channel(hue) - get_min_channel(hue) < 1e-3F, 0.0F, scale);
  scale = min(scale, target_luminosity / max(hue_luminosity - get_min_channel(hue), 1e-9F));
  scale = min(scale, (1.0F - target_luminosity) / max(get_max_channel(hue) - hue_luminosity, 1e-9F));
  return {mul_add(hue.red - hue_luminosity, scale, target_luminosity),
          mul_add(hue.green - hue_luminosity, scale, target_luminosity),
          mul_add(hue.blue - hue_luminosity, scale, target_luminosity), 1.0F};
}

/// Composites `source` over `backdrop` with `mode`. Both colors and the result are premultiplied.
KERF_INLINE Rgba blend_colors(BlendMode mode, const Rgba& backdrop, const Rgba& source) {
  const Rgba below = unpremultiply(backdrop);
  const Rgba above = unpremultiply(source);
  Rgba mixed;
  if (mode < BlendMode::kHue) {
    mixed = {blend_separable(mode, below.red, above.red), blend_separable(mode, below.green, above.green),
             blend_separable(mode, below.blue, above.blue), 1.0F};
  } else {
    mixed = blend_nonseparable(mode == BlendMode::kHue || mode == BlendMode::kColor ? above : below,
                               mode == BlendMode::kSaturation || mode == BlendMode::kColor ? above : below,
                               mode == BlendMode::kLuminosity ? above : below);
  }
  return source * (1.0F - below.alpha) + backdrop * (1.0F - above.alpha) +
         clamp_premultiplied(mixed) * (below.alpha * above.alpha);
}

}  // namespace kerf::KERF_TARGET
