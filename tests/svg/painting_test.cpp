#include <format>
#include <string>
#include <string_view>
#include <vector>

#include "svg/svg_support.h"

namespace kerf::testing {
namespace {

constexpr std::string_view kStops = "<stop stop-color='red'/><stop offset='100%' stop-color='blue'/>";

RenderedSvg render_with_paint(std::string_view definitions, std::string_view fill = "url(#a)") {
  return RenderedSvg(std::format("{}<rect x='20' y='20' width='60' height='60' fill='{}'/>", definitions, fill));
}

TEST(Painting, ConvertsStrokePropertiesAndSharesThePath) {
  const Svg svg = parse_svg_body(
      "<path d='M0 0H30V20' stroke='red' stroke-width='.5em' stroke-linejoin='miter-clip' stroke-linecap='square' "
      "stroke-miterlimit='2' stroke-dasharray='1, 2' stroke-dashoffset='3' pathLength='5' "
      "vector-effect='non-scaling-stroke' shape-rendering='crispEdges' paint-order='stroke'/>");
  const std::vector<const PaintedPath*> paths = collect_paths(svg.drawing);
  ASSERT_EQ(paths.size(), 2);
  EXPECT_EQ(paths[0]->stroke, (Stroke{8, Stroke::Join::kMiterClip, Stroke::Cap::kSquare, 2, {10, 20}, 30, true}));
  EXPECT_EQ(paths[0]->edges, Edges::kCrisp);
  EXPECT_EQ(paths[0]->path, paths[1]->path);
}

TEST(Painting, GradientsUseBoundingBoxOrUserSpaceUnits) {
  const RenderedSvg reference = render_with_paint(std::format(
      "<linearGradient id='a' gradientUnits='userSpaceOnUse' x1='20' x2='80%'>{}</linearGradient>", kStops));
  EXPECT_TRUE(reference.has_color(35, 50, "#bd0042"));
  EXPECT_TRUE(reference.matches(render_with_paint(std::format("<linearGradient id='a'>{}</linearGradient>", kStops))));
  EXPECT_TRUE(reference.matches(
      render_with_paint(std::format("<radialGradient id='b' x2='0' gradientTransform='scale(2)'>{}</radialGradient>"
                                    "<linearGradient id='c' href='#b' x2='.5'/><linearGradient id='a' href='#c'/>",
                                    kStops))));
  EXPECT_TRUE(render_with_paint(
                  std::format("<radialGradient id='a' r='.25' spreadMethod='reflect'>{}</radialGradient>", kStops))
                  .has_color(20, 50, "red", 12));
}

TEST(Painting, DegenerateGradientsBecomeSolidColors) {
  EXPECT_TRUE(render_with_paint(std::format("<linearGradient id='a' x2='0'>{}</linearGradient>", kStops))
                  .has_color(25, 25, "blue"));
  EXPECT_TRUE(render_with_paint(std::format("<radialGradient id='a' r='0'>{}</radialGradient>", kStops))
                  .has_color(50, 50, "blue"));
  EXPECT_TRUE(
      render_with_paint("<linearGradient id='a'><stop stop-opacity='.5'/></linearGradient>").has_color(50, 50, "gray"));
  EXPECT_TRUE(render_with_paint("<linearGradient id='a'/>").compute_painted_bounds().empty());
  EXPECT_TRUE(render_with_paint("", "url(#a) lime").has_color(50, 50, "lime"));
}

TEST(Painting, PatternsRepeatTheirTile) {
  const RenderedSvg reference = render_with_paint(
      "<pattern id='a' patternUnits='userSpaceOnUse' x='20' width='30' height='100'><rect width='10' "
      "height='100'/></pattern>");
  EXPECT_TRUE(reference.matches(RenderedSvg("<path d='M20 20h10v60h-10z M50 20h10v60h-10z'/>")));
  EXPECT_TRUE(reference.matches(render_with_paint(
      "<pattern id='a' width='.5' height='1' viewBox='0 0 3 6'><rect width='1' height='6'/></pattern>")));
}

TEST(Painting, SharesPaintServers) {
  const Svg svg = parse_svg_body(std::format(
      "<linearGradient id='g'>{}</linearGradient><pattern id='p' width='.5' height='.5'><circle r='1'/></pattern>"
      "<g fill='url(#g)' stroke='url(#p)'><circle r='5'/><circle cx='20' r='5'/></g>",
      kStops));
  const std::vector<const PaintedPath*> paths = collect_paths(svg.drawing);
  ASSERT_EQ(paths.size(), 4);
  EXPECT_EQ(paths[0]->paint.source, paths[2]->paint.source);
  EXPECT_EQ(paths[1]->paint.source, paths[3]->paint.source);
}

TEST(Painting, OrientsMarkersAlongThePath) {
  const std::string marker =
      "<marker id='m' orient='auto-start-reverse' refY='1' overflow='visible'><rect width='5' height='2'/></marker>";
  EXPECT_TRUE(
      renders_same(marker + "<path d='M20 20H60V60' fill='none' stroke-width='2' style='marker: url(#m)'/>",
                   "<path d='M10 18h10v4h-10z M58 60h4v10h-4z'/><path d='M0-2h10v4h-10z' transform='translate(60 20) "
                   "rotate(45)'/>"));
  const Svg arc =
      parse_svg_body(marker + "<path d='M10 50A20 20 0 1 1 50 50L60 60 70 50' fill='none' marker-mid='url(#m)'/>");
  const std::vector<const PaintedPath*> paths = collect_paths(arc.drawing);
  ASSERT_EQ(paths.size(), 2);
  EXPECT_EQ(paths[0], paths[1]);
}

TEST(Painting, ContextPaintsComeFromTheReferrer) {
  const RenderedSvg markers(
      "<marker id='m' overflow='visible'><circle r='5' fill='context-stroke'/></marker>"
      "<g marker-end='url(#m)'><path d='M0 20H20' stroke='red'/><path d='M0 50H20' stroke='blue'/></g>");
  EXPECT_TRUE(markers.has_color(22, 22, "red"));
  EXPECT_TRUE(markers.has_color(22, 52, "blue"));
  const std::string gradient = std::format("<linearGradient id='a'>{}</linearGradient>", kStops);
  EXPECT_TRUE(render_with_paint(gradient).matches(RenderedSvg(
      gradient +
      "<defs><rect id='r' width='30' height='30' transform='scale(2)' fill='context-stroke' stroke='none'/></defs>"
      "<use href='#r' x='20' y='20' stroke='url(#a)'/>")));
}

}  // namespace
}  // namespace kerf::testing
