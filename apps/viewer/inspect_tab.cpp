#include <algorithm>
#include <span>

#include "readouts.h"
#include "tabs.h"
#include "theme.h"
#include "widgets.h"

namespace kerf::viewer {
namespace {

void draw_readouts(std::span<const Readout> readouts) {
  for (const Readout& readout : readouts) {
    ImGui::TextDisabled("%s", readout.label.c_str());
    ImGui::SameLine(6.2F * ImGui::GetFontSize());
    draw_wrapped_text(readout.value, colors::kText);
  }
}

void draw_measurements(Viewer& viewer) {
  Inspector& inspector = viewer.get_inspector();
  draw_heading(inspector.is_busy() ? "Measuring…" : "Measure");
  ButtonGrid buttons(viewer.is_drawing() ? 2 : 3);
  if (buttons.add_button("Copy", false, "M")) viewer.copy_measurements();
  if (buttons.add_button("Clear", false, "Esc")) inspector.clear_picks();
  if (!viewer.is_drawing()) buttons.add_toggle_button("Bounds", inspector.is_showing_bounds, "B");
  if (const std::optional<Bounds> bounds = inspector.get_bounds()) draw_readouts(make_bounds_readouts(*bounds));
  draw_readouts(make_pick_readouts(inspector.get_picks()));
  if (inspector.get_picks().empty()) {
    draw_wrapped_text(viewer.is_drawing()
                          ? "Click two points to measure their distance."
                          : "Click a vertex, an edge, a hole or a face. Click another for the distance and the angle.",
                      colors::kSecondaryText);
  }
}

void draw_statements(Viewer& viewer, std::size_t first_index, std::size_t end_index) {
  const SourceSelection& selection = viewer.get_inspector().get_selection();
  for (std::size_t index = first_index; index < end_index; ++index) {
    const SourceFrame& statement = selection.statements[index];
    // The entry extends to the link, which moves to the next line if both do not fit.
    const float width = std::max(ImGui::CalcTextSize(statement.module_name.c_str()).x,
                                 ImGui::GetContentRegionAvail().x - ImGui::GetFontSize() -
                                     ImGui::CalcTextSize(format_location(statement.place).c_str()).x);
    if (draw_list_entry(static_cast<int>(index), statement.module_name, index == selection.selected_index, width))
      viewer.get_inspector().select_statement(index);
    if (draw_location_link(statement.place)) viewer.open_location(statement.place);
  }
}

void draw_source(Viewer& viewer) {
  const SourceFrame* statement = viewer.get_inspector().get_selected_statement();
  if (statement == nullptr) return;
  draw_heading("Source");
  ButtonGrid buttons(3);
  if (buttons.add_button("Edit", false, "E")) viewer.open_location(statement->place);
  if (buttons.add_button("Hide", false, "H")) viewer.hide_selected_part();
  if (buttons.add_button("Isolate", false, "I")) viewer.isolate_selected_part();
  const SourceSelection& selection = viewer.get_inspector().get_selection();
  draw_statements(viewer, 0, selection.input_statement_count);
  if (selection.input_statement_count == selection.statements.size()) return;
  draw_heading("In other files");
  draw_statements(viewer, selection.input_statement_count, selection.statements.size());
}

}  // namespace

void draw_inspect_tab(Viewer& viewer) {
  draw_measurements(viewer);
  draw_source(viewer);
}

}  // namespace kerf::viewer
