#include <cmath>
#include <format>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "svg/svg_support.h"

namespace kerf::testing {
namespace {

TEST(Structure, ResolvesPageSize) {
  const auto get_page_size = [](std::string_view attributes, const SvgOptions& options = {}) {
    const Svg svg =
        parse_svg(std::format("<svg {}><rect x='5' y='5' width='25' height='15'/></svg>", attributes), {}, options);
    return std::pair(std::lround(svg.width), std::lround(svg.height));
  };
  EXPECT_EQ(get_page_size("width='1in' height='36pt'"), std::pair(96L, 48L));
  EXPECT_EQ(get_page_size("width='25.4mm' height='2em'", {.dpi = 300, .font_size = 16}), std::pair(300L, 32L));
  EXPECT_EQ(get_page_size("viewBox='1 2 40 10' width='100%'"), std::pair(40L, 10L));
  EXPECT_EQ(get_page_size("viewBox='0 0 40 10' height='20'"), std::pair(80L, 20L));
  EXPECT_EQ(get_page_size(""), std::pair(30L, 20L));
  EXPECT_THAT(get_error_message([&] { get_page_size("width='0' height='9'"); }),
              HasSubstr("width and height must be positive and finite, got 0 by 9"));
}

TEST(Structure, ParsesEquivalentPathSyntaxes) {
  const auto make_path_element = [](std::string_view data) { return std::format("<path d='{}' stroke='red'/>", data); };
  EXPECT_TRUE(renders_same(make_path_element("m10,10 40-0v4e1h-19.5-.205e2z l5+70"),
                           make_path_element("M10 10L50 10L50 50L10 50Z M10 10L15 80")));
  EXPECT_TRUE(renders_same(make_path_element("M10 50c0-40 30-40 30 0s30 40 30 0"),
                           make_path_element("M10 50C10 10 40 10 40 50C40 90 70 90 70 50")));
  EXPECT_TRUE(
      renders_same(make_path_element("M10 50q15-40 30 0t30 0"), make_path_element("M10 50Q25 10 40 50Q55 90 70 50")));
  EXPECT_TRUE(renders_same(make_path_element("M80 50a1 1 0 01-60 0a30 30 0 1160 0z"),
                           "<circle cx='50' cy='50' r='30' stroke='red'/>"));
  EXPECT_TRUE(renders_same(make_path_element("M10 10 90 10 90 90 L 5 x"),
                           "<polyline points='10 10 90 10 90 90' stroke='red'/>"));
  EXPECT_THAT(format_warnings(parse_svg_body(make_path_element("M10 10 L 5"))), HasSubstr("has a syntax error"));
}

TEST(Structure, ParallelParsingPreservesPathOrder) {
  std::string body;
  for (int i = 0; i < 20'000; ++i) body += std::format("<path d='M{} 0 h1 v1 h-1 v-.5 z'/>", i);
  const Svg svg = parse_svg_body(body);
  const std::vector<const PaintedPath*> paths = collect_paths(svg.drawing);
  ASSERT_EQ(paths.size(), 20'000);
  for (std::size_t i = 0; i < paths.size(); ++i) ASSERT_EQ(paths[i]->path->points()[0].x, i);
}

TEST(Structure, TransformsCompose) {
  EXPECT_TRUE(renders_same(
      "<g transform='translate(60) , scale(2 1)'><rect width='10' height='20' transform='rotate(90 0 10)'/></g>",
      "<rect x='40' y='10' width='40' height='10'/>"));
}

TEST(Structure, ViewportsFitAndClip) {
  const auto make_nested_svg = [](std::string_view attributes) {
    return std::format(
        "<svg x='10' y='10' width='40' height='20' viewBox='5 5 2 2' {}><rect x='5' y='5' width='100%' "
        "height='2'/></svg>",
        attributes);
  };
  EXPECT_EQ(RenderedSvg(make_nested_svg("")).compute_painted_bounds(), (Rectangle{20, 10, 40, 30}));
  EXPECT_EQ(RenderedSvg(make_nested_svg("preserveAspectRatio='xMaxYMin'")).compute_painted_bounds(),
            (Rectangle{30, 10, 50, 30}));
  EXPECT_EQ(RenderedSvg(make_nested_svg("preserveAspectRatio='xMinYMin slice'")).compute_painted_bounds(),
            (Rectangle{10, 10, 50, 30}));
  EXPECT_EQ(
      RenderedSvg(make_nested_svg("preserveAspectRatio='xMinYMin slice' overflow='visible'")).compute_painted_bounds(),
      (Rectangle{10, 10, 50, 50}));
  EXPECT_TRUE(renders_same(
      "<symbol id='a' viewBox='0 0 1 1'><rect width='1' height='1'/></symbol><use href='#a' x='5' width='20' "
      "height='20' fill='red'/>",
      "<rect x='5' width='20' height='20' fill='red'/>"));
}

TEST(Structure, SwitchSelectsFirstMatchingChild) {
  const std::string file = make_svg_page(
      "<switch><rect requiredExtensions='urn:x' width='9' height='9'/>"
      "<rect systemLanguage='fr, de-AT' width='9' height='9' fill='red'/>"
      "<rect width='9' height='9' fill='lime'/><rect width='9' height='9'/></switch>");
  EXPECT_TRUE(RenderedSvg(parse_svg(file)).has_color(5, 5, "lime"));
  EXPECT_TRUE(RenderedSvg(parse_svg(file, {}, {.languages = {"de"}})).has_color(5, 5, "red"));
}

TEST(Structure, UseElementsWithEqualStylesShareADrawing) {
  const Svg svg = parse_svg_body(
      "<defs><circle id='a' r='5'/></defs><use href='#a' x='10' fill='red'/>"
      "<g fill='red' opacity='.5'><use href='#a' y='10'/></g><use href='#a' fill='blue'/>");
  const std::vector<const PaintedPath*> paths = collect_paths(svg.drawing);
  ASSERT_EQ(paths.size(), 3);
  EXPECT_EQ(paths[0], paths[1]);
  EXPECT_NE(paths[0], paths[2]);
}

TEST(Structure, RemovesGroupsWithoutEffects) {
  const Svg svg =
      parse_svg_body("<g><a><svg><rect width='5' height='5' style='opacity: 1; isolation: isolate'/></svg></a></g>");
  EXPECT_TRUE(std::holds_alternative<PaintedPath>(svg.drawing.node()->kind));
}

TEST(Structure, UseReferencesAnotherFile) {
  const TestDirectory directory;
  directory.write("my icons.svg", make_svg_page("<style>rect { width: 9px }</style><rect id='a' height='9'/>"));
  const Svg svg = load_svg(directory.write("a.svg", make_svg_page("<use href='my%20icons.svg#a' fill='lime'/>")));
  EXPECT_TRUE(RenderedSvg(svg).has_color(5, 5, "lime"));
}

TEST(Structure, WarnsAboutCircularReferences) {
  for (const char* body : {
           "<g id='a'><rect width='9' height='9'/><use href='#a'/></g>",
           "<use id='a' href='#b'/><use id='b' href='#a'/>",
           "<g fill='url(#a)'><pattern id='a' width='1' height='1'><circle r='9'/></pattern><circle r='9'/></g>",
           "<clipPath id='a' clip-path='url(#a)'><circle r='5'/></clipPath><circle r='9' clip-path='url(#a)'/>",
           "<mask id='a'><circle r='5' mask='url(#a)'/></mask><circle r='9' mask='url(#a)'/>",
           "<g marker-end='url(#a)'><marker id='a'><path d='M0 0 1 1'/></marker><path d='M0 0 9 9'/></g>",
           "<filter id='f'><feImage href='#a'/></filter><circle id='a' r='9' filter='url(#f)'/>",
       }) {
    EXPECT_THAT(format_warnings(parse_svg_body(body)), HasSubstr("has a circular reference")) << body;
  }
}

}  // namespace
}  // namespace kerf::testing
