// The members of `Viewer` that use the clipboard, files and other programs.
#include <algorithm>
#include <exception>
#include <iterator>
#include <utility>

#include "editor.h"
#include "kerf/parameter_sets.h"
#include "output_files.h"
#include "readouts.h"
#include "viewer.h"

namespace kerf::viewer {

std::function<void()> Viewer::bind_command(BackgroundTask command) {
  ++pending_command_count_;
  return bind_background_task(ui_tasks_, status_message_, std::move(command), [this] {
    --pending_command_count_;
    return true;
  });
}

void Viewer::copy_to_clipboard(const std::string& text, const std::string& description) {
  callbacks_.set_clipboard(text);
  status_message_ = {.text = "Copied the " + description};
}

void Viewer::copy_camera() {
  if (!is_drawing()) copy_to_clipboard(format_camera_options(view.camera, view.section), "camera");
}

void Viewer::copy_measurements() {
  std::vector<Readout> readouts = make_pick_readouts(inspector_.get_picks());
  if (const std::optional<Bounds> bounds = inspector_.get_bounds())
    std::ranges::move(make_bounds_readouts(*bounds), std::back_inserter(readouts));
  std::string text;
  for (const Readout& readout : readouts) text += readout.label + ": " + readout.value + '\n';
  if (!text.empty()) copy_to_clipboard(text, "measurements");
}

std::vector<std::string> Viewer::make_definitions() const {
  return customizer.make_definitions(request_.options->load.definitions, animation.get_time());
}

void Viewer::copy_definitions() {
  if (!is_script()) return;
  const std::string options = format_definition_options(make_definitions());
  copy_to_clipboard(options, "changed values");
  if (options.empty()) status_message_ = {.text = "No value differs from the script's"};
}

void Viewer::open_location(const Place& location) {
  try {
    open_in_editor(location);
    status_message_ = {.text = "Opened " + format_location(location)};
  } catch (const std::exception& exception) {
    status_message_ = make_error_message(exception);
  }
}

void Viewer::save_image() {
  if (!view.document) return;
  render_thread_.enqueue(bind_command([this, options = request_.options, view_snapshot = view] {
    return [this, path = viewer::save_image(*options, view_snapshot)] {
      status_message_ = {.text = "Saved " + path.string()};
    };
  }));
}

void Viewer::start_export(const std::string& description, std::function<std::filesystem::path()> write_file) {
  status_message_ = {.text = description};
  ++pending_export_count_;
  const auto export_file = [this, write_file = std::move(write_file)] {
    return [this, path = write_file()] { status_message_ = {.text = "Saved " + path.string()}; };
  };
  export_worker_.enqueue(bind_background_task(ui_tasks_, status_message_, export_file, [this] {
    --pending_export_count_;
    return true;
  }));
}

void Viewer::save_animation(const std::string& extension) {
  if (!view.document || !parsed_script_) return;
  const ScriptInputs inputs{select_applicable_values(customizer.get_user_values(), parsed_script_->parameters)};
  start_export("Rendering the animation…", [request = request_, view_snapshot = view, script = parsed_script_->script,
                                            inputs, timing = animation, extension] {
    return viewer::save_animation(*request.options, view_snapshot, script, inputs, request.filter, timing, extension);
  });
}

void Viewer::export_model(const std::string& extension) {
  start_export("Exporting with OpenSCAD…", [options = request_.options, definitions = make_definitions(), extension] {
    return export_with_openscad(*options, definitions, extension);
  });
}

// Parameter files are accessed on the render thread, whose tasks are short, and never wait behind an export.

void Viewer::list_parameter_sets() {
  render_thread_.enqueue(bind_command([this, file = parameter_file_] {
    return [this, names = kerf::list_parameter_sets(file)] { parameter_set_names_ = names; };
  }));
}

void Viewer::load_parameter_set(const std::string& name) {
  if (!parsed_script_) return;
  render_thread_.enqueue(bind_command([this, name, file = parameter_file_, script = parsed_script_->script] {
    std::vector<Warning> warnings;
    const ParameterValues values = script.read_parameter_set(file, name, warnings);
    Message status{.text = "Loaded the set " + name};
    for (const Warning& warning : warnings) {
      status.severity = Message::Severity::kWarning;
      status.text += "; " + warning.cause;
    }
    return [this, values, status] {
      customizer.replace_values(values);
      status_message_ = status;
    };
  }));
}

void Viewer::save_parameter_set(const std::string& name) {
  render_thread_.enqueue(bind_command([this, name, file = parameter_file_, values = customizer.collect_values()] {
    write_parameter_set(file, name, values);
    return [this, text = "Saved the set " + name + " in " + file.filename().string()] {
      status_message_ = {.text = text};
    };
  }));
}

}  // namespace kerf::viewer
