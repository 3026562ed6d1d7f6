#include "readouts.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>
#include <numbers>

#include "common/dimensions.h"
#include "point_math.h"
#include "sections.h"

namespace kerf::viewer {
namespace {

constexpr int kAngleDecimalCount = 3;
constexpr int kDirectionDecimalCount = 6;
constexpr int kNormalDecimalCount = 4;
/// The inscribed circle of a finer polygon differs from its circumcircle by less than 0.1%.
constexpr int kMaxReportedSideCount = 70;

using apps::format_trimmed_number;

int get_length_decimal_count(double extent) {
  return std::max(compute_decimal_count(extent) - 1, 3);
}

std::string format_numbers(std::span<const double> numbers, int decimal_count, const char* separator) {
  std::string text;
  for (const double number : numbers)
    text += (text.empty() ? "" : separator) + format_trimmed_number(number, decimal_count);
  return text;
}

std::string format_section_side(const Section& section) {
  const std::optional<int> axis = find_section_axis(section);
  if (!axis) return format_numbers(section.normal, kDirectionDecimalCount, ",");
  return {section.normal[*axis] < 0 ? '-' : '+', "xyz"[*axis]};
}

std::string format_coordinates(std::span<const double> coordinates, double extent) {
  return format_numbers(coordinates, get_length_decimal_count(extent), ", ");
}

/// Formats `point` with the dimension count and the precision of `pick`.
std::string format_coordinates(const Point& point, const Pick& pick) {
  return format_coordinates(std::span(point).first(pick.kind == Pick::Kind::kPagePoint ? 2 : 3), pick.view_extent);
}

void append_pick_readouts(const Pick& pick, const std::string& label, std::vector<Readout>& readouts) {
  constexpr const char* kKindNames[] = {"Point ", "Near ", "Face ", "Edge ", "Vertex ", "Center "};
  readouts.push_back({kKindNames[static_cast<int>(pick.kind)] + label, format_coordinates(pick.point, pick)});
  if (pick.kind == Pick::Kind::kFace)
    readouts.push_back({"Normal", format_numbers(pick.direction, kNormalDecimalCount, ", ")});
  if (pick.kind == Pick::Kind::kEdge) readouts.push_back({"Length", format_pick_size(pick)});
  if (pick.kind != Pick::Kind::kCircle) return;
  const Circle& circle = pick.circle;
  readouts.push_back({"Diameter", format_length(2 * circle.radius, pick.view_extent)});
  if (circle.side_count > kMaxReportedSideCount) return;
  const double inscribed_diameter = 2 * circle.radius * std::cos(std::numbers::pi / circle.side_count);
  readouts.push_back({"Inscribed", std::format("{} ({} sides)", format_length(inscribed_diameter, pick.view_extent),
                                               circle.side_count)});
}

}  // namespace

int compute_decimal_count(double extent) {
  return static_cast<int>(std::clamp(4 - std::floor(std::log10(extent)), 0.0, 15.0));
}

std::string format_camera_options(const Camera& camera, const std::optional<Section>& section) {
  const int decimal_count = compute_decimal_count(camera.distance) + 1;
  std::string options = std::format("--camera={},{},{}", format_numbers(camera.target, decimal_count, ","),
                                    format_numbers(camera.rotation, kAngleDecimalCount, ","),
                                    format_trimmed_number(camera.distance, decimal_count));
  if (camera.projection == Projection::kOrthographic) options += " --projection=o";
  if (section)
    options += std::format(" --section={}:{}", format_section_side(*section),
                           format_trimmed_number(get_section_position(*section), decimal_count));
  return options;
}

std::vector<Readout> make_pick_readouts(std::span<const Pick> picks) {
  std::vector<Readout> readouts;
  for (std::size_t i = 0; i < picks.size(); ++i) append_pick_readouts(picks[i], get_pick_label(i), readouts);
  if (picks.size() < 2) return readouts;
  const Pick& coarser_pick = std::ranges::max(picks[0], picks[1], {}, &Pick::view_extent);
  const Point displacement = subtract_points(picks[1].point, picks[0].point);
  readouts.push_back({"A to B", format_coordinates(displacement, coarser_pick)});
  readouts.push_back({"Distance", format_length(compute_length(displacement), coarser_pick.view_extent)});
  const auto [perpendicular, angle_degrees] = compute_relation(picks[0], picks[1]);
  if (perpendicular) {
    readouts.push_back({"Perpendicular", format_length(compute_distance(perpendicular->from, perpendicular->to),
                                                       coarser_pick.view_extent)});
  }
  if (angle_degrees) readouts.push_back({"Angle", format_angle(*angle_degrees)});
  return readouts;
}

std::vector<Readout> make_bounds_readouts(const Bounds& bounds) {
  const Point size = subtract_points(bounds.high, bounds.low);
  const double extent = compute_length(size);
  return {{"Size", format_coordinates(size, extent)},
          {"Minimum", format_coordinates(bounds.low, extent)},
          {"Maximum", format_coordinates(bounds.high, extent)}};
}

std::string format_length(double length, double extent) {
  return apps::format_fixed_number(length, get_length_decimal_count(extent));
}

std::string format_angle(double degrees) {
  return apps::format_fixed_number(degrees, kAngleDecimalCount) + "°";
}

std::string format_pick_size(const Pick& pick) {
  if (pick.kind == Pick::Kind::kCircle) {
    return pick.circle.is_closed ? "Ø " + format_length(2 * pick.circle.radius, pick.view_extent)
                                 : "R " + format_length(pick.circle.radius, pick.view_extent);
  }
  if (pick.kind != Pick::Kind::kEdge) return {};
  const FeatureEdge& edge = pick.edges.front();
  return (edge.is_clipped ? "at least " : "") + format_length(compute_distance(edge.from, edge.to), pick.view_extent);
}

std::string format_location(const Place& location) {
  return std::filesystem::path(location.file).filename().string() +
         (location.line > 0 ? ':' + std::to_string(location.line) : "");
}

std::string get_pick_label(std::size_t index) {
  return {static_cast<char>('A' + index)};
}

}  // namespace kerf::viewer
