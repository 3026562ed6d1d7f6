// The log of a load, as the panel shows it.
#pragma once

#include <array>
#include <cstddef>
#include <exception>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kerf/error.h"

namespace kerf::viewer {

struct Message {
  /// In the order in which the panel lists messages.
  enum class Severity { kError, kWarning, kInfo };

  Severity severity = Severity::kInfo;
  std::string text;  ///< Without the location.
  Place location;
  std::size_t repeat_count = 1;

  /// Whether this is a line of the call stack of the preceding message.
  bool is_trace() const { return text.starts_with("TRACE:"); }
};

/// One value for each `Message::Severity`.
template <class T>
using BySeverity = std::array<T, 3>;

Message make_error_message(const std::exception& exception);

/// Collects messages, and the lines that the command would print for them. Equal warnings become one message.
class MessageLog {
 public:
  /// Adds a line that has one of OpenSCAD's prefixes.
  void add_script_line(std::string_view line);
  void add_warning(const Warning& warning);
  /// Adds the error that ended a load, unless the script has reported it already.
  void add_error(const std::exception& exception);
  /// Moves errors and then warnings to the front. Messages of one severity keep their order. Call it last.
  void sort_by_severity();

  const std::vector<Message>& get_messages() const { return messages_; }
  /// Trace lines are not counted.
  std::size_t get_count(Message::Severity severity) const { return counts_[static_cast<int>(severity)]; }
  /// Returns the text for stderr, in the order of insertion.
  const std::string& get_terminal_text(bool is_quiet) const { return is_quiet ? error_text_ : full_text_; }

  /// Returns the indices of the messages of an enabled severity whose text or file contains `pattern`, in any case.
  std::vector<std::size_t> find_matches(const BySeverity<bool>& is_enabled, const std::string& pattern) const;

 private:
  void add_message(Message message);
  void add_terminal_line(std::string_view line, bool is_error);

  std::vector<Message> messages_;
  /// The index of each warning in `messages_` before sorting, by its text and location.
  std::map<std::string, std::size_t> warning_indices_;
  BySeverity<std::size_t> counts_{};
  std::string full_text_;
  std::string error_text_;
};

}  // namespace kerf::viewer
