#include <filesystem>
#include <format>
#include <string>
#include <string_view>
#include <vector>

#include <dlfcn.h>

#include "support/io/source.h"
#include "svg/svg_support.h"

namespace kerf::testing {
namespace {

/// Every glyph of this font advances 0.6 em, which is 12 pixels at this size.
std::string wrap_in_monospace(std::string_view body) {
  return std::format("<g font-family='Liberation Mono' font-size='20'>{}</g>", body);
}

::testing::AssertionResult renders_same_text(std::string_view body, std::string_view reference_body) {
  return renders_same(wrap_in_monospace(body), wrap_in_monospace(reference_body));
}

TEST(Text, AppliesPositionsAndAnchors) {
  constexpr std::string_view kReference = "<text x='20' y='50'>ABC</text>";
  EXPECT_TRUE(renders_same_text("<text x='20 32 44' y='50'>ABC</text>", kReference));
  EXPECT_TRUE(renders_same_text("<text x='38' y='50' text-anchor='middle'>A<tspan>B</tspan>C</text>", kReference));
  EXPECT_TRUE(renders_same_text("<text x='56' dy='2.5em' text-anchor='end'>ABC</text>", kReference));
  EXPECT_TRUE(renders_same_text("<text x='20' y='50'>A<tspan dx='5' dy='9'>B</tspan>C</text>",
                                "<text x='20 37' y='50 59'>ABC</text>"));
  EXPECT_TRUE(renders_same_text("<text x='20' y='50' rotate='90'>A</text>",
                                "<text transform='translate(20 50) rotate(90)'>A</text>"));
  EXPECT_TRUE(
      renders_same_text("<text y='50'>A<tspan baseline-shift='50%'>B</tspan></text>", "<text y='50 40'>AB</text>"));
  EXPECT_GE(
      RenderedSvg(wrap_in_monospace("<text y='50' dominant-baseline='hanging'>H</text>")).compute_painted_bounds().top,
      49);
}

TEST(Text, AppliesWhitespaceAndCaseRules) {
  EXPECT_TRUE(
      renders_same_text("<text y='50'>\n  A\n\t<tspan> B </tspan>\n</text>", "<text x='0 24' y='50'>AB</text>"));
  EXPECT_TRUE(renders_same_text("<text y='50' xml:space='preserve'> A  B</text>", "<text x='12 48' y='50'>AB</text>"));
  EXPECT_TRUE(renders_same_text("<text y='50' style='text-transform: uppercase'>é&lt;</text>",
                                "<text y='50'><![CDATA[É<]]></text>"));
}

TEST(Text, AppliesSpacingAndTextLength) {
  constexpr std::string_view kSpaced = "<text x='0 20 40' y='50'>ABC</text>";
  EXPECT_TRUE(renders_same_text("<text y='50' letter-spacing='8'>ABC</text>", kSpaced));
  EXPECT_TRUE(renders_same_text("<text y='50' word-spacing='-4'>A B C</text>", kSpaced));
  EXPECT_TRUE(renders_same_text("<text y='50' textLength='52'>ABC</text>", kSpaced));
  EXPECT_TRUE(renders_same_text("<text y='50' textLength='72' lengthAdjust='spacingAndGlyphs'>ABC</text>",
                                "<text y='50' transform='scale(2 1)'>ABC</text>"));
}

TEST(Text, LaysOutBidirectionalAndVerticalText) {
  EXPECT_TRUE(
      renders_same_text("<text y='50'>A &#x202E;BC&#x202C; D</text>", "<text x='0 24 36 60' y='50'>ACBD</text>"));
  EXPECT_TRUE(
      renders_same_text("<text x='48' y='50' direction='rtl'>AB !</text>", "<text x='0 24 36' y='50'>!AB</text>"));
  EXPECT_TRUE(renders_same_text("<text y='50'>A<tspan direction='rtl' unicode-bidi='bidi-override'>BC</tspan></text>",
                                "<text y='50'>ACB</text>"));
  EXPECT_TRUE(
      renders_same_text("<text x='50' y='10' writing-mode='tb'>ABC</text>",
                        "<text transform='translate(50 10) rotate(90)' dominant-baseline='central'>ABC</text>"));
}

TEST(Text, FollowsAPath) {
  EXPECT_TRUE(renders_same_text(
      "<path id='p' d='M8 30H44V60' fill='none'/><text><textPath href='#p' startOffset='12'>ABCDEFGH</textPath></text>",
      "<text x='20' y='30'>AB</text><text transform='translate(44 30) rotate(90)'>CD</text>"));
}

TEST(Text, DecorationsUseThePaintOfTheDeclaringElement) {
  const RenderedSvg rendered(
      "<text y='50' font-family='Liberation Mono' font-size='80' fill='lime' text-decoration='line-through'><tspan "
      "fill='none'>AB</tspan></text>");
  const Rectangle line = rendered.compute_painted_bounds();
  EXPECT_NEAR(line.width(), 96, 1);
  EXPECT_TRUE(rendered.has_color(50, static_cast<int>(line.top + line.bottom) / 2, "lime"));
}

TEST(Text, StrokesJoinAtTheStartOfEachContour) {
  // The glyph is a rectangle, so its stroke is one too.
  const RenderedSvg rendered(
      "<text x='20' y='80' font-family='Liberation Sans' font-size='80' stroke='black' stroke-width='16'>I</text>");
  const Rectangle box = rendered.compute_painted_bounds().grown(-2, -2);
  for (const double x : {box.left, box.right}) {
    for (const double y : {box.top, box.bottom})
      EXPECT_TRUE(rendered.has_color(static_cast<int>(x), static_cast<int>(y), "black"));
  }
}

TEST(Text, SelectsFirstInstalledFamily) {
  const auto render_with_font = [](std::string_view font) {
    return RenderedSvg(std::format("<text y='50' style='font: {}'>Ag</text>", font));
  };
  const RenderedSvg serif = render_with_font("40px Liberation Serif");
  EXPECT_TRUE(serif.matches(render_with_font("40px/2 \"No Such Font\", Liberation Serif, Liberation Sans")));
  EXPECT_TRUE(serif.matches(render_with_font("40px Times New Roman, monospace")));
  EXPECT_FALSE(serif.matches(render_with_font("bold 40px Liberation Serif")));
  EXPECT_FALSE(serif.matches(render_with_font("italic 40px Liberation Serif")));
}

TEST(Text, LoadsFontFaceFile) {
  std::filesystem::path file;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("/usr/share/fonts")) {
    if (entry.path().filename() == "LiberationMono-Regular.ttf") file = entry;
  }

