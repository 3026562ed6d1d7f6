// Each expected geometry follows from the CSS specifications, and agrees with Chromium's image of the same markup.
#include <format>
#include <string>
#include <string_view>

#include "svg/svg_support.h"

namespace kerf::testing {
namespace {

/// Every glyph advances 12 pixels. A line is 20 pixels high, with its baseline at 15. Class `k` is black.
std::string make_foreign_object(std::string_view html) {
  return std::format(
      "<style>.k {{ background: black }}</style><foreignObject width='100' height='100'><div "
      "xmlns='http://www.w3.org/1999/xhtml' style='font: 20px/20px Liberation Mono; height: "
      "100%'>{}</div></foreignObject>",
      html);
}

::testing::AssertionResult renders_as(std::string_view html, std::string_view reference_body) {
  const Svg svg = parse_svg_body(make_foreign_object(html));
  if (!svg.warnings.empty()) return ::testing::AssertionFailure() << format_warnings(svg);
  return RenderedSvg(svg).matches(
      RenderedSvg(std::format("<g font-family='Liberation Mono' font-size='20'>{}</g>", reference_body)));
}

::testing::AssertionResult renders_path(std::string_view html, std::string_view path_data) {
  return renders_as(html, std::format("<path fill-rule='evenodd' d='{}'/>", path_data));
}

TEST(Html, IsPreferredOverTheFallbackOfASwitch) {
  EXPECT_TRUE(
      renders_same("<switch>" + make_foreign_object("A") + "<text y='50'>B</text></switch>", make_foreign_object("A")));
}

TEST(Html, SizesBlocksAndCollapsesMargins) {
  EXPECT_TRUE(renders_path("<div class='k' style='margin: 10px auto; width: 50%; padding: 5px'/>", "M20 10h60v10H20z"));
  EXPECT_TRUE(renders_path("<div style='box-sizing: border-box; width: 40px; height: 30px; border: 5px solid'/>",
                           "M0 0h40v30H0z M5 5h30v20H5z"));
  EXPECT_TRUE(renders_path(
      "<div class='k' style='height: 10px; margin-bottom: 20px'/><div style='margin: 5px'/>"
      "<div style='margin-top: 10px'><div class='k' style='height: 10px; margin-top: 30px; max-width: 20px'/></div>",
      "M0 0h100v10H0z M0 40h20v10H0z"));
  EXPECT_TRUE(renders_path("<div style='overflow: hidden; height: 30px'><p class='k' style='height: 50px'/></div>",
                           "M0 20h100v10H0z"));
}

TEST(Html, WrapsAndAlignsText) {
  EXPECT_TRUE(renders_as(" AB  CD\nEFG-HIJKLM ",
                         "<text y='15'>AB CD</text><text y='35'>EFG-</text><text y='55'>HIJKLM</text>"));
  EXPECT_TRUE(renders_as("<div align='right'>A <br/><br/> <b>B</b></div>",
                         "<text x='88' y='15'>A</text><text x='88' y='55' font-weight='bold'>B</text>"));
  EXPECT_TRUE(renders_as("<div style='text-align: justify'>A B CDEFG</div>",
                         "<text x='0 88' y='15'>AB</text><text y='35'>CDEFG</text>"));
  EXPECT_TRUE(renders_as("<div style='width: 30px; overflow-wrap: break-word'>ABC</div>",
                         "<text y='15'>AB</text><text y='35'>C</text>"));
  EXPECT_TRUE(renders_as("<div style='white-space: pre; width: 0'> A B\nC</div>",
                         "<text x='12' y='15'>A B</text><text y='35'>C</text>"));
  EXPECT_TRUE(renders_as("<div style='white-space: pre; tab-size: 3'>A\tB</div>", "<text x='0 36' y='15'>AB</text>"));
  EXPECT_TRUE(renders_as("<div dir='rtl'>AB!</div>", "<text x='64' y='15'>!AB</text>"));
}

TEST(Html, LaysOutInlineBoxes) {
  EXPECT_TRUE(renders_as("A<span style='margin-left: 8px; padding: 0 5px; background: red'>B</span>C",
                         "<path d='M20 0h22v21H20z' fill='red'/><text x='0 25 42' y='15'>ABC</text>"));
  EXPECT_TRUE(renders_as("<span>A<p style='margin: 0'>B</p>C</span>", "<text x='0 0 0' y='15 35 55'>ABC</text>"));
  EXPECT_TRUE(renders_as("<br/>10<sup style='font-size: 10px; line-height: 0'>3</sup>",
                         "<text y='35'>10<tspan y='27' font-size='10'>3</tspan></text>"));
  EXPECT_TRUE(
      renders_as("A<span style='display: inline-block'>B<br/>C</span>", "<text x='0 12 12' y='35 15 35'>ABC</text>"));
}

TEST(Html, CentersLabelsAsDrawIoAndMermaidWriteThem) {
  EXPECT_TRUE(renders_as(
      "<div style='display: flex; align-items: unsafe center; justify-content: unsafe center; width: 2px; height: 2px; "
      "padding-top: 49px; margin-left: 49px'><div style='font-size: 0; line-height: normal; text-align: center'><div "
      "style='display: inline-block; font-size: 20px; line-height: 1; white-space: nowrap'>A B<br/>C</div></div></div>",
      "<text x='32' y='45'>A B</text><text x='44' y='65'>C</text>"));
  EXPECT_TRUE(renders_as("<div style='display: table-cell; white-space: nowrap; text-align: center'>ABC<br/>D</div>",
                         "<text y='15'>ABC</text><text x='12' y='35'>D</text>"));
}

TEST(Html, DistributesFlexSpace) {
  EXPECT_TRUE(renders_path(
      "<div style='display: flex; gap: 10px; height: 20px'><i class='k' style='flex: 1; max-width: 10px'/><i "
      "style='flex: 1'/><i class='k' style='flex: 2; height: 5px; align-self: end'/><i style='width: 30px'/></div>",
      "M0 0h10v20H0z M40 15h20v5H40z"));
  EXPECT_TRUE(renders_path(
      "<div style='display: flex; flex-flow: column-reverse; height: 100%; justify-content: space-between'><i "
      "class='k' style='height: 10px'/><i class='k' style='height: 20px; width: 30px; margin-left: auto'/></div>",
      "M0 90h100v10H0z M70 0h30v20H70z"));
  EXPECT_TRUE(renders_path(
      "<div style='display: flex; flex-wrap: wrap'><i class='k' style='width: 60px; height: 10px'/><i class='k' "
      "style='width: 50px; height: 10px'/></div>",
      "M0 0h60v10H50v10H0z"));
}

TEST(Html, SizesTableColumnsAndRows) {
  EXPECT_TRUE(renders_as(
      "<table cellpadding='0' cellspacing='4'><tr><td rowspan='2'>A</td><td>BC</td><td>D</td></tr><tr><td colspan='2' "
      "align='right'>E</td></tr></table>",
      "<text x='4 20 32 48 48' y='31 19 19 19 43'>ABCDE</text>"));
  EXPECT_TRUE(renders_path(
      "<table style='border-collapse: collapse; width: 62px; height: 22px'><tr><td style='border: 2px solid'/><td "
      "style='border: 2px solid; width: 25%'/></tr></table>",
      "M0 0h62v22H0z M2 2h43v18H2z M47 2h13v18H47z"));
}

TEST(Html, NumbersListItems) {
  EXPECT_TRUE(renders_as("<ol type='I' start='3' style='margin: 0; padding-left: 72px'><li>A</li><li>B</li></ol>",
                         "<text x='12' y='15'>III. A</text><text x='24' y='35'>IV. B</text>"));
  const RenderedSvg bullet(make_foreign_object("<ul style='margin: 0'><li>&#160;</li></ul>"));
  EXPECT_TRUE(bullet.has_color(25, 10, "black"));
}

TEST(Html, PositionsAndTransformsBoxes) {
  EXPECT_TRUE(renders_path(
      "<div style='position: relative; left: 10px; width: 50px; height: 50px'><div class='k' style='position: "
      "absolute; inset: auto 0 10px 50%; height: 10px'/></div>",
      "M35 30h25v10H35z"));
  EXPECT_TRUE(renders_path("<div class='k' style='height: 10px; transform: translateY(45px) rotate(90deg)'/>",
                           "M45 0h10v100H45z"));
}

TEST(Html, PaintsInTheOrderOfStackingContexts) {
  EXPECT_TRUE(renders_as("<div style='height: 5px'>A</div><div style='height: 30px; background: red'/>",
                         "<path d='M0 5h100v30H0z' fill='red'/><text y='15'>A</text>"));
  const auto make_overlap = [](std::string_view parent_style, std::string_view z_index) {
    return std::format(
        "<div style='{}'><div class='k' style='position: relative; top: 10px; height: 20px; z-index: {}'/></div>"
        "<div style='position: relative; z-index: 1; height: 5px; background: red'/>"
        "<div style='height: 20px; background: lime'/>",
        parent_style, z_index);
  };
  const std::string black = "<path d='M0 10h100v20H0z'/>";
  const std::string red = "<path d='M0 20h100v5H0z' fill='red'/>";
  const std::string lime = "<path d='M0 25h100v20H0z' fill='lime'/>";
  EXPECT_TRUE(renders_as(make_overlap("", "auto"), lime + black + red));
  EXPECT_TRUE(renders_as(make_overlap("", "-1"), black + lime + red));
  EXPECT_TRUE(renders_as(make_overlap("position: relative", "2"), lime + red + black));
  EXPECT_TRUE(renders_as(make_overlap("position: relative; z-index: 0", "2"), lime + black + red));
  EXPECT_TRUE(renders_as(make_overlap("overflow: hidden", "2"), lime + red + "<path d='M0 10h100v10H0z'/>"));
  EXPECT_TRUE(renders_as("<span style='opacity: 0.5; background: red'>A</span>",
                         "<g opacity='0.5'><path d='M0 0h12v21H0z' fill='red'/><text y='15'>A</text></g>"));
}

TEST(Html, KeepsAbsoluteBoxesAtTheirStaticPositions) {
  EXPECT_TRUE(renders_as("A<span style='position: absolute'>B</span><div style='position: absolute'>C</div>",
                         "<text x='0 12 0' y='15 15 35'>ABC</text>"));
  EXPECT_TRUE(
      renders_path("<div style='display: flex; height: 50px; justify-content: center; align-items: end'><i class='k' "
                   "style='position: absolute; width: 20px; height: 10px'/></div>",
                   "M40 40h20v10H40z"));
}

TEST(Html, AlignsFlexItemsByTheWritingDirection) {
  const auto make_container = [](std::string_view style) {
    return std::format("<div style='display: flex; {}'><i class='k' style='width: 20px; height: 10px'/></div>", style);
  };
  EXPECT_TRUE(renders_path(make_container("flex-direction: column; direction: rtl"), "M80 0h20v10H80z"));
  EXPECT_TRUE(renders_path(make_container("flex-direction: row-reverse; justify-content: end"), "M80 0h20v10H80z"));
  EXPECT_TRUE(renders_path(make_container("direction: rtl; justify-content: left"), "M0 0h20v10H0z"));
}

TEST(Html, DoesNotShrinkAFlexItemBelowItsContent) {
  EXPECT_TRUE(renders_as(
      "<div style='display: flex; flex-direction: column; height: 30px'><div style='height: 60px'>A<br/>B</div>C</div>",
      "<text x='0 0 0' y='15 35 55'>ABC</text>"));
}

TEST(Html, ShowsASoftHyphenOnlyAtABreak) {
  EXPECT_TRUE(renders_as("AB&#173;CD&#173;EFGH&#173;I", "<text y='15'>ABCD-</text><text y='35'>EFGHI</text>"));
}

TEST(Html, AlignsInlineBoxesToTheEdgesOfTheLine) {
  EXPECT_TRUE(
      renders_as("<div style='line-height: 60px'><span style='line-height: 20px; vertical-align: top'>A</span><span "
                 "style='line-height: 20px; vertical-align: bottom'>B</span></div>",
                 "<text y='15 55'>AB</text>"));
}

TEST(Html, AppliesTheOrderAttributesOfTablesAndLists) {
  EXPECT_TRUE(renders_as(
      "<table cellspacing='0' cellpadding='0'><tfoot><tr><td>C</td></tr></tfoot><tbody><tr><td>B</td></tr></tbody>"
      "<thead><tr><td>A</td></tr></thead></table>",
      "<text x='0 0 0' y='15 35 55'>ABC</text>"));
  EXPECT_TRUE(renders_as(
      "<table cellspacing='0' cellpadding='0'><tr><td rowspan='0'>A</td><td>B</td></tr><tr><td>C</td></tr></table>",
      "<text x='0 12 12' y='25 15 35'>ABC</text>"));
  EXPECT_TRUE(renders_as("<ol reversed='' style='margin: 0'><li>A</li><li>B</li></ol>",
                         "<text x='4' y='15'>2. A</text><text x='4' y='35'>1. B</text>"));
}

TEST(Html, ScalesANestedSvgWithoutASizeToItsContainer) {
  EXPECT_TRUE(renders_path(
      "<div style='width: 40px'><svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 2 1'><path d='M0 0h2v1H0z'/>"
      "</svg></div>",
      "M0 0h40v20H0z"));
}

TEST(Html, SizesInlineImages) {
  EXPECT_TRUE(
      renders_as("A<img width='20' src='data:image/svg+xml,%3Csvg width=\"4\" height=\"2\"%3E%3Cpath d=\"M0 "
                 "0h4v2H0z\"/%3E%3C/svg%3E'/>"
                 "<svg xmlns='http://www.w3.org/2000/svg' height='5' viewBox='0 0 2 1'><path d='M1 0h1v1H1z'/></svg>B",
                 "<text x='0 42' y='15'>AB</text><path d='M12 5h20v10H12z M37 10h5v5h-5z'/>"));
}

TEST(Html, PaintsGradients) {
  const auto make_square = [](std::string_view background) {
    return std::format("<div style='height: 100px; background: {}'/>", background);
  };
  const auto make_reference = [](std::string_view tag, std::string_view attributes) {
    return std::format(
        "<{0} id='g' {1}><stop stop-color='red'/><stop offset='1' stop-color='blue'/></{0}><rect width='100' "
        "height='100' fill='url(#g)'/>",
        tag, attributes);
  };
  EXPECT_TRUE(renders_as(make_square("linear-gradient(to top right, red, blue)"),
                         make_reference("linearGradient", "y1='1' y2='0'")));
  EXPECT_TRUE(renders_as(make_square("radial-gradient(closest-side at 30px 50%, red 0, blue)"),
                         make_reference("radialGradient", "gradientTransform='scale(.6 1)'")));
  EXPECT_TRUE(renders_path(make_square("linear-gradient(90deg, black 20%, transparent 0) 10px 0 / 50px 10px repeat-x"),
                           "M10 0h10v10H10z M60 0h10v10H60z"));
  EXPECT_TRUE(renders_path(make_square("conic-gradient(from 90deg, black 25%, transparent 0)"), "M50 50h50v50H50z"));
  // Interpolation with premultiplied alpha does not darken toward transparent black.
  EXPECT_TRUE(
      RenderedSvg(make_foreign_object(make_square("linear-gradient(red, transparent)"))).has_color(9, 50, "#ff8080"));
  EXPECT_TRUE(RenderedSvg(make_foreign_object(make_square("conic-gradient(black, white)"))).has_color(50, 95, "gray"));
}

TEST(Html, NamesWhatIsNotSupported) {
  const std::string warnings = format_warnings(parse_svg_body(make_foreign_object(
      "<style>b::before { content: 'x' } i::before { content: 'y'; float: left }</style><input/><b style='display: "
      "grid; box-shadow: 1px 1px; cursor: move; height: 9px; background: paint(a)'/><math xmlns='urn:mathml'/>")));
  for (const char* feature : {"<input>", "display: grid", "box-shadow", "property content", "paint(a)", "namespace"})
    EXPECT_THAT(warnings, HasSubstr(feature));
  EXPECT_THAT(warnings, ::testing::Not(::testing::ContainsRegex("cursor|float")));
}

TEST(Html, LaysOutDeeplyNestedBoxes) {
  for (const std::string_view display : {"flex", "flex; flex-direction: column", "table", "inline-block"}) {
    EXPECT_TRUE(
        renders_as(repeat_text(std::format("<div style='display: {}'>", display), 50) + "A" + repeat_text("</div>", 50),
                   "<text y='15'>A</text>"))
        << display;
  }
  const std::string too_deep = make_foreign_object(repeat_text("<b>", 400) + repeat_text("</b>", 400));
  EXPECT_THAT(get_error_message([&] { parse_svg_body(too_deep); }),
              HasSubstr("HTML nesting depth exceeds the limit of 400"));
}

}  // namespace
}  // namespace kerf::testing
