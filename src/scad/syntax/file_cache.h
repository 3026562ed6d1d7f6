#pragma once

#include <memory>
#include <optional>
#include <string>

#include "scad/syntax/parser.h"

namespace kerf::scad {

/// Identifies one version of one file.
struct FileStamp {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::int64_t byte_count = 0;
  std::int64_t change_time_nanoseconds = 0;

  /// Whether the file changed so lately that another write might leave the stamp as it is.
  bool is_recent() const;

  auto operator<=>(const FileStamp&) const = default;
};

/// Nothing unless `file` is a regular file.
std::optional<FileStamp> get_file_stamp(const std::string& file);

/// Throws `Error` for an encoding or a line ending that OpenSCAD would misread.
void validate_script_text(std::string_view text, const std::string& file_name);

/// Parses a library file, or returns the tree that an earlier call on any thread made of the same version.
std::shared_ptr<const ParsedFile> parse_library_file(const std::string& file, const FileStamp& stamp);

}  // namespace kerf::scad
