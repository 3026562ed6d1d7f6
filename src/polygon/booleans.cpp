// Booleans and offsets of polygon sets. Disjoint clusters of contours are swept separately and in parallel, and a
// contour that overlaps no other is not swept.
#include <algorithm>
#include <atomic>
#include <iterator>

#include "math/box_tree.h"
#include "polygon/clipping.h"
#include "polygon/huge_contours.h"
#include "polygon/offsets.h"
#include "support/parallel.h"

namespace kerf {
namespace {

/// Up to this many contours are processed in a single sweep.
constexpr std::size_t kMaxContoursPerSweep = 8;

struct BoundedContour {
  Box box;
  Contour* contour;
};

/// Recursive XY-cut: splits `items` at every gap between their boxes on one axis, then splits each group on the other
/// axis.
void find_clusters(std::span<BoundedContour> items, int remaining_rounds,
                   std::vector<std::span<BoundedContour>>& clusters) {
  if (remaining_rounds == 0 || items.size() == 1) return clusters.push_back(items);
  const int axis = remaining_rounds % 2;
  std::ranges::sort(items, {}, [&](const BoundedContour& item) { return item.box.low[axis]; });
  std::size_t cluster_start = 0;
  double max_high = -kInfinity;
  for (std::size_t i = 0; i < items.size(); ++i) {
    max_high = std::max(max_high, items[i].box.high[axis]);
    if (i + 1 < items.size() && items[i + 1].box.low[axis] <= max_high) continue;
    find_clusters(items.subspan(cluster_start, i + 1 - cluster_start), remaining_rounds - 1, clusters);
    cluster_start = i + 1;
  }
}

/// Calls `process(cluster)` in parallel for each disjoint cluster of contours, and concatenates the results.
template <class Process>
PolygonSet transform_clusters(PolygonSet polygons, Process process) {
  constexpr int kSplitRoundCount = 4;
  std::vector<BoundedContour> items;
  items.reserve(polygons.contours.size());
  for (Contour& contour : polygons.contours) items.push_back({compute_contour_bounds(contour), &contour});
  std::vector<std::span<BoundedContour>> clusters;
  find_clusters(items, kSplitRoundCount, clusters);

  std::vector<PolygonSet> cluster_results(clusters.size());
  parallel_for_index(cluster_results.size(), [&](std::size_t i) { cluster_results[i] = process(clusters[i]); });
  PolygonSet result;
  for (PolygonSet& cluster_result : cluster_results)
    std::ranges::move(cluster_result.contours, std::back_inserter(result.contours));
  return result;
}

/// Moves the contours of `items` into a new set.
PolygonSet take_contours(std::span<BoundedContour> items) {
  PolygonSet polygons{.is_simple = items.size() == 1};
  for (const BoundedContour& item : items) polygons.contours.push_back(std::move(*item.contour));
  return polygons;
}

/// Unites two simple sets. A contour that is outside the bounds of the other set is not swept.
PolygonSet unite_simple_sets(PolygonSet first, PolygonSet second) {
  const Box common_bounds = first.compute_bounds().intersect_with(second.compute_bounds());
  std::vector<Contour> near_contours;
  std::vector<Contour> far_contours;
  for (PolygonSet* polygons : {&first, &second}) {
    for (Contour& contour : polygons->contours)
      (common_bounds.overlaps(compute_contour_bounds(contour)) ? near_contours : far_contours)
          .push_back(std::move(contour));
  }
  PolygonSet result = clip_contours(Boolean::kUnion, near_contours);
  std::ranges::move(far_contours, std::back_inserter(result.contours));
  return result;
}

/// Unites by divide and conquer, because a single sweep would visit every pairwise crossing, including those in the
/// interior of the result.
PolygonSet unite_outer_rings(std::span<BoundedContour> items) {
  if (items.size() == 1) return take_contours(items);
  if (items.size() <= kMaxContoursPerSweep) return clip_contours(Boolean::kUnion, take_contours(items).contours);
  const std::size_t left_count =
      split_at_median(items, [](const BoundedContour& item) -> const Box& { return item.box; });
  PolygonSet first;
  PolygonSet second;
  parallel_invoke([&] { first = unite_outer_rings(items.first(left_count)); },
                  [&] { second = unite_outer_rings(items.subspan(left_count)); });
  return unite_simple_sets(std::move(first), std::move(second));
}

PolygonSet unite_cluster(std::span<BoundedContour> items) {
  // Outer rings can be united in any grouping, but a hole must stay with its outer ring.
  const bool has_holes =
      std::ranges::any_of(items, [](const BoundedContour& item) { return compute_signed_area(*item.contour) < 0; });
  return has_holes ? clip_contours(Boolean::kUnion, take_contours(items).contours) : unite_outer_rings(items);
}

/// A BVH over the edges of a polygon set, for overlap and point-in-polygon queries.
class BoundaryIndex {
 public:
  explicit BoundaryIndex(const PolygonSet& polygons) {
    std::vector<BoxTree::Item> items;
    for (const Contour& contour : polygons.contours) {
      for (std::size_t i = 0; i < contour.size(); ++i) {
        BoxTree::Item& item = items.emplace_back(BoxTree::Item{{}, static_cast<std::uint32_t>(edges_.size())});
        edges_.push_back({contour[i], contour[(i + 1) % contour.size()]});
        for (const Vec2& endpoint : edges_.back()) item.box.add(Vec3(endpoint, 0));
      }
    }
    tree_ = BoxTree(std::move(items));
  }

