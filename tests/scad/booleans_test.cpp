#include <algorithm>

#include "common/model_support.h"

namespace kerf::testing {
namespace {

/// Booleans of boxes with integer vertices, so that faces often coincide, and a predicate for their points.
struct BoxTreeCase {
  std::string csg;
  std::function<bool(const Vec3&)> contains;
};

BoxTreeCase make_random_boxes(Random& random, int dimension, int depth) {
  if (depth == 0) {
    Vec3 low{random.uniform_int(0, 3), random.uniform_int(0, 3), random.uniform_int(0, 3)};
    Vec3 size{random.uniform_int(1, 4), random.uniform_int(1, 4), random.uniform_int(1, 4)};
    if (dimension == 2) std::tie(low.z, size.z) = std::pair(-0.5, 1);
    const std::string box =
        std::format("{}([{}, {}, {}]);", dimension == 2 ? "square" : "cube", size.x, size.y, size.z);
    return {make_translate_csg(low, box), [=](const Vec3& p) { return Box{low, low + size}.overlaps({p, p}); }};
  }
  const int kind = random.uniform_int(0, 4) / 2;
  const BoxTreeCase a = make_random_boxes(random, dimension, depth - 1);
  const BoxTreeCase b = make_random_boxes(random, dimension, random.uniform_int(0, depth - 1));
  return {std::format("{}() {{ {} {} }}", std::array{"union", "difference", "intersection"}[kind], a.csg, b.csg),
          [kind, a = a.contains, b = b.contains](const Vec3& p) {
            return kind == 0 ? a(p) || b(p) : a(p) && b(p) == (kind == 2);
          }};
}

/// The centers of the unit cells that a solid contains.
std::vector<Vec3> collect_cell_centers(const BoxTreeCase& tree) {
  std::vector<Vec3> cells;
  for (int i = 0; i < 7 * 7 * 7; ++i) {
    const Vec3 center = Vec3(glm::ivec3(i % 7, i / 7 % 7, i / 49)) + 0.5;
    if (tree.contains(center)) cells.push_back(center);
  }
  return cells;
}

Model parse_for_export(std::string_view csg) {
  return parse_model(csg, {}, {.openscad_arguments = {"--render", ""}});
}

TEST(Booleans, OfRandomBoxesContainTheExpectedPoints) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const BoxTreeCase solid = make_random_boxes(random, 3, 4);
    EXPECT_TRUE(contains_same_points(MeasuredSolid(solid.csg), {Vec3(0), Vec3(7)}, solid.contains)) << seed;
    const BoxTreeCase flat = make_random_boxes(random, 2, 4);
    const Box slab{{0, 0, -0.5}, {7, 7, 0.5}};
    EXPECT_TRUE(contains_same_points(MeasuredSolid(parse_for_export(flat.csg)), slab, flat.contains)) << seed;
    EXPECT_TRUE(contains_same_points(MeasuredSolid("render() " + flat.csg), slab, flat.contains)) << seed;
  }
}

TEST(Booleans, HaveTheExpectedBoundaryMesh) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const BoxTreeCase tree = make_random_boxes(random, 3, 4);
    const std::vector<Vec3> cells = collect_cell_centers(tree);
    Box tight;
    for (const Vec3& cell : cells) tight.add(Box{cell - 0.5, cell + 0.5});
    const Box hull = MeasuredSolid("hull() " + tree.csg).get_bounds();
    EXPECT_TRUE(cells.empty() ? hull.empty() : has_bounds(hull, tight.low, tight.high)) << seed;
    if (cells.empty()) continue;

    const auto is_near_a_cell = [&](const Vec3& reach) {
      return [&cells, reach](const Vec3& p) {
        return std::ranges::any_of(cells,
                                   [&](const Vec3& cell) { return Box{cell - reach, cell + reach}.overlaps({p, p}); });
      };
    };
    const auto in_cut = [&](const Vec3& p) { return tree.contains({p.x, p.y, 3.5}); };
    const Box slab{{0, 0, -0.4}, {7, 7, 0.4}};
    EXPECT_TRUE(contains_same_points(MeasuredSolid("projection() " + tree.csg), slab, is_near_a_cell({0.5, 0.5, 9})))
        << seed;
    EXPECT_TRUE(contains_same_points(
        MeasuredSolid("projection(cut = true) " + make_translate_csg({0, 0, -3.5}, tree.csg)), slab, in_cut))
        << seed;
    EXPECT_TRUE(contains_same_points(MeasuredSolid("minkowski() {" + tree.csg + "cube(0.6, true); }"), tight,
                                     is_near_a_cell(Vec3(0.8))))
        << seed;
  }
}

