// DXF files as direct inputs, against analytic areas.
#include <algorithm>
#include <format>
#include <numbers>
#include <string>

#include "codecs/codec_fixture.h"
#include "codecs/dxf/dxf_drawing.h"
#include "mesh/mesh.h"

namespace kerf::testing {
namespace {

using std::numbers::pi;

/// `groups` separates codes and values by spaces.
std::string make_dxf(std::string groups) {
  std::ranges::replace(groups, ' ', '\n');
  return groups;
}

DxfDrawing parse_groups(const std::string& groups) {
  return parse_dxf_drawing(make_dxf(groups), "a.dxf");
}

double compute_filled_area(const DxfDrawing& drawing) {
  double area = 0;
  for (const Contour& contour : fill_contours(drawing.outlines.contours, FillRule::kEvenOdd).contours)
    area += compute_signed_area(contour);
  return area;
}

void expect_outlines(const std::string& groups, double area, std::size_t line_count) {
  const DxfDrawing drawing = parse_groups(groups);
  EXPECT_NEAR(compute_filled_area(drawing), area, area * 5e-4) << groups;
  EXPECT_EQ(drawing.outlines.lines.size(), line_count) << groups;
  EXPECT_THAT(drawing.warnings.get_messages(), ::testing::IsEmpty()) << groups;
}

/// Returns a `LINE` between each two consecutive `points`.
std::string make_lines(const std::vector<Vec2>& points) {
  std::string groups;
  for (std::size_t i = 1; i < points.size(); ++i)
    groups +=
        std::format("0 LINE 10 {} 20 {} 11 {} 21 {} ", points[i - 1].x, points[i - 1].y, points[i].x, points[i].y);
  return groups;
}

std::string make_square_lines(double low, double high) {
  return make_lines({{low, low}, {high, low}, {high, high}, {low, high}, {low, low}});
}

class DxfInput : public CodecFixture {};

TEST_F(DxfInput, CurvesEncloseTheirAnalyticAreas) {
  expect_outlines("0 LWPOLYLINE 70 1 10 0 20 0 10 4 20 0 42 1 10 4 20 2 10 0 20 2 42 -1", 8, 0);
  expect_outlines("0 POLYLINE 70 1 0 VERTEX 10 0 20 0 42 1 0 VERTEX 10 2 20 0 42 1 0 SEQEND", pi, 0);
  expect_outlines("0 ARC 40 2 50 270 51 180 " + make_lines({{-2, 0}, {0, 0}, {0, -2}}), 3 * pi, 0);
  expect_outlines("0 ELLIPSE 11 3 21 4 40 0.5 41 0 42 6.283185", pi * 5 * 2.5, 0);
  // A rational quadratic quarter circle.
  expect_outlines("0 SPLINE 71 2 40 0 40 0 40 0 40 1 40 1 40 1 41 1 41 0.70710678 41 1 10 1 20 0 10 1 20 1 10 0 20 1 " +
                      make_lines({{0, 1}, {0, 0}, {1, 0}}),
                  pi / 4, 0);
  std::string fit_points;
  for (int i = 0; i < 16; ++i) fit_points += std::format("11 {} 21 {} ", std::cos(i * pi / 8), std::sin(i * pi / 8));
  expect_outlines("0 SPLINE 70 1 " + fit_points, pi, 0);
}

TEST_F(DxfInput, DuplicatesCountOnce) {
  const std::string square = make_square_lines(0, 4);
  expect_outlines(square + make_lines({{4, 0}, {0, 0}}), 16, 0);
  expect_outlines(square + square, 16, 0);
  expect_outlines(square + "0 LWPOLYLINE 70 1 10 4 20 4 10 4 20 0 10 0 20 0 10 0 20 4", 16, 0);
  expect_outlines(square + "0 CIRCLE 10 2 20 2 40 1 0 CIRCLE 10 -2 20 2 40 1 230 -1", 16 - pi, 0);
  EXPECT_NEAR(compute_filled_area(parse_groups(square + make_lines({{0, 0}, {1, 0}, {4, 0}}))), 16, 1e-6);
  directory_.write("a.dxf", make_dxf(square + make_lines({{4, 0}, {0, 0}})));
  EXPECT_NEAR(MeasuredSolid(import_file("a.dxf")).compute_volume(), 16, 1e-6);
}

TEST_F(DxfInput, OpenLinesStayLines) {
  const std::string square = make_square_lines(0, 4);
  expect_outlines(make_lines({{0, 0}, {4, 0}, {4, 4}, {0, 4}}), 0, 3);
  expect_outlines(square + make_lines({{4, 4}, {6, 6}, {6, 7}}), 16, 2);
  expect_outlines(square + make_lines({{0, 0}, {4, 4}}), 16, 1);
  expect_outlines(square + make_square_lines(1, 2) + make_lines({{0, 0}, {1, 1}}), 15, 1);
  expect_outlines("0 LWPOLYLINE 70 1 10 0 20 0 10 4 20 0", 0, 1);
  const MeasuredSolid solid(directory_.load("a.dxf", make_dxf(make_lines({{0, 0}, {40, 0}, {40, 40}}))));
  EXPECT_TRUE(solid.contains({20, 0.01, 0}));
  EXPECT_FALSE(solid.contains({30, 10, 0}));
}

TEST_F(DxfInput, ResultDoesNotDependOnScale) {
  for (const double scale : {1e-6, 1.0, 1e7}) {
    const std::string groups =
        make_lines({{0, 0}, {4 * scale, 0}, {4 * scale, 4 * scale}, {0, 4 * scale}, {0, 1e-4 * scale}}) +
        std::format("0 CIRCLE 10 {0} 20 {0} 40 {1}", 2 * scale, scale);
    const MeasuredSolid solid(directory_.load("a.dxf", make_dxf(groups)));
    const double thickness = solid.get_bounds().size().z;
    EXPECT_LE(thickness, std::min(1.0, scale) * 1.001);
    EXPECT_NEAR(solid.compute_volume() / thickness / (scale * scale), 16 - pi, 2e-3) << scale;
  }
}

TEST_F(DxfInput, InsertAppliesBasePointScaleRotationAndArray) {
  const std::string block = "0 BLOCK 2 Tile 10 5 20 5 " + make_square_lines(5, 6) + "0 ENDBLK ";
  const std::string insert = "0 INSERT 2 tile 10 10 20 0 41 2 50 90 70 3 44 4 71 2 45 5 ";
  expect_outlines(block + insert, 12, 0);
  EXPECT_TRUE(has_bounds(parse_groups(block + insert).bounds, {4, 0, 0}, {10, 10, 0}));
  EXPECT_TRUE(has_bounds(parse_groups(block + insert + "230 -1").bounds, {-10, 0, 0}, {-4, 10, 0}));
  EXPECT_THAT(get_load_error("a.dxf", make_dxf("0 BLOCK 2 a 0 INSERT 2 a 0 ENDBLK 0 INSERT 2 a")),
              HasSubstr("limit of 64 deep"));
  directory_.write("a.dxf", make_dxf(block + "0 INSERT 2 Tile 70 2 230 -1 67 1"));
  for (const char* subject : {"base points", "rows and columns", "extrusion directions", "paper space"})
    EXPECT_THAT(format_warnings(import_file("a.dxf")), HasSubstr(subject));
}

TEST_F(DxfInput, HiddenEntitiesAreLeftOut) {
  const std::string header =
      "0 SECTION 2 TABLES 0 LAYER 2 Off 62 -7 0 LAYER 2 Frozen 70 1 0 ENDSEC 0 SECTION 2 BLOCKS 0 BLOCK 2 b "
      "0 CIRCLE 8 0 40 2 0 CIRCLE 8 on 40 1 0 ENDBLK 0 ENDSEC 0 SECTION 2 ENTITIES ";
  expect_outlines(header + "0 INSERT 2 b 0 CIRCLE 8 OFF 40 5 0 CIRCLE 67 1 40 6 0 CIRCLE 60 1 40 7", 3 * pi, 0);
  expect_outlines(header + "0 INSERT 8 off 2 b", pi, 0);
  expect_outlines(header + "0 INSERT 8 frozen 2 b", 0, 0);
}

TEST_F(DxfInput, FacesHaveTheirAnalyticAreas) {
  const auto get_area = [](const std::string& groups) { return compute_area(parse_groups(groups).faces); };
  const std::string face = "0 3DFACE 10 0 20 0 11 2 21 0 12 2 22 0 32 3 ";
  EXPECT_DOUBLE_EQ(get_area(face + "13 0 23 0 33 3"), 6);
  EXPECT_DOUBLE_EQ(get_area(face + "13 2 23 0 33 3"), 3);
  EXPECT_DOUBLE_EQ(get_area("0 BLOCK 2 b " + face + "0 ENDBLK 0 INSERT 2 b 43 2 70 5 44 9"), 30);
  const std::string polyface =
      "0 POLYLINE 70 64 0 VERTEX 70 192 0 VERTEX 70 192 10 2 0 VERTEX 70 192 30 3 0 VERTEX 70 128 ";
  EXPECT_DOUBLE_EQ(get_area(polyface + "71 1 72 -2 73 3 0 SEQEND"), 3);
  EXPECT_THAT(parse_groups(polyface + "71 1 72 2 73 4").warnings.get_messages(),
              ::testing::ElementsAre(HasSubstr("out of range")));
  // A tube whose cross-section has sides of 3, 4 and 5.
  std::string grid = "71 2 72 3 ";
  for (const int z : {0, 1}) grid += std::format("0 VERTEX 30 {0} 0 VERTEX 10 3 30 {0} 0 VERTEX 10 3 20 4 30 {0} ", z);
  EXPECT_DOUBLE_EQ(get_area("0 POLYLINE 70 16 " + grid), 7);
  EXPECT_DOUBLE_EQ(get_area("0 POLYLINE 70 48 " + grid), 12);
  EXPECT_DOUBLE_EQ(get_area("0 MESH 92 3 10 0 10 2 10 0 30 3 93 4 90 3 90 0 90 1 90 2 94 1 90 3 90 0 90 1 90 2"), 3);
  EXPECT_EQ(directory_.load("a.dxf", make_dxf(face)).default_view, "diagonal");
  EXPECT_EQ(directory_.load("a.dxf", make_dxf("0 3DFACE 11 1 22 1")).default_view, "top");
}

TEST_F(DxfInput, UnitsGiveMillimetersAndTheViewIsFromTheTop) {
  const Model model = directory_.load(
      "a.dxf",
      make_dxf("0 SECTION 2 HEADER 9 $INSUNITS 70 1 0 ENDSEC 0 SECTION 2 ENTITIES 0 CIRCLE 10 1 40 1 0 MTEXT"));
  EXPECT_TRUE(has_bounds(MeasuredSolid(model).get_bounds(), {0, -25.4, -0.5}, {50.8, 25.4, 0.5}, 1e-5));
  EXPECT_EQ(model.default_view, "top");
  EXPECT_THAT(format_warnings(model), HasSubstr("MTEXT entities are not drawn"));
  EXPECT_THAT(format_warnings(import_file("a.dxf")), HasSubstr("scale by 25.4"));
}

}  // namespace
}  // namespace kerf::testing
