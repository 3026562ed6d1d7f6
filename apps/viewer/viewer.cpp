#include "viewer.h"

#include <cstdio>
#include <utility>

#include "common/file_format.h"

namespace kerf::viewer {
namespace {

/// A shorter evaluation is not indicated, so that the status does not flicker during a drag.
constexpr std::chrono::milliseconds kSlowEvaluationDuration{300};
constexpr double kLoadPollSeconds = 0.1;

ViewState make_initial_view(const apps::Options& options, Size image_size) {
  ViewState view{.frame = options.frame, .camera = options.camera};
  view.frame.width = image_size.width;
  view.frame.height = image_size.height;
  view.frame.depth = view.frame.normals = view.frame.ids = false;
  return view;
}

/// Returns `options` for the input `file`, without those that concern the previous input in particular.
apps::Options replace_input(apps::Options options, const std::filesystem::path& file) {
  options.inputs = {file};
  options.load.definitions.clear();
  std::vector<std::string>& arguments = options.load.openscad_arguments;
  for (auto argument = arguments.begin(); argument != arguments.end();) {
    const int erased_count = *argument == "-p" || *argument == "-P" ? 2 : argument->starts_with("--camera=") ? 1 : 0;
    argument = erased_count > 0 ? arguments.erase(argument, argument + erased_count) : argument + 1;
  }
  options.camera = {.projection = options.camera.projection};
  options.has_camera = false;
  options.view_all = options.auto_center = true;
  options.section.reset();
  options.page.zoom = 1;
  return options;
}

}  // namespace

Viewer::Viewer(const apps::Options& options, Size image_size, WindowCallbacks callbacks)
    : view(make_initial_view(options, image_size)),
      has_checkerboard(options.background.has_value()),
      callbacks_(std::move(callbacks)),
      ui_tasks_(callbacks_.wake_event_loop),
      render_thread_(
          [this](RenderedFrame rendered_frame) {
            ui_tasks_.enqueue([this, frame = std::make_shared<const RenderedFrame>(std::move(rendered_frame))] {
              if (view.document) latest_frame_ = frame;
              render_error_.clear();
            });
          },
          [this](const std::string& error) { ui_tasks_.enqueue([this, error] { render_error_ = error; }); }),
      loader_(image_size, make_loader_callbacks()) {
  if (options.animation_frame_count > 0) animation.frame_count = options.animation_frame_count;
  animation.frames_per_second = options.picture.frames_per_second;
  open_input(options);
}

LoaderCallbacks Viewer::make_loader_callbacks() {
  const auto on_reload_start = [this] { ui_tasks_.enqueue([this] { is_reloading_ = true; }); };
  const auto on_script_parsed = [this](const LoadRequest& request, const std::shared_ptr<const ParsedScript>& parsed) {
    ui_tasks_.enqueue([this, options = request.options, parsed] {
      if (options != request_.options) return;
      parsed_script_ = parsed;
      customizer.set_parameters(parsed->parameters, parsed->script.get_preset_values());
    });
  };
  const auto on_finish = [this](LoadResult load_result) {
    // The messages of each step of a drag or an animation would flood the terminal.
    if (load_result.is_reload)
      std::fputs(load_result.log->get_terminal_text(load_result.request.options->quiet).c_str(), stderr);
    ui_tasks_.enqueue([this, result = std::move(load_result)] { apply_load_result(result); });
  };
  return {on_reload_start, on_script_parsed, on_finish};
}

void Viewer::open_input(const apps::Options& options) {
  request_ = {.options = std::make_shared<const apps::Options>(options), .sequence_number = request_.sequence_number};
  parsed_script_ = nullptr;
  parameter_file_ =
      find_parameter_file_option(options).value_or(std::filesystem::path(get_input()).replace_extension(".json"));
  parameter_set_names_.clear();
  customizer = {};
  animation.set_playing(false);
  animation.frame_index = 0;
  inspector_.clear_picks();
  view.document = nullptr;
  latest_frame_ = nullptr;
  log_ = std::make_shared<const MessageLog>();
  status_message_ = {};
  load_error_.clear();
  is_reloading_ = true;
  is_view_initialized_ = false;
  submit_load_request();
}

void Viewer::open_file(const std::filesystem::path& file) {
  if (apps::get_file_format(file) != "json") return open_input(replace_input(*request_.options, file));
  parameter_file_ = file;
  status_message_ = {.text = "Parameter sets are now those of " + file.filename().string()};
  list_parameter_sets();
}

void Viewer::submit_load_request() {
  ++request_.sequence_number;
  if (!wait_start_time_) wait_start_time_ = Clock::now();
  loader_.submit_request(request_);
}

void Viewer::apply_load_result(const LoadResult& result) {
  if (result.request.options != request_.options) return;
  is_reloading_ = false;
  wait_start_time_ =
      result.request.sequence_number == request_.sequence_number ? std::nullopt : std::optional(Clock::now());
  load_error_ = result.error;
  log_ = result.log;
  if (result.is_reload && !is_exporting() && status_message_.severity == Message::Severity::kError)
    status_message_ = {};
  if (!result.document) return;
  if (view.document)
    follow_script_camera(view.camera, view.document->get_script_camera(), result.document->get_script_camera());
  view.document = result.document;
  inspector_.clear_picks();
  if (is_view_initialized_) return;
  // An empty model has no bounds to fit the camera to, so the next load may still initialize the view.
  is_view_initialized_ = is_drawing() || view.document->get_bounds();
  view.camera = view.document->get_initial_camera();
  view.section = view.document->get_initial_section();
  if (!is_drawing()) return;
  zoom_to_fit();
  if (request_.options->page.zoom != 1) view.page_view.scale = request_.options->page.zoom;
}

void Viewer::submit_changes() {
  // Playback waits for each evaluation, so that none is superseded.
  if (!wait_start_time_) animation.advance_frame(Clock::now());
  if (request_.inputs.time != animation.get_time() || request_.inputs.values != customizer.get_user_values()) {
    request_.inputs = {customizer.get_user_values(), animation.get_time()};
    submit_load_request();
  }
  loader_.cancel_superseded_load();
  if (view.document && view != requested_view_) render_thread_.request_frame(requested_view_ = view);
  inspector_.update_bounds();
}

std::optional<double> Viewer::get_timeout_seconds() const {
  if (wait_start_time_) return kLoadPollSeconds;
  return animation.is_playing() ? std::optional(animation.get_remaining_seconds(Clock::now())) : std::nullopt;
}

bool Viewer::is_loading() const {
  return is_reloading_ || (wait_start_time_ && Clock::now() - *wait_start_time_ > kSlowEvaluationDuration);
}

void Viewer::request_stop() {
  ui_tasks_.detach_consumer();
  loader_.request_stop();
}

void Viewer::hide_selected_part() {
  if (inspector_.get_selected_statement() == nullptr) return;
  request_.filter.hidden.emplace_back(*inspector_.get_selected_statement());
  submit_load_request();
}

void Viewer::isolate_selected_part() {
  if (inspector_.get_selected_statement() == nullptr) return;
  request_.filter.isolated.emplace(*inspector_.get_selected_statement());
  submit_load_request();
}

void Viewer::show_all_parts() {
  if (!std::exchange(request_.filter, {}).empty()) submit_load_request();
}

}  // namespace kerf::viewer
