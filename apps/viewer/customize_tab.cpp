#include <algorithm>
#include <cmath>

#include "common/dimensions.h"
#include "parameter_widgets.h"
#include "tabs.h"
#include "theme.h"
#include "widgets.h"

namespace kerf::viewer {
namespace {

constexpr int kMaxFrameCount = 100'000;
constexpr double kMinFramesPerSecond = 0.1;
constexpr double kMaxFramesPerSecond = 1000;

void draw_set_list(Viewer& viewer, std::string& set_name) {
  if (!ImGui::BeginCombo("##sets", "Load set", ImGuiComboFlags_HeightLarge)) return;
  if (ImGui::IsWindowAppearing()) viewer.list_parameter_sets();
  const std::vector<std::string>& names = viewer.get_parameter_set_names();
  if (names.empty()) ImGui::TextDisabled("No sets in %s", viewer.get_parameter_file().filename().c_str());
  for (int index = 0; index < std::ssize(names); ++index) {
    // Widens the popup to the name.
    const float width = std::max(ImGui::CalcTextSize(names[index].c_str()).x, ImGui::GetContentRegionAvail().x);
    if (draw_list_entry(index, names[index], names[index] == set_name, width))
      viewer.load_parameter_set(set_name = names[index]);
  }
  ImGui::EndCombo();
}

void draw_set_controls(Viewer& viewer, std::string& set_name) {
  ButtonGrid buttons(4);
  buttons.reserve_columns(2);
  draw_set_list(viewer, set_name);
  if (buttons.add_button("Reset")) viewer.customizer.replace_values({});
  if (buttons.add_button("Copy -D", false, "D")) viewer.copy_definitions();
  buttons.reserve_columns(3);
  draw_text_input("##set_name", set_name, "Name of a set");
  ImGui::BeginDisabled(set_name.empty());
  if (buttons.add_button("Save set")) viewer.save_parameter_set(set_name);
  ImGui::EndDisabled();
}

void draw_animation_controls(Animation& animation) {
  ButtonGrid playback(4);
  if (playback.add_button(animation.is_playing() ? "Pause###play" : "Play###play", animation.is_playing(), "Space"))
    animation.set_playing(!animation.is_playing());
  playback.reserve_columns(3);
  const std::string label = "$t = " + apps::format_fixed_number(animation.get_time(), 3);
  if (ImGui::SliderInt("##time", &animation.frame_index, 0, animation.frame_count - 1, label.c_str(),
                       ImGuiSliderFlags_NoInput))
    animation.set_playing(false);

  ButtonGrid settings(2);
  const double time = animation.get_time();
  settings.reserve_columns(1);
  if (ImGui::DragInt("##frames", &animation.frame_count, 0.5, 1, kMaxFrameCount, "%d frames",
                     ImGuiSliderFlags_AlwaysClamp))
    animation.frame_index = static_cast<int>(time * animation.frame_count);
  settings.reserve_columns(1);
  ImGui::DragScalar("##rate", ImGuiDataType_Double, &animation.frames_per_second, 0.2F, &kMinFramesPerSecond,
                    &kMaxFramesPerSecond, "%.1f per second", ImGuiSliderFlags_AlwaysClamp);
}

void draw_parameter_groups(Customizer& customizer) {
  const std::vector<Parameter>& parameters = customizer.get_parameters();
  std::vector<std::string_view> groups;
  for (const Parameter& parameter : parameters) {
    if (std::ranges::count(groups, parameter.group) == 0) groups.emplace_back(parameter.group);
  }
  for (const std::string_view group : groups) {
    if (!ImGui::CollapsingHeader((std::string(group) + "##group").c_str(), ImGuiTreeNodeFlags_DefaultOpen)) continue;
    for (const Parameter& parameter : parameters) {
      if (parameter.group == group) draw_parameter(customizer, parameter);
    }
  }
}

}  // namespace

void draw_customize_tab(Viewer& viewer, std::string& set_name) {
  const bool has_parameters = !viewer.customizer.get_parameters().empty();
  if (has_parameters) draw_set_controls(viewer, set_name);
  ImGui::BeginChild("parameters");
  if (!has_parameters) draw_heading("Animation");
  if (!has_parameters || ImGui::CollapsingHeader("Animation")) draw_animation_controls(viewer.animation);
  draw_parameter_groups(viewer.customizer);
  if (!has_parameters && viewer.view.document) {
    draw_heading("Parameters");
    draw_wrapped_text("The script has none. Assign a literal at its top to get a slider:", colors::kSecondaryText);
    draw_wrapped_text("width = 20; // [10:100]", colors::kText);
  }
  ImGui::EndChild();
}

}  // namespace kerf::viewer
