#include "snapping.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "point_math.h"

namespace kerf::viewer {
namespace {

constexpr double kNoHit = std::numeric_limits<double>::infinity();

/// Returns the point of `edge` that is nearest to the line of `ray`.
Point find_nearest_edge_point(const FeatureEdge& edge, const PixelRay& ray) {
  const Point span = subtract_points(edge.to, edge.from);
  const Point visible_span = remove_component(span, ray.direction);
  const double fraction = compute_dot_product(subtract_points(ray.origin, edge.from), visible_span) /
                          compute_dot_product(visible_span, visible_span);
  return add_scaled(edge.from, span, std::isfinite(fraction) ? std::clamp(fraction, 0.0, 1.0) : 0);
}

}  // namespace

/// Keeps the visible point that is nearest to the pointer. Of points that coincide in the image, it keeps the one
/// nearest to the eye, and then the first.
class PickQuery::NearestCandidate {
 public:
  NearestCandidate(const PickQuery& query, double max_distance_pixels)
      : query_(query), max_distance_pixels_(max_distance_pixels) {}

  void add_candidate(const Point& candidate, int candidate_index) {
    constexpr double kTiePixels = 0.5;
    const std::optional<Point2> projected = query_.view_.project_point(candidate);
    if (!projected) return;
    const double distance = std::hypot(projected->x - query_.pointer_.x, projected->y - query_.pointer_.y);
    if (distance > std::min(max_distance_pixels_, distance_pixels_ + kTiePixels)) return;
    const double depth = query_.compute_depth(candidate);
    const bool is_better =
        distance < distance_pixels_ - kTiePixels || depth < depth_ - query_.compute_pixel_size(depth) / 100;
    if (!is_better || !query_.is_visible(candidate, *projected)) return;
    index = candidate_index;
    point = candidate;
    distance_pixels_ = distance;
    depth_ = depth;
  }

  std::optional<int> index;
  Point point{};

