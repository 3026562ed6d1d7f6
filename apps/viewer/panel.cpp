#include "panel.h"

#include <algorithm>
#include <utility>

#include "common/dimensions.h"
#include "tabs.h"
#include "theme.h"
#include "widgets.h"

namespace kerf::viewer {
namespace {

void draw_frame_statistics(const RenderedFrame& frame) {
  const std::optional<double> evaluation_ms = frame.view.document->evaluation_ms;
  const std::string text = (evaluation_ms ? apps::format_fixed_number(*evaluation_ms, 0) + " + " : "") +
                           apps::format_fixed_number(frame.duration_ms, 0) + " ms, " +
                           std::to_string(frame.size.width) + "×" + std::to_string(frame.size.height) +
                           (frame.device_name == "cpu" ? ", CPU" : ", GPU");
  // This text is clipped if it is too wide, since wrapping would move the widgets below during a drag.
  ImGui::SameLine();
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() +
                       std::max(ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(text.c_str()).x, 0.0F));
  ImGui::TextDisabled("%s", text.c_str());
  draw_tooltip(evaluation_ms ? "The times of the last evaluation and frame" : "The time of the last frame");
}

void draw_status(const Viewer& viewer) {
  ImGui::TextUnformatted(viewer.get_input().filename().c_str());
  if (viewer.is_loading()) {
    draw_wrapped_text("Loading…", colors::kWarning);
  } else if (!viewer.get_error().empty()) {
    draw_wrapped_text("Error", colors::kError);
  } else {
    draw_wrapped_text("Up to date", colors::kSuccess);
  }
  if (const auto& frame = viewer.get_latest_frame()) draw_frame_statistics(*frame);
}

void draw_part_filter(Viewer& viewer) {
  const PartFilter& filter = viewer.get_part_filter();
  if (filter.empty()) return;
  const std::string description = filter.isolated ? filter.isolated->get_module_name() + " is isolated"
                                                  : std::to_string(filter.hidden.size()) + " hidden";
  if (ButtonGrid(1).add_button("Show all parts (" + description + ")", true, "U")) viewer.show_all_parts();
}

float compute_status_message_height(const Message& status) {
  if (status.text.empty()) return 0;
  return ImGui::CalcTextSize(status.text.c_str(), nullptr, false, ImGui::GetContentRegionAvail().x).y +
         ImGui::GetStyle().ItemSpacing.y;
}

}  // namespace

Panel::Tab Panel::draw_tab_bar(const Viewer& viewer) {
  const Inspector& inspector = viewer.get_inspector();
  if (std::exchange(hit_count_, inspector.get_hit_count()) != hit_count_) chosen_tab_ = Tab::kInspect;
  if (!std::exchange(is_showing_bounds_, inspector.is_showing_bounds) && is_showing_bounds_)
    chosen_tab_ = Tab::kInspect;
  Tab tab = chosen_tab_.value_or(viewer.customizer.get_parameters().empty() ? Tab::kView : Tab::kCustomize);
  if (tab == Tab::kCustomize && !viewer.is_script()) tab = Tab::kView;

  constexpr const char* kTabNames[] = {"Customize", "View", "Inspect", "Export"};
  const int first_index = viewer.is_script() ? 0 : 1;
  ButtonGrid columns(4 - first_index);
  ImGui::PushStyleColor(ImGuiCol_Button, colors::kPanel);
  for (int index = first_index; index < 4; ++index) {
    const bool is_current = static_cast<Tab>(index) == tab;
    ImGui::PushStyleColor(ImGuiCol_Text, is_current ? colors::kText : colors::kSecondaryText);
    if (columns.add_button(kTabNames[index])) chosen_tab_ = static_cast<Tab>(index);
    ImGui::PopStyleColor();
    const ImVec2 corner = ImGui::GetItemRectMax();
    ImGui::GetWindowDrawList()->AddRectFilled({ImGui::GetItemRectMin().x, corner.y - ImGui::GetFontSize() / 7}, corner,
                                              is_current ? colors::kLink : ImGui::GetColorU32(ImGuiCol_Separator));
  }
  ImGui::PopStyleColor();
  ImGui::Spacing();
  return tab;
}

void Panel::draw_tab(Viewer& viewer, Tab tab) {
  switch (tab) {
    case Tab::kCustomize:
      return draw_customize_tab(viewer, set_name_);
    case Tab::kView:
      return draw_view_tab(viewer);
    case Tab::kInspect:
      return draw_inspect_tab(viewer);
    case Tab::kExport:
      return draw_export_tab(viewer);
  }
}

void Panel::draw_panel(Viewer& viewer, double pixel_ratio) {
  const auto panel_left = static_cast<float>(viewer.view.frame.width / pixel_ratio);
  const ImVec2 window_size = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({panel_left, 0});
  ImGui::SetNextWindowSize({window_size.x - panel_left, window_size.y});
  ImGui::Begin("panel", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
  draw_status(viewer);
  const Tab tab = draw_tab_bar(viewer);
  draw_part_filter(viewer);

  // The tab scrolls within the height that the status message and the message pane leave.
  const Message status = viewer.get_status_message();
  const float available_height = ImGui::GetContentRegionAvail().y;
  const float tab_height =
      available_height - compute_status_message_height(status) - message_pane_.compute_height(viewer, available_height);
  ImGui::PushID(static_cast<int>(tab));
  ImGui::BeginChild("tab", {0, std::max(tab_height, 1.0F)});
  draw_tab(viewer, tab);
  ImGui::EndChild();
  ImGui::PopID();
  if (!status.text.empty()) draw_message_text(status, colors::kSuccess);
  message_pane_.draw_pane(viewer);
  ImGui::End();
}

}  // namespace kerf::viewer
