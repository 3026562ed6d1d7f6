#include "kerf/parts.h"

#include "common/model_support.h"
#include "kerf/measure.h"

namespace kerf::testing {
namespace {

using ::testing::ElementsAre;

/// Shape 0 is a bar from x = 0 to 10, of which shape 1 removes all beyond 7. Shapes 2 and 3 are cubes at 20 and 30.
constexpr std::string_view kPartsScript = R"(module bar() difference() {
  cube([10, 1, 1]);
  translate([7, -1, -1]) cube([5, 3, 3]);
}
%sphere(50);
color("red") bar();
for (x = [20, 30]) translate([x, 0, 0]) cube(1);
)";

std::pair<double, double> compute_x_range(const FilteredSolid& filtered) {
  const Bounds bounds = compute_exact_bounds(filtered.solid).value_or(Bounds{});
  return {bounds.low[0], bounds.high[0]};
}

TEST(Parts, StatementsEncloseTheShapesOfAllTheirInstances) {
  const Model model = parse_script(kPartsScript);
  EXPECT_THAT(find_statement_shapes(model, model.find_call_stack(1).front()), ElementsAre(1));
  EXPECT_THAT(find_statement_shapes(model, model.find_call_stack(1).back()), ElementsAre(0, 1));
  EXPECT_THAT(find_statement_shapes(model, model.find_call_stack(3).front()), ElementsAre(2, 3));
  EXPECT_THAT(find_statement_shapes(model, {"cube", {"other.scad", 2, 3}}), ElementsAre());
}

TEST(Parts, HiddenShapesAreEmpty) {
  const Solid solid = parse_script(kPartsScript).solid;
  const FilteredSolid without_bar = filter_shapes(solid, {{0}});
  EXPECT_EQ(compute_x_range(without_bar), std::pair(20.0, 31.0));
  EXPECT_THAT(without_bar.original_ids, ElementsAre(1, 2, 3));
  EXPECT_EQ(compute_x_range(filter_shapes(solid, {{3, 1, 2}})), std::pair(0.0, 10.0));
}

TEST(Parts, IsolatedShapesAreStillCut) {
  const Solid solid = parse_script(kPartsScript).solid;
  const FilteredSolid bar = filter_shapes(solid, {}, {{0}});
  EXPECT_EQ(compute_x_range(bar), std::pair(0.0, 7.0));
  EXPECT_THAT(bar.original_ids, ElementsAre(0, 1));
  EXPECT_EQ(compute_x_range(filter_shapes(solid, {}, {{1}})), std::pair(7.0, 12.0));
  EXPECT_EQ(compute_x_range(filter_shapes(solid, {{2}}, {{2, 3}})), std::pair(30.0, 31.0));

  const Solid cubes = Solid::cube({4, 1, 1}) | Solid::cube({4, 1, 1}).translated({6, 0, 0});
  EXPECT_EQ(compute_x_range(filter_shapes(Solid::cube({8, 2, 2}) & cubes, {}, {{2}})), std::pair(6.0, 8.0));
}

TEST(Parts, DeepTreesNeedNoRecursion) {
  Solid solid = Solid::cube({1, 1, 1});
  for (int i = 1; i < 30'000; ++i) solid = solid | Solid::cube({1, 1, 1}).translated({2.0 * i, 0, 0});
  EXPECT_EQ(compute_x_range(filter_shapes(solid, {}, {{5}})), std::pair(10.0, 11.0));
}

}  // namespace
}  // namespace kerf::testing
