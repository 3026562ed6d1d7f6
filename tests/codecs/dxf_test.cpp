#include <algorithm>
#include <format>
#include <string>

#include "codecs/codec_fixture.h"

namespace kerf::testing {
namespace {

class DxfFiles : public CodecFixture {};

TEST_F(DxfFiles, LoadsOpenScadExports) {
  const auto file = directory_.export_with_openscad("a.dxf", "difference() { square(10, true); circle(3, $fn = 6); }");
  EXPECT_NEAR(MeasuredSolid(import_file(file.filename())).compute_volume(), 100 - compute_polygon_area(6, 3), 1e-3);
  EXPECT_TRUE(
      has_bounds(MeasuredSolid(directory_.load("a.csg", "import(\"a.dxf\", origin = [5, 0], scale = 2);")).get_bounds(),
                 {-20, -10, -0.5}, {0, 10, 0.5}));
  EXPECT_NEAR(MeasuredSolid(directory_.load("a.csg", "linear_extrude(file = \"a.dxf\", height = 2);")).compute_volume(),
              200 - 2 * compute_polygon_area(6, 3), 1e-3);
}

TEST_F(DxfFiles, WarnsOfSkippedEntitiesOnlyInInsertedBlocks) {
  std::string dxf = "0 BLOCK 2 used 0 SPLINE 0 CIRCLE 40 3 0 ENDBLK 0 BLOCK 2 unused 0 HATCH 0 ENDBLK 0 INSERT 2 used";
  std::ranges::replace(dxf, ' ', '\n');
  directory_.write("a.dxf", dxf);
  const Model model = import_file("a.dxf");
  ASSERT_EQ(model.warnings.size(), 1);
  EXPECT_THAT(model.warnings[0].cause, HasSubstr("SPLINE entities are skipped"));
}

TEST_F(DxfFiles, ReadsCurvesBlocksAndLayers) {
  std::string dxf =
      "0 SECTION 2 BLOCKS 0 BLOCK 2 dot 0 CIRCLE 10 0 20 0 40 1 0 ENDBLK 0 ENDSEC 0 SECTION 2 ENTITIES "
      "0 ARC 8 half 10 0 20 0 40 2 50 0 51 180 0 LINE 8 half 10 2 20 0 11 -2 21 0 "
      "0 ELLIPSE 8 oval 10 9 20 9 11 0 21 4 40 0.5 0 INSERT 8 block 2 dot 10 20 20 0 41 3 42 3 "
      "0 SPLINE 8 free 0 ENDSEC 0 EOF";
  std::ranges::replace(dxf, ' ', '\n');
  directory_.write("a.dxf", dxf);
  const auto load_layer = [&](const char* name) {
    return directory_.load("a.csg", std::format(R"(import(file = "a.dxf", layer = "{}", $fn = 12);)", name));
  };
  EXPECT_NEAR(MeasuredSolid(load_layer("half")).compute_volume(), compute_polygon_area(12, 2) / 2, 1e-6);
  EXPECT_NEAR(MeasuredSolid(load_layer("oval")).compute_volume(), compute_polygon_area(12, 4) / 2, 1e-6);
  EXPECT_TRUE(has_bounds(MeasuredSolid(load_layer("block")).get_bounds(), {17, -3, -0.5}, {23, 3, 0.5}));
  EXPECT_THAT(format_warnings(load_layer("")), HasSubstr("SPLINE entities are skipped"));
  EXPECT_THAT(format_warnings(load_layer("none")), HasSubstr("layer 'none'"));
}

}  // namespace
}  // namespace kerf::testing
