// Deadlines inside kernels, the memory budget, and file transactions.
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>

#include "common/devices.h"
#include "kerf/kerf.h"
#include "support/io/temporary_directory.h"
#include "support/memory/system_memory.h"

namespace kerf::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr std::size_t kMebibyte = std::size_t{1} << 20;

class KernelDeadline : public DeviceTest {};
KERF_TEST_ON_EACH_DEVICE(KernelDeadline);

TEST_P(KernelDeadline, StopsAFrameAndLeavesTheRendererUsable) {
  const Solid solid =
      parse_script("for (i = [1:2000]) color([i / 2000, 0, 0, 0.01]) translate([0, 0, i / 99]) cube([40, 40, 0.001]);")
          .solid;
  Renderer renderer = make_renderer();
  renderer.set_solid(solid);
  const Camera camera = renderer.fitted({});
  const auto render_thumbnail = [&] {
    renderer.draw(camera, {.width = 16, .height = 16});
    return convert_to_straight_alpha(renderer.read().color);
  };
  const std::vector<std::uint8_t> expected = render_thumbnail();
  {
    // This frame has billions of crossings, which no device blends within the limit.
    const TimeLimit limit(Deadline::after(0.05));
    EXPECT_THAT([&] { renderer.draw(camera, {.width = 3000, .height = 3000, .samples = 16}); },
                ThrowsMessage<Error>(HasSubstr("exceeded the time limit")));
  }
  EXPECT_EQ(render_thumbnail(), expected);
}

TEST(MemoryBudget, RefusesAFrameOnlyWhileTheLimitExists) {
  Renderer renderer(DeviceChoice::kCpu);
  renderer.set_drawing({});
  const auto render_frame = [&] { renderer.draw(Viewport{}, {.width = 3000, .height = 3000}); };
  {
    const MemoryLimit outer_limit(get_memory_usage() + 8 * kMebibyte);
    const MemoryLimit inner_limit(SIZE_MAX);
    EXPECT_THAT(render_frame, ThrowsMessage<Error>(HasSubstr("MiB for a buffer")));
  }
  EXPECT_NO_THROW(render_frame());
}

TEST(MemoryBudget, ParsesSizes) {
  EXPECT_EQ(parse_memory_size("500M"), 500 * kMebibyte);
  EXPECT_EQ(parse_memory_size("1.5 GiB"), 1536 * kMebibyte);
  EXPECT_EQ(parse_memory_size("2kb"), 2048U);
  EXPECT_EQ(parse_memory_size("4096"), 4096U);
  EXPECT_THROW(parse_memory_size("4iB"), Error);
}

TEST(MemoryBudget, FindsTheLeastLimitOfTheControlGroups) {
  const TemporaryDirectory directory;
  const std::filesystem::path& root = directory.get_path();
  const auto write_limit = [&](const char* name, std::string_view text) {
    std::filesystem::create_directories((root / name).parent_path());
    replace_file(root / name, {{text}});
  };
  write_limit("a/b/c/memory.max", "max\n");
  write_limit("a/b/memory.max", "7000\n");
  write_limit("a/memory.max", "5000\n");
  write_limit("memory/memory.limit_in_bytes", "3000\n");
  EXPECT_EQ(find_control_group_limit("0::/a/b/c\n", root), 5000U);
  EXPECT_EQ(find_control_group_limit("0::/other\n", root), SIZE_MAX);
  // A container sees its own group of version 1 at the root.
  EXPECT_EQ(find_control_group_limit("5:cpu:/a\n4:memory:/docker/id\n", root), 3000U);
}

TEST(FileTransaction, RestoresEarlierFilesIfARenameFails) {
  const TemporaryDirectory directory;
  const std::filesystem::path& root = directory.get_path();
  replace_file(root / "old", {{"before"}});
  FileTransaction transaction;
  for (const char* name : {"old", "new", "blocked"}) replace_file(root / name, {{"after"}});
  std::filesystem::create_directory(root / "blocked");
  EXPECT_THROW(transaction.commit(), Error);
  EXPECT_EQ(read_input(root / "old"), "before");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(root), {}), 2);
}

}  // namespace
}  // namespace kerf::testing
