#include "kerf/script.h"

#include <ranges>

#include "kerf/files.h"
#include "mesh_input/mesh_input.h"
#include "scad/loader/customizer.h"
#include "scad/loader/model_source.h"
#include "scad/loader/openscad_options.h"
#include "scad/nodes/imported_files.h"
#include "scad/runtime/csg_writer.h"
#include "scad/runtime/message_log.h"
#include "scad/syntax/lint.h"
#include "support/guarded_load.h"
#include "support/io/source.h"

namespace kerf {

struct Script::State {
  State(std::string text, const std::filesystem::path& file, const LoadOptions& load_options)
      : source(std::move(text)),
        timeout_seconds(load_options.timeout),
        is_smooth(load_options.smooth),
        options(scad::resolve_script_options(load_options)) {
    try {
      program = scad::load_program(file, source,
                                   {load_options.dialect, options.definitions,
                                    scad::create_confinement(file, load_options), load_options.on_library_lookup});
    } catch (const Error& error) {
      if (options.settings.on_message && error.place().line > 0)
        options.settings.on_message(scad::format_message("ERROR", error.cause(), error.place()));
      throw;
    }
    if (!options.parameter_file.empty() && !options.parameter_set.empty()) {
      set_values =
          scad::read_parameter_set(options.parameter_file, options.parameter_set, program, source, options.warnings);
    }
    std::vector<scad::Symbol> names;
    if (program.definitions) {
      for (const scad::SyntaxNode& statement : *program.definitions->root) {
        if (statement.kind == scad::SyntaxKind::kAssignment) names.push_back(statement.name);
      }
    }
    append_unread_warnings(options.warnings, set_values, std::move(names));
  }

  void append_unread_warnings(std::vector<Warning>& warnings, const std::map<std::string, ParameterValue>& values,
                              std::vector<scad::Symbol> names) const {
    for (const std::string& name : values | std::views::keys) names.emplace_back(name);
    for (const scad::Symbol name : scad::find_unread_variables(program, std::move(names))) {
      warnings.push_back(
          {std::format("'{}' is given a value, but the script never reads it", name), {program.main_path}});
    }
  }

  /// Fills in all of `model` but its geometry.
  scad::CsgGraph evaluate_to_graph(const ScriptInputs& inputs, Model& model) const {
    scad::EvaluationSettings settings = options.settings;
    settings.time = inputs.time;
    settings.overrides = scad::format_assignments(set_values) + scad::format_assignments(inputs.values);
    scad::Evaluation evaluation = scad::evaluate_program(shared_program, settings);
    if (!settings.has_fixed_camera) model.camera = evaluation.camera;
    model.warnings = options.warnings;
    append_unread_warnings(model.warnings, inputs.values, {});
    if (program.main_path != "-") model.dependencies.push_back(std::filesystem::absolute(program.main_path));
    model.dependencies.insert(model.dependencies.end(), program.dependencies.begin(), program.dependencies.end());
    scad::add_dependencies(model, evaluation.data_files);
    if (!options.parameter_file.empty() && !options.parameter_set.empty())
      scad::add_dependencies(model, {&options.parameter_file, 1});
    model.missing_files.assign(program.missing_files.begin(), program.missing_files.end());
    return std::move(evaluation.graph);
  }

  std::string source;
  double timeout_seconds;
  bool is_smooth;
  scad::ScriptOptions options;
  const std::shared_ptr<scad::Program> shared_program = std::make_shared<scad::Program>();
  scad::Program& program = *shared_program;
  /// From the parameter file.
  std::map<std::string, ParameterValue> set_values;
};

Script Script::load(const std::filesystem::path& file, const LoadOptions& options) {
  return run_guarded_load(file, options.timeout, [&] {
    if (is_mesh_input(file) || get_lower_case_extension(file) == ".svg")
      throw Error("the file is a mesh or a drawing, not an OpenSCAD script");
    return Script(std::make_shared<const State>(read_input(file), file, options));
  });
}

Script Script::parse(std::string_view source, const std::filesystem::path& file, const LoadOptions& options) {
  return run_guarded_load(file, options.timeout,
                          [&] { return Script(std::make_shared<const State>(std::string(source), file, options)); });
}

Dialect Script::get_dialect() const {
  return state_->program.dialect;
}

std::vector<Parameter> Script::get_parameters() const {
  return scad::find_parameters(state_->program, state_->source);
}

std::string Script::format_parameters() const {
  return scad::format_parameter_json(get_parameters(), state_->program.main_path.stem());
}

std::map<std::string, ParameterValue> Script::get_preset_values() const {
  std::map<std::string, ParameterValue> values;
  if (const auto& definitions = state_->program.definitions) {
    for (const scad::SyntaxNode& statement : *definitions->root) {
      if (statement.kind != scad::SyntaxKind::kAssignment) continue;
      const std::string name(statement.name.get_text());
      values.erase(name);
      if (const auto value = scad::read_literal_value(statement.get_child(0))) values[name] = *value;
    }
  }
  for (const auto& [name, value] : state_->set_values) values[name] = value;
  return values;
}

std::map<std::string, ParameterValue> Script::read_parameter_set(const std::filesystem::path& file,
                                                                 const std::string& set_name,
                                                                 std::vector<Warning>& warnings) const {
  return scad::read_parameter_set(file, set_name, state_->program, state_->source, warnings);
}

Model Script::evaluate(const ScriptInputs& inputs) const {
  const scad::Program& program = state_->program;
  return run_guarded_load(program.main_path, state_->timeout_seconds, [&] {
    Model model;
    scad::CsgGraph graph = state_->evaluate_to_graph(inputs, model);
    ModelSource::add_geometry(model, std::move(graph),
                              {program.main_path, state_->is_smooth, program.confinement, program.font_files,
                               state_->options.settings.is_preview, state_->options.is_thrown_together});
    return model;
  });
}

Model Script::export_csg(const std::function<void(std::string_view)>& write, const ScriptInputs& inputs) const {
  return run_guarded_load(state_->program.main_path, state_->timeout_seconds, [&] {
    Model model;
    const scad::CsgGraph graph = state_->evaluate_to_graph(inputs, model);
    scad::add_dependencies(model, scad::list_imported_files(graph, state_->program.main_path.parent_path()));
    if (write) scad::write_csg(graph, write);
    return model;
  });
}

}  // namespace kerf
