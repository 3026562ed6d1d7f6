// The color format of tiles and filter images: a `WideColor` in each lane. With 16 bits per channel, thousands of faint
// layers do not drift, at half the arithmetic and memory of floats.

namespace kerf::KERF_TARGET {

/// Coverage, alpha and interpolation weights are in [0, kFullWeight].
inline constexpr std::uint32_t kFullWeight = 0xffff;

struct PackedColors {
  Uint red_blue, green_alpha;
};

// clang-format off
KERF_INLINE PackedColors to_packed_colors(const WideColor& color) { return {Uint(color.red_blue), Uint(color.green_alpha)}; }
KERF_INLINE Uint duplicate_halves(Uint weight) { return weight | weight << 16; }
// clang-format on

/// `weights` has the same value in both 16-bit halves.
KERF_INLINE PackedColors scale_colors(const PackedColors& colors, Uint weights) {
  return {scale_halves(colors.red_blue, weights), scale_halves(colors.green_alpha, weights)};
}

/// Returns alpha as a weight, in both halves.
KERF_INLINE Uint get_alpha_weight(const PackedColors& colors) {
  const Uint alpha = colors.green_alpha >> 16 | (colors.green_alpha & Uint(0xffff0000U));
  return add_halves(alpha, scale_halves(alpha, Uint(0x01010101U)));
}

/// Returns `below * (1 - weights) + added`: source-over if `weights` is the alpha of `added`. A weight of 0 leaves
/// `below` exact.
KERF_INLINE PackedColors attenuate_and_add(const PackedColors& below, Uint weights, const PackedColors& added) {
  const PackedColors removed = scale_colors(below, weights);
  return {add_halves(below.red_blue - removed.red_blue, added.red_blue),
          add_halves(below.green_alpha - removed.green_alpha, added.green_alpha)};
}

KERF_INLINE Uint pack_rgba8(const PackedColors& colors) {
  const Uint rounding(0x00800080U);
  return (add_halves(colors.red_blue, rounding) >> 8 & Uint(0x00ff00ffU)) |
         (add_halves(colors.green_alpha, rounding) & Uint(0xff00ff00U));
}

KERF_INLINE PackedColors unpack_rgba8(Uint pixel) {
  return {pixel << 8 & Uint(0xff00ff00U), pixel & Uint(0xff00ff00U)};
}

KERF_INLINE Rgba to_rgba(const PackedColors& colors) {
  const Uint low_half(kFullWeight);
  return Rgba{to_float(colors.red_blue & low_half), to_float(colors.green_alpha & low_half),
              to_float(colors.red_blue >> 16), to_float(colors.green_alpha >> 16)} *
         (1.0F / kWideChannelOne);
}

KERF_INLINE PackedColors to_packed_colors(const Rgba& color) {
  const Rgba wide = clamp_premultiplied(color) * static_cast<float>(kWideChannelOne);
  return {to_int(wide.red) | to_int(wide.blue) << 16, to_int(wide.green) | to_int(wide.alpha) << 16};
}

}  // namespace kerf::KERF_TARGET
