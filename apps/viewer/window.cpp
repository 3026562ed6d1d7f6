#include "window.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <utility>

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl2.h>
#include <imgui.h>

#include "kerf/error.h"
#include "theme.h"

namespace kerf::viewer {
namespace {

constexpr Size kDefaultImageSize{1000, 760};
constexpr int kMinImageSidePixels = 64;
/// The redraws after an input event. Dear ImGui reflects a click, and the size of new text, only in later frames.
constexpr int kSettleFrameCount = 3;

[[noreturn]] void throw_glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  throw Error(std::format("cannot open a window ({}); use -o OUT.png to render to a file",
                          description != nullptr ? description : "GLFW reports no error"));
}

Window& get_owner(GLFWwindow* window) {
  return *static_cast<Window*>(glfwGetWindowUserPointer(window));
}

/// Maps a physical `key` to the GLFW code of the letter that it has in the current keyboard layout, if any.
int translate_key(int key, int scancode) {
  const char* name = glfwGetKeyName(key, scancode);
  return name != nullptr && name[0] >= 'a' && name[0] <= 'z' ? GLFW_KEY_A + name[0] - 'a' : key;
}

}  // namespace

Window::Window(Size image_size) {
  if (!glfwInit()) throw_glfw_error();
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "kerf");
  glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "kerf");
  window_ = glfwCreateWindow(kDefaultImageSize.width, kDefaultImageSize.height, "kerf", nullptr, nullptr);
  if (window_ == nullptr) throw_glfw_error();
  update_framebuffer_size();

  const auto to_window_units = [&](double pixels) { return static_cast<int>(std::lround(pixels / get_pixel_ratio())); };
  const auto resolve_side = [&](int requested_pixels, int default_pixels) {
    return requested_pixels > 0 ? std::max(requested_pixels, kMinImageSidePixels)
                                : default_pixels * get_content_scale();
  };
  const int panel_width = to_window_units(kPanelWidthPixels * get_content_scale());
  Size size{to_window_units(resolve_side(image_size.width, kDefaultImageSize.width)) + panel_width,
            to_window_units(resolve_side(image_size.height, kDefaultImageSize.height))};
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
    Size work_area;
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &work_area.width, &work_area.height);
    if (work_area.width > 0) size = {std::min(size.width, work_area.width), std::min(size.height, work_area.height)};
  }
  glfwSetWindowSize(window_, size.width, size.height);
  glfwSetWindowSizeLimits(window_, panel_width + kMinImageSidePixels, kMinImageSidePixels, GLFW_DONT_CARE,
                          GLFW_DONT_CARE);
  glfwMakeContextCurrent(window_);
  glfwSwapInterval(1);

  install_callbacks();
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui::GetIO().ConfigDragClickToInputText = true;
  ImGui_ImplGlfw_InitForOpenGL(window_, true);
  ImGui_ImplOpenGL2_Init();
  glfwShowWindow(window_);
  update_framebuffer_size();
  request_redraw(kSettleFrameCount);
}

void Window::install_callbacks() {
  using Kind = InputEvent::Kind;
  glfwSetWindowUserPointer(window_, this);
  static constexpr auto kRequestRedraw = [](GLFWwindow* window, auto...) {
    get_owner(window).request_redraw(kSettleFrameCount);
  };
  glfwSetWindowRefreshCallback(window_, kRequestRedraw);
  glfwSetFramebufferSizeCallback(window_, kRequestRedraw);
  glfwSetWindowContentScaleCallback(window_, kRequestRedraw);
  glfwSetWindowIconifyCallback(window_, kRequestRedraw);
  glfwSetWindowFocusCallback(window_, kRequestRedraw);
  glfwSetCursorEnterCallback(window_, kRequestRedraw);
  glfwSetCursorPosCallback(window_, [](GLFWwindow* window, double x, double y) {
    Window& owner = get_owner(window);
    owner.pointer_ = Point2{x, y} * owner.get_pixel_ratio();
    owner.record_event({Kind::kMove});
  });
  glfwSetMouseButtonCallback(window_, [](GLFWwindow* window, int button, int action, int modifiers) {
    get_owner(window).record_event({action == GLFW_PRESS ? Kind::kPress : Kind::kRelease, {}, button, modifiers});
  });
  glfwSetScrollCallback(window_, [](GLFWwindow* window, double, double wheel_steps) {
    get_owner(window).record_event({.kind = Kind::kWheel, .wheel_steps = wheel_steps});
  });
  glfwSetDropCallback(window_, [](GLFWwindow* window, int path_count, const char** paths) {
    if (path_count > 0) get_owner(window).record_event({.kind = Kind::kDrop, .dropped_file = paths[0]});
  });
  glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int scancode, int action, int modifiers) {
    kRequestRedraw(window);
    if (action == GLFW_PRESS) get_owner(window).record_event({Kind::kKey, {}, translate_key(key, scancode), modifiers});
  });
}

