#include "kerf/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <format>
#include <system_error>
#include <tuple>
#include <utility>

#include "kerf/error.h"
#include "support/process/cleanup_guard.h"

namespace kerf {

namespace fs = std::filesystem;

/// A temporary file that is to replace `target_path`. The destructor removes whatever has the temporary name.
struct PendingFile {
  fs::path file, target_path, temporary_path;
  std::unique_ptr<CleanupGuard> cleanup_guard;
};

namespace {

constinit thread_local FileTransaction* current_transaction = nullptr;

[[noreturn]] void throw_write_error(const fs::path& file, int error_number = errno) {
  throw Error("cannot write: " + std::generic_category().message(error_number), {file.string()});
}

/// Follows the symbolic links at `file`, even if the last one has no target yet.
fs::path resolve_output_path(const fs::path& file) {
  constexpr int kMaxLinkCount = 40;
  fs::path path = file;
  for (int link_count = 0; link_count < kMaxLinkCount; ++link_count) {
    std::error_code error;
    const fs::path target = fs::read_symlink(path, error);
    if (error) return path;
    path = path.parent_path() / target;
  }
  throw_write_error(file, ELOOP);
}

/// Only the superuser may give a file away, but its owner may choose among their groups.
void copy_owner_and_mode(const struct stat& status, int descriptor) {
  if (fchown(descriptor, status.st_uid, status.st_gid) != 0) std::ignore = fchown(descriptor, -1, status.st_gid);
  fchmod(descriptor, status.st_mode & ALLPERMS);
}

bool exchange_with_target(const PendingFile& pending) {
  return renameat2(AT_FDCWD, pending.temporary_path.c_str(), AT_FDCWD, pending.target_path.c_str(), RENAME_EXCHANGE) ==
         0;
}

/// Renames all of `files` to their targets, or restores the targets and throws `Error`.
void rename_together(std::span<const std::unique_ptr<PendingFile>> files) {
  if (files.empty()) return;
  const PendingFile& pending = *files[0];
  // An exchange keeps the old file under the temporary name. Not every file system supports it.
  std::error_code ignored;
  const bool has_old_file = files.size() > 1 && fs::is_regular_file(pending.target_path, ignored);
  const bool is_exchanged = has_old_file && exchange_with_target(pending);
  if (!is_exchanged && std::rename(pending.temporary_path.c_str(), pending.target_path.c_str()) != 0)
    throw_write_error(pending.file);
  try {
    rename_together(files.subspan(1));
  } catch (const Error&) {
    if (is_exchanged) exchange_with_target(pending);
    if (!has_old_file) unlink(pending.target_path.c_str());
    throw;
  }
}

}  // namespace

void check_file_is_writable(const fs::path& file) {
  struct stat status{};
  // The superuser passes `eaccess`, so the mode is tested too.
  if (stat(file.c_str(), &status) == 0 &&
      ((status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 || eaccess(file.c_str(), W_OK) != 0))
    throw Error("cannot write: the file is read-only", {file.string()});
}

FileWriter::FileWriter(fs::path file) : file_(std::move(file)) {
  static std::atomic<unsigned> temporary_file_count = 0;
  struct stat old_status{};
  const bool exists = stat(file_.c_str(), &old_status) == 0;
  // A descriptor path may resolve to a regular file that other processes have open, which must not be replaced.
  const bool is_descriptor_path = file_ == "/dev/stdout" || file_ == "/dev/stderr" || file_.parent_path() == "/dev/fd";
  if (is_descriptor_path || (exists && !S_ISREG(old_status.st_mode))) {
    open_stream(file_, "abe");
    return;
  }
  if (exists) check_file_is_writable(file_);
  pending_file_ = std::make_unique<PendingFile>(file_, resolve_output_path(file_));
  // The timestamp distinguishes containers that share both a directory and a process id.
  const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
  const fs::path& temporary_path = pending_file_->temporary_path =
      pending_file_->target_path.parent_path() /
      std::format(".kerf-{}-{:x}-{}.tmp", getpid(), now, temporary_file_count++);
  pending_file_->cleanup_guard = std::make_unique<CleanupGuard>([&] { open_stream(temporary_path, "wbxe"); },
                                                                [&] { unlink(temporary_path.c_str()); });
  if (exists) copy_owner_and_mode(old_status, fileno(stream_.get()));
}

FileWriter::~FileWriter() = default;

void FileWriter::open_stream(const fs::path& file, const char* mode) {
  stream_.reset(std::fopen(file.c_str(), mode));
  if (!stream_) throw_write_error(file_);
}

void FileWriter::write(std::string_view bytes) {
  if (!stream_) throw Error("cannot write after finish()", {file_.string()});
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) != bytes.size())
    throw_write_error(file_);
}

void FileWriter::finish() {
  write({});
  if (std::fclose(stream_.release()) != 0) throw_write_error(file_);
  if (!pending_file_) return;
  if (current_transaction == nullptr) return rename_together({&pending_file_, 1});
  current_transaction->pending_files_.push_back(std::move(pending_file_));
}

FileTransaction::FileTransaction() : outer_transaction_(std::exchange(current_transaction, this)) {}

FileTransaction::~FileTransaction() {
  current_transaction = outer_transaction_;
}

void FileTransaction::commit() {
  const std::vector<std::unique_ptr<PendingFile>> files = std::exchange(pending_files_, {});
  // The guard's lock keeps `abandon_work` from running between two renames.
  const CleanupGuard guard([&] { rename_together(files); }, [] {});
}

void replace_file(const fs::path& file, std::span<const std::string_view> parts) {
  FileWriter writer(file);
  for (const std::string_view part : parts) writer.write(part);
  writer.finish();
}

}  // namespace kerf
