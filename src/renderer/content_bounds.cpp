// Tight bounds of a drawing, for cropping.
#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "drawing/tree/drawing_node.h"
#include "kerf/page.h"
#include "path/cubic.h"
#include "path/path.h"
#include "support/deadline.h"

namespace kerf {
namespace {

/// Accumulates the bounds of the outline of one stroke.
class StrokeBounds {
 public:
  StrokeBounds(const Stroke& stroke, const Transform& transform)
      : stroke_(stroke), transform_(transform), radius_(stroke.width / 2) {}

  Rectangle measure_path(const Path& path) {
    for_each_curve(path, [&](Path::Verb verb, std::span<const Point2> control_points) {
      if (verb == Path::Verb::kMove) return finish_subpath(false);
      add_curve(Cubic(control_points), control_points.size() == 2 ? 1 : kStepsPerCurve);
      if (verb == Path::Verb::kClose) finish_subpath(true);
    });
    finish_subpath(false);
    return bounds_;
  }

 private:
  static constexpr int kStepsPerCurve = 64;

  /// A point of the path, and its tangent, whose length is the stroke's radius.
  struct Sample {
    Point2 point, tangent;
  };

  void add_curve(const Cubic& curve, int step_count) {
    // The tangent of a curve is taken just inside its ends, where its velocity may be zero.
    constexpr double kInset = 1e-9;
    bool is_first = true;
    for (int step = 0; step <= step_count; ++step) {
      const double t = static_cast<double>(step) / step_count;
      const Point2 velocity = curve.evaluate_velocity(kInset + t * (1 - 2 * kInset));
      const double speed = std::hypot(velocity.x, velocity.y);
      if (speed == 0) continue;
      const Sample sample{curve.evaluate(t), velocity * (radius_ / speed)};
      if (std::exchange(is_first, false) && first_sample_) add_join(last_sample_, sample);
      add_cross_section(sample.point, sample.tangent);
      if (!first_sample_) first_sample_ = sample;
      last_sample_ = sample;
    }
    degenerate_point_ = curve.evaluate(0);
  }

  void finish_subpath(bool is_closed) {
    if (first_sample_ && is_closed) {
      add_join(last_sample_, *first_sample_);
    } else if (first_sample_) {
      add_cap(first_sample_->point, first_sample_->tangent * -1);
      add_cap(last_sample_.point, last_sample_.tangent);
    } else if (degenerate_point_) {
      for (const double sign : {-1, 1}) add_cap(*degenerate_point_, {sign * radius_, 0});
    }
    first_sample_.reset();
    degenerate_point_.reset();
  }

  void add_cross_section(Point2 point, Point2 tangent) {
    for (const double sign : {-1, 1}) bounds_.add(transform_(point + Point2{-tangent.y, tangent.x} * sign));
  }

  void add_disc(Point2 center) {
    const Point2 point = transform_(center);
    bounds_.add(
        Rectangle::at(point.x, point.y, 0, 0)
            .grown(radius_ * std::hypot(transform_.a, transform_.c), radius_ * std::hypot(transform_.b, transform_.d)));
  }

  void add_cap(Point2 point, Point2 outward_tangent) {
    if (stroke_.cap == Stroke::Cap::kRound) add_disc(point);
    if (stroke_.cap == Stroke::Cap::kSquare) add_cross_section(point + outward_tangent, outward_tangent);
  }

  void add_join(const Sample& incoming, const Sample& outgoing) {
    if (stroke_.join == Stroke::Join::kRound) return add_disc(outgoing.point);
    if (stroke_.join == Stroke::Join::kBevel) return;
    // The miter's edges extend both sides by the tangent of half the turning angle, in radii.
    const double cosine = dot(incoming.tangent, outgoing.tangent) / (radius_ * radius_);
    const bool is_over_limit = (1 + cosine) * stroke_.miter_limit * stroke_.miter_limit < 2;
    if (is_over_limit && stroke_.join == Stroke::Join::kMiter) return;
    const double extension = is_over_limit ? stroke_.miter_limit : std::sqrt(std::abs(1 - cosine) / (1 + cosine));
    const double outer_side = cross(incoming.tangent, outgoing.tangent) > 0 ? -1 : 1;
    for (const auto& [tangent, sign] : {std::pair(incoming.tangent, 1), std::pair(outgoing.tangent, -1)})
      bounds_.add(
          transform_(outgoing.point + Point2{-tangent.y, tangent.x} * outer_side + tangent * (sign * extension)));
  }

  const Stroke& stroke_;
  Transform transform_;
  double radius_;
  Rectangle bounds_;
  std::optional<Sample> first_sample_;
  Sample last_sample_{};
  /// The point of a subpath that has no length, and so only caps.
  std::optional<Point2> degenerate_point_;
};

Rectangle measure_painted_path(const PaintedPath& painted, const Transform& transform) {
  if (!painted.stroke) return painted.path->bounds(transform);
  if (painted.stroke->in_pixels)
    return StrokeBounds(*painted.stroke, {}).measure_path(Path().append(*painted.path, transform));
  return StrokeBounds(*painted.stroke, transform).measure_path(*painted.path);
}

void add_content_bounds(const Drawing& drawing, const Transform& transform, Rectangle& bounds) {
  const Rectangle conservative_bounds = drawing.bounds().mapped(transform);
  if (drawing.empty() || (!bounds.empty() && bounds.contains(conservative_bounds))) return;
  check_deadline();
  const auto& kind = drawing.node()->kind;
  if (const auto* painted = std::get_if<PaintedPath>(&kind)) {
    bounds.add(measure_painted_path(*painted, transform));
  } else if (const auto* children = std::get_if<std::vector<Placed>>(&kind)) {
    for (const Placed& child : *children) add_content_bounds(child.drawing, transform * child.transform, bounds);
  } else {
    const auto& [content, layer] = std::get<LayeredDrawing>(kind);
    Rectangle layer_bounds = layer.filter ? conservative_bounds : Rectangle{};
    if (!layer.filter) add_content_bounds(content, transform, layer_bounds);
    for (const std::optional<Drawing>& stencil : {layer.clip, layer.mask}) {
      if (!stencil) continue;
      Rectangle stencil_bounds;
      add_content_bounds(*stencil, transform, stencil_bounds);
      layer_bounds = layer_bounds.intersection(stencil_bounds);
    }
    if (!layer_bounds.empty()) bounds.add(layer_bounds);
  }
}

}  // namespace

Rectangle compute_content_bounds(const Drawing& drawing) {
  Rectangle bounds;
  add_content_bounds(drawing, {}, bounds);
  return bounds;
}

}  // namespace kerf
