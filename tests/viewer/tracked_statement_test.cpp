#include "viewer/tracked_statement.h"

#include <cstdio>
#include <fstream>
#include <string>
#include <utility>

#include <gtest/gtest.h>

namespace kerf::viewer {
namespace {

TEST(TrackedStatement, FollowsEditsOfItsFile) {
  const std::string file = ::testing::TempDir() + "kerf-tracked-statement.scad";
  std::ofstream(file) << "cube(1);\nsphere(2);\ncube(1);\n";
  const TrackedStatement statement({.module_name = "cube", .place = {file, 3, 1}});
  const auto find_after_edit = [&](const char* text) {
    std::ofstream(file) << text;
    const Place location = statement.find_current_location().place;
    return std::pair(location.line, location.column);
  };
  EXPECT_EQ(find_after_edit("// A comment.\ncube(1);\nunion() {\n  cube(1);\n}\nsphere(3);"), std::pair(4, 3));
  EXPECT_EQ(find_after_edit("cube(1);\ncube(1);"), std::pair(2, 1));
  EXPECT_EQ(find_after_edit("cube(1);\nsphere(2);\ncube(5);\n"), std::pair(3, 1));
  EXPECT_EQ(find_after_edit(""), std::pair(3, 1));
  std::remove(file.c_str());
}

}  // namespace
}  // namespace kerf::viewer
