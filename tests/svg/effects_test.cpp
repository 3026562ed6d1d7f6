#include <format>
#include <string_view>
#include <utility>
#include <vector>

#include "kerf/filter.h"
#include "svg/svg_support.h"

namespace kerf::testing {
namespace {

RenderedSvg render_with_attributes(std::string_view attributes, std::string_view definitions = "") {
  return RenderedSvg(
      std::format("{}<rect x='20' y='20' width='40' height='40' fill='red' {}/>", definitions, attributes));
}

RenderedSvg render_with_filter(std::string_view primitives,
                               std::string_view attributes = "x='-.5' y='-.5' width='2.5' height='2.5'") {
  return render_with_attributes(
      "filter='url(#f)'",
      std::format("<filter id='f' color-interpolation-filters='sRGB' {}>{}</filter>", attributes, primitives));
}

const Layer& get_layer(const Drawing& drawing) {
  return std::get<LayeredDrawing>(drawing.node()->kind).layer;
}

TEST(Effects, ClipPathsUseOnlyGeometry) {
  const Rectangle expected_bounds{20, 20, 40, 30};
  EXPECT_EQ(
      render_with_attributes("clip-path='url(#c)'",
                             "<clipPath id='c'><rect width='40' height='30' fill='none' stroke='red' stroke-width='9' "
                             "opacity='0'/><g><circle r='99'/></g></clipPath>")
          .compute_painted_bounds(),
      expected_bounds);
  EXPECT_EQ(render_with_attributes(
                "clip-path='url(#c)'",
                "<clipPath id='c' clipPathUnits='objectBoundingBox'><rect width='.5' height='.25'/></clipPath>")
                .compute_painted_bounds(),
            expected_bounds);
  EXPECT_EQ(render_with_attributes("clip-path='url(#c)'",
                                   "<clipPath id='d'><rect width='40' height='99'/></clipPath><clipPath id='c' "
                                   "clip-path='url(#d)'><rect width='99' height='30'/></clipPath>")
                .compute_painted_bounds(),
            expected_bounds);
  EXPECT_EQ(render_with_attributes("clip-path='inset(0 50% 30px 0)'").compute_painted_bounds(), expected_bounds);
  EXPECT_EQ(render_with_attributes("clip-path='polygon(0 0, 40% 0, 40% 30%, 0 30%) view-box'").compute_painted_bounds(),
            expected_bounds);
  EXPECT_TRUE(render_with_attributes("clip-path='circle()'")
                  .matches(RenderedSvg("<circle cx='40' cy='40' r='20' fill='red'/>")));
  EXPECT_TRUE(render_with_attributes("clip-path='url(#c)'", "<clipPath id='c'/>").compute_painted_bounds().empty());
}

TEST(Effects, ReferencesShareOneClipPath) {
  const Svg svg = parse_svg_body(
      "<clipPath id='c'><circle r='5'/></clipPath><circle r='9' clip-path='url(#c)'/><circle r='7' fill='red' "
      "clip-path='url(#c)'/>");
  const auto& children = std::get<std::vector<Placed>>(svg.drawing.node()->kind);
  const Drawing clip = get_layer(children.at(0).drawing).clip.value_or(Drawing());
  EXPECT_EQ(clip.node(), get_layer(children.at(1).drawing).clip.value_or(Drawing()).node());
  EXPECT_EQ(std::get<PaintedPath>(clip.node()->kind).paint.source, Paint::Source(Color{}));
}

TEST(Effects, MasksUseLuminanceOrAlpha) {
  const auto render_with_mask = [](std::string_view attributes) {
    return render_with_attributes(
        "mask='url(#m)'", std::format("<mask id='m' {}><rect width='99' height='99' fill='gray'/></mask>", attributes));
  };
  EXPECT_TRUE(render_with_mask("").has_color(30, 30, "#ff7f7f"));
  EXPECT_TRUE(render_with_mask("mask-type='alpha'").has_color(30, 30, "red"));
  EXPECT_TRUE(render_with_mask("color-interpolation='linearRGB'").has_color(30, 30, "#ffc8c8"));
  EXPECT_EQ(render_with_mask("x='0' width='.5'").compute_painted_bounds(), (Rectangle{20, 20, 40, 60}));
}

TEST(Effects, AppliesGroupOpacityAndIsolation) {
  EXPECT_TRUE(RenderedSvg("<g opacity='50%'><circle r='20' fill='blue'/><circle r='20'/></g>").has_color(5, 5, "gray"));
  const auto render_blended = [](std::string_view isolation) {
    return RenderedSvg(
        std::format("<circle r='20' fill='yellow'/><g style='isolation: {}'><circle r='20' fill='cyan' "
                    "style='mix-blend-mode: multiply'/></g>",
                    isolation));
  };
  EXPECT_TRUE(render_blended("auto").has_color(5, 5, "lime"));
  EXPECT_TRUE(render_blended("isolate").has_color(5, 5, "cyan"));
}

TEST(Effects, ResolvesFilterRegionsAndUnits) {
  EXPECT_EQ(render_with_filter("<feFlood/>", "").compute_painted_bounds(), (Rectangle{16, 16, 64, 64}));
  EXPECT_EQ(
      render_with_filter("<feFlood x='10' width='5'/><feOffset/>", "filterUnits='userSpaceOnUse' y='5' height='50%'")
          .compute_painted_bounds(),
      (Rectangle{10, 5, 15, 55}));
  EXPECT_EQ(render_with_filter("<feOffset dx='.25'/>", "width='2' primitiveUnits='objectBoundingBox'")
                .compute_painted_bounds(),
            (Rectangle{30, 20, 70, 60}));
  EXPECT_TRUE(render_with_filter("").compute_painted_bounds().empty());
}

TEST(Effects, ResolvesPrimitiveInputs) {
  const RenderedSvg merged = render_with_filter(
      "<feOffset in='SourceAlpha' dx='20' result='a'/><feFlood/><feMerge><feMergeNode in='a'/><feMergeNode "
      "in='SourceGraphic'/></feMerge>");
  EXPECT_TRUE(merged.matches(RenderedSvg("<path d='M40 20h40v40h-40z'/><path d='M20 20h40v40h-40z' fill='red'/>")));
  EXPECT_TRUE(merged.matches(render_with_filter("<feDropShadow dx='20' dy='0' stdDeviation='0'/>")));
  EXPECT_TRUE(merged.matches(render_with_attributes("filter='drop-shadow(20px 0)'")));
  EXPECT_TRUE(render_with_filter("<feOffset in='FillPaint'/>").has_color(90, 90, "red"));
  EXPECT_TRUE(renders_same(
      "<filter id='f' filterUnits='userSpaceOnUse'><feOffset in='BackgroundImage' dx='50'/></filter>"
      "<g enable-background='new'><path d='M0 0h9v9z'/><g transform='translate(5)'><g filter='url(#f)'/></g></g>",
      "<path d='M0 0h9v9z M50 0h9v9z'/>"));
}

TEST(Effects, ConvertsEveryPrimitiveToAStep) {
  const Svg svg = parse_svg_body(
      R"(<filter id='f'><feFlood/><feImage href='#a'/><feTurbulence baseFrequency='.1 .2' type='fractalNoise'/>
    <feGaussianBlur stdDeviation='1 2'/><feOffset/><feMorphology radius='2' operator='dilate'/><feTile/><feColorMatrix/>
    <feComponentTransfer><feFuncG type='discrete' tableValues='0 1'/></feComponentTransfer>
    <feConvolveMatrix order='2 1' kernelMatrix='1 3'/><feSpecularLighting><feSpotLight x='4' limitingConeAngle='-9'/></feSpecularLighting>
    <feBlend mode='hue'/><feComposite operator='xor'/><feDisplacementMap scale='3' yChannelSelector='G'/><feMerge/>
    </filter><defs><circle id='a' r='1'/></defs><circle r='9' filter='url(#f)'/>)");
  const std::vector<FilterStep>& steps = get_layer(svg.drawing).filter->steps;
  ASSERT_EQ(steps.size(), std::variant_size_v<decltype(FilterStep::effect)>);
  for (std::size_t i = 0; i < steps.size(); ++i) ASSERT_EQ(steps[i].effect.index(), i);
  EXPECT_EQ(std::get<effect::Turbulence>(steps[2].effect).frequency, (Point2{0.1, 0.2}));
  EXPECT_EQ(std::get<effect::Blur>(steps[3].effect).deviation, (Point2{1, 2}));
  EXPECT_TRUE(std::get<effect::Transfer>(steps[8].effect).channels[1].discrete);
  EXPECT_EQ(std::get<effect::Convolution>(steps[9].effect).weights, (std::vector{0.25F, 0.75F}));
  EXPECT_EQ(std::get<effect::Lighting>(steps[10].effect).cone_degrees, 9);
  EXPECT_EQ(std::get<effect::Blend>(steps[11].effect).mode, BlendMode::kHue);
  EXPECT_EQ(std::get<effect::Displacement>(steps[13].effect).y_channel, 1);
  EXPECT_EQ(steps[13].inputs, (std::vector{12, 12}));
}

TEST(Effects, AppliesFilterFunctionsInOrder) {
  const std::pair<const char*, const char*> results[] = {
      {"grayscale()", "#363636"},      {"sepia(1)", "#645945"},           {"invert(100%) brightness(.5)", "#008080"},
      {"contrast(0)", "gray"},         {"hue-rotate(120deg)", "#007100"}, {"saturate(1) opacity(.5)", "#ff8080"},
      {"invert(1) nonsense(1)", "red"}};
  for (const auto& [list, color] : results)
    EXPECT_TRUE(render_with_attributes(std::format("filter='{}'", list)).has_color(30, 30, color)) << list;
  EXPECT_TRUE(
      render_with_attributes("filter='blur(3px)'").matches(render_with_filter("<feGaussianBlur stdDeviation='3'/>")));
}

}  // namespace
}  // namespace kerf::testing
