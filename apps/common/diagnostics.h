// Exit statuses, and the text of errors and warnings.
#pragma once

#include <exception>
#include <string>

#include "kerf/error.h"

namespace kerf::apps {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsageError = 2;

bool is_memory_limit_error(const std::exception& exception);

// The library's messages name no command-line option. Where an option resolves the problem, the functions below
// append a hint that names it.

/// Returns the message of `exception`, without a prefix.
std::string format_exception(const std::exception& exception);

/// Returns the message of `error`, without its source location.
std::string format_cause(const Error& error);

/// Returns `warning` as a line for stderr, with the prefix "kerf: warning: " and no newline.
std::string format_warning(const Warning& warning);

/// Prints `message` to stderr, and returns `kExitUsageError`.
int report_usage_error(const std::string& message);

}  // namespace kerf::apps