  const TestDirectory directory;
  const auto drawing = directory.write(
      "a.svg",
      make_svg_page("<style>@font-face { font-family: 'Own'; src: local(x), url(own.ttf) format('truetype') }</style>"
                    "<text y='50' font-family='own' font-size='20'>Ag</text>"));
  EXPECT_THAT(format_warnings(load_svg(drawing)), HasSubstr("cannot load the font 'own'"));
  directory.write("own.ttf", read_file(file));
  EXPECT_TRUE(RenderedSvg(load_svg(drawing)).matches(RenderedSvg(wrap_in_monospace("<text y='50'>Ag</text>"))));
}

TEST(Text, RendersColorEmojiAndUprightIdeographs) {
  // U+4E00 fills the left half of its em, and U+1F600 has a red layer there and a blue one on the right.
  const std::string font =
      "<style>text { font: 40px t } @font-face { font-family: t; src: url(data:font/woff;base64,"
      "d09GRgABAAAAAAKQAAwAAAAAAtAAAQAAAAAAAAAAAAAAAAAAAAAAAAAAAABDT0xSAAACXAAAABwAAAAcAAcAJ0NQQUwAAAJ4AAAAFgAAABYA"
      "//8ST1MvMgAAAYQAAAAoAAAAYJLfTStjbWFwAAABuAAAAEAAAABkACDW12dseWYAAAIEAAAAKwAAADJL6V3gaGVhZAAAARwAAAA2AAAANjHB"
      "JWJoaGVhAAABVAAAABYAAAAkB9ED6mhtdHgAAAGsAAAACgAAAAoF3AAAbG9jYQAAAfgAAAAKAAAACgAZAAxtYXhwAAABbAAAABYAAAAgAAYA"
      "Bm5hbWUAAAIwAAAAIAAAACIAdwhycG9zdAAAAlAAAAAMAAAAIAADAAAAAQAAAAEAAN8HoZ9fDzz1AAMD6AAAAADnYXBNAAAAAOdhcE0AAAAA"
      "A+gD6AAAAAMAAgAAAAAAAHicY2BkYGB+wcCARDIyoAJGAEU7AsUAAHicY2BkYGBgAUIQzcDAxIAGAAFIAA0AAHicY2BmfsE4gYGVgYWBCMCF"
      "xLYHAgYGP4b//5lf4FCuwMAAABEmBeYD6AAAAAAAAAH0AAB4nGNgYGBmgGAZIMkIpbmAtA0DC4MCkGYBQqC4H8P//xByExNYHQMDD5jUYIAA"
      "JpAsBAPZjN8YwBhIAgBvKwjJAAAAAAAAAAwAGQAAeJxjYGQAAsYvzC8YmBkYDAUVBUHsPxIMjIxfGBiYX0DEFcHiEBkAAb0MaQB4nGNgYGBi"
      "kGNgZmBk4WRgBLIZoGwmMAxhCAIAB98A8nicY2BmwAsAAH0ABAAAAAEAAAAOAAAAFAACAAEAAAACAAIAAAADAAEAAAACAAEAAgAAAA4AAAAA"
      "////AAD/AAA="
      ") }</style>";
  EXPECT_TRUE(renders_same(font + "<text y='50'>&#x1F600;</text>",
                           "<path d='M0 10h20v40H0z' fill='red'/><path d='M20 10h20v40H20z' fill='blue'/>"));
  EXPECT_TRUE(renders_same(font + "<text x='50' y='10' writing-mode='tb'>&#x4E00;&#x4E00;</text>",
                           "<path d='M30 10h20v80H30z'/>"));
}

TEST(Text, RepeatedGlyphsAreInstances) {
  const Svg svg = parse_svg_body(wrap_in_monospace("<text>ABA</text><text y='30' font-size='9'>B</text>"));
  const std::vector<const PaintedPath*> paths = collect_paths(svg.drawing);
  ASSERT_EQ(paths.size(), 4);
  EXPECT_EQ(paths[0], paths[2]);
  EXPECT_EQ(paths[1], paths[3]);
}

TEST(Text, WarnsAboutMissingGlyphs) {
  EXPECT_THAT(format_warnings(parse_svg_body("<text>a&#x10FFFE;</text>")),
              HasSubstr("no installed font has a glyph for U+10FFFE"));
}

TEST(Text, DoesNotLoadFontconfigWithoutText) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto loads_fonts = [] {
    parse_svg_body("<rect width='2em' height='2rem' font-family='serif'/>");
    return dlopen("libfontconfig.so.1", RTLD_LAZY | RTLD_NOLOAD) != nullptr;
  };
  EXPECT_EXIT(std::_Exit(loads_fonts()), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace kerf::testing
