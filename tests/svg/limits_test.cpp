#include <format>
#include <string>
#include <string_view>

#include "svg/svg_support.h"

namespace kerf::testing {
namespace {

std::string get_load_error(std::string_view body) {
  return get_error_message([&] { parse_svg_body(body); });
}

/// Concatenates `count` copies of `pattern`, with `{0}` replaced by the 1-based index and `{1}` by the previous index.
std::string make_numbered_sequence(std::string_view pattern, int count) {
  std::string text;
  for (int i = 1, previous = 0; i <= count; previous = i++)
    text += std::vformat(pattern, std::make_format_args(i, previous));
  return text;
}

TEST(Limits, RejectsExcessiveNesting) {
  const auto make_nested_groups = [](std::string_view start_tag, int depth) {
    return repeat_text(start_tag, depth) + "<circle r='9'/>" + repeat_text("</g>", depth);
  };
  EXPECT_TRUE(renders_same(make_nested_groups("<g transform='scale(1.0000001)'>", 990), "<circle r='9'/>"));
  EXPECT_THAT(get_load_error(make_nested_groups("<g>", 100'000)),
              HasSubstr("element nesting depth exceeds the limit of 1000"));
  EXPECT_THAT(get_load_error(make_nested_groups("<g filter='sepia()'>", 900)),
              HasSubstr("nested over the limit of 100 deep"));
  EXPECT_THAT(get_load_error("<defs>" + make_numbered_sequence("<use id='a{0}' href='#a{1}'/>", 5000) +
                             "</defs><use href='#a5000'/>"),
              HasSubstr("elements and references exceeds the limit of 1000"));
  EXPECT_THAT(get_load_error(make_numbered_sequence("<mask id='a{0}' mask='url(#a{1})'/>", 5000) +
                             "<circle r='9' mask='url(#a5000)'/>"),
              HasSubstr("elements and references exceeds the limit of 1000"));
  EXPECT_THAT(get_load_error(make_numbered_sequence("<linearGradient id='a{0}' href='#a{1}'/>", 99) +
                             "<circle r='9' fill='url(#a99)'/>"),
              HasSubstr("href chain depth exceeds the limit of 32"));
  EXPECT_THAT(get_load_error("<style>" + repeat_text("@media all {", 10'000) + "</style>"),
              HasSubstr("style sheet nesting depth exceeds the limit of 32"));
  EXPECT_THAT(format_warnings(parse_svg_body("<circle r='" + repeat_text("calc(", 10'000) + "1" +
                                             repeat_text(")", 10'000) + "'/>")),
              HasSubstr("invalid or unsupported"));
  EXPECT_THAT(format_warnings(parse_svg_body("<style>" + repeat_text(":not(", 10'000) + "a" + repeat_text(")", 10'000) +
                                             "{fill:red}</style>")),
              HasSubstr("invalid or unsupported"));
}

TEST(Limits, RejectsExcessiveEntityAndVariableExpansion) {
  const std::string entities = "<!DOCTYPE svg [<!ENTITY a0 'x'><!ENTITY b '&b;'>" +
                               make_numbered_sequence("<!ENTITY a{0} '&a{1};&a{1};&a{1};&a{1};'>", 25) + "]>";
  EXPECT_THAT(get_error_message([&] { parse_svg(entities + make_svg_page("<g id='&a25;'/>")); }),
              HasSubstr("entity expansion exceeds the limit"));
  EXPECT_THAT(get_error_message([&] { parse_svg(entities + make_svg_page("&b;")); }),
              HasSubstr("entity nesting depth exceeds the limit"));
  EXPECT_THAT(
      get_load_error("<g style='--a0: x;" + make_numbered_sequence("--a{0}: var(--a{1}) var(--a{1}) var(--a{1});", 25) +
                     "fill: var(--a25)'/>"),
      HasSubstr("variable expansion exceeds the limit"));
}

TEST(Limits, RejectsExponentialReferenceExpansion) {
  const std::string exponential_uses =
      make_numbered_sequence("<g id='a{0}'><use href='#a{1}'/><use href='#a{1}' x='1'/></g>", 40) +
      "</defs><use href='#a40'/>";
  EXPECT_THAT(get_load_error("<defs><circle id='a0' r='1'/>" + exponential_uses),
              HasSubstr("exceeds the limit of 50000000"));
  // A cycle in the innermost element prevents instances from being shared.
  EXPECT_THAT(get_load_error("<defs><use id='a0' href='#a40'/>" + exponential_uses), HasSubstr("distinct instances"));
}

TEST(Limits, LongValuesConsumeBudgetOnEachUse) {
  const std::string uses = make_numbered_sequence("<use href='#a' fill='#{0:06}'/>", 2000);
  EXPECT_THAT(get_load_error("<defs><g id='a' transform='" + repeat_text("scale(1)", 20'000) + "'/></defs>" + uses),
              HasSubstr("distinct instances"));
  EXPECT_THAT(get_load_error("<style>use {" + repeat_text("fill: red;", 20'000) + "}</style>" + uses),
              HasSubstr("distinct instances"));
  EXPECT_THAT(get_load_error("<style>x ~ g { fill: red }</style>" + repeat_text("<g/>", 20'000)),
              HasSubstr("limit of 100000000 steps"));
}

TEST(Limits, EnforcesFilterAndImageLimits) {
  const auto make_filtered_circle = [](const std::string& primitives) {
    return "<filter id='f'>" + primitives + "</filter><circle r='9' filter='url(#f)'/>";
  };
  EXPECT_THAT(get_load_error(make_filtered_circle(repeat_text("<feOffset/>", 2000))),
              HasSubstr("step count exceeds the limit of 1000"));
  EXPECT_THAT(get_load_error(make_filtered_circle("<feConvolveMatrix order='40' kernelMatrix='" +
                                                  repeat_text("1 ", 1600) + "'/>")),
              HasSubstr("size of 1600 exceeds the limit of 1024"));
  const std::string blends = "<filter id='f'><feBlend in2='BackgroundImage'/></filter><g enable-background='new'>" +
                             repeat_text("<circle r='9' filter='url(#f)'/>", 99) + "</g>";
  EXPECT_THAT(format_warnings(parse_svg_body(blends)),
              HasSubstr("BackgroundImage exceeds the limit of 2000000 shapes"));
  // The header of a GIF of 65535 by 65535 pixels.
  EXPECT_THAT(format_warnings(parse_svg_body(
                  "<image href='data:,GIF89a%FF%FF%FF%FF%80%00%00abcdef,%00%00%00%00%01%00%01%00%00%02%02D%01%00;'/>")),
              HasSubstr("65535 by 65535 pixels are over the limit"));
}

TEST(Limits, CountsNestedPatternUses) {
  const std::string two_references = "<circle r='9' fill='url(#a{1})'/><circle r='8' fill='url(#a{1})'/>";
  EXPECT_THAT(get_load_error("<pattern id='a0' width='1' height='1'><circle r='1'/></pattern>" +
                             make_numbered_sequence(
                                 "<pattern id='a{0}' width='1' height='1'>" + two_references + "</pattern>", 30) +
                             "<circle r='9' fill='url(#a30)'/>"),
              HasSubstr("over the limit of 1000000 times"));
}

TEST(Limits, LongDashArrayMatchesItsPeriod) {
  const std::string line = "<path d='M0 50" + repeat_text("h.5", 200) + "' stroke='red' stroke-width='9' ";
  EXPECT_TRUE(renders_same(line + "stroke-dashoffset='7000' stroke-dasharray='" + repeat_text("5 2 ", 1005) + "'/>",
                           line + "stroke-dasharray='5 2'/>"));
}

TEST(Limits, RendersShapeWithFarOffscreenShadow) {
  EXPECT_TRUE(renders_same("<circle r='50' filter='drop-shadow(blue 2e19px 3e19px 1e19px)'/>", "<circle r='50'/>"));
}

TEST(Limits, DegenerateNumbersRenderNothing) {
  for (const char* body :
       {"<rect width='1e999' height='nan'/>", "<circle r='9' transform='scale(0)'/>",
        "<circle r='1e308' transform='scale(1e308)'/>", "<svg viewBox='0 0 0 9'><circle r='9'/></svg>",
        "<text font-size='1e300' textLength='0'>a b</text>", "<path d='M0 0A1e308 1e-308 0 0 0 1e308 1e308'/>"}) {
    EXPECT_TRUE(RenderedSvg(body).compute_painted_bounds().empty()) << body;
  }
}

}  // namespace
}  // namespace kerf::testing
