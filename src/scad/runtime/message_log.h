#pragma once

#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "scad/syntax/source_location.h"

namespace kerf::scad {

/// A line such as "WARNING: text at file:line:column". The location is left out if it has no line.
std::string format_message(std::string_view prefix, std::string_view text, const Place& place);

/// A script's output lines, with OpenSCAD's prefixes. The evaluating thread adds them while another one drains them.
class MessageLog {
 public:
  /// Like OpenSCAD, drops a warning or trace line that repeats each of the five lines before it.
  void add(std::string_view prefix, std::string_view text, const SourceLocation& location = {});
  /// Adds nothing if this notice was given before.
  void add_deprecation(std::string_view text, const SourceLocation& location);

  std::vector<std::string> take_lines();

 private:
  std::string last_line_;
  std::size_t repeat_count_ = 0;
  std::set<std::string> deprecations_;

  std::mutex mutex_;
  std::vector<std::string> lines_;
  std::size_t pending_byte_count_ = 0;
};

}  // namespace kerf::scad
