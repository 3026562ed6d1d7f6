// Stroke expansion: converts a stroke's vertices to the lines of its outline, one vertex per lane.
//
// The left side runs forward and the right side backward. A cap is a join of 180 degrees. The geometry is computed in
// unit space, where the stroke's half width is 1, and then transformed to pixels.

namespace kerf::KERF_TARGET {

/// A stroke style under the transform of one draw.
struct ProjectedStroke {
  StrokeStyle style;
  Transform to_unit;    ///< From the path's directions to unit space.
  Transform to_pixels;  ///< From unit space.
  double radius;        ///< The largest half width, in pixels.

  KERF_INLINE ProjectedStroke(const StrokeStyle& source_style, const Transform& path_to_pixels, Edges edges)
      : style(source_style) {
    const Transform linear = path_to_pixels.without_shift();
    const double max_scale = style.in_pixels ? 1 : compute_max_singular_value(linear);
    // A crisp stroke thinner than one pixel would miss the pixel centers.
    const double half_width = edges == Edges::kCrisp ? std::max(style.half_width, 0.5 / max_scale) : style.half_width;
    if (half_width > style.half_width) style.miter_limit = std::min(style.miter_limit, 1.5F);
    radius = half_width * max_scale;
    const Transform inverse_scale = Transform::scaling(1 / half_width, 1 / half_width);
    const Transform forward_scale = Transform::scaling(half_width, half_width);
    to_unit = style.in_pixels ? inverse_scale * linear : inverse_scale;
    to_pixels = style.in_pixels ? forward_scale : linear * forward_scale;
  }
};

class Stroker {
 public:
  KERF_INLINE Stroker(const ProjectedStroke& stroke, FlattenScratch& scratch, Tiler& tiler)
      : style_(stroke.style),
        to_unit_(stroke.to_unit),
        to_pixels_(stroke.to_pixels),
        radius_(static_cast<float>(stroke.radius)),
        scratch_(scratch),
        tiler_(tiler) {
    // The rotation of one arc step, from the tangent of half its angle.
    const float tangent =
        std::min(std::max(std::sqrt(2 * static_cast<float>(kTolerancePixels) / radius_), 2e-4F), 0.6F);
    step_cosine_ = (1 - tangent * tangent) / (1 + tangent * tangent);
    step_sine_ = 2 * tangent / (1 + tangent * tangent);
    arc_radius_ = 1 + tangent * tangent / 3;
  }

  KERF_CPU_NOINLINE void drain(int vertex_count) {
    for (int index = 0; index < vertex_count; index += kLaneCount)
      expand_vertices(index, std::min(vertex_count - index, int{kLaneCount}));
  }

 private:
  struct LinearTransform {
    float a, b, c, d;

    KERF_INLINE explicit LinearTransform(const Transform& m)
        : a(static_cast<float>(m.a)),
          b(static_cast<float>(m.b)),
          c(static_cast<float>(m.c)),
          d(static_cast<float>(m.d)) {}
    KERF_INLINE Points operator()(const Points& p, const Points& translation = {0.0F, 0.0F}) const {
      return {mul_add(p.x, a, mul_add(p.y, c, translation.x)), mul_add(p.x, b, mul_add(p.y, d, translation.y))};
    }
  };

