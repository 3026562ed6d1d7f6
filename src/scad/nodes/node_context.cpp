#include "scad/nodes/node_context.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>

#include "mesh/extrude.h"

namespace kerf::scad {
namespace {

int count_requested_segments(const NodeArguments& arguments, double radius, Dialect dialect) {
  constexpr int kMaxSegmentCount = 100'000;
  const double count = arguments.get_number("$fn", 0);
  if (radius < 0x1p-20 || !std::isfinite(count)) return 3;
  if (count > 0) {
    const double rounded = dialect == Dialect::kDevelopment ? std::ceil(count) : std::floor(count);
    return check_limit(std::max(rounded, 3.0), kMaxSegmentCount, "segments");
  }
  if (const double sagitta = arguments.get_number("$fe", 0); sagitta > 0) {
    const double count_by_error = std::numbers::pi / std::acos(1 - std::min(sagitta / radius, 1.0));
    return check_limit(std::ceil(std::max(5.0, count_by_error)), kMaxSegmentCount, "segments");
  }
  const double count_by_angle = 360 / std::max(0.01, arguments.get_number("$fa", 12));
  const double count_by_size = 2 * std::numbers::pi * radius / std::max(0.01, arguments.get_number("$fs", 2));
  return static_cast<int>(std::ceil(std::max(5.0, std::min(count_by_angle, count_by_size))));
}

}  // namespace

Geometry NodeContext::skip_node(int result_dimension, std::string_view reason) const {
  warnings.push_back(std::format("skipped, since {}", reason));
  return {result_dimension};
}

bool NodeContext::is_smooth() const {
  constexpr double kMaxPolygonSideCount = 12;
  if (!model.options.is_smooth) return false;
  const double count = arguments.get_number("$fn", 0);
  return count <= 0 || count > kMaxPolygonSideCount;
}

int NodeContext::count_segments(double radius) const {
  return std::max(count_requested_segments(arguments, radius, model.dialect), is_smooth() ? kRoundSegmentCount : 0);
}

Geometry NodeContext::make_2d_result(PolygonSet polygons) const {
  Geometry result{2};
  if (required.prism) {
    polygons = simplify_polygons(std::move(polygons));
    result.solid = make_solid(make_unit_prism(polygons));
  }
  if (required.polygons && !polygons.empty()) result.polygons = std::make_shared<const PolygonSet>(std::move(polygons));
  return result;
}

std::vector<SolidPtr> NodeContext::get_operand_solids() const {
  std::vector<SolidPtr> solids;
  solids.reserve(operands.size());
  for (const Geometry* operand : operands) solids.push_back(operand->solid);
  return solids;
}

std::vector<PolygonSet> NodeContext::get_operand_polygons() const {
  std::vector<PolygonSet> sets;
  sets.reserve(operands.size());
  for (const Geometry* operand : operands) sets.push_back(operand->polygons ? *operand->polygons : PolygonSet{});
  return sets;
}

PolygonSet NodeContext::unite_polygons() const {
  PolygonSet united;
  for (const Geometry* operand : operands) {
    if (operand->polygons) united.add(*operand->polygons);
  }
  return united;
}

SolidPtr NodeContext::unite_solids(SolidPtr Geometry::* member) const {
  if (operands.size() == 1) return operands.front()->*member;
  std::vector<SolidPtr> parts;
  for (const Geometry* operand : operands) {
    if (operand->*member) parts.push_back(operand->*member);
  }
  return combine_operands(Boolean::kUnion, std::move(parts));
}

}  // namespace kerf::scad
