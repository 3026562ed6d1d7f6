#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "input_file.h"

namespace kerf::viewer {

/// Everything but the files that determines a document.
struct LoadRequest {
  std::shared_ptr<const apps::Options> options;  ///< A different pointer means a different input.
  ScriptInputs inputs;
  PartFilter filter;
  std::uint64_t sequence_number = 0;
};

/// The result of one load: `document` on success, and otherwise `error`.
struct LoadResult {
  LoadRequest request;
  bool is_reload = false;  ///< Whether this is the first result since the files were read.
  std::shared_ptr<Document> document;
  std::string error;
  std::shared_ptr<const MessageLog> log;
};

/// These run on the loader thread.
struct LoaderCallbacks {
  std::function<void()> on_reload_start;
  /// Precedes the script's evaluation, which may be slow or fail.
  std::function<void(const LoadRequest&, std::shared_ptr<const ParsedScript>)> on_script_parsed;
  /// Is not called for a canceled load.
  std::function<void(LoadResult)> on_finish;
};

/// Makes a document on a background thread, for each request and whenever the input or a dependency changes.
class Loader {
 public:
  Loader(Size image_size, LoaderCallbacks callbacks);
  ~Loader();

  /// Replaces any pending request. A load of the same input continues, so that a drag shows intermediate values.
  void submit_request(LoadRequest request);
  /// Cancels the current load if a newer request is pending and the load has proved slow.
  void cancel_superseded_load();
  /// Reads the files again, and cancels the current load, since the edit may fix an evaluation that never terminates.
  void request_reload();
  /// Sets the image size to which initial cameras are fitted.
  void set_image_size(Size size) { image_size_ = size; }
  /// Cancels the current load and makes the thread exit. Does not block.
  void request_stop();

 private:
  using Clock = std::chrono::steady_clock;

  void run_loop();
  LoadResult load_document(const LoadRequest& request);
  /// Watches the input's dependencies, and reloads if one that was not watched has changed since `start_time`.
  void watch_dependencies(std::filesystem::file_time_type start_time);

  std::atomic<Size> image_size_;
  LoaderCallbacks callbacks_;

  // Only the loader thread uses these.
  std::unique_ptr<InputFile> input_file_;
  bool has_unreported_reload_ = false;
  /// The dependencies of the last successful reload, and all that have been found since.
  FileSet watched_files_;
  bool is_within_watch_limit_ = true;

  std::mutex mutex_;
  std::condition_variable request_available_;
  LoadRequest request_;
  Clock::time_point load_start_time_;
  bool has_request_ = false;
  bool needs_reload_ = false;
  bool is_stopping_ = false;
  std::atomic<bool> is_cancelled_ = false;

  FileWatcher watcher_{[this] { request_reload(); }};
  std::jthread thread_{&Loader::run_loop, this};
};

}  // namespace kerf::viewer