  KERF_INLINE void expand_vertices(int index, int vertex_count) {
    const Uint kinds =
        select(bits_to_mask(make_prefix_ballot(vertex_count)), load(scratch_.kinds + index), Uint(Vertex::kRepeat));
    const auto has_kind = [&](std::uint32_t kind) KERF_INLINE_LAMBDA { return !equal(kinds & Uint(kind), Uint(0U)); };
    const auto has_kind_if = [&](bool condition, std::uint32_t kind)
                                 KERF_INLINE_LAMBDA { return has_kind(condition ? kind : 0); };
    const Points position = scratch_.positions.load_vector(index + 1);
    Points incoming = to_unit_(scratch_.incoming.load_vector(index));
    Points outgoing = to_unit_(scratch_.outgoing.load_vector(index));
    const Float in_length = sqrt(max(dot(incoming, incoming), 1e-36F));
    const Float out_length = sqrt(max(dot(outgoing, outgoing), 1e-36F));
    incoming = incoming * (1.0F / in_length);
    outgoing = outgoing * (1.0F / out_length);

    // The outer side rotates from `first_normal` to `last_normal`, always from the x axis toward the y axis.
    const Mask is_end = has_kind(Vertex::kCap | Vertex::kClipped);
    const Float sine = cross(incoming, outgoing);
    const Mask left_is_outer = is_end | (sine >= 0.0F);
    const Points first_normal = select(left_is_outer, -rotate_90(incoming), rotate_90(outgoing));
    const Points last_normal = select(left_is_outer, -rotate_90(outgoing), rotate_90(incoming));
    const Float one_plus_cosine = max(dot(incoming, outgoing) + 1.0F, 1e-12F);
    const Float miter_scale = 1.0F / one_plus_cosine;
    const Float squared_tangent = max(2.0F - one_plus_cosine, 0.0F) * miter_scale;
    const Points miter = (first_normal + last_normal) * miter_scale;

    const bool has_miter_join = style_.join == Stroke::Join::kMiter || style_.join == Stroke::Join::kMiterClip;
    const Mask outer_is_mitered =
        (!is_end) & ((squared_tangent <= std::min(static_cast<float>(kTolerancePixels) / radius_, 1.0F)) |
                     (has_kind_if(has_miter_join, Vertex::kCorner) &
                      (squared_tangent <= style_.miter_limit * style_.miter_limit - 1)));
    // The inner sides are trimmed at their intersection if both are long enough, or if the error is under a pixel. A
    // dash may end just past a corner, so the length at a dashed corner counts as 0.
    const Float length =
        select(has_kind_if(style_.dash_index != kNoRecord, Vertex::kCorner), 0.0F, min(in_length, out_length));
    const Float max_inner_tangent = max(length * 0.6F, std::min(kThinRadiusPixels / radius_, 1.0F));
    const Mask inner_is_mitered =
        (!is_end) & (squared_tangent <= max_inner_tangent * max_inner_tangent) & (one_plus_cosine > 1e-3F);

    Float extension = select(has_kind_if(style_.cap == Stroke::Cap::kSquare, Vertex::kCap), Float(1.0F), Float(0.0F));
    if (style_.join == Stroke::Join::kMiterClip) {
      const Float half_cosine = sqrt(one_plus_cosine * 0.5F);
      const Float half_sine = sqrt(max(1.0F - one_plus_cosine * 0.5F, 1e-12F));
      extension = select(has_kind(Vertex::kCorner), (style_.miter_limit - half_cosine) / half_sine, extension);
    }
    const Points outer_from =
        to_pixels_(select(outer_is_mitered, miter, first_normal + rotate_90(first_normal) * extension), position);
    const Points outer_to =
        to_pixels_(select(outer_is_mitered, miter, last_normal + rotate_90(last_normal) * -extension), position);
    const Points inner_from =
        select(is_end, outer_from, to_pixels_(-select(inner_is_mitered, miter, last_normal), position));
    const Points inner_to =
        select(is_end, outer_to, to_pixels_(-select(inner_is_mitered, miter, first_normal), position));
    scratch_.previous_left.store_vector(1, select(left_is_outer, outer_to, inner_to));
    scratch_.previous_right.store_vector(1, select(left_is_outer, inner_from, outer_from));

    const Mask emits_join = !has_kind(Vertex::kRepeat);
    if (const Mask needs_lines = emits_join & !outer_is_mitered; any(needs_lines)) {
      const Mask is_round = has_kind(Vertex::kSmooth | (style_.join == Stroke::Join::kRound ? Vertex::kCorner : 0U) |
                                     (style_.cap == Stroke::Cap::kRound ? Vertex::kCap : 0U));
      tiler_.add_lines(needs_lines, emit_arc(needs_lines & is_round, position, first_normal, last_normal, outer_from),
                       outer_to);
    }
    if (const Mask needs_lines = emits_join & !(inner_is_mitered | is_end); any(needs_lines)) {
      // Pivoting on the vertex keeps every winding number positive. In a thin stroke, a direct line overlaps less.
      const Points pivot = radius_ > kThinRadiusPixels ? position : inner_from;
      if (radius_ > kThinRadiusPixels) tiler_.add_lines(needs_lines, inner_from, position);
      tiler_.add_lines(needs_lines, pivot, inner_to);
    }

    sync_subgroup();
    const Mask is_connected = has_kind(Vertex::kConnected);
    tiler_.add_lines(is_connected, scratch_.previous_left.load_vector(0),
                     select(left_is_outer, outer_from, inner_from));
    tiler_.add_lines(is_connected, select(left_is_outer, inner_to, outer_to), scratch_.previous_right.load_vector(0));
    scratch_.previous_left.move_to_front(vertex_count);
    scratch_.previous_right.move_to_front(vertex_count);
  }

  /// Emits every chord of an arc from `current` but the last, and returns the start of the last.
  KERF_INLINE Points emit_arc(Mask active_mask, const Points& position, const Points& first_normal,
                              const Points& last_normal, Points current) {
    for (Points direction = first_normal * arc_radius_;;) {
      direction = direction * step_cosine_ + rotate_90(direction) * step_sine_;
      active_mask = active_mask & (cross(direction, last_normal) > 0.1F * step_sine_);
      if (!any(active_mask)) return current;
      const Points next = to_pixels_(direction, position);
      tiler_.add_lines(active_mask, current, next);
      current = select(active_mask, next, current);
    }
  }

  /// A stroke with at most this half width is thinner than a pixel.
  static constexpr float kThinRadiusPixels = 0.4F;

  StrokeStyle style_;
  LinearTransform to_unit_, to_pixels_;
  float radius_;
  float step_cosine_, step_sine_, arc_radius_;
  FlattenScratch& scratch_;
  Tiler& tiler_;
};

}  // namespace kerf::KERF_TARGET
