// The modules that name a file. The file is read later, when the node is evaluated.
#include <cmath>

#include "scad/builtins/functions.h"
#include "scad/builtins/modules.h"
#include "scad/runtime/value_text.h"
#include "support/io/source.h"

namespace kerf::scad {
namespace {

/// Empty for `undef`.
std::string to_name(Value value) {
  std::string text;
  if (!value.is_undefined()) append_string_text(text, value);
  return text;
}

/// A node's file name is relative to the main file's directory, or absolute.
void add_file_name(const ModuleCall& call, const std::string& name) {
  const std::filesystem::path file = resolve_data_file(call.machine, call.directory, name);
  const bool is_beside_main_file = name.empty() || file == call.machine.program.main_path.parent_path() / name;
  call.packer.add_text("file", is_beside_main_file ? name : file.string());
}

std::array<double, 2> read_origin(const ModuleCall& call) {
  std::array<double, 2> origin{};
  if (call["origin"].is_undefined() || (read_numbers(call["origin"], origin) && std::isfinite(origin[0] + origin[1])))
    return origin;
  call.warn("{}(..., origin={}) could not be converted", call.module.name, call["origin"]);
  return {};
}

double read_drawing_scale(const ModuleCall& call) {
  return call["scale"].get_number() > 0 ? call["scale"].get_number() : 1;
}

void warn_if_deprecated_name(const ModuleCall& call) {
  const std::string_view replacement = get_node_name(call.module.type);
  if (call.module.name == replacement) return;
  call.machine.warn_deprecated(call.site.location,
                               std::format("The {}() module will be removed in future releases. Use {}() instead.",
                                           call.module.name, replacement));
}

std::string read_renamed_parameter(const ModuleCall& call, std::string_view name, std::string_view old_name) {
  if (!call[name].is_undefined() || call[old_name].is_undefined()) return to_name(call[name]);
  call.machine.warn_deprecated({}, std::format("{}= is deprecated. Please use {}=", old_name, name));
  return to_name(call[old_name]);
}

void add_import_arguments(const ModuleCall& call) {
  constexpr double kDefaultDpi = 72;
  constexpr double kMinDpi = 0.001;
  warn_if_deprecated_name(call);
  const std::string name = read_renamed_parameter(call, "file", "filename");
  add_file_name(call, name);
  if (!call["id"].is_undefined()) call.packer.add_text("id", to_name(call["id"]));
  call.packer.add_text("layer", read_renamed_parameter(call, "layer", "layername"));
  call.packer.add_numbers("origin", read_origin(call));
  double dpi = call["dpi"].get_number_or(kDefaultDpi);
  if (dpi < kMinDpi) {
    call.warn("import() dpi must be at least {}, got {}; using {}", kMinDpi, call["dpi"], kDefaultDpi);
    dpi = kDefaultDpi;
  }
  const bool is_svg = get_lower_case_extension(name) == ".svg";
  if (is_svg || call.machine.is_development_dialect) call.packer.add_bool("center", call.get_flag("center"));
  if (is_svg) call.packer.add_number("dpi", dpi);
  call.packer.add_number("scale", read_drawing_scale(call));
  call.add_convexity(1);
  call.add_facet_arguments();
}

void add_surface_arguments(const ModuleCall& call) {
  add_file_name(call, to_name(call["file"]));
  call.packer.add_bool("center", call.get_flag("center"));
  call.packer.add_bool("invert", call.get_flag("invert"));
}

}  // namespace

void add_extruded_file_arguments(const ModuleCall& call, bool has_drawing_scale) {
  warn_if_deprecated_name(call);
  const std::array<double, 2> origin = read_origin(call);
  const std::string name = call["file"].is_string() ? to_name(call["file"]) : "";
  if (name.empty()) return;
  call.machine.warn_deprecated(
      {},
      std::format("Support for reading files in {} will be removed in future releases. Use a child import() instead.",
                  get_node_name(call.module.type)));
  add_file_name(call, name);
  call.packer.add_text("layer", to_name(call["layer"]));
  call.packer.add_numbers("origin", origin);
  if (has_drawing_scale) call.packer.add_number("scale", read_drawing_scale(call));
}

std::vector<BuiltinModule> create_file_modules() {
  constexpr auto kLeaf = BuiltinModule::Kind::kLeaf;
  std::vector<BuiltinModule> modules{
      {"surface", NodeType::kSurface, kLeaf, add_surface_arguments, {"file", "center", "convexity", "invert"}, 3}};
  std::vector<std::string_view> parameters{"file",   "layer",    "convexity", "origin", "scale", "width",
                                           "height", "filename", "layername", "center", "dpi"};
  for (const Dialect dialect : {Dialect::k2021, Dialect::kDevelopment}) {
    if (dialect == Dialect::kDevelopment) parameters.emplace_back("id");
    for (const std::string_view name : {"import", "import_stl", "import_off", "import_dxf"}) {
      modules.push_back({name, NodeType::kImport, kLeaf, add_import_arguments, parameters, 5, dialect});
    }
  }
  return modules;
}

}  // namespace kerf::scad
