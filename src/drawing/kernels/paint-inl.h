// Fine rasterization: composites the draws of each tile in order, starting at the last one that occludes the tile.

namespace kerf::KERF_TARGET {

/// An entry of a tile's layer stack.
struct OpenLayer {
  TilePixels pixels;
  TileSubrect bounds;
  std::uint32_t draw;
  std::uint32_t elided_count;  ///< The value of `elided_count_` to restore when the layer closes.
  bool painted;                ///< While false, `pixels` is uninitialized.
  bool is_mask;
};
static_assert(sizeof(OpenLayer) <= sizeof(TilePixels) + kLayerHeaderBytes / 2);

class TilePainter {
 public:
  KERF_INLINE TilePainter(const PaintJob& job, PaintWorkspace& workspace, std::byte* layer_stack)
      : job_(job),
        base_pixels_(workspace.pixels),
        coverage_(workspace.coverage, workspace.samples),
        layer_stack_(layer_stack) {}

  /// `index` is a tile, or a slot if the job paints batches.
  KERF_INLINE void paint(std::uint32_t index) {
    const DrawBatches& batches = job_.batches;
    const std::uint32_t tile = job_.paints_batches ? batches.owners[index] - 1 : index;
    if (tile == kNoRecord) return;
    column_ = static_cast<int>(tile % job_.uniforms.column_count);
    row_ = static_cast<int>(tile / job_.uniforms.column_count);
    const std::uint32_t* entries = job_.entries + job_.lists[2 * tile];
    std::uint32_t entry_count = job_.lists[2 * tile + 1];
    const std::uint32_t first_slot = job_.lists[2 * tile] / batches.size;
    if (job_.paints_batches) {
      entries += (index - first_slot) * batches.size;
      entry_count = batches.size;
      if (has_layer_command(entries, entry_count)) return store_uniform(batches.owners[index], 0U);
    }
    is_solid_ = job_.backdrop.image.pixels == nullptr;
    solid_color_ = to_packed_colors(job_.backdrop.color);
    if (!is_solid_)
      fill_backdrop(base_pixels_, job_.backdrop, job_.left + column_ * kTile.width, job_.top + row_ * kTile.height);
    depth_ = elided_count_ = skipped_depth_ = 0;
    const bool has_batches = entry_count >= 2 * batches.size;
    const std::uint32_t packet_size = has_batches && batches.size < kPacketWidth ? batches.size : kPacketWidth;
    for (std::uint32_t first = find_last_occluder(entries, static_cast<int>(entry_count)); first < entry_count;) {
      if (has_batches && first % batches.size == 0 && first + batches.size <= entry_count &&
          batches.owners[first_slot + first / batches.size] != 0) {
        if (skipped_depth_ == 0)
          composite_layer(get_target_pixels(), get_batch_image(first_slot + first / batches.size), {}, ~0U,
                          BlendMode::kNormal);
        first += batches.size;
        continue;
      }
      const std::uint32_t end = std::min((first | (packet_size - 1)) + 1, entry_count);
      execute_packet(entries + first, static_cast<int>(end - first));
      first = end;
    }
    if (!job_.paints_batches) return write_tile();
    const LayerSource painted{&get_target_pixels(), {}};
    TilePixels& image = get_batch_image(index);
    painted.bounds.for_each([&](int strip, int row)
                                KERF_INLINE_LAMBDA { store(image.rows[strip][row], painted(strip, row)); });
  }

 private:
  enum Overlap : std::uint8_t { kNone, kPartial, kFull };

  KERF_INLINE TilePixels& get_batch_image(std::uint32_t slot) const {
    return reinterpret_cast<TilePixels*>(job_.batches.images)[slot];
  }

  KERF_INLINE bool has_layer_command(const std::uint32_t* entries, std::uint32_t entry_count) const {
    Ballot commands = 0;
    for (std::uint32_t first = 0; first < entry_count && commands == 0; first += kPacketWidth) {
      commands = ballot_if(make_prefix_ballot(static_cast<int>(entry_count - first)), [&](int lane) KERF_INLINE_LAMBDA {
        return get_style(job_.uniforms.draws[entries[first + lane] / kEntryKindCount]).command != DrawCommand::kPath;
      });
    }
    return commands != 0;
  }

