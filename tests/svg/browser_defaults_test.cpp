#include <format>
#include <string>
#include <string_view>

#include "svg/svg_support.h"

namespace kerf::testing {
namespace {

constexpr std::string_view kBlackSquare = "<rect x='10' y='10' width='50' height='50'/>";

std::string make_text(std::string_view font) {
  return std::format("<text y='50' style='font: {}'>Ag</text>", font);
}

TEST(BrowserDefaults, ResolvesFontFamiliesAndSizes) {
  EXPECT_TRUE(renders_same("<text y='50'>Ag</text>", make_text("16px Liberation Serif")));
  EXPECT_TRUE(renders_same(make_text("x-large No Such Font"), make_text("24px Liberation Serif")));
  EXPECT_TRUE(renders_same(make_text("4ch Liberation Mono"), make_text("32px Liberation Mono")));
  EXPECT_TRUE(renders_same("<text y='50' font-family='monospace'>Ag</text>", make_text("13px monospace")));
  for (const char* font : {"40px Arial, Segoe UI Emoji", "40px sans-serif", "40px Helvetica", "40px ArialMT"})
    EXPECT_TRUE(renders_same(make_text(font), make_text("40px Liberation Sans"))) << font;
  EXPECT_TRUE(renders_same(make_text("40px Arial-BoldMT"), make_text("bold 40px Liberation Sans")));
  EXPECT_TRUE(
      renders_same(make_text("40px TimesNewRomanPS-BoldItalicMT"), make_text("bold italic 40px Liberation Serif")));
}

TEST(BrowserDefaults, SelectsFontFacesByWeightAndLocalName) {
  const std::string rules =
      "<style>@font-face { font-family: f; font-weight: 300; src: local(LiberationSerif) }"
      "@font-face { font-family: f; font-weight: 450 500; src: local(x), local('Liberation Mono') }</style>";
  EXPECT_TRUE(renders_same(rules + make_text("400 40px f"), make_text("40px Liberation Mono")));
  EXPECT_TRUE(renders_same(rules + make_text("390 40px f"), make_text("40px Liberation Serif")));
  EXPECT_TRUE(renders_same(rules + make_text("40px Arial, f"), make_text("40px Liberation Sans")));
}

TEST(BrowserDefaults, SetsTheWeightAxisOfAVariableFont) {
  // The font's only glyph, I, is a bar half an em high. Its width in thousandths of an em is the weight, 100 to 900.
  const std::string font =
      "AAEAAAALAIAAAwAwY21hcAAMAJwAAAFAAAAANGZ2YXJ7xWmSAAAB8AAAACRnbHlmKgSheQAAAXwAAAAYZ3ZhciedIcMAAAIUAAAALmhlYWQuR9"
      "s0AAAAvAAAADZoaGVhA4YGpwAAAPQAAAAkaG10eAXcAAAAAAE4AAAACGxvY2EADAAAAAABdAAAAAZtYXhwAAQABgAAARgAAAAgbmFtZQK5DcEA"
      "AAGUAAAAOnBvc3QAAwAAAAAB0AAAACAAAQAAAAEAABcrzjlfDzz1AAMD6AAAAADnZswwAAAAAOdmzDAAAAAAAGQB9AAAAAMAAgAAAAAAAAABAA"
      "ADIP84AAAD6AAAA4QAZAABAAAAAAAAAAAAAAAAAAAAAgABAAAAAgAEAAEAAAAAAAIAAAAAAAAAAAAAAAAAAAAAAfQAAAPoAAAAAAACAAAAAwAA"
      "ABQAAwABAAAAFAAEACAAAAAEAAQAAQAAAEn//wAAAEn///+4AAEAAAAAAAAAAAAMAAAAAQAAAAAAZAH0AAMAADERMxFkAfT+DAAAAAADACoAAw"
      "ABBAkAAQAGAAAAAwABBAkAAgAIAAYAAwABBAkBAAACAA4AQgBhAHIAVABoAGkAbgBXAAAAAwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
      "AAABAAAAEAACAAEAFAAAAAh3Z2h0AGQAAABkAAADhAAAAAABAAABAAAAAQAAAAAAGgACAAAAAAAaAAAAAAAKgAEACgAIgABAAACBQQMgAyCDhw"
      "AAAA==";
  const auto make_bars = [&](const std::string& descriptor) {
    return "<style>@font-face { font-family: f; src: url(data:font/ttf;base64," + font + ");" + descriptor +
           "}</style><text y='50' style='font: 40px f'>I<tspan font-weight='750'>I</tspan></text>";
  };
  EXPECT_TRUE(renders_same(make_bars(""), "<path d='M0 30h16v20H0z M40 30h30v20H40z'/>"));
  EXPECT_TRUE(renders_same(make_bars("font-weight: 500 700"), "<path d='M0 30h20v20H0z M40 30h28v20H40z'/>"));
}

TEST(BrowserDefaults, ResolvesSystemColors) {
  EXPECT_TRUE(renders_same("<path d='M9 9h50v50z' fill='LinkText' stroke='CanvasText'/>",
                           "<path d='M9 9h50v50z' fill='#00e' stroke='black'/>"));
}

TEST(BrowserDefaults, SynthesizesSmallCapitals) {
  EXPECT_TRUE(renders_same(make_text("small-caps 40px Liberation Mono"),
                           "<text y='50' style='font: 40px Liberation Mono'>A<tspan font-size='28'>G</tspan></text>"));
}

TEST(BrowserDefaults, MarkersBisectTheClosingCorner) {
  const std::string reference = "<path d='M0-5h20v10H0z' transform='translate(30 30) rotate(-45)'/>";
  for (const std::string_view property : {"marker-start", "marker-end"}) {
    EXPECT_TRUE(
        renders_same(std::format("<marker id='m' orient='auto' overflow='visible'><path d='M0-5h20v10H0z'/></marker>"
                                 "<path d='M30 30h40v40H30z' fill='none' {}='url(#m)'/>",
                                 property),
                     reference));
  }
}

TEST(BrowserDefaults, StylesTheRoot) {
  const Svg svg =
      parse_svg("<svg width='5' style='width: 100px; height: 5em; background: linear-gradient(red 50%, blue 0)'/>");
  EXPECT_EQ(svg.width, 100);
  EXPECT_EQ(svg.height, 80);
  EXPECT_TRUE(RenderedSvg(svg).has_color(50, 39, "red"));
  EXPECT_TRUE(RenderedSvg(svg).has_color(50, 40, "blue"));
}

TEST(BrowserDefaults, PercentagesReferToThePageOfTheContent) {
  const Svg svg = parse_svg("<svg><rect width='25%' height='10'/><rect x='190' width='10' height='10'/></svg>");
  EXPECT_EQ(svg.width, 200);
  EXPECT_EQ(RenderedSvg(svg).compute_painted_bounds().right, 50);
}

TEST(BrowserDefaults, ColorSchemeSelectsLightOrDark) {
  const auto render = [](std::string_view scheme) {
    return RenderedSvg(
        std::format("<g style='fill: light-dark(red, rgb(0, 0, 255)); color-scheme: {}'>{}</g>", scheme, kBlackSquare));
  };
  EXPECT_TRUE(render("dark").has_color(30, 30, "blue"));
  EXPECT_TRUE(render("light dark").has_color(30, 30, "red"));
}

TEST(BrowserDefaults, MediaQueriesTestThePageSize) {
  const auto matches = [](std::string_view query) {
    return static_cast<bool>(
        RenderedSvg(
            std::format("<style><![CDATA[@media {} {{ rect {{ fill: red }} }}]]></style>{}", query, kBlackSquare))
            .has_color(30, 30, "red"));
  };
  for (const char* query : {"(min-width: 100px)", "screen and (50px < height <= 7em)", "(aspect-ratio: 2/2)",
                            "print, (orientation: portrait)", "((width > 200px) or (not (width < 50px)))"})
    EXPECT_TRUE(matches(query)) << query;
  for (const char* query : {"(max-width: 99px)", "(100px < width)", "print and (min-width: 0)", "(hover: hover)"})
    EXPECT_FALSE(matches(query)) << query;
}

TEST(BrowserDefaults, CssAnimationsShowTheirEndState) {
  const auto make_body = [](std::string_view animation) {
    return std::format(
        "<style>@keyframes k {{ 0% {{ fill: red }} 50%, to {{ fill: blue }} }}</style><g style='animation: {}'>{}</g>",
        animation, kBlackSquare);
  };
  EXPECT_TRUE(RenderedSvg(make_body("k 1s ease forwards")).has_color(30, 30, "blue"));
  EXPECT_TRUE(RenderedSvg(make_body("k 1s 2 alternate; animation-fill-mode: both")).has_color(30, 30, "red"));
  EXPECT_TRUE(RenderedSvg(make_body("k 1s")).has_color(30, 30, "black"));
  EXPECT_EQ(format_warnings(parse_svg_body(make_body("k 1s forwards"))), "");
  const Svg endless = parse_svg_body(make_body("k 1s infinite"));
  EXPECT_TRUE(RenderedSvg(endless).has_color(30, 30, "red"));
  EXPECT_THAT(format_warnings(endless), HasSubstr("never ends"));
}

TEST(BrowserDefaults, SmilAnimationsShowTheirEndState) {
  EXPECT_TRUE(renders_same(
      "<rect height='50' style='opacity: 0'><set attributeName='opacity' to='1' begin='2s'/>"
      "<set attributeName='opacity' to='0.5' begin='1s'/><set attributeName='fill' to='red' begin='click'/>"
      "<animate attributeName='width' values='0; 50' dur='1s' fill='freeze'/><animate attributeName='x' to='9' "
      "dur='1s'/>"
      "<animateTransform attributeName='transform' to='10 10' dur='1s' fill='freeze'/></rect>",
      kBlackSquare));
}

}  // namespace
}  // namespace kerf::testing
