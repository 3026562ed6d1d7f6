// Texture sampling, for bitmaps and offscreen targets.

namespace kerf::KERF_TARGET {

struct Texture {
  const std::uint32_t* texels;
  int width, height, stride;
  bool repeats;  ///< Repeat addressing instead of clamp-to-edge.
  Transform from_tile;
  bool pixelated;
  bool blurred;  ///< The image is smooth, so bilinear magnification suffices.
};

/// Returns 1 / `count` to 14 digits. On a GPU, a double-precision division is a call, which makes a kernel divergent.
KERF_INLINE double compute_reciprocal(int count) {
  const double estimate = 1 / static_cast<float>(count);
  return estimate * (2 - count * estimate);
}

KERF_INLINE Texture select_mip_level(const DrawingData& scene, const PaintRecord& paint, const Transform& from_tile) {
  const MipLevel* base_level = scene.mip_levels + paint.first_index;
  const MipLevel* level = base_level + choose_mip_level(from_tile, static_cast<int>(paint.entry_count));
  const Transform level_scale = Transform::scaling(level->width * compute_reciprocal(base_level->width),
                                                   level->height * compute_reciprocal(base_level->height));
  return {scene.texels + level->first_texel, level->width,   level->height, level->width, false,
          level_scale * from_tile,           paint.pixelated};
}

class TextureSource {
 public:
  KERF_INLINE explicit TextureSource(const Texture& texture)
      : texture_(texture), transform_(reduce_translation(texture)) {
    const Transform& m = texture.from_tile;
    const Point2 footprint = compute_footprint(m);
    const auto count_taps = [](double texels_per_pixel) {
      return static_cast<int>(texels_per_pixel < kMaxTapCount ? texels_per_pixel + 0.99 : kMaxTapCount);
    };
    tap_count_x_ = std::max(count_taps(footprint.x), 1);
    tap_count_y_ = std::max(count_taps(footprint.y), 1);
    const auto get_distance_to_integer = [](double value) { return std::abs(value - std::floor(value + 0.5)); };
    const bool aligned = std::abs(footprint.x - 1) + std::abs(footprint.y - 1) + get_distance_to_integer(m.a) +
                                 get_distance_to_integer(m.b) + get_distance_to_integer(m.c) +
                                 get_distance_to_integer(m.d) <
                             1e-5 &&
                         get_distance_to_integer(m.e) + get_distance_to_integer(m.f) < 2e-3;
    const bool minified = tap_count_x_ * tap_count_y_ > 1;
    method_ = aligned || (texture.pixelated && !minified) ? kNearest
              : minified || texture.blurred               ? kBilinearTaps
                                                          : kBicubic;
    is_separable_ = m.b == 0 && m.c == 0;
  }

  KERF_INLINE bool is_opaque() const { return false; }

  KERF_CPU_NOINLINE PackedColors operator()(int strip, int row) {
    const Points point = transform_(strip, row);
    if (method_ == kNearest) {
      // A pixel center on the boundary of two texels takes the first, as in Skia, whatever the rounding error.
      constexpr float kTieBiasTexels = 1.0F / 1024;
      return unpack_rgba8(fetch_texel(get_column_offset(floor(point.x - kTieBiasTexels)),
                                      get_row_offset(floor(point.y - kTieBiasTexels))));
    }
    if (method_ == kBicubic) {
      return to_packed_colors((is_separable_ ? interpolate_separably<4>(strip, point) : interpolate<4>(point)) *
                              (1.0F / 255));
    }
    Rgba sum{0.0F, 0.0F, 0.0F, 0.0F};
    for (int y = 0; y < tap_count_y_; ++y) {
      const float y_offset = compute_tap_offset(y, tap_count_y_);
      if (is_separable_) {
        sum = sum + interpolate_separably<2>(strip, point + transform_.transform_vector(0, y_offset));
        continue;
      }
      for (int x = 0; x < tap_count_x_; ++x)
        sum = sum + interpolate<2>(point + transform_.transform_vector(compute_tap_offset(x, tap_count_x_), y_offset));
    }
    return to_packed_colors(sum * (1.0F / static_cast<float>(255 * tap_count_x_ * tap_count_y_)));
  }

 private:
  enum Method : std::uint8_t { kNearest, kBicubic, kBilinearTaps };

  /// Returns the offset of a tap from the pixel's center, in pixels.
  KERF_INLINE static float compute_tap_offset(int tap, int tap_count) { return (tap + 0.5F) / tap_count - 0.5F; }

  /// Removes full periods from the translation of a repeating texture, in double precision.
  KERF_INLINE static Transform reduce_translation(const Texture& texture) {
    Transform transform = texture.from_tile;
    if (!texture.repeats) return transform;
    transform.e -= std::floor(transform.e * compute_reciprocal(texture.width)) * texture.width;
    transform.f -= std::floor(transform.f * compute_reciprocal(texture.height)) * texture.height;
    return transform;
  }

