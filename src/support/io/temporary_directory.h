#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

#include "kerf/error.h"
#include "support/process/cleanup_guard.h"

namespace kerf {

/// A private temporary directory, which the destructor removes recursively. The constructor throws `Error`.
class TemporaryDirectory {
 public:
  const std::filesystem::path& get_path() const { return path_; }

 private:
  void create_directory() {
    std::error_code error;
    std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path(error) / "kerf-XXXXXX");
    if (!error && mkdtemp(name.data()) == nullptr) error = {errno, std::generic_category()};
    if (error) throw Error("cannot create a temporary directory: " + error.message());
    path_ = name;
  }

  void remove_directory() const {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path path_;
  CleanupGuard cleanup_guard_{[this] { create_directory(); }, [this] { remove_directory(); }};
};

}  // namespace kerf
