// Flattens the segments of a stroke to vertices, for the visible part of each dash. A solid stroke is one long dash.

namespace kerf::KERF_TARGET {

/// One of `count` equal intervals of a dashed segment's length. It has the dashes that start in it.
struct SegmentSlice {
  std::uint32_t index, count;
};

class StrokeFlattener {
 public:
  KERF_INLINE StrokeFlattener(const RasterUniforms& uniforms, const ProjectedPath& path, const ProjectedStroke& stroke,
                              bool has_fine_dashes)
      : path_(path), stroke_(stroke) {
    if (stroke.style.dash_index == kNoRecord || has_fine_dashes) return;
    pattern_ = &uniforms.scene.dash_patterns[stroke.style.dash_index];
    lengths_ = uniforms.scene.lengths;
    length_scale_ = compute_length_scale(uniforms, stroke.style);
  }

  KERF_INLINE bool is_dashed() const { return pattern_ != nullptr; }

  /// Pushes the vertices of segment `index`. `restart` means that the last vertex pushed is not the segment's start.
  /// `slice` must be the whole segment, unless it is dashed and `all_visible`.
  template <class Push>
  KERF_INLINE void flatten(std::uint32_t index, SegmentSlice slice, bool restart, bool all_visible, Push push) const {
    const Segment segment = path_.segments[index];
    if (segment.fill_only) return;
    if (segment.degree > 1 || !all_visible || pattern_ != nullptr)
      return flatten_general(index, slice, restart, all_visible, push);
    const Point2 direction = compute_tangent(index, false);
    if (restart || segment.is_first)
      push(make_start_vertex(index, path_.get_start(index), direction,
                             segment.is_first && !segment.closed ? Vertex::kCap : Vertex::kCorner));
    push(make_end_vertex(index, path_.get_end(index), direction,
                         segment.is_last && !segment.closed ? Vertex::kCap : Vertex::kCorner));
  }

 private:
  /// Returns the tangent at one end of segment `index`. Both segments of a corner call this, so that they agree
  /// exactly. The length is the straight extent, so a curve's tangent is scaled down.
  KERF_INLINE Point2 compute_tangent(std::uint32_t index, bool at_end) const {
    const int degree = path_.segments[index].degree;
    if (degree == 1) {
      const Point2 difference = path_.get_end(index) - path_.get_start(index);
      return difference == Point2{} ? Point2{1, 0} : difference;
    }
    const Point2* control_points = path_.points + path_.segments[index].first_point;
    Point2 difference;
    for (int distance = 1; distance <= degree && difference == Point2{}; ++distance) {
      difference = at_end ? control_points[degree] - control_points[degree - distance]
                          : control_points[distance] - control_points[0];
    }
    return difference * (1.0 / 1024);
  }

  KERF_INLINE Vertex make_start_vertex(std::uint32_t index, Point2 point, Point2 direction, std::uint32_t kind) const {
    if (kind != Vertex::kCorner) return {path_.to_pixels(point), direction * -1, direction, kind};
    const Segment segment = path_.segments[index];
    const std::uint32_t previous_index = segment.is_first ? index + segment.subpath_span : index - 1;
    return {path_.to_pixels(point), compute_tangent(previous_index, true), direction, kind | Vertex::kRepeat};
  }

  KERF_INLINE Vertex make_end_vertex(std::uint32_t index, Point2 point, Point2 direction, std::uint32_t kind) const {
    const Segment segment = path_.segments[index];
    const Point2 outgoing = kind != Vertex::kCorner
                                ? direction * -1
                                : compute_tangent(segment.is_last ? index - segment.subpath_span : index + 1, false);
    return {path_.to_pixels(point), direction, outgoing, kind | Vertex::kConnected};
  }

  /// Returns the arc length from the subpath's start to the end of segment `index`.
  KERF_INLINE double get_end_length(std::uint32_t index) const {
    return lengths_[pattern_->first_length + index] * length_scale_;
  }

