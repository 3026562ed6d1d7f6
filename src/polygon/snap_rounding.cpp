// Hobby's snap rounding. A pixel, the unit square centered on a grid point, is hot if it contains an endpoint or an
// intersection. Each edge is rerouted through the center of every hot pixel that it intersects. This creates no new
// crossing, provided that every predicate is exact.
#include "polygon/snap_rounding.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <utility>

#include "kerf/error.h"
#include "math/box_tree.h"
#include "polygon/near_pairs.h"
#include "support/deadline.h"

namespace kerf {
namespace {

inline bool is_swept_before(const GridEdge& a, const GridEdge& b) {
  if (a.start != b.start) return is_lexicographically_less(a.start, b.start);
  const int side = a.get_side(b.end);
  return side > 0 || (side == 0 && is_lexicographically_less(a.end, b.end));
}

/// The first `sorted_count` edges must already be in sweep order.
void sort_and_merge_edges(std::vector<GridEdge>& edges, std::size_t sorted_count) {
  const auto compare_edges = [](const GridEdge& a, const GridEdge& b) { return is_swept_before(a, b); };
  std::stable_sort(edges.begin() + sorted_count, edges.end(), compare_edges);
  std::inplace_merge(edges.begin(), edges.begin() + sorted_count, edges.end(), compare_edges);
  for (std::size_t i = 1; i < edges.size(); ++i) {
    GridEdge& previous = edges[i - 1];
    if (previous.start != edges[i].start || previous.end != edges[i].end) continue;
    edges[i].winding_delta += std::exchange(previous.winding_delta, WindingNumbers(0));
  }
  std::erase_if(edges, [](const GridEdge& edge) { return edge.winding_delta == WindingNumbers(0); });
}

/// Returns whether `edge` intersects the pixel at `center`, or false if `center` is one of its endpoints. A pixel
/// includes its left side, its bottom side and its bottom-left corner.
bool intersects_pixel(const GridEdge& edge, const Vec2& center) {
  if (center == edge.start || center == edge.end) return false;
  if (glm::clamp(center, glm::min(edge.start, edge.end), glm::max(edge.start, edge.end)) != center) return false;
  const Vec2 direction = edge.end - edge.start;
  const auto manhattan_length = static_cast<std::int64_t>(direction.x + std::abs(direction.y));
  const __int128_t scaled_distance = 2 * edge.compute_doubled_area(center);
  return -manhattan_length < scaled_distance &&
         (scaled_distance < manhattan_length || (scaled_distance == manhattan_length && direction.y < 0));
}

/// Returns the center of the pixel in which `a` and `b` cross.
Vec2 compute_rounded_intersection(const GridEdge& a, const GridEdge& b) {
  const int sign = b.get_side(a.start);
  const __int128_t numerator = sign * b.compute_doubled_area(a.start);
  const __int128_t denominator = numerator - sign * b.compute_doubled_area(a.end);
  const auto scale_and_round = [&](double length) {
    const __int128_t biased_numerator = 2 * numerator * static_cast<std::int64_t>(length) + denominator;
    return static_cast<std::int64_t>(
        (biased_numerator < 0 ? biased_numerator - 2 * denominator + 1 : biased_numerator) / (2 * denominator));
  };
  return a.start + Vec2(scale_and_round(a.end.x - a.start.x), scale_and_round(a.end.y - a.start.y));
}

void check_intersection_count(std::size_t intersection_count, std::size_t edge_count) {
  constexpr std::size_t kMaxIntersectionCount = 2'000'000;
  if (intersection_count <= kMaxIntersectionCount + edge_count) return;
  throw Error(
      std::format("contours cross or touch more often than the limit of {} plus the edge count ({}), got at least {}",
                  kMaxIntersectionCount, edge_count, intersection_count));
}

/// Returns the centers of the hot pixels that split an edge: those with a crossing, or with an endpoint near another
/// edge.
std::vector<Vec2> find_hot_pixels(std::span<const GridEdge> edges) {
  std::vector<Vec2> hot_pixels;
  const auto add_touching_endpoints = [&](const GridEdge& edge, const GridEdge& other) {
    for (const Vec2& endpoint : {other.start, other.end}) {
      if (intersects_pixel(edge, endpoint)) hot_pixels.push_back(endpoint);
    }
  };
  for_each_near_pair(edges, [&](std::uint32_t i, std::uint32_t j) {
    const GridEdge& a = edges[i];
    const GridEdge& b = edges[j];
    add_touching_endpoints(a, b);
    add_touching_endpoints(b, a);
    if (a.get_side(b.start) * a.get_side(b.end) < 0 && b.get_side(a.start) * b.get_side(a.end) < 0)
      hot_pixels.push_back(compute_rounded_intersection(a, b));
    check_intersection_count(hot_pixels.size(), edges.size());
  });
  std::ranges::sort(hot_pixels, [](const Vec2& a, const Vec2& b) { return is_lexicographically_less(a, b); });
  hot_pixels.erase(std::unique(hot_pixels.begin(), hot_pixels.end()), hot_pixels.end());
  return hot_pixels;
}

}  // namespace

void sort_and_merge_edges(std::vector<GridEdge>& edges) {
  sort_and_merge_edges(edges, 0);
}

void snap_round_edges(std::vector<GridEdge>& edges) {
  const std::vector<Vec2> hot_pixels = find_hot_pixels(edges);
  const BoxTree tree = BoxTree::from_points(hot_pixels);
  const std::size_t original_count = edges.size();
  std::vector<Vec2> crossed_pixels;
  for (std::size_t i = 0; i < original_count; ++i) {
    const GridEdge edge = edges[i];
    crossed_pixels.clear();
    tree.for_each_near_segment(edge.start, edge.end, 1, [&](std::uint32_t k) {
      if (intersects_pixel(edge, hot_pixels[k])) crossed_pixels.push_back(hot_pixels[k]);
    });
    if (crossed_pixels.empty()) continue;
    check_deadline();
    check_intersection_count((edges.size() - original_count) / 4, original_count);
    std::ranges::sort(crossed_pixels, {},
                      [&](const Vec2& p) { return std::pair(p.x, edge.start.y < edge.end.y ? p.y : -p.y); });
    crossed_pixels.push_back(edge.end);
    edges[i].winding_delta = WindingNumbers(0);
    for (Vec2 from = edge.start; const Vec2& to : crossed_pixels)
      add_edge(edges, std::exchange(from, to), to, edge.winding_delta);
  }
  sort_and_merge_edges(edges, original_count);
}

}  // namespace kerf
