#include "messages.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "common/diagnostics.h"
#include "common/file_format.h"

namespace kerf::viewer {
namespace {

using Severity = Message::Severity;

/// Removes ":NUMBER" from the end of `text`, and returns the number.
std::optional<int> take_number_suffix(std::string_view& text) {
  const std::size_t colon_index = text.rfind(':');
  if (colon_index == std::string_view::npos) return std::nullopt;
  int number = 0;
  const char* end = text.data() + text.size();
  const auto [parsed_end, error] = std::from_chars(text.data() + colon_index + 1, end, number);
  if (error != std::errc() || parsed_end != end) return std::nullopt;
  text = text.substr(0, colon_index);
  return number;
}

/// Splits a line of the form "TEXT at FILE:LINE:COLUMN".
Message split_location(Severity severity, std::string_view line) {
  constexpr std::string_view kSeparator = " at ";
  std::string_view prefix = line;
  const std::optional<int> column = take_number_suffix(prefix);
  const std::optional<int> line_number = take_number_suffix(prefix);
  const std::size_t separator_index = prefix.rfind(kSeparator);
  if (!column || !line_number || separator_index == std::string_view::npos) return {severity, std::string(line)};
  return {severity,
          std::string(prefix.substr(0, separator_index)),
          {std::string(prefix.substr(separator_index + kSeparator.size())), *line_number, *column}};
}

}  // namespace

Message make_error_message(const std::exception& exception) {
  return {Severity::kError, apps::format_exception(exception)};
}

void MessageLog::add_script_line(std::string_view line) {
  add_terminal_line(line, line.starts_with("ERROR:"));
  if (line.starts_with("ECHO:")) return add_message({Severity::kInfo, std::string(line)});
  Message message = split_location(line.starts_with("ERROR:") ? Severity::kError : Severity::kWarning, line);
  if (message.is_trace() && !messages_.empty()) message.severity = messages_.back().severity;
  add_message(std::move(message));
}

void MessageLog::add_warning(const Warning& warning) {
  add_terminal_line(apps::format_warning(warning), false);
  add_message({Severity::kWarning, apps::format_warning({warning.cause}), warning.place});
}

void MessageLog::add_error(const std::exception& exception) {
  add_terminal_line("kerf: error: " + apps::format_exception(exception), true);
  const auto* error = dynamic_cast<const Error*>(&exception);
  if (error == nullptr) return add_message(make_error_message(exception));
  if (std::ranges::count(messages_, "ERROR: " + error->cause(), &Message::text) == 0)
    add_message({Severity::kError, apps::format_cause(*error), error->place()});
}

void MessageLog::sort_by_severity() {
  std::ranges::stable_sort(messages_, {}, &Message::severity);
}

std::vector<std::size_t> MessageLog::find_matches(const BySeverity<bool>& is_enabled,
                                                  const std::string& pattern) const {
  const std::string lower_case_pattern = apps::to_lower_case(pattern);
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < messages_.size(); ++index) {
    const Message& message = messages_[index];
    if (is_enabled[static_cast<int>(message.severity)] &&
        (pattern.empty() ||
         apps::to_lower_case(message.text + '\n' + message.location.file).contains(lower_case_pattern)))
      indices.push_back(index);
  }
  return indices;
}

void MessageLog::add_message(Message message) {
  if (!message.is_trace()) ++counts_[static_cast<int>(message.severity)];
  if (message.severity == Severity::kWarning && !message.is_trace()) {
    const auto [entry, is_new] =
        warning_indices_.emplace(Warning{message.text, message.location}.text(), messages_.size());
    if (!is_new) {
      ++messages_[entry->second].repeat_count;
      return;
    }
  }
  messages_.push_back(std::move(message));
}

void MessageLog::add_terminal_line(std::string_view line, bool is_error) {
  full_text_.append(line) += '\n';
  if (is_error) error_text_.append(line) += '\n';
}

}  // namespace kerf::viewer
