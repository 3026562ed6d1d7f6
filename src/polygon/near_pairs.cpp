// Finds candidate pairs of edges by binary space partitioning (BSP). A split line may follow an edge, so long diagonal
// edges separate as quickly as short ones.
#include "polygon/near_pairs.h"

#include <algorithm>
#include <array>
#include <random>

#include "support/deadline.h"
#include "support/size_limits.h"

namespace kerf {
namespace {

/// In grid steps: one for the query distance, and one for rounding error.
constexpr double kMargin = 2;

struct SplitLine {
  Vec2 normal;
  double offset;

  static SplitLine from_edge(const GridEdge& edge) {
    const Vec2 normal = glm::normalize(Vec2(edge.start.y - edge.end.y, edge.end.x - edge.start.x));
    return {normal, glm::dot(normal, edge.start)};
  }

  double get_signed_distance(const Vec2& point) const { return glm::dot(normal, point) - offset; }
};

/// The part of an edge that lies in a BSP cell.
struct EdgeSegment {
  Vec2 from, to;
  std::uint32_t edge_index;
};

class PairFinder {
 public:
  PairFinder(std::span<const GridEdge> edges, const PairVisitor& visit) : edges_(edges), visit_(visit) {}

  /// Allows up to `max_failed_splits` splits that keep 90% or more of the candidate pairs, because they may enable
  /// effective splits below them, then tests all pairs.
  void search_cell(std::vector<EdgeSegment> cell, int max_failed_splits) {
    constexpr std::size_t kMinSegmentCountForRetry = 256;
    if (cell.size() <= kMaxLeafSegmentCount) return test_all_pairs(cell);
    check_deadline();
    const SplitLine split_line = choose_split_line(cell);
    std::vector<EdgeSegment> above = clip_above(split_line, cell);
    std::vector<EdgeSegment> below = clip_above({-split_line.normal, -split_line.offset}, cell);
    const bool is_effective = compute_pair_fraction(above.size(), below.size(), cell.size()) < 0.9;
    if (!is_effective && (--max_failed_splits < 0 || cell.size() < kMinSegmentCountForRetry))
      return test_all_pairs(cell);
    cell = std::vector<EdgeSegment>();
    search_cell(std::move(above), max_failed_splits);
    search_cell(std::move(below), max_failed_splits);
  }

 private:
  static constexpr std::size_t kMaxLeafSegmentCount = 24;

  struct SegmentBounds {
    Vec2 low, high;
    SplitLine line;
  };

  /// Returns the fraction of a cell's candidate pairs that remains after a split.
  static double compute_pair_fraction(double above_count, double below_count, double total_count) {
    return (above_count * above_count + below_count * below_count) / (total_count * total_count);
  }

  /// Tries the medians of a random sample of `cell`, then the lines of the sampled edges, until a line keeps at most
  /// `kTargetPairFraction` of the pairs.
  SplitLine choose_split_line(std::span<const EdgeSegment> cell) {
    constexpr std::size_t kMaxSampleCount = 48;
    constexpr double kTargetPairFraction = 0.65;
    std::array<EdgeSegment, kMaxSampleCount> sample_storage;
    const std::span sample(sample_storage.data(), std::min(8 + cell.size() / 16, kMaxSampleCount));
    const std::size_t stride = cell.size() / sample.size();
    for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = cell[i * stride + random_() % stride];

    const auto make_median_line = [&](int axis) {
      const auto get_midpoint = [&](const EdgeSegment& segment) { return (segment.from[axis] + segment.to[axis]) / 2; };
      std::ranges::nth_element(sample, sample.begin() + sample.size() / 2, {}, get_midpoint);
      return SplitLine{{1 - axis, axis}, get_midpoint(sample[sample.size() / 2])};
    };
    SplitLine best_line{};
    double min_fraction = kInfinity;
    const int first_axis = static_cast<int>(random_() % 2);
    for (std::size_t i = 0; i < sample.size() + 2 && min_fraction > kTargetPairFraction; ++i) {
      const SplitLine split_line =
          i < 2 ? make_median_line(first_axis ^ i) : SplitLine::from_edge(edges_[sample[i - 2].edge_index]);
      int above_count = 0;
      int below_count = 0;
      for (const EdgeSegment& segment : sample) {
        const double from_distance = split_line.get_signed_distance(segment.from);
        const double to_distance = split_line.get_signed_distance(segment.to);
        above_count += std::max(from_distance, to_distance) >= -kMargin ? 1 : 0;
        below_count += std::min(from_distance, to_distance) <= kMargin ? 1 : 0;
      }
      if (const double fraction = compute_pair_fraction(above_count, below_count, sample.size());
          fraction < min_fraction) {
        min_fraction = fraction;
        best_line = split_line;
      }
    }
    return best_line;
  }

