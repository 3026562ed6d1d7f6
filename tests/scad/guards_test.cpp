#include <future>

#include "kerf/limits.h"
#include "kerf/svg.h"

#include "common/model_support.h"

namespace kerf::testing {
namespace {

constexpr const char* kRoundedCubeCsg = "minkowski() { difference() { cube(9); sphere(5); } sphere(1); }";

TEST(Guards, AFileOfOneUnknownNodeIsAnError) {
  EXPECT_THAT(get_csg_error("gear();"), HasSubstr("model.csg:1:1: 'gear'"));
}

TEST(Guards, ATimeoutLastsForOneCall) {
  EXPECT_THAT(get_error_message([] { parse_model(kRoundedCubeCsg, {}, {.timeout = 1e-9}); }),
              HasSubstr("time limit of 1e-09 s"));
  EXPECT_THAT(get_error_message([] { parse_svg("<svg><g/></svg>", "a.svg", {.timeout = 1e-9}); }),
              HasSubstr("a.svg: exceeded the time limit"));
  EXPECT_THAT(get_error_message([] { parse_model(kRoundedCubeCsg, {}, {.timeout = -1}); }),
              HasSubstr("timeout must be at least 0"));
  EXPECT_EQ(get_csg_error(kRoundedCubeCsg), "no error");
}

TEST(Guards, EachThreadHasItsOwnLimit) {
  std::vector<std::future<std::string>> errors(8);
  for (std::size_t i = 0; i < errors.size(); ++i) {
    errors[i] = std::async(std::launch::async, [i] {
      const TimeLimit limit(Deadline::after(i % 2 == 0 ? 1e-9 : 1e6));
      return get_csg_error(std::string(kRoundedCubeCsg) + R"(linear_extrude(1) text("kerf");)");
    });
  }
  for (std::size_t i = 0; i < errors.size(); ++i) {
    EXPECT_THAT(errors[i].get(), HasSubstr(i % 2 == 0 ? "time limit" : "no error"));
  }
}

TEST(Guards, ConfinedTextWithoutAFileHasNoDirectory) {
  const TestDirectory directory;
  const std::string csg = std::format(R"(surface("{}");)", directory.write("a.dat", "1 2\n3 4").string());
  EXPECT_THAT(get_error_message([&] { parse_model(csg, {}, {.confine = true}); }),
              HasSubstr("outside the allowed directories"));
  EXPECT_EQ(parse_model(csg, {}, {.confine = true, .allowed_folders = {directory / ""}}).dependencies,
            std::vector{directory / "a.dat"});
}

TEST(Guards, DxfBlocksMayBeMissingOrOverflow) {
  const TestDirectory directory;
  EXPECT_THAT(format_warnings(directory.load("a.dxf", "0\nINSERT\n2\nbolt\n")), HasSubstr("the block 'bolt'"));
  std::string growing = "0\nBLOCK\n2\na\n0\nLINE\n11\n1\n";
  for (int i = 0; i < 12; ++i) growing += "0\nINSERT\n2\na\n41\n1e11\n";
  directory.write("a.dxf", growing);
  EXPECT_THAT(get_error_message([&] { directory.load("a.csg", R"(import("a.dxf");)"); }),
              HasSubstr("overflows its coordinates"));
}

}  // namespace
}  // namespace kerf::testing
