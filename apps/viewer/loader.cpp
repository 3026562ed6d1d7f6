#include "loader.h"

#include <exception>
#include <system_error>
#include <utility>

#include "common/diagnostics.h"
#include "kerf/limits.h"

namespace kerf::viewer {
namespace {

namespace fs = std::filesystem;

/// A superseded load that takes less than this is completed and shown.
constexpr std::chrono::milliseconds kMaxSupersededDuration{500};

}  // namespace

Loader::Loader(Size image_size, LoaderCallbacks callbacks)
    : image_size_(image_size), callbacks_(std::move(callbacks)) {}

Loader::~Loader() {
  request_stop();
}

void Loader::submit_request(LoadRequest request) {
  const std::lock_guard lock(mutex_);
  if (request.options != request_.options) is_cancelled_ = needs_reload_ = true;
  request_ = std::move(request);
  has_request_ = true;
  request_available_.notify_all();
}

void Loader::cancel_superseded_load() {
  const std::lock_guard lock(mutex_);
  if (has_request_ && Clock::now() - load_start_time_ > kMaxSupersededDuration) is_cancelled_ = true;
}

void Loader::request_reload() {
  const std::lock_guard lock(mutex_);
  is_cancelled_ = needs_reload_ = has_request_ = true;
  request_available_.notify_all();
}

void Loader::request_stop() {
  const std::lock_guard lock(mutex_);
  is_cancelled_ = is_stopping_ = has_request_ = true;
  request_available_.notify_all();
}

void Loader::run_loop() {
  while (true) {
    std::unique_lock lock(mutex_);
    request_available_.wait(lock, [&] { return has_request_; });
    if (is_stopping_) return;
    const LoadRequest request = request_;
    const bool needs_reload = std::exchange(needs_reload_, false);
    is_cancelled_ = has_request_ = false;
    load_start_time_ = Clock::now();
    lock.unlock();

    if (needs_reload) {
      callbacks_.on_reload_start();
      input_file_ = std::make_unique<InputFile>(request.options);
      has_unreported_reload_ = true;
      // A directory on the path of a missing file may have been created.
      watched_files_.insert(input_file_->get_dependencies().begin(), input_file_->get_dependencies().end());
      is_within_watch_limit_ = watcher_.watch_files(watched_files_);
    }
    LoadResult result = load_document(request);
    if (is_cancelled_) continue;
    has_unreported_reload_ = false;
    callbacks_.on_finish(std::move(result));
  }
}

LoadResult Loader::load_document(const LoadRequest& request) {
  const Clock::time_point start_time = Clock::now();
  const fs::file_time_type start_file_time = fs::file_time_type::clock::now();
  LoadResult result{request, has_unreported_reload_};
  MessageLog log;
  try {
    const TimeLimit limit({.is_cancelled = &is_cancelled_});
    if (std::shared_ptr<const ParsedScript> script = input_file_->parse_script(log)) {
      callbacks_.on_script_parsed(request, std::move(script));
      watch_dependencies(start_file_time);
    }
    result.document = input_file_->make_document(request.inputs, request.filter, image_size_, log);
    if (!result.is_reload)
      result.document->evaluation_ms = std::chrono::duration<double, std::milli>(Clock::now() - start_time).count();
  } catch (const std::exception& exception) {
    result.error = apps::format_exception(exception);
    log.add_error(exception);
  }
  watch_dependencies(start_file_time);
  if (result.document && result.is_reload && watched_files_ != input_file_->get_dependencies())
    is_within_watch_limit_ = watcher_.watch_files(watched_files_ = input_file_->get_dependencies());
  if (!is_within_watch_limit_)
    log.add_warning({"the inotify watch limit was reached, so changes may be missed; press F5 to reload"});
  log.sort_by_severity();
  result.log = std::make_shared<const MessageLog>(std::move(log));
  return result;
}

void Loader::watch_dependencies(fs::file_time_type start_time) {
  std::vector<fs::path> new_files;
  for (const fs::path& file : input_file_->get_dependencies()) {
    if (watched_files_.insert(file).second) new_files.push_back(file);
  }
  if (new_files.empty()) return;
  is_within_watch_limit_ = watcher_.watch_files(watched_files_);
  for (const fs::path& file : new_files) {
    std::error_code ignored;
    if (fs::last_write_time(file, ignored) >= start_time) return request_reload();
  }
}

}  // namespace kerf::viewer
