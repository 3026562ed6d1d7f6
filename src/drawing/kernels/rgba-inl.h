// Floating-point colors, for blend modes, texture filtering and filter effects.

namespace kerf::KERF_TARGET {

/// Channels are in [0, 1], and premultiplied unless stated otherwise.
struct Rgba {
  Float red, green, blue, alpha;
};

KERF_INLINE Rgba operator+(const Rgba& a, const Rgba& b) {
  return {a.red + b.red, a.green + b.green, a.blue + b.blue, a.alpha + b.alpha};
}

KERF_INLINE Rgba operator*(const Rgba& a, Float factor) {
  return {a.red * factor, a.green * factor, a.blue * factor, a.alpha * factor};
}

KERF_INLINE Rgba mul_add(const Rgba& a, Float factor, const Rgba& sum) {
  return {mul_add(a.red, factor, sum.red), mul_add(a.green, factor, sum.green), mul_add(a.blue, factor, sum.blue),
          mul_add(a.alpha, factor, sum.alpha)};
}

/// Returns channels in [0, 255].
KERF_INLINE Rgba rgba8_to_floats(Uint pixel) {
  const Uint byte_mask(255U);
  return {to_float(pixel & byte_mask), to_float(pixel >> 8 & byte_mask), to_float(pixel >> 16 & byte_mask),
          to_float(pixel >> 24)};
}

/// Clamps alpha to [0, 1], and the other channels to [0, alpha].
KERF_INLINE Rgba clamp_premultiplied(const Rgba& color) {
  const Float alpha = clamp(color.alpha, 0.0F, 1.0F);
  return {clamp(color.red, 0.0F, alpha), clamp(color.green, 0.0F, alpha), clamp(color.blue, 0.0F, alpha), alpha};
}

KERF_INLINE Rgba unpremultiply(const Rgba& color) {
  const Float scale = 1.0F / max(color.alpha, 1e-9F);
  return {min(color.red * scale, 1.0F), min(color.green * scale, 1.0F), min(color.blue * scale, 1.0F), color.alpha};
}

}  // namespace kerf::KERF_TARGET
