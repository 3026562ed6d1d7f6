#include "common/option_values.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>

#include <CLI/Error.hpp>
#include <CLI/StringTools.hpp>
#include <CLI/TypeTools.hpp>

namespace kerf::apps {
namespace {

/// Parses comma-separated numbers. An option takes them as one argument, so that it never consumes an input path.
std::vector<double> parse_numbers(const std::string& option_name, const std::string& text) {
  std::vector<double> numbers;
  for (const std::string& field : CLI::detail::split(text, ',')) {
    if (!CLI::detail::lexical_cast(CLI::detail::trim_copy(field), numbers.emplace_back()) ||
        !std::isfinite(numbers.back())) {
      throw CLI::ValidationError(option_name, std::format("expected a finite number, got '{}'", field));
    }
  }
  return numbers;
}

Camera parse_camera(const std::string& value) {
  const std::vector<double> n = parse_numbers("--camera", value);
  if (n.size() == 6 && std::equal(&n[0], &n[3], &n[3]))
    throw CLI::ValidationError("--camera", std::format("the eye and the target must differ, got '{}'", value));
  if (n.size() == 6) return Camera::looking({n[0], n[1], n[2]}, {n[3], n[4], n[5]});
  if (n.size() == 7) return {{n[0], n[1], n[2]}, {n[3], n[4], n[5]}, n[6]};
  throw CLI::ValidationError(
      "--camera", std::format("expected 7 numbers (target, angles, distance) or 6 (eye, target), got {}", n.size()));
}

}  // namespace

void apply_camera_option(const std::string& value, Options& options) {
  options.has_camera = !value.empty();
  const bool has_numbers = value.contains(',');
  if (has_numbers) {
    options.camera = parse_camera(value);
  } else {
    options.view_all = options.auto_center = true;
    if (value.empty()) return;
    options.camera.rotation = view_rotation(value);
  }
  // Given any --camera, OpenSCAD ignores the camera that a script sets.
  const auto& [x, y, z] = options.camera.rotation;
  options.load.openscad_arguments.push_back("--camera=" +
                                            (has_numbers ? value : std::format("0,0,0,{},{},{},140", x, y, z)));
}

void apply_shard_option(const std::string& value, Options& options) {
  std::string list = value;
  std::ranges::replace(list, '/', ',');
  const std::vector<double> numbers = parse_numbers("--animate_sharding", list);
  if (numbers.size() != 2 || numbers[0] < 1 || numbers[0] > numbers[1])
    throw CLI::ValidationError("--animate_sharding", std::format("expected K/N with K in [1, N], got '{}'", value));
  options.first_animation_frame = static_cast<int>((numbers[0] - 1) * options.animation_frame_count / numbers[1]);
  options.end_animation_frame = static_cast<int>(numbers[0] * options.animation_frame_count / numbers[1]);
}

void apply_image_size_option(const std::string& value, FrameOptions& frame) {
  std::string list = value;
  std::ranges::replace_if(list, [](char c) { return c == 'x' || c == 'X'; }, ',');
  const std::vector<double> size = parse_numbers("--imgsize", list);
  const auto is_valid = [](double n) { return n >= 1 && n <= FrameOptions::kMaxSize && n == std::floor(n); };
  if (size.size() != 2 || !std::ranges::all_of(size, is_valid)) {
    throw CLI::ValidationError("--imgsize", std::format("expected WIDTH,HEIGHT, each an integer in [1, {}], got '{}'",
                                                        FrameOptions::kMaxSize, value));
  }
  frame.width = static_cast<int>(size[0]);
  frame.height = static_cast<int>(size[1]);
}

void apply_view_option(const std::string& value, FrameOptions& frame) {
  for (const std::string& name : CLI::detail::split(value, ',')) {
    if (name == "axes") {
      frame.guides.axes = true;
    } else if (name == "scales") {
      frame.guides.scales = true;
    } else if (name == "crosshairs") {
      frame.guides.crosshairs = true;
    } else if (name == "hatching") {
      frame.guides.hatching = true;
    } else if (name == "edges") {
      frame.edges = true;
    } else if (name == "wireframe") {
      frame.wireframe = true;
    } else if (!name.empty()) {
      throw CLI::ValidationError(
          "--view", std::format("expected axes, scales, crosshairs, edges, wireframe or hatching, got '{}'", name));
    }
  }
}

double parse_length_option(const std::string& option_name, const std::string& value, double dpi) {
  const std::map<std::string, double> pixels_by_unit{
      {"", 1}, {"px", 1}, {"in", dpi}, {"cm", dpi / 2.54}, {"mm", dpi / 25.4}, {"pt", dpi / 72}, {"pc", dpi / 6}};
  const std::size_t unit_index = value.find_last_of("0123456789.") + 1;
  const auto unit = pixels_by_unit.find(value.substr(unit_index));
  if (unit_index == 0 || unit == pixels_by_unit.end() || value.contains(',')) {
    throw CLI::ValidationError(
        option_name, std::format("expected a number, with an optional px, in, cm, mm, pt or pc, got '{}'", value));
  }
  return parse_numbers(option_name, value.substr(0, unit_index))[0] * unit->second;
}

std::vector<std::string> parse_sheet_option(const std::string& value) {
  std::vector<std::string> names;
  if (value == "all") {
    for (const NamedView& view : kNamedViews) names.emplace_back(view.name);
  } else {
    names = CLI::detail::split(value, ',');
  }
  for (const std::string& name : names) view_rotation(name);  // Throws for an unknown name.
  return names;
}

SectionOptions parse_section_option(const std::string& value) {
  // An axis without a sign selects the side that faces the default camera.
  static const std::map<std::string, Point> normals_by_axis{{"x", {1, 0, 0}},  {"+x", {1, 0, 0}}, {"-x", {-1, 0, 0}},
                                                            {"y", {0, -1, 0}}, {"+y", {0, 1, 0}}, {"-y", {0, -1, 0}},
                                                            {"z", {0, 0, 1}},  {"+z", {0, 0, 1}}, {"-z", {0, 0, -1}}};
  const auto make_error = [&] {
    return CLI::ValidationError(
        "--section",
        std::format("expected x, y, z or a nonzero normal X,Y,Z, with an optional :POSITION, got '{}'", value));
  };
  const std::size_t colon_index = value.find(':');
  const std::string side = value.substr(0, colon_index);
  const bool is_axis = normals_by_axis.contains(side);
  SectionOptions section;
  if (is_axis) {
    section.normal = normals_by_axis.at(side);
  } else if (std::ranges::count(side, ',') == 2) {
    std::ranges::copy(parse_numbers("--section", side), section.normal.begin());
  }
  const double length = std::hypot(section.normal[0], section.normal[1], section.normal[2]);
  if (length == 0) throw make_error();
  for (double& component : section.normal) component /= length;
  if (colon_index == std::string::npos) return section;
  const std::vector<double> position = parse_numbers("--section", value.substr(colon_index + 1));
  if (position.size() != 1) throw make_error();
  Point& point = section.point.emplace(section.normal);
  for (double& component : point) component = position[0] * (is_axis ? std::abs(component) : component);
  return section;
}

}  // namespace kerf::apps