  /// Executes up to `kPacketWidth` entries.
  KERF_INLINE void execute_packet(const std::uint32_t* entries, int entry_count) {
    const Ballot active_lanes = ballot_if(make_prefix_ballot(entry_count), [&](int lane) KERF_INLINE_LAMBDA {
      const DrawInstance& draw = job_.uniforms.draws[entries[lane] / kEntryKindCount];
      prefetch(&get_style(draw));
      if (draw.row_count != 0) prefetch(job_.uniforms.lines + get_path_tile(draw).first_link);
      return draw.row_count == 0 || entries[lane] % kEntryKindCount == kBeginLayerEntry ||
             classify_overlap(draw) != kNone;
    });
    for_each_bit(active_lanes, [&](int /*rank*/, int lane) KERF_INLINE_LAMBDA {
      const DrawInstance& draw = job_.uniforms.draws[entries[lane] / kEntryKindCount];
      if (draw.row_count != 0) prefetch_line_vector(job_.uniforms.lines, get_path_tile(draw).first_link);
    });
    for (Ballot remaining = active_lanes; remaining != 0; remaining &= remaining - 1)
      execute_draw(entries[find_lowest_bit(remaining)] / kEntryKindCount);
  }

  KERF_INLINE const DrawStyle& get_style(const DrawInstance& draw) const {
    return job_.uniforms.scene.objects[draw.object].style;
  }
  KERF_INLINE OpenLayer& get_layer(int level) const {
    return *reinterpret_cast<OpenLayer*>(layer_stack_ + (level - 1) * (sizeof(TilePixels) + kLayerHeaderBytes));
  }

  KERF_INLINE PathTile get_path_tile(const DrawInstance& draw) const {
    if (draw.row_count == 0) return job_.uniforms.shared_path_tiles[draw.object];
    return job_.uniforms
        .path_tiles[draw.first_path_tile + (row_ - draw.row) * draw.column_count + column_ - draw.column];
  }

  KERF_INLINE Overlap classify_overlap(const DrawInstance& draw) const {
    if (draw.row_count == 0) return get_style(draw).command == DrawCommand::kBeginLayer ? kFull : kPartial;
    const PathTile path_tile = get_path_tile(draw);
    if (path_tile.first_link != 0) return kPartial;
    return path_tile.winding == 0 || (path_tile.winding % 2 == 0 && get_style(draw).rule == FillRule::kEvenOdd) ? kNone
                                                                                                                : kFull;
  }

  /// Returns the index of the last entry that covers the tile opaquely and is in no layer that affects it, or 0.
  KERF_INLINE int find_last_occluder(const std::uint32_t* entries, int entry_count) const {
    int occluder_index = 0;
    int open_layer_count = 0;  // Counted from the outermost layer that affects the tile.
    for (int first = 0; first < entry_count; first += kPacketWidth) {
      Ballot low_bits = 0;
      Ballot high_bits = 0;
      for (int v = 0; v < kPacketVectorCount && first + v * kLaneCount < entry_count; ++v) {
        const Uint kinds = load(entries + first + v * kLaneCount);
        low_bits |= vector_to_ballot(v, equal(kinds & Uint(1U), Uint(1U)));
        high_bits |= vector_to_ballot(v, equal(kinds & Uint(2U), Uint(2U)));
      }
      high_bits &= make_prefix_ballot(entry_count - first);
      const Ballot full_overlap =
          ballot_if((low_bits ^ high_bits) & make_prefix_ballot(entry_count - first), [&](int lane) KERF_INLINE_LAMBDA {
            const DrawInstance& draw = job_.uniforms.draws[entries[first + lane] / kEntryKindCount];
            return draw.row_count != 0 && classify_overlap(draw) == kFull && get_style(draw).opaque_or_passthrough;
          });
      for (Ballot remaining = full_overlap | high_bits; remaining != 0; remaining &= remaining - 1) {
        const Ballot lane = remaining & -remaining;
        if ((high_bits & lane) == 0) {
          if (open_layer_count == 0) occluder_index = first + find_lowest_bit(lane);
        } else if ((low_bits & lane) != 0) {
          open_layer_count = std::max(open_layer_count - 1, 0);
        } else if (open_layer_count > 0 || (full_overlap & lane) == 0) {
          ++open_layer_count;
        }
      }
    }
    return occluder_index;
  }

