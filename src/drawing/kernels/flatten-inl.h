// Flattens segments to vertices, one segment per thread. This stage uses double precision and clips to a guard band, so
// that single precision suffices for the later stages at any zoom.

namespace kerf::KERF_TARGET {

/// The maximum distance between a chord and its curve. Vertices are then displaced outward to preserve the area.
inline constexpr double kTolerancePixels = 0.125;
/// The maximum distance of a vertex outside the clip bounds.
inline constexpr double kGuardBandPixels = 2048;

struct Vertex {
  enum Kind : std::uint32_t {
    kConnected = 1,  ///< A line connects the previous vertex to this one.
    kCorner = 2,     ///< Takes the stroke's join.
    kSmooth = 4,     ///< In the interior of a curve.
    kCap = 8,        ///< An end point that takes the stroke's cap.
    kClipped = 16,   ///< An end point that clipping created, with no cap.
    kRepeat = 32,    ///< The adjacent segment emits this corner's join.
  };

  Point2 position;  ///< In pixels.
  /// For a stroke: the straight extent of the path before and after the vertex, in the path's coordinates.
  Point2 incoming, outgoing;
  std::uint32_t kind;
};

/// A path with the transform and the clip bounds of one draw.
struct ProjectedPath : PathData {
  Transform to_pixels;
  Rectangle clip_bounds;  ///< Geometry outside affects pixels only through its winding number.
  Rectangle guard_band;

  KERF_INLINE bool is_visible(const Rectangle& bounds) const {
    return bounds.right >= clip_bounds.left && bounds.left <= clip_bounds.right && bounds.bottom >= clip_bounds.top &&
           bounds.top <= clip_bounds.bottom;
  }

  /// Returns the curve of segment `index`. An arc is projected onto its ellipse, unless the difference is negligible.
  KERF_INLINE ArcCubic get_exact_curve(std::uint32_t index) const {
    constexpr double kMinAccelerationPixels = kTolerancePixels / 8 / ArcCubic::kMaxRelativeError;
    ArcCubic curve(get_curve(index));
    if (segments[index].is_arc && compute_max_acceleration(curve, 0, 1) > kMinAccelerationPixels)
      curve.project_onto_arc();
    return curve;
  }

  /// Calls `visit(from, to, visible)` for consecutive parameter intervals of `curve`, which it bisects until each
  /// visible piece lies within the guard band.
  template <class Visit>
  KERF_INLINE void for_each_piece(const ArcCubic& curve, bool all_visible, Visit visit) const {
    double size = 1;
    // Bisection stops at the rounding error. Otherwise a curve of 1e20 pixels would take millions of steps.
    double rounding_error = 0;
    for (double from = 0; from < 1;) {
      const double to = from + size;
      bool visible = true;
      if (!all_visible) {
        Rectangle bounds;
        bounds.add(to_pixels(curve.evaluate_arc(from)));
        bounds.add(to_pixels(curve.evaluate_arc(from) + curve.evaluate_arc_velocity(from) * (size / 3)));
        bounds.add(to_pixels(curve.evaluate_arc(to) - curve.evaluate_arc_velocity(to) * (size / 3)));
        bounds.add(to_pixels(curve.evaluate_arc(to)));
        visible = is_visible(bounds);
        const double extent = bounds.width() + bounds.height();
        if (size == 1) rounding_error = extent * 0x1p-46;
        if (visible && !guard_band.contains(bounds)) {
          visible = false;
          if (size > 0x1p-50 && extent > rounding_error) {
            size /= 2;
            continue;
          }
        }
      }
      visit(from, to, visible);
      from = to;
      while (size < 1 && std::floor(from / (2 * size)) * (2 * size) == from) size *= 2;
    }
  }

  /// Returns the largest acceleration in [from, to], in pixels.
  KERF_INLINE double compute_max_acceleration(const Cubic& curve, double from, double to) const {
    const Point2 first = to_pixels.without_shift()(curve.evaluate_acceleration(from));
    const Point2 last = to_pixels.without_shift()(curve.evaluate_acceleration(to));
    return std::sqrt(std::max(dot(first, first), dot(last, last)));
  }

  /// Returns the square of the step count that keeps the chords of [from, to] within the tolerance (Wang's formula).
  KERF_INLINE double compute_squared_step_count(const Cubic& curve, double from, double to) const {
    return compute_max_acceleration(curve, from, to) * (to - from) * (to - from) * (1 / (8 * kTolerancePixels));
  }
};

/// Calls `visit(point)` at the end of each uniform step in [from, to].
template <class Visit>
KERF_INLINE void for_each_step(const ArcCubic& curve, double from, double to, double squared_step_count, Visit visit) {
  const int step_count =
      squared_step_count < 0.2
          ? 1
          : 1 + static_cast<int>(
                    std::sqrt(static_cast<float>(squared_step_count < 1e8 ? std::max(squared_step_count, 1.0) : 1e8)));
  const double step = (to - from) / step_count;
  // The end points are not displaced, so the interior vertices compensate for them.
  const double area_correction = step * (step + step / step_count) * (1.0 / 12);
  for (int i = 1; i <= step_count; ++i) {
    const double t = from + i * step;
    visit(i == step_count ? curve.evaluate_arc(to)
                          : curve.evaluate_arc(t) - curve.evaluate_acceleration(t) * area_correction);
  }
}

/// Pushes the vertices of segment `index`. `restart` means that the last vertex pushed is not the segment's start.
template <class Push>
KERF_INLINE void flatten_fill_segment(const ProjectedPath& path, std::uint32_t index, bool restart, bool all_visible,
                                      Push push) {
  const Segment segment = path.segments[index];
  // Clamping a point to the guard band preserves the winding number of every visible pixel.
  const auto push_vertex = [&](Point2 point, std::uint32_t kind) KERF_INLINE_LAMBDA {
    point = path.to_pixels(point);
    if (!all_visible) {
      point = {std::min(std::max(point.x, path.guard_band.left), path.guard_band.right),
               std::min(std::max(point.y, path.guard_band.top), path.guard_band.bottom)};
    }
    push(Vertex{point, {}, {}, kind});
  };
  if (restart || segment.is_first) push_vertex(path.get_start(index), 0);
  if (segment.degree == 1 && all_visible) return push_vertex(path.get_end(index), Vertex::kConnected);
  const ArcCubic curve = path.get_exact_curve(index);
  path.for_each_piece(curve, all_visible, [&](double from, double to, bool visible) KERF_INLINE_LAMBDA {
    for_each_step(curve, from, to, visible ? path.compute_squared_step_count(curve, from, to) : 0,
                  [&](Point2 point) KERF_INLINE_LAMBDA { push_vertex(point, Vertex::kConnected); });
  });
}

}  // namespace kerf::KERF_TARGET
