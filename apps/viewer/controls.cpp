#include "controls.h"

#include <array>
#include <cmath>
#include <string_view>

#include <GLFW/glfw3.h>
#include <imgui.h>

namespace kerf::viewer {
namespace {

// These constants use logical pixels, which are framebuffer pixels divided by the content scale.
constexpr double kDegreesPerPixel = 0.7;
constexpr double kWheelStepsPerPixel = 0.05;
constexpr double kMaxClickDistancePixels = 3;
constexpr double kSnapRadiusPixels = 9;
constexpr double kMaxDoubleClickSeconds = 0.4;

double compute_zoom_factor(double wheel_steps, bool is_drawing) {
  return std::pow(is_drawing ? 1.25 : 1 / 0.9, wheel_steps);
}

}  // namespace

void Controls::handle_event(const InputEvent& event) {
  // An open list may extend over the image, and a click outside it only closes it.
  const bool is_over_image =
      event.pointer.x < viewer_.view.frame.width && !ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
  switch (event.kind) {
    case InputEvent::Kind::kPress:
      if (is_over_image && !active_press_) active_press_ = event;
      break;
    case InputEvent::Kind::kMove:
      if (!active_press_ || (!drag_position_ && is_within_click_distance(event.pointer, active_press_->pointer))) break;
      handle_drag(*active_press_, event.pointer - drag_position_.value_or(active_press_->pointer));
      drag_position_ = event.pointer;
      break;
    case InputEvent::Kind::kRelease:
      if (!active_press_ || event.code != active_press_->code) break;
      if (!drag_position_ && event.code == GLFW_MOUSE_BUTTON_LEFT) handle_click(*active_press_);
      active_press_.reset();
      drag_position_.reset();
      break;
    case InputEvent::Kind::kWheel:
      if (is_over_image) viewer_.zoom_view(event.pointer, compute_zoom_factor(event.wheel_steps, viewer_.is_drawing()));
      break;
    case InputEvent::Kind::kKey:
      if (!ImGui::GetIO().WantTextInput) handle_key(event.code, event.modifiers);
      break;
    case InputEvent::Kind::kDrop:
      viewer_.open_file(event.dropped_file);
      break;
  }
}

bool Controls::is_within_click_distance(Point2 a, Point2 b) const {
  return std::hypot(a.x - b.x, a.y - b.y) <= kMaxClickDistancePixels * window_.get_content_scale();
}

void Controls::handle_drag(const InputEvent& press, Point2 delta_pixels) {
  ViewState& view = viewer_.view;
  const bool is_shift_held = (press.modifiers & GLFW_MOD_SHIFT) != 0;
  const Point2 logical_delta = delta_pixels * (1 / window_.get_content_scale());
  if (is_shift_held && press.code != GLFW_MOUSE_BUTTON_LEFT) {
    viewer_.zoom_view(view.get_size().get_center(),
                      compute_zoom_factor(-logical_delta.y * kWheelStepsPerPixel, viewer_.is_drawing()));
  } else if (viewer_.is_drawing() || press.code == GLFW_MOUSE_BUTTON_RIGHT) {
    viewer_.pan_view(delta_pixels);
  } else if (press.code == GLFW_MOUSE_BUTTON_LEFT) {
    const Point2 delta_degrees = logical_delta * -kDegreesPerPixel;
    orbit_camera(view.camera, is_shift_held ? Point{delta_degrees.y, delta_degrees.x, 0}
                                            : Point{delta_degrees.y, 0, delta_degrees.x});
  } else if (press.code == GLFW_MOUSE_BUTTON_MIDDLE) {
    dolly_camera(view.camera, view.get_size(), delta_pixels.y);
  }
}

void Controls::handle_click(const InputEvent& press) {
  if (last_click_ && press.time_seconds - last_click_->time_seconds < kMaxDoubleClickSeconds &&
      is_within_click_distance(press.pointer, last_click_->pointer)) {
    viewer_.get_inspector().center_view(press.pointer);
    last_click_.reset();
  } else {
    viewer_.get_inspector().add_pick(press.pointer, kSnapRadiusPixels * window_.get_content_scale(),
                                     viewer_.get_input());
    last_click_ = press;
  }
}

void Controls::handle_key(int key, int modifiers) {
  if ((modifiers & (GLFW_MOD_ALT | GLFW_MOD_SUPER)) != 0) return;
  const auto zoom_about_center = [&](double wheel_steps) {
    viewer_.zoom_view(viewer_.view.get_size().get_center(), compute_zoom_factor(wheel_steps, viewer_.is_drawing()));
  };
  switch (key) {
    case GLFW_KEY_V:
      return viewer_.zoom_to_fit();
    case GLFW_KEY_RIGHT_BRACKET:
    case GLFW_KEY_EQUAL:
    case GLFW_KEY_KP_ADD:
      return zoom_about_center(1);
    case GLFW_KEY_LEFT_BRACKET:
    case GLFW_KEY_MINUS:
    case GLFW_KEY_KP_SUBTRACT:
      return zoom_about_center(-1);
    case GLFW_KEY_C:
      return viewer_.copy_camera();
    case GLFW_KEY_M:
      return viewer_.copy_measurements();
    case GLFW_KEY_ESCAPE:
      return viewer_.get_inspector().clear_picks();
    case GLFW_KEY_S:
      return viewer_.save_image();
    case GLFW_KEY_F5:
      return viewer_.request_reload();
    case GLFW_KEY_Q:
    case GLFW_KEY_W:
      if ((modifiers & GLFW_MOD_CONTROL) != 0) window_.request_close();
      return;
    default:
      if (!viewer_.is_drawing()) return handle_model_key(key);
      if (key == GLFW_KEY_1) viewer_.zoom_to_actual_size();
  }
}

void Controls::handle_model_key(int key) {
  constexpr std::array<std::string_view, 6> kViewsOfKeys4To9{"top", "bottom", "left", "right", "front", "back"};
  Camera& camera = viewer_.view.camera;
  FrameOptions& frame = viewer_.view.frame;
  Inspector& inspector = viewer_.get_inspector();
  if (key == GLFW_KEY_0) camera.rotation = view_rotation("diagonal");
  if (key == GLFW_KEY_1) frame.edges = !frame.edges;
  if (key == GLFW_KEY_2) frame.guides.axes = !frame.guides.axes;
  if (key == GLFW_KEY_3) frame.guides.crosshairs = !frame.guides.crosshairs;
  if (key >= GLFW_KEY_4 && key <= GLFW_KEY_9) camera.rotation = view_rotation(kViewsOfKeys4To9[key - GLFW_KEY_4]);
  if (key >= GLFW_KEY_X && key <= GLFW_KEY_Z) viewer_.toggle_section(key - GLFW_KEY_X);
  if (key == GLFW_KEY_SPACE && viewer_.is_script()) viewer_.animation.set_playing(!viewer_.animation.is_playing());
  if (key == GLFW_KEY_B) inspector.is_showing_bounds = !inspector.is_showing_bounds;
  if (key == GLFW_KEY_D) viewer_.copy_definitions();
  if (key == GLFW_KEY_E && inspector.get_selected_statement() != nullptr)
    viewer_.open_location(inspector.get_selected_statement()->place);
  if (key == GLFW_KEY_H) viewer_.hide_selected_part();
  if (key == GLFW_KEY_I) viewer_.isolate_selected_part();
  if (key == GLFW_KEY_U) viewer_.show_all_parts();
  if (key == GLFW_KEY_P) {
    const bool was_perspective = camera.projection == Projection::kPerspective;
    camera.projection = was_perspective ? Projection::kOrthographic : Projection::kPerspective;
  }
}

}  // namespace kerf::viewer
