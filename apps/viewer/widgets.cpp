#include "widgets.h"

#include <algorithm>
#include <cmath>

#include "readouts.h"
#include "theme.h"

namespace kerf::viewer {
namespace {

// Dear ImGui measures wrapped text in every frame. The terminal receives all of it.
constexpr std::size_t kMaxMessageLength = 500;
/// The number of bytes that a text can grow by while it has the focus.
constexpr std::size_t kTextInputSpareBytes = 4096;

}  // namespace

ButtonGrid::ButtonGrid(int column_count)
    : column_count_(column_count),
      column_pitch_((ImGui::GetContentRegionAvail().x + ImGui::GetStyle().ItemSpacing.x) / column_count) {}

float ButtonGrid::reserve_columns(int column_count) {
  const int column = used_column_count_ % column_count_;
  used_column_count_ += column_count;
  if (column > 0) ImGui::SameLine();
  const float width = std::round(column_pitch_ * (column + column_count)) - std::round(column_pitch_ * column) -
                      ImGui::GetStyle().ItemSpacing.x;
  ImGui::SetNextItemWidth(width);
  return width;
}

bool ButtonGrid::add_button(const std::string& label, bool is_active, const char* shortcut) {
  for (const ImGuiCol color_index : {ImGuiCol_Button, ImGuiCol_ButtonHovered}) {
    ImGui::PushStyleColor(color_index, is_active
                                           ? colors::kAccent
                                           : ImGui::ColorConvertFloat4ToU32(ImGui::GetStyleColorVec4(color_index)));
  }
  const bool is_clicked = ImGui::Button(label.c_str(), {reserve_columns(1), 0});
  ImGui::PopStyleColor(2);
  if (shortcut != nullptr) draw_tooltip(std::string("Key: ") + shortcut);
  return is_clicked;
}

void draw_tooltip(const std::string& text) {
  if (!ImGui::IsItemHovered() || ImGui::IsItemActive()) return;
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImGui::GetStyle().ItemInnerSpacing);
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(20 * ImGui::GetFontSize());
  ImGui::TextUnformatted(text.c_str());
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
  ImGui::PopStyleVar();
}

void draw_wrapped_text(const std::string& text, ImU32 color) {
  ImGui::PushStyleColor(ImGuiCol_Text, color);
  ImGui::TextWrapped("%s", text.c_str());
  ImGui::PopStyleColor();
}

void draw_message_text(const Message& message, ImU32 info_color) {
  const BySeverity<ImU32> text_colors{colors::kError, colors::kWarning, info_color};
  const std::string repeat_suffix = message.repeat_count > 1 ? " ×" + std::to_string(message.repeat_count) : "";
  const bool is_truncated = message.text.size() > kMaxMessageLength;
  draw_wrapped_text(message.text.substr(0, kMaxMessageLength) + (is_truncated ? "…" : "") + repeat_suffix,
                    message.is_trace() ? colors::kSecondaryText : text_colors[static_cast<int>(message.severity)]);
}

void draw_heading(const char* title) {
  ImGui::Spacing();
  ImGui::TextDisabled("%s", title);
}

bool align_right(float width) {
  ImGui::SameLine();
  const bool is_same_line = ImGui::GetContentRegionAvail().x >= width;
  if (!is_same_line) ImGui::NewLine();
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(ImGui::GetContentRegionAvail().x - width, 0.0F));
  return is_same_line;
}

bool draw_location_link(const Place& location) {
  const std::string text = format_location(location);
  align_right(ImGui::CalcTextSize(text.c_str()).x + 1);
  draw_wrapped_text(text, colors::kLink);
  if (!ImGui::IsItemHovered()) return false;
  ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  const ImVec2 corner = ImGui::GetItemRectMax();
  ImGui::GetWindowDrawList()->AddLine({ImGui::GetItemRectMin().x, corner.y}, corner, colors::kLink);
  const bool is_clicked = ImGui::IsMouseClicked(ImGuiMouseButton_Left);
  draw_tooltip("Open " + location.file);
  return is_clicked;
}

bool draw_list_entry(int index, const std::string& text, bool is_selected, float width) {
  const ImVec2 position = ImGui::GetCursorScreenPos();
  ImGui::PushID(index);
  const bool is_clicked = ImGui::Selectable("", is_selected, 0, {width, 0});
  ImGui::PopID();
  ImGui::GetWindowDrawList()->AddText(position, colors::kText, text.c_str());
  return is_clicked;
}

bool draw_text_input(const char* id, std::string& text, const char* hint) {
  std::string buffer = text + std::string(kTextInputSpareBytes, '\0');
  if (!ImGui::InputTextWithHint(id, hint, buffer.data(), buffer.size())) return false;
  text = buffer.substr(0, buffer.find('\0'));
  return true;
}

}  // namespace kerf::viewer
