#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "animation.h"
#include "inspector.h"
#include "loader.h"

namespace kerf::viewer {

/// The services that `Viewer` requires from the window system.
struct WindowCallbacks {
  std::function<void()> wake_event_loop;  ///< Requests a call of `Viewer::process_results`. Called from any thread.
  std::function<void(const std::string&)> set_clipboard;
};

/// The application state, and the user's actions on it. Use it only on the UI thread. No member function blocks.
class Viewer {
 public:
  Viewer(const apps::Options& options, Size image_size, WindowCallbacks callbacks);

  // The event loop: viewer.cpp.

  /// Applies the results of the other threads. Returns whether there were any.
  bool process_results() { return ui_tasks_.run_pending_tasks(); }
  /// Requests the evaluation and the frame that changes to the public members require.
  void submit_changes();
  /// Returns the time after which `submit_changes` is due even without an event.
  std::optional<double> get_timeout_seconds() const;
  /// Cancels the current load, and stops waking the event loop. Does not join the threads.
  void request_stop();

  // The input: viewer.cpp.

  /// Replaces the input, or the parameter file if `file` ends in `.json`.
  void open_file(const std::filesystem::path& file);
  void request_reload() { loader_.request_reload(); }
  /// These two apply to the selected statement, if there is one.
  void hide_selected_part();
  void isolate_selected_part();
  void show_all_parts();

  // Navigation: viewer_navigation.cpp.

  void resize_image(Size size);
  void pan_view(Point2 delta_pixels);
  /// Magnifies the view by `factor`, with `pixel` as the fixed point.
  void zoom_view(Point2 pixel, double factor);
  void zoom_to_fit();
  /// Shows a drawing at 100%.
  void zoom_to_actual_size();
  /// Sets a section perpendicular to `axis`, or removes the section if it already is.
  void toggle_section(int axis);

  // Commands that report to `get_status_message`: viewer_commands.cpp.

  void copy_camera();
  void copy_measurements();
  void copy_definitions();
  void open_location(const Place& location);
  void save_image();
  void save_animation(const std::string& extension);
  void export_model(const std::string& extension);
  /// Cancels `save_animation` and `export_model`.
  void cancel_exports() { export_worker_.cancel_tasks(); }
  /// Updates `get_parameter_set_names`.
  void list_parameter_sets();
  void load_parameter_set(const std::string& name);
  void save_parameter_set(const std::string& name);

  const std::filesystem::path& get_input() const { return request_.options->inputs[0]; }
  bool is_drawing() const { return kerf::is_drawing(get_input()); }
  bool is_script() const { return is_script_file(get_input()); }
  /// Returns whether a reload is running, or an evaluation that has proved slow.
  bool is_loading() const;
  bool is_saving() const { return pending_command_count_ > 0; }
  bool is_exporting() const { return pending_export_count_ > 0; }
  /// Returns the error of the last load, or else of the last frame, or "".
  const std::string& get_error() const { return load_error_.empty() ? render_error_ : load_error_; }
  /// Never null.
  const std::shared_ptr<const MessageLog>& get_log() const { return log_; }
  /// Returns the result of the last command.
  const Message& get_status_message() const { return status_message_; }
  /// Returns null before the first frame. The frame may be that of an earlier `view`.
  const std::shared_ptr<const RenderedFrame>& get_latest_frame() const { return latest_frame_; }
  const PartFilter& get_part_filter() const { return request_.filter; }
  const std::filesystem::path& get_parameter_file() const { return parameter_file_; }
  const std::vector<std::string>& get_parameter_set_names() const { return parameter_set_names_; }
  Inspector& get_inspector() { return inspector_; }
  const Inspector& get_inspector() const { return inspector_; }

  /// The view to show. `view.document` is null until a load has succeeded.
  ViewState view;
  Customizer customizer;
  Animation animation;
  /// Whether transparent pixels show a checkerboard instead of white.
  bool has_checkerboard = false;

 private:
  using Clock = Animation::Clock;

  LoaderCallbacks make_loader_callbacks();
  void open_input(const apps::Options& options);
  void submit_load_request();
  void apply_load_result(const LoadResult& result);

  /// Wraps `command` for another thread. Its error becomes the status message.
  std::function<void()> bind_command(BackgroundTask command);
  /// Runs `write_file` on `export_worker_`, and reports the path that it returns.
  void start_export(const std::string& description, std::function<std::filesystem::path()> write_file);
  void copy_to_clipboard(const std::string& text, const std::string& description);
  std::vector<std::string> make_definitions() const;

  WindowCallbacks callbacks_;
  LoadRequest request_;  ///< The last request that was submitted.
  std::shared_ptr<const ParsedScript> parsed_script_;
  std::filesystem::path parameter_file_;
  std::vector<std::string> parameter_set_names_;
  ViewState requested_view_;
  std::shared_ptr<const RenderedFrame> latest_frame_;
  std::shared_ptr<const MessageLog> log_;
  Message status_message_;
  std::string load_error_;
  std::string render_error_;
  /// While `request_` is pending: the time since which the loader has delivered no result.
  std::optional<Clock::time_point> wait_start_time_;
  bool is_reloading_ = true;
  bool is_view_initialized_ = false;
  int pending_command_count_ = 0;
  int pending_export_count_ = 0;

  TaskQueue ui_tasks_;
  RenderThread render_thread_;
  Inspector inspector_{view, status_message_, ui_tasks_, render_thread_};
  Worker export_worker_;
  Loader loader_;
};

}  // namespace kerf::viewer
