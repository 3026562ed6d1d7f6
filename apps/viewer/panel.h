#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "message_pane.h"

namespace kerf::viewer {

/// The widgets to the right of the image: the status, one of several tabs, and the messages.
class Panel {
 public:
  /// Draws the widgets, and applies their input to `viewer`.
  void draw_panel(Viewer& viewer, double pixel_ratio);

 private:
  enum class Tab { kCustomize, kView, kInspect, kExport };

  /// Returns the tab to show.
  Tab draw_tab_bar(const Viewer& viewer);
  void draw_tab(Viewer& viewer, Tab tab);

  std::optional<Tab> chosen_tab_;
  /// A change of either opens the inspect tab.
  std::uint64_t hit_count_ = 0;
  bool is_showing_bounds_ = false;
  std::string set_name_ = "New set";
  MessagePane message_pane_;
};

}  // namespace kerf::viewer
