#pragma once

#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace kerf {

/// The set of directories under which an input may refer to other files.
class Confinement {
 public:
  /// Allows the directory of `input`, if it has one, and `allowed_directories`. Unless `is_strict`, `check_access` also
  /// admits some formats elsewhere, and an input without a directory has the current one.
  Confinement(const std::filesystem::path& input, const std::vector<std::filesystem::path>& allowed_directories,
              bool is_strict = true);

  bool is_strict() const { return is_strict_; }
  /// A directory that does not exist is ignored.
  void add_directory(const std::filesystem::path& directory);

  /// Returns whether `file`, which need not exist, is under an allowed directory once symbolic links are resolved.
  bool contains(const std::filesystem::path& file) const;
  /// Returns whether a script must treat `file` as missing, so that it cannot learn whether the file exists.
  bool hides(const std::filesystem::path& file) const { return is_strict_ && !contains(file); }
  /// Returns the canonical path of `file`, which need not exist. Throws `Error` unless it is under an allowed
  /// directory.
  std::filesystem::path resolve(const std::filesystem::path& file) const;
  /// Like `resolve`, but also throws `Error` unless `file` is a regular file.
  std::filesystem::path resolve_regular_file(const std::filesystem::path& file) const;

  /// Throws `Error` unless `file` may be read. If the confinement is not strict, a file elsewhere may be read if its
  /// canonical path has one of `exempt_extensions`, which are in lower case.
  void check_access(const std::filesystem::path& file, std::span<const std::string_view> exempt_extensions) const;

 private:
  std::vector<std::filesystem::path> directories_;  ///< Absolute, with symbolic links unresolved.
  bool is_strict_;
};

}  // namespace kerf
