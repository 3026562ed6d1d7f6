#include <algorithm>
#include <vector>

#include "polygon/snap_rounding.h"

#include "polygon/polygon_support.h"

namespace kerf::testing {
namespace {

TEST(SnapRounding, LeavesEdgesThatIntersectOnlyAtEndpoints) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    Random random(seed);
    std::vector<GridEdge> edges =
        make_random_edges(random, random.uniform_int(2, 30), random.uniform_int(1, 9), random.uniform_int(2, 20));
    snap_round_edges(edges);
    for (const GridEdge& a : edges) {
      const auto is_interior_point = [&](const Vec2& p) {
        return a.get_side(p) == 0 && glm::dot(p - a.start, p - a.end) < 0;
      };
      const auto intersects = [&](const GridEdge& b) {
        return is_proper_crossing(a, b) || is_interior_point(b.start) || is_interior_point(b.end);
      };
      ASSERT_TRUE(std::ranges::none_of(edges, intersects)) << seed;
    }
  }
}

}  // namespace
}  // namespace kerf::testing
