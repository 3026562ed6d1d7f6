#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "common/options.h"
#include "tasks.h"

namespace kerf::cli {

/// The record with which `--update` decides whether the outputs of one task are current. It is a hidden file beside the
/// first output, with digests of the options and of each file that was read or written.
class UpdateManifest {
 public:
  /// Construct it before the input is loaded.
  UpdateManifest(const apps::Options& options, const Task& task);

  /// Returns whether the stored manifest has this version and these options, and every file in it is unchanged.
  bool is_current() const;

  /// Stores the manifest, after the outputs are written. `dependencies` are the files that were read, or would have
  /// been if they existed. Throws `Error`.
  void write(std::set<std::filesystem::path> dependencies) const;

 private:
  std::filesystem::path input_;
  std::vector<std::filesystem::path> outputs_;
  /// Empty if the input or an output is a stream, which is never current.
  std::filesystem::path manifest_path_;
  std::string header_;
  std::filesystem::file_time_type start_time_ = std::filesystem::file_time_type::clock::now();
};

}  // namespace kerf::cli
