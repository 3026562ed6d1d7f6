#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "navigation.h"

struct GLFWwindow;

namespace kerf::viewer {

/// A mouse or keyboard event. Buttons, keys and modifiers are GLFW constants.
struct InputEvent {
  enum class Kind { kPress, kRelease, kMove, kWheel, kKey, kDrop };

  Kind kind;
  Point2 pointer;  ///< The pointer position, in framebuffer pixels.
  int code = 0;    ///< A button or a key. A letter key is identified by its letter in the current keyboard layout.
  int modifiers = 0;
  double wheel_steps = 0;  ///< Positive away from the user.
  double time_seconds = 0;
  std::string dropped_file;
};

/// The process's only window, with its OpenGL and Dear ImGui contexts. The image is left of the panel.
class Window {
 public:
  /// Sizes the window for an image of `image_size` pixels. A side of 0 selects its default. Throws `Error`.
  explicit Window(Size image_size);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() { terminate_glfw(); }

  /// Returns the new input events, and blocks for one or until the timeout, unless a redraw is pending. Unlike Dear
  /// ImGui's per-frame state, the events preserve the exact position at which a drag began.
  std::vector<InputEvent> wait_for_events(std::optional<double> timeout_seconds);
  /// Makes `wait_for_events` return. Thread-safe.
  static void wake_event_loop();
  /// Ensures that at least `frame_count` redraws are pending. Input does this itself, except motion over the image.
  void request_redraw(int frame_count = 1);
  /// Presents the Dear ImGui frame that `draw_ui` builds, if a redraw is pending and the window is not minimized.
  void present_frame(const std::function<void()>& draw_ui);
  /// Destroys the window, and transfers the clipboard to a clipboard manager if one is running.
  static void terminate_glfw();

  void set_title(const std::string& title);
  void set_clipboard(const std::string& text);
  void request_close();
  bool should_close() const;

  /// Returns the size of the image area in pixels, which is at least 1 by 1.
  Size get_image_size() const;
  /// Returns the framebuffer pixels per window coordinate, which is Dear ImGui's unit.
  double get_pixel_ratio() const { return pixel_ratio_; }
  /// Returns the DPI scale, which is 1 on a standard-density display.
  double get_content_scale() const;

 private:
  void install_callbacks();
  void update_framebuffer_size();
  void record_event(InputEvent event);

  GLFWwindow* window_ = nullptr;
  std::string title_;
  std::vector<InputEvent> events_;
  Point2 pointer_;
  Size framebuffer_size_;
  double pixel_ratio_ = 1;
  int pending_redraw_count_ = 0;
  double theme_content_scale_ = 0;  ///< The content scale of the last `apply_theme`.
};

}  // namespace kerf::viewer