  bool may_intersect(const Box& box) const {
    bool has_overlap = false;
    tree_.for_each_overlapping(box, [&](std::uint32_t) { has_overlap = true; });
    return has_overlap;
  }

  bool contains_point(const Vec2& point) const {
    int winding = 0;
    tree_.for_each_overlapping({{point, 0}, {kInfinity, point.y, 0}}, [&](std::uint32_t i) {
      winding += count_ray_crossing(edges_[i][0] - point, edges_[i][1] - point);
    });
    return winding > 0;
  }

 private:
  std::vector<std::array<Vec2, 2>> edges_;
  BoxTree tree_;
};

PolygonSet subtract_polygons(PolygonSet minuend, PolygonSet subtrahend) {
  if (subtrahend.empty()) return minuend;
  if (subtrahend.contours.size() <= kMaxContoursPerSweep)
    return clip_contours(Boolean::kDifference, minuend.contours, subtrahend.contours);
  const BoundaryIndex boundary(minuend);
  std::vector<Contour> crossing_contours;
  std::vector<Contour> holes;
  for (Contour& contour : simplify_polygons(std::move(subtrahend)).contours) {
    if (boundary.may_intersect(compute_contour_bounds(contour))) {
      crossing_contours.push_back(std::move(contour));
    } else if (boundary.contains_point(contour.front())) {
      holes.emplace_back(contour.rbegin(), contour.rend());
    }
  }
  PolygonSet result = clip_contours(Boolean::kDifference, minuend.contours, crossing_contours);
  std::ranges::move(holes, std::back_inserter(result.contours));
  return result;
}

}  // namespace

PolygonSet simplify_polygons(PolygonSet polygons) {
  return polygons.is_simple ? polygons : transform_clusters(std::move(polygons), unite_cluster);
}

PolygonSet offset_polygons(PolygonSet polygons, double distance, JoinStyle join_style, int segment_count) {
  polygons = simplify_polygons(std::move(polygons));
  if (distance == 0) return polygons;
  const std::size_t contour_count = polygons.contours.size();
  std::atomic<bool> has_multiple_clusters = false;
  PolygonSet result = transform_clusters(std::move(polygons), [&](std::span<BoundedContour> cluster) {
    has_multiple_clusters = cluster.size() < contour_count;
    return offset_in_single_sweep(take_contours(cluster), distance, join_style, segment_count);
  });
  result.is_simple = distance < 0 || !has_multiple_clusters;
  return simplify_polygons(std::move(result));
}

PolygonSet combine_operands(Boolean operation, std::vector<PolygonSet> operands) {
  if (operands.empty()) return {};
  PolygonSet result = std::move(operands.front());
  PolygonSet subtrahend;
  for (PolygonSet& operand : std::span(operands).subspan(1)) {
    if (operation == Boolean::kIntersection) {
      result = clip_contours(operation, result.contours, operand.contours);
    } else {
      (operation == Boolean::kUnion ? result : subtrahend).add(std::move(operand));
    }
  }
  return operation == Boolean::kUnion ? simplify_polygons(std::move(result))
                                      : subtract_polygons(std::move(result), std::move(subtrahend));
}

}  // namespace kerf