TEST(Booleans, GrowByTheRadiusOfASphere) {
  const char* rotated = "multmatrix([[0.36, 0.48, -0.8, 0], [-0.8, 0.6, 0, 0], [0.48, 0.64, 0.6, 0], [0, 0, 0, 1]])";
  for (unsigned seed = 0; seed < 24; ++seed) {
    Random random(seed);
    const BoxTreeCase tree = make_random_boxes(random, 3, 4);
    const std::vector<Vec3> cells = collect_cell_centers(tree);
    if (cells.empty()) continue;
    const MeasuredSolid solid(
        std::format("minkowski() {{ {} {} sphere(r = 0.7, $fn = 32); }}", tree.csg, seed % 2 == 0 ? rotated : ""));
    for (int i = 0; i < 2000; ++i) {
      const Vec3 point = random.uniform_point(solid.get_bounds());
      const auto compute_distance = [&](const Vec3& cell) {
        return glm::length(glm::max(glm::abs(point - cell) - 0.5, 0.0));
      };
      const double distance = compute_distance(std::ranges::min(cells, {}, compute_distance));
      // The sphere's facets lie between these radii.
      if (distance > 0.69 && distance < 0.7) continue;
      ASSERT_EQ(solid.contains(point), distance < 0.7) << seed << ", " << i;
    }
  }
}

TEST(Booleans, TreatEmptyOperandsAsEmptySolids) {
  EXPECT_EQ(MeasuredSolid("difference() { cube(0); cube(1); }").estimate_volume(), 0);
  EXPECT_EQ(MeasuredSolid("intersection() { cube(1); cube(0); }").estimate_volume(), 0);
  EXPECT_DOUBLE_EQ(MeasuredSolid("difference() { cube(1); cube(0); group(); }").compute_volume(), 1);
}

TEST(Booleans, OfAnExportKeepTheDimensionOfTheFirstChild) {
  const Model solid = parse_for_export("union() { cube(2); square(9); }");
  EXPECT_DOUBLE_EQ(MeasuredSolid(solid).compute_volume(), 8);
  EXPECT_THAT(format_warnings(solid), HasSubstr("a 2D child is skipped"));
  const Model flat = parse_for_export("square(3); cube(9);");
  EXPECT_DOUBLE_EQ(MeasuredSolid(flat).compute_volume(), 9);
  EXPECT_THAT(format_warnings(flat), HasSubstr("a 3D child is skipped"));
}

TEST(Booleans, OfAPreviewCombine2dAnd3dChildren) {
  const std::string cube = make_translate_csg({5, 0, 0}, "cube(2);");
  for (const std::string& csg : {"square(3);" + cube, cube + "square(3);"}) {
    const Model model = parse_model(csg);
    EXPECT_DOUBLE_EQ(MeasuredSolid(model).compute_volume(), 9 + 8);
    EXPECT_EQ(format_warnings(model), "");
  }
  const MeasuredSolid cut("difference() { square(4); cube(2); }");
  EXPECT_TRUE(cut.contains({1, 1, -0.25}));
  EXPECT_FALSE(cut.contains({1, 1, 0.25}));
}

TEST(Multmatrix, Moves2dShapesOutOfTheirPlaneOnlyInAPreview) {
  const std::string upright = "multmatrix([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 3], [0, 0, 0, 1]]) square(2);";
  EXPECT_TRUE(has_bounds(MeasuredSolid(upright).get_bounds(), {0, -0.5, 3}, {2, 0.5, 5}));
  const std::string raised = make_translate_csg({0, 0, 7}, "square(2);");
  EXPECT_TRUE(has_bounds(MeasuredSolid(raised).get_bounds(), {0, 0, 6.5}, {2, 2, 7.5}));
  EXPECT_TRUE(has_bounds(MeasuredSolid(parse_for_export(raised)).get_bounds(), {0, 0, -0.5}, {2, 2, 0.5}));
  EXPECT_TRUE(has_bounds(MeasuredSolid("render() " + raised).get_bounds(), {0, 0, -0.5}, {2, 2, 0.5}));
  // One subtree serves as a slab and as the operand of an extrusion.
  const MeasuredSolid both(raised + "linear_extrude(height = 3) " + raised);
  EXPECT_TRUE(has_bounds(both.get_bounds(), {0, 0, 0}, {2, 2, 7.5}));
  EXPECT_DOUBLE_EQ(both.compute_volume(), 4 + 12);
}