  /// Calls `visit(start, end)` for each dash that overlaps the arc length interval [from, to] of a subpath.
  template <class Visit>
  KERF_INLINE void for_each_dash(double from, double to, Visit visit) const {
    const double* intervals = lengths_ + pattern_->first_interval;
    const auto get_period_index = [&](double length) {
      return static_cast<std::int64_t>(std::min((length + pattern_->offset) / pattern_->period, 1e15));
    };
    for (std::int64_t period = get_period_index(from) - 1, last = get_period_index(to) + 1; period <= last; ++period) {
      const double period_start = static_cast<double>(period) * pattern_->period - pattern_->offset;
      // Binary search for the first dash that ends at or after `from`, since the dash array may be very long.
      std::uint32_t dash = 0;
      for (std::uint32_t upper = pattern_->dash_count; dash < upper;) {
        const std::uint32_t middle = (dash + upper) / 2;
        if (period_start + intervals[2 * middle + 1] < from) {
          dash = middle + 1;
        } else {
          upper = middle;
        }
      }
      for (; dash < pattern_->dash_count; ++dash) {
        const double start = period_start + intervals[2 * dash];
        const double end = period_start + intervals[2 * dash + 1];
        if (start >= to && start > from) return;
        if (end > from || (start == from && from < to)) visit(start, end);
      }
    }
  }

  /// Returns whether a dash passes through the start point of the closed subpath that ends with `last_segment`.
  KERF_CPU_NOINLINE bool is_seam_in_dash(std::uint32_t last_segment) const {
    const double length = get_end_length(last_segment);
    bool covers_start = false;
    bool covers_end = false;
    for_each_dash(0, 0, [&](double start, double end) { covers_start |= start <= 0 && end > 0; });
    for_each_dash(length * (1 - 1e-9), length,
                  [&](double start, double end) { covers_end |= start < length && end >= length; });
    return covers_start && covers_end;
  }

  /// Handles curves, dashes and clipping.
  template <class Push>
  KERF_CPU_NOINLINE void flatten_general(std::uint32_t index, SegmentSlice slice, bool restart, bool all_visible,
                                         Push push) const {
    const Segment segment = path_.segments[index];
    const ArcCubic curve = path_.get_exact_curve(index);
    // Returns the vertex kind of a segment end that lies within a dash. Both segments omit an invisible corner.
    const auto classify_end = [&](bool is_terminal, double t, std::uint32_t last_segment) -> std::uint32_t {
      if (is_terminal && !(segment.closed && (pattern_ == nullptr || is_seam_in_dash(last_segment))))
        return Vertex::kCap;
      const Point2 pixel = path_.to_pixels(curve.evaluate_arc(t));
      return all_visible || path_.is_visible({pixel.x, pixel.y, pixel.x, pixel.y}) ? Vertex::kCorner : Vertex::kClipped;
    };
    const std::uint32_t start_kind = classify_end(segment.is_first, 0, index + segment.subpath_span);
    const std::uint32_t end_kind = classify_end(segment.is_last, 1, index);
    restart |= segment.is_first;

    const double start = pattern_ == nullptr || segment.is_first ? 0 : get_end_length(index - 1);
    const double end = pattern_ == nullptr ? 0 : get_end_length(index);
    const double length_ratio = end > start ? curve.compute_length(0.0, 1.0) / (end - start) : 0;
    double current_length = start;
    path_.for_each_piece(curve, all_visible, [&](double from, double to, bool visible) {
      const std::uint32_t piece_start_kind = from == 0 ? start_kind : Vertex::kClipped;
      const std::uint32_t piece_end_kind = to == 1 ? end_kind : Vertex::kClipped;
      if (pattern_ == nullptr) {
        if (visible) flatten_interval(index, curve, {from, piece_start_kind}, {to, piece_end_kind}, restart, push);
        return;
      }
      double low = current_length;
      const double high = current_length =
          to == 1 || length_ratio == 0 ? end : std::min(low + curve.compute_length(from, to) / length_ratio, end);
      if (!visible) return;
      // The last piece absorbs the length error of the others, which is millions of dashes on a very large curve.
      if (to == 1 && from > 0 && length_ratio > 0)
        low = std::max(low, end - 2 * curve.compute_length(from, to) / length_ratio);
      double t = from;
      double t_length = low;
      const auto make_cap = [&](double length) {
        t = length >= high ? to : curve.advance_parameter(t, (length - t_length) * length_ratio, to);
        t_length = length;
        return IntervalEnd{t, Vertex::kCap};
      };
      const auto get_slice_start = [&](std::uint32_t slice_index) {
        return slice_index == slice.count ? high : std::min(low + (high - low) * slice_index / slice.count, high);
      };
      const double slice_start = get_slice_start(slice.index), slice_end = get_slice_start(slice.index + 1);
      if (slice_start == slice_end && (low < high || slice.index > 0)) return;
      for_each_dash(slice_start, slice_end, [&](double dash_start, double dash_end) {
        if (slice_start > low && dash_start < slice_start) return;
        const bool starts_earlier =
            dash_start < low || (dash_start == low && dash_end > dash_start && from == 0 && segment.is_first);
        const bool ends_later = dash_end > high || (dash_end == high && to == 1 && segment.is_last);
        if (dash_start == high && high > 0) return;
        const IntervalEnd first_end = starts_earlier ? IntervalEnd{from, piece_start_kind} : make_cap(dash_start);
        flatten_interval(index, curve, first_end, ends_later ? IntervalEnd{to, piece_end_kind} : make_cap(dash_end),
                         restart, push);
      });
    });
  }

