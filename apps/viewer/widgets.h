// Widgets that several parts of the panel use.
#pragma once

#include <string>

#include <imgui.h>

#include "messages.h"

namespace kerf::viewer {

/// Lays out buttons of equal width, `column_count` per row.
class ButtonGrid {
 public:
  explicit ButtonGrid(int column_count);

  /// Returns whether the button was clicked. `is_active` highlights it, and its tooltip shows `shortcut`.
  bool add_button(const std::string& label, bool is_active = false, const char* shortcut = nullptr);

  template <class T>
  void add_radio_button(const std::string& label, T& setting, const T& value, const char* shortcut = nullptr) {
    if (add_button(label, setting == value, shortcut)) setting = value;
  }

  void add_toggle_button(const std::string& label, bool& setting, const char* shortcut = nullptr) {
    if (add_button(label, setting, shortcut)) setting = !setting;
  }

  /// Reserves the next `column_count` columns for another widget, and sets its width.
  float reserve_columns(int column_count);

 private:
  int column_count_;
  float column_pitch_;
  int used_column_count_ = 0;
};

/// Shows `text` while the pointer is over the last widget.
void draw_tooltip(const std::string& text);
void draw_wrapped_text(const std::string& text, ImU32 color);
/// Truncates a long message. Its color is that of its severity, or else `info_color`.
void draw_message_text(const Message& message, ImU32 info_color);
void draw_heading(const char* title);
/// Moves the cursor so that the next widget, of `width`, ends the previous line or else a new one. Returns whether it
/// fits on the previous line.
bool align_right(float width);
/// Draws the file name and line of `location` with `align_right`, and returns whether they were clicked.
bool draw_location_link(const Place& location);
/// Returns whether an entry of a list was clicked. `text` is shown literally, even if it contains "##".
bool draw_list_entry(int index, const std::string& text, bool is_selected, float width = 0);
/// Returns whether the user has edited `text`. `hint` is shown while it is empty.
bool draw_text_input(const char* id, std::string& text, const char* hint = "");

}  // namespace kerf::viewer
