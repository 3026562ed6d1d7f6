#include "common/model_support.h"

namespace kerf::testing {
namespace {

Box compute_text_bounds(std::string_view content, std::string_view arguments = "") {
  return MeasuredSolid(std::format("text(text = \"{}\", size = 10, {});", content, arguments)).get_bounds();
}

TEST(Text, HasTheMetricsOfLiberationSans) {
  // In the font, H spans x = 168 to 1312 and y = 0 to 1409 of an em of 2048.
  const double unit = 10 / 0.72 / 2048;
  EXPECT_TRUE(has_bounds(compute_text_bounds("H"), {168 * unit, 0, -0.5}, {1312 * unit, 1409 * unit, 0.5}, 0.02));
}

TEST(Text, KeepsTheHolesOfLetters) {
  const MeasuredSolid letter("text(\"O\", 10);");
  const Box box = letter.get_bounds();
  EXPECT_FALSE(letter.contains(box.get_center()));
  EXPECT_TRUE(letter.contains({box.low.x + 0.5, box.get_center().y, 0}));
}

TEST(Text, IsCentered) {
  const Box box = compute_text_bounds("HOH", R"(halign = "center", valign = "center")");
  EXPECT_NEAR(box.get_center().x, 0, 0.2);
  EXPECT_NEAR(box.get_center().y, 0, 0.15);
  EXPECT_TRUE(has_bounds(compute_text_bounds("HOH", R"(halign = "default", valign = "default")"),
                         compute_text_bounds("HOH").low, compute_text_bounds("HOH").high));
}

TEST(Text, RunsInEachDirection) {
  const auto first_is_tall = [](const char* direction) {
    const MeasuredSolid word(std::format(R"(text("I_", 10, direction = "{}");)", direction));
    return word.contains({word.get_bounds().low.x + 0.5, 5, 0});
  };
  EXPECT_TRUE(first_is_tall("ltr"));
  EXPECT_FALSE(first_is_tall("rtl"));
  const Box column = compute_text_bounds("III", R"(direction = "ttb")");
  EXPECT_LT(column.size().x, 2);
  EXPECT_LT(column.low.y, -30);
}

TEST(Text, ChoosesFontsAndStyles) {
  EXPECT_GT(compute_text_bounds("I", R"(font = "Liberation Sans:style=Bold")").size().x,
            1.3 * compute_text_bounds("I").size().x);
  const char* mono = R"(font = "Liberation Mono")";
  EXPECT_NEAR(compute_text_bounds("iiH", mono).high.x, compute_text_bounds("WWH", mono).high.x, 1e-9);
}

TEST(Text, FallsBackToAnotherFont) {
  // Liberation Sans has the Cyrillic fita, U+0472, and Liberation Mono does not.
  const std::string csg = "text(\"\xD1\xB2\", 10, \"Liberation Mono\");";
  EXPECT_EQ(format_warnings(parse_model(csg)), "");
  // The letter is round, unlike the box of a missing glyph.
  const MeasuredSolid letter(csg);
  const Box box = letter.get_bounds();
  EXPECT_GT(box.size().y, 8);
  EXPECT_FALSE(letter.contains({box.low.x + 0.1, box.low.y + 0.1, 0}));
  // The letters around it keep their own font.
  const char* mono = R"(font = "Liberation Mono")";
  EXPECT_NEAR(compute_text_bounds("\xD1\xB2iiH", mono).high.x, compute_text_bounds("\xD1\xB2WWH", mono).high.x, 1e-9);
}

TEST(Text, WarnsOfACharacterThatNoFontHas) {
  EXPECT_THAT(format_warnings(parse_model("text(\"a\xF4\x8F\xBF\xBE\");")), HasSubstr("U+10FFFE"));
  EXPECT_EQ(parse_model("text(\" \");").solid.node(), nullptr);
}

}  // namespace
}  // namespace kerf::testing