  struct IntervalEnd {
    double t;
    std::uint32_t kind;
  };

  /// Pushes the vertices of `curve` between the parameters `start.t` and `end.t`.
  template <class Push>
  KERF_CPU_NOINLINE void flatten_interval(std::uint32_t index, const ArcCubic& curve, IntervalEnd start,
                                          IntervalEnd end, bool restart, Push push) const {
    const Segment segment = path_.segments[index];
    const auto compute_direction = [&](double t) {
      const Point2 velocity = curve.evaluate_arc_velocity(t);
      return t == 0 || t == 1 || velocity == Point2{} ? compute_tangent(index, t == 1) : velocity;
    };
    const Point2 end_direction = compute_direction(end.t);
    Point2 direction = compute_direction(start.t);
    Point2 point = curve.evaluate_arc(start.t);
    if (restart || start.kind != Vertex::kCorner) push(make_start_vertex(index, point, direction, start.kind));
    if (segment.degree > 1 && end.t > start.t) {
      const auto push_join = [&](Point2 next) KERF_INLINE_LAMBDA {
        push(Vertex{path_.to_pixels(point), direction, next, Vertex::kSmooth | Vertex::kConnected});
      };
      const double squared_step_count =
          path_.compute_squared_step_count(curve, start.t, end.t) +
          compute_squared_angular_step_count(direction, curve.evaluate_arc_velocity((start.t + end.t) / 2),
                                             end_direction);
      bool is_interior = false;
      for_each_step(curve, start.t, end.t, squared_step_count, [&](Point2 next) KERF_INLINE_LAMBDA {
        const Point2 chord = next - point;
        if (chord == Point2{}) return;
        if (is_interior || needs_join(direction, chord)) push_join(chord);
        is_interior = true;
        direction = chord;
        point = next;
      });
      if (is_interior && needs_join(end_direction, direction)) push_join(end_direction);
    }
    push(make_end_vertex(index, curve.evaluate_arc(end.t), end_direction, end.kind));
  }

  /// Returns the extra squared step count that the outer side of a wide stroke needs, from three tangents of a curve.
  KERF_INLINE double compute_squared_angular_step_count(Point2 first, Point2 middle, Point2 last) const {
    if (stroke_.radius < 4) return 0;
    const auto estimate_squared_angle = [](Point2 a, Point2 b) {
      return 2 - 2 * dot(a, b) / std::sqrt(std::max(dot(a, a) * dot(b, b), 1e-300));
    };
    return std::max(estimate_squared_angle(first, middle) + estimate_squared_angle(middle, last), 0.0) *
           std::min(stroke_.radius, 1e5) * (2.2 / (8 * kTolerancePixels));
  }

  /// The chord at a curve's end is stroked up to the curve's true normal. Returns true if that would fold or narrow the
  /// stroke, so that the chord needs a join instead.
  KERF_INLINE bool needs_join(Point2 direction, Point2 chord) const {
    direction = stroke_.to_unit(direction);
    chord = stroke_.to_unit(chord);
    const double squared_sine =
        cross(direction, chord) * cross(direction, chord) / (dot(direction, direction) * dot(chord, chord));
    return dot(direction, chord) <= 0 || squared_sine > 0.33 * dot(chord, chord) ||
           squared_sine * stroke_.radius > 4 * kTolerancePixels;
  }

  ProjectedPath path_;
  ProjectedStroke stroke_;
  const DashPattern* pattern_ = nullptr;
  const double* lengths_ = nullptr;
  double length_scale_ = 1;
};

}  // namespace kerf::KERF_TARGET
