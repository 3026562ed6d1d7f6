#include "path/simplicity.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "path/cubic.h"
#include "path/path.h"

namespace kerf {
namespace {

/// Legs of the control polygon count as collinear if the tangent of their angle is smaller. Files round coordinates.
constexpr double kMaxCollinearTangent = 1e-3;
/// A corner of 120 degrees trims the inner side of a stroke by the square root of 3 half widths, at each end of a leg.
constexpr double kMaxHalfWidthPerLength = 1 / 3.5;

bool are_collinear(Point2 incoming, Point2 outgoing) {
  return std::abs(cross(incoming, outgoing)) < kMaxCollinearTangent * dot(incoming, outgoing);
}

/// Returns whether the closed polygon turns one way, through one revolution.
bool is_convex_polygon(std::span<const Point2> points) {
  const auto points_up = [](Point2 leg) { return leg.y < 0 || (leg.y == 0 && leg.x < 0); };
  Point2 first_leg, previous_leg;
  std::array<double, 2> turn_sums{};  // To each side. A turn that is not collinear counts as 1.
  int reversal_count = 0;
  for (std::size_t i = 0; i <= points.size(); ++i) {
    const Point2 leg = i == points.size() ? first_leg : points[i + 1 < points.size() ? i + 1 : 0] - points[i];
    if (leg == Point2{}) continue;
    if (first_leg == Point2{}) first_leg = previous_leg = leg;
    const double turn = cross(previous_leg, leg);
    turn_sums[turn > 0 ? 0 : 1] += are_collinear(previous_leg, leg) ? std::abs(turn) / dot(previous_leg, leg) : 1;
    reversal_count += points_up(previous_leg) != points_up(leg) ? 1 : 0;
    if (std::ranges::min(turn_sums) > 10 * kMaxCollinearTangent || reversal_count > 2) return false;
    previous_leg = leg;
  }
  return true;
}

/// `path` must be one closed convex subpath. The inner side of its stroke is simple if the stroke is narrower than the
/// inscribed circle, and if each corner has at most 120 degrees between lines that are long enough to be trimmed.
double compute_convex_half_width(const Path& path) {
  std::span<const Point2> points = path.points();
  const bool has_closing_line = points.back() != points.front();
  const bool has_curves = std::ranges::any_of(path.verbs(), [](Path::Verb verb) { return Path::points_of(verb) > 1; });
  if (!has_closing_line) points = points.first(points.size() - 1);
  double doubled_area = 0;
  double perimeter = 0;
  double max_half_width = HUGE_VAL;
  std::size_t verb_index = 0;
  std::size_t next_joint = 0;
  Point2 incoming = points.front() - points.back();
  double incoming_length = std::sqrt(dot(incoming, incoming));
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Point2 outgoing = points[i + 1 < points.size() ? i + 1 : 0] - points[i];
    const double length = std::sqrt(dot(outgoing, outgoing));
    if (length == 0) return 0;
    if (i == next_joint) {
      next_joint += Path::points_of(path.verbs()[++verb_index]);
      const bool is_sharp = 2 * dot(incoming, outgoing) < -incoming_length * length;
      if (has_curves ? !are_collinear(incoming, outgoing) : is_sharp) return 0;
    }
    if (!has_curves) max_half_width = std::min(max_half_width, length * kMaxHalfWidthPerLength);
    doubled_area += cross(points[i] - points[0], outgoing);
    perimeter += length;
    incoming = outgoing;
    incoming_length = length;
  }
  return perimeter > 0 ? std::min(max_half_width, std::abs(doubled_area) / 2 / perimeter) : 0;
}

/// `points` are those of an open subpath. Its stroke is simple if every leg is within 60 degrees of the chord, and is
/// long enough to be trimmed at such corners.
double compute_monotone_half_width(std::span<const Point2> points) {
  const Point2 chord = points.back() - points.front();
  double min_squared_length = HUGE_VAL;
  for (std::size_t i = 1; i < points.size(); ++i) {
    const Point2 leg = points[i] - points[i - 1];
    const double projection = dot(leg, chord);
    if (projection <= 0 || 4 * projection * projection < dot(leg, leg) * dot(chord, chord)) return 0;
    min_squared_length = std::min(min_squared_length, dot(leg, leg));
  }
  return std::sqrt(min_squared_length) * kMaxHalfWidthPerLength;
}

struct PolygonEdge {
  Point2 start, end;
  double left;
  std::size_t polygon_index;
};

/// Returns the edges of nonzero length of each subpath's polygon, in order.
std::vector<PolygonEdge> make_polygon_edges(const Path& path) {
  constexpr int kStepsPerCurve = 3;
  std::vector<PolygonEdge> edges;
  std::size_t polygon_index = 0;
  for (const Contour& contour : flatten_path(path, kStepsPerCurve)) {
    for (std::size_t i = 0; i < contour.size(); ++i) {
      const Point2 start{contour[i].x, contour[i].y};
      const std::size_t next = i + 1 < contour.size() ? i + 1 : 0;
      const Point2 end{contour[next].x, contour[next].y};
      if (start != end) edges.push_back({start, end, std::min(start.x, end.x), polygon_index});
    }
    ++polygon_index;
  }
  return edges;
}

/// Returns whether every polygon of `edges`, which must not intersect, separates the winding numbers 0 and 1, or
/// whether every one separates 0 and -1.
bool has_alternating_nesting(std::span<const PolygonEdge> edges) {
  int common_winding_sum = 0;
  for (std::size_t first = 0, end = 0; first < edges.size(); first = end) {
    const Point2 origin = edges[first].start;
    double doubled_area = 0;
    for (; end < edges.size() && edges[end].polygon_index == edges[first].polygon_index; ++end)
      doubled_area += cross(edges[end].start - origin, edges[end].end - origin);
    int outer_winding = 0;
    for (const PolygonEdge& edge : edges) {
      const bool starts_above = edge.start.y <= origin.y;
      if (starts_above == (edge.end.y <= origin.y) || edge.polygon_index == edges[first].polygon_index) continue;
      if ((cross(edge.start - origin, edge.end - origin) > 0) == starts_above) outer_winding += starts_above ? 1 : -1;
    }
    const int winding_sum = 2 * outer_winding + (doubled_area > 0 ? 1 : -1);
    if (std::abs(winding_sum) != 1 || winding_sum == -common_winding_sum) return false;
    common_winding_sum = winding_sum;
  }
  return true;
}

/// Returns whether two edges that overlap in x cross or touch, other than at the vertex between consecutive edges.
bool do_edges_intersect(const PolygonEdge& a, const PolygonEdge& b) {
  if (std::max(a.start.y, a.end.y) < std::min(b.start.y, b.end.y) ||
      std::max(b.start.y, b.end.y) < std::min(a.start.y, a.end.y))
    return false;
  if (a.polygon_index == b.polygon_index && (a.end == b.start || b.end == a.start)) return false;
  const auto straddles = [](const PolygonEdge& edge, const PolygonEdge& line) {
    const Point2 direction = line.end - line.start;
    return cross(direction, edge.start - line.start) * cross(direction, edge.end - line.start) <= 0;
  };
  return straddles(a, b) && straddles(b, a);
}

}  // namespace

