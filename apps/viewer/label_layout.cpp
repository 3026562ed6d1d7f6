#include "label_layout.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kerf::viewer {
namespace {

constexpr int kDirectionCount = 8;
constexpr int kRingCount = 32;

Rectangle move_within_area(const Rectangle& label, Point2 offset, const Rectangle& area) {
  return Rectangle::at(std::max(std::min(label.left + offset.x, area.right - label.width()), area.left),
                       std::max(std::min(label.top + offset.y, area.bottom - label.height()), area.top), label.width(),
                       label.height());
}

Rectangle find_free_position(const Rectangle& label, const std::vector<Rectangle>& obstacles, const Rectangle& area) {
  for (int ring = 0; ring < kRingCount; ++ring) {
    for (int direction = 0; direction < kDirectionCount; ++direction) {
      const double angle = 2 * std::numbers::pi * direction / kDirectionCount;
      const Point2 offset = Point2{std::sin(angle), -std::cos(angle)} * (ring * label.height() / 3);
      const Rectangle candidate = move_within_area(label, offset, area);
      const auto is_covered = [&](const Rectangle& obstacle) { return !obstacle.intersection(candidate).empty(); };
      if (std::ranges::none_of(obstacles, is_covered)) return candidate;
    }
  }
  return move_within_area(label, {}, area);
}

}  // namespace

void separate_labels(std::span<Rectangle> labels, std::vector<Rectangle> obstacles, const Rectangle& area) {
  for (Rectangle& label : labels) {
    label = find_free_position(label, obstacles, area);
    obstacles.push_back(label);
  }
}

}  // namespace kerf::viewer
