#include "canvas.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include <GLFW/glfw3.h>
#include <imgui.h>

#include "annotations.h"
#include "theme.h"

namespace kerf::viewer {
namespace {

/// A longer error message would cover the image.
constexpr std::size_t kMaxErrorLength = 600;

Rectangle to_rectangle(Size size) {
  return Rectangle::at(0, 0, size.width, size.height);
}

Transform make_uniform_scaling(double factor) {
  return Transform::scaling(factor, factor);
}

GLuint create_texture(GLint filter, GLint wrap) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  for (const GLenum parameter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTexParameteri(GL_TEXTURE_2D, parameter, filter);
  for (const GLenum parameter : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T}) glTexParameteri(GL_TEXTURE_2D, parameter, wrap);
  return texture;
}

/// Draws the rectangle `area` with a premultiplied texture. `window_to_texture` gives the texture coordinates.
void draw_texture(GLuint texture, const Rectangle& area, const Transform& window_to_texture, bool is_opaque) {
  if (area.empty()) return;
  ImDrawList& draw_list = *ImGui::GetBackgroundDrawList();
  const ImDrawCallback disable_blending = [](const ImDrawList*, const ImDrawCmd*) { glDisable(GL_BLEND); };
  const ImDrawCallback use_premultiplied_alpha = [](const ImDrawList*, const ImDrawCmd*) {
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  };
  const Point2 low{area.left, area.top};
  const Point2 high{area.right, area.bottom};
  draw_list.AddCallback(is_opaque ? disable_blending : use_premultiplied_alpha, nullptr);
  // NOLINTBEGIN(performance-no-int-to-ptr): Dear ImGui casts the texture name and the reset sentinel to pointers.
  draw_list.AddImage(ImTextureID(std::uintptr_t{texture}), to_imgui_vector(low), to_imgui_vector(high),
                     to_imgui_vector(window_to_texture(low)), to_imgui_vector(window_to_texture(high)));
#if IMGUI_VERSION_NUM >= 19280
  draw_list.AddCallback(ImGui::GetPlatformIO().DrawCallback_ResetRenderState, nullptr);
#else
  draw_list.AddCallback(ImDrawCallback_ResetRenderState, nullptr);
#endif
  // NOLINTEND(performance-no-int-to-ptr)
}

void draw_centered_text(Point2 center, const char* text) {
  const ImVec2 size = ImGui::CalcTextSize(text);
  ImGui::GetBackgroundDrawList()->AddText(to_imgui_vector(center - Point2{size.x / 2, size.y / 2}), colors::kText,
                                          text);
}

void draw_error_banner(const std::string& error, float width) {
  ImDrawList& draw_list = *ImGui::GetBackgroundDrawList();
  const ImVec2 margin = ImGui::GetStyle().WindowPadding;
  const std::string text = error.substr(0, kMaxErrorLength);
  const float wrap_width = width - 2 * margin.x;
  const float height = ImGui::CalcTextSize(text.c_str(), nullptr, false, wrap_width).y + 2 * margin.y;
  draw_list.AddRectFilled({0, 0}, {width, height}, colors::kErrorBanner);
  draw_list.AddText(nullptr, 0, margin, IM_COL32_WHITE, text.c_str(), nullptr, wrap_width);
}

}  // namespace

Canvas::Canvas()
    : frame_texture_(create_texture(GL_LINEAR, GL_CLAMP_TO_EDGE)),
      checker_texture_(create_texture(GL_NEAREST, GL_REPEAT)) {
  constexpr Pixel kLight{255, 255, 255, 255};
  constexpr Pixel kDark{216, 216, 216, 255};
  constexpr std::array kCheckerTexels{kLight, kDark, kDark, kLight};
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, kCheckerTexels.data());
}

void Canvas::draw_canvas(const Viewer& viewer, double pixel_ratio) {
  const Rectangle area = to_rectangle(viewer.view.get_size()).mapped(make_uniform_scaling(1 / pixel_ratio));
  if (!viewer.get_latest_frame()) uploaded_frame_ = nullptr;
  if (viewer.get_latest_frame() != uploaded_frame_) upload_frame(viewer.get_latest_frame());
  if (uploaded_frame_) {
    draw_annotations(viewer.get_inspector(), draw_frame(viewer, pixel_ratio), pixel_ratio, area);
  } else if (viewer.get_error().empty()) {
    draw_centered_text({area.right / 2, area.bottom / 2}, "Loading…");
  }
  if (!viewer.get_error().empty()) draw_error_banner(viewer.get_error(), static_cast<float>(area.right));
}

void Canvas::upload_frame(const std::shared_ptr<const RenderedFrame>& frame) {
  const auto [width, height] = frame->size;
  glBindTexture(GL_TEXTURE_2D, frame_texture_);
  if (!uploaded_frame_ || uploaded_frame_->size != frame->size)
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, frame->pixels.data());
  is_opaque_ = std::ranges::all_of(frame->pixels, [](Pixel pixel) { return pixel.alpha == 255; });
  uploaded_frame_ = frame;
}

ViewState Canvas::draw_frame(const Viewer& viewer, double pixel_ratio) const {
  const ViewState& rendered_view = uploaded_frame_->view;
  const Size size = viewer.view.get_size();
  ViewState displayed_view = rendered_view;
  displayed_view.frame = viewer.view.frame;
  displayed_view.page_view = viewer.view.page_view;

  // Until the next frame arrives, the last frame is translated and scaled to match the current view.
  Rectangle visible_pixels = to_rectangle(size);
  Transform reprojection;
  if (const std::optional<Rectangle>& page = rendered_view.document->get_page()) {
    visible_pixels = visible_pixels.intersection(page->mapped(displayed_view.get_page_to_pixels()));
    reprojection = displayed_view.get_page_to_pixels() * rendered_view.get_page_to_pixels().inverse();
  } else {
    const double scale = static_cast<double>(size.height) / rendered_view.frame.height;
    reprojection =
        Transform::translation((size.width - scale * rendered_view.frame.width) / 2, 0) * make_uniform_scaling(scale);
  }
  if (visible_pixels.empty()) return displayed_view;
  const Transform pixels_to_window = make_uniform_scaling(1 / pixel_ratio);
  const Transform texture_to_window =
      pixels_to_window * reprojection * Transform::scaling(rendered_view.frame.width, rendered_view.frame.height);
  const Rectangle area = visible_pixels.mapped(pixels_to_window);
  const Rectangle covered_area = area.intersection(Rectangle::at(0, 0, 1, 1).mapped(texture_to_window));
  if (!is_opaque_ || covered_area != area) {
    if (viewer.has_checkerboard) {
      draw_texture(checker_texture_, area, make_uniform_scaling(1 / (ImGui::GetFontSize() + 1.0)), true);
    } else {
      ImGui::GetBackgroundDrawList()->AddRectFilled(to_imgui_vector({area.left, area.top}),
                                                    to_imgui_vector({area.right, area.bottom}), IM_COL32_WHITE);
    }
  }
  draw_texture(frame_texture_, covered_area, texture_to_window.inverse(), is_opaque_);
  return displayed_view;
}

}  // namespace kerf::viewer