  /// Applies the addressing mode to an integer texel coordinate.
  KERF_INLINE Uint wrap_or_clamp(Float coordinate, int texel_count) const {
    const auto size = static_cast<float>(texel_count);
    if (texture_.repeats) coordinate = coordinate - floor((coordinate + 0.5F) * (1 / size)) * size;
    return to_int(clamp(coordinate, 0.0F, size - 1));
  }
  KERF_INLINE Uint get_column_offset(Float x) const { return wrap_or_clamp(x, texture_.width); }
  KERF_INLINE Uint get_row_offset(Float y) const {
    return wrap_or_clamp(y, texture_.height) * Uint(static_cast<std::uint32_t>(texture_.stride));
  }
  KERF_INLINE Uint fetch_texel(Uint column_offset, Uint row_offset) const {
    return gather(texture_.texels, column_offset + row_offset);
  }

  /// The tent filter if `kTexelCount` is 2, and the Mitchell-Netravali cubic if it is 4.
  template <int kTexelCount>
  KERF_INLINE static Float compute_weight(Float distance) {
    const Float d = abs(distance);
    if constexpr (kTexelCount == 2) return 1.0F - d;
    return select(d < 1.0F, mul_add(mul_add(d, 7.0F / 6, -2.0F), d * d, 8.0F / 9),
                  mul_add(mul_add(mul_add(d, -7.0F / 18, 2.0F), d, -10.0F / 3), d, 16.0F / 9));
  }

  /// Returns the first of the `kTexelCount` texels around `coordinate`.
  template <int kTexelCount>
  KERF_INLINE static Float find_first_texel(Float coordinate) {
    return floor(coordinate - 0.5F) - (kTexelCount / 2.0F - 1);
  }

  /// Interpolates the texel row `y` at `x`.
  template <int kTexelCount>
  KERF_INLINE Rgba interpolate_row(Float x, Float y) const {
    const Uint row_offset = get_row_offset(y);
    Rgba sum{0.0F, 0.0F, 0.0F, 0.0F};
    KERF_UNROLL for (int i = 0; i < kTexelCount; ++i) {
      const Float column = find_first_texel<kTexelCount>(x) + static_cast<float>(i);
      sum = mul_add(rgba8_to_floats(fetch_texel(get_column_offset(column), row_offset)),
                    compute_weight<kTexelCount>(column + 0.5F - x), sum);
    }
    return sum;
  }

  /// Interpolates at `y` between the colors that `get_row(index, texel_y)` returns.
  template <int kTexelCount, class GetRow>
  KERF_INLINE static Rgba interpolate_column(Float y, GetRow get_row) {
    Rgba sum{0.0F, 0.0F, 0.0F, 0.0F};
    KERF_UNROLL for (int i = 0; i < kTexelCount; ++i) {
      const Float row = find_first_texel<kTexelCount>(y) + static_cast<float>(i);
      sum = mul_add(get_row(i, row), compute_weight<kTexelCount>(row + 0.5F - y), sum);
    }
    return sum;
  }

  template <int kTexelCount>
  KERF_INLINE Rgba interpolate(const Points& point) const {
    return interpolate_column<kTexelCount>(
        point.y, [&](int /*index*/, Float y) KERF_INLINE_LAMBDA { return interpolate_row<kTexelCount>(point.x, y); });
  }

  /// Returns the sum of a row of taps. Under an axis-aligned transform, consecutive rows share their filtered texel
  /// rows.
  template <int kTexelCount>
  KERF_INLINE Rgba interpolate_separably(int strip, const Points& point) {
    const float first_row = FloatLaneArray(find_first_texel<kTexelCount>(point.y))[0];
    const bool is_next_row = first_row == cached_first_row_ + 1;
    if (strip != cached_strip_ || first_row != cached_first_row_) {
      for (int i = strip == cached_strip_ && is_next_row ? kTexelCount - 1 : 0; i < kTexelCount; ++i) {
        KERF_UNROLL for (int j = 1; j < kTexelCount; ++j) cached_rows_[j - 1] = cached_rows_[j];
        Rgba sum{0.0F, 0.0F, 0.0F, 0.0F};
        for (int x = 0; x < tap_count_x_; ++x) {
          const Points offset = transform_.transform_vector(compute_tap_offset(x, tap_count_x_), 0);
          sum = sum + interpolate_row<kTexelCount>(point.x + offset.x, first_row + static_cast<float>(i));
        }
        cached_rows_[kTexelCount - 1] = sum;
      }
      cached_strip_ = strip;
      cached_first_row_ = first_row;
    }
    return interpolate_column<kTexelCount>(
        point.y, [&](int index, Float /*y*/) KERF_INLINE_LAMBDA { return cached_rows_[index]; });
  }

  Texture texture_;
  TileTransform transform_;
  int tap_count_x_, tap_count_y_;
  Method method_;
  bool is_separable_;
  int cached_strip_ = -1;
  float cached_first_row_ = 0;
  Rgba cached_rows_[4]{};
};

}  // namespace kerf::KERF_TARGET
