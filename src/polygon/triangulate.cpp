// Ear clipping. The ear with the shortest diagonal is clipped first, which avoids triangle fans. Long spikes make the
// ear tests slow, so such a polygon is triangulated by a plane sweep instead.
#include "polygon/triangulate.h"

#include <algorithm>
#include <optional>
#include <queue>
#include <utility>

#include <glm/exponential.hpp>

#include "polygon/rings.h"
#include "polygon/sweep_triangulation.h"
#include "polygon/touching_rings.h"
#include "support/deadline.h"

namespace kerf {
namespace {

/// The sweep is tried once the ear tests have visited this many grid cells and vertices.
constexpr std::size_t kMaxStepsPerTriangle = 48;
constexpr std::size_t kMaxExtraSteps = 500'000;

/// A uniform grid of the reflex and collinear vertices of a ring. Only these vertices can invalidate an ear.
class ReflexVertexGrid {
 public:
  ReflexVertexGrid(const LinkedRings& rings, std::span<const std::uint32_t> reflex_vertices) : rings_(rings) {
    Vec2 high(-kInfinity);
    for (const std::uint32_t i : reflex_vertices) {
      low_ = glm::min(low_, rings.vertices[i].position);
      high = glm::max(high, rings.vertices[i].position);
    }
    const Vec2 size = glm::max(high - low_, 1e-100);
    const double target_cell_count = reflex_vertices.size() + 1.0;
    cell_counts_ = glm::clamp(glm::sqrt(target_cell_count * size / Vec2(size.y, size.x)), 1.0, target_cell_count);
    cells_per_unit_ = Vec2(cell_counts_) / size;
    heads_.assign(cell_counts_.x * cell_counts_.y, kNoIndex);
    entries_.reserve(reflex_vertices.size());
    for (const std::uint32_t i : reflex_vertices) {
      const glm::ivec2 cell = get_cell(rings.vertices[i].position);
      entries_.push_back(
          {rings.vertices[i].position, i, std::exchange(heads_[cell.y * cell_counts_.x + cell.x], entries_.size())});
    }
  }

  /// Returns whether a vertex of the grid lies in or on the triangle, other than at `a`, `b` or `c`. Unlinks the
  /// clipped vertices that it visits, and counts the visited cells and vertices in `step_count`.
  bool has_vertex_in_triangle(const Vec2& a, const Vec2& b, const Vec2& c, std::size_t& step_count) {
    if (entries_.empty()) return false;
    const glm::ivec2 min_cell = get_cell(glm::min(a, glm::min(b, c)));
    const glm::ivec2 max_cell = get_cell(glm::max(a, glm::max(b, c)));
    for (int y = min_cell.y; y <= max_cell.y; ++y) {
      // A long diagonal triangle overlaps few of the cells in its bounding box.
      const auto [first_column, last_column] = max_cell.x - min_cell.x > 2 && max_cell.y - min_cell.y > 2
                                                   ? get_column_range({a, b, c}, y)
                                                   : std::pair(min_cell.x, max_cell.x);
      for (int x = first_column; x <= last_column; ++x, ++step_count) {
        for (std::uint32_t* link = &heads_[y * cell_counts_.x + x]; *link != kNoIndex; ++step_count) {
          auto& [p, vertex_index, next] = entries_[*link];
          if (rings_.vertices[vertex_index].next == kNoIndex) {
            *link = next;
            continue;
          }
          if (orient2d(c, a, p) >= 0 && orient2d(a, b, p) >= 0 && orient2d(b, c, p) >= 0 && p != a && p != b && p != c)
            return true;
          link = &next;
        }
      }
    }
    return false;
  }

 private:
  struct Entry {
    Vec2 position;
    std::uint32_t vertex_index;
    std::uint32_t next;
  };

  glm::ivec2 get_cell(const Vec2& point) const {
    return glm::clamp((point - low_) * cells_per_unit_, Vec2(0), Vec2(cell_counts_ - 1));
  }

