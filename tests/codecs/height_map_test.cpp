#include <array>

#include "codecs/codec_fixture.h"
#include "kerf/image.h"

namespace kerf::testing {
namespace {

class HeightMapFiles : public CodecFixture {};

TEST_F(HeightMapFiles, SurfaceReadsATable) {
  directory_.write("a.dat", "# heights\n1 2 3\n\n1 2 7\n");
  const MeasuredSolid solid(directory_.load("a.csg", "surface(file = \"a.dat\", center = true);"));
  EXPECT_TRUE(has_bounds(solid.get_bounds(), {-1, -0.5, 0}, {1, 0.5, 7}));
  EXPECT_NEAR(solid.compute_volume(), 1.5 + 3.5, 1e-9);
  directory_.write("a.dat", "1 2\n3 high\n");
  EXPECT_THAT(get_load_error("a.csg", "surface(\"a.dat\");"), HasSubstr("a.dat:2:3: expected a number"));
}

TEST_F(HeightMapFiles, MissingCellsAreReported) {
  const auto load_table = [&](std::string_view table) {
    directory_.write("a.dat", table);
    return directory_.load("a.csg", "surface(\"a.dat\");");
  };
  EXPECT_THAT(get_error_message([&] { load_table("1 2 3\n4 #N/A 6\n"); }),
              HasSubstr("a.dat:2:3: expected a number, found '#N/A'"));
  EXPECT_THAT(get_error_message([&] { load_table("1 2\n#DIV/0! 6\n"); }), HasSubstr("a.dat:2:1:"));
  EXPECT_THAT(format_warnings(load_table("1\t2\t3\n4\t\t6\n")), HasSubstr("has 2 numbers, but the first row has 3"));
  EXPECT_THAT(format_warnings(load_table("\t2\t3\n4\t\t6\n")), HasSubstr("line 2 of"));
  EXPECT_THAT(format_warnings(load_table("1\t2\n\t\n4\t6\n")), HasSubstr("has 0 numbers"));
  EXPECT_EQ(format_warnings(load_table("#HEIGHTS\n1\t2 # first\r\n\n4\t6\t\n")), "");
}

TEST_F(HeightMapFiles, SurfaceReadsAnImage) {
  const std::array<Pixel, 4> pixels{{{255, 255, 255, 255}, {0, 255, 0, 255}, {0, 0, 0, 255}, {0, 0, 0, 255}}};
  write_png(directory_ / "a.png", {pixels.data(), 2, 2, 2}, false);
  const MeasuredSolid solid(directory_.load("a.csg", "surface(file = \"a.png\");"));
  EXPECT_NEAR(solid.compute_volume(), 1 + (100 + 71.52) / 4, 1e-6);
  EXPECT_TRUE(solid.contains({0.01, 0.99, 95}));
  EXPECT_LT(MeasuredSolid(directory_.load("a.csg", "surface(file = \"a.png\", invert = true);")).get_bounds().low.z,
            -100);
  directory_.write("a.png", "\x89PNG, or so it says");
  EXPECT_THAT(get_load_error("a.csg", "surface(\"a.png\");"), HasSubstr("a.png: bad PNG"));
}

}  // namespace
}  // namespace kerf::testing
