#include <chrono>
#include <filesystem>
#include <fstream>
#include <functional>
#include <semaphore>
#include <string>

#include <gmock/gmock.h>

#include "support/io/temporary_directory.h"
#include "viewer/file_watcher.h"

namespace kerf::viewer {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

class ViewerFileTest : public testing::Test {
 protected:
  fs::path get_path(const std::string& name) const { return directory_.get_path() / name; }

  fs::path write_file(const std::string& name, const std::string& text = "") const {
    fs::create_directories(get_path(name).parent_path());
    std::ofstream(get_path(name)) << text;
    return get_path(name);
  }

  /// Returns whether a new watcher of the file `name` reports the effect of `change_files` within `timeout`.
  bool detects_change(const std::string& name, const std::function<void()>& change_files,
                      std::chrono::milliseconds timeout = 60s) {
    std::counting_semaphore<> notifications(0);
    FileWatcher watcher([&] { notifications.release(); });
    EXPECT_TRUE(watcher.watch_files({get_path(name)}));
    change_files();
    return notifications.try_acquire_for(timeout);
  }

 private:
  TemporaryDirectory directory_;
};

TEST_F(ViewerFileTest, DetectsCreationWriteRenameAndDeletion) {
  EXPECT_TRUE(detects_change("sub/a.scad", [&] { write_file("sub/a.scad"); }));
  EXPECT_TRUE(detects_change("sub/a.scad", [&] { write_file("sub/a.scad", "cube();"); }));
  EXPECT_TRUE(detects_change("sub/a.scad", [&] { fs::rename(write_file("temporary"), get_path("sub/a.scad")); }));
  EXPECT_TRUE(detects_change("sub/a.scad", [&] { fs::rename(get_path("sub"), get_path("moved")); }));
  EXPECT_TRUE(detects_change("moved/a.scad", [&] { fs::remove(get_path("moved/a.scad")); }));
}

TEST_F(ViewerFileTest, WatchesSymlinkAndItsTarget) {
  fs::create_symlink(write_file("sub/real.scad"), get_path("link.scad"));
  EXPECT_TRUE(detects_change("link.scad", [&] { write_file("sub/real.scad", "cube();"); }));
  EXPECT_TRUE(detects_change("link.scad", [&] { fs::remove(get_path("link.scad")); }));
}

TEST_F(ViewerFileTest, IgnoresOtherFilesInTheDirectory) {
  EXPECT_FALSE(detects_change("a.scad", [&] { write_file(".a.scad.swp"); }, 300ms));
}

}  // namespace
}  // namespace kerf::viewer