  /// Returns the first and last column that `triangle` overlaps in `row`, with a margin for rounding error.
  std::pair<int, int> get_column_range(const std::array<Vec2, 3>& triangle, int row) const {
    constexpr double kCellMargin = 1e-3;
    double left = kInfinity;
    double right = -kInfinity;
    for (int k = 0; k < 3; ++k) {
      const Vec2 a = (triangle[k] - low_) * cells_per_unit_;
      const Vec2 b = (triangle[(k + 1) % 3] - low_) * cells_per_unit_;
      const auto [bottom, top] = std::minmax(a.y, b.y);
      if (bottom == top || top < row - kCellMargin || bottom > row + 1 + kCellMargin) continue;
      for (const double y : {row - kCellMargin, row + 1 + kCellMargin}) {
        const double x = glm::mix(a.x, b.x, (std::clamp(y, bottom, top) - a.y) / (b.y - a.y));
        left = std::min(left, x);
        right = std::max(right, x);
      }
    }
    const auto to_column = [&](double x) { return static_cast<int>(std::clamp(x, 0.0, cell_counts_.x - 1.0)); };
    return {to_column(left - kCellMargin), to_column(right + kCellMargin)};
  }

  const LinkedRings& rings_;
  Vec2 low_{kInfinity};
  Vec2 cells_per_unit_{0};
  glm::ivec2 cell_counts_{1};
  std::vector<std::uint32_t> heads_;
  std::vector<Entry> entries_;
};

class EarClipper : LinkedRings {
 public:
  EarClipper(LinkedRings rings, bool has_step_limit)
      : LinkedRings(std::move(rings)), versions_(vertices.size()), has_step_limit_(has_step_limit) {}

  /// Returns nullopt if the ear tests exceed the step limit.
  std::optional<std::vector<Triangle>> clip_all_rings() && {
    triangles_.reserve(vertices.size());
    for (std::uint32_t start = 0; start < vertices.size(); ++start) {
      if (vertices[start].next != kNoIndex) clip_ring(start);
      if (is_over_step_limit()) return std::nullopt;
    }
    return std::move(triangles_);
  }

 private:
  struct Candidate {
    float cost;
    std::uint32_t vertex_index;
    std::uint32_t version;

    bool operator<(const Candidate& other) const { return cost > other.cost; }
  };

  bool is_over_step_limit() const {
    return has_step_limit_ && step_count_ > kMaxStepsPerTriangle * triangles_.size() + kMaxExtraSteps;
  }

  std::vector<std::uint32_t> collect_ring(std::uint32_t start) const {
    std::vector<std::uint32_t> ring{start};
    while (vertices[ring.back()].next != start) ring.push_back(vertices[ring.back()].next);
    return ring;
  }

  /// Returns whether the triangle at vertex `i` has a zero-length edge. Such a triangle is always an ear.
  bool is_degenerate(std::uint32_t i) const {
    return get_previous_position(i) == vertices[i].position || get_next_position(i) == vertices[i].position ||
           get_previous_position(i) == get_next_position(i);
  }

  /// Queues vertex `i` as an ear candidate, and invalidates its earlier entries.
  void enqueue_vertex(std::uint32_t i) {
    const Vec2 diagonal = get_next_position(i) - get_previous_position(i);
    const double squared_length = glm::dot(diagonal, diagonal);
    // A vertex that is collinear to within rounding error would produce a sliver, so its cost defers it until after its
    // neighbors.
    const double cost = is_degenerate(i)                             ? 0
                        : get_orientation(i) < 1e-9 * squared_length ? 1e12 * squared_length
                                                                     : squared_length;
    ++versions_[i];
    if (cost == 0 || get_orientation(i) > 0) queue_.push({static_cast<float>(std::min(cost, 1e38)), i, versions_[i]});
  }

  void clip_vertex(std::uint32_t i) {
    const auto [position, point_index, previous, next] = vertices[i];
    triangles_.push_back({vertices[previous].point_index, point_index, vertices[next].point_index});
    vertices[previous].next = next;
    vertices[next].previous = previous;
    vertices[i].next = kNoIndex;
  }

  /// Repeatedly clips every second vertex, without ear tests. Returns a remaining vertex.
  std::uint32_t clip_alternate_vertices(std::uint32_t start, std::size_t remaining_count) {
    for (; remaining_count > 2; --remaining_count) {
      clip_vertex(vertices[start].next);
      start = vertices[start].next;
    }
    return start;
  }

