#include <format>
#include <string_view>

#include "svg/svg_support.h"

namespace kerf::testing {
namespace {

constexpr std::string_view kMillimeterPage = "width='100mm' height='100mm' viewBox='0 0 100 100'";
constexpr std::string_view kRectangle = "<rect x='10' y='20' width='30' height='40'/>";

class Import : public ::testing::Test {
 protected:
  Model import_svg(std::string_view root, std::string_view body, std::string_view arguments = "") const {
    directory_.write("a.svg", std::format("<svg xmlns='http://www.w3.org/2000/svg' {}>{}</svg>", root, body));
    return directory_.load("a.csg", std::format("import(file = \"a.svg\"{});", arguments));
  }

  double compute_area(std::string_view body, std::string_view arguments = "") const {
    return MeasuredSolid(import_svg(kMillimeterPage, body, arguments)).compute_volume();
  }

  TestDirectory directory_;
};

TEST_F(Import, PageTransformMatchesOpenScad) {
  for (const char* root :
       {"", "width='100' height='200'", "width='100px' height='200px' viewBox='0 0 50 50'", "viewBox='0 0 100 200'",
        "width='2in' height='10cm' viewBox='-5 9 100 100'", "width='100%' height='100%' viewBox='0 0 80 80'"}) {
    const Box actual = MeasuredSolid(import_svg(root, kRectangle, ", dpi = 50")).get_bounds();
    const auto mesh =
        directory_.export_with_openscad("a.stl", "linear_extrude(1, center = true) import(\"a.svg\", dpi = 50);");
    const Box expected = MeasuredSolid(load_model(mesh)).get_bounds();
    EXPECT_TRUE(has_bounds(actual, expected.low, expected.high, 1e-3)) << root;
  }
  EXPECT_TRUE(has_bounds(MeasuredSolid(import_svg(kMillimeterPage, kRectangle, ", center = true")).get_bounds(),
                         {-15, -20, -0.5}, {15, 20, 0.5}));
}

TEST_F(Import, FillsClosedSubpathsAndStrokesOpenSubpaths) {
  EXPECT_NEAR(compute_area("<rect width='30' height='40' fill='none' stroke='red' stroke-width='9' opacity='0'/>"),
              1200, 1e-6);
  EXPECT_NEAR(compute_area("<path d='M0 0h40v40h-40z M9 9h10v10h-10z'/>"), 1500, 1e-6);
  EXPECT_NEAR(compute_area("<path d='M0 0h40v40h-40z'/><path d='M9 9h10v10h-10z'/>"), 1600, 1e-6);
  EXPECT_NEAR(compute_area("<path d='M0 0h40v40L0 0'/>"), 800, 1e-6);
  EXPECT_NEAR(compute_area("<line x2='40' stroke-width='4'/>"), 176, 1e-6);
  EXPECT_NEAR(compute_area("<line x2='40' stroke-width='4' stroke-linecap='butt' transform='scale(1 3)'/>"), 480, 1e-6);
  EXPECT_NEAR(compute_area("<circle r='10'/>"), 314, 0.5);
}

TEST_F(Import, SelectsElementByIdOrLayer) {
  constexpr std::string_view kBody =
      "<g transform='scale(2)' inkscape:label='cut'><rect id='a' width='1' height='1'/><use "
      "href='#a' x='5'/></g><rect "
      "y='9' width='5' height='5'/>";
  EXPECT_NEAR(compute_area(kBody), 33, 1e-6);
  EXPECT_NEAR(compute_area(kBody, ", layer = \"cut\""), 8, 1e-6);
  EXPECT_THAT(get_error_message([&] { compute_area(kBody, ", id = \"b\""); }), HasSubstr("there is no id 'b'"));
  EXPECT_THAT(format_warnings(import_svg(kMillimeterPage, "<text>A</text>")), HasSubstr("<text> is not imported"));
}

}  // namespace
}  // namespace kerf::testing
