#include "scad/runtime/message_log.h"

#include <thread>

#include "scad/syntax/safepoint.h"

namespace kerf::scad {
namespace {

constexpr std::size_t kMaxRepeatCount = 5;
/// Beyond this, the script waits for its reader.
constexpr std::size_t kMaxPendingBytes = std::size_t{1} << 20;

}  // namespace

std::string format_message(std::string_view prefix, std::string_view text, const Place& place) {
  if (place.line == 0) return std::format("{}: {}", prefix, text);
  return std::format("{}: {} at {}:{}:{}", prefix, text, place.file, place.line, place.column);
}

void MessageLog::add(std::string_view prefix, std::string_view text, const SourceLocation& location) {
  std::string line = format_message(prefix, text, location.to_place());
  if (line != last_line_) {
    last_line_ = prefix == "ECHO" ? "" : line;
    repeat_count_ = 0;
  }
  if (++repeat_count_ > kMaxRepeatCount) return;
  std::unique_lock lock(mutex_);
  while (pending_byte_count_ > kMaxPendingBytes && prefix != "ERROR" && prefix != "TRACE") {
    lock.unlock();
    Safepoint::get_current().poll();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    lock.lock();
  }
  pending_byte_count_ += line.size();
  lines_.push_back(std::move(line));
}

void MessageLog::add_deprecation(std::string_view text, const SourceLocation& location) {
  if (deprecations_.insert(format_message("", text, location.to_place())).second) add("DEPRECATED", text, location);
}

std::vector<std::string> MessageLog::take_lines() {
  const std::scoped_lock lock(mutex_);
  pending_byte_count_ = 0;
  return std::exchange(lines_, {});
}

}  // namespace kerf::scad
