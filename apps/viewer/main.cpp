#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <expected>
#include <optional>
#include <string>
#include <vector>

#include "canvas.h"
#include "common/command_line.h"
#include "common/diagnostics.h"
#include "common/watchdog.h"
#include "controls.h"
#include "kerf/limits.h"
#include "kerf/memory.h"
#include "kerf/threads.h"
#include "panel.h"

namespace kerf::viewer {
namespace {

/// Returns the image size of the command line, with 0 for an unspecified side.
Size get_requested_image_size(const apps::Options& options, const apps::Arguments& arguments) {
  const bool has_size =
      std::ranges::any_of(arguments, [](const auto& argument) { return argument.starts_with("--imgsize"); });
  return has_size ? Size{options.frame.width, options.frame.height} : Size{options.page.width, options.page.height};
}

std::string format_title(const Viewer& viewer) {
  return viewer.get_input().filename().string() +
         (viewer.is_loading()          ? " (loading)"
          : viewer.get_error().empty() ? ""
                                       : " (error)") +
         " - kerf";
}

[[noreturn]] void run_event_loop(const apps::Options& options, Size image_size) {
  Window window(image_size);
  Viewer viewer(options, window.get_image_size(),
                {Window::wake_event_loop, [&](const std::string& text) { window.set_clipboard(text); }});
  Controls controls(viewer, window);
  Canvas canvas;
  Panel panel;
  while (!window.should_close() || viewer.is_saving() || viewer.is_exporting()) {
    if (window.should_close()) viewer.cancel_exports();
    const std::vector<InputEvent> events = window.wait_for_events(viewer.get_timeout_seconds());
    viewer.resize_image(window.get_image_size());
    if (viewer.process_results()) window.request_redraw();
    const PageView previous_page_view = viewer.view.page_view;
    for (const InputEvent& event : events) controls.handle_event(event);
    // A drawing is reprojected immediately, whereas a model needs no redraw until its next frame arrives.
    if (viewer.view.page_view != previous_page_view) window.request_redraw();
    window.set_title(format_title(viewer));
    // Submits work before blocking on vsync, and again afterward in case the panel has changed the state.
    viewer.submit_changes();
    window.present_frame([&] {
      panel.draw_panel(viewer, window.get_pixel_ratio());
      canvas.draw_canvas(viewer, window.get_pixel_ratio());
    });
    viewer.submit_changes();
  }
  viewer.request_stop();
  abandon_work();
  Window::terminate_glfw();
  // Skips the destructors, which would wait for a slow frame or load.
  std::_Exit(0);
}

int run_viewer(const apps::Arguments& arguments) {
  const std::expected<apps::Options, int> parsed = apps::parse_command_line(arguments);
  if (!parsed) return parsed.error();
  const apps::Options& options = *parsed;
  if (!options.outputs.empty())
    return apps::report_usage_error("the viewer does not accept -o; use kerf to render to a file");
  apps::start_watchdog();
  const MemoryLimit memory_limit(options.max_memory_bytes);
  std::optional<ThreadLimit> thread_limit;
  if (options.thread_count > 0) thread_limit.emplace(options.thread_count);
  run_event_loop(options, get_requested_image_size(options, arguments));
}

}  // namespace
}  // namespace kerf::viewer

int main(int argc, char** argv) {
  try {
    return kerf::viewer::run_viewer({argv + 1, argv + argc});
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "kerf: error: %s\n", kerf::apps::format_exception(exception).c_str());
  }
  return kerf::apps::kExitFailure;
}
