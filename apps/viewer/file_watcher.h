#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>

namespace kerf::viewer {

using FileSet = std::set<std::filesystem::path>;

/// Reports when a file of a set is written, replaced, created or deleted. It puts inotify watches on the parent
/// directories, because many editors save by renaming.
class FileWatcher {
 public:
  /// `on_change` runs on the watcher thread. It is debounced: a burst of changes gives one call.
  explicit FileWatcher(std::function<void()> on_change);
  ~FileWatcher();

  /// Replaces the watched set. The files and their directories need not exist. Returns false if the system's limit on
  /// inotify instances or watches was reached.
  bool watch_files(const FileSet& files);

 private:
  void run_loop();
  /// Reads pending inotify events. Returns whether any of them affects a watched file.
  bool read_events();

  std::function<void()> on_change_;
  int inotify_fd_;
  int stop_fd_;
  std::mutex mutex_;
  /// The watched entry names of each directory, by watch descriptor.
  std::map<int, std::set<std::string>> names_by_watch_;
  std::thread thread_;
};

}  // namespace kerf::viewer