  /// Triangulates a ring that has reflex vertices. Returns a remaining vertex.
  std::uint32_t clip_ears(std::span<const std::uint32_t> ring, ReflexVertexGrid reflex_grid) {
    queue_ = {};
    for (const std::uint32_t i : ring) enqueue_vertex(i);
    std::uint32_t start = ring.front();
    std::size_t remaining_count = ring.size();
    for (std::size_t count_at_last_retry = 0; remaining_count > 3 && !is_over_step_limit();) {
      if (queue_.empty()) {
        // Retries every vertex. If none is an ear, the ring is degenerate or self-intersecting, and any clipping order
        // is valid: the signed triangles still sum to the ring.
        if (std::exchange(count_at_last_retry, remaining_count) == remaining_count) break;
        for (const std::uint32_t i : collect_ring(start)) enqueue_vertex(i);
        continue;
      }
      check_deadline();
      const auto [cost, i, version] = queue_.top();
      queue_.pop();
      if (version != versions_[i] ||
          (!is_degenerate(i) && reflex_grid.has_vertex_in_triangle(get_previous_position(i), vertices[i].position,
                                                                   get_next_position(i), step_count_)))
        continue;
      start = vertices[i].next;
      clip_vertex(i);
      enqueue_vertex(vertices[start].previous);
      enqueue_vertex(start);
      --remaining_count;
    }
    return is_over_step_limit() ? start : clip_alternate_vertices(start, remaining_count);
  }

  void clip_ring(std::uint32_t start) {
    const std::vector<std::uint32_t> ring = collect_ring(start);
    std::vector<std::uint32_t> reflex_vertices;
    for (const std::uint32_t i : ring) {
      if (get_orientation(i) <= 0) reflex_vertices.push_back(i);
    }
    start = reflex_vertices.empty() ? clip_alternate_vertices(start, ring.size())
                                    : clip_ears(ring, ReflexVertexGrid(*this, reflex_vertices));
    for (const std::uint32_t i : collect_ring(start)) vertices[i].next = kNoIndex;
  }

  std::vector<std::uint32_t> versions_;
  bool has_step_limit_;
  std::size_t step_count_ = 0;
  std::priority_queue<Candidate> queue_;
  std::vector<Triangle> triangles_;
};

bool has_inverted_triangle(std::span<const Vec2> points, std::span<const Triangle> triangles) {
  return std::ranges::any_of(triangles, [&](const Triangle& t) {
    const Vec2 u = points[t[1]] - points[t[0]];
    const Vec2 v = points[t[2]] - points[t[0]];
    return cross(u, v) < -1e-9 * (glm::dot(u, u) + glm::dot(v, v));
  });
}

/// The result has inverted triangles if rings cross, and may have some if they touch.
std::vector<Triangle> triangulate_separate_rings(std::span<const Vec2> points,
                                                 std::span<const std::uint32_t> ring_ends) {
  const auto clip_ears = [&](bool has_step_limit) {
    return EarClipper(eliminate_holes(points, ring_ends), has_step_limit).clip_all_rings();
  };
  if (auto triangles = clip_ears(true)) return std::move(*triangles);
  if (auto triangles = triangulate_by_sweep(points, ring_ends); triangles && !has_inverted_triangle(points, *triangles))
    return std::move(*triangles);
  return clip_ears(false).value_or(std::vector<Triangle>());
}

}  // namespace

std::vector<Triangle> triangulate_rings(std::span<const Vec2> points, std::span<const std::uint32_t> ring_ends) {
  std::vector<Triangle> triangles = triangulate_separate_rings(points, ring_ends);
  if (!has_inverted_triangle(points, triangles)) return triangles;

  // Touching rings are rare, so they are handled only after a failure. Features about as small as one tolerance are
  // merged by the next.
  for (const double relative_tolerance : {1e-10, 1e-8, 1e-6}) {
    SplitRings split_rings = split_touching_rings(points, ring_ends, relative_tolerance);
    std::vector<Vec2> split_points;
    split_points.reserve(split_rings.point_indices.size());
    for (const std::uint32_t i : split_rings.point_indices) split_points.push_back(points[i]);
    const std::vector<Triangle> split_triangles = triangulate_separate_rings(split_points, split_rings.ring_ends);
    triangles = std::move(split_rings.slivers);
    for (const auto& [a, b, c] : split_triangles) {
      triangles.push_back({split_rings.point_indices[a], split_rings.point_indices[b], split_rings.point_indices[c]});
    }
    if (!has_inverted_triangle(split_points, split_triangles)) break;
  }
  return triangles;
}

}  // namespace kerf
