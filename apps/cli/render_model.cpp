#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/camera_setup.h"
#include "contact_sheet.h"
#include "frame_writer.h"
#include "kerf/page.h"
#include "kerf/script.h"
#include "render_context.h"
#include "trim.h"

namespace kerf::cli {
namespace {

namespace fs = std::filesystem;

std::string escape_make_path(const fs::path& file) {
  std::string escaped;
  for (const char c : file.string()) {
    if (c == ' ' || c == '#' || c == ':') escaped += '\\';
    escaped.append(c == '$' ? 2 : 1, c);
  }
  return escaped;
}

void write_make_rule(const Task& task, const std::vector<fs::path>& dependencies) {
  std::string rule;
  for (const fs::path& output : task.image_outputs) rule += (rule.empty() ? "" : " ") + escape_make_path(output);
  for (const TextOutput& output : task.text_outputs) rule += (rule.empty() ? "" : " ") + escape_make_path(output.path);
  rule += ':';
  for (const fs::path& dependency : dependencies) rule += " \\\n\t" + escape_make_path(dependency);
  replace_file(task.dependencies_output, {{rule, "\n"}});
}

void report_if_empty(const Task& task, const RenderContext& context) {
  if (!context.renderer.bounds()) context.report_warnings({{"the model is empty", {task.input.string()}}});
}

void apply_section(const RenderContext& context, const Model& model) {
  const apps::Options& options = context.options;
  if (options.section)
    context.renderer.set_solid(model.solid, options.scheme, apps::resolve_section(*options.section, context.renderer));
}

/// Implements `--strict`: throws `Error` if rendering `model` would give a warning.
void reject_warnings(const Task& task, const RenderContext& context, const Model& model) {
  context.report_warnings(model.warnings);
  context.renderer.set_solid(model.solid, context.options.scheme);
  apply_section(context, model);
  // An empty frame of an animation is not a warning.
  if (context.options.animation_frame_count == 0) report_if_empty(task, context);
}

/// Passes `model` to the renderer, and returns the camera for a view of the size of `view_options`. The camera is
/// fitted before the section is applied.
Camera prepare_model(const Task& task, RenderContext& context, const Model& model, const FrameOptions& view_options,
                     bool is_first_frame) {
  const apps::Options& options = context.options;
  const bool has_new_dependencies = context.add_dependencies(model);
  if (options.strict) reject_warnings(task, context, model);
  if (is_first_frame) report_loaded_model(task, context, model);
  // A later frame of an animation may read other files.
  if (!is_first_frame && has_new_dependencies) reject_overwritten_dependencies(options, task, model.dependencies);
  context.timings.read_ms += context.timings.restart_stopwatch();
  context.renderer.set_solid(model.solid, options.scheme);
  Camera camera = apps::compute_initial_camera(options, model, context.renderer, view_options);
  if (options.trim) {
    camera = compute_trimmed_camera(options, model.solid, camera, context.renderer);
    context.renderer.set_solid(model.solid, options.scheme);
  }
  apply_section(context, model);
  context.timings.prepare_ms += context.timings.restart_stopwatch();
  return camera;
}

}  // namespace

void report_loaded_model(const Task& task, const RenderContext& context, const Model& model) {
  reject_overwritten_dependencies(context.options, task, model.dependencies);
  context.report_warnings(model.warnings);
  if (!task.dependencies_output.empty()) write_make_rule(task, model.dependencies);
}

void reject_late_warnings(const Task& task, RenderContext& context) {
  const apps::Options& options = context.options;
  const bool has_several_steps = options.animation_frame_count > 0 || !task.text_outputs.empty();
  // The standard input can be read only once.
  if (!options.strict || !has_several_steps || task.image_outputs.empty() || task.is_drawing || task.input == "-")
    return;
  load_animation(task.input, std::max(options.animation_frame_count, 1), options.load,
                 [&](const Model& model) { reject_warnings(task, context, model); });
}

void render_model(const Task& task, RenderContext& context) {
  const apps::Options& options = context.options;
  LoadOptions load_options = options.load;
  load_options.on_openscad_message = [&](std::string_view line) { context.log_script_message(line); };
  std::optional<ContactSheet> sheet =
      options.sheet_views.empty() ? std::nullopt : std::optional<ContactSheet>(std::in_place, options);
  if (sheet) context.report_warnings(sheet->get_warnings());
  const FrameOptions& view_options = sheet ? sheet->get_cell_options() : options.frame;
  FrameWriter writer(task, context, options.frame, options.scheme.background.alpha < 1, options.get_frame_count());
  const auto render_frame = [&](Camera camera, double turntable_degrees) {
    camera.rotation[2] += turntable_degrees;
    if (!sheet) return writer.write_frame([&](const FrameOptions& band) { context.renderer.draw(camera, band); });
    return writer.write_frame(
        [&](const FrameOptions& band) { sheet->render_band(context.renderer, camera, turntable_degrees, band); },
        [&] { return sheet->read_band(); });
  };
  const auto prepare_frame = [&](const Model& model, bool is_first_frame) {
    if (options.has_dimensions) sheet->set_measured_solid(model.solid);
    return prepare_model(task, context, model, view_options, is_first_frame);
  };
  if (options.animation_frame_count > 0) {
    bool is_first_frame = true;
    const auto render_animation_frame = [&](const Model& model) {
      render_frame(prepare_frame(model, std::exchange(is_first_frame, false)), 0);
    };
    if (options.end_animation_frame - options.first_animation_frame == options.animation_frame_count)
      return load_animation(task.input, options.animation_frame_count, load_options, render_animation_frame);
    if (std::ranges::any_of(task.image_outputs, is_animation))
      throw Error("--animate_sharding writes numbered frames, so the output must be a .png file");
    const Script script = Script::load(task.input, load_options);
    writer.skip_to_frame(options.first_animation_frame);
    for (int frame_index = options.first_animation_frame; frame_index < options.end_animation_frame; ++frame_index)
      render_animation_frame(
          script.evaluate({.time = static_cast<double>(frame_index) / options.animation_frame_count}));
    return;
  }
  const Camera camera = prepare_frame(load_model(task.input, load_options), true);
  const int frame_count = std::max(options.turntable_frame_count, 1);
  for (int frame_index = 0; frame_index < frame_count; ++frame_index) {
    if (!render_frame(camera, 360.0 * frame_index / frame_count)) report_if_empty(task, context);
  }
}

}  // namespace kerf::cli
