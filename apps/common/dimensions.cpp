#include "common/dimensions.h"

#include <cmath>
#include <format>
#include <optional>

namespace kerf::apps {
namespace {

/// An axis within about 10 degrees of the view axis is seen end on.
constexpr double kMaxViewAxisCosine = 0.985;

/// Returns the edge of `bounds` along `axis` that the two bits of `edge_index` select, unless it is behind the eye.
std::optional<BoxDimension> project_box_edge(const Bounds& bounds, int axis, int edge_index, const Camera& camera,
                                             int width, int height) {
  Point start = bounds.low;
  for (const int bit : {0, 1}) {
    if ((edge_index >> bit & 1) != 0) start[(axis + 1 + bit) % 3] = bounds.high[(axis + 1 + bit) % 3];
  }
  Point end = start;
  end[axis] = bounds.high[axis];
  const std::optional<Point2> from = camera.project_point(start, width, height);
  const std::optional<Point2> to = camera.project_point(end, width, height);
  if (!from || !to || *from == *to) return std::nullopt;
  const Point2 direction = (*to - *from) * (1 / std::hypot(to->x - from->x, to->y - from->y));
  const Point2 normal{direction.y, -direction.x};
  const bool is_steep = std::abs(direction.x) < 0.3;
  return BoxDimension{*from, *to, normal * ((is_steep ? normal.x : normal.y) < 0 ? -1 : 1), end[axis] - start[axis]};
}

}  // namespace

std::vector<BoxDimension> find_box_dimensions(const Bounds& bounds, const Camera& camera, int width, int height) {
  std::vector<BoxDimension> dimensions;
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(camera.compute_basis().forward[axis]) > kMaxViewAxisCosine) continue;
    std::optional<BoxDimension> outermost;
    for (int edge_index = 0; edge_index < 4; ++edge_index) {
      const std::optional<BoxDimension> edge = project_box_edge(bounds, axis, edge_index, camera, width, height);
      if (!edge) continue;
      if (!outermost) outermost = edge;
      const Point2 offset = edge->from + edge->to - outermost->from - outermost->to;
      if (offset.x * outermost->outward.x + offset.y * outermost->outward.y > 0) outermost = edge;
    }
    if (outermost) dimensions.push_back(*outermost);
  }
  return dimensions;
}

std::string format_fixed_number(double number, int decimal_count) {
  const std::string text = std::format("{:.{}f}", number, decimal_count);
  return text.starts_with('-') && text.find_first_not_of("-0.") == std::string::npos ? text.substr(1) : text;
}

std::string format_trimmed_number(double number, int decimal_count) {
  std::string text = format_fixed_number(number, decimal_count);
  if (decimal_count > 0) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace kerf::apps
