#include "message_pane.h"

#include <algorithm>
#include <ranges>

#include "theme.h"
#include "widgets.h"

namespace kerf::viewer {
namespace {

// Dear ImGui measures wrapped text in every frame, so the list is truncated.
constexpr std::size_t kMaxListedCount = 200;

}  // namespace

float MessagePane::compute_height(const Viewer& viewer, float available_height) const {
  const MessageLog& log = *viewer.get_log();
  if (log.get_messages().empty()) return 0;
  const float max_fraction = log.get_count(Message::Severity::kError) > 0     ? 0.5F
                             : log.get_count(Message::Severity::kWarning) > 0 ? 0.33F
                                                                              : 0.25F;
  const float filter_height = 2 * ImGui::GetFrameHeightWithSpacing() + ImGui::GetStyle().ItemSpacing.y;
  return std::min(filter_height + list_height_, std::max(max_fraction * available_height, filter_height));
}

bool MessagePane::draw_filter(const MessageLog& log) {
  constexpr BySeverity<const char*> kNouns{" error", " warning", " echo"};
  constexpr BySeverity<const char*> kPluralSuffixes{"s", "s", "es"};
  constexpr BySeverity<ImU32> kColors{colors::kError, colors::kWarning, colors::kText};
  bool has_changed = false;
  ButtonGrid buttons(3);
  for (int severity = 0; severity < 3; ++severity) {
    const std::size_t count = log.get_count(static_cast<Message::Severity>(severity));
    ImGui::PushStyleColor(ImGuiCol_Text, count > 0 ? kColors[severity] : colors::kSecondaryText);
    ImGui::PushStyleVar(ImGuiStyleVar_Alpha, is_enabled_[severity] ? 1.0F : 0.4F);
    const bool is_clicked =
        buttons.add_button(std::to_string(count) + kNouns[severity] + (count == 1 ? "" : kPluralSuffixes[severity]) +
                           "###" + kNouns[severity]);
    ImGui::PopStyleVar();
    ImGui::PopStyleColor();
    draw_tooltip(is_enabled_[severity] ? "Hide these" : "Show these");
    is_enabled_[severity] ^= is_clicked;
    has_changed |= is_clicked;
  }
  buttons.reserve_columns(3);
  return draw_text_input("##pattern", pattern_, "Filter messages") || has_changed;
}

void MessagePane::draw_pane(Viewer& viewer) {
  const std::shared_ptr<const MessageLog>& log = viewer.get_log();
  if (log->get_messages().empty()) return;
  ImGui::Separator();
  if (draw_filter(*log) || filtered_log_ != log) {
    filtered_log_ = log;
    match_indices_ = log->find_matches(is_enabled_, pattern_);
  }
  ImGui::BeginChild("messages");
  for (const std::size_t index : match_indices_ | std::views::take(kMaxListedCount)) {
    const Message& message = log->get_messages()[index];
    draw_message_text(message, colors::kText);
    if (!message.location.file.empty() && draw_location_link(message.location)) viewer.open_location(message.location);
  }
  if (match_indices_.size() > kMaxListedCount) {
    draw_wrapped_text(std::to_string(match_indices_.size() - kMaxListedCount) + " more lines; use the filter.",
                      colors::kSecondaryText);
  }
  // A filter does not shrink the pane, which would move its widgets away from the pointer.
  const bool is_filtered = match_indices_.size() < log->get_messages().size();
  list_height_ = std::max(ImGui::GetCursorPosY(), is_filtered ? list_height_ : 0);
  ImGui::EndChild();
}

}  // namespace kerf::viewer
