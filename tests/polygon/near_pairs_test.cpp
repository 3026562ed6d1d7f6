#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "polygon/near_pairs.h"

#include "polygon/polygon_support.h"

namespace kerf::testing {
namespace {

TEST(NearPairs, FindsEveryPairWithinOneGridStep) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const std::vector<GridEdge> edges = make_random_edges(random, 400, 300, 4 << seed / 2);
    std::set<std::pair<std::uint32_t, std::uint32_t>> found_pairs;
    for_each_near_pair(edges, [&](std::uint32_t i, std::uint32_t j) { found_pairs.emplace(i, j); });
    for (std::uint32_t j = 0; j < edges.size(); ++j) {
      for (std::uint32_t i = 0; i < j; ++i) {
        const GridEdge& a = edges[i];
        const GridEdge& b = edges[j];
        const double gap = std::min(
            {compute_segment_distance(a.start, a.end, b.start), compute_segment_distance(a.start, a.end, b.end),
             compute_segment_distance(b.start, b.end, a.start), compute_segment_distance(b.start, b.end, a.end)});
        ASSERT_TRUE(found_pairs.contains({i, j}) || (gap > 1 && !is_proper_crossing(a, b))) << seed;
      }
    }
  }
}

TEST(NearPairs, SeparatesLongParallelDiagonalEdges) {
  std::vector<GridEdge> hatch;
  for (int i = 0; i < 50'000; ++i) add_edge(hatch, {99 * i, 0}, {99 * i + 1e9, 1e9}, {1, 0});
  // Testing all pairs would exceed the pair limit and throw.
  for_each_near_pair(hatch, [](std::uint32_t i, std::uint32_t j) { FAIL() << i << " is not near " << j; });
}

}  // namespace
}  // namespace kerf::testing
