#include "parameter_widgets.h"

#include <algorithm>
#include <cmath>

#include "kerf/parameter_sets.h"
#include "theme.h"
#include "widgets.h"

namespace kerf::viewer {
namespace {

/// In font sizes.
constexpr float kNumberBoxWidth = 4.5;
constexpr float kWideWidgetWidth = 10;
constexpr float kDragDistancePerStep = 0.4F;

/// Dear ImGui asserts that the range of a slider is far from overflow.
constexpr double kMaxSliderRange = 1e100;

double clamp_number(double number, const Parameter& parameter) {
  return std::clamp(number, parameter.minimum.value_or(-HUGE_VAL), parameter.maximum.value_or(HUGE_VAL));
}

/// A box that steps its number when dragged sideways, and takes any typed number when clicked.
void draw_number_box(const Parameter& parameter, double& number) {
  // Only one widget is active at a time.
  static double drag_start_number = 0;
  // Dear ImGui's own dragging would leave the grid, so its speed is negligible.
  double typed_number = number;
  const bool is_edited = ImGui::DragScalar("##number", ImGuiDataType_Double, &typed_number, 1e-30F, nullptr, nullptr,
                                           "%.10g", ImGuiSliderFlags_NoRoundToFormat);
  const bool is_typing = ImGui::GetIO().WantTextInput;
  if (ImGui::IsItemHovered() && !is_typing) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  if (ImGui::IsItemActivated()) drag_start_number = number;
  if (is_typing) {
    if (is_edited && std::isfinite(typed_number)) number = clamp_number(typed_number, parameter);
  } else if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left)) {
    const double step_count = ImGui::GetMouseDragDelta().x / (kDragDistancePerStep * ImGui::GetFontSize());
    number = clamp_number(NumberGrid(parameter).add_steps(drag_start_number, step_count), parameter);
  }
}

void draw_slider(const Parameter& parameter, double& number) {
  double position = number;
  ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, 0});
  if (ImGui::SliderScalar("##slider", ImGuiDataType_Double, &position, &*parameter.minimum, &*parameter.maximum, "",
                          ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat)) {
    const NumberGrid grid(parameter);
    number = clamp_number(grid.add_steps(*parameter.minimum, (position - *parameter.minimum) / grid.step), parameter);
  }
  ImGui::PopStyleVar();
}

/// Positions the next widget beside the name, or else on a line of its own, and sets its width.
void place_widget(float width_in_font_sizes) {
  const float width = std::round(width_in_font_sizes * ImGui::GetFontSize());
  const float line_start = ImGui::GetCursorPosX();
  if (align_right(width)) return ImGui::SetNextItemWidth(width);
  ImGui::SetCursorPosX(line_start);
  ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x);
}

void draw_choices(const Parameter& parameter, ParameterValue& value) {
  const auto current = std::ranges::find(parameter.choices, value, &ParameterChoice::value);
  const std::string label = current != parameter.choices.end() ? current->label : format_parameter_value(value);
  const auto get_label_width = [](const ParameterChoice& choice) {
    return ImGui::CalcTextSize(choice.label.c_str()).x;
  };
  const float label_width = get_label_width(std::ranges::max(parameter.choices, {}, get_label_width));
  place_widget(std::max(kWideWidgetWidth, label_width / ImGui::GetFontSize() + 2.5F));
  if (!ImGui::BeginCombo("##choices", label.c_str(), ImGuiComboFlags_HeightLarge)) return;
  for (int index = 0; index < std::ssize(parameter.choices); ++index) {
    const ParameterChoice& choice = parameter.choices[index];
    if (draw_list_entry(index, choice.label, choice.value == value)) value = choice.value;
  }
  ImGui::EndCombo();
}

std::ptrdiff_t count_code_points(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

void draw_value_widgets(const Parameter& parameter, ParameterValue& value) {
  if (!parameter.choices.empty()) {
    draw_choices(parameter, value);
  } else if (auto* flag = std::get_if<bool>(&value)) {
    align_right(ImGui::GetFrameHeight());
    ImGui::Checkbox("##flag", flag);
  } else if (auto* number = std::get_if<double>(&value)) {
    place_widget(kNumberBoxWidth);
    draw_number_box(parameter, *number);
    if (parameter.maximum.value_or(HUGE_VAL) - parameter.minimum.value_or(-HUGE_VAL) < kMaxSliderRange)
      draw_slider(parameter, *number);
  } else if (auto* text = std::get_if<std::string>(&value)) {
    place_widget(kWideWidgetWidth);
    std::string edited_text = *text;
    if (draw_text_input("##text", edited_text) &&
        (!parameter.max_length || count_code_points(edited_text) <= *parameter.max_length))
      *text = edited_text;
  } else {
    auto& elements = std::get<std::vector<double>>(value);
    ButtonGrid columns(static_cast<int>(std::ssize(elements)));
    for (int index = 0; index < std::ssize(elements); ++index) {
      ImGui::PushID(index);
      columns.reserve_columns(1);
      draw_number_box(parameter, elements[index]);
      ImGui::PopID();
    }
  }
}

}  // namespace

void draw_parameter(Customizer& customizer, const Parameter& parameter) {
  const ParameterValue previous_value = customizer.get_value(parameter);
  ParameterValue value = previous_value;
  ImGui::PushID(parameter.name.c_str());
  ImGui::AlignTextToFramePadding();
  const bool is_changed = value != parameter.default_value;
  draw_wrapped_text(parameter.name, is_changed ? colors::kLink : colors::kText);
  if (is_changed) {
    if (ImGui::IsItemClicked()) value = parameter.default_value;
    draw_tooltip("Click to reset to " + format_parameter_value(parameter.default_value));
  }
  draw_value_widgets(parameter, value);
  if (!parameter.description.empty()) {
    // The uneven spacing shows that the description belongs to the widget above it.
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() - std::floor(0.8F * ImGui::GetStyle().ItemSpacing.y));
    draw_wrapped_text(parameter.description, colors::kSecondaryText);
    ImGui::Spacing();
  }
  ImGui::Spacing();
  ImGui::PopID();
  if (value != previous_value) customizer.set_value(parameter, value);
}

}  // namespace kerf::viewer