  KERF_INLINE void execute_draw(std::uint32_t index) {
    const DrawInstance& draw = job_.uniforms.draws[index];
    const DrawStyle& style = get_style(draw);
    if (skipped_depth_ > 0) {
      skipped_depth_ += style.command == DrawCommand::kBeginLayer || style.command == DrawCommand::kBeginClip ? 1
                        : style.command == DrawCommand::kEndLayer                                             ? -1
                                                                                                              : 0;
    } else if (style.command == DrawCommand::kPath) {
      paint_path(draw, style);
    } else if (style.command == DrawCommand::kEndLayer) {
      close_layer();
    } else {
      open_layer(index, draw, style);
    }
  }

  /// Returns the pixels of the innermost open layer or of the tile, and initializes them on first use.
  KERF_INLINE TilePixels& get_target_pixels() {
    if (depth_ == 0) {
      if (is_solid_) fill_pixels(base_pixels_, {}, solid_color_);
      is_solid_ = false;
      return base_pixels_;
    }
    OpenLayer& top_layer = get_layer(depth_);
    if (!top_layer.painted) {
      fill_pixels(top_layer.pixels, top_layer.bounds, to_packed_colors(WideColor{}));
      store_uniform(top_layer.painted, true);
    }
    return top_layer.pixels;
  }

  KERF_INLINE void accumulate_coverage(const DrawInstance& draw) {
    const RasterUniforms& uniforms = job_.uniforms;
    const auto left = static_cast<float>(column_ * kTile.width);
    const auto top = static_cast<float>(row_ * kTile.height);
    LinePlacement placement{false, 0, 0, left, top};
    if (draw.row_count == 0) {
      const Rectangle& bounds = uniforms.scene.objects[draw.object].bounds;
      placement = {true, static_cast<float>(bounds.left * uniforms.scale_x + draw.x - left),
                   static_cast<float>(bounds.top * uniforms.scale_y + draw.y - top), 0, 0};
    }
    coverage_.accumulate(uniforms, get_style(draw), get_path_tile(draw), placement);
  }

  /// Returns the alpha of `color` as a weight, in both 16-bit halves.
  KERF_INLINE static std::uint32_t get_opacity_weight(const WideColor& color) {
    const std::uint32_t alpha = color.green_alpha >> 16;
    return (alpha + (alpha >> 8)) * 0x10001;
  }

  /// Returns the color of `style`, scaled by the dash coverage if the dashes are too fine to render.
  KERF_INLINE WideColor compute_draw_color(const DrawInstance& draw, const DrawStyle& style) const {
    if (!draw.has_fine_dashes) return style.color;
    const DrawingData& scene = job_.uniforms.scene;
    const DrawObject& object = scene.objects[draw.object];
    const DashPattern& pattern = scene.dash_patterns[scene.stroke_styles[object.stroke_index].dash_index];
    const auto scale_by_coverage = [&](std::uint32_t halves) {
      return static_cast<std::uint32_t>((halves & kFullWeight) * pattern.coverage) |
             static_cast<std::uint32_t>((halves >> 16) * pattern.coverage) << 16;
    };
    return {scale_by_coverage(style.color.red_blue), scale_by_coverage(style.color.green_alpha)};
  }

