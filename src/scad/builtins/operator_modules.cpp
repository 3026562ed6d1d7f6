// Booleans, extrusions and the other modules that make a new shape of their children.
#include <cmath>

#include "scad/builtins/modules.h"
#include "scad/runtime/value_text.h"

namespace kerf::scad {
namespace {

double get_finite_or(Value value, double fallback) {
  return std::isfinite(value.get_number()) ? value.get_number() : fallback;
}

void add_no_arguments(const ModuleCall& /*call*/) {}

void add_render_arguments(const ModuleCall& call) {
  call.add_convexity(call["convexity"].is_number() ? 0 : 1);
}

void add_minkowski_arguments(const ModuleCall& call) {
  call.add_convexity(0);
}

void add_projection_arguments(const ModuleCall& call) {
  call.packer.add_bool("cut", call.get_flag("cut"));
  call.add_convexity(0);
}

void add_resize_arguments(const ModuleCall& call) {
  const std::span<const Value> sizes = call["newsize"].get_list_or_empty();
  const std::span<const Value> flags = call["auto"].get_list_or_empty();
  std::array<double, 3> new_size{};
  std::array<double, 3> is_automatic{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    new_size[axis] = axis < sizes.size() ? sizes[axis].get_number_or(0) : 0;
    is_automatic[axis] = (axis < flags.size() ? flags[axis].is_truthy() : call.get_flag("auto")) ? 1 : 0;
  }
  call.packer.add_numbers("newsize", new_size);
  call.packer.add_numbers("auto", is_automatic);
  call.add_convexity(0);
}

void add_offset_arguments(const ModuleCall& call) {
  if (call["r"].is_number() || !call["delta"].is_number()) {
    call.packer.add_number("r", call["r"].get_number_or(1));
  } else {
    call.packer.add_number("delta", call["delta"].get_number());
    call.packer.add_bool("chamfer", call.get_flag("chamfer"));
  }
  call.add_facet_arguments();
}

std::array<double, 2> read_top_scale(const ModuleCall& call) {
  const Value given = call["scale"];
  std::array<double, 2> scale{};
  const bool is_valid = given.is_number()
                            ? std::isfinite(given.get_number())
                            : read_numbers(given, scale) && std::isfinite(scale[0]) && std::isfinite(scale[1]);
  // 2021.01 checks the scale only if an origin is given.
  if (!is_valid && !call[call.machine.is_development_dialect ? "scale" : "origin"].is_undefined()) {
    call.warn("linear_extrude(..., scale={}) could not be converted", given);
  }
  if (!is_valid || given.is_number()) scale.fill(get_finite_or(given, 1));
  return {std::max(scale[0], 0.0), std::max(scale[1], 0.0)};
}

void add_height(const ModuleCall& call) {
  Value height = call["h"].is_undefined() ? call["height"] : call["h"];
  if (!call["h"].is_undefined() && !call["height"].is_undefined()) call.warn("Specified both \"height\" and \"h\"");
  // In 2021.01 the first parameter is a file name, but a number there is the height.
  if (height.is_undefined() && call["file"].is_number() &&
      call.site.get_child(0).get_child(0).kind != SyntaxKind::kAssignment) {
    height = call["file"];
  }
  if (call.machine.is_development_dialect && !height.is_undefined() && !std::isfinite(height.get_number())) {
    call.warn("height when specified should be a finite number, got {}", height);
  }
  std::array<double, 3> direction{0, 0, 1};
  const bool has_direction = !call["v"].is_undefined();
  if (has_direction && (!read_finite_vector(call["v"], direction) || call["v"].get_elements().size() != 3))
    call.warn("v when specified should be a 3d vector, got {}", call["v"]);
  const double length = std::hypot(direction[0], direction[1], direction[2]);
  call.packer.add_number("height", std::max(0.0, get_finite_or(height, has_direction ? length : 100)));
  if (has_direction) call.packer.add_numbers("v", direction);
}

void add_linear_extrude_arguments(const ModuleCall& call) {
  add_extruded_file_arguments(call, false);
  add_height(call);
  call.packer.add_bool("center", call.get_flag("center"));
  call.add_convexity(1);
  if (const double twist = get_finite_or(call["twist"], 0); twist != 0) call.packer.add_number("twist", twist);
  for (const std::string_view name : {"slices", "segments"}) {
    if (call.machine.is_development_dialect && !call[name].is_undefined() && !call[name].is_number())
      call.warn("linear_extrude(..., {}={}) Invalid type: expected number", name, call[name]);
  }
  const double slice_count = std::trunc(get_finite_or(call["slices"], 0));
  if (slice_count > 0) call.packer.add_number("slices", slice_count);
  if (call["segments"].get_number() >= 0) call.packer.add_number("segments", std::trunc(call["segments"].get_number()));
  call.packer.add_numbers("scale", read_top_scale(call));
  if (slice_count <= 0 || call.machine.is_development_dialect) call.add_facet_arguments();
}

void add_rotate_extrude_arguments(const ModuleCall& call) {
  add_extruded_file_arguments(call, true);
  Value given_angle = call["a"].is_undefined() ? call["angle"] : call["a"];
  // 2021.01 would look for a file with the number as its name, so the script is for a later version.
  if (given_angle.is_undefined() && call["file"].is_number()) given_angle = call["file"];
  double angle = get_finite_or(given_angle, 360);
  if (angle <= -360 || angle > 360) angle = 360;
  call.packer.add_number("angle", angle);
  if (call.machine.is_development_dialect) {
    call.packer.add_number("start", get_finite_or(call["start"], std::isfinite(given_angle.get_number()) ? 0 : 180));
  }
  call.add_convexity(2);
  call.add_facet_arguments();
}

}  // namespace

std::vector<BuiltinModule> create_operator_modules() {
  using enum BuiltinModule::Kind;
  using enum NodeType;
  const std::vector<std::string_view> linear_2021{"file",   "layer", "height", "origin",   "scale",
                                                  "center", "twist", "slices", "convexity"};
  const std::vector<std::string_view> rotate_2021{"file", "layer", "origin", "scale", "convexity", "angle"};
  std::vector<BuiltinModule> modules{
      {"hull", kHull, kOperator, add_no_arguments},
      {"fill", kFill, kOperator, add_no_arguments},
      {"roof", kRoof, kOperator, add_no_arguments, {"method", "convexity"}, 1},
      {"render", kRender, kOperator, add_render_arguments, {"convexity"}, 1},
      {"minkowski", kMinkowski, kOperator, add_minkowski_arguments, {"convexity"}, 1},
      {"projection", kProjection, kOperator, add_projection_arguments, {"cut", "convexity"}, 1},
      {"resize", kResize, kOperator, add_resize_arguments, {"newsize", "auto", "convexity"}, 3},
      {"offset", kOffset, kOperator, add_offset_arguments, {"r", "delta", "chamfer"}, 1},
      {"linear_extrude", kLinearExtrude, kOperator, add_linear_extrude_arguments, linear_2021, 8, Dialect::k2021},
      {"dxf_linear_extrude", kLinearExtrude, kOperator, add_linear_extrude_arguments, linear_2021, 8},
      {"linear_extrude",
       kLinearExtrude,
       kOperator,
       add_linear_extrude_arguments,
       {"height", "v", "scale", "center", "twist", "slices", "segments", "convexity", "h", "file", "layer", "origin"},
       7,
       Dialect::kDevelopment},
      {"rotate_extrude", kRotateExtrude, kOperator, add_rotate_extrude_arguments, rotate_2021, 4, Dialect::k2021},
      {"dxf_rotate_extrude", kRotateExtrude, kOperator, add_rotate_extrude_arguments, rotate_2021, 4},
      {"rotate_extrude",
       kRotateExtrude,
       kOperator,
       add_rotate_extrude_arguments,
       {"angle", "start", "convexity", "a", "file", "layer", "origin", "scale"},
       2,
       Dialect::kDevelopment},
  };
  for (const NodeType type : {kGroup, kUnion, kDifference, kIntersection}) {
    modules.push_back({get_node_name(type), type, kIgnoresArguments, add_no_arguments, {}, 0, Dialect::k2021});
    modules.push_back({get_node_name(type), type, kOperator, add_no_arguments, {}, 0, Dialect::kDevelopment});
  }
  return modules;
}

}  // namespace kerf::scad
