#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kerf/export.h"

namespace kerf {

struct PendingFile;

/// Replaces a file atomically: output goes to a temporary file in the same directory, which `finish` renames and the
/// destructor otherwise removes. The file keeps its mode and, if permitted, its owner. A read-only file is not
/// replaced, a symbolic link is followed, and a device or a pipe is written directly. Members throw `Error`, but a
/// closed pipe first raises SIGPIPE unless the program ignores that signal.
class KERF_API FileWriter {
 public:
  explicit FileWriter(std::filesystem::path file);
  FileWriter(const FileWriter&) = delete;
  FileWriter& operator=(const FileWriter&) = delete;
  ~FileWriter();

  void write(std::string_view bytes);
  void finish();

 private:
  KERF_HIDDEN void open_stream(const std::filesystem::path& file, const char* mode);

  std::filesystem::path file_;
  std::unique_ptr<PendingFile> pending_file_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_{nullptr, std::fclose};
};

/// Replaces several files together or not at all. While this object exists, the files that kerf's writers finish on
/// this thread keep their temporary names until `commit`. The destructor discards them. An inner transaction is
/// independent.
class KERF_API FileTransaction {
 public:
  FileTransaction();
  FileTransaction(const FileTransaction&) = delete;
  FileTransaction& operator=(const FileTransaction&) = delete;
  ~FileTransaction();

  /// Renames the files that were finished since the last call. Throws `Error`, and then leaves the old files.
  void commit();

 private:
  friend class FileWriter;

  FileTransaction* outer_transaction_;
  std::vector<std::unique_ptr<PendingFile>> pending_files_;
};

/// Throws `Error` if `file` exists and is read-only.
KERF_API void check_file_is_writable(const std::filesystem::path& file);

/// Returns the contents of a file or pipe, or of the standard input for "-". Throws `Error`.
KERF_API std::string read_input(const std::filesystem::path& file);

/// Writes the concatenation of `parts` to `file` with a `FileWriter`.
KERF_API void replace_file(const std::filesystem::path& file, std::span<const std::string_view> parts);

}  // namespace kerf
