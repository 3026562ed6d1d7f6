// Writes the `.csg`, `.echo` and `.param` outputs of a script.
#include <algorithm>
#include <list>
#include <optional>
#include <string>

#include "kerf/files.h"
#include "kerf/script.h"
#include "render_context.h"

namespace kerf::cli {
namespace {

/// The files of one format for one frame. Each is replaced only by `finish`.
class TextWriters {
 public:
  void open_files(const Task& task, std::string_view format, int frame_count, int frame_index) {
    for (const TextOutput& output : task.text_outputs) {
      if (output.format == format) writers_.emplace_back(get_frame_path(output.path, frame_count, frame_index));
    }
  }

  bool is_open() const { return !writers_.empty(); }

  void write_text(std::string_view text) {
    for (FileWriter& writer : writers_) writer.write(text);
  }

  void finish() {
    for (; !writers_.empty(); writers_.pop_front()) writers_.front().finish();
  }

 private:
  std::list<FileWriter> writers_;
};

}  // namespace

void export_script(const Task& task, RenderContext& context) {
  const apps::Options& options = context.options;
  TextWriters echo_writers;
  LoadOptions load_options = options.load;
  // As in OpenSCAD, an `.echo` file takes the place of the standard error. Rendering an image prints the messages
  // again.
  load_options.on_openscad_message = [&](std::string_view line) {
    if (echo_writers.is_open()) echo_writers.write_text(std::string(line) + '\n');
    if (!echo_writers.is_open() && task.image_outputs.empty()) context.log_script_message(line);
  };
  std::optional<Script> script;
  const int frame_count = options.animation_frame_count;
  const int end_frame = frame_count > 0 ? options.end_animation_frame : 1;
  for (int frame_index = options.first_animation_frame; frame_index < end_frame; ++frame_index) {
    TextWriters csg_writers;
    TextWriters parameter_writers;
    echo_writers.open_files(task, "echo", frame_count, frame_index);
    csg_writers.open_files(task, "csg", frame_count, frame_index);
    parameter_writers.open_files(task, "param", frame_count, frame_index);
    const std::function<void(std::string_view)> write_csg = [&](std::string_view text) {
      csg_writers.write_text(text);
    };
    Model model;
    try {
      if (!script) script = Script::load(task.input, load_options);
      if (parameter_writers.is_open()) parameter_writers.write_text(script->format_parameters());
      if (csg_writers.is_open() || echo_writers.is_open()) {
        model = script->export_csg(csg_writers.is_open() ? write_csg : nullptr,
                                   {.time = static_cast<double>(frame_index) / std::max(frame_count, 1)});
      }
    } catch (const Error& error) {
      // Tools read a script's error from the `.echo` file.
      if (error.place().line > 0) {
        echo_writers.finish();
        context.transaction.commit();
      }
      throw;
    }
    context.add_dependencies(model);
    if (task.image_outputs.empty() && frame_index == options.first_animation_frame) {
      report_loaded_model(task, context, model);
    } else {
      reject_overwritten_dependencies(options, task, model.dependencies);
    }
    for (TextWriters* writers : {&echo_writers, &csg_writers, &parameter_writers}) writers->finish();
    // The outputs of a single frame are committed with its images.
    if (frame_count > 0) context.transaction.commit();
  }
}

}  // namespace kerf::cli
