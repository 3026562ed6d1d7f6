// `dxf_dim` and `dxf_cross`, which read measurements from a drawing.
#include <charconv>
#include <cmath>
#include <map>

#include <glm/geometric.hpp>
#include <glm/vec2.hpp>

#include "scad/builtins/functions.h"
#include "scad/builtins/modules.h"
#include "scad/builtins/trigonometry.h"
#include "scad/runtime/value_text.h"
#include "support/strings/ascii.h"
#include "support/strings/numbers.h"

namespace kerf::scad {
namespace {

/// The values of an entity by group code. Code 0 is its type.
using DxfGroups = std::map<int, std::string_view>;

/// The entities of one layer of the drawing that a call names.
class DxfQuery {
 public:
  explicit DxfQuery(const FunctionCall& call) : call_(call), scale_(call.find_argument("scale").get_number_or(1)) {
    for (const SyntaxNode& argument : call.site.get_child(1)) {
      constexpr std::string_view kParameters[] = {"file", "layer", "origin", "scale", "name"};
      if (std::ranges::count(kParameters, argument.get_argument_name().get_text()) > 0) continue;
      call.machine.warn(call.site, "{}(..., {}=...) is not supported", call.site.get_child(0).name,
                        argument.get_argument_name());
    }
    if (const Value origin = call.find_argument("origin");
        !origin.is_undefined() && !(read_numbers(origin, origin_) && std::isfinite(origin_[0] + origin_[1]))) {
      call.machine.warn(call.site, "{}(..., origin={}) could not be converted", call.site.get_child(0).name, origin);
    }
    const std::filesystem::path file = resolve_data_file(call.machine, call.directory, get_text("file"));
    const std::optional<Confinement>& confinement = call.machine.program.confinement;
    may_quote_ = !confinement || confinement->contains(file);
    text_ = call.machine.read_data_file(file, {{".dxf"}});
    if (!text_) call.machine.warn(call.site, "Can't open DXF file '{}'!", get_text("file"));
  }

  std::string_view get_text(std::string_view parameter) const { return call_.find_argument(parameter).get_text_or(""); }

  std::vector<DxfGroups> find_entities(std::string_view type) const {
    constexpr std::string_view kSupportedTypes[] = {"SECTION", "ENDSEC",  "LINE",   "LWPOLYLINE", "CIRCLE",
                                                    "ARC",     "ELLIPSE", "INSERT", "DIMENSION"};
    const std::string_view layer = get_text("layer");
    std::vector<DxfGroups> matches;
    std::string_view section = "ENTITIES";
    DxfGroups entity;
    for (std::string_view rest = text_ ? *text_ : std::string_view(); !rest.empty();) {
      call_.machine.safepoint.poll();
      const auto code = static_cast<int>(std::clamp(parse_number(take_line(rest)), -1.0, 9999.0));
      if (code == 0 && !entity.empty()) {
        if (entity[0] == "SECTION" || entity[0] == "ENDSEC") section = entity[2];
        const bool is_selected = section == "ENTITIES" && (layer.empty() || entity[8] == layer);
        if (is_selected && entity[0] == type) matches.push_back(entity);
        if (is_selected && !entity[0].empty() && std::ranges::count(kSupportedTypes, entity[0]) == 0) {
          call_.machine.warn(call_.site, "Unsupported DXF Entity '{}' in \"{}\".", may_quote_ ? entity[0] : "[...]",
                             get_text("file"));
        }
        entity.clear();
      }
      entity[code] = take_line(rest);
    }
    return matches;
  }

  static double parse_number(std::string_view text) {
    double number = 0;
    return read_number(text.data(), text.data() + text.size(), number) != nullptr ? number : 0;
  }

  glm::dvec2 get_point(DxfGroups& entity, int x_code) const {
    return glm::dvec2(parse_number(entity[x_code]) - origin_[0], parse_number(entity[x_code + 10]) - origin_[1]) *
           scale_;
  }

  /// Warns, unless the file was missing, and returns `undef`.
  Value report_not_found(std::string_view subject) const {
    if (text_)
      call_.machine.warn(call_.site, "Can't find {} in '{}', layer '{}'!", subject, get_text("file"),
                         get_text("layer"));
    return {};
  }

 private:
  static std::string_view take_line(std::string_view& rest) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    return trim_whitespace(line);
  }

  const FunctionCall& call_;
  double scale_;
  std::array<double, 2> origin_{};
  std::optional<std::string> text_;
  bool may_quote_ = false;  ///< False for a file outside the allowed directories.
};

/// The group codes are those of the DIMENSION entity in the DXF reference.
Value call_dxf_dim(const FunctionCall& call) {
  const DxfQuery query(call);
  const std::string_view name = query.get_text("name");
  for (DxfGroups& dimension : query.find_entities("DIMENSION")) {
    if (!name.empty() && dimension[1] != name) continue;
    const auto flags = static_cast<int>(std::clamp(DxfQuery::parse_number(dimension[70]), 0.0, 255.0));
    const glm::dvec2 first_point = query.get_point(dimension, 13);
    const glm::dvec2 extent = query.get_point(dimension, 14) - first_point;
    const glm::dvec2 second_extent = query.get_point(dimension, 10) - query.get_point(dimension, 15);
    const double angle = DxfQuery::parse_number(dimension[50]);
    switch (flags % 8) {
      case 0:  // Linear
        return Value(std::abs(extent.x * cos_degrees(angle) + extent.y * sin_degrees(angle)));
      case 1:  // Aligned
        return Value(glm::length(extent));
      case 2:  // Angular
        return Value(std::abs(atan2_degrees(second_extent.x, second_extent.y) - atan2_degrees(extent.x, extent.y)));
      case 3:  // Diameter
      case 4:  // Radius
        return Value(glm::length(second_extent));
      case 6:  // Ordinate
        return Value((flags & 64) != 0 ? first_point.x : first_point.y);
      default:
        call.machine.warn(call.site, "Dimension '{}' in '{}' has the unsupported type {}!", name,
                          query.get_text("file"), flags % 8);
        return {};
    }
  }
  return query.report_not_found(std::format("dimension '{}'", name));
}

/// The intersection of the first two lines.
Value call_dxf_cross(const FunctionCall& call) {
  const DxfQuery query(call);
  std::vector<DxfGroups> lines = query.find_entities("LINE");
  if (lines.size() < 2) return query.report_not_found("cross");
  const auto compute_cross_product = [](const glm::dvec2& a, const glm::dvec2& b) { return a.x * b.y - a.y * b.x; };
  const glm::dvec2 start = query.get_point(lines[0], 10);
  const glm::dvec2 direction = query.get_point(lines[0], 11) - start;
  const glm::dvec2 other_start = query.get_point(lines[1], 10);
  const glm::dvec2 other_direction = query.get_point(lines[1], 11) - other_start;
  const double determinant = compute_cross_product(direction, other_direction);
  if (determinant == 0) return query.report_not_found("cross");
  const glm::dvec2 point =
      start + direction * (compute_cross_product(other_start - start, other_direction) / determinant);
  return call.machine.heap.create_number_list(std::array{point.x, point.y});
}

constexpr BuiltinFunction kDxfFunctions[] = {
    {"dxf_dim", 0, BuiltinFunction::kAnyCount, call_dxf_dim},
    {"dxf_cross", 0, BuiltinFunction::kAnyCount, call_dxf_cross},
};

}  // namespace

std::span<const BuiltinFunction> get_dxf_functions() {
  return kDxfFunctions;
}

}  // namespace kerf::scad