  /// Clips `cell` to the half-plane above `split_line`, extended by `kMargin` so that each near pair stays together on
  /// at least one side.
  static std::vector<EdgeSegment> clip_above(const SplitLine& split_line, std::span<const EdgeSegment> cell) {
    std::vector<EdgeSegment> clipped_segments;
    clipped_segments.reserve(cell.size());
    for (const EdgeSegment& segment : cell) {
      const double from_distance = split_line.get_signed_distance(segment.from) + kMargin;
      const double to_distance = split_line.get_signed_distance(segment.to) + kMargin;
      if (std::max(from_distance, to_distance) < 0) continue;
      EdgeSegment& clipped = clipped_segments.emplace_back(segment);
      if (std::min(from_distance, to_distance) >= 0) continue;
      (from_distance < 0 ? clipped.from : clipped.to) =
          segment.from + (segment.to - segment.from) * (from_distance / (from_distance - to_distance));
    }
    return clipped_segments;
  }

  static bool is_separated(const SplitLine& line, const EdgeSegment& segment) {
    const double from_distance = line.get_signed_distance(segment.from);
    const double to_distance = line.get_signed_distance(segment.to);
    return std::min(from_distance, to_distance) > kMargin || std::max(from_distance, to_distance) < -kMargin;
  }

  void test_all_pairs(std::span<const EdgeSegment> cell) {
    constexpr int kMaxDensePairCount = 25'000'000;
    constexpr std::size_t kDenseCellThreshold = 1000;
    segment_bounds_.clear();
    for (const auto& [from, to, edge_index] : cell) {
      segment_bounds_.push_back(
          {glm::min(from, to), glm::max(from, to) + kMargin, SplitLine::from_edge(edges_[edge_index])});
    }
    for (std::size_t j = 1; j < cell.size(); ++j) {
      if (j > kDenseCellThreshold) {
        check_deadline();
        check_limit(dense_pair_count_ += j, kMaxDensePairCount, "pairs of densely clustered edges");
      }
      const SegmentBounds& b = segment_bounds_[j];
      for (std::size_t i = 0; i < j; ++i) {
        const SegmentBounds& a = segment_bounds_[i];
        const Vec2 gap = glm::max(a.low, b.low) - glm::min(a.high, b.high);
        if (std::max(gap.x, gap.y) > 0 || is_separated(a.line, cell[j]) || is_separated(b.line, cell[i])) continue;
        visit_(cell[i].edge_index, cell[j].edge_index);
      }
    }
  }

  std::span<const GridEdge> edges_;
  const PairVisitor& visit_;
  std::minstd_rand random_;
  std::vector<SegmentBounds> segment_bounds_;
  double dense_pair_count_ = 0;
};

}  // namespace

void for_each_near_pair(std::span<const GridEdge> edges, const PairVisitor& visit) {
  constexpr int kMaxFailedSplitCount = 6;
  std::vector<EdgeSegment> segments;
  segments.reserve(edges.size());
  for (const GridEdge& edge : edges)
    segments.push_back({edge.start, edge.end, static_cast<std::uint32_t>(segments.size())});
  PairFinder(edges, visit).search_cell(std::move(segments), kMaxFailedSplitCount);
}

}  // namespace kerf
