#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "background_task.h"
#include "render_thread.h"
#include "snapping.h"
#include "worker.h"

namespace kerf::viewer {

/// The statements that made the clicked shape.
struct SourceSelection {
  /// Those in the input itself come first. Each of the two groups starts with the innermost statement.
  std::vector<SourceFrame> statements;
  std::size_t input_statement_count = 0;
  std::size_t selected_index = 0;
};

/// Answers clicks on the image with measurements and source locations. Use it only on the UI thread.
class Inspector {
 public:
  /// Errors are assigned to `status`. The selected shapes are assigned to `view`.
  Inspector(ViewState& view, Message& status, TaskQueue& ui_tasks, RenderThread& render_thread)
      : view_(view), status_(status), ui_tasks_(ui_tasks), render_thread_(render_thread) {}

  /// Adds the feature near `pointer` to the measurement, and selects the statement of its shape. A third pick starts a
  /// new measurement, and a miss clears it.
  void add_pick(Point2 pointer, double snap_radius_pixels, const std::filesystem::path& input);
  /// Centers the view on the point under `pointer`.
  void center_view(Point2 pointer);
  /// Selects an entry of the call stack, and tints all of its shapes.
  void select_statement(std::size_t index);
  /// Removes the picks and the selection, and discards any that are pending.
  void clear_picks();
  /// Starts computing the bounding box if it is shown and `view.document` has changed.
  void update_bounds();

  const std::vector<Pick>& get_picks() const { return picks_; }
  const SourceSelection& get_selection() const { return selection_; }
  /// Returns null if no statement is selected.
  const SourceFrame* get_selected_statement() const;
  /// Returns the exact bounding box while it is shown. It may still be that of the previous document.
  std::optional<Bounds> get_bounds() const { return is_showing_bounds ? bounds_ : std::nullopt; }
  /// Returns the number of clicks that have hit the model or the page.
  std::uint64_t get_hit_count() const { return hit_count_; }
  bool is_busy() const { return pending_task_count_ > 0; }

  bool is_showing_bounds = false;

 private:
  /// Wraps `task` for another thread. Its result or error is discarded if `generation` has changed by then.
  std::function<void()> bind_to_ui(const std::uint64_t& generation, BackgroundTask task);
  void apply_pick(const std::optional<Pick>& pick);
  void request_selection(int shape_id, const std::filesystem::path& input);
  /// Runs on `pick_worker_`. Throws `Error`.
  std::optional<Pick> snap_pick(const PickQuery& query);

  ViewState& view_;
  Message& status_;
  TaskQueue& ui_tasks_;
  RenderThread& render_thread_;

  std::vector<Pick> picks_;
  SourceSelection selection_;
  std::optional<Bounds> bounds_;
  std::weak_ptr<Document> bounds_document_;
  std::uint64_t pick_generation_ = 0;
  std::uint64_t selection_generation_ = 0;
  std::uint64_t bounds_generation_ = 0;
  std::uint64_t hit_count_ = 0;
  int pending_task_count_ = 0;

  /// The features that `snap_pick` last used, and what they were computed from.
  Features features_;
  std::weak_ptr<Document> features_document_;
  std::optional<Section> features_section_;

  Worker pick_worker_;
  Worker bounds_worker_;
};

}  // namespace kerf::viewer