  KERF_INLINE void paint_path(const DrawInstance& draw, const DrawStyle& style) {
    const WideColor color = compute_draw_color(draw, style);
    if (is_solid_ && depth_ == 0 && style.paint == kNoRecord && classify_overlap(draw) == kFull) {
      solid_color_ = attenuate_and_add(solid_color_, Uint(get_opacity_weight(color)), to_packed_colors(color));
      return;
    }
    accumulate_coverage(draw);
    if (style.paint == kNoRecord)
      return composite_coverage(get_target_pixels(), coverage_, style, SolidSource{color}, ~0U);
    paint_non_solid(draw, style, get_opacity_weight(color));
  }

  KERF_CPU_NOINLINE void paint_non_solid(const DrawInstance& draw, const DrawStyle& style, std::uint32_t opacity) {
    const RasterUniforms& uniforms = job_.uniforms;
    const PaintRecord& paint = uniforms.scene.paints[style.paint];
    const Transform tile_to_region = Transform::translation(column_ * kTile.width, row_ * kTile.height);
    const Transform from_tile = paint.to_source *
                                Transform::scaling(uniforms.inverse_scale_x, uniforms.inverse_scale_y) *
                                Transform::translation(tile_to_region.e - draw.x, tile_to_region.f - draw.y);
    TilePixels& target = get_target_pixels();
    if (paint.kind == PaintRecord::Kind::kLinear) {
      return composite_coverage(target, coverage_, style, GradientSource<false>(paint, uniforms.scene.ramps, from_tile),
                                opacity);
    }
    if (paint.kind == PaintRecord::Kind::kRadial) {
      return composite_coverage(target, coverage_, style, GradientSource<true>(paint, uniforms.scene.ramps, from_tile),
                                opacity);
    }
    const auto make_offscreen_texture = [&] {
      const auto& [image, to_texels, sampling] = job_.bindings[paint.first_index];
      return Texture{image.pixels,
                     image.width,
                     image.height,
                     image.stride,
                     sampling == OffscreenBinding::Sampling::kRepeatTile,
                     to_texels * Transform::translation(job_.left, job_.top) * tile_to_region,
                     sampling == OffscreenBinding::Sampling::kClampPixelated,
                     sampling == OffscreenBinding::Sampling::kClampBilinear};
    };
    const Texture texture = paint.kind == PaintRecord::Kind::kBitmap
                                ? select_mip_level(uniforms.scene, paint, from_tile)
                                : make_offscreen_texture();
    if (texture.texels == nullptr) return composite_coverage(target, coverage_, style, SolidSource{}, 0);
    composite_coverage(target, coverage_, style, TextureSource(texture), opacity);
  }

  KERF_CPU_NOINLINE void open_layer(std::uint32_t index, const DrawInstance& draw, const DrawStyle& style) {
    TileSubrect bounds;
    if (style.command == DrawCommand::kBeginMask) {
      if (!get_layer(depth_).painted) {
        elided_count_ = get_layer(depth_--).elided_count;
        skipped_depth_ = 1;
        return;
      }
      bounds = get_layer(depth_).bounds;
    } else {
      const Overlap overlap = classify_overlap(draw);
      if (overlap == kNone) {
        skipped_depth_ = 1;
        return;
      }
      if (overlap == kFull && style.opaque_or_passthrough) {
        ++elided_count_;
        return;
      }
      const Rectangle pixel_bounds =
          compute_pixel_bounds(job_.uniforms, job_.uniforms.scene.objects[draw.object], draw);
      const auto to_tile_pixel = [](double coordinate, int tile_index, int size) {
        return static_cast<int>(std::min(std::max(coordinate - tile_index * size, 0.0), size - 1.0));
      };
      bounds = {to_tile_pixel(pixel_bounds.left, column_, kTile.width) / kLaneCount,
                to_tile_pixel(pixel_bounds.right, column_, kTile.width) / kLaneCount + 1,
                to_tile_pixel(pixel_bounds.top, row_, kTile.height),
                to_tile_pixel(pixel_bounds.bottom, row_, kTile.height) + 1};
    }
    OpenLayer& opened = get_layer(++depth_);
    sync_subgroup();
    if (is_leader()) {
      opened.bounds = bounds;
      opened.draw = index;
      opened.elided_count = elided_count_;
      opened.painted = false;
      opened.is_mask = style.command == DrawCommand::kBeginMask;
    }
    sync_subgroup();
    elided_count_ = 0;
  }

