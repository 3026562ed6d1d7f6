// Source-over compositing into a tile. A source returns the colors of one row of one strip from `operator()`, and
// reports whether all of its colors are opaque.

namespace kerf::KERF_TARGET {

struct SolidSource {
  WideColor color;

  KERF_INLINE bool is_opaque() const { return color.green_alpha >> 16 >= kWideChannelOne; }
  KERF_INLINE PackedColors operator()(int /*strip*/, int /*row*/) const { return to_packed_colors(color); }
};

/// A rectangle within a tile, in strips and rows.
struct TileSubrect {
  int first_strip = 0, end_strip = kStripCount;
  int first_row = 0, end_row = kTile.height;

  template <class Visit>
  KERF_INLINE void for_each(Visit visit) const {
    for (int strip = first_strip; strip < end_strip; ++strip) {
      for (int row = first_row; row < end_row; ++row) visit(strip, row);
    }
  }
};

/// Composites rows of `source`, weighted by their coverage and by `opacity`.
template <class Source>
struct RowCompositor {
  TilePixels& pixels;
  Source source;
  FillRule rule;
  std::uint32_t opacity;  ///< In both 16-bit halves.

  KERF_INLINE Uint compute_weight(Uint area) const {
    const Uint coverage = apply_fill_rule(rule, area);
    return std::is_same_v<Source, SolidSource> || opacity == ~0U ? coverage : scale_halves(coverage, Uint(opacity));
  }

  KERF_INLINE void composite_over(int strip, int row, const PackedColors& colors, Uint alpha) {
    store(pixels.rows[strip][row], attenuate_and_add(load(pixels.rows[strip][row]), alpha, colors));
  }

  KERF_INLINE void composite_row(int strip, int row, Uint weight) {
    const PackedColors colors = source(strip, row);
    composite_over(strip, row, scale_colors(colors, weight), scale_halves(get_alpha_weight(colors), weight));
  }

  KERF_INLINE void composite_span(int strip, int first, int end, Uint area) {
    const Uint weight = compute_weight(area);
    if (source.is_opaque() && !any(!equal(weight, Uint(~0U)))) {
      for (int row = first; row < end; ++row) store(pixels.rows[strip][row], source(strip, row));
    } else if (any(!equal(weight, Uint(0U)))) {
      for (int row = first; row < end; ++row) composite_row(strip, row, weight);
    }
  }
};

template <class Source>
KERF_CPU_NOINLINE void composite_coverage(TilePixels& pixels, CoverageAccumulator& coverage, const DrawStyle& style,
                                          const Source& source, std::uint32_t opacity) {
  RowCompositor<Source> compositor{pixels, source, style.rule, opacity};
  coverage.sweep([&](int strip, int first, int end, Uint area)
                     KERF_INLINE_LAMBDA { compositor.composite_span(strip, first, end, area); },
                 [&](int strip, int row, Uint area)
                     KERF_INLINE_LAMBDA { compositor.composite_row(strip, row, compositor.compute_weight(area)); });
}

/// A completed layer, which is transparent outside `bounds`.
struct LayerSource {
  const TilePixels* pixels;
  TileSubrect bounds;

  KERF_INLINE bool is_opaque() const { return false; }
  KERF_INLINE PackedColors operator()(int strip, int row) const {
    const bool inside =
        strip >= bounds.first_strip && strip < bounds.end_strip && row >= bounds.first_row && row < bounds.end_row;
    return inside ? load(pixels->rows[strip][row]) : to_packed_colors(WideColor{});
  }
};

KERF_INLINE void fill_pixels(TilePixels& pixels, const TileSubrect& bounds, const PackedColors& colors) {
  bounds.for_each([&](int strip, int row) KERF_INLINE_LAMBDA { store(pixels.rows[strip][row], colors); });
}

/// Initializes the tile at (left, top) from the image and the gradient of `backdrop`.
KERF_CPU_NOINLINE void fill_backdrop(TilePixels& pixels, const Backdrop& backdrop, int left, int top) {
  const DeviceImage& image = backdrop.image;
  TileSubrect{}.for_each([&](int strip, int row) KERF_INLINE_LAMBDA {
    const int y = std::min(top + row, image.height - 1);
    const int x = std::min(left + strip * kLaneCount, image.width - 1);
    const Uint bottom_weight = duplicate_halves(to_int(Float((y + 0.5F) / image.height * kFullWeight)));
    const PackedColors gradient =
        attenuate_and_add(to_packed_colors(backdrop.color), bottom_weight,
                          scale_colors(to_packed_colors(backdrop.bottom_color), bottom_weight));
    const PackedColors above = unpack_rgba8(load(image.pixels + static_cast<std::ptrdiff_t>(y) * image.stride + x));
    store(pixels.rows[strip][row], attenuate_and_add(gradient, get_alpha_weight(above), above));
  });
}

KERF_INLINE void apply_mask(TilePixels& pixels, const TilePixels& mask, const TileSubrect& bounds, bool luminance) {
  bounds.for_each([&](int strip, int row) KERF_INLINE_LAMBDA {
    PackedColors colors = load(mask.rows[strip][row]);
    if (luminance) {
      // The Rec. 709 luminance weights of red, blue and green, in units of 1/65536.
      const Uint products =
          scale_halves(colors.red_blue, Uint(13933U | 4732U << 16)) + scale_halves(colors.green_alpha, Uint(46871U));
      colors.green_alpha = products + (products << 16);
    }
    store(pixels.rows[strip][row], scale_colors(load(pixels.rows[strip][row]), get_alpha_weight(colors)));
  });
}

KERF_CPU_NOINLINE void composite_layer(TilePixels& below, const TilePixels& layer, const TileSubrect& bounds,
                                       std::uint32_t opacity, BlendMode mode) {
  if (mode != BlendMode::kNormal) {
    return bounds.for_each([&](int strip, int row) KERF_INLINE_LAMBDA {
      const PackedColors above = scale_colors(load(layer.rows[strip][row]), Uint(opacity));
      store(below.rows[strip][row],
            to_packed_colors(blend_colors(mode, to_rgba(load(below.rows[strip][row])), to_rgba(above))));
    });
  }
  // Loading several rows before the first store overlaps the latencies of a GPU's loads.
  constexpr int kUnrolledRowCount = kSubgroupThreadCount == 1 ? 1 : 16;
  for (int strip = bounds.first_strip; strip < bounds.end_strip; ++strip) {
    for (int first = bounds.first_row; first < bounds.end_row; first += kUnrolledRowCount) {
      PackedColors colors[kUnrolledRowCount];
      for (int i = 0; i < kUnrolledRowCount; ++i)
        colors[i] = load(layer.rows[strip][std::min(first + i, bounds.end_row - 1)]);
      for (int i = 0; i < kUnrolledRowCount; ++i) {
        if (first + i >= bounds.end_row) break;
        const PackedColors above = opacity == ~0U ? colors[i] : scale_colors(colors[i], Uint(opacity));
        TilePixels::Row& row = below.rows[strip][first + i];
        store(row, attenuate_and_add(load(row), get_alpha_weight(above), above));
      }
    }
  }
}

}  // namespace kerf::KERF_TARGET
