// Models, their loaders, and `Script`.
#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <nanobind/stl/map.h>
#include <nanobind/stl/tuple.h>

#include "conversions.h"

template <>
struct nanobind::detail::type_caster<kerf::Dialect> : StringEnumCaster<kerf::Dialect, "auto", "2021", "dev"> {
  static constexpr std::string_view kParameter = "dialect";
};

namespace kerf::python {
namespace {

/// A customizer parameter file, and the name of a set in it.
using ParameterSet = std::pair<std::filesystem::path, std::string>;

/// A `Model` with the lines that its script printed.
struct LoadedModel : Model {
  std::vector<std::string> messages;
};

/// Where the messages of this thread's current load go. One script may be evaluated on several threads at once.
thread_local std::vector<std::string> current_messages;

template <class Load>
LoadedModel collect_messages(Load load) {
  current_messages.clear();
  Model model = load();
  return {std::move(model), std::exchange(current_messages, {})};
}

/// Binds `load(input, options)` with the keyword arguments of `LoadOptions`, as `define(function, extras...)`.
template <class Input, class Define, class Load>
void bind_with_load_options(Define define, const char* input_name, Load load, const char* docstring) {
  define(
      [load](const Input& input, const std::vector<std::string>& definitions, bool smooth, double timeout, bool confine,
             const PathList& allowed_directories, Dialect dialect, bool render, bool thrown_together,
             const std::optional<ParameterSet>& parameter_set) {
        std::vector<std::string> arguments;
        if (parameter_set) arguments = {"-p", parameter_set->first.string(), "-P", parameter_set->second};
        return load(input, LoadOptions{.definitions = definitions,
                                       .on_openscad_message =
                                           [](std::string_view line) { current_messages.emplace_back(line); },
                                       .openscad_arguments = std::move(arguments),
                                       .smooth = smooth,
                                       .timeout = timeout,
                                       .confine = confine,
                                       .allowed_folders = allowed_directories,
                                       .dialect = dialect,
                                       .render = render,
                                       .thrown_together = thrown_together});
      },
      nb::arg(input_name), nb::kw_only(), "definitions"_a = nb::tuple(), "smooth"_a = false, "timeout"_a = 0,
      "confine"_a = false, "allowed_folders"_a = nb::tuple(), "dialect"_a = Dialect::kAuto, "render"_a = false,
      "thrown_together"_a = false, "parameter_set"_a = nb::none(), ReleaseGil(), docstring);
}

template <class Input, class Load>
void bind_loader(nb::module_& module, const char* name, const char* input_name, Load load, const char* docstring) {
  bind_with_load_options<Input>(
      [&](auto&&... arguments) { module.def(name, std::forward<decltype(arguments)>(arguments)...); }, input_name,
      [load](const Input& input, const LoadOptions& options) {
        return collect_messages([&] { return load(input, options); });
      },
      docstring);
}

/// Stored pickles depend on this order. Messages need not be UTF-8, so they are bytes.
using ModelState = std::tuple<Solid, std::vector<Warning>, std::optional<Camera>, PathList, PathList, std::string,
                              std::vector<nb::bytes>>;

ModelState get_model_state(const LoadedModel& model) {
  std::vector<nb::bytes> messages;
  std::ranges::transform(model.messages, std::back_inserter(messages), to_bytes);
  return {model.solid,         model.warnings,     model.camera, model.dependencies,
          model.missing_files, model.default_view, messages};
}

void restore_model(LoadedModel& storage, const ModelState& state) {
  LoadedModel& model = *new (&storage) LoadedModel;
  std::vector<nb::bytes> messages;
  std::tie(model.solid, model.warnings, model.camera, model.dependencies, model.missing_files, model.default_view,
           messages) = state;
  for (const nb::bytes& message : messages) model.messages.emplace_back(get_chars(message));
}

void bind_model(nb::module_& module) {
  nb::class_<SourceFrame>(module, "SourceFrame", "One statement of a call stack.")
      .def_ro("module_name", &SourceFrame::module_name)
      .def_ro("place", &SourceFrame::place);
  nb::class_<LoadedModel>(module, "Model", "A loaded solid, with its warnings, camera and script messages.")
      .def_ro("solid", &Model::solid)
      .def_ro("warnings", &Model::warnings)
      .def_ro("camera", &Model::camera, "The camera that the script sets, or None.")
      .def_ro("default_view", &Model::default_view, "The view to use if no camera is given: 'top' for a flat DXF file.")
      .def_ro("dependencies", &Model::dependencies, "Every file that was read, the input first.")
      .def_ro("missing_files", &Model::missing_files, "The paths at which an `include` or `use` found no file.")
      .def_prop_ro(
          "messages",
          [](const LoadedModel& model) {
            std::vector<nb::str> lines;
            std::ranges::transform(model.messages, std::back_inserter(lines), to_python_string);
            return lines;
          },
          "The lines that the script printed, such as those of `echo`.")
      .def("find_call_stack", &Model::find_call_stack, "shape_id"_a, ReleaseGil(),
           "Returns the statement that made the shape with this id in `Frame.ids`, and each statement that led to it.")
      .def("__getstate__", get_model_state, nb::sig("def __getstate__(self) -> tuple[typing.Any, ...]"))
      .def("__setstate__", restore_model)
      .def("_repr_png_", render_png);
  bind_loader<std::filesystem::path>(
      module, "load_model", "file", load_model,
      "Loads a .scad, .csg or mesh file.\n\n"
      "`definitions` are assignments such as 'width=20'. `smooth` renders spheres and cylinders as exact quadrics.\n"
      "`timeout` is in seconds. `confine` restricts reads to the directory of `file`, the library path and "
      "`allowed_folders`. `parameter_set` is a customizer file and the name of a set in it.\n"
      "`render` loads the solid that OpenSCAD would export, and `thrown_together` every operand of the preview.");
  bind_loader<std::string>(
      module, "parse_script", "source", parse_script,
      "Evaluates OpenSCAD source. Relative paths in it are resolved against the current directory.");
  bind_loader<std::string>(
      module, "parse_model", "csg",
      [](std::string_view csg, const LoadOptions& options) { return parse_model(csg, {}, options); },
      "Parses the .csg text `csg`.");
}

void bind_script(nb::module_& module) {
  nb::class_<ParameterChoice>(module, "ParameterChoice", "One of the values that a parameter offers.")
      .def_ro("value", &ParameterChoice::value)
      .def_ro("label", &ParameterChoice::label);
  nb::class_<Parameter>(module, "Parameter", "A variable that OpenSCAD's customizer shows.")
      .def_ro("name", &Parameter::name)
      .def_prop_ro("group", [](const Parameter& parameter) { return to_python_string(parameter.group); })
      .def_prop_ro("description", [](const Parameter& parameter) { return to_python_string(parameter.description); })
      .def_ro("default_value", &Parameter::default_value)
      .def_ro("minimum", &Parameter::minimum)
      .def_ro("maximum", &Parameter::maximum)
      .def_ro("step", &Parameter::step)
      .def_ro("max_length", &Parameter::max_length)
      .def_ro("choices", &Parameter::choices);
  nb::class_<Script> script_class(module, "Script",
                                  "An OpenSCAD script, parsed once and evaluated any number of times.");
  const auto define_static = [&](const char* name) {
    return [&, name](auto&&... arguments) {
      script_class.def_static(name, std::forward<decltype(arguments)>(arguments)...);
    };
  };
  bind_with_load_options<std::filesystem::path>(define_static("load"), "file", Script::load,
                                                "Parses a file. The options are those of `load_model`.");
  bind_with_load_options<std::string>(
      define_static("parse"), "source",
      [](std::string_view source, const LoadOptions& options) { return Script::parse(source, "-", options); },
      "Parses source text. Relative paths in it are resolved against the current directory.");
  script_class.def_prop_ro("dialect", &Script::get_dialect)
      .def_prop_ro("parameters", &Script::get_parameters, "The customizer's parameters, in source order.")
      .def(
          "evaluate",
          [](const Script& script, const std::map<std::string, ParameterValue>& values, double time) {
            return collect_messages([&] { return script.evaluate({values, time}); });
          },
          "values"_a = nb::dict(), nb::kw_only(), "time"_a = 0, ReleaseGil(),
          "Evaluates the script with new values for its top-level variables. `time` is `$t`.");
}

}  // namespace

void bind_scripts(nb::module_& module) {
  bind_model(module);
  bind_script(module);
}

}  // namespace kerf::python
