#include "inspector.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kerf::viewer {
namespace {

/// The limit for a second search, which follows an edge or an arc beyond the region of the first.
constexpr int kMaxTriangleCount = 300'000;

bool may_be_clipped(const Pick& pick) {
  return pick.kind == Pick::Kind::kCircle ? !pick.circle.is_closed
                                          : std::ranges::any_of(pick.edges, &FeatureEdge::is_clipped);
}

/// Returns whether `focus` is in the central half of the region of `features`.
bool is_well_inside_region(const Features& features, const Point& focus) {
  for (int axis = 0; features.region && axis < 3; ++axis) {
    const auto& [low, high] = *features.region;
    if (std::abs(2 * focus[axis] - low[axis] - high[axis]) > (high[axis] - low[axis]) / 2) return false;
  }
  return true;
}

SourceSelection make_selection(std::vector<SourceFrame> call_stack, const std::filesystem::path& input) {
  const std::size_t library_count = std::ranges::stable_partition(call_stack, [&](const SourceFrame& frame) {
                                      return frame.place.file == input;
                                    }).size();
  const std::size_t input_count = call_stack.size() - library_count;
  return {std::move(call_stack), input_count};
}

}  // namespace

std::function<void()> Inspector::bind_to_ui(const std::uint64_t& generation, BackgroundTask task) {
  ++pending_task_count_;
  return bind_background_task(ui_tasks_, status_, std::move(task), [this, &generation, expected = generation] {
    --pending_task_count_;
    return generation == expected;
  });
}

std::optional<Pick> Inspector::snap_pick(const PickQuery& query) {
  const std::optional<Point> focus = query.find_focus();
  if (!focus) return std::nullopt;
  const ViewState& view = query.get_view();
  if (features_document_.lock() != view.document || features_section_ != view.section ||
      !is_well_inside_region(features_, *focus)) {
    features_ = find_features(view.document->get_solid(), {view.section, *focus});
    features_document_ = view.document;
    features_section_ = view.section;
  }
  std::optional<Pick> pick = query.snap_to_features(features_);
  if (!pick || !features_.region || !may_be_clipped(*pick)) return pick;
  features_ = find_features(view.document->get_solid(), {view.section, *focus, kMaxTriangleCount});
  return query.snap_to_features(features_);
}

void Inspector::add_pick(Point2 pointer, double snap_radius_pixels, const std::filesystem::path& input) {
  if (!view_.document) return;
  if (view_.document->get_page()) return apply_pick(pick_page_point(view_, pointer));
  const auto snap_query = [this, input](const PickQuery& query) -> std::function<void()> {
    std::optional<Pick> pick;
    std::optional<Message> error;
    try {
      pick = snap_pick(query);
    } catch (const Error& snap_error) {
      pick = query.pick_rendered_point();
      error = make_error_message(snap_error);
    }
    return [this, input, pick, error, shape_id = query.find_shape_id()] {
      if (error) status_ = *error;
      apply_pick(pick);
      if (pick && shape_id) request_selection(*shape_id, input);
    };
  };
  render_thread_.enqueue(bind_to_ui(pick_generation_, [=, this, view = view_] {
    return [this, snap_query, query = PickQuery(view, pointer, snap_radius_pixels)] {
      pick_worker_.enqueue(bind_to_ui(pick_generation_, std::bind_front(snap_query, query)));
    };
  }));
}

void Inspector::apply_pick(const std::optional<Pick>& pick) {
  if (!pick || picks_.size() == 2) picks_.clear();
  if (pick) {
    picks_.push_back(*pick);
    ++hit_count_;
  }
  ++selection_generation_;
  selection_ = {};
  view_.selected_shape_ids = nullptr;
}

void Inspector::request_selection(int shape_id, const std::filesystem::path& input) {
  pick_worker_.enqueue(bind_to_ui(selection_generation_, [this, shape_id, input, document = view_.document] {
    return [this, selection = make_selection(document->find_call_stack(shape_id), input)] {
      selection_ = selection;
      if (!selection.statements.empty()) select_statement(0);
    };
  }));
}

void Inspector::select_statement(std::size_t index) {
  selection_.selected_index = index;
  const SourceFrame statement = selection_.statements.at(index);
  pick_worker_.enqueue(bind_to_ui(selection_generation_, [this, statement, document = view_.document] {
    const auto ids = std::make_shared<const std::vector<int>>(document->find_statement_shapes(statement));
    // Tinting the entire model would only obscure its colors.
    const int count = static_cast<int>(ids->size());
    const bool has_all_shapes = count > 0 && ids->back() == count - 1 && document->find_call_stack(count).empty();
    return [this, ids, has_all_shapes] { view_.selected_shape_ids = has_all_shapes ? nullptr : ids; };
  }));
}

const SourceFrame* Inspector::get_selected_statement() const {
  return selection_.statements.empty() ? nullptr : &selection_.statements[selection_.selected_index];
}

void Inspector::center_view(Point2 pointer) {
  // The first click of the double click added a pick.
  clear_picks();
  if (!view_.document) return;
  render_thread_.enqueue(bind_to_ui(pick_generation_, [this, pointer, view = view_] {
    return [this, pick = view.document->get_page() ? pick_page_point(view, pointer)
                                                   : PickQuery(view, pointer, 0).pick_rendered_point()] {
      if (!pick) return;
      view_.camera.target = pick->point;
      view_.page_view.center = {pick->point[0], pick->point[1]};
    };
  }));
}

void Inspector::clear_picks() {
  ++pick_generation_;
  pick_worker_.cancel_tasks();
  apply_pick(std::nullopt);
}

void Inspector::update_bounds() {
  const std::shared_ptr<Document> document = is_showing_bounds ? view_.document : nullptr;
  if (!document) bounds_.reset();
  if (bounds_document_.lock() == document) return;
  bounds_document_ = document;
  ++bounds_generation_;
  bounds_worker_.cancel_tasks();
  if (!document) return;
  bounds_worker_.enqueue(bind_to_ui(bounds_generation_, [this, solid = document->get_solid()] {
    return [this, bounds = compute_exact_bounds(solid)] { bounds_ = bounds; };
  }));
}

}  // namespace kerf::viewer