void Window::record_event(InputEvent event) {
  event.pointer = pointer_;
  event.time_seconds = glfwGetTime();
  events_.push_back(event);
  if (event.kind != InputEvent::Kind::kMove) request_redraw(kSettleFrameCount);
  if (pointer_.x >= get_image_size().width || ImGui::GetIO().WantCaptureMouse) request_redraw();
}

void Window::update_framebuffer_size() {
  int window_width = 0;
  glfwGetFramebufferSize(window_, &framebuffer_size_.width, &framebuffer_size_.height);
  glfwGetWindowSize(window_, &window_width, nullptr);
  // The ratio is rounded to eighths, because the window may be resized between the two calls.
  if (framebuffer_size_.width > 0 && window_width > 0)
    pixel_ratio_ = std::max(std::round(8.0 * framebuffer_size_.width / window_width) / 8, 1.0);
}

std::vector<InputEvent> Window::wait_for_events(std::optional<double> timeout_seconds) {
  if (pending_redraw_count_ > 0 || timeout_seconds.value_or(1) <= 0) {
    glfwPollEvents();
  } else {
    timeout_seconds ? glfwWaitEventsTimeout(*timeout_seconds) : glfwWaitEvents();
  }
  update_framebuffer_size();
  return std::exchange(events_, {});
}

void Window::wake_event_loop() {
  glfwPostEmptyEvent();
}

void Window::request_redraw(int frame_count) {
  pending_redraw_count_ = std::max(pending_redraw_count_, frame_count);
}

void Window::present_frame(const std::function<void()>& draw_ui) {
  if (pending_redraw_count_ == 0) return;
  --pending_redraw_count_;
  if (glfwGetWindowAttrib(window_, GLFW_ICONIFIED)) return;
  if (const double content_scale = get_content_scale();
      std::exchange(theme_content_scale_, content_scale) != content_scale) {
    apply_theme(content_scale, get_pixel_ratio());
  }
  ImGui_ImplOpenGL2_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGui::NewFrame();
  draw_ui();
  ImGui::Render();
  const ImVec4 backdrop = ImGui::ColorConvertU32ToFloat4(colors::kBackdrop);
  glClearColor(backdrop.x, backdrop.y, backdrop.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL2_RenderDrawData(ImGui::GetDrawData());
  glfwSwapBuffers(window_);
}

void Window::terminate_glfw() {
  glfwTerminate();
}

void Window::set_title(const std::string& title) {
  if (std::exchange(title_, title) == title) return;
  glfwSetWindowTitle(window_, title.c_str());
  // A new title comes with new messages in the panel.
  request_redraw(kSettleFrameCount);
}

void Window::set_clipboard(const std::string& text) {
  glfwSetClipboardString(window_, text.c_str());
}

void Window::request_close() {
  glfwSetWindowShouldClose(window_, GLFW_TRUE);
}

bool Window::should_close() const {
  return glfwWindowShouldClose(window_);
}

Size Window::get_image_size() const {
  const int panel_width = static_cast<int>(std::lround(kPanelWidthPixels * get_content_scale()));
  return {std::max(framebuffer_size_.width - panel_width, 1), std::max(framebuffer_size_.height, 1)};
}

double Window::get_content_scale() const {
  float scale = 1;
  glfwGetWindowContentScale(window_, &scale, nullptr);
  return std::max(scale, 1.0F);
}

}  // namespace kerf::viewer
