#include "file_watcher.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <optional>
#include <system_error>
#include <utility>

namespace kerf::viewer {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// One save often gives several events, between which the file is missing or incomplete.
constexpr std::chrono::milliseconds kDebounceInterval{40};
constexpr std::uint32_t kDirectoryEvents = IN_MOVE_SELF | IN_DELETE_SELF;
constexpr std::uint32_t kFileEvents = IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVE;

}  // namespace

FileWatcher::FileWatcher(std::function<void()> on_change)
    : on_change_(std::move(on_change)),
      inotify_fd_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)),
      stop_fd_(eventfd(0, EFD_CLOEXEC)),
      thread_(&FileWatcher::run_loop, this) {}

FileWatcher::~FileWatcher() {
  eventfd_write(stop_fd_, 1);
  thread_.join();
  close(inotify_fd_);
  close(stop_fd_);
}

bool FileWatcher::watch_files(const FileSet& files) {
  const std::lock_guard lock(mutex_);
  std::map<int, std::set<std::string>> new_names_by_watch;
  bool is_within_limits = inotify_fd_ >= 0;
  // If the parent directory is missing, watches the nearest existing ancestor for its creation.
  const auto add_watch = [&](fs::path entry) {
    for (; entry.has_relative_path(); entry = entry.parent_path()) {
      const int descriptor =
          inotify_add_watch(inotify_fd_, entry.parent_path().c_str(), kFileEvents | kDirectoryEvents | IN_ONLYDIR);
      if (descriptor >= 0) new_names_by_watch[descriptor].insert(entry.filename());
      is_within_limits &= descriptor >= 0 || errno != ENOSPC;
      if (descriptor >= 0 || errno != ENOENT) return;
    }
  };
  for (const fs::path& file : files) {
    std::error_code ignored;
    add_watch(fs::absolute(file, ignored));
    if (fs::is_symlink(file, ignored)) add_watch(fs::canonical(file, ignored));
  }
  for (const auto& [descriptor, names] : names_by_watch_) {
    if (!new_names_by_watch.contains(descriptor)) inotify_rm_watch(inotify_fd_, descriptor);
  }
  names_by_watch_ = std::move(new_names_by_watch);
  return is_within_limits;
}

void FileWatcher::run_loop() {
  std::array<pollfd, 2> poll_fds{{{inotify_fd_, POLLIN, 0}, {stop_fd_, POLLIN, 0}}};
  std::optional<Clock::time_point> deadline;
  while (poll_fds[1].revents == 0) {
    if (read_events()) deadline = Clock::now() + kDebounceInterval;
    const auto remaining_ms =
        std::chrono::ceil<std::chrono::milliseconds>(deadline.value_or(Clock::now()) - Clock::now()).count();
    if (deadline && remaining_ms <= 0) {
      deadline.reset();
      on_change_();
    }
    poll(poll_fds.data(), poll_fds.size(), deadline ? static_cast<int>(remaining_ms) : -1);
  }
}

bool FileWatcher::read_events() {
  alignas(inotify_event) std::array<char, 4096> buffer;
  const std::lock_guard lock(mutex_);
  const ssize_t byte_count = read(inotify_fd_, buffer.data(), buffer.size());
  bool is_relevant = false;
  for (ssize_t offset = 0; offset < byte_count;) {
    const auto& event = *reinterpret_cast<const inotify_event*>(&buffer[offset]);
    offset += static_cast<ssize_t>(sizeof(event) + event.len);
    is_relevant |= (event.mask & IN_Q_OVERFLOW) != 0;
    if (const auto directory = names_by_watch_.find(event.wd); directory != names_by_watch_.end())
      is_relevant |= (event.mask & kDirectoryEvents) != 0 || (event.len > 0 && directory->second.contains(event.name));
  }
  return is_relevant;
}

}  // namespace kerf::viewer
