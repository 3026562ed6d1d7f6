#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <format>

#include "readouts.h"
#include "sections.h"
#include "tabs.h"
#include "theme.h"
#include "widgets.h"

namespace kerf::viewer {
namespace {

void draw_model_controls(Viewer& viewer) {
  Camera& camera = viewer.view.camera;
  draw_heading("Camera");
  ButtonGrid view_buttons(4);
  for (const NamedView& named_view : kNamedViews) {
    std::string name(named_view.name);
    name[0] = static_cast<char>(std::toupper(name[0]));
    view_buttons.add_radio_button(name, camera.rotation, named_view.rotation);
  }
  if (view_buttons.add_button("Fit", false, "V")) viewer.zoom_to_fit();
  ButtonGrid projection_buttons(2);
  projection_buttons.add_radio_button("Perspective", camera.projection, Projection::kPerspective, "P");
  projection_buttons.add_radio_button("Orthographic", camera.projection, Projection::kOrthographic, "P");

  FrameOptions& frame = viewer.view.frame;
  draw_heading("Look");
  ButtonGrid look_buttons(3);
  look_buttons.add_radio_button("Plain", frame.look, Look::kPlain);
  look_buttons.add_radio_button("Studio", frame.look, Look::kStudio);
  look_buttons.add_radio_button("Heat", frame.look, Look::kHeat);
  ButtonGrid overlay_buttons(5);
  overlay_buttons.add_toggle_button("Edges", frame.edges, "1");
  overlay_buttons.add_toggle_button("Wire", frame.wireframe);
  overlay_buttons.add_toggle_button("Axes", frame.guides.axes, "2");
  if (overlay_buttons.add_button("Scales", frame.guides.axes && frame.guides.scales)) {
    frame.guides.scales = !(frame.guides.axes && frame.guides.scales);
    frame.guides.axes = true;
  }
  overlay_buttons.add_toggle_button("Cross", frame.guides.crosshairs, "3");
}

void draw_page_controls(Viewer& viewer) {
  draw_heading("Page");
  ButtonGrid view_buttons(3);
  if (view_buttons.add_button("Fit", false, "V")) viewer.zoom_to_fit();
  if (view_buttons.add_button("100%", viewer.view.page_view.scale == 1, "1")) viewer.zoom_to_actual_size();
  view_buttons.add_toggle_button("Checkers", viewer.has_checkerboard);
  const double percent = 100 * viewer.view.page_view.scale;
  draw_wrapped_text(std::format("Zoom: {:.{}f}%", percent, std::max(compute_decimal_count(percent) - 2, 0)),
                    colors::kSecondaryText);
}

void draw_section_controls(Viewer& viewer) {
  std::optional<Section>& section = viewer.view.section;
  draw_heading("Section");
  ButtonGrid section_buttons(6);
  if (section_buttons.add_button("Off", !section)) section.reset();
  for (int axis = 0; axis < 3; ++axis) {
    const char* name = std::array{"X", "Y", "Z"}[axis];
    if (section_buttons.add_button(name, section && find_section_axis(*section) == axis, name))
      viewer.toggle_section(axis);
  }
  ImGui::BeginDisabled(!section);
  if (section_buttons.add_button("Flip") && section) flip_section(*section);
  section_buttons.add_toggle_button("Hatch", viewer.view.frame.guides.hatching);
  const Bounds bounds = viewer.view.document ? viewer.view.document->get_bounds().value_or(Bounds{}) : Bounds{};
  const auto [min_position, max_position] = compute_position_range(section.value_or(Section{}), bounds);
  double position = section ? get_section_position(*section) : (min_position + max_position) / 2;
  const std::string number_format =
      section ? std::format("%.{}f", std::max(compute_decimal_count(max_position - min_position) - 1, 0)) : "";
  ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x);
  if (ImGui::SliderScalar("##position", ImGuiDataType_Double, &position, &min_position, &max_position,
                          number_format.c_str()) &&
      section && std::isfinite(position)) {
    set_section_position(*section, position);
  }
  ImGui::EndDisabled();
}

}  // namespace

void draw_view_tab(Viewer& viewer) {
  if (viewer.is_drawing()) return draw_page_controls(viewer);
  draw_model_controls(viewer);
  draw_section_controls(viewer);
}

}  // namespace kerf::viewer
