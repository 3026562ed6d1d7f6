#include <cmath>
#include <cstdint>
#include <format>
#include <string>
#include <string_view>
#include <utility>

#include "svg/svg_support.h"

namespace kerf::testing {
namespace {

/// Renders a square that is the second child of `g#outer.a.b`, with the style sheet `css`.
RenderedSvg render_with_css(std::string_view css, std::string_view attributes = "") {
  return RenderedSvg(
      std::format("<style>{}</style><g id='outer' class='a b'><circle/>"
                  "<rect id='r' class='x y:z' data-kind='big-box' width='100' height='100' {}/><line/></g>",
                  css, attributes));
}

TEST(Css, MatchesSelectors) {
  for (const char* selector : {"*",
                               "rect",
                               "#r",
                               ".x",
                               "rect.x#r",
                               ".y\\:z",
                               "g rect",
                               "svg > g > rect",
                               ".a.b .x",
                               "circle + rect",
                               "circle ~ *",
                               "[data-kind]",
                               "[data-kind='big-box']",
                               "[data-kind|=big]",
                               "[data-kind^=bi]",
                               "[data-kind$=ox]",
                               "[data-kind*=g-b]",
                               "[class~=x]",
                               "rect:nth-child(2)",
                               "rect:nth-child(even)",
                               "rect:nth-last-child(-n + 2)",
                               "rect:only-of-type",
                               "rect:not(.q, :first-child)",
                               ":is(line, rect)",
                               ":root rect",
                               "line, rect:empty"}) {
    EXPECT_TRUE(render_with_css(std::format("{} {{ fill: lime }}", selector)).has_color(5, 5, "lime")) << selector;
  }
  for (const char* selector :
       {"circle", "#q", ".y", "svg > rect", "line + rect", "rect:first-child", "rect:nth-child(2n+3)", "rect:hover",
        "rect:not(.x)", "[data-kind=big]", "rect::before", "rect, $"}) {
    EXPECT_TRUE(render_with_css(std::format("{} {{ fill: lime }}", selector)).has_color(5, 5, "black")) << selector;
  }
}

TEST(Css, AppliesDeclarationWithHighestPrecedence) {
  EXPECT_TRUE(render_with_css("rect { fill: lime }", "fill='red'").has_color(5, 5, "lime"));
  EXPECT_TRUE(render_with_css("#r { fill: lime } g .x { fill: red }").has_color(5, 5, "lime"));
  EXPECT_TRUE(render_with_css(".x { fill: red } .x { FILL: LIME }").has_color(5, 5, "lime"));
  EXPECT_TRUE(render_with_css("rect { fill: lime } :where(#r) { fill: red }").has_color(5, 5, "lime"));
  EXPECT_TRUE(render_with_css("#r { fill: red }", "style='fill: /* ; */ lime'").has_color(5, 5, "lime"));
  EXPECT_TRUE(render_with_css("* { fill: lime ! important }", "style='fill: red'").has_color(5, 5, "lime"));
  EXPECT_TRUE(render_with_css("rect { fill: lime; fill: nonsense }").has_color(5, 5, "lime"));
  EXPECT_TRUE(render_with_css("g { fill: lime } rect { fill: inherit }", "fill='red'").has_color(5, 5, "lime"));
  EXPECT_TRUE(render_with_css("g { fill: red } rect { fill: initial }").has_color(5, 5, "black"));
  EXPECT_TRUE(render_with_css("g { fill: currentColor; color: red }", "color='lime'").has_color(5, 5, "lime"));
}

TEST(Css, VariablesInheritAndFallBack) {
  EXPECT_TRUE(render_with_css(":root { --a: lime } rect { fill: var(--a) }").has_color(5, 5, "lime"));
  EXPECT_TRUE(
      render_with_css("svg { --a: red } g { --a: var(--b); --b: lime }", "fill='var(--a)'").has_color(5, 5, "lime"));
  EXPECT_TRUE(render_with_css("g { --level: 255 } rect { fill: rgb(0, var(--level), var(--none, 0)) }")
                  .has_color(5, 5, "lime"));
  EXPECT_TRUE(
      render_with_css("g { fill: lime; --a: var(--a) } rect { fill: var(--a) }", "fill='red'").has_color(5, 5, "lime"));
}

TEST(Css, WarnsOnlyAboutMatchedAnimation) {
  const std::string sheet = "<style>@keyframes spin { to { opacity: 0 } } .a { animation: spin 1s infinite }</style>";
  EXPECT_EQ(format_warnings(parse_svg_body(sheet + "<g/>")), "");
  EXPECT_THAT(format_warnings(parse_svg_body(sheet + "<g class='a'/>")), HasSubstr("a CSS animation never ends"));
}

TEST(Css, MediaQueriesMatchLightScreen) {
  EXPECT_TRUE(render_with_css("@media screen and (prefers-color-scheme: light) { rect { fill: lime } }"
                              "@media print, (prefers-color-scheme: dark) { rect { fill: red } }")
                  .has_color(5, 5, "lime"));
}

TEST(Css, ImportsStyleSheetsByRelativeUrl) {
  const TestDirectory directory;
  directory.write("css/a.css", "@import url(b.css); @import 'a.css';");
  directory.write("css/b.css", "rect { fill: lime }");
  const std::string square = "<rect width='9' height='9'/>";
  EXPECT_TRUE(
      RenderedSvg(load_svg(directory.write("a.svg", make_svg_page("<style>@import 'css/a.css';</style>" + square))))
          .has_color(5, 5, "lime"));
  EXPECT_TRUE(
      RenderedSvg(load_svg(directory.write("b.svg", "<?xml-stylesheet href='css/b.css'?>" + make_svg_page(square))))
          .has_color(5, 5, "lime"));
}

TEST(Css, ReadsAnHtmlStyleElementAndIgnoresNegativeStrokeWidths) {
  EXPECT_TRUE(
      renders_same("<style xmlns='http://www.w3.org/1999/xhtml'>path { stroke: red; stroke-width: 9; stroke-width: -1 "
                   "}</style><path d='M0 50h99'/>",
                   "<path d='M0 50h99' stroke='red' stroke-width='9'/>"));
}

TEST(Css, SetsGeometryAndTransforms) {
  EXPECT_TRUE(renders_same("<circle style='cx: 50px; cy: 50%; r: calc((10px + 1em) * 2 - 12px)'/>",
                           "<circle cx='50' cy='50' r='40'/>"));
  EXPECT_TRUE(renders_same("<path style='d: path(\"M0 0H50V50z\")'/>", "<path d='M0 0H50V50z'/>"));
  EXPECT_TRUE(
      renders_same("<rect x='40' y='20' width='20' height='40' transform='scale(9)' "
                   "style='transform: rotate(.25turn); transform-box: fill-box; transform-origin: center'/>",
                   "<rect x='30' y='30' width='40' height='20'/>"));
}

TEST(Css, AppliesIndividualTransformPropertiesInFixedOrder) {
  EXPECT_TRUE(renders_same(
      "<rect width='20' height='5' transform='translate(4)' style='scale: 200% 3; rotate: 30deg; translate: 40% 9px'/>",
      "<rect width='20' height='5' transform='translate(40 9) rotate(30) scale(2 3) translate(4)'/>"));
  EXPECT_TRUE(renders_same("<rect width='20' height='5' rotate='30' scale='2'/>", "<rect width='20' height='5'/>"));
}

TEST(Css, WarnsAboutUnsupportedFeatures) {
  const auto get_warnings = [](const std::string& css) {
    return format_warnings(parse_svg_body("<style>" + css + "</style><g/>"));
  };
  EXPECT_THAT(get_warnings("g { fill: red; .a { fill: blue } }"), HasSubstr("those in 'g' are ignored"));
  EXPECT_THAT(get_warnings("@container (min-width: 9px) { g { fill: red } }"),
              HasSubstr("'@container (min-width: 9px)' is not"));
  EXPECT_THAT(get_warnings("@scope (svg) { g { fill: red } }"), HasSubstr("'@scope (svg)' is not supported"));
  EXPECT_THAT(get_warnings("g { text-shadow: 1px 1px red }"), HasSubstr("text-shadow is not supported"));
  EXPECT_THAT(get_warnings("[id='a' i] { fill: red }"), HasSubstr("is invalid or unsupported"));
  EXPECT_EQ(
      get_warnings("g { font-variation-settings: normal } [id='a b'] { fill: red } @media print { g { fill: red } }"),
      "");
}

TEST(Css, HandlesStyleSheetEncodings) {
  const TestDirectory directory;
  const auto file = directory.write(
      "a.svg", make_svg_page("<style type='TEXT/CSS'>@import 'a.css';</style><rect width='9' height='9'/>"));
  EXPECT_THAT(load_svg(file).linked_files, ::testing::ElementsAre(file.parent_path() / "a.css"));
  directory.write("a.css", "\xEF\xBB\xBFrect { fill: lime }\r\n");
  EXPECT_TRUE(RenderedSvg(load_svg(file)).has_color(5, 5, "lime"));
  directory.write("a.css", "\xFF\xFEr");
  EXPECT_THAT(format_warnings(load_svg(file)), HasSubstr("save it as UTF-8"));
}

TEST(Css, ParsesModernColorSyntax) {
  const std::pair<const char*, std::uint32_t> colors[] = {
      {" RebeccaPurple ", 0x663399},
      {"#0f08", 0x00FF00},
      {"rgb(100% 50% 0 / 20%)", 0xFF8000},
      {"hsl(0.5turn 100% 25%)", 0x008080},
      {"hwb(120 20% 20%)", 0x33CC33},
      {"lab(54.29 80.81 69.89)", 0xFF0000},
      {"lch(29.57 131.2 301.36)", 0x0000FF},
      {"oklab(0.8664 -0.2339 0.1795)", 0x00FF00},
      {"oklch(62.8% 0.2577 29.23)", 0xFF0000},
      {"color(srgb-linear 0.2159 none 1)", 0x8000FF},
      {"color(display-p3 0.9175 0.2003 0.1386)", 0xFF0000},
      {"color-mix(in srgb, red 25%, blue)", 0x4000BF},
      {"color-mix(in oklab, black, white)", 0x636363},
      {"light-dark(rgb(1, 2, 3), white)", 0x010203},
  };
  for (const auto& [css, rgb] : colors) {
    const Color actual = Color::parse(css), expected = Color::from_rgb(rgb);
    EXPECT_LT(std::hypot(actual.red - expected.red, actual.green - expected.green, actual.blue - expected.blue), 0.012)
        << css;
  }
  EXPECT_FLOAT_EQ(Color::parse("rgb(0 0 0 / 20%)").alpha, 0.2F);
  for (const char* css : {"", "#12", "rgb(1, 2)", "rgb(1, 2%, 3)", "rgb(1 2 3) x", "color(other 1 1 1)", "reddish"}) {
    EXPECT_FALSE(Color::try_parse(css)) << css;
  }
}

}  // namespace
}  // namespace kerf::testing
