#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct zip;

namespace kerf {

bool is_zip(std::string_view bytes);

/// A ZIP archive in memory, whose entries are decompressed on request. Members throw `Error`.
class ZipArchive {
 public:
  /// `bytes` must outlive the archive.
  explicit ZipArchive(std::string_view bytes);

  /// Returns `path` in the form that identifies an entry. As in the Open Packaging Conventions, case, percent escapes
  /// and dot segments make no difference. The result starts with a slash.
  static std::string normalize_path(std::string_view path);

  /// Returns the index of each entry, by normalized path.
  const std::map<std::string, std::uint64_t>& get_entries() const { return entries_; }
  /// Returns the contents of an entry, or nullopt if there is none at `normalized_path`.
  std::optional<std::string> read_entry(const std::string& normalized_path);

 private:
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::map<std::string, std::uint64_t> entries_;
};

}  // namespace kerf
