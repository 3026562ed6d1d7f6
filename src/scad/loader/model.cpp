#include "kerf/model.h"

#include <format>

#include "kerf/script.h"
#include "mesh_input/mesh_input.h"
#include "scad/loader/model_source.h"
#include "scad/loader/openscad_options.h"
#include "scad/runtime/csg_reader.h"
#include "solid/tree/solid_node.h"
#include "support/guarded_load.h"
#include "support/io/source.h"

namespace kerf {
namespace {

bool is_imported_file(const std::filesystem::path& file) {
  return get_lower_case_extension(file) == ".svg";
}

bool is_script_file(const std::filesystem::path& file) {
  reject_unsupported_format(file);
  return !is_mesh_input(file) && !is_imported_file(file) && get_lower_case_extension(file) != ".csg";
}

Model build_model(Model model, scad::CsgGraph graph, const std::filesystem::path& file, const LoadOptions& options) {
  const scad::ScriptOptions resolved = scad::resolve_script_options(options);
  ModelSource::add_geometry(model, std::move(graph),
                            {file,
                             options.smooth,
                             scad::create_confinement(file, options),
                             {},
                             resolved.settings.is_preview,
                             resolved.is_thrown_together});
  return model;
}

Model build_csg_model(Model model, const std::string& text, const std::filesystem::path& file,
                      const LoadOptions& options) {
  validate_text_encoding(text, file);
  model = build_model(std::move(model), scad::read_csg(text, file), file, options);
  model.solid = Solid(apply_source_error({.arguments = kSixDigitError}, model.solid.node()));
  return model;
}

}  // namespace

Model load_model(const std::filesystem::path& file, const LoadOptions& options) {
  return run_guarded_load(file, options.timeout, [&] {
    if (is_mesh_input(file)) return load_mesh_input(file, options);
    if (is_script_file(file)) return Script::load(file, scad::remove_timeout(options)).evaluate();
    if (is_imported_file(file))
      return build_model({.dependencies = {file}}, scad::create_import_graph(file), file, options);
    return build_csg_model({.dependencies = {file}}, read_file(file), file, options);
  });
}

void load_animation(const std::filesystem::path& file, int frames, const LoadOptions& options,
                    const std::function<void(const Model&)>& on_frame) {
  if (frames < 1) throw Error(std::format("an animation needs at least one frame, got {}", frames));
  run_guarded_load(file, options.timeout, [&] {
    if (!is_script_file(file)) {
      const Model model = load_model(file, scad::remove_timeout(options));
      for (int frame = 0; frame < frames; ++frame) on_frame(model);
      return;
    }
    const Script script = Script::load(file, scad::remove_timeout(options));
    for (int frame = 0; frame < frames; ++frame)
      on_frame(script.evaluate({.time = static_cast<double>(frame) / frames}));
  });
}

Model parse_script(std::string_view source, const LoadOptions& options) {
  return run_guarded_load("-", options.timeout,
                          [&] { return Script::parse(source, "-", scad::remove_timeout(options)).evaluate(); });
}

Model parse_model(std::string_view csg, const std::filesystem::path& file, const LoadOptions& options) {
  return run_guarded_load(file, options.timeout, [&] { return build_csg_model({}, std::string(csg), file, options); });
}

}  // namespace kerf
