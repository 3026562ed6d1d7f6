#include <charconv>
#include <cmath>
#include <cstdint>
#include <format>
#include <memory>
#include <string>
#include <string_view>

#include <isa-l/igzip_lib.h>

#include "support/strings/numbers.h"
#include "svg/svg_support.h"

namespace kerf::testing {
namespace {

constexpr std::string_view kSquare = "<rect x='10' y='10' width='50' height='50'/>";

::testing::AssertionResult renders_square(std::string_view file) {
  return RenderedSvg(parse_svg(file)).matches(RenderedSvg(kSquare));
}

std::string compress_gzip(std::string text) {
  std::string compressed(text.size() + 1000, 0);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->gzip_flag = IGZIP_GZIP;
  stream->next_in = reinterpret_cast<std::uint8_t*>(text.data());
  stream->avail_in = text.size();
  stream->next_out = reinterpret_cast<std::uint8_t*>(compressed.data());
  stream->avail_out = compressed.size();
  isal_deflate_stateless(stream.get());
  compressed.resize(stream->total_out);
  return compressed;
}

TEST(Xml, DecodesGzipAndTextEncodings) {
  const std::string utf8_text = make_svg_page(kSquare);
  EXPECT_TRUE(renders_square("\xEF\xBB\xBF<?xml version='1.0'?>\r\n<!-- <a> -->\r\n" + utf8_text + "\r\n"));
  EXPECT_TRUE(renders_square(compress_gzip(utf8_text)));
  EXPECT_TRUE(renders_square(compress_gzip(utf8_text.substr(0, 30)) + compress_gzip(utf8_text.substr(30))));
  EXPECT_TRUE(renders_square(compress_gzip(make_svg_page(repeat_text(" ", 1'000'000) += kSquare))));
  std::string utf16_little_endian = "\xFF\xFE";
  std::string utf16_big_endian = "\xFE\xFF";
  for (const char c : "<?xml version='1.0' encoding='UTF-16'?>" + utf8_text) {
    utf16_little_endian += {c, '\0'};
    utf16_big_endian += {'\0', c};
  }
  EXPECT_TRUE(renders_square(utf16_little_endian));
  EXPECT_TRUE(renders_square(utf16_big_endian));
  EXPECT_TRUE(renders_square(
      "<?xml version='1.0' encoding='ISO-8859-1'?>" +
      make_svg_page("<defs><rect id='\xE9' width='50' height='50'/></defs><use href='#&#233;' x='10' y='10'/>")));
}

TEST(Xml, ExpandsEntities) {
  EXPECT_TRUE(renders_square(R"(<!DOCTYPE svg PUBLIC "a" "b>" [
    <!-- it's a comment --> <!ENTITY ns "http://www.w3.org/2000/svg"> <!ENTITY five "5"> <!ENTITY side "&five;&#x30;">
    <!ENTITY square "<rect x='10' y='10' width='&side;' height='&side;'/>">]>
    <svg xmlns="&ns;" width="100" height="100">&square;</svg>)"));
}

TEST(Xml, AppliesAttributeDefaults) {
  EXPECT_TRUE(renders_square(R"(<!DOCTYPE svg [<!ENTITY side "50"> <!ATTLIST svg xmlns:a CDATA #FIXED "urn:a">
    <!ATTLIST rect id ID #IMPLIED fill (red | black) "red" x CDATA '10' y CDATA #FIXED "10" width CDATA "&side;">]>
    <svg a:b="c" width="100" height="100"><rect fill="black" height="50"/></svg>)"));
}

TEST(Xml, NeverReadsAnExternalEntity) {
  const TestDirectory directory;
  directory.write("part.xml", kSquare);
  const auto file = directory.write("a.svg", "<!DOCTYPE svg [<!ENTITY part SYSTEM 'part.xml'>]><svg>&part;</svg>");
  EXPECT_THAT(get_error_message([&] { load_svg(file); }), HasSubstr("'&part;' is not defined"));
}

TEST(Xml, ResolvesNamespacePrefixes) {
  EXPECT_TRUE(renders_square(R"(<s:svg xmlns:s="http://www.w3.org/2000/svg" xmlns="urn:other" width="100" height="100">
    <rect width="100" height="100"/> <s:g xmlns:s="urn:other"><s:rect width="100" height="100"/></s:g>
    <s:defs><s:rect id="a" width="50" height="50"/></s:defs>
    <s:use xmlns:l="http://www.w3.org/1999/xlink" l:href="#a" x="10" y="10"/></s:svg>)"));
}

TEST(Xml, ErrorsIncludeSourceLocation) {
  const auto get_parse_error = [](std::string_view file) {
    return get_error_message([&] { parse_svg(file, "a.svg"); });
  };
  EXPECT_EQ(get_parse_error("<svg>\n <g>\n</svg>"), "a.svg:3:1: expected </g>, found </svg>");
  EXPECT_EQ(get_parse_error("<svg>\n <g>"), "a.svg:2:2: the file ends before <g> is closed");
  EXPECT_THAT(get_parse_error("<svg>\n<g a=b/></svg>"), HasSubstr("a.svg:2:1: a tag is malformed"));
  EXPECT_THAT(get_parse_error("<svg a='b & c'/>"), HasSubstr("&amp;"));
  EXPECT_THAT(get_parse_error("<svg/><!-- a --><?b?>\n<g/>"), HasSubstr("a.svg:2:1: the file has content after"));
  EXPECT_THAT(get_parse_error("<svg/> text"), HasSubstr("content after"));
  EXPECT_THAT(get_parse_error("<svg><s:g/></svg>"), HasSubstr("a.svg:1:6: the namespace prefix 's' is not declared"));
  EXPECT_THAT(get_parse_error("<svg s:a='b'/>"), HasSubstr("prefix 's'"));
  EXPECT_THAT(get_parse_error(""), HasSubstr("not SVG"));
  EXPECT_THAT(get_parse_error("%PDF-1.4"), HasSubstr("not SVG"));
  EXPECT_THAT(get_parse_error("<html/>"), HasSubstr("not SVG"));
  EXPECT_THAT(get_parse_error("<?xml encoding='klingon'?><svg/>"), HasSubstr("'klingon' is unknown"));
  EXPECT_THAT(get_parse_error(compress_gzip(make_svg_page(kSquare)).substr(0, 40)), HasSubstr("truncated"));
}

TEST(Xml, EveryTruncationIsAnError) {
  const std::string file =
      "<!DOCTYPE svg [<!ENTITY a 'b'>]>" + make_svg_page("<!--c--><style><![CDATA[g{}]]></style><g id='&a;'/>");
  for (std::size_t size = 0; size < file.size(); ++size) EXPECT_THROW(parse_svg(file.substr(0, size)), Error) << size;
}

TEST(Xml, WarnsOncePerUnsupportedFeature) {
  const Svg svg = parse_svg(
      "<svg>\n<script/>\n<rect><animate repeatCount='indefinite'/><animate "
      "repeatDur='indefinite'/></rect>\n<flowRoot/><use href='#a'/></svg>",
      "a.svg");
  EXPECT_EQ(format_warnings(svg),
            "a.svg:2:1: <script> is not supported\na.svg:3:7: the animation with <animate> is ignored: it never ends\n"
            "a.svg:4:1: <flowRoot> is not supported\na.svg:4:12: <use> references '#a', which does not exist\n");
}

TEST(Numbers, RoundingMatchesFromChars) {
  Random random(1);
  for (int i = 0; i < 10'000; ++i) {
    const double value = random.uniform_real(-1, 1) * std::pow(10, random.uniform_int(-3, 12));
    const std::string text =
        i % 10 == 0 ? std::format("{:e}", value) : std::format("{:.{}f}", value, random.uniform_int(0, 12));
    const char* end = text.data() + text.size();
    double actual = 0, expected = 0;
    std::from_chars(text.data(), end, expected);
    ASSERT_EQ(read_number(text.data(), end, actual), end) << text;
    ASSERT_EQ(actual, expected) << text;
  }
}

}  // namespace
}  // namespace kerf::testing
