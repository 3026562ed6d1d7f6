// A vertical sweep line moves to the right, and each edge derives its winding numbers from the edge below it. As Shamos
// and Hoey showed, the first two edges to intersect are adjacent on the sweep line before their intersection, so the
// order of the active edges is always valid.
#include "polygon/winding_sweep.h"

#include <algorithm>
#include <memory_resource>
#include <queue>
#include <set>
#include <utility>

#include "support/deadline.h"

namespace kerf {
namespace {

/// Returns whether two active edges intersect anywhere except at a shared endpoint. `a` must be below `b`.
bool is_intersecting(const GridEdge& a, const GridEdge& b) {
  if (std::max(a.start.y, a.end.y) < std::min(b.start.y, b.end.y)) return false;
  if (a.start == b.start) return a.get_side(b.end) == 0;
  if (a.end == b.end) return a.get_side(b.start) == 0;
  return a.get_side(b.start) * a.get_side(b.end) <= 0 && b.get_side(a.start) * b.get_side(a.end) <= 0;
}

class WindingSweep {
 public:
  WindingSweep(std::span<const GridEdge> edges, const InsidePredicate& is_inside)
      : edges_(edges), is_inside_(is_inside), links_(edges.size()) {}

  /// Returns false if two edges intersect.
  bool sweep_edges() {
    constexpr unsigned kEventsPerDeadlineCheck = 4096;
    for (unsigned event_count = 0; next_edge_index_ < edges_.size() || !end_events_.empty(); ++event_count) {
      if (event_count % kEventsPerDeadlineCheck == 0) check_deadline();
      const bool is_start_only = end_events_.empty() || (next_edge_index_ < edges_.size() &&
                                                         is_lexicographically_less(edges_[next_edge_index_].start,
                                                                                   end_events_.top().position));
      const Vec2 position = is_start_only ? edges_[next_edge_index_].start : end_events_.top().position;
      if (!insert_starting_edges(position, is_start_only ? active_edges_.lower_bound({&edges_[next_edge_index_]})
                                                         : remove_ending_edges(position)))
        return false;
      link_incident_edges();
    }
    return true;
  }

  std::vector<Contour> take_contours() && {
    std::vector<Contour> contours;
    for (std::uint32_t first = 0; first < edges_.size(); ++first) {
      if (links_[first].next == kNoIndex) continue;
      Contour& contour = contours.emplace_back();
      for (std::uint32_t i = first; links_[i].next != kNoIndex; i = std::exchange(links_[i].next, kNoIndex)) {
        contour.push_back(links_[i].is_forward ? edges_[i].start : edges_[i].end);
      }
    }
    return contours;
  }

 private:
  /// An edge that crosses the sweep line.
  struct ActiveEdge {
    const GridEdge* edge;
    WindingNumbers windings_above{0};
    bool is_boundary = false;

    /// Orders from bottom to top, at the start point of the edge that starts later.
    bool operator<(const ActiveEdge& other) const {
      const GridEdge& a = *edge;
      const GridEdge& b = *other.edge;
      if (a.start == b.start) return a.get_side(b.end) > 0;
      return is_lexicographically_less(a.start, b.start) ? a.get_side(b.start) > 0 : b.get_side(a.start) < 0;
    }
  };
  using ActiveIterator = std::pmr::set<ActiveEdge>::iterator;

  struct EndEvent {
    Vec2 position;
    ActiveIterator active_edge;

    bool operator<(const EndEvent& other) const { return is_lexicographically_less(other.position, position); }
  };

  /// An edge's link in an output contour, which has the interior on its left.
  struct ContourLink {
    std::uint32_t next = kNoIndex;
    bool is_forward = false;  ///< Whether the contour runs from `start` to `end`: the interior is above the edge.
  };

  struct IncidentEdge {
    std::uint32_t edge_index;
    bool is_incoming;
  };

  std::uint32_t get_edge_index(const ActiveEdge& active) const {
    return static_cast<std::uint32_t>(active.edge - edges_.data());
  }
  bool is_inside_above(const ActiveEdge& active) const { return links_[get_edge_index(active)].is_forward; }

  /// Removes the active edges that end at `position`, from top to bottom. Returns the active edge above them.
  ActiveIterator remove_ending_edges(const Vec2& position) {
    ActiveIterator above = end_events_.top().active_edge;
    while (above != active_edges_.end() && above->edge->end == position) ++above;
    for (; !end_events_.empty() && end_events_.top().position == position; end_events_.pop()) {
      const ActiveIterator ending = std::prev(above);
      if (ending->is_boundary) incident_edges_.push_back({get_edge_index(*ending), is_inside_above(*ending)});
      active_edges_.erase(ending);
    }
    return above;
  }

  /// Inserts the edges that start at `position`, from bottom to top. Returns false if newly adjacent edges intersect.
  bool insert_starting_edges(const Vec2& position, ActiveIterator above) {
    const auto intersects_above = [&](const GridEdge& edge) {
      return above != active_edges_.end() && is_intersecting(edge, *above->edge);
    };
    ActiveEdge below = above == active_edges_.begin() ? ActiveEdge{nullptr} : *std::prev(above);
    if (next_edge_index_ == edges_.size() || edges_[next_edge_index_].start != position)
      return below.edge == nullptr || !intersects_above(*below.edge);
    for (; next_edge_index_ < edges_.size() && edges_[next_edge_index_].start == position; ++next_edge_index_) {
      const GridEdge& edge = edges_[next_edge_index_];
      if (intersects_above(edge) || (below.edge != nullptr && is_intersecting(*below.edge, edge))) return false;
      const WindingNumbers windings = below.windings_above + edge.winding_delta;
      const bool inside = is_inside_(windings);
      below = {&edge, windings, inside != (below.edge != nullptr && is_inside_above(below))};
      end_events_.push({edge.end, active_edges_.insert(above, below)});
      links_[next_edge_index_].is_forward = inside;
      if (below.is_boundary) incident_edges_.push_back({next_edge_index_, !inside});
    }
    return true;
  }

  /// Incoming and outgoing boundary edges alternate around a vertex. Links each incoming edge to the outgoing edge with
  /// the largest left turn.
  void link_incident_edges() {
    for (std::size_t i = 0; i < incident_edges_.size(); ++i) {
      if (incident_edges_[i].is_incoming)
        links_[incident_edges_[i].edge_index].next =
            incident_edges_[(i > 0 ? i : incident_edges_.size()) - 1].edge_index;
    }
    incident_edges_.clear();
  }

  std::span<const GridEdge> edges_;
  const InsidePredicate& is_inside_;
  std::uint32_t next_edge_index_ = 0;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::set<ActiveEdge> active_edges_{&memory_};
  std::priority_queue<EndEvent> end_events_;
  std::vector<IncidentEdge> incident_edges_;  ///< The current vertex's boundary edges, counter-clockwise.
  std::vector<ContourLink> links_;
};

}  // namespace

std::optional<std::vector<Contour>> extract_contours(std::span<const GridEdge> edges,
                                                     const InsidePredicate& is_inside) {
  WindingSweep sweep(edges, is_inside);
  if (!sweep.sweep_edges()) return std::nullopt;
  return std::move(sweep).take_contours();
}

}  // namespace kerf