TEST(Multmatrix, ShearsAndMirrors) {
  const MeasuredSolid solid("multmatrix([[-2, 1, 0, 0], [0, 1, 0, 0], [0, 0, 1, 3], [0, 0, 0, 1]]) cube(1);");
  EXPECT_TRUE(has_bounds(solid.get_bounds(), {-2, 0, 3}, {1, 1, 4}));
  EXPECT_DOUBLE_EQ(solid.compute_volume(), 2);
}

TEST(Multmatrix, Transforms2dShapesOnlyWithinTheirPlane) {
  const MeasuredSolid flat(
      "offset(delta = 1) multmatrix([[-2, 0, 0, 0], [0, 1, 0, 0], [0, 0, 5, 7], [0, 0, 0, 1]]) square(1);");
  EXPECT_TRUE(has_bounds(flat.get_bounds(), {-3, -1, -0.5}, {1, 2, 0.5}));
  EXPECT_TRUE(has_bounds(MeasuredSolid(parse_for_export(make_translate_csg({1, 0, 7}, "square(1);"))).get_bounds(),
                         {1, 0, -0.5}, {2, 1, 0.5}));
}

TEST(Multmatrix, ThatIsSingularOrNotFiniteIsSkipped) {
  for (const char* row : {"[0, 0, 0, 0]", "[nan, 0, 0, 0]", "[1, 0, 0, -inf]"}) {
    const Model model =
        parse_model(std::format("multmatrix([{}, [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]) cube(1);", row));
    EXPECT_EQ(model.solid.node(), nullptr) << row;
    EXPECT_THAT(format_warnings(model), HasSubstr("multmatrix: skipped")) << row;
  }
}

TEST(Color, OutermostWinsAndUnsetColorsAreIgnored) {
  const auto get_leaf_color = [](const char* csg) { return collect_leaves(parse_model(csg)).at(0).color; };
  EXPECT_EQ(get_leaf_color("color([1, 0, 0, 0.5]) color([0, 1, 0, 1]) cube(1);"), (Color{1, 0, 0, 0.5}));
  EXPECT_EQ(get_leaf_color("color([-1, -1, -1, 1]) color([0, 1, 0, 1]) cube(1);"), (Color{0, 1, 0, 1}));
  EXPECT_EQ(get_leaf_color("render() color([0, 0, 1, 1]) square(1);"), (Color{0, 0, 1, 1}));
  EXPECT_EQ(get_leaf_color("linear_extrude(1) color([0, 0, 1, 1]) square(1);"), std::nullopt);
  EXPECT_EQ(get_leaf_color("hull() color([0, 0, 1, 1]) cube(1);"), std::nullopt);
}

TEST(Modifiers, ABackgroundChildIsDrawnButIsNoOperand) {
  const Model model = parse_model("difference() { %cube(9); cube(2); cube(1); }");
  EXPECT_NEAR(MeasuredSolid(model).estimate_volume(), 7, 0.05);
  EXPECT_EQ(std::ranges::count(collect_leaves(model), true, &Leaf::background), 1);
}

TEST(Modifiers, SurviveOperationsThatMakeANewShape) {
  const Model model = parse_model(make_translate_csg({0, 0, 5}, "hull() { %cube(9); #cube(2); cube(1); }"));
  EXPECT_NEAR(MeasuredSolid(model).estimate_volume(), 8, 1e-6);
  const std::vector<Leaf> leaves = collect_leaves(model);
  ASSERT_EQ(leaves.size(), 3);
  EXPECT_TRUE(leaves[1].background && has_bounds(leaves[1].bounds, {0, 0, 5}, {9, 9, 14}));
  EXPECT_TRUE(leaves[2].highlight && has_bounds(leaves[2].bounds, {0, 0, 5}, {2, 2, 7}));
}

}  // namespace
}  // namespace kerf::testing