  KERF_CPU_NOINLINE void close_layer() {
    if (depth_ == 0) return;
    if (elided_count_ > 0) {
      --elided_count_;
      return;
    }
    bool is_visible = get_layer(depth_).painted;
    if (const OpenLayer& mask = get_layer(depth_); mask.is_mask) {
      --depth_;
      if (is_visible)
        apply_mask(get_layer(depth_).pixels, mask.pixels, mask.bounds,
                   get_style(job_.uniforms.draws[mask.draw]).luminance);
    }
    const OpenLayer& closed = get_layer(depth_--);
    elided_count_ = closed.elided_count;
    if (!is_visible) return;
    const DrawInstance& draw = job_.uniforms.draws[closed.draw];
    const DrawStyle& style = get_style(draw);
    if (classify_overlap(draw) == kFull)
      return composite_layer(get_target_pixels(), closed.pixels, closed.bounds, get_opacity_weight(style.color),
                             style.blend);
    accumulate_coverage(draw);
    composite_coverage(get_target_pixels(), coverage_, style, LayerSource{&closed.pixels, closed.bounds},
                       get_opacity_weight(style.color));
  }

  KERF_INLINE void write_tile() const {
    const DeviceImage& target = job_.target;
    std::uint32_t* output = target.pixels +
                            static_cast<std::ptrdiff_t>(job_.top + row_ * kTile.height) * target.stride + job_.left +
                            column_ * kTile.width;
    // The host reads a small target sooner from the cache. A large one would only evict the lines.
    constexpr std::int64_t kMaxCachedPixelCount = 6 << 20;
    const bool is_cached = std::int64_t{target.stride} * target.height <= kMaxCachedPixelCount;
    const auto write_pixels = [&](auto get_pixel) KERF_INLINE_LAMBDA {
      for (int row = 0; row < kTile.height; ++row, output += target.stride) {
        for (int strip = 0; strip < kStripCount; ++strip) {
          const Uint pixels = get_pixel(strip, row);
          is_cached ? store(output + strip * kLaneCount, pixels)
                    : store_non_temporal(output + strip * kLaneCount, pixels);
        }
      }
    };
    if (is_solid_)
      return write_pixels([solid = pack_rgba8(solid_color_)](int, int) KERF_INLINE_LAMBDA { return solid; });
    write_pixels([&](int strip, int row)
                     KERF_INLINE_LAMBDA { return pack_rgba8(load(base_pixels_.rows[strip][row])); });
  }

  const PaintJob& job_;
  TilePixels& base_pixels_;
  CoverageAccumulator coverage_;
  std::byte* layer_stack_;
  int column_ = 0, row_ = 0;
  PackedColors solid_color_;
  bool is_solid_ = true;  ///< While true, the tile is `solid_color_` and `base_pixels_` is unused.
  int depth_ = 0;
  std::uint32_t elided_count_ = 0;  ///< Open pass-through layers above the top of the stack, which need no pixels.
  int skipped_depth_ = 0;           ///< Nesting depth within a layer that is invisible in this tile.
};

KERF_FUNCTION void run(const PaintJob& job, const Workgroup& workgroup, PaintWorkspace& workspace) {
  std::byte* layer_stack =
      get_worker_scratch(job.layer_stacks, workgroup, job.layer_depth * (sizeof(TilePixels) + kLayerHeaderBytes));
  if (layer_stack == nullptr) return;
  TilePainter painter(job, workspace, layer_stack);
  const std::uint32_t count =
      job.paints_batches ? job.batches.slot_count : job.uniforms.column_count * job.uniforms.row_count;
  for_each_assigned_index(job.launch, workgroup, count, job.tiles_per_work_item,
                          [&](std::uint32_t index) KERF_INLINE_LAMBDA { painter.paint(index); });
  flush_non_temporal_stores();
}

}  // namespace kerf::KERF_TARGET