 private:
  const PickQuery& query_;
  double max_distance_pixels_;
  double distance_pixels_ = kNoHit;
  double depth_ = kNoHit;
};

PickQuery::PickQuery(ViewState view, Point2 pointer, double snap_radius_pixels)
    : view_(std::move(view)),
      basis_(view_.camera.compute_basis()),
      pixel_{std::clamp(static_cast<int>(pointer.x), 0, view_.frame.width - 1),
             std::clamp(static_cast<int>(pointer.y), 0, view_.frame.height - 1)},
      pointer_{pixel_.x + 0.5, pixel_.y + 0.5},
      snap_radius_pixels_(snap_radius_pixels),
      frame_(render_frame(
          view_,
          {.width = view_.frame.width, .height = view_.frame.height, .samples = 1, .depth = true, .ids = true})) {}

std::optional<PickQuery::PixelIndex> PickQuery::find_nearest_hit(double max_distance_pixels) const {
  std::optional<PixelIndex> nearest;
  double min_squared_distance = max_distance_pixels * max_distance_pixels;
  for (int y = 0; y < frame_.depth.height; ++y) {
    for (int x = 0; x < frame_.depth.width; ++x) {
      const double squared_distance = 1.0 * (x - pixel_.x) * (x - pixel_.x) + 1.0 * (y - pixel_.y) * (y - pixel_.y);
      if (squared_distance > min_squared_distance || frame_.depth.at(x, y) == kNoHit) continue;
      min_squared_distance = squared_distance;
      nearest = {x, y};
    }
  }
  return nearest;
}

bool PickQuery::is_pointer_enclosed() const {
  const auto reaches_hit = [&](int step_x, int step_y) {
    for (auto [x, y] = pixel_; x >= 0 && x < frame_.depth.width && y >= 0 && y < frame_.depth.height;
         x += step_x, y += step_y) {
      if (frame_.depth.at(x, y) != kNoHit) return true;
    }
    return false;
  };
  return (reaches_hit(-1, 0) && reaches_hit(1, 0)) || (reaches_hit(0, -1) && reaches_hit(0, 1));
}

Point PickQuery::get_hit_point(PixelIndex pixel) const {
  return view_.compute_pixel_ray({pixel.x + 0.5, pixel.y + 0.5}).get_point(frame_.depth.at(pixel.x, pixel.y));
}

double PickQuery::compute_depth(const Point& point) const {
  return compute_dot_product(subtract_points(point, basis_.eye), basis_.forward);
}

double PickQuery::compute_pixel_size(double depth) const {
  return compute_distance(view_.compute_pixel_ray(pointer_).get_point(depth),
                          view_.compute_pixel_ray(pointer_ + Point2{0, 1}).get_point(depth));
}

bool PickQuery::is_visible(const Point& point, Point2 projected_point) const {
  // A concave edge is deeper than the centers of all the pixels around it.
  constexpr double kDepthBiasPixels = 3;
  const double depth = compute_depth(point);
  const double min_hit_depth = depth - kDepthBiasPixels * compute_pixel_size(depth);
  for (int neighbor = 0; neighbor < 9; ++neighbor) {
    const int x = std::clamp(static_cast<int>(projected_point.x) + neighbor % 3 - 1, 0, frame_.depth.width - 1);
    const int y = std::clamp(static_cast<int>(projected_point.y) + neighbor / 3 - 1, 0, frame_.depth.height - 1);
    if (frame_.depth.at(x, y) >= min_hit_depth) return true;
  }
  return false;
}

Pick PickQuery::make_pick(Pick::Kind kind, const Point& point) const {
  return {kind, point, compute_pixel_size(compute_depth(point)) * view_.frame.height};
}

Pick PickQuery::make_circle_pick(const Features& features, int circle_index) const {
  Pick pick = make_pick(Pick::Kind::kCircle, features.circles[circle_index].center);
  pick.circle = features.circles[circle_index];
  std::ranges::copy_if(features.edges, std::back_inserter(pick.edges),
                       [&](const FeatureEdge& edge) { return edge.circle_index == circle_index; });
  return pick;
}

std::optional<Point> PickQuery::find_focus() const {
  const std::optional<PixelIndex> pixel = find_nearest_hit(is_pointer_enclosed() ? kNoHit : snap_radius_pixels_);
  return pixel ? std::optional(get_hit_point(*pixel)) : std::nullopt;
}

std::optional<int> PickQuery::find_shape_id() const {
  const std::optional<PixelIndex> pixel = find_nearest_hit(snap_radius_pixels_);
  return pixel ? std::optional(frame_.ids.at(pixel->x, pixel->y)) : std::nullopt;
}

std::optional<Pick> PickQuery::pick_rendered_point() const {
  if (frame_.depth.at(pixel_.x, pixel_.y) == kNoHit) return std::nullopt;
  return make_pick(Pick::Kind::kRenderedPoint, get_hit_point(pixel_));
}

std::optional<Pick> PickQuery::snap_to_features(const Features& features) const {
  NearestCandidate vertex(*this, snap_radius_pixels_);
  for (const Point& point : features.vertices) vertex.add_candidate(point, 0);
  if (vertex.index) return make_pick(Pick::Kind::kVertex, vertex.point);

  // Of concentric circles, the innermost is the hole.
  std::vector<int> circle_indices(features.circles.size());
  std::iota(circle_indices.begin(), circle_indices.end(), 0);
  std::ranges::sort(circle_indices, {}, [&](int index) { return features.circles[index].radius; });
  NearestCandidate center(*this, snap_radius_pixels_);
  for (const int index : circle_indices) {
    if (features.circles[index].is_closed) center.add_candidate(features.circles[index].center, index);
  }
  if (center.index) return make_circle_pick(features, *center.index);

  // The smaller radius leaves narrow faces selectable.
  NearestCandidate edge_point(*this, 0.6 * snap_radius_pixels_);
  const PixelRay ray = view_.compute_pixel_ray(pointer_);
  for (int index = 0; index < std::ssize(features.edges); ++index)
    edge_point.add_candidate(find_nearest_edge_point(features.edges[index], ray), index);
  if (edge_point.index) {
    const FeatureEdge& edge = features.edges[*edge_point.index];
    if (edge.circle_index) return make_circle_pick(features, *edge.circle_index);
    Pick pick = make_pick(Pick::Kind::kEdge, edge_point.point);
    pick.direction = normalize_vector(subtract_points(edge.to, edge.from));
    pick.edges = {edge};
    return pick;
  }

  std::optional<Pick> pick = pick_rendered_point();
  if (!pick) return std::nullopt;
  const double max_depth_error = 1e-4 * pick->view_extent + 1e-6 * compute_length(pick->point);
  if (const std::optional<SurfacePoint> face_point = features.project_to_surface(pick->point, max_depth_error))
    return Pick{Pick::Kind::kFace, face_point->point, pick->view_extent, face_point->normal};
  return pick;
}

std::optional<Pick> pick_page_point(const ViewState& view, Point2 pointer) {
  const Point2 point = view.get_page_to_pixels().inverse()({std::floor(pointer.x) + 0.5, std::floor(pointer.y) + 0.5});
  if (!view.document->get_page()->contains(Rectangle::at(point.x, point.y, 0, 0))) return std::nullopt;
  return Pick{Pick::Kind::kPagePoint, {point.x, point.y, 0}, view.frame.height / view.page_view.scale};
}

}  // namespace kerf::viewer
