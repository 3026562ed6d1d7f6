#include <cmath>
#include <cstdlib>

#include "common/model_support.h"

namespace kerf::testing {
namespace {

TEST(Syntax, ErrorsGiveFileLineAndColumn) {
  EXPECT_EQ(get_csg_error("group() {\n  cube(size = [1, 2 3]);\n}"),
            "model.csg:2:21: Parser error: syntax error: expected ',' or ']', found '3'");
  EXPECT_EQ(get_csg_error("group() {\n  cube(1);\n"),
            "model.csg:3:1: Parser error: syntax error: expected '}', found the end of the file");
  EXPECT_EQ(get_csg_error("cube(1);\n}"), "model.csg:2:1: Parser error: syntax error: expected a statement, found '}'");
  EXPECT_THAT(get_csg_error("cube(size = width);"), HasSubstr("model.csg:1:13: the variable 'width' is not part of"));
  EXPECT_EQ(get_csg_error("cube(1); /* open"), "model.csg:1:10: Parser error: unterminated comment");
  EXPECT_EQ(get_csg_error("import(\"a.stl);"), "model.csg:1:8: Parser error: unterminated string");
  EXPECT_THAT(get_csg_error("\x01"),
              HasSubstr("model.csg:1:1: Parser error: syntax error: expected a statement, found the byte 0x01"));
}

TEST(Syntax, ColumnsCountCharactersNotBytes) {
  EXPECT_THAT(get_csg_error("\xEF\xBB\xBF/* é */ ?"), HasSubstr("model.csg:1:9:"));
}

TEST(Syntax, NamesUnsupportedNodes) {
  EXPECT_THAT(get_csg_error("cube(1);\n roof() square(1);"), HasSubstr("model.csg:2:2: roof: kerf does not render"));
  EXPECT_THAT(get_csg_error("translate([1, 0, 0]) cube(1);"), HasSubstr("'translate' is not part of the .csg format"));
  EXPECT_THAT(get_csg_error("sphere(r = \"big\");"), HasSubstr("sphere: 'r' must be a number"));
}

TEST(Syntax, ReportsTheFirstOfSeveralErrors) {
  std::string csg;
  for (int i = 0; i < 200; ++i) csg += std::format("sphere(r = {}, $fn = {});\n", i + 1, i < 70 ? 8 : 1e6);
  EXPECT_THAT(get_csg_error(csg), HasSubstr("model.csg:71:1: sphere: 1000000 segments are over the limit"));
}

TEST(Syntax, ReadsCommentsExponentsAndUndef) {
  const MeasuredSolid solid("// one\ncube(/* ) */ size = [2e0, +3, .5E+1,], center = undef);;");
  EXPECT_TRUE(has_bounds(solid.get_bounds(), {0, 0, 0}, {2, 3, 5}));
}

TEST(Syntax, RoundsNumbersCorrectly) {
  Random random(5);
  for (int i = 0; i < 2000; ++i) {
    const double value = random.uniform_real(-1, 1) * std::pow(10, random.uniform_int(-6, 14));
    const std::string text = std::format("{:.{}g}", value, random.uniform_int(1, 17));
    EXPECT_EQ(MeasuredSolid(std::format("multmatrix([[1, 0, 0, {}], [0, 1, 0, 0], [0, 0, 1, 0]]) cube(1);", text))
                  .get_bounds()
                  .low.x,
              std::strtod(text.c_str(), nullptr));
  }
}

TEST(Syntax, AppliesRootAndDisableModifiers) {
  EXPECT_DOUBLE_EQ(MeasuredSolid("*cube(5); cube(2);").compute_volume(), 8);
  EXPECT_TRUE(has_bounds(MeasuredSolid("cube(5);" + make_translate_csg({9, 0, 0}, "!cube(2); !cube(3);")).get_bounds(),
                         Vec3(0), Vec3(2)));
}

TEST(Syntax, ReadsStatementsWithAndWithoutBraces) {
  const MeasuredSolid solid(
      "{ multmatrix([[1, 0, 0, 5]]) { union() group() cube(1); *gear(1 + (2)) { cube(9); } { cube(2); } group(); } ; } "
      "cube(1);");
  EXPECT_TRUE(has_bounds(solid.get_bounds(), Vec3(0), {7, 2, 2}));
  EXPECT_DOUBLE_EQ(solid.compute_volume(), 1 + 8 + 1);
  EXPECT_THAT(get_csg_error("size = 1;"), HasSubstr("model.csg:1:1: this statement is not part of"));
  EXPECT_THAT(get_csg_error("cube(1 + 2);"), HasSubstr("model.csg:1:8: this expression is not part of"));
}

TEST(Syntax, ReadsLongArgumentListsAndLocatesTheirErrors) {
  std::string points = "[0, 0]";
  for (int x = 1; x <= 1000; ++x) points += std::format(", [{}, 0]", x);
  const auto make_triangle = [&](std::string_view apex) {
    return std::format("polygon(points = [{}, [{}]]);", points, apex);
  };
  const std::string row = make_triangle("0, 2") + '\n';
  const MeasuredSolid solid("linear_extrude(1) {" + row + row + make_triangle("0, -4") + '}');
  EXPECT_NEAR(solid.compute_volume(), 1000 + 1000 + 2000, 1e-6);
  EXPECT_THAT(get_csg_error(row + make_triangle("0 ?") + '\n' + make_triangle("?")),
              HasSubstr(std::format("model.csg:2:{}: Parser error", make_triangle("0 ?").find('?') + 1)));
}

TEST(Syntax, NestsDeeperThanTheCallStack) {
  constexpr int kDepth = 100'000;
  std::string csg = "hull() {";
  for (int i = 0; i < kDepth; ++i) csg += "union() { cube(1);";
  csg += "cube(2);" + std::string(kDepth + 1, '}');
  EXPECT_NEAR(MeasuredSolid(csg).compute_volume(), 8, 1e-9);
}

TEST(Syntax, EvaluatesRepeatedSubtreesOnce) {
  const std::string part = "hull() { cube(1); sphere(1); }";
  const std::vector<Leaf> leaves = collect_leaves(parse_model(part + make_translate_csg({5, 0, 0}, part)));
  ASSERT_EQ(leaves.size(), 2);
  EXPECT_EQ(leaves[0].shape, leaves[1].shape);
}

TEST(Syntax, MergesRepeatedWarnings) {
  EXPECT_EQ(format_warnings(parse_model("cube(1);\ncube(0);\ncube(-1);", "model.csg")),
            "model.csg:2:1: cube: skipped, since the size is zero, negative or not finite (and 1 more like it)\n");
}

TEST(Syntax, AnyPrefixOfAFileFailsWithASourceLocation) {
  const std::string csg =
      "difference() { #color([1, 0, 0, 1]) cube(size = [1, 2, 3]); /* c */ import(file = \"a\\\"\");";
  for (std::size_t length = 1; length <= csg.size(); ++length) {
    EXPECT_THAT(get_csg_error(csg.substr(0, length)), ::testing::StartsWith("model.csg:1:")) << length;
  }
}

}  // namespace
}  // namespace kerf::testing
