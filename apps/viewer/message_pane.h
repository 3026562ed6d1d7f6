#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "viewer.h"

namespace kerf::viewer {

/// The list of errors, warnings and `echo` output at the bottom of the panel.
class MessagePane {
 public:
  /// Returns the height that the pane takes of `available_height`, which is 0 if there are no messages.
  float compute_height(const Viewer& viewer, float available_height) const;
  void draw_pane(Viewer& viewer);

 private:
  /// Returns whether the filter has changed.
  bool draw_filter(const MessageLog& log);

  BySeverity<bool> is_enabled_{true, true, true};
  std::string pattern_;
  std::shared_ptr<const MessageLog> filtered_log_;
  std::vector<std::size_t> match_indices_;  ///< Into `filtered_log_`.
  float list_height_ = 0;                   ///< That of the list's content in the last frame.
};

}  // namespace kerf::viewer
