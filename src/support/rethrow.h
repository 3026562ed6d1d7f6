// For handlers of `Error` that add context to it, or continue without the part that failed.
#pragma once

#include <string>

#include "kerf/error.h"

namespace kerf {

/// Throws an `Error` with `cause` and `location`, which is a `MemoryLimitError` if `error` is one.
[[noreturn]] void rethrow_with_context(const Error& error, const std::string& cause, Place location = {});

/// Throws if `error` is a `MemoryLimitError` or the deadline has expired, which must stop the whole call.
void rethrow_if_over_limit(const Error& error);

}  // namespace kerf
