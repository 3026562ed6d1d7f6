#include "sections.h"

#include <cmath>
#include <numeric>

namespace kerf::viewer {
namespace {

/// Returns the unit vector along which the position of `section` increases.
Point get_position_direction(const Section& section) {
  Point direction = section.normal;
  if (const std::optional<int> axis = find_section_axis(section)) direction[*axis] = std::abs(direction[*axis]);
  return direction;
}

}  // namespace

Section make_axis_section(int axis, const Bounds& bounds, const Camera& camera) {
  Section section{.normal = {}};
  section.normal[axis] = camera.compute_basis().forward[axis] > 0 ? -1 : 1;
  for (int i = 0; i < 3; ++i) section.point[i] = (bounds.low[i] + bounds.high[i]) / 2;
  return section;
}

std::optional<int> find_section_axis(const Section& section) {
  for (int axis = 0; axis < 3; ++axis) {
    if (section.normal[(axis + 1) % 3] == 0 && section.normal[(axis + 2) % 3] == 0) return axis;
  }
  return std::nullopt;
}

void flip_section(Section& section) {
  for (double& component : section.normal) component = -component;
}

double get_section_position(const Section& section) {
  const Point direction = get_position_direction(section);
  return std::inner_product(direction.begin(), direction.end(), section.point.begin(), 0.0);
}

void set_section_position(Section& section, double position) {
  section.point = get_position_direction(section);
  for (double& component : section.point) component *= position;
}

std::pair<double, double> compute_position_range(const Section& section, const Bounds& bounds) {
  const Point direction = get_position_direction(section);
  double center = 0;
  double radius = 0;
  for (int axis = 0; axis < 3; ++axis) {
    center += direction[axis] * (bounds.low[axis] + bounds.high[axis]) / 2;
    radius += std::abs(direction[axis]) * (bounds.high[axis] - bounds.low[axis]) / 2;
  }
  return {center - radius, center + radius};
}

}  // namespace kerf::viewer