Simplicity estimate_simplicity(const Path& path) {
  const std::span<const Path::Verb> verbs = path.verbs();
  if (verbs.size() < 2) return {};
  if (verbs.size() == 2 && verbs[1] == Path::Verb::kLine) return {true, HUGE_VAL};
  const bool is_closed = verbs.back() == Path::Verb::kClose;
  const Simplicity simplicity{is_convex_polygon(path.points()),
                              is_closed ? 0 : compute_monotone_half_width(path.points())};
  if ((!simplicity.has_simple_fill && simplicity.max_half_width == 0) ||
      std::ranges::count(verbs, Path::Verb::kMove) > 1)
    return {};
  return is_closed && verbs.size() > 2 ? Simplicity{true, compute_convex_half_width(path)} : simplicity;
}

bool verify_simple_fill(const Path& path) {
  constexpr std::size_t kMaxPointCount = 256;
  if (path.points().size() > kMaxPointCount) return false;
  std::vector<PolygonEdge> edges = make_polygon_edges(path);
  if (!has_alternating_nesting(edges)) return false;
  std::ranges::sort(edges, {}, &PolygonEdge::left);
  for (auto edge = edges.begin(); edge != edges.end(); ++edge) {
    const double right = std::max(edge->start.x, edge->end.x);
    for (auto other = edge + 1; other != edges.end() && other->left <= right; ++other) {
      if (do_edges_intersect(*edge, *other)) return false;
    }
  }
  return true;
}

}  // namespace kerf
