#include "common/file_format.h"
#include "readouts.h"
#include "tabs.h"
#include "theme.h"
#include "widgets.h"

namespace kerf::viewer {

void draw_export_tab(Viewer& viewer) {
  draw_heading("Image");
  ButtonGrid image_buttons(viewer.is_drawing() ? 1 : 2);
  if (image_buttons.add_button("Save image", false, "S")) viewer.save_image();
  if (viewer.is_drawing()) return;
  if (image_buttons.add_button("Copy --camera", false, "C")) viewer.copy_camera();
  draw_wrapped_text(format_camera_options(viewer.view.camera, viewer.view.section), colors::kSecondaryText);
  if (!viewer.is_script()) return;

  const auto draw_format_buttons = [&](std::initializer_list<const char*> formats,
                                       void (Viewer::*export_file)(const std::string&)) {
    ButtonGrid buttons(static_cast<int>(formats.size()));
    for (const char* format : formats) {
      if (buttons.add_button(format)) (viewer.*export_file)('.' + apps::to_lower_case(format));
    }
  };
  ImGui::BeginDisabled(viewer.is_exporting());
  draw_heading(("Animation of " + std::to_string(viewer.animation.frame_count) + " frames").c_str());
  draw_format_buttons({"GIF", "APNG"}, &Viewer::save_animation);
  draw_heading("Model, through OpenSCAD");
  draw_format_buttons({"STL", "3MF", "SVG", "DXF"}, &Viewer::export_model);
  ImGui::EndDisabled();
  ImGui::Spacing();
  if (viewer.is_exporting() && ButtonGrid(1).add_button("Cancel")) viewer.cancel_exports();
}

}  // namespace kerf::viewer
