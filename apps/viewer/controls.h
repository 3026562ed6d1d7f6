#pragma once

#include <optional>

#include "viewer.h"
#include "window.h"

namespace kerf::viewer {

/// Maps keys, and mouse input over the image, to `Viewer` actions. The bindings follow OpenSCAD's where it has them.
class Controls {
 public:
  Controls(Viewer& viewer, Window& window) : viewer_(viewer), window_(window) {}

  void handle_event(const InputEvent& event);

 private:
  void handle_drag(const InputEvent& press, Point2 delta_pixels);
  void handle_click(const InputEvent& press);
  void handle_key(int key, int modifiers);
  void handle_model_key(int key);
  bool is_within_click_distance(Point2 a, Point2 b) const;

  Viewer& viewer_;
  Window& window_;
  std::optional<InputEvent> active_press_;  ///< Set while its button is held.
  std::optional<Point2> drag_position_;     ///< Set once the pointer has left the click distance.
  std::optional<InputEvent> last_click_;
};

}  // namespace kerf::viewer
